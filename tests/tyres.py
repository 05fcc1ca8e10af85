"""Tyres and points that reach every equation, for the tests of derivatives and exports."""

from functools import cache
from itertools import product

import numpy as np
from benchmarks.precision import DENSE, spread
from support import DATA

import mfref
from mfref.parameters.sets import Value
from mfref.tyre import load_si

SOURCES = {path.stem: path for path in (*DENSE, *(DATA / "mathworks").glob("*.tir"))}
COMBINED_METHODS = ("slip-weighted", "ellipse", "similarity", "uncoupled")


def _filled(name):
    """The bundled set with a small, distinct value for each coefficient that is 0 or absent."""
    tyre = mfref.load(name)
    idle = [key for key, value in load_si(tyre).binding.values.items() if value == 0]
    sizes = {key: (-1) ** index * (3 + index / 7) / 1000 for index, key in enumerate(idle)}
    return tyre.changed(
        {key.name: Value(size / (10 if "^2" in key.unit else 1), key.unit) for key, size in sizes.items()}
    )


@cache
def tyre_of(case):
    """'dense61 star sae right' as that set with those variants, axes and side. 'dense94' is '94 with no zero."""
    name, *options = case.split()
    axes = next((word for word in options if word.endswith("sae")), None)
    side = "right" if "right" in options else None
    source = _filled("pac94-example") if name == "dense94" else SOURCES.get(name, name)
    return mfref.load(source, variant=[word for word in options if word not in (axes, side)], axes=axes, side=side)


def edges(tyre):
    """Every mix of zero load, no grip, zero or vanishing slip, wheel lock, zero camber, standstill and reversing."""
    values = {
        "Fz": [0, 4000 * load_si(tyre).sign("Fz")],
        "kappa": [0, 1e-170, 0.1, -1],
        "alpha": [0, -1e-170, 0.05],
        "gamma": [0, 0.03],
        "mu": [0, 1],
        "Vx": [0, -10, 20],
        "phit": [0, 0.5] if "turn-slip" in tyre.variants else [0],
    }
    inside = spread(tyre, 1)
    values = {name: values.get(name, inside[name]) for name in inside}
    return dict(zip(values, np.array(list(product(*values.values())), dtype=float).T, strict=True))
