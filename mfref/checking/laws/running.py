"""Runs the laws on a candidate."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfref.arrays import Mask, Points
from mfref.checking.candidates.runner import Raised, Runner
from mfref.checking.comparison import NEGLIGIBLE, Comparison, described, point_of
from mfref.checking.domain import Domain, overlap
from mfref.checking.laws import allowance, laws_of, physical_results
from mfref.checking.laws.behaviour import LEAST_MARGIN, Behaviour, Run, points_for_laws, rest_state, spans_of_a_car
from mfref.checking.laws.drawing import drawn_points, shrunk
from mfref.checking.laws.law import Claim, Law, Skip, Subject
from mfref.checking.points import Point, even_shares, slip_values
from mfref.checking.report import LawResult
from mfref.errors import ParameterError
from mfref.models.common import SLIPS

_FIXED, _DRAWN = 24, 24
_SHRINKING_SECONDS = 2.0
# A claim compares up to two of the candidate's values, at points where the comparison did not set a tolerance.
_MARGIN = 4
# The guards against division by zero bend the laws by a few parts in ten million of the peak.
_LEAST_MARGIN = 1e-6


class NotFinite(NamedTuple):
    point: Point
    outputs: Mapping[str, float]
    error: Raised | None


class LawRunner:
    def __init__(self, runner: Runner, comparison: Comparison, domain: Domain, fixed: Mapping[str, float]) -> None:
        tyre, outputs = comparison.tyre, comparison.evidence.outputs
        self.runner, self.domain, self.fixed, self.allowed = runner, domain, fixed, allowance(comparison)
        self.candidate = Subject(tyre, self._run_candidate, domain, outputs, fixed, runner.takes_quantities)
        self.reference = Subject(tyre, self._run_reference, domain, outputs, fixed, runner.takes_quantities)
        margins = np.fmax(_MARGIN * np.quantile(comparison.lenient, 0.9, axis=1), _LEAST_MARGIN * comparison.peaks)
        # A negligible difference from the reference breaks no law.
        errors = np.where(comparison.not_finite, 0.0, comparison.error)
        is_negligible = np.all(errors <= NEGLIGIBLE * comparison.scale, axis=1)
        margins = np.fmax(margins, is_negligible * _MARGIN * np.quantile(errors, 0.99, axis=1))
        self.margins = dict(zip(outputs, margins, strict=True))
        self.not_finite: dict[str, NotFinite] = {}
        """For each output, the first point at which only the reference had a value. That breaks no law."""

    def results(self) -> tuple[LawResult, ...]:
        spans = self.candidate.spans
        drawn = drawn_points(spans, _DRAWN)
        at = {}
        for (name, span), shares in zip(spans.items(), even_shares(_FIXED, len(spans)).T, strict=True):
            even = slip_values(span, shares) if name in SLIPS else span[0] + (span[1] - span[0]) * shares
            at[name] = np.concatenate([even, [point[name] for point in drawn]])
        results = [(law, *self._judged(law, output, at)) for law, output in laws_of(self.candidate.outputs)]
        deadline = time.monotonic() + _SHRINKING_SECONDS
        simplified = [self._simplified(law, result, drawn_at, deadline) for law, result, drawn_at in results]
        return (*self._physical_results(), *simplified)

    def _physical_results(self) -> tuple[LawResult, ...]:
        tyre, usual = self.domain.tyre, self.candidate.spans
        nominal = spans_of_a_car(usual, tyre.sign("Fz") * tyre.nominal_load)
        spans = {name: overlap(nominal[name], self.domain.whole(name)) for name in usual}
        spans |= {name: usual[name] for name in usual if name in ("p", "phit")}
        rest = rest_state(spans, tyre.defaults)
        at = points_for_laws(spans, rest)
        inputs = {**at, **{name: np.full(len(at[next(iter(at))]), value) for name, value in self.fixed.items()}}

        def behaviour(run: Run) -> Behaviour:
            return Behaviour(inputs, run(at), {}, tyre.axes, run, spans, rest, least_margin_at_no_load=_LEAST_MARGIN)

        candidate, reference = behaviour(self.candidate), behaviour(self.reference)
        return physical_results(
            replace(candidate, allowed=self.allowed), replace(reference, least_margin=LEAST_MARGIN / 2)
        )

    def _run_reference(self, at: Points, other_units: bool) -> Points:
        outputs = self.reference.outputs
        return dict(zip(outputs, self.reference.reference(at, *outputs), strict=True))

    def _run_candidate(self, at: Points, other_units: bool) -> Points:
        outputs = self.runner.run(at, other_units=other_units)
        for name in () if other_units else self.candidate.outputs:
            lost = ~np.isfinite(outputs[name])
            if lost.any() and name not in self.not_finite:
                lost &= np.isfinite(self._run_reference(at, other_units)[name])
                for index in np.flatnonzero(lost)[:1].tolist():
                    error = self.runner.raised().get(index)
                    self.not_finite[name] = NotFinite(point_of(at, index), point_of(outputs, index), error)
        # To have no value only in other units does break a law.
        no_value = np.inf if other_units else np.nan
        return {name: np.where(np.isfinite(values), values, no_value) for name, values in outputs.items()}

    def _judged(self, law: Law, output: str, at: Points) -> tuple[LawResult, Point]:
        """The result, and the point from which the law reached its counter-example."""
        try:
            claims = self._claims(self.candidate, law, output, at)
        except (Skip, ParameterError) as skip:
            return LawResult(law.id, output, "skipped", str(skip)), {}
        if not any(np.any(claim.applies) for claim in claims):
            return LawResult(law.id, output, "skipped", f"it holds only when {law.holds_when}"), {}
        if not any(_testable(claim).any() for claim in claims):
            return LawResult(law.id, output, "skipped", "it needs points outside the ranges, or with no result"), {}
        breaches = list(self._breaches(claims, self.margins[output]))
        if not any(breach.any() for breach in breaches):
            return LawResult(law.id, output, "passed"), {}
        excused = self._breaches(self._claims(self.reference, law, output, at), self.margins[output] / 2)
        own = [breach & ~excuse for breach, excuse in zip(breaches, excused, strict=True)]
        status, breaches = ("failed", own) if any(breach.any() for breach in own) else ("inherited", breaches)
        claim, index = next((claim, np.argmax(b)) for claim, b in zip(claims, breaches, strict=True) if b.any())
        value, low, high = (np.broadcast_to(part, claim.value.shape)[index] for part in claim[1:4])
        wanted = f"{low:.6g}" if f"{low:.6g}" == f"{high:.6g}" else f"{low:.6g} to {high:.6g}"
        example, unit = point_of(claim.at, index), self.candidate.tyre.symbol(output).si
        got = f"{value:.6g} {unit}" if np.isfinite(value) else "no finite number"
        message = f"{law.statement} At {described(example)}: {got}, where it needs {wanted}."
        return LawResult(law.id, output, status, message, example), point_of(at, index)

    def _simplified(self, law: Law, result: LawResult, known: Point, deadline: float) -> LawResult:
        if result.status != "failed" or time.monotonic() > deadline:
            return result

        def at(point: Mapping[str, float]) -> LawResult:
            return self._judged(law, result.output, {name: np.array([value]) for name, value in point.items()})[0]

        spans = {name: self.candidate.spans[name] for name in known}
        simplest = at(shrunk(known, spans, lambda point: at(point).status == "failed", deadline))
        return simplest if simplest.status == "failed" else result

    @staticmethod
    def _claims(subject: Subject, law: Law, output: str, at: Points) -> list[Claim]:
        claims = law.check(subject, output, at)
        return claims if isinstance(claims, list) else [claims]

    @staticmethod
    def _breaches(claims: list[Claim], margin: float) -> Iterator[Mask]:
        for claim in claims:
            yield _testable(claim) & ((claim.value < claim.low - margin) | (claim.value > claim.high + margin))


def _testable(claim: Claim) -> Mask:
    return np.asarray(claim.applies & ~(np.isnan(claim.value) | np.isnan(claim.low) | np.isnan(claim.high)))
