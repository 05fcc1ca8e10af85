"""What calamine does not tell of an .xlsx file: how large it will be, and which cells show per cent."""

import io
import re
from string import ascii_uppercase
from typing import IO

from mfref.errors import FileError
from mfref.formats.tables import limits

_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{0,7})([0-9]{1,10})""")
_PER_CENT_STYLE = re.compile(rb"""numFmtId=["'](?:9|10)["']|formatCode=[^>]{0,200}%""")


def letters(column: int) -> str:
    """'A' for 0 and 'AA' for 26."""
    return (letters(column // 26 - 1) if column >= 26 else "") + ascii_uppercase[column % 26]


def inspect(data: bytes, name: str) -> dict[str, list[tuple[int, int]]]:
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
