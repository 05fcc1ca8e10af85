"""Excel workbooks, old and new."""

import io
import math
import re
from collections.abc import Collection, Iterable, Iterator
from string import ascii_uppercase
from typing import IO, Any

import numpy as np

from mfref.errors import FileError
from mfref.formats.tables import limits
from mfref.formats.tables.assembly import assemble
from mfref.formats.tables.grid import Cell, Numbers, PerCent, Row, row_of
from mfref.formats.tables.headings import Request, is_unit
from mfref.formats.tables.layout import NoTableError, read_grid
from mfref.formats.tables.limits import unpacking
from mfref.formats.tables.names import OUTPUTS, canonical
from mfref.formats.tables.table import Block, Table

XLSX_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_BATCH_ROWS = 5000
_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{0,7})([0-9]{1,10})""")
_PER_CENT_STYLE = re.compile(rb"""numFmtId=["'](?:9|10)["']|formatCode=[^>]{0,200}%""")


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
        per_cents = _inspect(data, name) if data.startswith(XLSX_SIGNATURE) else {}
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
        return f"{self.where} row {line}" if column is None else f"{self.where} cell {_letters(column)}{line}"

    def cells(self, places: Iterable[tuple[int, int]]) -> Iterator[Cell]:
        return (_cell(self._cells[line - 1][column]) for line, column in places)

    def rows(self, after: int = 0, last: int | None = None) -> Iterator[Row]:
        numbered = enumerate(self._cells[after:last], after + 1)
        return (row for number, cells in numbered if (row := row_of(number, list(map(_cell, cells)))).cells)

    def batches(self, after: int, columns: Collection[int], width: int, mark: str) -> Iterator[Numbers | Iterator[Row]]:
        for start in range(after, len(self._cells), _BATCH_ROWS):
            end = min(start + _BATCH_ROWS, len(self._cells))
            values = {i: [row[i] for row in self._cells[start:end]] for i in columns}
            if any(set(map(type, column)) - {int, float} for column in values.values()):
                yield self.rows(start, end)
            else:
                yield Numbers(np.arange(start, end) + 1, {i: np.array(column, float) for i, column in values.items()})


def _cell(value: Any) -> Cell:
    if isinstance(value, float):
        return math.inf if math.isnan(value) else value
    # Dates and truth values become text, and so are refused as numbers. An error cell has its text in `value`.
    return float(value) if type(value) is int else str(getattr(value, "value", value)).strip()


def _letters(column: int) -> str:
    """'A' for 0 and 'AA' for 26."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + ascii_uppercase[column % 26]


def _inspect(data: bytes, name: str) -> dict[str, list[tuple[int, int]]]:
    """Refuses a workbook that is too large. Gives each sheet's cells that show per cent, as row and column from 0."""
    from zipfile import ZipFile

    with ZipFile(io.BytesIO(data)) as archive:
        members = archive.namelist()
        if "xl/workbook.xml" not in members:
            raise FileError(f"{name} is a zip archive but no .xlsx workbook. Save the table as .xlsx or CSV.")
        limits.enforce(
            sum(each.file_size for each in archive.infolist()), limits.UNPACKED_BYTES, "bytes unpacked", name
        )
        for member in members:
            if member.endswith(".xml"):
                with archive.open(member) as file:
                    limits.enforce(_area(file), limits.SHEET_CELLS, "cells from A1 to the last of a sheet", name)
        styled = "xl/styles.xml" in members and _PER_CENT_STYLE.search(archive.read("xl/styles.xml"))
    return _per_cent_cells(data) if styled else {}


def _area(file: IO[bytes]) -> int:
    """Calamine sets memory aside for the whole rectangle, and aborts the process if one far cell makes that vast."""
    height, width, tail = 0, 0, b""
    while chunk := file.read(1 << 20):
        if addresses := _ADDRESS.findall(tail + chunk):
            columns, rows = zip(*addresses, strict=True)
            height = max(height, *map(int, set(rows)))
            width = max(width, *map(_column_number, set(columns)))
        tail = chunk[-32:]
    return height * width


def _column_number(column: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(column.upper())))


def _per_cent_cells(data: bytes) -> dict[str, list[tuple[int, int]]]:
    from openpyxl import load_workbook

    found = {}
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        numbers = (cell for row in sheet.iter_rows() for cell in row if type(cell.value) in (int, float))
        found[sheet.title] = [(cell.row - 1, cell.column - 1) for cell in numbers if _scales(cell.number_format)]
    return found


def _scales(number_format: str) -> bool:
    # A quoted or escaped % is only a label.
    return "%" in number_format and "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)
