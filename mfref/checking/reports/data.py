"""A report as plain data, for JSON."""

import math
from dataclasses import asdict
from typing import Any

from mfref.checking.report import Report


def as_dict(report: Report) -> dict[str, Any]:
    return _plain(
        {
            "verdict": report.verdict,
            "candidate": report.candidate,
            "reference": report.reference,
            "signature": report.signature,
            "axes": report.axes,
            "findings": [asdict(finding) for finding in report.findings],
            "outputs": [asdict(agreement) for agreement in report.outputs],
            "laws": [{"id": law.id, **asdict(law)} for law in report.laws],
            "options": report.options,
            "notes": report.notes,
            "covered": dict(report.coverage.ranges),
            "unchecked": dict(report.coverage.refused),
            "untested": report.untested,
        }
    )


def _plain(item: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(item, dict):
        return {key: _plain(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [_plain(value) for value in item]
    return (float(item) if math.isfinite(item) else None) if isinstance(item, float) else item
