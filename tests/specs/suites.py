"""Which vectors are published: tyres, points, and where the expected values come from."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmarks.precision import spread
from support import DATA
from tyres import COMBINED_METHODS, tyre_of

import mfref
from mfref.formats.tables import read_table
from mfref.models.common import INPUTS, OUTPUTS
from mfref.numeric.precise import evaluate_precisely
from mfref.tyre import load_si

_OURS = [
    "basic",
    "road-dry",
    *(f"bakker1987 {method}" for method in COMBINED_METHODS),
    "pac89-example",
    "dense94",
    "dense52",
    "dense52 turn-slip",
    "dense61",
    *(f"dense61 {variant}" for variant in ("book", "star", "limits", "turn-slip", "book turn-slip", "ellipse")),
    "dense62",
]
_TERMS = ("Kxk", "Kya", "Kyg0", "t", "Re", "Rl", "patch_length", "sigma_x", "sigma_y")
_MFEVAL_MODES = {"steady": "", "reverse": "", "star": "star", "limits": "limits", "turnslip": "turn-slip"}
_ROWS = 12


class Suite(NamedTuple):
    path: str
    origin: str
    set: str
    tyre: mfref.Tyre
    inputs: dict
    outputs: dict
    tolerance: float = 1e-9


def passing(found, expected, tolerance):
    """For each vector, whether every output that was found is within the tolerance."""
    floors = {name: np.maximum(np.abs(column), np.abs(column).max() / 1000) for name, column in expected.items()}
    return np.all([np.abs(found[name] - expected[name]) <= tolerance * floors[name] for name in found], axis=0)


def suites():
    yield from map(_ours, _OURS)
    listing = "a published MATLAB tutorial listing, run in GNU Octave 7"
    yield _theirs("octave-basic", listing, "basic adapted-sae", DATA / "octave" / "basic.csv")
    for name in ("pure-longitudinal", "pure-lateral", "combined"):
        yield _theirs(f"octave-{name}", listing, "bakker1987 slip-weighted", DATA / "octave" / f"{name}.csv")
    for name in ("dense52", "dense61", "dense62"):
        for mode, variant in _MFEVAL_MODES.items():
            path = DATA / "mfeval" / f"{name}.{mode}.csv"
            suite = _theirs(
                f"mfeval-{name}-{mode}", "MFeval 4.3.1, run in GNU Octave 7", f"{name} mfeval {variant}", path
            )
            if (name, mode) == ("dense52", "turnslip"):  # MFeval's acos is complex in every row
                del suite.outputs["Mz"], suite.outputs["Mz0"]
            yield suite._replace(tolerance=1e-6) if mode == "turnslip" else suite
    for name in ("dense62_sym", "dense62_sym_plain"):
        for table in ("upright", "camber"):
            origin = "the tyre block of MathWorks' Vehicle Dynamics Blockset R2022b, as Simulink Coder generated it"
            path = DATA / "mathworks" / f"{name}.{table}.csv"
            yield _theirs(f"mathworks-{name}-{table}", origin, f"{name} mathworks", path)._replace(tolerance=1e-6)
    origin = "OpenTire, with My turned to our sign; it has no guards of 1e-6"
    suite = _theirs("opentire", origin, "dense52", Path(__file__).with_name("opentire.csv"))
    yield suite._replace(set="dense52-unit-lfzo", tyre=suite.tyre.changed(LFZO=1), tolerance=1e-6)


def _theirs(name, origin, case, path):
    tyre, columns = tyre_of(case), read_table(path, allow_not_finite=True).columns
    outputs = [term.name for term in OUTPUTS if term.name in columns]
    finite = np.flatnonzero(np.isfinite([columns[name] for name in outputs]).all(axis=0))
    chosen = finite[np.unique(np.linspace(0, len(finite) - 1, _ROWS).astype(int))]
    sides = ({name: columns[name][chosen] for name in names if name in columns} for names in (INPUTS, outputs))
    return Suite(f"independent/{name}.json", origin, case.split()[0], tyre, *sides)


def _ours(case):
    tyre = tyre_of(case)
    points = list(_points(tyre))
    terms = [
        *map(load_si(tyre).symbol, (*tyre.outputs, *(name for name in _TERMS if name in load_si(tyre).model.symbols)))
    ]
    given = [load_si(tyre).constants() | {INPUTS[name]: value for name, value in point.items()} for point in points]
    values = np.array([evaluate_precisely(load_si(tyre).model, terms, at, 50) for at in given], dtype=float)
    inputs = {name: np.array([point[name] for point in points]) for name in points[0]}
    outputs = {term.name: column for term, column in zip(terms, values.T, strict=True)}
    return Suite(
        f"reference/{'-'.join(case.split())}.json", "mfref at 50 digits", case.split()[0], tyre, inputs, outputs
    )


def _points(tyre):
    """One input at a time, so that a failure points to its cause; then the edges; then everything at once."""
    scattered = spread(tyre, 6)
    rest = {name: load_si(tyre).defaults.get(name, 4000.0) for name in scattered}
    both = {"kappa": 0.08, "alpha": -0.07}
    changes = [
        {},
        *({"kappa": slip} for slip in (0.1, -0.02, -1.0)),
        *({"alpha": slip} for slip in (0.0873, -0.02, 0.3, 3e-4, -3e-4)),
        *({"gamma": camber, "alpha": slip} for camber in (0.05, -0.05) for slip in (0.0, 0.05)),
        both,
        *(both | {"Fz": load} for load in (0.0, 1000.0, 7000.0)),
        *(both | {name: value} for name, value in (("mu", 0.5), ("p", 2.6e5), ("phit", 0.4))),
        *(both | {"Vx": speed} for speed in (0.0, 0.4, -10.0)),
    ]
    if "limits" in tyre.variants:
        changes += [both | {"Fz": -500.0}, {"Fz": 3e4, "kappa": 5.0, "alpha": 1.55, "gamma": 0.9, "p": 2e6}]
    yield from (rest | change for change in changes if change.keys() <= rest.keys())
    for index in range(6):
        point = {name: float(f"{values[index]:.4g}") for name, values in scattered.items()}
        point |= {"mu": 1.0} if index > 1 else {}  # many implementations have no such input
        # A light wheel with much camber has no loaded radius.
        yield point | ({"Fz": 2000.0 + 900 * index} if "Fz" in point else {})
