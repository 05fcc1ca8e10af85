"""mfref export"""

from collections.abc import Sequence
from pathlib import Path

import click

from mfref.cli.options import model_option, names, refuse_overwriting, tyre_options
from mfref.cli.printing import note
from mfref.errors import UsageError
from mfref.exporting import DEFAULT_NAME, FMU, TARGETS, export, language_named
from mfref.formats.files import replacing
from mfref.tyre import load_si
from mfref.words import quoted

_BY_SUFFIX = {".c": "c", ".m": "matlab", ".py": "python", ".fmu": FMU}
_CHOICES = (*TARGETS, FMU)


@click.command("export")
@click.argument("source", metavar="TYRE")
@click.option("--to", type=click.Choice(_CHOICES, case_sensitive=False), help="The language [default: by --out].")
@click.option("--out", metavar="FILE", help="The file to write [default: standard output].")
@click.option("--outputs", multiple=True, metavar="NAMES", help="Any terms [default: the forces and moments].")
@click.option("--inputs", multiple=True, metavar="NAMES", help="The arguments, in order; the rest keep their defaults.")
@click.option("--jacobian", is_flag=True, help="Also the exact derivatives of the outputs by the arguments.")
@click.option("--wrt", multiple=True, metavar="NAMES", help="The Jacobian by these inputs or coefficients instead.")
@click.option("--name", help=f"The function's name [default: the file's, or {DEFAULT_NAME}].")
@model_option
@tyre_options
def command(
    source: str,
    to: str | None,
    out: str | None,
    outputs: Sequence[str],
    inputs: Sequence[str],
    jacobian: bool,
    wrt: Sequence[str],
    name: str | None,
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
) -> None:
    """Write a tyre as C99, MATLAB, plain Python or numpy code that needs nothing of mfref, or as an FMU.

    \b
    mfref export bakker1987 --to c --out tyre.c
    mfref export front.tir --out front.m --outputs Fx,Fy,Mz --wrt kappa,alpha
    mfref export front.tir --out front.fmu --variant transient
    """
    refuse_overwriting([out], [source])
    path = Path(out or DEFAULT_NAME)
    if not (to := to or _BY_SUFFIX.get(path.suffix.lower())):
        raise UsageError(f"Name the language with --to: {', '.join(_CHOICES)}.")
    if to == FMU and out is None:
        raise UsageError("An FMU needs a file: --out tyre.fmu.")
    if name is None:
        name = path.stem if language_named(to).can_name_a_function(path.stem) else DEFAULT_NAME
    tyre = load_si(source, model=model, variant=variant, axes=axes, side=side)
    code = export(tyre, to, outputs=names(outputs), inputs=names(inputs), jacobian=names(wrt) or jacobian, name=name)
    if out is None:
        click.echo(code, nl=False)
        return
    with replacing(out) as file:
        file.write(code.encode() if isinstance(code, str) else code)
    if name != path.stem:
        rename = f" MATLAB finds it only in a file named {name}.m." if to == "matlab" else ""
        note(f"The {'model' if to == FMU else 'function'} in {quoted(path.name)} is named {name}.{rename}")
