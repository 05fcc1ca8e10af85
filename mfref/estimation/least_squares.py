"""Sums of squares, and scipy's least squares on them, reduced to as many rows as there are coefficients."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Protocol, Self

import numpy as np
from scipy.optimize import least_squares

from mfref.arrays import Array, Mask, Points, Rows
from mfref.estimation.slopes import Slopes

_ROWS_AT_ONCE = 8192
_MEDIAN_TO_DEVIATION = 1.4826
# Exact data still needs a finite weight, and a test that happens to fit well must not drown the others.
_LEAST_NOISE = 1e-7
_LEAST_SHARE_OF_NOISE = 0.2
# Enough to outweigh rounding in a matrix with a diagonal of ones.
_JITTER = 1e-12
# The square of a smaller slope has lost digits, so the matrix may no longer have a root.
_UNDERFLOWING = 1e-140
# Residuals within about this many standard deviations count in full.
_REACH = 2.0

# From the squared residual to the loss and its slope.
_LOSSES: dict[str, Callable[[Array], tuple[Array, Array]]] = {
    "soft_l1": lambda z: (2 * z / (np.sqrt(1 + z) + 1), 1 / np.sqrt(1 + z)),
    "huber": lambda z: (np.where(z <= 1, z, 2 * np.sqrt(z) - 1), 1 / np.sqrt(np.maximum(z, 1))),
    "cauchy": lambda z: (np.log1p(z), 1 / (1 + z)),
}
LOSSES = ("linear", *_LOSSES)


@dataclass(frozen=True)
class Observations:
    output: str
    inputs: Points
    measured: Array
    groups: Rows
    """The rows of a group are equally noisy."""

    def __len__(self) -> int:
        return len(self.measured)

    def __getitem__(self, rows: slice | Mask | Rows) -> Self:
        columns = {part.name: getattr(self, part.name)[rows] for part in fields(self)[2:]}
        return replace(self, inputs={name: values[rows] for name, values in self.inputs.items()}, **columns)


class Squares(Protocol):
    def cost(self, x: Array) -> float: ...

    def blocks(self, x: Array) -> Iterable[Array]:
        """The residuals whose squares make the cost, with their slopes by each coefficient in the rows below."""


class Effort(NamedTuple):
    tolerance: float = 1e-8
    steps: int = 100


class Objective:
    """Residuals in units of the noise of their output and group, which `weigh` estimates."""

    def __init__(self, parts: Sequence[Observations], slopes: Mapping[str, Slopes], loss: str = "linear") -> None:
        self.parts, self._slopes, self._loss = parts, slopes, loss
        self.rows = sum(map(len, parts))
        self.weights = [np.ones(len(rows)) for rows in parts]
        self._latest: tuple[Array, list[Array]] = np.full(1, np.nan), []

    def errors(self, x: Array) -> list[Array]:
        if not np.array_equal(x, self._latest[0]):  # a solver asks for the cost, and then for the slopes there
            errors = [self._slopes[rows.output].values(x, rows.inputs)[0] - rows.measured for rows in self.parts]
            self._latest = x.copy(), errors
        return self._latest[1]

    def weigh(self, x: Array) -> None:
        for rows, errors, weights in zip(self.parts, self.errors(x), self.weights, strict=True):
            least = max(_LEAST_NOISE * rms(rows.measured), _LEAST_SHARE_OF_NOISE * self._noise(errors), 1e-300)
            for group in np.unique(rows.groups):
                chosen = rows.groups == group
                # A group that only holds the output near 0 has little to say about its curve, however quiet it is.
                idle = rms(rows.measured[chosen]) < 0.1 * rms(rows.measured)
                weights[chosen] = 1 / max(self._noise(errors[~chosen if idle else chosen]), least)

    def _noise(self, errors: Array) -> float:
        return rms(errors) if self._loss == "linear" else _MEDIAN_TO_DEVIATION * float(np.median(np.abs(errors)))

    def cost(self, x: Array) -> float:
        parts = zip(self.errors(x), self.weights, strict=True)
        return float(sum(np.square(softened(self._loss, errors * weights)[0]).sum() for errors, weights in parts))

    @property
    def signal(self) -> float:
        """The length of the measured outputs, in units of the noise."""
        parts = zip(self.parts, self.weights, strict=True)
        return float(np.sqrt(sum(np.square(rows.measured * weights).sum() for rows, weights in parts)))

    def slopes_at(self, x: Array, inputs: Sequence[Points]) -> Array:
        """The weighted slopes by coefficient and row, with other inputs in place of each part's own."""
        parts = zip(self.parts, inputs, self.weights, strict=True)
        return np.hstack([self._slopes[rows.output].jacobian(x, at)[0] * weights for rows, at, weights in parts])

    def blocks(self, x: Array) -> Iterator[Array]:
        """The residuals with their slopes below them, a few thousand at a time so that memory stays bounded."""
        for rows, errors, weights in zip(self.parts, self.errors(x), self.weights, strict=True):
            for start in range(0, len(rows), _ROWS_AT_ONCE):
                some = slice(start, start + _ROWS_AT_ONCE)
                residuals, shrinkage = softened(self._loss, errors[some] * weights[some])
                slopes = self._slopes[rows.output].jacobian(x, rows[some].inputs)[0]
                slopes *= weights[some] * shrinkage
                yield np.vstack([residuals, slopes])

    def standard_errors(self, x: Array, free: Mask) -> Array:
        """For the free coefficients, if the residuals are independent and the model is linear near the fit."""
        gram = _products(self.blocks(x))
        spare = self.rows - free.sum()
        inner = gram[1:, 1:][np.ix_(free, free)]
        lengths = np.sqrt(np.diag(inner)) + 1e-150
        squares, directions = np.linalg.eigh(inner / lengths / lengths[:, None])
        variances = directions**2 @ (1 / np.maximum(squares, 1e-15))
        return np.sqrt(variances * (gram[0, 0] / spare if spare > 0 else np.inf)) / lengths


def solve(sums: Sequence[Squares], x: Array, free: Mask, bounds: Array, effort: Effort) -> Array:
    """The coefficients near `x` that make the total least. `bounds` has a row of lower ones and a row of upper ones."""
    kept = np.ix_(*[np.flatnonzero([True, *free])] * 2)

    def whole(part: Array) -> Array:
        values = x.copy()
        values[free] = origin + (part - 1) * sizes
        return values

    def cost(values: Array) -> float:
        return sum(each.cost(values) for each in sums)

    def gram(values: Array) -> Array:
        return _products(block for each in sums for block in each.blocks(values))[kept]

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
    divisors = np.where(lengths > _UNDERFLOWING, lengths, 1)
    return np.linalg.cholesky(gram / divisors / divisors[:, None] + _JITTER * np.eye(len(gram))).T * lengths


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def softened(loss: str, residuals: Array) -> tuple[Array, Array | float]:
    """The residuals under the loss, and their slopes by the plain ones."""
    if loss == "linear":
        return residuals, 1.0
    squares = np.maximum((residuals / _REACH) ** 2, 1e-30)
    value, slope = _LOSSES[loss](squares)
    shrinkage = np.sqrt(value / squares)
    return residuals * shrinkage, slope / shrinkage


def _products(blocks: Iterable[Array]) -> Array:
    """The inner products of the blocks' rows with each other."""
    finite = (each if np.isfinite(each).all() else np.nan_to_num(each, posinf=0, neginf=0) for each in blocks)
    return np.sum([block @ block.T for block in finite], axis=0)
