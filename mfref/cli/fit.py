"""mfref fit"""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from mfref.cli.coefficients import check_target, key_named, typed_coefficients
from mfref.cli.options import (
    format_option,
    input_options,
    names,
    pairs,
    refuse_overwriting,
    table_options,
    where_option,
)
from mfref.cli.printing import say, show_progress
from mfref.cli.sweeps import typed_quantities
from mfref.errors import UsageError
from mfref.estimation import LOSSES
from mfref.fitting import DEFAULT_MODEL, fit
from mfref.formats.parameter_files import is_parameter_source
from mfref.models import NAMES
from mfref.models.axes import AXES, SIDES
from mfref.parameters import ParameterSet
from mfref.tyre import load_si


@click.command("fit")
@click.argument("data", nargs=-1, required=True, metavar="DATA...")
@click.option("--model", type=click.Choice(NAMES, case_sensitive=False), help="[default: that of --start, or mf61]")
@click.option("--out", metavar="FILE", help="The .toml or .tir file to write.")
@click.option("--outputs", multiple=True, metavar="A,B", help="What to fit [default: all that the data has].")
@table_options
@where_option
@input_options
@click.option("--axes", type=click.Choice(list(AXES), case_sensitive=False), help="The data's signs [default: iso].")
@click.option("--side", type=click.Choice(SIDES, case_sensitive=False), help="The side that the data describes.")
@click.option("--variant", multiple=True, metavar="NAME", help="A variant of the equations to fit; repeatable.")
@click.option("--start", multiple=True, metavar="TYRE|NAME=VALUE", help="A set or a coefficient to start from.")
@click.option("--fix", multiple=True, metavar="NAME[=VALUE]", help="Hold a coefficient; repeatable.")
@click.option("--loss", type=click.Choice(LOSSES), default=LOSSES[0], help="All but linear discount outliers.")
@click.option("--unbounded", is_flag=True, help="Lift the physical bounds. The set may then fail its audit.")
@format_option("text", "json")
def command(
    data: Sequence[str],
    model: str | None,
    out: str | None,
    unit: Sequence[str],
    carpet: str | None,
    where: Sequence[str],
    outputs: Sequence[str],
    axes: str | None,
    side: str | None,
    variant: Sequence[str],
    start: Sequence[str],
    fix: Sequence[str],
    loss: str,
    unbounded: bool,
    style: str,
    wheel: str | None = None,
    **typed: Sequence[str],
) -> None:
    """Fit coefficients to measured data. No starting values are needed.

    DATA is CSV, a workbook, TYDEX, a CarSim .par or a rig's .mat. --Fz and the like give an input that it lacks.

    \b
    mfref fit tyre.par --model bakker1987 --out tyre.toml
    mfref fit cornering.mat drivebrake.mat --model mf61 --fix UNLOADED_RADIUS=0.2m --out tyre.tir
    """
    progress = show_progress()
    sets = [text for text in start if "=" not in text or is_parameter_source(text)]
    if len(sets) > 1:
        raise UsageError("--start takes one set. Give single coefficients as NAME=VALUE.")
    refuse_overwriting([out], [*data, *sets])
    origin = load_si(sets[0]).parameters if sets else None
    blank = ParameterSet("the fit", model or (origin.model if origin else DEFAULT_MODEL), {})
    check_target(out, blank.model)
    starts = typed_coefficients(blank, [text for text in start if text not in sets], "--start")
    held = dict.fromkeys(key_named(blank, name) for name in names(text for text in fix if "=" not in text))
    result = fit(
        data,
        blank.model,
        units=pairs(unit, "--unit"),
        constants=typed_quantities(typed),
        carpet=carpet,
        wheel=wheel,
        where=where,
        outputs=names(outputs),
        axes=axes,
        side=side,
        variant=variant,
        start=origin.changed(starts) if origin else starts,
        fix=held | typed_coefficients(blank, [text for text in fix if "=" in text], "--fix"),
        loss=loss,
        bounded=not unbounded,
        name=Path(out).stem if out else "fitted",
        progress=lambda stage: progress.info("fitting %s", stage),
    )
    if out:
        result.save(out)
    if style == "json":
        click.echo(json.dumps(result.as_dict() | {"out": out}))
    else:
        say(f"{result}\n\n{f'Wrote {out}.' if out else 'Nothing was written. Add --out FILE.toml to keep the set.'}")
