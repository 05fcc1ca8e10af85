"""A table in SI, and the blocks of the file that it came from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array, Mask, Rows
from mfref.errors import FileError
from mfref.formats.tables.names import channel_name, key
from mfref.formats.tables.rounding import printing_error, written_error
from mfref.units.text import si_factor, si_unit
from mfref.words import quoted


class Note(str):
    """A remark with its kind, so that a report can pick it out, or count it where many files give it."""

    kind: str

    def __new__(cls, text: str, kind: str = "") -> Note:
        note = super().__new__(cls, text)
        note.kind = kind
        return note


class Column(NamedTuple):
    """Numbers as written: NaN for a blank cell, infinite for one that is not finite."""

    values: Array
    unit: str | None
    gain: float = 1.0
    offset: float = 0.0

    @property
    def si_factor(self) -> float:
        assert self.unit is not None
        return si_factor(self.unit, si_unit(self.unit))

    def in_si(self) -> Array:
        if (self.gain, self.offset, self.si_factor) == (1, 0, 1):
            return self.values
        with np.errstate(over="ignore", invalid="ignore"):
            return (self.values * self.gain + self.offset) * self.si_factor


class Channel(NamedTuple):
    """A column that is neither an input nor a force, such as time or a temperature."""

    label: str
    unit: str | None
    read: Callable[[], Array | NDArray[np.str_]]
    """Gives its numbers in that unit, or its texts if they are not numbers."""


class Header(NamedTuple):
    """What a header tells beside its known columns."""

    ignored: Sequence[tuple[str, str | None]] = ()
    """The text and unit of each column that was not read."""
    consortium: bool = False
    """Whether the names are the Tire Test Consortium's."""
    sae: bool = False
    """Whether the format itself says that the axes are SAE."""


class CarpetShape(NamedTuple):
    output: str
    slip: str
    width: int
    """How many loads there are. The cells of one slip follow each other."""


@dataclass(frozen=True, eq=False)
class Block:
    """Rows that share their columns: a CSV file, a sheet or one carpet."""

    where: str
    length: int
    columns: Mapping[str, Column]
    place: Callable[[int, str | None], str]
    """Where the file has a row, or one quantity of that row."""
    notes: Sequence[str] = ()
    carpet: CarpetShape | None = None
    written: Callable[[str, Sequence[int]], list[str]] | None = None
    """The digits of one quantity in some rows, looked up in the text only when they are asked for."""
    sheet: str = ""
    header: Header = field(default_factory=Header)
    channels: Sequence[Channel] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """Equally long columns in SI. NaN in an output means that the row does not give it."""

    name: str
    columns: Mapping[str, Array]
    units: Mapping[str, str]
    """As the file stated them."""
    axes: str | None = None
    """'iso' if the format defines its signs and they were converted; None if the numbers are as written."""
    notes: tuple[str, ...] = ()
    blocks: tuple[Block, ...] = field(default=(), repr=False)
    dimensions: Mapping[str, float] = field(default_factory=dict)
    """What the file says of the tyre's size, in SI and by .tir key."""
    kept: Rows | None = field(default=None, repr=False)
    """Which of the blocks' rows these are, if not all."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def cut(self, rows: Mask) -> Table:
        kept = np.flatnonzero(rows) if self.kept is None else self.kept[rows]
        return replace(self, columns={name: values[rows] for name, values in self.columns.items()}, kept=kept)

    @property
    def labels(self) -> list[str]:
        """Of the channels."""
        return list(dict.fromkeys(channel.label for block in self.blocks for channel in block.channels))

    def channel(self, label: str) -> Channel | None:
        """By its label in any letter case or, for time and the radii, by any of their names. Every block needs it."""
        found = []
        for block in self.blocks:
            exact = [each for each in block.channels if key(each.label) == key(label)]
            alike = [each for each in block.channels if channel_name(each.label) == (channel_name(label) or "")]
            if len(exact or alike) > 1:
                raise FileError(f"{block.where} has several columns for {quoted(label)}. Rename all but one.")
            found += exact or alike
        if not found or len(found) < len(self.blocks):
            return None
        if len({each.unit for each in found}) > 1:
            raise FileError(f"{self.name} gives {quoted(label)} in several units. Use one.")
        rows = slice(None) if self.kept is None else self.kept
        return found[0]._replace(read=lambda: cast(Array, np.concatenate([each.read() for each in found])[rows]))

    def place(self, row: int) -> str:
        """Where a row, counted from 0, stands in the file."""
        row = row if self.kept is None else self.kept[row]
        for rows, block in self.spans():
            if rows.start <= row < rows.stop:
                return block.place(int(row) - rows.start, None)
        return f"{self.name} row {row + 1}"

    def rounding(self, name: str) -> Array:
        """For each value, in SI, the largest error that printing can have caused. An exact grid gets one too."""
        errors = np.zeros(sum(block.length for block in self.blocks) or len(self))
        for rows, block in self.spans():
            if column := block.columns.get(name):
                values, written = column.values, block.written
                error = written_error(values, partial(written, name)) if written else printing_error(values)
                errors[rows] = error * abs(column.gain) * column.si_factor
        return errors if self.kept is None or not self.blocks else errors[self.kept]

    def spans(self) -> Iterator[tuple[slice, Block]]:
        """Each block with the rows that it gave."""
        start = 0
        for block in self.blocks:
            yield slice(start, start + block.length), block
            start += block.length
