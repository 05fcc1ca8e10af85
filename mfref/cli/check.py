"""mfref check"""

import json
from collections.abc import Sequence

import click

from mfref.checking import check
from mfref.checking.reports.text import render
from mfref.cli import WRONG
from mfref.cli.candidates import Request, candidate_options
from mfref.cli.options import format_option, model_option, refuse_overwriting, tyre_options, where_option
from mfref.cli.printing import say, show_progress
from mfref.errors import UsageError
from mfref.tyre import load_si


@click.command("check")
@click.argument("source", metavar="[TYRE]", required=False)
@candidate_options
@where_option
@click.option(
    "--laws", "every_law", is_flag=True, help="List every law, with its counter-example or why it is skipped."
)
@format_option("text", "json")
@click.option("--html", metavar="FILE", help="Also write a page with curves and an error map.")
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@model_option
@tyre_options
def command(
    source: str | None,
    request: Request,
    where: Sequence[str],
    every_law: bool,
    style: str,
    html: str | None,
    junit: str | None,
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
) -> None:
    """Check an implementation against the reference, and say what is wrong with it. Exits with 1 if it is wrong.

    With no TYRE it is held to physical laws alone, so it may be any model.
    Options such as --Fz give an input that the code or table holds fixed.

    \b
    mfref check bakker1987 --python tyre.py:fy --signature "Fz [kN], alpha [deg] -> Fy [N]"
    mfref check tyre.tir --table results.csv --html report.html
    mfref check --octave script.m --signature "Fz [kN], alpha [deg] -> Fy [N]"
    """
    if source is None and (model or variant or side):
        raise UsageError("--model, --variant and --side describe the reference, so they need a TYRE.")
    refuse_overwriting([html, junit], [source, *request.files])
    tyre = None if source is None else load_si(source, model=model, variant=variant, axes=axes, side=side)
    show_progress()
    report = check(request.candidate, tyre, axes=None if tyre else axes, where=where, **request.options)
    try:
        say(json.dumps(report.as_dict(), indent=1) if style == "json" else render(report, every_law=every_law))
    finally:  # standard output may be a closed pipe
        if junit:
            report.write_junit(junit)
        if html:
            report.write_html(html)
    click.get_current_context().exit(0 if report.passed else WRONG)
