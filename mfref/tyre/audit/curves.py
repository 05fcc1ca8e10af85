"""Whether the curves are those of a tyre, everywhere inside the set's own ranges."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mfref.models.axes import reversed_in, sign
from mfref.models.curves import CURVATURES, capped, uncapped
from mfref.symbolic import Term
from mfref.tyre.audit.remark import Remark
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
# Far wider than real tyres, but narrower than a slip of the unit: the least and most, and the likely slip.
_SIZES = {
    "mux": (0.02, 5.0, "Check the units of the load and the scaling factors."),
    "muy": (0.02, 5.0, "Check the units of the load and the scaling factors."),
    "Kxk": (0.5, 400.0, "Is it per unit slip, or per cent?"),
    "Kya": (1.0, 200.0, "Is it per radian, or per degree?"),
}
_DRIVEABLE = {"kappa": 1.0, "alpha": 0.5}
_USUAL = {"kappa": (-0.3, 0.3), "alpha": (-0.2, 0.2)}


def remarks(setup: Setup) -> list[Remark]:
    grid = _Grid(setup)
    return [*_sizes(grid), *_curvatures(grid), *_peaks(grid), *_stiffnesses(grid), *_weights(grid)]


class _Grid:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        usual = {**_USUAL, "Fz": sorted(setup.sign("Fz") * setup.nominal_load * share for share in (0.0, 2.0))}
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

    def mildest(self, where: Any) -> str:
        """Of these points, the one nearest to rolling straight at a middling load."""
        lines = dict(zip(self.names, self.points, strict=True))
        distance = sum(
            abs(line - line.mean() * (name == "Fz")) / np.ptp(line) for name, line in lines.items() if np.ptp(line)
        )
        index = np.argmin(np.where(where, distance, np.inf))
        point = ", ".join(
            f"{name} = {shown(name, line[index])}" for name, line in lines.items() if abs(line[index]) > 1e-9
        )
        return f"in {np.mean(where):.0%} of the range, for instance at {point or 'zero slip'}"


def _curvatures(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(CURVATURES):
        if values.max() > 1 + 1e-12:
            held = grid.setup.symbol(name) in capped(grid.setup.model)
            effect = (
                "It is capped at 1 here; solvers that do not cap it differ" if held else "The curve turns back there"
            )
            message = (
                f"{name} is above 1: it reaches {values.max():.4g}. It is so {grid.mildest(values > 1)}. {effect}."
            )
            yield Remark("problem", "curvature", (name,), message)


def _peaks(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(_PEAKS):
        if values.min() < 0 < values.max():
            rarer = values < 0 if np.median(values) > 0 else values > 0
            yield Remark("problem", "peak", (name,), f"{name} changes sign {grid.mildest(rarer)}.")


def _stiffnesses(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(_STIFFNESSES):
        expected, otherwise = _STIFFNESSES[name]
        wrong = values * sign(name, reversed_in(grid.setup.axes)) * expected < 0
        if wrong.mean() > 0.5:
            message = f"The sign of {name} disagrees with ISO axes: {otherwise}. Was the set fitted in other axes?"
            yield Remark("problem", "axes", (name,), message)
        elif wrong.any() and name not in _PEAKS:
            yield Remark("problem", "axes", (name,), f"{name} changes sign {grid.mildest(wrong)}.")


def _sizes(grid: _Grid) -> Iterator[Remark]:
    if "Fz" not in grid.names:
        return
    for name, values in grid.terms(_SIZES):
        least, most, advice = _SIZES[name]
        per_load = name.startswith("K")
        size = float(np.median(abs(values / grid.points[0] if per_load else values)))
        if not least <= size <= most:
            what = f"{name} over the load" if per_load else name
            yield Remark(
                "problem", "size", (name,), f"{what} is about {size:.3g} in SI units, unlike any tyre's. {advice}"
            )


def _weights(grid: _Grid) -> Iterator[Remark]:
    lines = zip(grid.names, grid.points, strict=True)
    driveable = np.all([abs(line) <= _DRIVEABLE.get(name, np.inf) for name, line in lines], axis=0)
    for name, values in grid.terms(("Gxa", "Gyk") if "cosine" in grid.setup.variants else ()):
        if (wrong := driveable & (values < -0.01)).any():
            message = f"{name} is negative {grid.mildest(wrong)}, so combined slip reverses the force there."
            yield Remark("problem", "weight", (name,), message)
