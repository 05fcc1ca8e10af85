"""mfref convert"""

from collections.abc import Sequence

import click

from mfref.cli.coefficients import check_target, typed_coefficients
from mfref.cli.options import input_options, refuse_overwriting, tyre_options
from mfref.cli.printing import say
from mfref.cli.sweeps import typed_quantities
from mfref.errors import UsageError
from mfref.fitting import convert
from mfref.formats.parameter_files import ModelNotStatedError
from mfref.models import NAMES
from mfref.tyre import Tyre, load
lazy from mfref.fitting.report import note_list, score_table


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@click.option("--model", type=click.Choice(NAMES, case_sensitive=False), help="Fit this model, or read as it.")
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="Change a coefficient; repeatable.")
@input_options
@tyre_options
def command(
    source: str,
    target: str,
    model: str | None,
    changes: Sequence[str],
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    **typed: Sequence[str],
) -> None:
    """Convert a set between .tir and TOML, or to another model. It keeps comments, unknown keys, tables and --variant.

    With --model, --Fz and the like give one value to convert at, or two as the ends of a range.

    \b
    mfref convert tyre.tir road.tir --set LMUX=0.66 --set LMUY=0.66
    mfref convert tyre.tir controller.toml --model basic --Fz 3kN
    """
    refuse_overwriting([target], [source])
    try:
        tyre = load(source, variant=variant, axes=axes, side=side)
    except ModelNotStatedError:
        tyre = load(source, model=model, variant=variant, axes=axes, side=side)
    inputs = typed_quantities(typed)
    own = {key.lower() for key in tyre.parameters.version.keys}
    if model in (None, tyre.parameters.model):
        if inputs:
            raise UsageError(f"--{next(iter(inputs))} says where to fit another model. Name that with --model.")
        _changed(tyre, changes).save(target)
        return
    assert model is not None
    check_target(target, model)
    # The old model's scaling factors must act before the fit, since the new one may not have them.
    before = [text for text in changes if text.partition("=")[0].strip().lower() in own]
    result = convert(_changed(tyre, before), model, **inputs)
    _changed(result.tyre, [text for text in changes if text not in before]).save(target)
    parts = [score for score in result.scores if score.table] or result.scores
    heading = f"{tyre.name} as {result.tyre.parameters.version.title}"
    say("\n\n".join([heading, score_table(parts), note_list(result.notes), f"Wrote {target}."]))


def _changed(tyre: Tyre, changes: Sequence[str]) -> Tyre:
    return tyre.changed(typed_coefficients(tyre.parameters, changes, "--set")) if changes else tyre
