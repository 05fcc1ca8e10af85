"""A report for a terminal or an assertion."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterator

from mfref.checking.comparison import described
from mfref.checking.domain import worded
from mfref.checking.report import Agreement, Finding, Report
from mfref.words import listed, per_cent

_WIDTH = 116


def render(report: Report, *, every_law: bool = False) -> str:
    lines = [f"{report.verdict.upper()}: {report.candidate} against {report.reference}"]
    number = 0
    for finding in report.findings:
        number += not finding.alternative
        first, *rest = finding.message.split("\n")
        label = "or" if finding.alternative else f"{number}."
        lines += [""] * (finding is report.findings[0])
        lines += [_wrapped(f"{label:<2} [{finding.kind}] {first}", ""), *(f"   {line}" for line in rest)]
        lines += [f"   {weight(finding)}"] * bool(finding.effect and not finding.alternative)
    lines += ["", _wrapped(choices(report), "")] * bool(report.options)
    lines += ["", *map(agreement, report.outputs)] if report.outputs else []
    lines += [_wrapped(f"{name}: not checked. {why}", "") for name, why in report.coverage.refused.items()]
    counts = Counter(law.status for law in report.laws)
    if counts and set(counts) != {"skipped"}:
        lines += [
            "",
            "Laws: " + ", ".join(f"{counts[s]} {s}" for s in ("passed", "failed", "inherited", "skipped") if counts[s]),
        ]
    if (failed := [law.id for law in report.laws if law.status == "failed"]) and not every_law:
        lines.append(_wrapped(f"failed: {', '.join(failed)}", "  "))
    for law in report.laws:
        if every_law or law.status == "inherited":
            status = "broken by the reference too" if law.status == "inherited" else law.status
            lines.append(_wrapped(f"{law.id} {status}{': ' if law.message else ''}{law.message}", "  "))
    lines += [*[f"Signature: {report.signature}"] * bool(report.signature), *report.notes]
    if report.passed:
        lines += ["", *(_wrapped(f"{label}: {words}.", "") for label, words in coverage(report))]
    return "\n".join(lines)


def weight(finding: Finding) -> str:
    """As in 'Fault: up to 12 % of the peak, in Fy and Mz.'"""
    return f"{finding.nature.capitalize()}: up to {per_cent(finding.effect)} of the peak, in {listed(finding.outputs)}."


def choices(report: Report) -> str:
    return f"There is no fault, only choices that others also make. The check passes with: {report.options}"


def coverage(report: Report) -> Iterator[tuple[str, str]]:
    """What a pass covered and what it could not test, as labels and lists."""
    left = report.coverage
    outputs = ", ".join(dict.fromkeys(found.output for found in report.outputs or report.laws))
    spans = ", ".join(f"{name} {worded(name, span)}" for name, span in left.ranges.items())
    lists = {
        "Covered": f"{outputs} at {spans}" if spans else "nothing",
        "Not tested": "; ".join([*left.regions, *(f"the output {name}" for name in left.refused)]),
        "Not tested, as they are neutral in this set": ", ".join(left.neutral),
        "Not tested, as they have too little effect at these points": ", ".join(left.hidden),
    }
    return ((label, words) for label, words in lists.items() if words)


def agreement(found: Agreement) -> str:
    unit = "" if found.unit == "1" else f" {found.unit}"
    state = "ok" if found.passed else f"wrong at {found.wrong} of {found.points} points"
    if math.isfinite(found.error):
        state += f"; worst error {found.error:.3g}{unit} (tolerance {found.tolerance:.2g})"
    values = f"got {number(found.observed)}, expected {number(found.expected)}"
    return f"{found.output}: {state}\n  at {described(found.at)}: {values}"


def number(value: float) -> str:
    return "NaN" if math.isnan(value) else f"{value + 0.0:.7g}"


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent + "   ", break_on_hyphens=False)
