"""Reading and writing text with commas, semicolons, tabs, bars or spaces between its cells."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from mfref.arrays import Rows
from mfref.errors import FileError
from mfref.formats.tables import limits
from mfref.formats.tables.grid import SPREADSHEET_ERROR, Cell, Numbers, Row, row_of
from mfref.formats.tables.headings import mentioned
from mfref.formats.tables.names import ALIAS

SPACES = " "
_BATCH_LENGTH = 250_000
_COMMENT = re.compile(rf"^[ \t]*(?!{SPREADSHEET_ERROR})(?:[#%]|```)", re.MULTILINE)
_NUMBERS_ONLY = re.compile(r"[-+−0-9.eEdD,;|\s]+")
_NO_DELIMITERS = re.compile(r'(?<![^,;|\s])"[^"]*"|(?<=[,;|])\t+')  # quoted text and padding
_EXCEL_HINT = re.compile(r'"?sep=([,;\t| ])"?[,; \t]*(?=\n)', re.IGNORECASE)
# Between spaces, 'slip angle [deg]' is still one cell.
_WORD = re.compile(
    rf'"[^"]{{0,200}}"|(?:(?:{ALIAS})(?![^\s\[(（])|[^\s\[(（]+)(?: ?[\[(（][^\])）]{{0,48}}[\])）])?(?!\S)|\S+',
    re.IGNORECASE,
)
_BATCH_ROWS = 16_384


def with_line_feeds(text: str, name: str) -> str:
    """The text with one kind of line end, refused if it has too many lines."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    limits.enforce(text.count("\n"), limits.ROWS, "lines", name)
    return text


class Delimited:
    """A Grid over text."""

    def __init__(self, text: str, name: str) -> None:
        self.where = name
        self.names: tuple[str, ...] = (name,)
        self._text = with_line_feeds(text, name).rstrip("\x1a")  # DOS marked the end of a file
        hint = _EXCEL_HINT.match(self._text)
        self._start = hint.end() if hint else 0
        self.delimiter: str | None = hint[1] if hint else self._sniffed()
        commas_in_cells = ('"' if self.delimiter == "," else ",") in self._text
        self.surely_decimal_points = self.delimiter != ";" and not commas_in_cells

    def place(self, line: int, column: int | None = None) -> str:
        return f"{self.where} line {line}"

    @cached_property
    def _line_ends(self) -> Rows:
        """Where each line ends, by its number."""
        ends = [np.array([-1])]
        for start in range(0, len(self._text), _BATCH_LENGTH):
            one_byte_each = self._text[start : start + _BATCH_LENGTH].encode("latin-1", "replace")
            ends.append(start + np.flatnonzero(np.frombuffer(one_byte_each, np.uint8) == ord("\n")))
        return np.concatenate([*ends, [len(self._text)]])

    def cells(self, places: Iterable[tuple[int, int]]) -> Iterator[Cell]:
        ends = self._line_ends
        for number, column in places:
            lines = ((at, self._text[ends[at - 1] + 1 : ends[at]]) for at in range(number, len(ends)))
            yield Row(number, self._split(*next(lines), lines)).at(column)

    def rows(self, after: int = 0) -> Iterator[Row]:
        return (row for piece in self._pieces(after) for row in self._rows(*piece))

    def batches(self, after: int, columns: Collection[int], width: int, mark: str) -> Iterator[Numbers | Iterator[Row]]:
        return (self._numbers(*piece, columns, width, mark) or self._rows(*piece) for piece in self._pieces(after))

    def _split(self, number: int, line: str, following: Iterator[tuple[int, str]]) -> list[Cell]:
        delimiter = self.delimiter or SPACES
        if delimiter == SPACES:
            return [word.strip('"') for word in _WORD.findall(line)]
        if '"' not in line:
            return [cell.strip() for cell in line.split(delimiter)]

        def record() -> Iterator[str]:
            yield line
            for _, more in following:  # the reader asks for more only inside quotes
                if more.partition('"')[0].count(delimiter) >= max(line.count(delimiter), 1):
                    raise csv.Error("a quotation mark is not closed, and would swallow the next row")
                yield " " + more

        try:
            return [cell.strip() for cell in next(csv.reader(record(), delimiter=delimiter, skipinitialspace=True))]
        except csv.Error as error:
            raise FileError(f"{self.place(number)}: {error}. Correct that line.") from None

    def _pieces(self, after: int) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first."""
        start, first = self._start, 1
        while start < len(self._text):
            end = self._line_end(start + _BATCH_LENGTH)
            quotes = self._text.count('"', start, end)
            for _ in range(50):  # a quoted cell may hold line ends; a lone inch mark never closes
                if quotes % 2:
                    last, end = end, self._line_end(end + 1)
                    quotes += self._text.count('"', last, end)
            piece = self._text[start:end]
            count, unwanted = piece.count("\n") + 1, max(after + 1 - first, 0)
            if unwanted < count:
                yield first + unwanted, piece.split("\n", unwanted)[-1]
            start, first = end + 1, first + count

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        end = len(self._text) if end < 0 else end
        limits.enforce(end - position, limits.LINE_LENGTH, "characters in a line", self.where)
        return end

    def _sniffed(self) -> str:
        lines = (line for _, piece in self._pieces(0) for line in piece.split("\n"))
        kept = [line[:2000] for line in islice(lines, 600) if re.search(r"\w", line) and not _COMMENT.match(line)]
        # A title need not be delimited as the table is, so the sample is the last line with names and a few below.
        named = [i for i, line in enumerate(kept) if not _NUMBERS_ONLY.fullmatch(line) and mentioned(line)]
        text = _NO_DELIMITERS.sub("0", "\n".join(kept[named[-1] :][:6] if named else kept[-6:]))
        sample = list(map(_without_decimal_commas, text.split("\n")))
        best = max(";\t|,", key=lambda sign: (sum(sign in line for line in sample), "".join(sample).count(sign)))
        return best if 2 * sum(best in line for line in sample) > len(sample) else SPACES

    def _rows(self, first: int, text: str) -> Iterator[Row]:
        lines = enumerate(text.split("\n"), first)
        for number, line in lines:
            if line and not line.isspace():
                comment = bool(_COMMENT.match(line))
                row = row_of(number, self._split(number, line, iter(()) if comment else lines), comment)
                limits.enforce(len(row.cells), limits.COLUMNS, "columns", self.where)
                if row.cells:
                    yield row

    def _numbers(self, first: int, text: str, columns: Collection[int], width: int, mark: str) -> Numbers | None:
        delimiter = self.delimiter or SPACES
        if not text.strip() or (any(sign in text for sign in "#%`") and _COMMENT.search(text)):
            return None
        if mark == ",":
            if delimiter == "," or "." in text:
                return None
            text = text.replace(",", ".")
        lines = text.split("\n")
        numbers = np.arange(first, first + len(lines))
        if "" in lines:
            numbers, lines = numbers[np.fromiter(map(bool, lines), bool)], list(filter(None, lines))
        spare = int(delimiter != SPACES and lines[0].endswith(delimiter) and lines[0].count(delimiter) == width)
        # With a field for every cell, the parser checks the width of each row.
        fields = np.dtype([(str(i), "f8" if i in columns else "U1") for i in range(width + spare)])
        try:
            table = np.loadtxt(
                lines, fields, comments=None, delimiter=delimiter.strip(" ") or None, quotechar='"', ndmin=1
            )
        except ValueError:
            return None
        if len(table) != len(lines) or (spare and (table[str(width)] != "").any()):
            return None
        return Numbers(numbers, {i: np.where(np.isnan(table[str(i)]), np.inf, table[str(i)]) for i in columns})


def _without_decimal_commas(line: str) -> str:
    parted_otherwise = _NUMBERS_ONLY.fullmatch(line) and re.search(r"[0-9][ ;\t|]+[-+−0-9]", line)
    return re.sub(r"(?<=[0-9]),(?=[0-9])", "", line) if parted_otherwise else line


def write_table(file: BinaryIO, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> None:
    """Write CSV that reads back to the same doubles.

    The columns are broadcast and flattened under `name [unit]` headers. What is not finite is left blank.
    """
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(f"{name} [{units[name]}]" for name in columns)
    arrays = np.broadcast_arrays(*columns.values())
    file.write(header.getvalue().encode())
    for start in range(0, arrays[0].size if arrays else 0, _BATCH_ROWS):
        rows = np.column_stack([array.flat[start : start + _BATCH_ROWS] for array in arrays]).astype(float)
        # Printing is the whole cost, and orjson prints the shortest exact digits ten times faster than repr.
        nested = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)
        file.write(nested[2:-2].replace(b"],[", b"\n").replace(b"null", b"") + b"\n")
