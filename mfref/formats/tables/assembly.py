"""From blocks of numbers as written, and the inputs in the names of files and sheets, to one table in SI."""

import re
from collections.abc import Container, Sequence
from pathlib import PurePath

import numpy as np

from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import limits
from mfref.formats.tables.headings import Heading, Request, is_unit, settled
from mfref.formats.tables.names import ALIAS, INPUTS, SLIPS, canonical
from mfref.formats.tables.table import Block, Table, Values
from mfref.units.text import example_unit, kind_of, plain, size_of

_LIKELY_UNITS = {"1": ("1", "%"), "N": ("N", "kN"), "rad": ("deg", "rad")}
_PART = re.compile(
    rf"(?<![^\W_])(?P<label>{ALIAS})(?P<gap>[=_ ]?)(?P<number>[-+]?[0-9]{{1,9}}(?:[.p][0-9]+)?)"
    r"(?P<unit>[^\W\d_]+|[%°])?(?=[_ ]|-[a-z]|$)",
    re.IGNORECASE,
)


def assemble(name: str, blocks: Sequence[Block], request: Request, notes: Sequence[str] = ()) -> Table:
    """The blocks one below another, with the constants from the options and the file's name."""
    length = sum(block.length for block in blocks)
    limits.enforce(length, limits.ROWS, "rows", name)
    if not length:
        raise FileError(f"{name} has no rows of numbers.")
    units = {column: values.unit for block in reversed(blocks) for column, values in block.columns.items()}
    for column in request.constants:
        if column in units:
            raise UsageError(f"{name} has its own {column}, so it cannot also be given as a constant (--{column}).")
    named = _in_name(name, request, known={*units, *request.constants})
    _demand_units(
        name,
        {column for block in blocks for column, values in block.columns.items() if values.unit is None},
        {column for column, (_, unit) in named.items() if unit is None},
        request,
    )

    notes = [*notes, *(note for block in blocks for note in block.notes)]
    columns = {column: _stacked(column, blocks, request, notes) for column in request.si if column in units}
    for column, (value, unit) in named.items():
        columns[column], units[column] = np.full(length, value * size_of(unit or "", request.si[column])), unit
        notes.append(f"{name}: took {column} = {value:g} [{unit}] from the file's name.")
    for column, value in request.constants.items():
        columns[column], units[column] = np.full(length, float(value)), request.si[column]
    columns = {column: columns[column] for column in request.si if column in columns}
    return Table(name, columns, {column: str(units[column]) for column in columns}, None, tuple(notes), tuple(blocks))


def _demand_units(name: str, in_table: set[str], in_name: set[str], request: Request) -> None:
    missing = {column: si for column, si in request.si.items() if column in in_table | in_name}
    if not missing:
        return
    likely = {column: _LIKELY_UNITS.get(si, (example_unit(si),)) for column, si in missing.items()}
    faults = "".join(
        f"\n  {column}{' (in the name of the file)' * (column in in_name)} is {kind_of(si)}: add "
        + " or ".join(f"--unit {column}={unit}" for unit in likely[column])
        for column, si in missing.items()
    )
    python = ", ".join(f'"{column}": "{units[0]}"' for column, units in likely.items())
    raise UnitError(
        f"{name} gives no unit for {', '.join(missing)}, and mfref does not guess units.{faults}\n"
        f"In Python, pass units={{{python}}} or whichever they are. A header can state them too, as in 'Fz [kN]'."
    )


def _stacked(name: str, blocks: Sequence[Block], request: Request, notes: list[str]) -> Values:
    pieces = []
    for block in blocks:
        if name in block.columns:
            pieces.append(_checked(name, block, request, notes))
        elif name in INPUTS and name not in SLIPS:
            raise FileError(f"{block.where} has no {name}, though another sheet has. Add that column.")
        else:
            pieces.append(np.full(block.length, 0.0 if name in SLIPS else np.nan))
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _checked(name: str, block: Block, request: Request, notes: list[str]) -> Values:
    values = block.columns[name].in_si()
    blank, infinite = np.isnan(values), np.isinf(values)
    if infinite.any():
        if name in INPUTS or not request.allow_not_finite:
            place = block.place(int(infinite.argmax()), name)
            fix = "remove the row" if name in INPUTS else "leave it blank"
            raise FileError(f"{place}: {name} is not a finite number. Correct it or {fix}.")
        values = np.where(infinite, np.inf, values)
    if blank.any():
        place = block.place(int(blank.argmax()), name)
        if name in INPUTS:
            raise FileError(f"{place}: {name} has no value, and every row needs one. Fill it in or remove the row.")
        notes.append(f"{name} is not given in {blank.sum()} of {block.length} rows, first at {place}.")
    return values


def _in_name(file: str, request: Request, known: Container[str]) -> dict[str, tuple[float, str | None]]:
    """The number and unit of each input in the name that is not `known` already."""
    found: dict[str, tuple[float, str | None]] = {}
    for part in _PART.finditer(plain(PurePath(file).stem)):
        name, unit = canonical(part["label"]), part["unit"]
        if name not in INPUTS or name in known or (unit and not is_unit(unit, INPUTS[name])):
            continue
        if not unit and (part["gap"] in ("_", " ") or part["label"].lower() in ("v", "p")):
            continue  # load_2 and v2 are likelier to count files
        # The option may be meant for the columns of other files, so the name's own unit wins.
        unit = unit or settled(Heading(name, None, part["label"]), request, file).unit
        value = float(part["number"].lower().replace("p", ".")), unit
        if found.setdefault(name, value) != value:
            raise FileError(f"The name of {file} gives two values of {name}. Rename it, or give --{name}.")
    return found
