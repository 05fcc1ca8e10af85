"""Which few of many effects add up to the error.

Most faults bend a curve in much the same way, so the one that fits best alone is often not there at all. The error is
therefore also looked at through lenses that dim what most effects share, and so show what is peculiar to each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Rows

PRICE = 0.035
"""What a fault that costs 1 must take off the logarithm of the error."""
NOISE = 0.02
"""Residuals below this share of the tolerance tell nothing."""
# How far each lens dims the commonest shape. The sharper it is, the more it suffers from faults that interact.
_LENSES = (3e-3, 1e-6)
_DEPTH = 6
_WIDTHS = {False: 16, True: 6}


class Effects(NamedTuple):
    rows: Array
    """What each move does to the residuals."""
    costs: Array
    free: Mask
    """Which of them can be had in any amount."""

    def distinct(self) -> Rows:
        """The cheapest of each kind that does anything."""
        lengths = np.linalg.norm(self.rows, axis=1)
        marks = self.rows @ np.random.default_rng(0).normal(size=self.rows.shape[1:]) / (lengths + 1e-300)
        marks = np.where(self.free, 1j * np.round(abs(marks), 4), np.round(marks + 1e2 * np.log(lengths + 1e-300), 6))
        order = np.argsort(self.costs, kind="stable")
        order = order[(lengths > np.where(self.free, 1e-6, 0.3))[order]]
        return order[np.sort(np.unique(marks[order], return_index=True)[1])]

    def taken(self, indices: Rows) -> Effects:
        return Effects(self.rows[indices], self.costs[indices], self.free[indices])


def lenses(effects: Effects, residuals: Array) -> list[Array]:
    """Matrices that residuals are multiplied by. The first is plain glass."""
    lengths, error = np.linalg.norm(effects.rows, axis=1), np.linalg.norm(residuals)
    weights = np.exp(-effects.costs / 2) / np.where(effects.free, lengths, np.maximum(lengths, error))
    shapes = effects.rows * weights[:, None]
    spreads, directions = np.linalg.eigh(shapes.T @ shapes)
    spreads = np.maximum(spreads, 0) / (spreads[-1] or 1.0)
    return [np.eye(len(residuals)), *(directions / np.sqrt(1 + spreads / least) for least in _LENSES)]


def badness(residuals: Array, through: list[Array]) -> float:
    """The mean logarithm of the error through each lens, and of its values one by one, which rewards exact parts."""
    floor = NOISE**2 * len(residuals)
    logs = [np.log(np.sum((residuals @ lens) ** 2) + floor) / 2 for lens in through]
    return float(np.mean([*logs, np.mean(np.log(abs(residuals) + 0.5))]))


class _Path(NamedTuple):
    chosen: tuple[int, ...]
    cost: float
    left: Array
    """The residuals, without what the free moves can take up."""
    taken_up: Array
    squares: Array
    """Of each effect, likewise."""


def combinations(
    effects: Effects, residuals: Array, fitted: Array, through: list[Array], first: Rows
) -> Iterator[dict[int, float]]:
    """Promising sets of moves, each with its amount.

    fitted: the directions in which numbers that are being fitted move the residuals.
    first: moves that are worth starting from even if they make things worse.
    """
    alone = np.mean(np.log(abs(residuals + effects.rows) + 0.5), axis=1) + PRICE * effects.costs
    yield from ({int(index): 1.0} for index in np.argsort(np.where(effects.free, np.inf, alone))[:4])
    for lens in through:
        seen, error, known = effects.rows @ lens, residuals @ lens, fitted @ lens
        for with_free in (False, True):
            for chosen in _beam(effects._replace(rows=seen), error, known, first, with_free=with_free):
                free = [index for index in chosen if effects.free[index]]
                fixed = error + seen[[index for index in chosen if index not in free]].sum(axis=0)
                directions = np.vstack([seen[free], known])
                lengths = np.linalg.norm(directions, axis=1) + 1e-300
                amounts = np.linalg.lstsq((directions / lengths[:, None]).T, -fixed, rcond=1e-9)[0] / lengths
                yield dict.fromkeys(chosen, 1.0) | dict(zip(free, amounts, strict=False))


def _beam(effects: Effects, error: Array, known: Array, first: Rows, *, with_free: bool) -> list[tuple[int, ...]]:
    """The best sets of each size, found by adding to the best that are one smaller."""
    rows, free, width = effects.rows, effects.free, _WIDTHS[with_free]
    whole = np.sum(rows**2, axis=1)
    basis = np.linalg.qr(known.T)[0].T
    paths = [_Path((), 0.0, error - basis.T @ (basis @ error), basis, whole - np.sum((rows @ basis.T) ** 2, axis=1))]
    floor = NOISE**2 * len(error) + 1e-9 * error @ error
    prices = PRICE * np.where(free & (not with_free), np.inf, effects.costs)
    best: list[tuple[float, tuple[int, ...]]] = []
    for depth in range(_DEPTH):
        left, squares = np.array([path.left for path in paths]), np.array([path.squares for path in paths])
        pulls = left @ rows.T
        changes = 2 * pulls + squares
        if with_free:
            changes[:, free] = -(pulls[:, free] ** 2) / np.maximum(squares[:, free], 1e-7 * whole[free])
        scores = np.log(np.maximum(np.sum(left**2, axis=1)[:, None] + changes, 0) + floor) / 2 + prices
        for score, path in zip(scores, paths, strict=True):
            score += PRICE * path.cost
            score[list(path.chosen)] = np.inf
        flat = scores.ravel()
        top = np.argpartition(flat, min(3 * width, len(flat) - 1))[: 3 * width]
        top = top[np.isfinite(flat[top])]
        if not len(top):
            break
        steps: dict[frozenset[int], tuple[_Path, int]] = {}
        for place, index in zip(*np.unravel_index(top[np.argsort(flat[top])], scores.shape), strict=True):
            steps.setdefault(frozenset([*paths[place].chosen, index]), (paths[place], int(index)))
        kept = [*list(steps.values())[:width], *((paths[0], int(index)) for index in first if not depth)]
        paths = [_extended(path, index, effects) for path, index in kept]
        best += [(flat[top].min(), path.chosen) for path in paths[: 1 if depth else 3]]
        if len(best) > 4 and best[-1][0] > best[-2][0] > best[-3][0]:
            break
    if with_free and best:  # each of these takes a fit to try
        return [chosen for _, chosen in (*best[:4], min(best))]
    return [chosen for _, chosen in best]


def _extended(path: _Path, index: int, effects: Effects) -> _Path:
    row = effects.rows[index] - path.taken_up.T @ (path.taken_up @ effects.rows[index])
    chosen, cost = (*path.chosen, index), path.cost + effects.costs[index]
    if not effects.free[index]:
        return path._replace(chosen=chosen, cost=cost, left=path.left + row)
    unit = row / (np.linalg.norm(row) + 1e-300)
    squares = path.squares - (effects.rows @ unit) ** 2
    return _Path(chosen, cost, path.left - unit * (unit @ path.left), np.vstack([path.taken_up, unit]), squares)
