"""mfref fit"""

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from mfref.cli.options import format_option, input_options, names, pairs, refuse_overwriting, table_options
from mfref.cli.printing import say
from mfref.cli.sweeps import typed_quantities
from mfref.errors import FileError, UnitError, UsageError, quoted
from mfref.estimation import LOSSES
from mfref.fitting import DEFAULT_MODEL, fit
from mfref.formats.parameter_files import is_parameter_source
from mfref.models import NAMES, version_named
from mfref.models.axes import AXES, SIDES
from mfref.parameters import ParameterSet, Value
from mfref.tyre import load_si
from mfref.units.text import parse_number, si_factor, split_quantity

_QUIET_SECONDS = 2.0


@click.command("fit")
@click.argument("data", nargs=-1, required=True, metavar="DATA...")
@click.option("--model", type=click.Choice(NAMES, case_sensitive=False), help="[default: that of --start, or mf61]")
@click.option("--out", metavar="FILE", help="The .toml or .tir file to write.")
@table_options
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

    DATA is CSV, a workbook, a CarSim .par file or a rig's .mat file. --Fz and the like give an input that it lacks.

    \b
    mfref fit tyre.par --model bakker1987 --out tyre.toml
    mfref fit cornering.mat drivebrake.mat --model mf61 --fix UNLOADED_RADIUS=0.2m --out tyre.tir
    """
    progress = _progress()
    sets = [text for text in start if "=" not in text or is_parameter_source(text)]
    if len(sets) > 1:
        raise UsageError("--start takes one set. Give single coefficients as NAME=VALUE.")
    refuse_overwriting([out], [*data, *sets])
    origin = load_si(sets[0]).parameters if sets else None
    blank = ParameterSet("the fit", model or (origin.model if origin else DEFAULT_MODEL), {})
    _check_target(out, blank.model)
    starts = _values(blank, [text for text in start if text not in sets], "--start")
    held = dict.fromkeys(_key(blank, name) for name in names(text for text in fix if "=" not in text))
    result = fit(
        data,
        blank.model,
        units=pairs(unit, "--unit"),
        constants=typed_quantities(typed),
        carpet=carpet,
        wheel=wheel,
        axes=axes,
        side=side,
        variant=variant,
        start=origin.changed(starts) if origin else starts,
        fix=held | _values(blank, [text for text in fix if "=" in text], "--fix"),
        loss=loss,
        bounded=not unbounded,
        name=Path(out).stem if out else "fitted",
        progress=progress,
    )
    if out:
        result.save(out)
    if style == "json":
        click.echo(json.dumps(result.as_dict() | {"out": out}))
    else:
        say(f"{result}\n\n{f'Wrote {out}.' if out else 'Nothing was written. Add --out FILE.toml to keep the set.'}")


def _check_target(out: str | None, model: str) -> None:
    """Before the fit, which may be long."""
    suffixes = (".toml", ".tir") if version_named(model).tir else (".toml",)
    if out and Path(out).suffix.lower() not in suffixes:
        raise FileError(f"Cannot write {out}: {version_named(model).title} is saved as {' or '.join(suffixes)}.")
    if out and not Path(out).parent.is_dir():
        raise FileError(f"Cannot write {out}: there is no folder {Path(out).parent}.")


def _key(blank: ParameterSet, name: str) -> str:
    """A coefficient's name, typed in any letter case."""
    return blank.coefficient(next((key for key in blank.version.keys if key.lower() == name.lower()), name)).name


def _values(blank: ParameterSet, texts: Sequence[str], option: str) -> dict[str, Value]:
    values = {}
    for name, text in pairs(texts, option).items():
        coefficient = blank.coefficient(_key(blank, name))
        number, unit = split_quantity(text)
        try:
            if not unit and coefficient.unit != "1":
                raise UnitError(
                    f"{quoted(text)} has no unit. Write, for instance, {text}{coefficient.unit.lstrip('1')}."
                )
            si_factor(unit, coefficient.si, typed=text)
            values[coefficient.name] = Value(parse_number(number or text), unit or "1")
        except UnitError as error:
            raise UnitError(f"{option} {coefficient}: {error}") from None
    return values


def _progress() -> Callable[[str], None]:
    began = time.monotonic()

    def show(stage: str) -> None:
        if (seconds := time.monotonic() - began) > _QUIET_SECONDS:
            click.echo(f"{seconds:3.0f} s  Fitting {stage}", err=True)

    return show
