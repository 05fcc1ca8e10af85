"""Rows of cells, which is all that delimited text and a sheet have in common."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mfref.formats.tables.table import Values


class PerCent(float):
    """A cell that holds 0.1 and shows 10%."""


Cell = str | float


class Row(NamedTuple):
    """A row that is not empty, without the spaces around its cells or the blank cells at its end."""

    number: int
    cells: list[Cell]
    comment: bool = False
    trailing_blanks: int = 0

    def at(self, column: int) -> Cell:
        return self.cells[column] if column < len(self.cells) else ""


def row_of(number: int, cells: list[Cell], comment: bool = False) -> Row:
    width = len(cells)
    while cells and cells[-1] == "":
        cells.pop()
    return Row(number, cells, comment, width - len(cells))


class Numbers(NamedTuple):
    """Columns by position, and the number of the line that each of their rows came from."""

    lines: NDArray[np.int64]
    columns: dict[int, Values]


class Batch(Protocol):
    """Some thousands of rows."""

    def rows(self) -> Iterator[Row]: ...

    def plain_numbers(self, columns: Collection[int], width: int, decimal_mark: str) -> Numbers | None:
        """The columns, read quickly, or None if any row needs a closer look."""


class Grid(Protocol):
    where: str
    names: tuple[str, ...]
    """The sheet's name, if any, and the file's. They may say what a carpet holds."""
    delimiter: str | None
    """None for a sheet."""
    surely_decimal_points: bool

    def batches(self, after: int) -> Iterator[Batch]:
        """The rows whose number is above `after`."""

    def cells(self, places: Iterable[tuple[int, int]]) -> Iterator[Cell]:
        """The cell at each line and column."""

    def place(self, line: int, column: int | None = None) -> str: ...


def rows(grid: Grid, after: int = 0) -> Iterator[Row]:
    return (row for batch in grid.batches(after) for row in batch.rows())
