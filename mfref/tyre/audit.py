"""Whether a parameter set can be trusted, judged inside its own ranges."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mfref.models.axes import reversed_in, sign
from mfref.models.curves import CURVATURES, capped, uncapped
from mfref.parameters.unread import near_misses, unread_keys
from mfref.symbolic import Term
from mfref.tyre.limits import shown
from mfref.tyre.setup import Setup

_PEAKS = ("Dx", "Dy", "Dz", "Dt")
# In ISO axes: the sign of each stiffness, and what the other sign would mean.
_STIFFNESSES = {
    "Kxk": (1, "driving slip would brake"),
    "Kya": (-1, "a positive slip angle would give positive Fy"),
    "Kza": (1, "the aligning moment would turn the wheel away from its path"),
    "Dt": (1, "the trail would lie ahead of the contact centre"),
}
_USUAL = {"kappa": (-0.3, 0.3), "alpha": (-0.2, 0.2)}


class Remark(NamedTuple):
    """`level` is "problem" for what makes results doubtful, and "note" for what is only worth knowing."""

    level: str
    kind: str
    terms: tuple[str, ...]
    message: str


def audit(setup: Setup) -> list[Remark]:
    grid = _Grid(setup)
    return [*_curvatures(grid), *_peaks(grid), *_stiffnesses(grid), *_keys(setup), *_gaps(setup)]


class _Grid:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        nominal = setup.parameters.in_si("FNOMIN") if "FNOMIN" in setup.parameters.values else 4e3
        usual = {**_USUAL, "Fz": sorted(setup.sign("Fz") * nominal * share for share in (0.0, 2.0))}
        ranges = {name: ends for name, ends in {**usual, **setup.ranges}.items() if name in setup.inputs}
        # Pressure ranges are often left at a tool's 0.1 to 10 bar, so the set is judged at its own pressure.
        self.names = [name for name in ("Fz", "kappa", "alpha", "gamma") if name in ranges]
        lines = [np.linspace(min(ranges[name]), max(ranges[name]), 41 if name == "Fz" else 9) for name in self.names]
        lines = [line[line != 0] if name == "Fz" else line for name, line in zip(self.names, lines, strict=True)]
        self.points = [axis.ravel() for axis in np.meshgrid(*lines, indexing="ij")]

    def terms(self, names: Any) -> Iterator[tuple[str, Any]]:
        """Each term's values on the grid, before any cap."""
        setup = self.setup
        for name in setup.available(name for name in names if isinstance(setup.model.symbols.get(name), Term)):
            yield name, setup.function([name], self.names, uncapped(setup.model))(*self.points)[0]

    def at(self, index: Any) -> str:
        return ", ".join(
            f"{name} = {shown(name, line[index])}" for name, line in zip(self.names, self.points, strict=True)
        )


def _curvatures(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(CURVATURES):
        if values.max() > 1 + 1e-12:
            held = grid.setup.symbol(name) in capped(grid.setup.model)
            effect = (
                "It is capped at 1 here; solvers that do not cap it differ" if held else "The curve turns back there"
            )
            message = f"{name} is above 1: it reaches {values.max():.4g} at {grid.at(values.argmax())}. {effect}."
            yield Remark("problem", "curvature", (name,), message)


def _peaks(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(_PEAKS):
        if values.min() < 0 < values.max():
            rarer = values.argmin() if np.median(values) > 0 else values.argmax()
            yield Remark("problem", "peak", (name,), f"{name} changes sign, for instance at {grid.at(rarer)}.")


def _stiffnesses(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(_STIFFNESSES):
        expected, otherwise = _STIFFNESSES[name]
        wrong = values * sign(name, reversed_in(grid.setup.axes)) * expected < 0
        if wrong.mean() > 0.5:
            message = f"The sign of {name} disagrees with ISO axes: {otherwise}. Was the set fitted in other axes?"
            yield Remark("problem", "axes", (name,), message)
        elif wrong.any() and name not in _PEAKS:
            yield Remark("problem", "axes", (name,), f"{name} changes sign, for instance at {grid.at(wrong.argmax())}.")


def _keys(setup: Setup) -> Iterator[Remark]:
    for key, meant in near_misses(setup.parameters).items():
        yield Remark("problem", "near-miss", (key, meant), f"{key} is not read. Was {meant} meant?")
    read = ("FITTYP", "PROPERTY_FILE_FORMAT", "USE_MODE", "FE_METHOD")
    unused = [
        key for key in setup.parameters.values if setup.parameters.coefficient(key) not in setup.model.coefficients
    ]
    unused = [
        key for key in unused if setup.parameters.values[key].magnitude != setup.parameters.coefficient(key).neutral
    ]
    stating = {
        key.name
        for keys in (*setup.version.range_keys.values(), *setup.version.default_inputs.values())
        for key in keys
    }
    keys = [key for key in (*unused, *unread_keys(setup.parameters)) if key not in (*read, *stating)]
    if keys:
        yield Remark("note", "unread", tuple(keys), f"Kept, but not used by these equations: {', '.join(keys)}.")


def _gaps(setup: Setup) -> Iterator[Remark]:
    used = [name for name, coefficient in setup.version.coefficients.items() if coefficient in setup.model.coefficients]
    for why in dict.fromkeys(setup.binding.filled.values()):
        if names := [name for name in used if setup.binding.filled.get(name) == why]:
            listed = ", ".join(f"{name} = {setup.binding.values[setup.version.keys[name]]:g}" for name in names)
            yield Remark("note", "default", tuple(names), f"Absent, and filled in ({why}): {listed}.")
    if absent := [name for name in used if setup.version.keys[name] not in setup.binding.values]:
        outputs = (
            f"The outputs that work are {', '.join(setup.outputs)}" if setup.outputs else "No force or moment works"
        )
        message = f"Absent, with no neutral value: {', '.join(absent)}. {outputs}."
        yield Remark("note" if setup.outputs else "problem", "missing", tuple(absent), message)
