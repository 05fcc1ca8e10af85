"""Runs the laws on a candidate."""

import time
from collections.abc import Iterator, Mapping

import numpy as np

from mfref.check.candidates import Runner
from mfref.check.comparison import Comparison, described, point_of
from mfref.check.laws import laws_of
from mfref.check.laws.drawing import drawn_points, shrunk
from mfref.check.laws.law import Claim, Law, Skip, Subject
from mfref.check.points import SLIPS, Points, even_shares, slip_values
from mfref.check.report import LawResult

_FIXED, _DRAWN = 24, 24
_SHRINKING_SECONDS = 2.0
# A claim compares up to two of the candidate's values, at points where the comparison did not set a tolerance.
_MARGIN = 4


def run_laws(runner: Runner, comparison: Comparison, fixed: Mapping[str, float]) -> tuple[LawResult, ...]:
    tyre, signature = comparison.tyre, runner.signature
    names = signature.inputs, signature.outputs, fixed, runner.takes_quantities
    candidate = Subject(tyre, runner.run, *names)
    reference: Subject = Subject(
        tyre,
        lambda at, **_: dict(zip(signature.outputs, reference.reference(at, *signature.outputs), strict=True)),
        *names,
    )
    spans = {name: candidate.spans[name] for name in signature.inputs}
    drawn = drawn_points(spans, _DRAWN)
    at = {}
    for (name, span), shares in zip(spans.items(), even_shares(_FIXED, len(spans)).T, strict=True):
        even = slip_values(span, shares) if name in SLIPS else span[0] + (span[1] - span[0]) * shares
        at[name] = np.concatenate([even, [point[name] for point in drawn]])
    margins = dict(zip(signature.outputs, _MARGIN * np.quantile(comparison.lenient, 0.98, axis=1), strict=True))
    # The guards against division by zero bend the laws by a few parts in ten million.
    floors = dict(zip(signature.outputs, 1e-6 * np.nanmax(abs(comparison.expected), axis=1), strict=True))
    court = _Court(candidate, reference, {name: max(margins[name], floors[name]) for name in margins})
    with np.errstate(all="ignore"):
        results = [(law, *court.judged(law, output, at)) for law, output in laws_of(signature.outputs)]
        deadline = time.monotonic() + _SHRINKING_SECONDS
        return tuple(court.simplified(law, result, drawn_at, deadline) for law, result, drawn_at in results)


class _Court:
    def __init__(self, candidate: Subject, reference: Subject, margins: Mapping[str, float]) -> None:
        self.candidate, self.reference, self.margins = candidate, reference, margins

    def judged(self, law: Law, output: str, at: Points) -> tuple[LawResult, dict[str, float]]:
        """The result, and the point from which the law reached its counter-example."""
        try:
            claims = self._claims(self.candidate, law, output, at)
        except Skip as skip:
            return LawResult(law.id, output, "skipped", str(skip)), {}
        if not any(np.any(claim.applies) for claim in claims):
            return LawResult(law.id, output, "skipped", f"it holds only when {law.holds_when}"), {}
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
        message = f"{law.statement} At {described(example)}: {value:.6g} {unit}, where it needs {wanted}."
        return LawResult(law.id, output, status, message.replace(": inf ", ": not finite, in "), example), point_of(
            at, index
        )

    def simplified(self, law: Law, result: LawResult, known: dict[str, float], deadline: float) -> LawResult:
        if result.status != "failed" or time.monotonic() > deadline:
            return result

        def at(point: Mapping[str, float]) -> LawResult:
            return self.judged(law, result.output, {name: np.array([value]) for name, value in point.items()})[0]

        spans = {name: self.candidate.spans[name] for name in known}
        simplest = at(shrunk(known, spans, lambda point: at(point).status == "failed", deadline))
        return simplest if simplest.status == "failed" else result

    @staticmethod
    def _claims(subject: Subject, law: Law, output: str, at: Points) -> list[Claim]:
        claims = law.check(subject, output, at)
        return claims if isinstance(claims, list) else [claims]

    @staticmethod
    def _breaches(claims: list[Claim], margin: float) -> Iterator[np.ndarray]:
        for _, value, low, high, applies in claims:
            yield applies & ~(np.isfinite(value) & (value >= low - margin) & (value <= high + margin))
