"""The sum of squares that one stage makes small."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mfref.fitting.levels import Array, Inputs
from mfref.fitting.losses import softened
from mfref.fitting.samples import Samples, rms
from mfref.fitting.slopes import Slopes

_ROWS_AT_ONCE = 8192
_MEDIAN_TO_DEVIATION = 1.4826
# Exact data still needs a finite weight, and a test that happens to fit well must not drown the others.
_LEAST_NOISE = 1e-7
_LEAST_SHARE_OF_NOISE = 0.2


class Objective:
    """Residuals in units of the noise of their output and kind of test, which `weigh` estimates."""

    def __init__(self, parts: Sequence[Samples], slopes: Mapping[str, Slopes], loss: str) -> None:
        self.parts, self._slopes, self._loss = parts, slopes, loss
        self.rows = sum(map(len, parts))
        self.weights = [np.ones(len(rows)) for rows in parts]

    def errors(self, x: Array) -> list[Array]:
        return [self._slopes[rows.output].values(x, rows.inputs)[0] - rows.measured for rows in self.parts]

    def weigh(self, x: Array) -> None:
        for rows, errors, weights in zip(self.parts, self.errors(x), self.weights, strict=True):
            least = max(_LEAST_NOISE * rms(rows.measured), _LEAST_SHARE_OF_NOISE * self._noise(errors), 1e-300)
            for test in np.unique(rows.tests):
                chosen = rows.tests == test
                # A test that only holds the output near 0 has little to say about its curve, however quiet it is.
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

    def slopes_at(self, x: Array, inputs: Sequence[Inputs]) -> Array:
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
