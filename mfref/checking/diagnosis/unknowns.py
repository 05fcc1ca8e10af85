"""Fitting the one unknown number of an explanation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mfref.checking.points import Array


def minimise(
    residuals: Callable[[Array, Any], Array], start: Array, scale: Any, steps: int = 30
) -> tuple[Array, Array]:
    """Many problems of one unknown at once, by damped Gauss-Newton steps: the best values and their sums of squares.

    `residuals(values, rows)` gives one row of residuals for each of the problems `rows`.
    """
    x, scale, rows = start.copy(), np.broadcast_to(scale, start.shape), np.arange(len(start))
    found = residuals(x, rows)
    cost, trust = np.sum(found**2, axis=1), np.ones(len(start))
    for _ in range(steps):
        nudge = 1e-7 * (abs(x[rows]) + scale[rows])
        slope = (residuals(x[rows] + nudge, rows) - found[rows]) / nudge[:, None]
        step = np.nan_to_num(-np.sum(slope * found[rows], axis=1) / np.sum(slope**2, axis=1), posinf=0.0, neginf=0.0)
        trial = x[rows] + trust[rows] * step
        tried = residuals(trial, rows)
        gain = 1 - np.sum(tried**2, axis=1) / cost[rows]
        better = gain > 0
        moved = rows[better]
        x[moved], found[moved], cost[moved] = trial[better], tried[better], np.sum(tried[better] ** 2, axis=1)
        trust[rows] = np.where(better, np.minimum(1, 2 * trust[rows]), trust[rows] / 5)
        rows = rows[np.where(better, gain > 1e-3, trust[rows] > 5e-3) & (step != 0) & (cost[rows] > 1e-10)]
        if not rows.size:
            break
    return x, cost


def shortest(value: float, holds: Callable[[float], Any]) -> float:
    """The value with as few digits as still hold."""
    return next(
        (short for short in (0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 12))) if holds(short)), value
    )


def digits(value: float) -> int:
    """A number with few digits is likelier to be one that somebody typed."""
    return len(f"{abs(value):.12g}".split("e")[0].replace(".", "").strip("0"))
