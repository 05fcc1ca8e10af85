"""The numbers below a header."""

from collections.abc import Iterable, Mapping

import numpy as np

from mfref.errors import FileError, quoted
from mfref.formats.tables.cells import DecimalMark, digits, number
from mfref.formats.tables.grid import Batch, Cell, Grid, Numbers, Row
from mfref.formats.tables.headings import Heading


class Body:
    """Reads the columns that have headings, and keeps count of the rows that it passes over."""

    def __init__(self, grid: Grid, headings: Mapping[int, Heading], width: int, mark: DecimalMark) -> None:
        self._grid, self._headings, self._width, self._mark = grid, headings, width, mark
        self._skipped: dict[str, list[int]] = {}

    def read(self, after: int) -> Numbers:
        pieces = [
            batch.plain_numbers(self._headings, self._width, self._mark.sign) or self._cell_by_cell(batch)
            for batch in self._grid.batches(after)
        ]
        if not any(len(piece.lines) for piece in pieces):
            raise FileError(f"{self._grid.place(after)}: no rows of numbers follow the header.")
        columns = {i: np.concatenate([piece.columns.pop(i) for piece in pieces]) for i in self._headings}
        return Numbers(np.concatenate([piece.lines for piece in pieces]), columns)

    @property
    def notes(self) -> list[str]:
        return [
            f"Skipped {len(lines)} row{'s' * (len(lines) > 1)} {why}, first at {self._grid.place(lines[0])}."
            for why, lines in self._skipped.items()
        ]

    def value(self, cell: Cell, heading: Heading, line: int, column: int) -> float:
        try:
            return number(cell, self._mark, heading.unit)
        except ValueError as error:
            place = self._grid.place(line, column)
            raise FileError(f"{place}, {heading.name}: {error} Correct it or remove the row.") from None

    def digits(self, cells: Iterable[Cell]) -> list[str]:
        return [digits(cell, self._mark) for cell in cells]

    def _cell_by_cell(self, batch: Batch) -> Numbers:
        lines, values = [], []
        for row in batch.rows():
            if row.comment:
                self._skipped.setdefault("of comment among the numbers", []).append(row.number)
                continue
            self._check_width(row)
            cells = [row.at(i) for i in self._headings]
            if cells.count("") == len(cells):
                self._skipped.setdefault("with nothing in the known columns", []).append(row.number)
                continue
            lines.append(row.number)
            for cell, (i, heading) in zip(cells, self._headings.items(), strict=True):
                values.append(self.value(cell, heading, row.number, i))
        columns = np.array(values, float).reshape(len(lines), len(self._headings)).T
        return Numbers(np.array(lines, np.int64), dict(zip(self._headings, columns, strict=True)))

    def _check_width(self, row: Row) -> None:
        # In text, a cell too many or too few may have moved the others into the wrong columns.
        count = len(row.cells)
        if self._grid.delimiter is None or count <= self._width <= count + row.trailing_blanks:
            return
        fix = "Correct the row, or start it with # to make it a comment."
        if count > self._width and self._grid.delimiter == ",":
            fix = "If its numbers have commas in them, separate the columns with semicolons."
        raise FileError(
            f"{self._grid.place(row.number)}: the header has {self._width} cells, but the row that starts with "
            f"{quoted(row.cells[0])} has {count if count > self._width else count + row.trailing_blanks}. {fix}"
        )
