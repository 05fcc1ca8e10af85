"""The tyre carpets in a CarSim .par file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import limits
from mfref.formats.tables.assembly import assemble
from mfref.formats.tables.carpet import block_of
from mfref.formats.tables.delimited import with_line_feeds
from mfref.formats.tables.grid import DecimalMark, digits
from mfref.formats.tables.headings import Heading, Request, settled
from mfref.formats.tables.table import Block, Column, Note, Table
from mfref.models.curves import CURVE_OF, CURVES
from mfref.units.text import parse_number, si_factor, si_unit
from mfref.words import quoted

_SLIPS = {curve.combined.name: curve.slip.name for curve in CURVES}
_UNITS = {"Fz": "N", "kappa": "1", "alpha": "deg", "Fx": "N", "Fy": "N", "Mz": "N*m"}
_STATEMENT = re.compile(
    r"^[ \t]*(?:(?P<index>IAXLE|ISIDE|ITIRE)|(?:(?P<input>KAPPA|ALPHA|FZ)_(?P<change>START|SCALE)_)?"
    r"(?P<output>FX|FY|MZ)_TIRE(?:_(?P<part>CARPET|GAIN|OFFSET))?)\b"
    r"(?:[ \t]*\((?P<wheel>[0-9, ]{1,20})\))?[ \t=]*(?P<rest>[^!\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_CARPET = re.compile(r"^[ \t]*(?:FX|FY|MZ)_TIRE_CARPET\b", re.IGNORECASE | re.MULTILINE)
_END = re.compile(r"^[ \t]*ENDTABLE\b", re.IGNORECASE | re.MULTILINE)


@dataclass
class _Function:
    """One output of one wheel. Two are equal if they give the same numbers."""

    rows: list[list[float]] = field(default_factory=list)
    changes: dict[tuple[str, str], float] = field(default_factory=dict)
    """For instance ('Fz', 'gain'): only those that change anything."""
    lines: list[int] = field(default_factory=list, compare=False)
    texts: list[list[str]] = field(default_factory=list, compare=False)


def has_carpets(text: str) -> bool:
    return bool(_CARPET.search(text[:1_000_000].replace("\r", "\n")))


def read(text: str, name: str, request: Request) -> Table:
    functions = _functions(with_line_feeds(text, name), name)
    blocks, notes = [], []
    for output in _SLIPS:
        wheels = {wheel: each for (owner, wheel), each in functions.items() if owner == output and each.rows}
        if request.wheel in wheels:
            wheels = {request.wheel: wheels[request.wheel]}
        elif request.wheel and wheels:
            raise UsageError(
                f"{name} has no {output} carpet for wheel {request.wheel}, only for {' and '.join(wheels)}."
            )
        if not wheels:
            continue
        (wheel, function), *others = wheels.items()
        for other_wheel, other in others:
            if other != function:
                raise UsageError(
                    f"{name} has different {output} carpets for wheels ({wheel}) at line {function.lines[0]} and "
                    f"({other_wheel}) at line {other.lines[0]}. Keep one tyre in the file, or choose with "
                    f'--wheel {other_wheel} (in Python, wheel="{other_wheel}").'
                )
        blocks.append(_block(function, output, name, request))
        if function.changes:
            notes.append(f"{name}: applied the gain, offset, start and scale keywords to the {output} carpet.")
    if not blocks:
        raise FileError(f"{name} has no FX_TIRE_CARPET, FY_TIRE_CARPET or MZ_TIRE_CARPET. Use the run's echo file.")
    table = assemble(name, blocks, request, notes)
    signed = f"{name} has negative slip or force, so its signs are kept as written."
    return as_unsigned_carpet(table) or replace(table, notes=(*table.notes, signed))


def _functions(text: str, name: str) -> dict[tuple[str, str], _Function]:
    """By output and wheel. As in CarSim, a later statement replaces an earlier one."""
    functions: dict[tuple[str, str], _Function] = {}
    indices: dict[str, str] = {}
    line, counted = 1, 0
    for statement in _STATEMENT.finditer(text):
        line, counted = line + text.count("\n", counted, statement.start()), statement.start()
        if statement["index"]:
            indices[statement["index"].upper()] = statement["rest"].strip()[:5]
            continue
        current = f"{indices.get('IAXLE', 1)},{indices.get('ISIDE', 1)}"
        if indices.get("ITIRE", "1") != "1":
            current += f",{indices['ITIRE']}"
        output, wheel = statement["output"].capitalize(), (statement["wheel"] or current).replace(" ", "")
        function = functions.setdefault((output, wheel), _Function())
        keyword = (statement["change"] or statement["part"] or "").upper()
        if keyword == "CARPET":
            function.lines, function.texts, function.rows = _carpet(text, statement.end(), line, name)
        elif keyword:
            quantity = {"KAPPA": "kappa", "ALPHA": "alpha", "FZ": "Fz"}.get((statement["input"] or "").upper(), output)
            # The table is looked up at (x - START)/SCALE, so its own x stands for x*SCALE + START.
            change, neutral = ("gain", 1) if keyword in ("GAIN", "SCALE") else ("offset", 0)
            function.changes[quantity, change] = _value(statement["rest"], quantity, change, f"{name} line {line}")
            if function.changes[quantity, change] == neutral:
                del function.changes[quantity, change]
    return functions


def _value(text: str, quantity: str, change: str, where: str) -> float:
    number, _, unit = (part.strip() for part in text.partition(";"))
    si = si_unit(_UNITS[quantity])
    try:
        size = si_factor(unit, si) / si_factor(_UNITS[quantity], si) if unit and change == "offset" else 1
        return parse_number(number) * size
    except UnitError as error:
        raise FileError(f"{where}: {error} Use the run's echo file, where formulas are worked out.") from None


def _carpet(text: str, start: int, line: int, name: str) -> tuple[list[int], list[list[str]], list[list[float]]]:
    """The numbers of the lines up to ENDTABLE, and their rows as text and as numbers."""
    end = _END.search(text, start)
    if end is None:
        raise FileError(f"{name} line {line}: the carpet has no ENDTABLE. The file may be cut short.")
    lines, texts, rows = [], [], []
    for number, cells in _rows(text[start : end.start()], line):
        where = f"{name} line {number}"
        limits.enforce(len(cells), limits.COLUMNS, "columns", where)
        try:
            rows.append([parse_number(cell) for cell in cells])
        except UnitError as error:
            raise FileError(f"{where}: {error} A carpet holds only numbers, up to its ENDTABLE.") from None
        if len(cells) != len(rows[0]):
            shown = quoted(", ".join(cells))
            raise FileError(f"{where}: {shown} has {len(cells)} numbers, but the row of loads has {len(rows[0])}.")
        lines.append(number)
        texts.append(cells)
    if len(rows) < 2 or len(rows[0]) < 2:
        raise FileError(f"{name} line {line}: the carpet needs a row of loads and at least one row of slip.")
    return lines, texts, rows


def _rows(text: str, first: int) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), first):
        if cells := re.split("[!#]", line, maxsplit=1)[0].replace(",", " ").split():
            yield number, cells


def _block(function: _Function, output: str, name: str, request: Request) -> Block:
    numbers, where = np.array(function.rows), f"{name} line {function.lines[0]}"
    slips, loads, cells = (
        Column(
            values,
            settled(Heading(quantity, _UNITS[quantity], quantity), request, where).unit,
            function.changes.get((quantity, "gain"), 1),
            function.changes.get((quantity, "offset"), 0),
        )
        for quantity, values in ((_SLIPS[output], numbers[1:, 0]), ("Fz", numbers[0, 1:]), (output, numbers[1:, 1:]))
    )
    return block_of(
        where,
        (output, _SLIPS[output]),
        slips,
        loads,
        cells,
        lambda row, _: f"{name} line {function.lines[row]}",
        lambda places: [digits(function.texts[row][column], DecimalMark()) for row, column in places],
    )


def as_unsigned_carpet(table: Table) -> Table | None:
    """The table in ISO axes, if its carpets give only sizes at positive slip, as CarSim's do. Otherwise None."""
    if table.axes is not None or not table.blocks or not all(map(_is_unsigned, table.blocks)):
        return None
    note = (
        f"{table.name} has only positive slip and carries no signs. In ISO axes, Fx is taken as driving, "
        "Fy as negative at positive alpha, and Mz as written."
    )
    columns = {
        name: values * (CURVE_OF[name].iso_sign if name in CURVE_OF else 1) for name, values in table.columns.items()
    }
    return replace(table, columns=columns, axes="iso", notes=(*table.notes, Note(note, "unsigned")))


def _is_unsigned(block: Block) -> bool:
    if block.carpet is None or block.carpet.output not in CURVE_OF or block.carpet.slip == "gamma":
        return False
    loads, slips, cells = (block.columns[name].values for name in ("Fz", block.carpet.slip, block.carpet.output))
    if (slips < 0).any() or (loads < 0).any() or not slips.any():
        return False
    # The aligning moment changes sign at large slip.
    telling = cells[slips == slips[slips > 0].min() if block.carpet.output.startswith("Mz") else slips > 0]
    return bool((telling > 0).any() and not (telling < 0).any())
