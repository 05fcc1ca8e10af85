"""Parameter sets as TOML. docs/parameter-files.md describes the format."""

import contextlib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

lazy import tomli_w

from mfref.errors import FileError, ParameterError, UnitError
from mfref.models import version_named
from mfref.parameters import Comment, ParameterSet, Range, Section, Value
from mfref.parameters.sets import value_of
from mfref.units.text import parse_number
from mfref.words import quoted, suggestion

FORMAT = 2
_PASTED = str.maketrans({"−": "-", "\xa0": " ", "\r": "\n"})
_TEXTS = ("name", "model", "description", "source", "axes", "side")
_LISTS = ("variants", "changes")
_KEYS = ("format", *_TEXTS, *_LISTS, "range", "coefficients", "tir", "comments")


def parse(text: str, name: str) -> ParameterSet:
    document = _document(text)
    document = _table(document, "the file", _KEYS, required=("format",))
    if (stated := _number(document["format"], "format")) not in range(1, FORMAT + 1):
        raise FileError(f"it has format = {stated:g}, and this mfref reads 1 to {FORMAT}. Upgrade mfref.")
    _table(document, "the file", _KEYS, required=("model", "axes", "coefficients"))
    texts = {key: _typed(document[key], str, key) for key in _TEXTS if key in document}
    texts |= {key: texts[key].strip().lower() for key in ("model", "axes", "side") if key in texts}
    version = version_named(texts["model"])
    coefficients = _table(document["coefficients"], "[coefficients]", tuple(version.keys))
    values = {key: _value(key, entry) or value_of(version.keys[key], entry) for key, entry in coefficients.items()}
    ranges = _table(document.get("range", {}), "[range]", version.inputs)
    comments = _typed(document.get("comments", {}), dict, "[comments]")
    parameters = ParameterSet(
        **{"name": name} | texts,
        values=values,
        ranges={key: _range(key, entry) for key, entry in ranges.items()},
        variants=_texts(document.get("variants", []), "variants"),
        changes=_texts(document.get("changes", []), "changes"),
        sections=tuple(map(_section, _typed(document.get("tir", []), list, "[[tir]]"))),
        comments={place: _comment(entry) for place, entry in comments.items()},
    )
    return _from_format_1(parameters) if stated == 1 else parameters


def _from_format_1(parameters: ParameterSet) -> ParameterSet:
    """There a 1987 set that names no method means slip-weighted, and some coefficients of today are kept as text."""
    version, values, sections = parameters.version, dict(parameters.values), []
    for section in parameters.sections:
        promoted = {key: text for key, text in section.entries if key.upper() in version.keys.keys() - values}
        for key, text in promoted.items():
            if number := text.strip("'\" ").replace(",", "."):
                values[key.upper()] = value_of(version.keys[key.upper()], parse_number(number))
        sections.append(section._replace(entries=tuple(entry for entry in section.entries if entry[0] not in promoted)))
    variants = version.merged(parameters.variants, ["slip-weighted"]) if version.name == "bakker1987" else None
    return replace(parameters, values=values, sections=tuple(sections), variants=variants or parameters.variants)


def _document(text: str) -> dict[str, Any]:
    """Numbers pasted from a paper bring odd minus signs and spaces. In a file that is valid as it is, they are text."""
    with contextlib.suppress(ValueError, RecursionError):
        return tomllib.loads(text)
    text = text.replace("\r\n", "\n").translate(_PASTED)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = " Decimals take a point, not a comma." if re.search(r"=\s*[-+]?\d+,\d", text) else ""
        raise FileError(f"it is not valid TOML: {error}.{hint}") from None


def _typed[Kind](entry: object, kind: type[Kind], what: str) -> Kind:
    if not isinstance(entry, kind):
        needs = {"str": "text in quotes", "list": "a list", "dict": "a table"}[kind.__name__]
        raise FileError(f"{what} is {quoted(entry)}; it needs {needs}.")
    return entry


def _texts(entry: object, what: str) -> tuple[str, ...]:
    return tuple(_typed(item, str, what) for item in _typed(entry, list, what))


def _number(entry: object, what: str) -> float:
    if not isinstance(entry, int | float) or isinstance(entry, bool) or (isinstance(entry, int) and abs(entry) > 1e300):
        raise FileError(f'{what} is {quoted(entry)}; it needs a number, or {{ value = 1.5, unit = "kN" }}.')
    return float(entry)


def _table(entry: object, what: str, known: tuple[str, ...], required: tuple[str, ...] = ()) -> dict[str, Any]:
    """The table under its proper keys, in whatever letter case they were typed."""
    proper = {key.casefold(): key for key in known}
    table = {}
    for key, item in _typed(entry, dict, what).items():
        if key.casefold() not in proper:
            raise ParameterError(f"{what} has the unknown key {quoted(key)}. {suggestion(key, known)}")
        if proper[key.casefold()] in table:
            raise FileError(f"{what} gives {key} twice.")
        table[proper[key.casefold()]] = item
    if absent := [key for key in required if key not in table]:
        raise (UnitError if absent == ["unit"] else FileError)(f"{what} does not state {' or '.join(absent)}.")
    return table


def _value(key: str, entry: object) -> Value | None:
    """None for a bare number."""
    if not isinstance(entry, dict):
        _number(entry, key)
        return None
    table = _table(entry, key, ("value", "unit", "source"), required=("value", "unit"))
    unit, source = (_typed(table.get(part, ""), str, f"the {part} of {key}") for part in ("unit", "source"))
    return Value(_number(table["value"], key), unit or "1", source)


def _range(key: str, entry: object) -> Range:
    what = f"the range of {key}"
    table = _table(entry, what, ("min", "max", "unit"), required=("min", "max", "unit"))
    return Range(_number(table["min"], what), _number(table["max"], what), _typed(table["unit"], str, what))


def _section(entry: object) -> Section:
    table = _table(entry, "[[tir]]", ("section", "keys", "rows"), required=("section",))
    keys = _typed(table.get("keys", {}), dict, "keys of [[tir]]")
    entries = tuple((key, _typed(text, str, key)) for key, text in keys.items())
    return Section(_typed(table["section"], str, "section"), entries, _texts(table.get("rows", []), "rows"))


def _comment(entry: object) -> Comment:
    table = _table(entry, "a comment", ("above", "beside"))
    return Comment(_texts(table.get("above", []), "above"), _typed(table.get("beside", ""), str, "beside"))


def render(parameters: ParameterSet) -> str:
    def inline(key: str, table: Mapping[str, object]) -> str:
        pairs = (tomli_w.dumps({name: item}).strip() for name, item in table.items() if item != "")
        return f"{key} = {{ {', '.join(pairs)} }}\n"

    def coefficient(key: str, value: Value) -> str:
        if parameters.coefficient(key).unit == value.unit == "1" and not value.source:
            return tomli_w.dumps({key: value.magnitude})
        return inline(key, {"value": value.magnitude, "unit": value.unit, "source": value.source})

    head = {"format": FORMAT} | {key: stated for key in (*_TEXTS, *_LISTS) if (stated := getattr(parameters, key))}
    ranges = [
        inline(key, {"min": low, "max": high, "unit": unit}) for key, (low, high, unit) in parameters.ranges.items()
    ]
    kept = [{"section": name, "rows": rows, "keys": dict(entries)} for name, entries, rows in parameters.sections]
    rest = {
        "tir": list(map(_without_blanks, kept)),
        "comments": {place: _without_blanks(comment._asdict()) for place, comment in parameters.comments.items()},
    }
    return "".join(
        [
            tomli_w.dumps(head),
            *(["\n[range]\n", *ranges] if ranges else []),
            "\n[coefficients]\n",
            *(coefficient(key, value) for key, value in parameters.values.items()),
            *("\n" + tomli_w.dumps({key: part}) for key, part in rest.items() if part),
        ]
    )


def _without_blanks(table: Mapping[str, object]) -> dict[str, object]:
    return {key: item for key, item in table.items() if item or key == "section"}
