"""From a comparison and the laws' results to findings, likeliest first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mfref.arrays import Array, Points
from mfref.checking.candidates.runner import Raised
from mfref.checking.comparison import Comparison, Probe, described, point_of
from mfref.checking.coverage import coverage
from mfref.checking.domain import Domain
from mfref.checking.region import region
from mfref.checking.report import MANY_COEFFICIENTS, Agreement, Diagnosis, Finding, LawResult
from mfref.checking.reports.writable import WritableReport
from mfref.words import listed
lazy from mfref.checking import diagnosis as search  # a candidate that passes needs none of it
lazy from mfref.checking.identifying import other_identity  # it imports this module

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
    probes: Sequence[Probe] = ()
    """With other sets of coefficients, if the candidate takes them."""
    varied: Sequence[str] = ()
    """The coefficients that those sets test."""


def judged(trial: Trial) -> WritableReport:
    comparison = trial.comparison
    evidence, every = comparison.evidence, [comparison, *(probe.comparison for probe in trial.probes)]
    diagnosis = Diagnosis()
    if differs := any(each.differs(each.negligible) for each in every):
        diagnosis = search.diagnose(comparison, trial.probes)
        diagnosis = _as_another_tyre(comparison, diagnosis) or diagnosis
    causes = [finding for finding in diagnosis.findings if finding.nature != "negligible"]
    negligible = [finding for finding in diagnosis.findings if finding.nature == "negligible"]
    # An error small enough to be hidden rounding counts only if a cause explains it to the precision shown.
    is_lenient = differs and all(finding.kind == "unexplained" for finding in diagnosis.findings)
    tolerance = comparison.lenient if is_lenient else comparison.negligible
    meaning = "your tolerance" if evidence.allowed else (evidence.lenient if is_lenient else evidence.strict).meaning
    broken = [law for law in trial.laws if law.status == "failed"]
    # A broken law is news only where nothing else accounts for it, but one point swaying another voids any diagnosis.
    swayed = [
        replace(_broken(law), effect=max((x.effect for x in causes), default=0.0))
        for law in broken
        if law.law == "neighbours"
    ][:1]
    if swayed or any(cause.kind != "unexplained" for cause in causes):
        broken = []
    others = [*(list(not_finite(trial)) or _not_finite_with_others(trial)), *map(_broken, broken[:_MOST_LAW_FINDINGS])]
    findings = (*swayed, *causes, *others, *negligible)
    count = int(comparison.given.any(axis=0).sum())
    notes = [*trial.notes, f"Compared at {count} point{'s' * (count != 1)}, to {meaning}."]
    if trial.probes:
        held = " Each cause holds for all of them." * any(cause.kind != "unexplained" for cause in causes)
        notes.append(
            f"Also run with {len(trial.probes)} other sets, which vary {len(trial.varied)} coefficients.{held}"
        )
    if not findings and not evidence.allowed and np.any(np.median(tolerance, axis=1) > _TOO_COARSE * comparison.peaks):
        notes.append("These values are so coarse, or so near zero, that passing proves little.")
    if negligible and len(negligible) == len(findings):
        notes.append("The only differences are negligible.")
    blamed = {name for cause in causes for name in cause.outputs}
    agreements = tuple(
        agreement(trial, row, diagnosis.left.get(name), is_lenient=is_lenient, is_pardoned=name not in blamed)
        for row, name in enumerate(evidence.outputs)
    )
    return WritableReport(
        trial.name,
        comparison.tyre.title,
        findings,
        agreements,
        trial.laws,
        tuple(notes),
        coverage=coverage(comparison, tolerance, trial.domain, trial.refused, trial.varied),
        comparison=comparison,
        steps=diagnosis.steps,
        options="" if swayed or others else diagnosis.options,
    )


def _as_another_tyre(comparison: Comparison, diagnosis: Diagnosis) -> Diagnosis | None:
    """If the findings leave something over or change many coefficients, and the candidate is exactly another set."""
    kinds = [each.kind for each in diagnosis.findings if not each.alternative and each.nature == "fault"]
    is_hopeless = kinds[:1] == ["unexplained"]
    if "unexplained" not in kinds and kinds.count("coefficient") < MANY_COEFFICIENTS:
        return None
    if diagnosis.has_own_numbers or not comparison.differs(comparison.lenient):
        return None
    found = other_identity(comparison.tyre, comparison.evidence)
    if found is None or not (is_hopeless or found.bundled or found.model != comparison.tyre.version.name):
        return None
    outputs = tuple(comparison.evidence.outputs)
    message = (
        f"The candidate is another tyre. It is exactly {found.description}"
        f"{'' if found.bundled else ', with coefficients of its own'}. `mfref identify` writes the set."
    )
    effect = float(np.max(np.where(comparison.not_finite, 0.0, comparison.error).max(axis=1) / comparison.peaks))
    finding = Finding("other-tyre", (found.bundled or found.model,), message, outputs=outputs, effect=effect)
    return Diagnosis((finding,), dict.fromkeys(outputs, found.error))


def _broken(law: LawResult) -> Finding:
    message = f"The law {law.id} is broken. {law.message}"
    return Finding("law", (law.output,), message, law.example, outputs=(law.output,))


def agreement(trial: Trial, row: int, left: float | None, *, is_lenient: bool, is_pardoned: bool) -> Agreement:
    """With the user's own set, unless the output is wrong only with another."""

    def tolerance_of(each: Comparison) -> Array:
        return (each.lenient if is_lenient else each.negligible)[row]

    every = [trial.comparison, *(probe.comparison for probe in trial.probes)]
    comparison = next(
        (x for x in every if np.any((x.error[row] > tolerance_of(x)) & (~x.not_finite[row] | (x is trial.comparison)))),
        trial.comparison,
    )
    name, tolerance = list(comparison.evidence.outputs)[row], tolerance_of(comparison)
    error, lost = comparison.error[row], comparison.not_finite[row]
    wrong = lost | (error > tolerance) & (not is_pardoned)
    among = next((rows for rows in (wrong & ~lost, wrong) if rows.any()), comparison.given[row])
    worst = np.argmax(np.where(among, error, -1))
    expected, observed = float(comparison.expected[row, worst]), float(comparison.observed[row, worst])
    if lost[worst]:
        observed = float(trial.returned[name][worst]) if trial.returned and comparison is trial.comparison else np.nan
    shares = np.where(lost, 0.0, error) / np.where(comparison.scale[row] > 0, comparison.scale[row], 1.0)
    return Agreement(
        name,
        comparison.tyre.symbol(name).si,
        passed=not wrong.any(),
        points=int(comparison.given[row].sum()),
        wrong=int(wrong.sum()),
        error=abs(observed - expected),
        tolerance=float(tolerance[worst]),
        expected=expected,
        observed=observed,
        at=point_of(comparison.evidence.inputs, worst),
        left=float(shares.max()) if left is None else left,
    )


def _not_finite_with_others(trial: Trial) -> list[Finding]:
    for probe in trial.probes:
        if not probe.is_sparse and (
            found := list(not_finite(replace(trial, comparison=probe.comparison, returned=None, errors={})))
        ):
            return [replace(each, message=f"With other coefficients, {each.message}") for each in found]
    return []


def not_finite(trial: Trial) -> Iterator[Finding]:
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
            what = (
                f"The candidate raises {error.text}"
                if error
                else f"{listed(names)} {'are' if names[1:] else 'is'} {kinds}"
            )
            point = point_of(inputs, index)
            message = f"{what} {region(inputs, rows, among)}, for instance at {described(point)}."
            kind = "crash" if error and not error.is_arithmetic else "not-finite"
            yield Finding(kind, names[:4], message, point, outputs=names)
