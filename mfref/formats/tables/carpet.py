"""The layout with loads across, slip down and one output in the cells. Several may stand side by side."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfref.errors import FileError, UsageError
from mfref.formats.tables import limits
from mfref.formats.tables.grid import (
    Body,
    Cell,
    DecimalMark,
    Grid,
    Numbers,
    Row,
    decimal_mark,
    is_number,
    number,
    unit_in,
)
from mfref.formats.tables.headings import Heading, Request, is_unit, mentioned, settled
from mfref.formats.tables.names import OUTPUTS, SLIPS, canonical, key, split_unit
from mfref.formats.tables.table import Block, CarpetShape, Column, Header
from mfref.models.curves import CURVE_OF, CURVES, Y
from mfref.words import quoted


class _Span(NamedTuple):
    """The columns of one carpet."""

    corner: int
    loads: list[int]


class _Meaning(NamedTuple):
    slip: Heading
    load: Heading
    output: Heading


def block_of(
    where: str,
    names: tuple[str, str],
    slips: Column,
    loads: Column,
    cells: Column,
    place: Callable[[int, int], str],
    written: Callable[[Iterable[tuple[int, int]]], list[str]],
) -> Block:
    """A row for each cell. `names` are the output and the slip. In the file, loads are row 0 and slips column 0."""
    output, slip = names
    height, width = cells.values.shape
    limits.enforce(height * width, limits.ROWS, "cells", where)
    columns = {
        "Fz": loads._replace(values=np.tile(loads.values, height)),
        slip: slips._replace(values=np.repeat(slips.values, width)),
        output: cells._replace(values=cells.values.ravel()),
    }

    def cell(row: int, name: str | None) -> tuple[int, int]:
        return 0 if name == "Fz" else row // width + 1, 0 if name == slip else row % width + 1

    return Block(
        where,
        height * width,
        columns,
        lambda row, name: place(*cell(row, name)),
        carpet=CarpetShape(output, slip, width),
        written=lambda name, rows: written(cell(row, name) for row in rows),
    )


def is_header(row: Row, above: Sequence[Row], below: Sequence[Row], request: Request) -> bool:
    """Whether the row is a corner cell and loads, with numbers under both."""
    first = next((later for later in below if not later.comment), None)
    if first is None or (above and sum(map(is_number, above[-1].cells)) > 2):
        return False
    loads = [i for i, cell in enumerate(row.cells) if i and _load(cell)]
    start = next(i for i, cell in enumerate(first.cells) if cell != "")
    loads = [i for i in loads if i > start]
    if not loads or not is_number(first.cells[start]) or not any(is_number(first.at(i)) for i in loads):
        return False
    corner = row.at(start)
    if not is_number(corner):
        return len(loads) > 1 or (len(first.cells) == start + 2 and _ordered_like_loads(row, loads))
    # A row of numbers alone is likelier the first of a list of points, above all if it has names over it.
    named = bool(above) and len(above[-1].cells) == len(row.cells) and "" not in above[-1].cells
    placeholder = not re.search("[1-9]", str(corner)) or bool(request.carpets)
    return placeholder and not named and _ordered_like_loads(row, loads)


def _ordered_like_loads(row: Row, columns: Sequence[int]) -> bool:
    for mark in ".,":
        try:
            loads = [number(_load_cell(row.cells[i]), DecimalMark(mark)) for i in columns]
        except ValueError:
            continue
        if any(loads) and min(loads) >= 0 and sorted(set(loads)) in (loads, loads[::-1]):
            return True
    return False


def _load(cell: Cell) -> tuple[Cell, str | None] | None:
    """The number and unit of a cell such as 4000, '4 kN', 'Fz=4' or 'Fz [kN] = 4'."""
    if not isinstance(cell, str):
        return cell, None
    label, _, value = cell.replace("＝", "=").rpartition("=")
    (label, label_unit), (value, unit) = split_unit(label), split_unit(value)
    if (label and canonical(label) != "Fz") or not is_number(value):
        return None
    return value, unit_in(value) or unit or label_unit


def _load_cell(cell: Cell) -> Cell:
    load = _load(cell)
    return load[0] if load else cell


def read(grid: Grid, header: Row, above: Sequence[Row], below: Sequence[Row], request: Request) -> list[Block]:
    spans, ignored = _spans(grid, header, below)
    meanings = _meanings(grid, header, above, spans, request)
    headings: dict[int, Heading] = {}
    for span, meaning in zip(spans, meanings, strict=True):
        headings |= {span.corner: meaning.slip} | dict.fromkeys(span.loads, meaning.output)
    body = Body(grid, headings, len(header.cells), decimal_mark(grid, header.number - 1, headings))
    numbers = body.read(header.number)
    blocks = [_block(grid, header, body, numbers, *carpet) for carpet in zip(spans, meanings, strict=True)]
    return [replace(blocks[0], notes=[*blocks[0].notes, *body.notes], header=Header(ignored)), *blocks[1:]]


def _spans(grid: Grid, header: Row, below: Sequence[Row]) -> tuple[list[_Span], list[tuple[str, None]]]:
    """The carpets, and the names of the columns that are in none."""
    body = [row for row in below if not row.comment]
    used = sorted({i for row in (header, *body) for i, cell in enumerate(row.cells) if cell != ""})
    spans: list[_Span] = []
    for i in used:
        if spans and _load(header.at(i)):
            spans[-1].loads.append(i)
        else:
            spans.append(_Span(i, []))
    for span in spans[1:]:
        corner = header.at(span.corner)
        if span.loads and not mentioned(str(corner)):
            raise FileError(
                f"{grid.place(header.number, span.corner)}: {quoted(corner)} stands among the loads of a carpet. "
                "Write the load there, or name the slip if another carpet starts there."
            )
    unused = [span.corner for span in spans if not span.loads]
    return [span for span in spans if span.loads], [(str(header.at(i) or f"number {i + 1}"), None) for i in unused]


def _meanings(
    grid: Grid, header: Row, above: Sequence[Row], spans: Sequence[_Span], request: Request
) -> list[_Meaning]:
    """What each carpet holds, by its corner, its title, the sheet's or file's name, or the option, in that order."""
    meanings: list[_Meaning] = []
    alone = len(spans) == 1
    for position, span in enumerate(spans):
        where = grid.place(header.number, span.corner)
        over = slice(None) if alone else slice(span.corner, span.loads[-1] + 1)
        titles = [" ".join(map(str, row.cells[over])) for row in reversed(above)]
        clues = [mentioned(text[:500]) for text in (str(header.at(span.corner)), *titles, *grid.names * alone)]
        slip = next((heading for heading in clues[0] if heading.name in SLIPS), None)

        outputs = ({heading.name for heading in clue if heading.name in OUTPUTS} for clue in clues)
        output = next((names.pop() for names in outputs if len(names) == 1), None)
        if output is None and len(request.carpets) == len(spans):
            output = request.carpets[position]
        if output is None and not alone and not request.carpets:
            output = _customary_output(slip, [meaning.output.name for meaning in meanings])
        if output is None:
            example = ",".join((["Fy"] if alone else ["Fx", "Fy", "Mz"] * len(spans))[: len(spans)])
            raise UsageError(
                f"{where} starts a carpet, with loads across and slip down, but nothing says which output it holds. "
                f'Name it in the corner cell, or add --carpet {example} (in Python, carpet="{example}").'
            )
        if slip is None or key(slip.label) == "slip":
            name = CURVE_OF.get(output, Y).slip.name
            slip = Heading(name, slip.unit if slip else None, name)

        units: dict[str, list[str | None]] = {"Fz": [load[1] for i in span.loads if (load := _load(header.cells[i]))]}
        for heading in (heading for clue in clues for heading in clue if key(heading.label) != "slip"):
            units.setdefault(heading.name, []).append(heading.unit)
        corner_label, corner_unit = split_unit(str(header.at(span.corner)))
        if canonical(corner_label) and corner_unit and not is_unit(corner_unit):
            units.setdefault(str(canonical(corner_label)), []).append(corner_unit)  # to be refused by name
        headings = slip, Heading("Fz", None, "Fz"), Heading(output, None, output)
        meanings.append(_Meaning(*(settled(each, request, where, units.get(each.name, ())) for each in headings)))
    return meanings


def _customary_output(slip: Heading | None, earlier: Sequence[str]) -> str | None:
    """Side by side and unnamed, the carpet over slip ratio is Fx, and those over slip angle are Fy and then Mz."""
    customary = [curve.combined.name for curve in CURVES if slip and curve.slip.name == slip.name]
    return next((output for output in customary if output not in earlier), None)


def _block(grid: Grid, header: Row, body: Body, numbers: Numbers, span: _Span, meaning: _Meaning) -> Block:
    slip, load, output = meaning
    loads = np.array([body.value(_load_cell(header.cells[i]), load, header.number, i) for i in span.loads])
    columns = [span.corner, *span.loads]
    values = np.column_stack([numbers.columns[i] for i in columns])
    present = ~np.isnan(values).all(axis=1)  # a carpet may be shorter than its neighbour
    values, lines = values[present], np.append(header.number, numbers.lines[present])
    repeats = (values[:, 1:] == loads).all(axis=1) & (len(loads) > 1) & (values[:, 0] == 0)
    if repeats.any():
        place = grid.place(int(lines[repeats.argmax() + 1]))
        raise FileError(f"{place} repeats the loads, as if a second carpet began. Give each its own sheet or file.")
    block = block_of(
        grid.where,
        (output.name, slip.name),
        Column(values[:, 0], slip.unit),
        Column(loads, load.unit),
        Column(values[:, 1:], output.unit),
        lambda row, column: grid.place(int(lines[row]), columns[column]),
        lambda places: body.digits(map(_load_cell, grid.cells((lines[row], columns[i]) for row, i in places))),
    )
    corner = grid.place(header.number, span.corner)
    return replace(block, notes=[f"{corner}: read a carpet of {output.name}, with Fz across and {slip.name} down."])
