"""mfref check"""

import json
from collections.abc import Sequence

import click

from mfref.checking import TIMEOUT, check
from mfref.checking.candidates import CFunction, OctaveFunction, Program, PythonFile
from mfref.checking.reports.text import render
from mfref.cli import WRONG
from mfref.cli.options import format_option, input_options, pairs, refuse_overwriting, table_options, tyre_options
from mfref.cli.printing import say
from mfref.cli.ranges import range_option, typed_ranges
from mfref.cli.sweeps import single_values
from mfref.errors import UsageError
from mfref.models.common import INPUTS
from mfref.tyre import load_si
from mfref.units.gate import Typed


@click.command("check")
@click.argument("source", metavar="TYRE")
@click.option("--table", metavar="FILE", help="A table of inputs and results, or a slip-by-load carpet.")
@click.option("--python", metavar="FILE.py:NAME", help="A Python function: scalar or vectorised, with or without pint.")
@click.option("--c", "c_function", metavar="FILE:NAME", help="A function in a C source file or a shared library.")
@click.option("--octave", metavar="FILE.m", help="A MATLAB function, run in GNU Octave.")
@click.option("--command", "program", metavar="PROGRAM", help="A program that reads CSV points and writes CSV results.")
@click.option("--signature", metavar="TEXT", help='Arguments and results: "Fz [kN], alpha [deg] -> Fy [N]".')
@click.option(
    "--prototype", metavar="TEXT", help='Of a library function, if not all doubles: "float fy(float, float)".'
)
@click.option("--tolerance", multiple=True, metavar="2%|5N", help="For lookup tables and measured data; repeatable.")
@range_option
@click.option("--timeout", type=float, default=TIMEOUT, show_default=True, help="Seconds for one batch of points.")
@click.option(
    "--laws", "every_law", is_flag=True, help="List every law, with its counter-example or why it is skipped."
)
@format_option("text", "json")
@click.option("--html", metavar="FILE", help="Also write a page with curves and an error map.")
@click.option("--junit", metavar="FILE", help="Also write JUnit XML.")
@tyre_options
@table_options
@input_options
def command(
    source: str,
    table: str | None,
    python: str | None,
    c_function: str | None,
    octave: str | None,
    program: str | None,
    signature: str | None,
    prototype: str | None,
    tolerance: Sequence[str],
    ranges: Sequence[str],
    timeout: float,
    every_law: bool,
    style: str,
    html: str | None,
    junit: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    unit: Sequence[str],
    carpet: str | None,
    wheel: str | None,
    **typed: Sequence[str],
) -> None:
    """Check an implementation against the reference, and say what is wrong with it. Exits with 1 if it is wrong.

    Options such as --Fz give an input that the code or table holds fixed.

    \b
    mfref check bakker1987 --python tyre.py:fy --signature "Fz [kN], alpha [deg] -> Fy [N]"
    mfref check tyre.tir --table results.csv --html report.html
    """
    if sum(way is not None for way in (table, python, c_function, octave, program)) != 1:
        raise UsageError("Give one of --table, --python, --c, --octave and --command.")
    code: PythonFile | CFunction | OctaveFunction | Program | None = None
    if python is not None:
        code = PythonFile(python)
    elif c_function is not None:
        code = CFunction(c_function, prototype=prototype)
    elif octave is not None:
        code = OctaveFunction(octave)
    elif program is not None:
        code = Program(program)
    files = [table] if code is None else code.words if isinstance(code, Program) else [str(code.path)]
    refuse_overwriting([html, junit], [source, *files])
    report = check(
        code or table,
        load_si(source, variant=variant, axes=axes, side=side),
        signature=signature,
        tolerance=tolerance,
        timeout=timeout,
        at={name: Typed(value, INPUTS[name].si) for name, value in single_values(typed).items()},
        ranges={name: [Typed(end, INPUTS[name].si) for end in ends] for name, ends in typed_ranges(ranges).items()},
        units=pairs(unit, "--unit"),
        carpet=carpet,
        wheel=wheel,
    )
    try:
        say(json.dumps(report.as_dict(), indent=1) if style == "json" else render(report, every_law=every_law))
    finally:  # standard output may be a closed pipe
        if junit:
            report.write_junit(junit)
        if html:
            report.write_html(html)
    click.get_current_context().exit(0 if report.passed else WRONG)
