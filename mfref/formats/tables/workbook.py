"""Excel workbooks, old and new."""

import io
import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mfref.errors import FileError
from mfref.formats.tables import limits, xlsx
from mfref.formats.tables.assembly import assemble
from mfref.formats.tables.damage import unpacking
from mfref.formats.tables.grid import Cell, Numbers, PerCent, Row, row_of
from mfref.formats.tables.headings import is_unit
from mfref.formats.tables.layout import NoTableError, read_grid
from mfref.formats.tables.names import OUTPUTS, canonical
from mfref.formats.tables.request import Request
from mfref.formats.tables.table import Block, Table

XLSX_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_BATCH_ROWS = 5000


def read(data: bytes, name: str, request: Request) -> Table:
    """Every sheet that holds a table, one below another."""
    blocks, notes, refusals = [], [], []
    for sheet in _sheets(data, name):
        try:
            blocks += read_grid(sheet, request)
        except NoTableError as error:
            if canonical(sheet.names[0]) in OUTPUTS:
                raise
            refusals.append(error)
            notes.append(f"Ignored {sheet.where}, which has no header that mfref knows.")
    if not blocks:
        raise refusals[0] if refusals else FileError(f"{name} is empty.")
    if data.startswith(XLS_SIGNATURE):
        notes += [note for block in blocks for note in _per_cent_doubts(block)]
    return assemble(name, blocks, request, notes)


def _per_cent_doubts(block: Block) -> Iterator[str]:
    for name, column in block.columns.items():
        if is_unit(column.unit or "", "1") and column.size != 1 and 0 < abs(np.nan_to_num(column.values)).max() <= 1:
            yield (
                f"{block.where}: {name} is nowhere above 1 %. If its cells are formatted as per cent, they hold a "
                "hundredth of what they show: save the file as .xlsx, where mfref can see formats."
            )


def _sheets(data: bytes, name: str) -> Iterator["_Sheet"]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with unpacking(name, "an Excel workbook"):
        per_cents = xlsx.inspect(data, name) if data.startswith(XLSX_SIGNATURE) else {}
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    for title in titles:
        with unpacking(name, "an Excel workbook"):
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            limits.enforce(sheet.width, limits.COLUMNS, "columns", f"{name} sheet {title}")
            cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            for row, column in per_cents.get(title, ()):
                if type(cells[row][column]) in (int, float):
                    cells[row][column] = PerCent(cells[row][column])
        if cells:
            yield _Sheet(name, title, cells)


class _Sheet:
    """A Grid over a sheet."""

    def __init__(self, file: str, title: str, cells: list[list[Any]]) -> None:
        self.where = f"{file} sheet {title if title.isprintable() else repr(title)}"
        self.names: tuple[str, ...] = (title, file)
        self.delimiter: str | None = None
        self.surely_decimal_points = not any(type(cell) is str and "," in cell for row in cells for cell in row)
        self._cells = cells

    def place(self, line: int, column: int | None = None) -> str:
        return f"{self.where} row {line}" if column is None else f"{self.where} cell {xlsx.letters(column)}{line}"

    def cells(self, places: Iterable[tuple[int, int]]) -> Iterator[Cell]:
        return (_cell(self._cells[line - 1][column]) for line, column in places)

    def batches(self, after: int) -> Iterator["_Rows"]:
        for start in range(after, len(self._cells), _BATCH_ROWS):
            yield _Rows(start + 1, self._cells[start : start + _BATCH_ROWS])


@dataclass(frozen=True)
class _Rows:
    first: int
    cells: list[list[Any]]

    def rows(self) -> Iterator[Row]:
        rows = (row_of(number, list(map(_cell, cells))) for number, cells in enumerate(self.cells, self.first))
        return (row for row in rows if row.cells)

    def plain_numbers(self, columns: Collection[int], width: int, decimal_mark: str) -> Numbers | None:
        values = {i: [row[i] for row in self.cells] for i in columns}
        if any(set(map(type, column)) - {int, float} for column in values.values()):
            return None
        lines = np.arange(self.first, self.first + len(self.cells))
        return Numbers(lines, {i: np.array(column, float) for i, column in values.items()})


def _cell(value: Any) -> Cell:
    if isinstance(value, float):
        return math.inf if math.isnan(value) else value
    # Dates and truth values become text, and so are refused as numbers. An error cell has its text in `value`.
    return float(value) if type(value) is int else str(getattr(value, "value", value)).strip()
