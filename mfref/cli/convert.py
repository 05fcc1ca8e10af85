"""mfref convert"""

from collections.abc import Sequence

import click

from mfref.cli.options import refuse_overwriting, tyre_options
from mfref.errors import UsageError
from mfref.tyre import load


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@tyre_options
def command(source: str, target: str, variant: Sequence[str], axes: str | None, side: str | None) -> None:
    """Convert a parameter set between .tir and TOML. Unknown keys and tables are kept, and so is --variant."""
    refuse_overwriting([target], [source])
    tyre = load(source, variant=variant, axes=axes, side=side)
    if tyre.mirrored != tyre.binding.mirrored or axes not in (None, tyre.parameters.axes):
        raise UsageError("A file keeps the axes and side in which the set was fitted. Choose others when you load it.")
    tyre.save(target)
