"""Rows of cells, which text and sheets have in common, and the numbers in them as people write them."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array
from mfref.errors import FileError, UnitError
from mfref.formats.tables.headings import Heading
from mfref.units.text import plain, si_factor, si_unit
from mfref.words import quoted

_OTHER_MARK = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}
_SIMPLE = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_WITH_MARK = {
    mark: re.compile(
        rf"(?P<number>[-+]?(?=[{mark}]?[0-9])(?:[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+|[0-9]*)(?:[{mark}][0-9]*)?"
        r"(?:[eEdD][-+]?[0-9]+)?) ?(?P<unit>(?:[^\W\d]|[%°])[^\d,]{0,12})?"
    )
    for mark, other in _OTHER_MARK.items()
}
# C, Python, MATLAB, JavaScript, Microsoft's C library and spreadsheets each have their own spelling.
SPREADSHEET_ERROR = r"#(?:[A-Z/0]+[!?]|N/A|NV\b)"
_NOT_FINITE = re.compile(
    rf"[-+]?(?:nan(?:\(\w*\))?|inf(?:inity)?|∞|1[.,]#(?:INF|IND|[QS]NAN)0*)|{SPREADSHEET_ERROR}", re.IGNORECASE
)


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
    columns: dict[int, Array]


class Grid(Protocol):
    where: str
    names: tuple[str, ...]
    """The sheet's name, if any, and the file's. They may say what a carpet holds."""
    delimiter: str | None
    """None for a sheet."""
    surely_decimal_points: bool

    def rows(self, after: int = 0) -> Iterator[Row]:
        """The rows whose number is above `after`."""

    def batches(self, after: int, columns: Collection[int], width: int, mark: str) -> Iterator[Numbers | Iterator[Row]]:
        """Those rows by the thousand: as numbers, read quickly, or as rows if any needs a closer look."""

    def cells(self, places: Iterable[tuple[int, int]]) -> Iterator[Cell]:
        """The cell at each line and column."""

    def place(self, line: int, column: int | None = None) -> str: ...


class DecimalMark(NamedTuple):
    sign: str = "."
    shown_at: str = ""
    """The place of the cell that proves it."""


def _matches(cell: str) -> dict[str, re.Match[str]]:
    """The decimal marks with which the cell is a number."""
    if len(cell) > 400 or re.search("[²³¹⁰-⁹]", cell):
        return {}
    text = plain(cell)
    return {mark: found for mark, pattern in _WITH_MARK.items() if (found := pattern.fullmatch(text))}


def is_number(cell: Cell) -> bool:
    return not isinstance(cell, str) or bool(_matches(cell) or _NOT_FINITE.fullmatch(cell))


def unit_in(cell: Cell) -> str | None:
    """'kN' for '4 kN'."""
    return next((found["unit"] for found in _matches(cell).values()), None) if isinstance(cell, str) else None


def decimal_mark(grid: Grid, after: int, columns: Collection[int]) -> DecimalMark:
    """The mark of the first cell that can be read in one way only. 1,234 and 1.234 can be read in two."""
    if grid.surely_decimal_points:
        return DecimalMark()
    # Semicolons are the sign of a country where a point groups thousands.
    doubtful_marks = re.compile("[.,]" if grid.delimiter == ";" else ",")
    doubt = None
    for row in grid.rows(after):
        for column in () if row.comment else columns:
            cell = row.at(column)
            if isinstance(cell, str) and ("," in cell or "." in cell):
                marks = _matches(cell)
                if len(marks) == 1:
                    return DecimalMark(next(iter(marks)), grid.place(row.number, column))
                if marks and doubt is None and doubtful_marks.search(cell):
                    doubt = grid.place(row.number, column), cell
    if doubt:
        place, cell = doubt
        raise FileError(
            f"{place}: {quoted(cell)} may have decimals or grouped thousands, and no other number shows which. "
            f"Write {re.sub('[.,]', '', cell)} for thousands, or add a fourth decimal."
        )
    return DecimalMark()


def digits(cell: Cell, mark: DecimalMark) -> str:
    """'1234.50' for '1.234,50 N'. Empty if the cell is not a number in text."""
    found = _matches(cell).get(mark.sign) if isinstance(cell, str) else None
    return _digits(found, mark) if found else ""


def _digits(found: re.Match[str], mark: DecimalMark) -> str:
    return re.sub(f"[{_OTHER_MARK[mark.sign]} '’]", "", found["number"]).translate(str.maketrans(",dD", ".ee"))


def number(cell: Cell, mark: DecimalMark, unit: str | None = None) -> float:
    """The cell's value in `unit`: NaN if it is blank, infinite if it is not finite. Else ValueError says why not."""
    if not isinstance(cell, str):
        return cell / si_factor(unit, "1") if isinstance(cell, PerCent) and unit and si_unit(unit) == "1" else cell
    if not cell:
        return math.nan
    if mark.sign == "." and _SIMPLE.fullmatch(cell):
        return float(cell)
    if _NOT_FINITE.fullmatch(plain(cell)):
        return math.inf
    found = _matches(cell)
    if not found:
        raise ValueError(f"{quoted(cell)} is not a number.")
    if mark.sign not in found:
        other = f"{mark.shown_at or 'the table'} has a decimal {_MARK_NAMES[mark.sign]}"
        raise ValueError(f"{quoted(cell)} has a decimal {_MARK_NAMES[_OTHER_MARK[mark.sign]]}, but {other}.")
    value, own_unit = float(_digits(found[mark.sign], mark)), found[mark.sign]["unit"]
    if not own_unit or not unit:
        return value
    try:
        return value * (si_factor(own_unit, si_unit(unit)) / si_factor(unit, si_unit(unit)))
    except UnitError:
        raise ValueError(f"{quoted(cell)} is not a number in {unit}.") from None


class Body:
    """Reads the columns that have headings, and keeps count of the rows that it passes over."""

    def __init__(self, grid: Grid, headings: Mapping[int, Heading], width: int, mark: DecimalMark) -> None:
        self._grid, self._headings, self._width, self._mark = grid, headings, width, mark
        self._skipped: dict[str, list[int]] = {}

    def read(self, after: int) -> Numbers:
        pieces = [
            batch if isinstance(batch, Numbers) else self._cell_by_cell(batch)
            for batch in self._grid.batches(after, self._headings, self._width, self._mark.sign)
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

    def _cell_by_cell(self, rows: Iterable[Row]) -> Numbers:
        lines, values = [], []
        for row in rows:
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
