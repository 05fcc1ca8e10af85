"""Scipy's least squares on a problem that has been reduced to as many rows as it has coefficients."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from mfref.fitting.constraints import Constraints
from mfref.fitting.levels import Array
from mfref.fitting.objective import Objective

Mask = NDArray[np.bool_]

_PIECE = 64
# Enough to outweigh rounding in a matrix with a diagonal of ones.
_JITTER = 1e-12


class Effort(NamedTuple):
    tolerance: float
    steps: int
    passes: int = 1
    """How often to ask again which coefficients are determined."""


def products(blocks: Iterable[Array]) -> Array:
    """The inner products of the blocks' rows with each other."""
    return np.sum([_products(block) for block in blocks], axis=0)


def _products(block: Array) -> Array:
    if not np.isfinite(block).all():
        block = np.nan_to_num(block, posinf=0, neginf=0)
    # BLAS shares larger products among threads, which then take several times as long on a busy machine.
    whole = block.shape[1] - block.shape[1] % _PIECE
    pieces, rest = block[:, :whole].reshape(len(block), -1, _PIECE).transpose(1, 0, 2), block[:, whole:]
    return (pieces @ pieces.transpose(0, 2, 1)).sum(axis=0) + rest @ rest.T


def solve(
    objective: Objective,
    constraints: Constraints,
    x: Array,
    free: Mask,
    bounds: Array,
    *,
    stiffness: float,
    effort: Effort,
) -> Array:
    """The best coefficients near `x`. Passing a constraint by 1 costs `stiffness` times the noise."""
    penalty = stiffness * np.sqrt(objective.rows / max(1, constraints.excess(x).shape[1]))
    kept = np.ix_(*[np.flatnonzero([True, *free])] * 2)

    def whole(part: Array) -> Array:
        values = x.copy()
        values[free] = origin + (part - 1) * sizes
        return values

    def cost(values: Array) -> float:
        return objective.cost(values) + penalty**2 * float(np.square(constraints.excess(values)).sum())

    def gram(values: Array) -> Array:
        return (products(objective.blocks(values)) + penalty**2 * products([constraints.rows(values)]))[kept]

    # The solver sees the residuals turned onto the first axis. Its steps are the same, and cost nothing per row.
    def residuals(part: Array) -> Array:
        return np.append(np.sqrt(cost(whole(part))), np.zeros(len(part)))

    def jacobian(part: Array) -> Array:
        return _triangular_root(first if (part == 1).all() else gram(whole(part)))[:, 1:] * sizes

    with np.errstate(all="ignore"):
        if not free.any() or not np.isfinite(cost(x)):
            return x
        # Scipy's first step is as long as the start, so every coefficient starts at 1, in units of its effect.
        origin, first = x[free], gram(x)
        effects = np.sqrt(np.diag(first))
        sizes = np.minimum((effects[0] + 1) / (effects[1:] + 1e-300), np.minimum(np.ptp(bounds[:, free], axis=0), 1e30))
        found = least_squares(
            residuals,
            np.ones(len(origin)),
            jacobian,
            bounds=tuple(1 + (bounds[:, free] - origin) / sizes),
            ftol=effort.tolerance,
            xtol=1e-10,
            gtol=None,
            max_nfev=effort.steps,
        )
    return np.clip(whole(found.x), *bounds)


def _triangular_root(gram: Array) -> Array:
    """The upper triangular R with R.T @ R = gram, which may be singular."""
    lengths = np.sqrt(np.diag(gram))
    divisors = np.where(lengths > 0, lengths, 1)
    return np.linalg.cholesky(gram / divisors / divisors[:, None] + _JITTER * np.eye(len(gram))).T * lengths
