"""From a comparison and the laws' results to findings, likeliest first."""

from collections.abc import Mapping

import numpy as np

from mfref.check.comparison import Comparison, described, point_of
from mfref.check.diagnosis.region import region
from mfref.check.report import Finding, LawResult, Report
from mfref.tyre import Tyre

_MOST_LAW_FINDINGS = 3
_TOO_COARSE = 0.01


def judged(
    name: str, comparison: Comparison, laws: tuple[LawResult, ...], notes: list[str], errors: Mapping[int, str]
) -> Report:
    evidence, tolerance = comparison.evidence, comparison.negligible
    causes: list[Finding] = []
    meaning = "your tolerance" if evidence.allowed else evidence.strict.meaning
    if comparison.differs(tolerance):
        from mfref.check.diagnosis.search import diagnose

        # An error small enough to be hidden rounding counts only if a cause explains it to the precision shown.
        certain = comparison.differs(comparison.lenient)
        causes = diagnose(comparison, certain=certain)
        if not causes:
            tolerance, meaning = comparison.lenient, evidence.lenient.meaning
    if unanswered := int((~np.isfinite(comparison.expected)).any(axis=0).sum()):
        notes.append(f"The reference has no value at {unanswered} points, which are not compared.")
    broken = [
        Finding("law", (law.output,), f"The law {law.id} is broken. {law.message}", law.example)
        for law in laws
        if law.status == "failed"
    ]
    not_finite = _not_finite(comparison, errors)
    # A broken law is news only where nothing else accounts for it, but one point swaying another voids any diagnosis.
    swayed = [finding for finding in broken if finding.message.startswith("The law neighbours")][:1]
    if not_finite or any(cause.kind != "unexplained" for cause in causes):
        broken = []
    findings = (*swayed, *causes, *not_finite, *[finding for finding in broken if not swayed][:_MOST_LAW_FINDINGS])
    notes.append(f"Compared at {len(evidence)} point{'s' * (len(evidence) != 1)}, to {meaning}.")
    peaks = np.max(np.where(comparison.given, abs(comparison.expected), 0.0), axis=1)
    if not findings and not evidence.allowed and np.any(np.median(tolerance, axis=1) > _TOO_COARSE * peaks):
        notes.append("These values are so coarse, or so near zero, that passing proves little.")
    return Report(
        name, title_of(comparison.tyre), findings, comparison.agreements(tolerance), laws, tuple(notes), comparison
    )


def _not_finite(comparison: Comparison, errors: Mapping[int, str]) -> list[Finding]:
    """One finding for each place and way in which the candidate gave no number."""
    inputs, findings = comparison.evidence.inputs, []
    failed = comparison.not_finite.any(axis=0)
    lifted = inputs["Fz"] == 0 if "Fz" in inputs else np.zeros_like(failed)
    for rows in (failed,) if failed.all() else (failed & ~lifted, failed & lifted):
        if rows.any():
            index = int(np.argmax(rows))
            names = tuple(
                name
                for name, row in zip(comparison.evidence.outputs, comparison.not_finite, strict=True)
                if row[rows].any()
            )
            error = errors.get(index)
            # Python raises where other languages give NaN.
            arithmetic = error is None or error.startswith(
                ("ZeroDivision", "Overflow", "FloatingPoint", "ValueError: math")
            )
            what = f"The candidate raises {error}" if error else f"{', '.join(names)} is NaN or infinite"
            where = region(inputs, rows, among=np.ones_like(rows) if rows.all() or lifted[index] else ~lifted)
            point = point_of(inputs, index)
            message = f"{what} {where}, for instance at {described(point)}."
            findings.append(Finding("not-finite" if arithmetic else "crash", names, message, point))
    return findings


def title_of(tyre: Tyre) -> str:
    return repr(tyre).removeprefix("<Tyre ").removesuffix(">")
