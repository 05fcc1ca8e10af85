"""Finding the header among titles and comments, and reading the points or the carpet below it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array
from mfref.errors import FileError
from mfref.formats.tables import carpet
from mfref.formats.tables.delimited import SPACES
from mfref.formats.tables.grid import Body, Grid, Row, decimal_mark, is_number
from mfref.formats.tables.headings import Heading, Request, bare_unit, channel, identify, is_unit, recognise
from mfref.formats.tables.table import Block, Column, Note
from mfref.words import quoted

_SEARCHED_ROWS = 500
_SEARCHED_CELLS = 20_000


class NoTableError(FileError):
    """Nothing looks like a header."""


def read_grid(grid: Grid, request: Request) -> list[Block]:
    head = _head(grid)
    for i, row in enumerate(head):
        above, below = head[:i], head[i + 1 :]
        if not row.comment and carpet.is_header(row, above, below, request):
            return _noting(above, grid, carpet.read(grid, row, above, below, request))
        if _is_header(grid, row, below, request):
            return _noting(above, grid, [_points(grid, row, below, request)])
    # A header with no numbers under it: reading on names the line at fault.
    counts = [0 if row.comment else len(_known_columns(row, request)) for row in head]
    if max(counts, default=0) > 1:
        i = counts.index(max(counts))
        return _noting(head[:i], grid, [_points(grid, head[i], head[i + 1 :], request)])
    if not head:
        raise NoTableError(f"{grid.where} is empty.")
    start = next((row for row in head if not row.comment), head[0])
    raise NoTableError(
        f"{grid.where} has no header that mfref knows; {grid.place(start.number)} reads "
        f"{quoted(' | '.join(map(str, start.cells)))}. Put names such as 'Fz [N], alpha [deg], Fy [N]' above the "
        "numbers or, for a carpet, a corner cell and then the loads in order."
    )


def _head(grid: Grid) -> list[Row]:
    head: list[Row] = []
    cells = 0
    for row in islice(grid.rows(), _SEARCHED_ROWS):
        head.append(row)
        cells += len(row.cells)
        if cells > _SEARCHED_CELLS:
            break
    return head


def _noting(above: Sequence[Row], grid: Grid, blocks: list[Block]) -> list[Block]:
    titles = [row for row in above if not row.comment]
    if titles:
        note = f"Took what is above the header, down to {grid.place(titles[-1].number)}, as a title and not as data."
        blocks[0] = replace(blocks[0], notes=[Note(note, "title"), *blocks[0].notes])
    return blocks


def _known_columns(row: Row, request: Request) -> list[int]:
    return [i for i, cell in enumerate(row.cells) if isinstance(cell, str) and cell and recognise(cell, request)]


def _is_header(grid: Grid, row: Row, below: Sequence[Row], request: Request) -> bool:
    """Whether the row has known names with numbers under them."""
    header = _uncommented(row, grid)
    known = _known_columns(header, request)
    if not known:
        return False
    units = _units_row(grid, header, known, below)
    first = next((later for later in below[bool(units) :] if not later.comment), None)
    if first is None or (row.comment and len(header.cells) != len(first.cells)):
        return False
    filled = sum(is_number(first.at(i)) for i in known)
    # One name alone may be the title of a carpet.
    titles = len(header.cells) - header.cells.count("")
    return filled > 1 or (filled == 1 and len(header.cells) >= len(first.cells) and titles >= min(len(first.cells), 2))


def _points(grid: Grid, row: Row, below: Sequence[Row], request: Request) -> Block:
    header = _uncommented(row, grid)
    units = _units_row(grid, header, _known_columns(header, request), below)
    texts = [str(cell) for cell in header.cells]
    stated = [_unit(units, i) if units else None for i in range(len(texts))]
    headings, rest = identify(texts, stated, request, grid.place(header.number))
    after = (units or header).number
    body = Body(grid, headings, len(texts), decimal_mark(grid, after, headings))
    lines, values = body.read(after)
    positions: dict[str | None, int] = {heading.name: i for i, heading in headings.items()}

    def other(column: int) -> Array | NDArray[np.str_]:
        mark = decimal_mark(grid, after, [*headings, column])
        with suppress(FileError):
            both = Body(grid, headings | {column: Heading(texts[column], None, "")}, len(texts), mark).read(after)
            return both.columns[column][np.isin(both.lines, lines)]
        cells = list(grid.cells((line, column) for line in lines))
        if sum(cell != "" and is_number(cell) for cell in cells) < len(cells) / 2:
            return np.array(list(map(str, cells)))
        heading = Heading(texts[column], None, "")
        return np.array([body.value(cell, heading, line, column) for cell, line in zip(cells, lines, strict=True)])

    return Block(
        grid.where,
        len(lines),
        {heading.name: Column(values[i], heading.unit) for i, heading in headings.items()},
        lambda row, name: grid.place(int(lines[row]), positions.get(name)),
        body.notes,
        header=rest,
        channels=[
            channel(text, stated[i], request, partial(other, i))
            for i, text in enumerate(texts)
            if text and i not in headings
        ],
        written=lambda name, rows: body.digits(grid.cells((lines[row], positions[name]) for row in rows)),
    )


def _uncommented(row: Row, grid: Grid) -> Row:
    """numpy.savetxt and many programs write their header as a comment."""
    if not row.comment:
        return row
    first = str(row.cells[0]).lstrip("#% ")
    return row._replace(cells=[first, *row.cells[1:]] if first or grid.delimiter != SPACES else row.cells[1:])


def _unit(row: Row, column: int) -> str | None:
    cell = row.at(column)
    return bare_unit(cell) if isinstance(cell, str) else f"{cell:g}"


def _units_row(grid: Grid, header: Row, known: Sequence[int], below: Sequence[Row]) -> Row | None:
    if not below:
        return None
    # A row of units may be a comment, or only look like one because its first unit is %.
    row = below[0]
    if row.cells[0] != "%" or len(row.cells) > len(header.cells):
        row = _uncommented(row, grid)
    words = [unit for i in known if (unit := _unit(row, i)) and unit != "1"]
    units = [word for word in words if is_unit(word)]
    return row if units and not any(map(is_number, words)) and not (row.comment and units != words) else None
