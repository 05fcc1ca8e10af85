"""The option --range Fz=1kN:8kN."""

from collections.abc import Iterable

import click

from mfref.cli.options import pairs
from mfref.cli.sweeps import single_values
from mfref.errors import UsageError, quoted, suggestion
from mfref.models.common import INPUTS
from mfref.units.text import split_quantity

range_option = click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="NAME=LOW:HIGH",
    help="Keep an input in a range: Fz=1kN:8kN; repeatable.",
)


def typed_ranges(listed: Iterable[str]) -> dict[str, tuple[float, float]]:
    """The ends in SI. As in a sweep, one unit may stand for both."""
    spellings, found = {name.lower(): name for name in INPUTS}, {}
    for label, text in pairs(listed, "--range").items():
        if (name := spellings.get(label.lower())) is None:
            raise UsageError(f"--range names {quoted(label)}, which is not an input. {suggestion(label, INPUTS)}")
        if name in found:
            raise UsageError(f"--range gives {name} twice.")
        ends = [split_quantity(end) for end in text.split(":")]
        if len(ends) != 2 or not all(number for number, _ in ends):
            raise UsageError(f"--range {name} is {quoted(text)}. It needs two ends, as in Fz=1kN:8kN.")
        shared = max(unit for _, unit in ends)
        low, high = (single_values({name: [f"{number} {unit or shared}".strip()]})[name] for number, unit in ends)
        found[name] = (low, high)
    return found
