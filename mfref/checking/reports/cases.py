"""A report as test cases: one for each output's values, and one for each law and output."""

from collections.abc import Iterable
from typing import NamedTuple

from mfref.checking.laws import law_ids
from mfref.checking.report import Report
from mfref.checking.reports.text import agreement


class TestCase(NamedTuple):
    status: str
    """passed, failed or skipped"""
    message: str = ""


def case_ids(outputs: Iterable[str], *, has_reference: bool = True) -> list[str]:
    outputs = list(outputs)
    matches = [f"matches-{name}" for name in outputs if has_reference]
    return ["runs", *matches, *law_ids(outputs, has_reference=has_reference)]


def cases(report: Report) -> dict[str, TestCase]:
    findings = "\n".join(f"[{finding.kind}] {finding.message}" for finding in report.findings)
    found = {"runs": TestCase("passed") if report.outputs or report.laws else TestCase("failed", findings)}
    for output in report.outputs:
        message = f"{agreement(output)}\n{findings}"
        found[f"matches-{output.output}"] = TestCase("passed") if output.passed else TestCase("failed", message)
    for name, why in report.coverage.refused.items():
        found |= {case: TestCase("skipped", why) for case in case_ids([name]) if case != "runs"}
    for law in report.laws:
        inherited = TestCase("skipped", f"the reference breaks it too: {law.message}")
        found[law.id] = inherited if law.status == "inherited" else TestCase(law.status, law.message)
    return found
