"""The candidate against the reference, point by point."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mfref.check.evidence import Evidence, free_choices, predictor
from mfref.check.points import Array, Points
from mfref.check.report import Agreement
from mfref.tyre import Tyre
from mfref.tyre.limits import shown

# What constants written as 0.97f do to code in double precision, as a share of the peak.
_FLOAT_LITERALS = 3e-7


class Comparison:
    """Arrays have a row for each output and a column for each point."""

    def __init__(self, tyre: Tyre, evidence: Evidence) -> None:
        self.tyre, self.evidence = tyre, evidence
        predict = predictor(tyre, evidence.outputs, evidence.inputs)
        self.expected = predict(evidence.inputs)
        self.observed = np.array(list(evidence.outputs.values()))
        # Where the reference has no answer there is nothing to compare with.
        self.given = ~np.isnan(self.observed) & np.isfinite(self.expected)
        self.not_finite = self.given & np.isinf(self.observed)
        with np.errstate(invalid="ignore"):
            self.error: Array = np.where(self.given, abs(self.observed - self.expected), 0.0)
        guards = free_choices(tyre, evidence)
        self.strict = evidence.tolerance(evidence.strict, predict, guards)
        peaks = np.max(np.where(self.given, abs(self.expected), 0.0), axis=1, keepdims=True)
        self.negligible = self.lenient = self.strict + _FLOAT_LITERALS * peaks
        # The user's own tolerance takes the place of any guess at hidden rounding.
        if self.differs(self.negligible) and not evidence.allowed:
            self.lenient = np.maximum(self.negligible, evidence.tolerance(evidence.lenient, predict, guards))

    def differs(self, tolerance: Array) -> bool:
        """Whether any finite value is out of tolerance."""
        return bool(np.any((self.error > tolerance) & ~self.not_finite))

    def agreements(self, tolerance: Array) -> tuple[Agreement, ...]:
        found = []
        for row, name in enumerate(self.evidence.outputs):
            error, wrong = self.error[row], self.error[row] > tolerance[row]
            finite = wrong & ~self.not_finite[row]
            worst = np.argmax(
                np.where(finite if finite.any() else wrong if wrong.any() else self.given[row], error, -1)
            )
            values = (float(array[row, worst]) for array in (self.error, tolerance, self.expected, self.observed))
            counts = int(self.given[row].sum()), int(wrong.sum())
            at = point_of(self.evidence.inputs, worst)
            found.append(Agreement(name, self.tyre.symbol(name).si, not wrong.any(), *counts, *values, at=at))  # type: ignore[misc,arg-type]
        return tuple(found)


def point_of(points: Points, index: Any) -> dict[str, float]:
    return {name: float(values[index]) for name, values in points.items()}


def described(point: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {shown(name, value)}" for name, value in point.items())
