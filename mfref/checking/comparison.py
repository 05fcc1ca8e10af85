"""The candidate against the reference, point by point."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Points
from mfref.checking.domain import usual_spans, within
from mfref.checking.evidence import Evidence, free_choices, predictor
from mfref.tyre import SiTyre
from mfref.tyre.limits import shown

# What constants written as 0.97f do to code in double precision, as a share of the peak.
FLOAT_LITERALS = 3e-7
NEGLIGIBLE = 5e-5
"""The share of the peak up to which a difference without a cause does not count, as of a polynomial arctangent."""


class Comparison:
    """Arrays have a row for each output and a column for each point."""

    def __init__(self, tyre: SiTyre, evidence: Evidence) -> None:
        self.tyre, self.evidence = tyre, evidence
        predict = predictor(tyre, evidence.outputs, evidence.inputs)
        self.expected = predict(evidence.inputs)
        self.observed = np.array(list(evidence.outputs.values()))
        # Where the reference has no answer there is nothing to compare with.
        answered = ~np.isnan(self.observed) & np.isfinite(self.expected)
        self.not_finite = answered & np.isinf(self.observed)
        self.only_finite = _not_rolling_forwards(evidence)
        self.given = answered & ~self.only_finite | self.not_finite
        with np.errstate(invalid="ignore"):
            self.error: Array = np.where(self.given, abs(self.observed - self.expected), 0.0)
        self.peaks = self._peaks()
        self.scale = scale = np.maximum(self.peaks[:, None], np.where(self.given, abs(self.expected), 0.0))
        self.guards = guards = free_choices(tyre, evidence)
        self.strict = evidence.tolerance(evidence.strict, predict, scale, guards)
        self.negligible = self.lenient = self.strict + FLOAT_LITERALS * scale
        # The user's own tolerance takes the place of any guess at hidden rounding.
        if self.differs(self.negligible) and not evidence.allowed:
            self.lenient = np.maximum(self.negligible, evidence.tolerance(evidence.lenient, predict, scale, guards))

    def _peaks(self) -> Array:
        """Each output's largest size. The far corners of a set's ranges would make it many times too large."""
        usual = self.given & within(self.evidence.inputs, usual_spans(self.tyre))
        is_mostly_usual = 2 * usual.sum(axis=1, keepdims=True) > self.given.sum(axis=1, keepdims=True)
        return np.asarray(np.where(np.where(is_mostly_usual, usual, self.given), abs(self.expected), 0.0).max(axis=1))

    def differs(self, tolerance: Array) -> bool:
        """Whether any finite value is out of tolerance."""
        return bool(np.any((self.error > tolerance) & ~self.not_finite))


class Probe(NamedTuple):
    """A comparison with a set that mfref chose."""

    comparison: Comparison
    is_sparse: bool
    """Whether the set leaves many coefficients neutral."""


def _not_rolling_forwards(evidence: Evidence) -> Mask:
    """Conventions differ at a standstill and in reverse. Whoever gives no other points wants these compared."""
    backwards = evidence.inputs.get("Vx", np.ones(len(evidence))) <= 0
    return backwards & ~backwards.all()


def point_of(points: Points, index: int | np.integer) -> dict[str, float]:
    return {name: float(values[index]) for name, values in points.items()}


def described(point: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {shown(name, value)}" for name, value in point.items())
