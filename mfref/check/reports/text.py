"""A report for a terminal or an assertion."""

import textwrap
from collections import Counter

from mfref.check.comparison import described
from mfref.check.report import Agreement, Report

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
    lines += ["", *map(agreement, report.outputs)] if report.outputs else []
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
    return "\n".join([*lines, *report.notes])


def agreement(found: Agreement) -> str:
    unit = "" if found.unit == "1" else f" {found.unit}"
    state = "ok" if found.passed else f"wrong at {found.wrong} of {found.points} points"
    return (
        f"{found.output}: {state}; worst error {found.error:.3g}{unit} (tolerance {found.tolerance:.2g})\n"
        f"  at {described(found.at)}: got {found.observed + 0.0:.7g}, expected {found.expected + 0.0:.7g}"
    ).replace("got inf", "got no finite number")


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=indent, subsequent_indent=indent + "   ", break_on_hyphens=False)
