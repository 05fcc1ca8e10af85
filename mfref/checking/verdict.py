"""From a comparison and the laws' results to findings, likeliest first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mfref.checking.candidates.runner import Raised
from mfref.checking.comparison import Comparison, described, point_of
from mfref.checking.coverage import coverage
from mfref.checking.diagnosis.region import region
from mfref.checking.domain import Domain
from mfref.checking.points import Array, Points
from mfref.checking.report import Agreement, Finding, LawResult
from mfref.checking.reports.writable import WritableReport

_MOST_LAW_FINDINGS = 3
_TOO_COARSE = 0.01


@dataclass(frozen=True)
class Trial:
    """All that was learnt of a candidate."""

    name: str
    comparison: Comparison
    domain: Domain
    laws: tuple[LawResult, ...]
    notes: Sequence[str]
    refused: Mapping[str, str]
    """Why the set cannot give an output."""
    returned: Points | None = None
    """What code returned, with NaN told from infinity. A table does not tell them apart."""
    errors: Mapping[int, Raised] = field(default_factory=dict)
    """What code raised at which points."""


def judged(trial: Trial) -> WritableReport:
    comparison = trial.comparison
    evidence, tolerance = comparison.evidence, comparison.negligible
    causes: list[Finding] = []
    meaning = "your tolerance" if evidence.allowed else evidence.strict.meaning
    if comparison.differs(tolerance):
        from mfref.checking.diagnosis.search import diagnose

        # An error small enough to be hidden rounding counts only if a cause explains it to the precision shown.
        certain = comparison.differs(comparison.lenient)
        causes = diagnose(comparison, certain=certain)
        if all(cause.kind == "unexplained" for cause in causes):
            tolerance, meaning = comparison.lenient, evidence.lenient.meaning
    not_finite = list(_not_finite(trial))
    broken = [law for law in trial.laws if law.status == "failed"]
    # A broken law is news only where nothing else accounts for it, but one point swaying another voids any diagnosis.
    swayed = [law for law in broken if law.law == "neighbours"][:1]
    if swayed or any(cause.kind != "unexplained" for cause in causes):
        broken = []
    findings = (*map(_broken, swayed), *causes, *not_finite, *map(_broken, broken[:_MOST_LAW_FINDINGS]))
    count = int(comparison.given.any(axis=0).sum())
    notes = [*trial.notes, f"Compared at {count} point{'s' * (count != 1)}, to {meaning}."]
    if not findings and not evidence.allowed and np.any(np.median(tolerance, axis=1) > _TOO_COARSE * comparison.peaks):
        notes.append("These values are so coarse, or so near zero, that passing proves little.")
    return WritableReport(
        trial.name,
        comparison.tyre.title,
        findings,
        tuple(_agreements(trial, tolerance)),
        trial.laws,
        tuple(notes),
        coverage=coverage(comparison, tolerance, trial.domain, trial.refused),
        comparison=comparison,
    )


def _broken(law: LawResult) -> Finding:
    return Finding("law", (law.output,), f"The law {law.id} is broken. {law.message}", law.example)


def _agreements(trial: Trial, tolerance: Array) -> Iterator[Agreement]:
    comparison = trial.comparison
    for row, name in enumerate(comparison.evidence.outputs):
        error, lost = comparison.error[row], comparison.not_finite[row]
        wrong = lost | (error > tolerance[row])
        among = next((rows for rows in (wrong & ~lost, wrong) if rows.any()), comparison.given[row])
        worst = np.argmax(np.where(among, error, -1))
        expected, observed = float(comparison.expected[row, worst]), float(comparison.observed[row, worst])
        if lost[worst]:
            observed = float(trial.returned[name][worst]) if trial.returned else np.nan
        yield Agreement(
            name,
            comparison.tyre.symbol(name).si,
            passed=not wrong.any(),
            points=int(comparison.given[row].sum()),
            wrong=int(wrong.sum()),
            error=abs(observed - expected),
            tolerance=float(tolerance[row, worst]),
            expected=expected,
            observed=observed,
            at=point_of(comparison.evidence.inputs, worst),
        )


def _not_finite(trial: Trial) -> Iterator[Finding]:
    """One finding for each place and way in which the candidate gave no number."""
    comparison = trial.comparison
    inputs, failed = comparison.evidence.inputs, comparison.not_finite.any(axis=0)
    # Zero load is a cause of its own, unless it has points that do not fail while points with load do.
    lifted = inputs["Fz"] == 0 if "Fz" in inputs else np.zeros_like(failed)
    if failed.all() or not failed[lifted].all():
        lifted = np.zeros_like(failed)
    for rows, among in ((failed & ~lifted, ~lifted), (lifted, np.ones_like(lifted))):
        if rows.any():
            index = int(np.argmax(rows))
            lost = dict(zip(comparison.evidence.outputs, comparison.not_finite & rows, strict=True))
            names = tuple(name for name, row in lost.items() if row.any())
            if trial.returned:
                values = np.concatenate([trial.returned[name][lost[name]] for name in names])
                kinds = " or ".join(
                    ["NaN"] * bool(np.isnan(values).any()) + ["infinite"] * bool(np.isinf(values).any())
                )
            else:
                kinds = "blank, NaN or infinite"
            error = trial.errors.get(index)
            what = f"The candidate raises {error.text}" if error else f"{', '.join(names)} is {kinds}"
            point = point_of(inputs, index)
            message = f"{what} {region(inputs, rows, among)}, for instance at {described(point)}."
            yield Finding("crash" if error and not error.is_arithmetic else "not-finite", names, message, point)
