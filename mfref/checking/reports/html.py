"""A report as one self-contained page."""

import math
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from mfref.checking.comparison import described
from mfref.checking.report import Report
from mfref.checking.reports.pictures import picture
from mfref.checking.reports.text import coverage, number


def render(report: Report) -> str:
    comparison = report.comparison
    pictures = [picture(report, comparison, row) for row in range(len(report.outputs))] if comparison else []
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    order = ("failed", "inherited", "passed", "skipped")
    laws = sorted(report.laws, key=lambda law: order.index(law.status))
    helpers = {"described": described, "number": number, "isfinite": math.isfinite}
    return template.render(report=report, pictures=pictures, laws=laws, coverage=list(coverage(report)), **helpers)
