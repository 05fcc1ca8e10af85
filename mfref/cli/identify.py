"""mfref identify"""

import json

import click

from mfref.checking import identify
from mfref.cli.candidates import Request, candidate_options
from mfref.cli.options import format_option, refuse_overwriting
from mfref.cli.printing import say
from mfref.formats.parameter_files import require_writable_format
from mfref.models.axes import AXES


@click.command("identify")
@candidate_options
@click.option("--axes", type=click.Choice(list(AXES), case_sensitive=False), help="[default: as the signs show]")
@click.option("--out", metavar="FILE", help="Write the coefficients as a .toml or .tir file.")
@format_option("text", "json")
def command(request: Request, axes: str | None, out: str | None, style: str) -> None:
    """Say which form, axes and method of combined slip code or a table has, and recover its coefficients.

    It names the simplest form that is exact. If there is none, it says so and names the nearest.

    \b
    mfref identify --octave fy.m --signature "Fz [kN], alpha [deg] -> Fy [N]" --out tyre.toml
    """
    refuse_overwriting([out], request.files)
    if out:
        require_writable_format(out)
    identity = identify(request.candidate, axes=axes, **request.options)
    try:
        say(json.dumps(identity.as_dict(), indent=1) if style == "json" else str(identity))
    finally:  # standard output may be a closed pipe
        if out:
            identity.save(out)
