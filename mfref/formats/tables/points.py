"""The layout with a column for each quantity and a row for each point."""

from collections.abc import Sequence

from mfref.formats.tables.body import Body
from mfref.formats.tables.cells import decimal_mark, is_number
from mfref.formats.tables.delimited import SPACES
from mfref.formats.tables.grid import Grid, Row
from mfref.formats.tables.headings import bare_unit, identify, is_unit, recognise
from mfref.formats.tables.request import Request
from mfref.formats.tables.table import Block, Column


def known_columns(row: Row, request: Request) -> list[int]:
    return [i for i, cell in enumerate(row.cells) if isinstance(cell, str) and cell and recognise(cell, request)]


def is_header(grid: Grid, row: Row, below: Sequence[Row], request: Request) -> bool:
    """Whether the row has known names with numbers under them."""
    header = _uncommented(row, grid)
    known = known_columns(header, request)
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


def read(grid: Grid, row: Row, below: Sequence[Row], request: Request) -> Block:
    header = _uncommented(row, grid)
    units = _units_row(grid, header, known_columns(header, request), below)
    texts = [str(cell) for cell in header.cells]
    stated = [_unit(units, i) if units else None for i in range(len(texts))]
    headings, notes = identify(texts, stated, request, grid.place(header.number))
    after = (units or header).number
    body = Body(grid, headings, len(texts), decimal_mark(grid, after, headings))
    lines, values = body.read(after)
    positions: dict[str | None, int] = {heading.name: i for i, heading in headings.items()}
    return Block(
        grid.where,
        len(lines),
        {heading.name: Column(values[i], heading.unit) for i, heading in headings.items()},
        lambda row, name: grid.place(int(lines[row]), positions.get(name)),
        [*notes, *body.notes],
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
