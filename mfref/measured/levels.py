"""Finds the values at which a rig held an input, in a column that may be noisy."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Rows
from mfref.models.common import INPUTS, SLIPS

LONGEST_LIST = 8
"""More values of an input than this are a sweep."""
AT_REST = 2.5
"""A rig that holds an input at 0 stays within this many times its scatter."""
_CHANNEL_SCATTER = 0.01
"""For time, temperatures and the like, as a share of their span."""
_BINS_PER_SCATTER = 3
_MOST_BINS = 6000
_WIDEST_LEVEL = 10 * _BINS_PER_SCATTER
_SMALLEST_SHARE = 0.02
_FEWEST_ROWS = 5
_SHORTEST_SWEEP = 5
_BANDS = 4
NO_LEVEL = -1


class Levels(NamedTuple):
    values: Array
    of_row: Rows
    """For each row, the index of its level, or NO_LEVEL."""
    exact: bool = False

    @property
    def swept(self) -> bool:
        """Whether the input moves through a range rather than stepping between a few values."""
        if self.exact:
            return len(self.values) >= _SHORTEST_SWEEP
        return len(self.values) > LONGEST_LIST or bool(np.mean(self.of_row == NO_LEVEL) > 0.1)


def scatter(name: str, column: Array) -> float:
    if name not in INPUTS:
        return float(_CHANNEL_SCATTER * np.ptp(column) or 1e-9)
    return float(INPUTS[name].scatter * (1 if INPUTS[name].default == 0 else np.abs(column).max()) or 1.0)


def at_rest(name: str, column: Array) -> Mask:
    return np.abs(column) <= AT_REST * INPUTS[name].scatter


def find_levels(name: str, column: Array) -> Levels:
    """A column that is spread evenly has no levels. One that is partly swept has rows outside its levels."""
    noise = scatter(name, column)
    # The same value may have come through two units.
    ordered = np.sort(column)
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > 1e-6 * noise)
    distinct, counts = ordered[starts] + 0.0, np.diff(starts, append=len(column))
    gridded = counts.min() == counts.max() > 1
    if gridded or np.all(np.diff(distinct) > noise):
        return Levels(distinct, np.searchsorted(distinct, column, "right") - 1, exact=True)

    count = 0
    of_row, distance = np.full(len(column), NO_LEVEL), np.full(len(column), np.inf)
    for centre, reach in _crowds(column, noise):
        away = np.abs(column - centre)
        near = away < np.minimum(reach, distance)
        if np.count_nonzero(near) >= max(_FEWEST_ROWS, _SMALLEST_SHARE * len(column)):
            of_row[near], distance[near], count = count, away[near], count + 1
    values = np.array([np.median(column[of_row == level]) for level in range(count)])
    # A few chance crowds in scattered loads are not what a rig held.
    if name not in SLIPS and np.mean(of_row == NO_LEVEL) > 0.5:
        return Levels(np.empty(0), np.full(len(column), NO_LEVEL))
    return Levels(np.where(np.abs(values) < noise / 2, 0.0, values), of_row)


def bands(column: Array) -> Levels:
    """Equally full bands, for a column that has no levels."""
    edges = np.quantile(column, np.linspace(0, 1, 2 * _BANDS + 1))
    return Levels(edges[1::2], np.searchsorted(edges[2:-1:2], column))


def levelled(name: str, column: Array) -> Array:
    """Each value replaced by the level that it scatters about. A swept column stays as it is."""
    levels = find_levels(name, column)
    if levels.swept:
        return column
    return levels.values[np.searchsorted((levels.values[1:] + levels.values[:-1]) / 2, column)]


def as_planned(inputs: Mapping[str, Array]) -> dict[str, Array]:
    """The inputs without the rig's scatter, which would pass for a sweep of load, camber or pressure."""
    planned = {name: column if name in SLIPS else levelled(name, column) for name, column in inputs.items()}
    return planned | {
        name: planned[name] * ~at_rest(name, planned[name]) for name in planned if INPUTS[name].default == 0
    }


def _crowds(column: Array, noise: float) -> list[tuple[float, float]]:
    """The centre and reach of each narrow peak of the smoothed histogram."""
    step = max(noise / _BINS_PER_SCATTER, float(np.ptp(column)) / _MOST_BINS)
    kernel = np.exp(-0.5 * np.linspace(-4, 4, 8 * _BINS_PER_SCATTER + 1) ** 2)
    density = np.convolve(np.bincount(np.rint((column - column.min()) / step).astype(int)), kernel)
    start = column.min() - step * (len(kernel) // 2)
    crowds = []
    for peak in 1 + np.flatnonzero((density[1:-1] > density[:-2]) & (density[1:-1] >= density[2:])):
        left, right = (int(np.argmax(side < density[peak] / 2)) for side in (density[peak::-1], density[peak:]))
        if left + right <= _WIDEST_LEVEL and density[peak - left : peak + right].max() <= density[peak]:
            crowds.append((start + step * peak, 1.5 * step * (left + right)))
    return crowds


def spaced(name: str, ends: tuple[float, float], count: int) -> Array:
    """Points for a smooth curve. Slips lie closest around zero, where the force changes fastest."""
    if name not in SLIPS:
        return np.linspace(*ends, count)
    knee = max(map(abs, ends)) / 12 or 1.0
    low, high = (np.arcsinh(end / knee) for end in ends)
    points = knee * np.sinh(np.linspace(low, high, count))
    points[[0, -1]] = ends
    return points
