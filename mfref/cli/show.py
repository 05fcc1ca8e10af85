"""mfref show"""

import os
import textwrap
from collections.abc import Sequence

import click

from mfref.cli.options import model_option, pairs, table_options, tyre_options, where_option
from mfref.cli.printing import say
from mfref.errors import UsageError
from mfref.formats.parameter_files import bundled_names, is_parameter_source, read_parameters
from mfref.formats.tir.writing import missing_keys
from mfref.models.version import TRANSIENT
from mfref.tyre import SiTyre, load_si
from mfref.tyre.audit import audit
from mfref.tyre.grips import grip_table, grips
from mfref.tyre.limits import shown
from mfref.words import aligned, quoted
lazy from mfref.measured import Reader
lazy from mfref.measured.conditions import conditions


@click.command("show")
@click.argument("source", metavar="[TYRE|DATA]", required=False)
@model_option
@tyre_options
@table_options
@where_option
def command(
    source: str | None,
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    unit: Sequence[str],
    carpet: str | None,
    wheel: str | None,
    where: Sequence[str],
) -> None:
    """List the bundled sets, or show one set's coefficients, units, ranges and sources, and audit it.

    For a table, list its columns and the conditions that it steps through, to choose from with --where.
    """
    if source is None:
        sets = map(read_parameters, bundled_names())
        say(aligned((found.name, found.model, found.description.split(". ")[0].rstrip(".")) for found in sets))
        return
    if not model and not is_parameter_source(source) and os.path.isfile(source):  # noqa: PTH113 (pathlib raises on a long name)
        if variant or side:
            raise UsageError(f"A variant or a side belongs to a tyre, and {source} is read as a table.")
        (table,) = Reader(pairs(unit, "--unit"), None, carpet, wheel, where, axes).tables([source])
        say(conditions(table, axes or "iso"))
        return
    if unit or carpet or wheel or where:
        raise UsageError(f"--unit, --carpet, --wheel and --where are for a table, and {quoted(source)} is not one.")
    tyre = load_si(source, model=model, variant=variant, axes=axes, side=side)
    _summary(tyre)
    if found := grips(tyre.steady):
        say(f"\n{grip_table(found)}")
    say("\nCoefficients")
    say(
        aligned(
            (
                ("", key, f"{value.magnitude:.15g}", value.unit, tyre.parameters.coefficient(key).meaning, value.source)
                for key, value in tyre.parameters.values.items()
            ),
            right=[2],
        )
    )
    say("\nVariants (* in force)")
    variants = (*tyre.version.variants, TRANSIENT)
    say(aligned(("*" if each.name in tyre.variants else "", each.name, each.meaning) for each in variants))
    remarks = sorted(audit(tyre.steady), key=lambda remark: remark.level)
    problems = sum(remark.level == "problem" for remark in remarks)
    say(f"\nAudit: {problems or 'no'} problem{'' if problems == 1 else 's'}")
    for remark in remarks:
        say(textwrap.fill(f"{remark.level}: {remark.message}", 118, initial_indent="  ", subsequent_indent="    "))


def _summary(tyre: SiTyre) -> None:
    parameters = tyre.parameters
    say(f"{tyre.name}: {tyre.version.title}")
    say(textwrap.indent("\n".join(parameters.description.splitlines()[:8]), "  "))
    ranges = [f"{name} {shown(name, low)} to {shown(name, high)}" for name, (low, high) in tyre.ranges.items()]
    facts = {
        "Source": parameters.source,
        "Axes": f"{tyre.axes} (fitted in {parameters.axes})",
        "Side": f"measured on the {parameters.side}" if parameters.side else "not stated",
        "Mirrored": "yes" if tyre.mirrored else "",
        "Inputs": ", ".join(tyre.inputs),
        "Outputs": ", ".join(tyre.outputs) or "no forces or moments",
        "Range": "; ".join(ranges) or "not stated",
        "Lacks": ", ".join(missing_keys(parameters)) if parameters.sections else "",
    }
    say(
        aligned([*(fact for fact in facts.items() if fact[1]), *(("Changed", change) for change in parameters.changes)])
    )
