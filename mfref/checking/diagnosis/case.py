"""What every kind of explanation works with: a sample of the evidence, and one standard of proof."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mfref.checking.comparison import Comparison
from mfref.checking.points import Array, Points
from mfref.checking.report import Finding

_SAMPLE = 160
_HOPELESS = 1e30
# An explanation must also remove most of the error, or a loose tolerance would confirm anything.
_LEAST_GAIN = 3.0
# Rounding errors reach their bound, and a fit lands near the truth, not on it.
_FITTING_ROOM = 1.5
_LEFT_BY_ROUNDING = 1e-4
_RUN = 16
_CONVINCING = 0.1


@dataclass(frozen=True)
class Explanation:
    """A fault that reproduces the candidate. The lower its `cost`, the likelier it is to be what someone typed."""

    findings: tuple[Finding, ...]
    cost: float
    misfit: float
    """The worst remaining error, as a multiple of the precision that the candidate shows."""


class Case:
    """Predictions have the shape (..., outputs, points)."""

    def __init__(self, whole: Comparison, *, certain: bool, size: int = _SAMPLE) -> None:
        self.whole, self.certain, self.tyre = whole, certain, whole.tyre
        self.usable = whole.given & ~whole.not_finite
        # The few numbers of an output that is mostly not finite could be explained by anything.
        self.usable &= (whole.not_finite.sum(axis=1) < 0.7 * whole.given.sum(axis=1))[:, None]
        tolerance = whole.lenient if certain else whole.strict
        self.wrong = self.usable & (whole.error > tolerance)
        # The rounding of inputs moves a candidate whose outputs are too large by that much more.
        sizes = [
            np.quantile(np.where(self.usable, abs(part), 0), 0.98, axis=1) for part in (whole.observed, whole.expected)
        ]
        self.whole_tolerance = _FITTING_ROOM * tolerance * np.clip(np.nan_to_num(sizes[0] / sizes[1]), 1, 1e3)[:, None]
        if certain and any(np.any(whole.evidence.lenient.rounding.get(name, 0)) for name in whole.evidence.inputs):
            # A large fault also changes the slopes through which that rounding acts.
            self.whole_tolerance += _LEFT_BY_ROUNDING * np.where(self.usable, whole.error, 0).max(axis=1, keepdims=True)
        self.outputs = list(whole.evidence.outputs)
        self.failing = [name for name, row in zip(self.outputs, self.wrong, strict=True) if row.any()]
        rows = self._sample(size)
        self.inputs: Points = {name: values[rows] for name, values in whole.evidence.inputs.items()}
        self.given, self.tolerance = self.usable[:, rows], self.whole_tolerance[:, rows]
        self._strict = whole.strict[:, rows]
        self.observed, self.expected = (
            np.where(self.given, part[:, rows], 0.0) for part in (whole.observed, whole.expected)
        )

    def _sample(self, size: int) -> Any:
        """Rows spread evenly, with some wrong ones of each output among them however rare they are."""

        def spread(rows: Any, count: int) -> Any:
            return rows if len(rows) <= count else np.random.default_rng(0).choice(rows, count, replace=False)

        rare = [spread(np.flatnonzero(row), size // 16) for row in self.wrong]
        rows = np.flatnonzero(self.usable.any(axis=0))
        # Neighbouring rows often differ in one input alone, which is what locates a term.
        run = _RUN if size > _SAMPLE else 1
        chosen = np.isin(np.arange(len(rows)) // run, spread(np.arange(-(-len(rows) // run)), size // run))
        return np.unique(np.concatenate([rows[chosen], *rare]))

    def only(self, outputs: Sequence[str], size: int = _SAMPLE) -> "Case":
        whole = (
            self.whole
            if list(outputs) == self.outputs
            else Comparison(self.tyre, self.whole.evidence.taken(slice(None), outputs))
        )
        return Case(whole, certain=self.certain, size=size)

    def supports(self, unknowns: int) -> bool:
        """Whether so many values are wrong that fitting these unknowns to them would be no coincidence."""
        return int(self.wrong.sum()) >= 2 and int(self.given.sum()) >= 4 * unknowns + 2

    def residuals(self, predicted: Array) -> Array:
        """In multiples of the tolerance."""
        scaled = np.where(self.given, (predicted - self.observed) / self.tolerance, 0.0)
        return np.clip(np.where(np.isnan(scaled), _HOPELESS, scaled), -_HOPELESS, _HOPELESS)

    def loss(self, predicted: Array) -> Array:
        """For each output, the mean logarithm of error over tolerance, which rewards the parts that are exact."""
        return np.log(np.maximum(abs(self.residuals(predicted)), 1.0)).sum(axis=-1) / np.maximum(
            self.given.sum(axis=-1), 1
        )

    def misfit(self, predicted: Array) -> float:
        """The worst error, as a multiple of the precision that the candidate shows."""
        return float(np.max(abs(self.residuals(predicted)) * self.tolerance / self._strict))

    def fits(self, predicted: Array) -> Any:
        residuals = self.residuals(predicted)
        gained = _LEAST_GAIN**2 * np.sum(residuals**2, axis=(-2, -1)) <= np.sum(self.residuals(self.expected) ** 2)
        return np.all(abs(residuals) <= 1, axis=(-2, -1)) & gained

    def confirmed(self, predict: Callable[[Points], Array], cost: float, *findings: Finding) -> list[Explanation]:
        """The explanation, if it reproduces every value that the candidate gave."""
        error = np.where(self.usable, abs(predict(self.whole.evidence.inputs) - self.whole.observed), 0.0)
        if not np.all(error <= self.whole_tolerance):
            return []
        return [Explanation(findings, cost, float(np.max(error / self.whole.strict)))]


def cured(before: Case, after: Case) -> list[str]:
    """The wrong outputs of which nearly all the error is gone."""
    gone = relative_errors(after) < _CONVINCING * np.minimum(1.0, relative_errors(before))
    return [name for name, is_gone in zip(before.outputs, gone, strict=True) if is_gone and name in before.failing]


def relative_errors(case: Case) -> Array:
    """Each output's worst error, as a share of its peak."""
    whole = case.whole
    return np.asarray(np.where(case.usable, whole.error / np.where(whole.scale > 0, whole.scale, 1.0), 0.0).max(axis=1))
