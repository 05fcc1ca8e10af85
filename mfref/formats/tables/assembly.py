"""From blocks of numbers as written, and the inputs in the names of files and sheets, to one table in SI."""

import re
from collections.abc import Container, Sequence
from pathlib import PurePath

import numpy as np

from mfref.arrays import Array
from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import limits
from mfref.formats.tables.headings import Heading, Request, is_unit, resembled_inputs, settled
from mfref.formats.tables.matlab import in_iso_axes
from mfref.formats.tables.names import ALIAS, SLIPS, canonical, channel_name, key, split_unit
from mfref.formats.tables.table import Block, Note, Table
from mfref.models.common import INPUTS
from mfref.units.text import example_unit, kind_of, plain, si_factor
from mfref.words import quoted

_LIKELY_UNITS = {"1": ("1", "%"), "N": ("N", "kN"), "rad": ("deg", "rad")}
_ENCODING_ADVICE = " If the name looks wrong here, save the file as UTF-8."
_PART = re.compile(
    rf"(?<![^\W_])(?P<label>{ALIAS})(?P<gap> ?= ?|[_ ]?)(?P<sign>[-+]|minus|neg|[mn])?"
    r"(?P<number>[0-9]{1,9}(?![0-9])(?:[.,p][0-9]+)?)(?P<unit>[^\W\d_]+|[%°])?(?=[_ ]?(?P<next>[^\W\d_]+|[%°])?)",
    re.IGNORECASE,
)

_Named = dict[str, tuple[float, str | None]]
"""Inputs with their numbers and units."""


def assemble(name: str, blocks: Sequence[Block], request: Request, notes: Sequence[str] = ()) -> Table:
    """The blocks one below another, with the constants from the options and the names of the file and its sheets."""
    length = sum(block.length for block in blocks)
    limits.enforce(length, limits.ROWS, "rows", name)
    if not length:
        raise FileError(f"{name} has no rows of numbers.")
    converted = [iso for block in blocks if (iso := in_iso_axes(block))]
    if 0 < len(converted) < len(blocks):
        raise FileError(f"{converted[0].where} is in SAE axes, but another sheet is not. Give each its own file.")
    blocks = converted or blocks
    units = {column: values.unit for block in reversed(blocks) for column, values in block.columns.items()}
    for column in request.constants:
        if column in units:
            raise UsageError(f"{name} has its own {column}, so it cannot also be given as a constant (--{column}).")
    of_sheets = [_in_name(block.sheet, block.where, request, {*block.columns, *request.constants}) for block in blocks]
    in_every_sheet = set.intersection(*map(set, of_sheets))
    of_file = _in_name(PurePath(name).stem, name, request, {*units, *request.constants, *in_every_sheet})
    named = [of_file | of_sheet for of_sheet in of_sheets]
    for block, constants in zip(blocks, named, strict=True):
        _refuse_lost_inputs(block, {*block.columns, *constants, *request.constants}, len(blocks) > 1, request)
    _demand_units(
        name,
        {column for block in blocks for column, values in block.columns.items() if values.unit is None},
        {column for constants in named for column, (_, unit) in constants.items() if unit is None},
        request,
    )

    notes = [*notes, *(note for block in blocks for note in (*_ignoring(block), *block.notes))]
    sheets = [(block.where, "sheet", constants) for block, constants in zip(blocks, of_sheets, strict=True)]
    for where, kind, constants in (*sheets, (name, "file", of_file)):
        for column, (value, unit) in constants.items():
            units.setdefault(column, unit)
            notes.append(Note(f"{where}: took {column} = {value:g} [{unit}] from the {kind}'s name.", column + kind))
    columns = {column: _stacked(column, blocks, named, request, notes) for column in request.si if column in units}
    for column, value in request.constants.items():
        columns[column], units[column] = np.full(length, float(value)), request.si[column]
    columns = {column: columns[column] for column in request.si if column in columns}
    stated = {column: str(units[column]) for column in columns}
    return Table(name, columns, stated, "iso" if converted else None, tuple(notes), tuple(blocks))


def _ignoring(block: Block) -> list[str]:
    texts = [quoted(text) for text, _ in block.header.ignored if not channel_name(split_unit(text)[0])]
    listed = ", ".join(texts[:30]) + (f" and {len(texts) - 30} more" if len(texts) > 30 else "")
    return [Note(f"{block.where}: ignored the column{'s' * (len(texts) > 1)} {listed}.", listed)] if texts else []


def _refuse_lost_inputs(block: Block, given: Container[str], pooled: bool, request: Request) -> None:
    """An input that is not read takes its default, and then every result is wrong."""
    clues = [("column", text, unit) for text, unit in block.header.ignored]
    if pooled and (quantity := re.fullmatch(r"[-+]?[0-9][0-9.,]* ?(\D+)", plain(block.sheet))):
        clues.append(("name", block.sheet, quantity[1]))
    for kind, text, unit in clues:
        if lost := [name for name in resembled_inputs(text, unit, request) if name not in given]:
            doubt = f"may give {' or '.join(lost)}, but mfref does not know that name. Rename it"
            if key(split_unit(text)[0]) == "sr":
                doubt = "is based on the loaded radius in the consortium's data, so it is not kappa. Add SL"
            raise FileError(
                f"{block.where}: the {kind} {quoted(text)} {doubt}, remove it, or give "
                f"{' and '.join(f'--{name}' for name in lost)}.{_ENCODING_ADVICE * (not text.isascii())}"
            )


def _demand_units(name: str, in_table: set[str], in_name: set[str], request: Request) -> None:
    missing = {column: si for column, si in request.si.items() if column in in_table | in_name}
    if not missing:
        return
    likely = {column: _LIKELY_UNITS.get(si, (example_unit(si),)) for column, si in missing.items()}
    faults = "".join(
        f"\n  {column}{' (in the name of the file or sheet)' * (column in in_name)} is {kind_of(si)}: add "
        + " or ".join(f"--unit {column}={unit}" for unit in likely[column])
        for column, si in missing.items()
    )
    python = ", ".join(f'"{column}": "{units[0]}"' for column, units in likely.items())
    raise UnitError(
        f"{name} gives no unit for {', '.join(missing)}, and mfref does not guess units.{faults}\n"
        f"In Python, pass units={{{python}}} or whichever they are. A header can state them too, as in 'Fz [kN]'."
    )


def _stacked(name: str, blocks: Sequence[Block], named: Sequence[_Named], request: Request, notes: list[str]) -> Array:
    pieces = []
    for block, constants in zip(blocks, named, strict=True):
        if name in block.columns:
            pieces.append(_checked(name, block, request, notes))
        elif name in constants:
            value, unit = constants[name]
            pieces.append(np.full(block.length, value * si_factor(unit or "", request.si[name])))
        elif name in INPUTS and name not in SLIPS:
            raise FileError(f"{block.where} has no {name}, though another sheet has. Add that column.")
        else:
            pieces.append(np.full(block.length, 0.0 if name in SLIPS else np.nan))
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def _checked(name: str, block: Block, request: Request, notes: list[str]) -> Array:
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
        notes.append(Note(f"{name} is not given in {blank.sum()} of {block.length} rows, first at {place}.", name))
    return values


def _in_name(text: str, where: str, request: Request, known: Container[str]) -> _Named:
    """Each input that is not `known` already, from a name such as FZ3000_kappa0.1_gamma0.05."""
    found: _Named = {}
    text = plain(text)
    for part in _PART.finditer(text):
        name, number, unit = canonical(part["label"]), part["number"].lower(), part["unit"]
        if name not in INPUTS or name in known:
            continue
        if not unit and is_unit(part["next"] or "", INPUTS[name].si):
            unit = part["next"]
        if not is_unit(unit or "", INPUTS[name].si) and not _is_value(name, part):
            continue
        value = float(re.sub("[,p]", ".", number)) * (1 if part["sign"] in (None, "+") else -1)
        if doubt := _doubt(name, value, unit, part):
            raise FileError(
                f"The name of {where} is not clear about {name}: in {quoted(part[0])}, {doubt}. "
                f"Write it as in {name}=0.5{example_unit(INPUTS[name].si) * (name != 'mu')}, or give --{name}."
            )
        # The option may be meant for the columns of other files, so the name's own unit wins.
        unit = unit or settled(Heading(name, None, part["label"]), request, where).unit
        if found.setdefault(name, (value, unit)) != (value, unit):
            raise FileError(f"The name of {where} gives two values of {name}. Rename it, or give --{name}.")
    return found


def _is_value(name: str, part: re.Match[str]) -> bool:
    """Whether a number with no fitting unit is a value, and not a count or a date as in v2, load_2 or camber_2024."""
    label, number = part["label"].lower(), part["number"]
    if label in ("v", "p") or (len(label) == 2 and part["sign"] in ("m", "n") and not part["gap"]):
        return False
    if part["unit"]:
        return name in ("gamma", "mu") and label != "ia"
    if part["gap"] not in ("_", " ") or part["sign"] or not number.isdigit():
        return True
    shortest, longest = {"Fz": (3, 5), "Vx": (2, 3), "p": (2, 3)}.get(name, (1, 2))
    return label != "slip" and shortest <= len(number) <= longest


def _doubt(name: str, value: float, unit: str | None, part: re.Match[str]) -> str | None:
    number, before, after = part["number"], part.string[: part.start()], part.string[part.end() :]
    if unit and not is_unit(unit, INPUTS[name].si):
        return "the letters are not a unit of it"
    short = number.isdigit() and len(number) < 3
    if (value and re.match("0[0-9]", number)) or (name == "mu" and unit != "%" and not 0 <= value < 2):
        return "a decimal point may be missing"
    if not part["unit"] and re.match("[-_ .,][0-9]" if short else "[.,][0-9]", after):
        return "the digits that follow may belong to the number"
    if re.fullmatch("[1-9][0-9]{0,2},[0-9]{3}", number):
        return "the comma may mark decimals or thousands"
    gap_likely = before.endswith("-") or after.startswith("-") or name in ("Fz", "p")
    if value and part["sign"] == "-" and not part["gap"] and gap_likely:
        return "the hyphen may be a minus or a gap"
    return None
