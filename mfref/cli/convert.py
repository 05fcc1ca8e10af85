"""mfref convert"""

from collections.abc import Sequence

import click

from mfref.cli.options import refuse_overwriting, tyre_options
from mfref.tyre import load


@click.command("convert")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT")
@tyre_options
def command(source: str, target: str, variant: Sequence[str], axes: str | None, side: str | None) -> None:
    """Convert a parameter set between .tir and TOML. It keeps comments, unknown keys, tables and --variant."""
    refuse_overwriting([target], [source])
    load(source, variant=variant, axes=axes, side=side).save(target)
