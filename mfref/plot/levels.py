"""Finds the values at which a rig held an input, in a column that may be noisy."""

from typing import NamedTuple

import numpy as np

from mfref.plot.charts import LONGEST_LIST, Rows, Values

# About how well a rig holds each input: in SI, or else as a share of its largest value.
_SCATTER = {"kappa": 0.002, "alpha": np.radians(0.1), "gamma": np.radians(0.1)}
_RELATIVE_SCATTER = 0.015
_BINS_PER_SCATTER = 3
_MOST_BINS = 6000
_WIDEST_LEVEL = 10 * _BINS_PER_SCATTER
_SMALLEST_SHARE = 0.02
_FEWEST_ROWS = 5
_SHORTEST_SWEEP = 5
_BANDS = 4
NO_LEVEL = -1


class Levels(NamedTuple):
    values: Values
    of_row: Rows
    """For each row, the index of its level, or NO_LEVEL."""
    exact: bool = False

    @property
    def swept(self) -> bool:
        """Whether the input moves through a range rather than stepping between a few values."""
        if self.exact:
            return len(self.values) >= _SHORTEST_SWEEP
        return len(self.values) > LONGEST_LIST or bool(np.mean(self.of_row == NO_LEVEL) > 0.1)


def scatter(name: str, column: Values) -> float:
    return float(_SCATTER.get(name) or _RELATIVE_SCATTER * np.abs(column).max() or 1.0)


def find_levels(name: str, column: Values) -> Levels:
    """A column that is spread evenly has no levels. One that is partly swept has rows outside its levels."""
    noise = scatter(name, column)
    # The same value may have come through two units.
    ordered = np.sort(column)
    starts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > 1e-6 * noise)
    distinct, counts = ordered[starts] + 0.0, np.diff(starts, append=len(column))
    gridded = counts.min() == counts.max() > 1
    if gridded or np.all(np.diff(distinct) > noise):
        return Levels(distinct, np.searchsorted(distinct, column, "right") - 1, exact=True)

    values: list[float] = []
    of_row, distance = np.full(len(column), NO_LEVEL), np.full(len(column), np.inf)
    for centre, reach in _crowds(column, noise):
        away = np.abs(column - centre)
        near = away < np.minimum(reach, distance)
        if np.count_nonzero(near) >= max(_FEWEST_ROWS, _SMALLEST_SHARE * len(column)):
            of_row[near], distance[near] = len(values), away[near]
            middle = float(np.median(column[near]))
            values.append(0.0 if abs(middle) < noise / 2 else middle)
    # A few chance crowds in scattered loads are not what a rig held.
    if name not in ("kappa", "alpha") and np.mean(of_row == NO_LEVEL) > 0.5:
        return Levels(np.empty(0), np.full(len(column), NO_LEVEL))
    return Levels(np.array(values), of_row)


def bands(column: Values) -> Levels:
    """Equally full bands, for a column that has no levels."""
    edges = np.quantile(column, np.linspace(0, 1, 2 * _BANDS + 1))
    return Levels(edges[1::2], np.searchsorted(edges[2:-1:2], column))


def _crowds(column: Values, noise: float) -> list[tuple[float, float]]:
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
