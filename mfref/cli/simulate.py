"""mfref simulate"""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click
from click.core import ParameterSource

from mfref.cli.coefficients import typed_coefficients
from mfref.cli.eval import json_document, table_lines
from mfref.cli.options import (
    format_option,
    input_options,
    model_option,
    names,
    pairs,
    refuse_overwriting,
    speed_options,
    table_options,
    tyre_options,
    where_option,
)
from mfref.cli.printing import note
from mfref.cli.sweeps import typed_quantities
from mfref.formats.files import replacing
from mfref.formats.tables import write_table
from mfref.measured import Reader, histories, in_axes
from mfref.models.transient import STATES
from mfref.tyre import load, load_si
from mfref.tyre.simulation import TIME, simulate_si, unit_of
from mfref.units.gate import Typed
from mfref.units.text import parse_quantity
lazy from mfref import plot


@click.command("simulate")
@click.argument("source", metavar="TYRE")
@click.option("--points", required=True, metavar="FILE", help="A table with a column of time.")
@input_options
@speed_options
@click.option("--u0", metavar="LENGTH", help="The longitudinal deflection at the start [default: 0].")
@click.option("--v0", metavar="LENGTH", help="The lateral deflection at the start [default: 0].")
@click.option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="As in SIGMA_Y=0.5m; repeatable.")
@table_options
@where_option
@click.option("--outputs", multiple=True, metavar="A,B", help="Any named terms [default: the forces and moments].")
@format_option("table", "csv", "json")
@click.option("--out", metavar="FILE", help="Write the results here, as CSV unless the name or --format says JSON.")
@click.option("--plot", "picture", metavar="FILE", help="Draw the history to a .png, .svg or .pdf file.")
@model_option
@tyre_options
def command(
    source: str,
    points: str,
    u0: str | None,
    v0: str | None,
    changes: Sequence[str],
    unit: Sequence[str],
    carpet: str | None,
    wheel: str | None,
    where: Sequence[str],
    outputs: Sequence[str],
    style: str,
    out: str | None,
    picture: str | None,
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    **typed: Sequence[str],
) -> None:
    """Run a tyre with transient slip through a history, from rest.

    The table gives t, Fz and Vx, with Vy or alpha, and omega or kappa. Inputs change linearly between its rows.
    An option such as --Fz 4kN adds a constant column.

    \b
    mfref simulate tyre.tir --points history.csv --out forces.csv --plot forces.png
    mfref simulate bakker1987 --points steer.csv --Vx 20m/s --set SIGMA_Y=0.5m
    """
    suffix = Path(out or "").suffix.lower()[1:]
    if suffix in ("png", "svg", "pdf") and not picture:  # as in mfref plot
        out, picture = None, out
    if out and click.get_current_context().get_parameter_source("style") is ParameterSource.DEFAULT:
        style = "json" if suffix == "json" else "csv"
    refuse_overwriting([out, picture], [source, points])
    if picture:
        plot.figures.format_of(picture)
    loaded = load(source, model=model, variant=variant, axes=axes, side=side)
    tyre = load_si(loaded.changed(typed_coefficients(loaded.parameters, changes, "--set"))).transient
    reader = Reader(pairs(unit, "--unit"), typed_quantities(typed), carpet, wheel, where, tyre.axes)
    (table,) = reader.cut([reader.table(points, terms=histories.COLUMNS)])
    inputs, remarks = histories.inputs_of(table, in_axes(table, tyre.axes), tyre)
    for remark in (*table.notes, *remarks):
        note(remark)
    start = {name: parse_quantity(text, "m") for name, text in zip(STATES, (u0, v0), strict=True) if text}
    wanted = names(outputs) or tyre.steady.default_forces()
    results = simulate_si(tyre, wanted, histories.times_of(table), inputs, start)
    columns = {name: values + 0.0 for name, values in ({TIME: results[TIME]} | inputs | results).items()}
    units = {name: unit_of(tyre, name) for name in columns}
    if picture:
        drawn = {name: Typed(values, units[name]) for name, values in columns.items()}
        plot.save(plot.simulation(drawn, title=tyre.title), picture)
    if out or not picture:
        with replacing(out) if out else nullcontext(sys.stdout.buffer) as file:
            if style == "csv":
                write_table(file, columns, units)
            else:
                file.writelines(
                    [json_document(tyre, columns, units)] if style == "json" else table_lines(columns, units)
                )
