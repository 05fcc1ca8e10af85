"""Excel workbooks, old and new."""

import io
import math
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from string import ascii_uppercase, digits
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from mfref.errors import FileError
from mfref.formats.tables import binary, limits
from mfref.formats.tables.grid import Cell, Numbers, PerCent, Row, row_of
from mfref.formats.tables.headings import Request, is_unit
from mfref.formats.tables.layout import NoTableError, read_grid
from mfref.formats.tables.names import OUTPUTS, canonical
from mfref.formats.tables.table import Block

XLSX_SIGNATURE = b"PK\x03\x04"
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_BATCH_ROWS = 5000
_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{0,7})([0-9]{1,10})""")
_BUILT_IN_FORMATS: dict[str | None, str] = {"9": "0%", "10": "0.00%"}


def read(data: bytes, name: str, request: Request) -> tuple[list[Block], list[str]]:
    """The tables of every visible sheet, and notes."""
    old = data.startswith(XLS_SIGNATURE)
    with limits.unpacking(name, "an Excel workbook"):
        per_cents = {} if old else _inspect(data, name)
        sheets = limits.isolated(binary.sheets, data, len(data)) if old else binary.sheets(data)
        for title, cells in sheets.items():
            for row, column in per_cents.get(title, ()):
                if cells and isinstance(value := cells[row][column], float | int) and not isinstance(value, bool):
                    cells[row][column] = PerCent(value)
    blocks, notes, refusals = [], [], []
    for title, cells in sheets.items():
        sheet = _Sheet(name, title, cells or [])
        try:
            if cells is None:
                notes.append(f"Left out {sheet.where}, which is hidden.")
            elif cells:
                limits.enforce(len(cells[0]), limits.COLUMNS, "columns", sheet.where)
                blocks += [replace(block, sheet=title) for block in read_grid(sheet, request)]
        except NoTableError as error:
            if canonical(title) in OUTPUTS:
                raise
            refusals.append(str(error))
            notes.append(f"Ignored {sheet.where}, which has no header that mfref knows.")
    if not blocks:
        hidden = " Hidden sheets are not read." * (None in sheets.values())
        raise FileError((refusals[0] if refusals else f"{name} is empty.") + hidden)
    return blocks, notes + [note for block in blocks if old for note in _per_cent_doubts(block)]


def _per_cent_doubts(block: Block) -> Iterator[str]:
    for name, column in block.columns.items():
        if (
            is_unit(column.unit or "", "1")
            and column.si_factor != 1
            and 0 < abs(np.nan_to_num(column.values)).max() <= 1
        ):
            yield (
                f"{block.where}: {name} is nowhere above 1 %. If its cells are formatted as per cent, they hold a "
                "hundredth of what they show: save the file as .xlsx, where mfref can see formats."
            )


class _Sheet:
    """A Grid over a sheet."""

    def __init__(self, file: str, title: str, cells: list[list[object]]) -> None:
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


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return math.inf if math.isnan(value) else value
    # Dates and truth values become text, and so are refused as numbers.
    return float(value) if type(value) is int else str(value).strip()


def _letters(column: int) -> str:
    """'A' for 0 and 'AA' for 26."""
    return (_letters(column // 26 - 1) if column >= 26 else "") + ascii_uppercase[column % 26]


def _inspect(data: bytes, name: str) -> dict[str, list[tuple[int, int]]]:
    """Refuses a workbook that is too large. Gives each sheet's cells that show per cent, as row and column from 0."""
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
        return _per_cent_cells(archive) if "xl/styles.xml" in members else {}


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


def _per_cent_cells(archive: ZipFile) -> dict[str, list[tuple[int, int]]]:
    """Calamine does not tell number formats."""
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    formats = [(_BUILT_IN_FORMATS | codes).get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/*")]
    scaling = {str(i) for i, code in enumerate(formats) if _scales(code)}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {link.get("Id"): posixpath.join("/xl", link.get("Target", ""))[1:] for link in links}
    found: dict[str, list[tuple[int, int]]] = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*") if scaling else ():
        path = next(paths[value] for name, value in sheet.items() if name.endswith("}id"))
        cells, line = found.setdefault(sheet.attrib["name"], []), 0
        for _, row in ElementTree.iterparse(archive.open(path)):
            if row.tag.endswith("}row"):
                line, column = int(row.get("r", line + 1)), 0  # without an address, each follows the last
                for cell in row:
                    column = _column_number(cell.get("r", "").rstrip(digits).encode()) or column + 1
                    if cell.get("s", "0") in scaling and cell.findtext("{*}v"):
                        cells.append((line - 1, column - 1))
                row.clear()
    return found


def _scales(number_format: str) -> bool:
    # A quoted or escaped % is only a label.
    return "%" in number_format and "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)
