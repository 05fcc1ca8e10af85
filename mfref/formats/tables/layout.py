"""Finding the header among titles and comments, and telling a list of points from a carpet."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from mfref.errors import FileError, quoted
from mfref.formats.tables import carpet, points
from mfref.formats.tables.grid import Grid, Row, rows
from mfref.formats.tables.request import Request
from mfref.formats.tables.table import Block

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
        if points.is_header(grid, row, below, request):
            return _noting(above, grid, [points.read(grid, row, below, request)])
    # A header with no numbers under it: reading on names the line at fault.
    counts = [0 if row.comment else len(points.known_columns(row, request)) for row in head]
    if max(counts, default=0) > 1:
        i = counts.index(max(counts))
        return _noting(head[:i], grid, [points.read(grid, head[i], head[i + 1 :], request)])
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
    for row in islice(rows(grid), _SEARCHED_ROWS):
        head.append(row)
        cells += len(row.cells)
        if cells > _SEARCHED_CELLS:
            break
    return head


def _noting(above: Sequence[Row], grid: Grid, blocks: list[Block]) -> list[Block]:
    titles = [row for row in above if not row.comment]
    if titles:
        note = f"Took what is above the header, down to {grid.place(titles[-1].number)}, as a title and not as data."
        blocks[0] = replace(blocks[0], notes=[note, *blocks[0].notes])
    return blocks
