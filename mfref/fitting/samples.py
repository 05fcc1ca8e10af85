"""The rows that give one output."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Rows
from mfref.estimation import Observations
from mfref.measured.levels import AT_REST, as_planned, at_rest
from mfref.models.common import SLIPS
from mfref.models.curves import CURVE_OF, Curve

_SLIP_BAND = 0.02
_BINS = 25
_ROWS_FOR_SHAPE = 5000


class Shape(NamedTuple):
    """A first look at a curve, per unit load: the size of its peak and its slope at small slip."""

    peak: float
    slope: float


@dataclass(frozen=True)
class Samples(Observations):
    """A group is a kind of test: which slips its table uses. A rig's noise differs from one kind to another."""

    tables: Rows
    """The table that each row came from."""

    @property
    def curve(self) -> Curve:
        return CURVE_OF[self.output]

    @cached_property
    def planned(self) -> dict[str, Array]:
        return as_planned(self.inputs)

    @cached_property
    def _held(self) -> list[Array]:
        """What tells one sweep from another."""
        own = self.curve.slip.name if self.output in CURVE_OF else "Fz"
        held = {name: values for name, values in self.planned.items() if name != own}
        return [
            *(np.rint(held[name] / _SLIP_BAND) if name in SLIPS else held[name] for name in held),
            self.groups.astype(float),
        ]

    @cached_property
    def sweep_count(self) -> int:
        return np.unique(self._held, axis=1).shape[1]

    @cached_property
    def order(self) -> Rows:
        """Of the rows, so that neighbours are at nearly the same inputs."""
        return np.lexsort([self.slip if self.output in CURVE_OF else self.inputs.get("Fz", self.measured), *self._held])

    @property
    def force(self) -> str:
        """Fy for both Fy and Fy0."""
        return self.output.removesuffix("0")

    @property
    def slip(self) -> Array:
        return self.inputs[self.curve.slip.name]

    @property
    def sweeps(self) -> bool:
        """Whether the output's own slip moves enough to show a curve."""
        return len(np.unique(np.round(np.abs(self.slip) / slip_step(self.curve)))) >= 3

    @property
    def is_pure(self) -> Mask:
        """For each row, whether the other slip plays no part."""
        other = self.curve.other_slip.name
        if self.output != self.force or other not in self.inputs:
            return np.ones(len(self), bool)
        return at_rest(other, self.inputs[other])

    @property
    def shows_coupling(self) -> bool:
        return bool((~self.is_pure & ~at_rest(self.curve.slip.name, self.slip)).sum() >= 5)

    def purest(self) -> Samples:
        """The rows of pure slip, as the pure-slip output. If those show no curve, all rows have to do."""
        pure = self[self.is_pure]
        return replace(pure if pure.sweeps else self, output=self.force + "0")

    def thinned(self, most: int) -> Samples:
        """At most so many rows of each kind of test, the same ones every time."""
        if len(self) <= most:
            return self
        shuffled = np.random.default_rng(0).permutation(len(self))
        tests = self.groups[shuffled]
        return self[np.sort(np.concatenate([shuffled[tests == test][:most] for test in np.unique(tests)]))]

    def shape(self) -> Shape:
        return self.purest().thinned(_ROWS_FOR_SHAPE)._shape()

    def _shape(self) -> Shape:
        grip = self.inputs.get("Fz", np.ones(len(self))) * self.inputs.get("mu", 1.0)
        usable = np.flatnonzero((self.slip != 0) & (grip > 0))
        order = usable[np.argsort(np.abs(self.slip[usable]))]
        if not len(order):
            return Shape(0.0, 0.0)
        bins = np.array_split(order, min(_BINS, len(order)))
        slips = np.array([np.abs(self.slip[rows]).mean() for rows in bins])
        heights = np.array([_odd_part(self.slip[rows], self.measured[rows] / grip[rows]) for rows in bins])
        peak = np.abs(heights).max()
        rising = np.argmax(np.abs(heights) >= 0.4 * peak)
        return Shape(float(peak), float(heights[rising] / slips[rising]))


def slip_step(curve: Curve) -> float:
    """Slips closer than this may be one slip with a rig's scatter."""
    return 2 * AT_REST * curve.slip.scatter


def _odd_part(slips: Array, values: Array) -> float:
    """The height at positive slip. Where both sides were measured, an offset cancels."""
    sides = [side * np.median(values[slips * side > 0]) for side in (1, -1) if (slips * side > 0).any()]
    return float(np.mean(sides))
