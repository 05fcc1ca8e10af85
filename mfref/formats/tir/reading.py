"""From the text of a .tir file to a parameter set."""

import re

from mfref.errors import FileError, UnitError, quoted
from mfref.formats.tir.conventions import (
    AXES,
    FILE_FORMATS,
    FITTYPS,
    OWN_SECTION,
    RANGE_PREFIX,
    base_units,
    unit_in_file,
)
from mfref.formats.tir.lines import Block, Entry, split
from mfref.models import version_named
from mfref.models.axes import SIDES
from mfref.models.common import INPUTS
from mfref.parameters import ParameterSet, Range, Section, Value
from mfref.units.text import parse_number

_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eEdD][-+]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def parse(text: str, name: str) -> ParameterSet:
    blocks, comments = split(text)
    # A key counts wherever it stands, except that MASS is both a unit and an inertia.
    units, own = (_distinct([b for b in blocks if b.name == section]) for section in ("UNITS", OWN_SECTION))
    entries = _distinct([block for block in blocks if block.name not in ("UNITS", OWN_SECTION)])
    model = _model(entries)
    bases = base_units({key: entry.word for key, entry in units.items()})
    keys = {key.upper(): (key, coefficient) for key, coefficient in version_named(model).keys.items()}
    texts = [entry.text for key, entry in entries.items() if key in keys]
    commas = any(_DECIMAL_COMMA.fullmatch(text) and not _COULD_BE_THOUSANDS.fullmatch(text) for text in texts)
    values = {
        keys[key][0]: Value(_number(entry, commas=commas), unit_in_file(keys[key][1], model, bases))
        for key, entry in entries.items()
        if key in keys
    }
    side = entries["TYRESIDE"].word.lower() if "TYRESIDE" in entries else None
    taken = {*keys, *(["TYRESIDE"] if side in SIDES else ())}
    return ParameterSet(
        name,
        model,
        values,
        axes=AXES[model],
        side=side if side in SIDES else None,
        ranges={
            key: _range(own[RANGE_PREFIX + key.upper()], key) for key in INPUTS if RANGE_PREFIX + key.upper() in own
        },
        variants=tuple(own["VARIANTS"].word.lower().split()) if "VARIANTS" in own else (),
        source=name,
        description="\n".join(comments).strip(),
        sections=tuple(
            kept for block in blocks if block.name != OWN_SECTION and any((kept := _rest(block, taken))[1:])
        ),
    )


def _distinct(blocks: list[Block]) -> dict[str, Entry]:
    """The entries that have a value, by upper-case key."""
    found: dict[str, Entry] = {}
    for entry in (entry for block in blocks for entry in block.entries if entry.word):
        first = found.setdefault(entry.key.upper(), entry)
        if _meaning(first) != _meaning(entry):
            raise FileError(
                f"line {entry.line} gives {entry.key} = {quoted(entry.text)}, "
                f"but line {first.line} gave {quoted(first.text)}. Keep one."
            )
    return found


def _meaning(entry: Entry) -> float | str:
    try:
        return _number(entry)
    except FileError:
        return entry.word


def _number(entry: Entry, *, commas: bool = False) -> float:
    """`commas` says that other values show the file to use decimal commas."""
    text = entry.text
    if _DECIMAL_COMMA.fullmatch(text) and (commas or not _COULD_BE_THOUSANDS.fullmatch(text)):
        text = text.replace(",", ".")
    elif commas and _COULD_BE_THOUSANDS.fullmatch(text):
        raise FileError(f"line {entry.line}, {entry.key}: beside decimal commas, {text} may hold a thousands mark.")
    try:
        return parse_number(text)
    except UnitError as error:
        raise FileError(f"line {entry.line}, {entry.key}: {error}") from None


def _model(entries: dict[str, Entry]) -> str:
    file_format = entries["PROPERTY_FILE_FORMAT"].word if "PROPERTY_FILE_FORMAT" in entries else ""
    if "FITTYP" in entries and FILE_FORMATS.get(file_format, "mf52") == "mf52":
        entry = entries["FITTYP"]
        if (model := FITTYPS.get(_number(entry))) is None:  # type: ignore[call-overload]
            supported = "5, 6, 21 and 52 (as MF 5.2), 61 and 62"
            raise FileError(f"line {entry.line}: FITTYP = {entry.text} is not supported. mfref reads {supported}.")
        return model
    if file_format not in FILE_FORMATS:
        raise FileError(
            "it does not say which model it is for. Under [MODEL], add FITTYP = 6, 61 or 62, "
            f"or PROPERTY_FILE_FORMAT = {' or '.join(map(repr, FILE_FORMATS))}."
        )
    return FILE_FORMATS[file_format]


def _range(entry: Entry, name: str) -> Range:
    parts = entry.text.strip("'\" ").split(maxsplit=2)
    if len(parts) < 3:
        raise FileError(f"line {entry.line}: the range of {name} needs 'low high unit'.")
    return Range(parse_number(parts[0]), parse_number(parts[1]), parts[2])


def _rest(block: Block, taken: set[str]) -> Section:
    entries = {
        entry.key: entry.text for entry in block.entries if block.name == "UNITS" or entry.key.upper() not in taken
    }
    return Section(block.name, tuple(entries.items()), tuple(block.rows))
