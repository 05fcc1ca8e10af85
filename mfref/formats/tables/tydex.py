"""TYDEX, the tyre industry's exchange format. Its signs are ISO's, but it may give moments about the wheel centre."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array
from mfref.errors import FileError, UnitError
from mfref.formats.tables import limits
from mfref.formats.tables.assembly import assemble
from mfref.formats.tables.delimited import with_line_feeds
from mfref.formats.tables.grid import is_number
from mfref.formats.tables.headings import Heading, Request, settled
from mfref.formats.tables.table import Block, Channel, Column, Note, Table
from mfref.models.common import FORCES
from mfref.units.text import parse_number, si_factor
from mfref.words import quoted

_SIGNATURE = re.compile(r"^[ \t]*\*\*(HEADER|MEASURCHANNELS)\b", re.MULTILINE | re.IGNORECASE)
_INPUTS = {"kappa": "LONGSLIP", "alpha": "SLIPANGL", "gamma": "INCLANGL", "Vx": "LONGVEL TRAJVELW", "p": "INFLPRES"}
_LOADS = ("Fz", *(term.name for term in FORCES))
# W is at the contact point. H is at the wheel centre and parallel to it, and C leans with the wheel.
_FRAMES = ("W", "", "H", "C")
_DIMENSIONS = {
    "OVALLDIA": ("UNLOADED_RADIUS", "m", 0.5),
    "RIMDIAME": ("RIM_RADIUS", "m", 0.5),
    "NOMWIDTH": ("WIDTH", "m", 1),
    "ASPRATIO": ("ASPECT_RATIO", "1", 1),
}
# Counted from 0, the unit starts in column 40 and the values in 50, but files drift by a few.
_UNIT_COLUMN, _VALUE_COLUMN, _DRIFT, _FIELD = 40, 50, 3, 10

_Line = tuple[int, str]


class _Entry(NamedTuple):
    """A line of CONSTANTS or MEASURCHANNELS."""

    where: str
    key: str
    unit: str | None
    values: list[str]

    def numbers(self, most: int) -> list[float]:
        if len(self.values) > most:
            raise FileError(f"{self.where}: {self.key} has {len(self.values)} values, and takes at most {most}.")
        try:
            return list(map(parse_number, self.values))
        except UnitError as error:
            raise FileError(f"{self.where}, {self.key}: {error}") from None

    def si_factor(self, si: str) -> float:
        try:
            return si_factor(self.unit or "", si)
        except UnitError as error:
            raise UnitError(f"{self.where}, {self.key}: {error}") from None


def is_tydex(text: str) -> bool:
    return bool(_SIGNATURE.search(text, 0, limits.LINE_LENGTH))


def read(text: str, name: str, request: Request) -> Table:
    """Each pair of MEASURCHANNELS and MEASURDATA is a block. A constant holds until it is given again."""
    constants: dict[str, _Entry] = {}
    channels: list[_Entry] = []
    found = []
    for section, lines in _sections(with_line_feeds(text, name), name):
        if section.startswith("CONSTANTS"):
            entries = [entry for line in lines if (entry := _entry(name, line)).values]
            _refuse_repeats([entry for entry in entries if is_number(entry.values[0])])
            constants = constants | {entry.key: entry for entry in entries}
        elif section.startswith("MEASURCHANNELS"):
            limits.enforce(len(lines), limits.COLUMNS, "channels", name)
            _refuse_repeats(channels := [_entry(name, line) for line in lines])
        elif section.startswith("MEASURDATA") and lines:
            if not channels:
                raise FileError(f"{name} line {lines[0][0]}: no **MEASURCHANNELS says what these numbers are.")
            found.append((constants, channels, lines))
            limits.enforce(len(found), limits.BLOCKS, "sections of data", name)
    if not found:
        raise FileError(f"{name} is a TYDEX file with no rows under **MEASURDATA.")
    # Constants may also follow the only table.
    blocks = [
        _Part(name, constants if len(found) == 1 else own, keys, rows, request).block() for own, keys, rows in found
    ]
    dimensions = {}
    for key, (meaning, si, share) in _DIMENSIONS.items():
        with suppress(KeyError, FileError, UnitError):  # a size may be text, and the data does not need it
            dimensions[meaning] = constants[key].numbers(1)[0] * constants[key].si_factor(si) * share
    return replace(assemble(name, blocks, request), axes="iso", dimensions=dimensions)


def _sections(text: str, name: str) -> Iterator[tuple[str, list[_Line]]]:
    section, lines = "", list[_Line]()
    for number, line in enumerate(text.split("\n"), 1):
        limits.enforce(len(line), limits.LINE_LENGTH, "characters in a line", name)
        if (stripped := line.strip("\x1a").strip()).startswith("**"):
            yield section, lines
            section, lines = stripped[2:].strip().upper(), []
        elif stripped and not stripped.startswith("!"):
            lines.append((number, line))
    yield section, lines


def _entry(name: str, line: _Line) -> _Entry:
    first, *words = re.finditer(r"\S+", line[1])
    key, texts, starts = first[0], [word[0] for word in words], [word.start() for word in words]
    if not key.isprintable():  # it would pass for an unknown key, and its value would be lost
        raise FileError(f"{name} line {line[0]}: the key {quoted(key)} holds a control character. Remove that.")
    cut = len(texts)
    if in_columns := "\t" not in line[1] and "  " in line[1].strip() and len(line[1]) > _UNIT_COLUMN - _DRIFT:
        while cut and starts[cut - 1] >= _VALUE_COLUMN - _DRIFT * is_number(texts[cut - 1]):
            cut -= 1
    else:
        while cut and is_number(texts[cut - 1]):
            cut -= 1
    unit = texts[cut - 1] if cut and (not in_columns or starts[cut - 1] >= _UNIT_COLUMN - _DRIFT) else None
    if unit and cut > 1 and texts[cut - 2] in ("deg", "N"):
        unit = f"{texts[cut - 2]} {unit}"
    return _Entry(f"{name} line {line[0]}", key.upper(), unit, texts[cut:])


def _refuse_repeats(entries: list[_Entry]) -> None:
    first: dict[str, _Entry] = {}
    for entry in entries:
        if first.setdefault(entry.key, entry) is not entry:
            raise FileError(f"{entry.where} gives {quoted(entry.key)} again. Keep one.")


def _numbers(name: str, lines: list[_Line], width: int) -> Array:
    with suppress(ValueError):
        if (table := np.loadtxt([text for _, text in lines], comments=None, ndmin=2)).shape == (len(lines), width):
            return np.where(np.isnan(table), np.inf, table)
    rows = []
    for number, text in lines:
        cells = text.split()
        if len(cells) < width and len(text.rstrip()) == _FIELD * width:  # numbers that fill their fields touch
            cells = [text[start : start + _FIELD] for start in range(0, _FIELD * width, _FIELD)]
        if len(cells) != width:
            raise FileError(
                f"{name} line {number} has {len(cells)} numbers for {width} channels. Correct or remove it."
            )
        rows.append(_Entry(f"{name} line {number}", "MEASURDATA", None, cells).numbers(width))
    return np.array(rows)


class _Part:
    """One table of the file. A quantity is a channel or else a constant."""

    def __init__(
        self, name: str, constants: Mapping[str, _Entry], channels: list[_Entry], lines: list[_Line], request: Request
    ) -> None:
        self.name, self.request, self.lines = name, request, [number for number, _ in lines]
        self.where = f"{name} from line {self.lines[0]}"
        self.entries = {**constants, **{entry.key: entry for entry in channels}}
        self.stored = dict(zip((entry.key for entry in channels), _numbers(name, lines, len(channels)).T, strict=True))

    def column(self, key: str) -> Column:
        entry = self.entries[key]
        if key not in self.stored:
            return Column(np.full(len(self.lines), entry.numbers(1)[0]), entry.unit)
        factor, before, after, *_ = *(entry.numbers(3) or [1.0]), 0.0, 0.0
        if not factor:
            raise FileError(f"{entry.where}: the factor of {key} is 0. The numbers are the factor and two offsets.")
        return Column(self.stored[key], entry.unit, factor, factor * before + after)

    def physical(self, key: str) -> Array:
        return self.column(key)._replace(unit="1").in_si()

    def block(self) -> Block:
        wanted = {name: keys.split() for name, keys in _INPUTS.items()}
        wanted |= {name: [name.upper() + frame for frame in _FRAMES] for name in _LOADS}
        keys = {name: key for name in wanted for key in reversed(wanted[name]) if key in self.entries}
        if not keys.keys() & _LOADS:
            raise FileError(f"{self.where} has no force or moment that mfref knows, such as FZW, FYW or MZW.")
        columns = {}
        for name, key in keys.items():
            heading = settled(Heading(name, self.entries[key].unit, key), self.request, self.entries[key].where)
            columns[name] = self.column(key)._replace(unit=heading.unit)
        moved = {}
        if all(column.unit for column in columns.values()):  # otherwise `assemble` asks for the unit
            with np.errstate(all="ignore"):
                moved = self._at_contact(keys, {name: column.in_si() for name, column in columns.items()})
        columns |= {name: Column(values, self.request.si[name]) for name, values in moved.items()}
        others = [key for key in self.stored if key not in keys.values()]
        channels = [Channel(key, self.entries[key].unit, lambda key=key: self.physical(key)) for key in others]  # type: ignore[misc]
        if "DSTGRWHC" in self.entries or {"OVALLDIA", "TYREDEFW"} <= self.entries.keys():
            channels.append(
                Channel(
                    "Rl",
                    "m",
                    lambda: self._radius(np.cos(columns["gamma"].in_si()) if "gamma" in columns else 1.0, "Rl"),
                )
            )
        notes = [
            Note(f"{self.where}: moved {', '.join(keys[name] for name in moved)} to the contact point.", "frame")
        ] * bool(moved)
        notes += [Note(f"{self.where}: ignored the channels {', '.join(others)}.", " ".join(others))] * bool(others)
        lines = self.lines
        return Block(
            self.where, len(lines), columns, lambda row, _: f"{self.name} line {lines[row]}", notes, channels=channels
        )

    def _radius(self, cos: Array | float, wanted_by: str) -> Array:
        def length(key: str) -> Array:
            return self.physical(key) * self.entries[key].si_factor("m")

        if "DSTGRWHC" in self.entries:
            return length("DSTGRWHC") / cos
        if {"OVALLDIA", "TYREDEFW"} <= self.entries.keys():
            return length("OVALLDIA") / 2 - length("TYREDEFW")
        raise FileError(
            f"{self.where}: {wanted_by} is about the wheel centre, and moving it to the contact point needs the loaded "
            "radius. Add the height of the wheel centre, DSTGRWHC, as a channel or a constant."
        )

    def _at_contact(self, keys: Mapping[str, str], si: dict[str, Array]) -> dict[str, Array]:
        """The forces and moments that are not the same in the frame W as in their own."""
        gamma = si.get("gamma", np.full(len(self.lines), self.request.constants.get("gamma", 0.0)))
        sin, cos, moved = np.sin(gamma), np.cos(gamma), dict[str, Array]()

        def needed(name: str, wanted_by: str) -> Array:
            if name not in si:
                raise FileError(f"{self.where}: moving {wanted_by} to the contact point needs {name} too. Add it.")
            return moved.get(name, si[name])

        for y, z in (("Fy", "Fz"), ("My", "Mz")):
            leaning = [name for name in (y, z) if keys.get(name, "").endswith("C") and gamma.any()]
            if len(leaning) == 2:
                moved |= {y: si[y] * cos - si[z] * sin, z: si[y] * sin + si[z] * cos}
            elif leaning:
                (name,), other = leaning, z if leaning == [y] else y
                if y == "My" and not keys.get(other, "").endswith("H"):
                    raise FileError(
                        f"{self.where}: {keys[name]} leans with the wheel. Add {other.upper()}C to turn it."
                    )
                moved[name] = (si[name] + needed(other, keys[name]) * sin * (1 if name == z else -1)) / cos
        for name, key in keys.items():
            if name.startswith("M") and key.endswith(("H", "C")):
                if name == "Mx":
                    force = -needed("Fy", key) * cos - needed("Fz", key) * sin
                elif name == "My":
                    force = needed("Fx", key) * cos
                else:  # a wheel that rolls freely has next to no Fx
                    force = needed("Fx", key) * sin if "Fx" in si or np.any(si.get("kappa", 0) * sin) else 0 * sin
                if force.any():
                    moved[name] = needed(name, key) + self._radius(cos, key) * force
        return moved
