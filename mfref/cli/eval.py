"""mfref eval"""

import sys
from collections.abc import Iterator, Mapping, Sequence

import click
import numpy as np
lazy import orjson

from mfref.arrays import Array
from mfref.cli.options import (
    deflection_options,
    format_option,
    input_options,
    model_option,
    names,
    pairs,
    speed_options,
    table_options,
    tyre_options,
    where_option,
)
from mfref.cli.printing import note, say
from mfref.cli.sweeps import grid, typed_quantities, typed_values
from mfref.errors import UsageError
from mfref.models.common import CONDITIONS, INPUTS
from mfref.tyre import SiTyre, load_si
from mfref.units.text import si_factor
from mfref.words import aligned, printable
lazy from mfref.formats.tables import write_table
lazy from mfref.measured import Reader, histories, in_axes

_ROWS_AT_ONCE = 50_000


@click.command("eval")
@click.argument("source", metavar="TYRE")
@input_options
@speed_options
@deflection_options
@click.option("--points", metavar="FILE", help="A table with one row for each point.")
@table_options
@where_option
@click.option("--outputs", multiple=True, metavar="A,B", help="Any named terms [default: the forces and moments].")
@click.option("--explain", is_flag=True, help="Print every intermediate term at one point, with its unit.")
@format_option("table", "csv", "json")
@model_option
@tyre_options
def command(
    source: str,
    points: str | None,
    unit: Sequence[str],
    carpet: str | None,
    wheel: str | None,
    where: Sequence[str],
    outputs: Sequence[str],
    explain: bool,
    style: str,
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    **typed: Sequence[str],
) -> None:
    """Evaluate a tyre at points or over sweeps.

    A VALUE is a number with its unit, a sweep START:STOP:STEP with one unit, or a list such as 2kN,4kN.
    Every combination is evaluated. CSV and JSON are in SI units, with every digit.

    \b
    mfref eval bakker1987 --Fz 4kN --alpha 5deg
    mfref eval tyre.tir --Fz 4kN --kappa 10% --alpha -20:20:0.5deg --format csv
    """
    tyre = load_si(source, model=model, variant=variant, axes=axes, side=side)
    if where and not points:
        raise UsageError("--where picks rows of a table. Give one with --points.")
    inputs = _from_table(tyre, points, unit, carpet, wheel, where, typed) if points else grid(typed_values(typed))
    wanted = names(outputs) or tyre.default_forces()
    single = all(values.size == 1 for values in inputs.values())
    if explain:
        if not single:
            raise UsageError("--explain takes one point. Give each input one value.")
        equations = tyre.model.needed(map(tyre.symbol, wanted), tyre.constants(map(tyre.symbol, inputs)))
        wanted = list(dict.fromkeys([*tyre.available(equation.term.name for equation in equations), *wanted]))
    given = {name: values.item() for name, values in inputs.items()} if single else inputs
    columns = {name: np.atleast_1d(values) + 0.0 for name, values in (inputs | tyre.evaluate_si(wanted, given)).items()}
    units = {name: tyre.symbol(name).si for name in columns}
    if style == "csv":
        write_table(sys.stdout.buffer, columns, units)
    elif style == "json":
        sys.stdout.buffer.write(json_document(tyre, columns, units))
    elif explain:
        _print_terms(tyre, columns)
    else:
        sys.stdout.buffer.writelines(table_lines(columns, units))


def _from_table(
    tyre: SiTyre,
    path: str,
    unit: Sequence[str],
    carpet: str | None,
    wheel: str | None,
    where: Sequence[str],
    typed: Mapping[str, Sequence[str]],
) -> dict[str, Array]:
    reader = Reader(pairs(unit, "--unit"), typed_quantities(typed), carpet, wheel, where, tyre.axes)
    (table,) = reader.cut([reader.table(path, terms=histories.COLUMNS if tyre.is_transient else {})])
    for remark in table.notes:
        note(remark)
    inputs = in_axes(table, tyre.axes)
    if not inputs.keys() & CONDITIONS.keys():
        raise UsageError(f"{table.name} has no column that is an input: {', '.join(tyre.inputs)}.")
    return {name: inputs[name] for name in CONDITIONS if name in inputs}


def table_lines(columns: Mapping[str, Array], units: Mapping[str, str]) -> Iterator[bytes]:
    shown = {name: "deg" if name in INPUTS and unit == "rad" else unit for name, unit in units.items()}
    headers = [f"{name} [{unit}]" for name, unit in shown.items()]
    widths = [max(len(header), 12) for header in headers]
    yield " ".join(header.rjust(width) for header, width in zip(headers, widths, strict=True)).encode() + b"\n"
    rows = np.column_stack([values / si_factor(shown[name], units[name]) for name, values in columns.items()])
    row_format = " ".join(f"%{width}.6g" for width in widths) + "\n"
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        yield (row_format * len(part) % tuple(part.ravel().tolist())).encode()


def json_document(tyre: SiTyre, columns: Mapping[str, Array], units: Mapping[str, str]) -> bytes:
    document = {
        "tyre": printable(tyre.name),
        "variants": tyre.variants,
        "axes": tyre.axes,
        "units": units,
        "values": columns,
    }
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


def _print_terms(tyre: SiTyre, columns: Mapping[str, Array]) -> None:
    rows = []
    for name, (value,) in columns.items():
        symbol = tyre.symbol(name)
        # Older sets are per degree, and that is what people compare with.
        other = symbol.si.replace("rad", "deg") if name != "omega" else symbol.si
        converted = f"= {value / si_factor(other, symbol.si):.6g} {other}" if other != symbol.si else ""
        rows.append((name, f"{value:.9g}", symbol.si, converted, symbol.meaning))
    say(aligned(rows, right=[1]))
