"""A report as one self-contained page."""

import math
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from mfref.checking.comparison import described
from mfref.checking.report import Report
from mfref.checking.reports.pictures import before_and_after, picture
from mfref.checking.reports.text import choices, coverage, number, weight
from mfref.words import per_cent


def render(report: Report) -> str:
    comparison = report.comparison
    pictures = [picture(report, comparison, row) for row in range(len(report.outputs))] if comparison else []
    units = {agreement.output: agreement.unit for agreement in report.outputs}
    steps = {step.finding.message: before_and_after(step, units[step.output]) for step in report.steps}
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    order = ("failed", "inherited", "passed", "skipped")
    laws = sorted(report.laws, key=lambda law: order.index(law.status))
    helpers = {
        "described": described,
        "number": number,
        "isfinite": math.isfinite,
        "weight": weight,
        "per_cent": per_cent,
    }
    return template.render(
        report=report,
        pictures=pictures,
        steps=steps,
        choices=choices(report),
        laws=laws,
        coverage=list(coverage(report)),
        **helpers,
    )
