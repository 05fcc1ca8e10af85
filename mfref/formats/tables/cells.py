"""Numbers as cells hold them: with a decimal point or comma, grouped thousands, perhaps a unit."""

import math
import re
from collections.abc import Collection
from typing import NamedTuple

from mfref.errors import FileError, UnitError, quoted
from mfref.formats.tables.grid import Cell, Grid, PerCent, rows
from mfref.units.text import plain, si_unit, size_of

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
    for row in rows(grid, after):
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
        return cell / size_of(unit, "1") if isinstance(cell, PerCent) and unit and si_unit(unit) == "1" else cell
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
        return value * (size_of(own_unit, si_unit(unit)) / size_of(unit, si_unit(unit)))
    except UnitError:
        raise ValueError(f"{quoted(cell)} is not a number in {unit}.") from None
