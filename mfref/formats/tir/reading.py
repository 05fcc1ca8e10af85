"""From the text of a .tir file to a parameter set."""

import re
from collections.abc import Container, Iterator

from mfref.errors import FileError, UnitError
from mfref.formats.tir.conventions import (
    GENERAL_FORMATS,
    OWN_SECTION,
    RANGE_PREFIX,
    base_units,
    names_format,
    unit_in_file,
)
from mfref.formats.tir.lines import Block, Entry, split
from mfref.models import NAMES, version_named
from mfref.models.axes import SIDES
from mfref.models.common import INPUTS
from mfref.models.version import TirFormat, Version
from mfref.parameters import Comment, ParameterSet, Range, Section, Value
from mfref.parameters.unread import SETTINGS
from mfref.units.text import parse_number
from mfref.words import quoted

# Files of other tyre models may carry a FITTYP and coefficients with the same names.
_OTHER_MODELS = re.compile(r"FTIRE|CDTIRE|FIALA|UATIRE|RMOD|TMEASY|PAC[-_ ]?(MC|TIME)|MF[-_ ]?MC|MC[-_ ]?TYRE")
_DECIMAL_COMMA = re.compile(r"[-+−]?\d+,\d+(?:[eEdD][-+]?\d+)?")
_COULD_BE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")


def parse(text: str, name: str) -> ParameterSet:
    blocks, heading, comments = split(text)
    # A key counts wherever it stands, except that MASS is both a unit and an inertia.
    units, own = (_distinct([b for b in blocks if b.name == section]) for section in ("UNITS", OWN_SECTION))
    data = [block for block in blocks if block.name not in ("UNITS", OWN_SECTION)]
    version, tir = _version(_distinct(data, SETTINGS), {entry.key.upper() for b in data for entry in b.entries})
    bases = base_units({key: entry.word for key, entry in units.items()})
    keys = {key.upper(): (key, coefficient) for key, coefficient in version.keys.items()}
    entries = _distinct(data, {*keys, *SETTINGS})
    # The writer puts each coefficient's meaning beside it.
    for key, (_, coefficient) in keys.items():
        if comments.get(key, Comment()).beside == coefficient.meaning:
            comments[key] = Comment(comments[key].above)
    texts = [entry.text for key, entry in entries.items() if key in keys]
    commas = any(_DECIMAL_COMMA.fullmatch(text) and not _COULD_BE_THOUSANDS.fullmatch(text) for text in texts)
    values = {
        keys[key][0]: Value(_number(entry, commas=commas), unit_in_file(keys[key][1], tir, bases))
        for key, entry in entries.items()
        if key in keys
    }
    side = entries["TYRESIDE"].word.lower() if "TYRESIDE" in entries else None
    taken = {*keys, *(["TYRESIDE"] if side in SIDES else ())}
    return ParameterSet(
        name,
        version.name,
        values,
        axes=version.axes,
        side=side if side in SIDES else None,
        ranges={
            key: _range(own[RANGE_PREFIX + key.upper()], key) for key in INPUTS if RANGE_PREFIX + key.upper() in own
        },
        variants=tuple(own["VARIANTS"].word.lower().split()) if "VARIANTS" in own else (),
        source=name,
        description="\n".join(heading).strip(),
        sections=tuple(
            kept for block in blocks if block.name != OWN_SECTION and any((kept := _rest(block, taken))[1:])
        ),
        comments={place: comment for place, comment in comments.items() if any(comment)},
    )


def _distinct(blocks: list[Block], read: Container[str] | None = None) -> dict[str, Entry]:
    """The entries that have a value, by upper-case key. Only those that are read have to agree with their repeats."""
    found: dict[str, Entry] = {}
    for entry in (entry for block in blocks for entry in block.entries if entry.word):
        if read is not None and entry.key.upper() not in read:
            continue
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


def _formats() -> Iterator[tuple[Version, TirFormat]]:
    return ((version, version.tir) for version in map(version_named, NAMES) if version.tir)


def _version(settings: dict[str, Entry], keys: set[str]) -> tuple[Version, TirFormat]:
    """FITTYP decides, unless the format is one that has none."""
    stated = settings["PROPERTY_FILE_FORMAT"].word if "PROPERTY_FILE_FORMAT" in settings else ""
    fittyp, is_named = settings.get("FITTYP"), stated not in ("", *GENERAL_FORMATS)
    for version, tir in _formats():
        if _number(fittyp) in tir.fittyps if fittyp and tir.fittyps else is_named and names_format(stated, tir):
            if _OTHER_MODELS.match(stated):
                break
            return version, tir
    read = ", ".join(f"{version.title} ({_keys_naming(tir)})" for version, tir in _formats())
    has_curves = keys & {"PCX1", "PCY1", "A0", "B0"}
    if _OTHER_MODELS.match(stated) or (is_named and not fittyp and not has_curves):
        raise FileError(f"it is for the tyre model {quoted(stated)}, which mfref does not have.")
    if fittyp:
        raise FileError(f"line {fittyp.line}: FITTYP = {fittyp.text} is not supported. mfref reads {read}.")
    raise FileError(f"it does not say which model it is for. Under [MODEL], name one of {read}.")


def _keys_naming(tir: TirFormat) -> str:
    return f"FITTYP = {tir.fittyps[0]}" if tir.fittyps else f"PROPERTY_FILE_FORMAT = '{tir.formats[0]}'"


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
