"""The options that name a candidate and say how to run it."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple

import click

from mfref.checking import TIMEOUT
from mfref.checking.candidates import CFunction, Fmu, OctaveFunction, Program, PythonFile
from mfref.cli.options import Command, input_options, pairs, table_options, together
from mfref.cli.sweeps import range_option, single_values, typed_ranges
from mfref.errors import UsageError
from mfref.models.common import INPUTS
from mfref.units.gate import Typed

_OPTIONS = (
    click.option("--table", metavar="FILE", help="A table of inputs and results, or a slip-by-load carpet."),
    click.option(
        "--python", metavar="FILE.py:NAME", help="A Python function: scalar or vectorised, with or without pint."
    ),
    click.option(
        "--c", "c_function", metavar="FILE:NAME", help="A function or method in C or C++ source, or in a library."
    ),
    click.option("--octave", metavar="FILE.m", help="A MATLAB function or script, run in GNU Octave."),
    click.option(
        "--command", "program", metavar="PROGRAM", help="A program that reads CSV points and writes CSV results."
    ),
    click.option("--fmu", metavar="FILE.fmu", help="An FMU of FMI 2 or 3, for co-simulation or model exchange."),
    click.option("--signature", metavar="TEXT", help='Arguments and results: "Fz [kN], alpha [deg] -> Fy [N]".'),
    click.option(
        "--prototype", metavar="TEXT", help='Of a library function, if not all doubles: "float fy(float, float)".'
    ),
    click.option(
        "--tolerance", multiple=True, metavar="2%|5N", help="For lookup tables and measured data; repeatable."
    ),
    range_option,
    click.option("--timeout", type=float, default=TIMEOUT, show_default=True, help="Seconds for one batch of points."),
    table_options,
    input_options,
)


class Request(NamedTuple):
    candidate: object
    files: Sequence[str]
    """Those that it is read from."""
    options: dict[str, Any]
    """The keywords that `check` and `identify` share."""


def candidate_options(command: Command) -> Command:
    """The command gets them all as one argument, `request`."""

    @wraps(command)
    def with_request(**given: Any) -> Any:
        prototype = given.pop("prototype")
        ways: dict[str, Callable[[str], object]] = {
            "table": str,
            "python": PythonFile,
            "c_function": lambda target: CFunction(target, prototype=prototype),
            "octave": OctaveFunction,
            "program": Program,
            "fmu": Fmu,
        }
        chosen = [(way, text) for name, way in ways.items() if (text := given.pop(name)) is not None]
        if len(chosen) != 1:
            raise UsageError("Give one of --table, --python, --c, --octave, --command and --fmu.")
        candidate = chosen[0][0](chosen[0][1])
        files = candidate.words if isinstance(candidate, Program) else [str(getattr(candidate, "path", candidate))]
        held, ranges = single_values({name: given.pop(name) for name in INPUTS}), typed_ranges(given.pop("ranges"))
        options = {
            **{name: given.pop(name) for name in ("signature", "tolerance", "timeout", "carpet", "wheel")},
            "at": {name: Typed(value, INPUTS[name].si) for name, value in held.items()},
            "ranges": {name: [Typed(end, INPUTS[name].si) for end in ends] for name, ends in ranges.items()},
            "units": pairs(given.pop("unit"), "--unit"),
        }
        return command(request=Request(candidate, files, options), **given)

    return together(*_OPTIONS)(with_request)
