"""Coefficients as they lie in a program: a mapping, a JSON file or a MATLAB struct."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from numbers import Real

import numpy as np

from mfref.errors import FileError, MfrefWarning, ParameterError, UsageError
from mfref.formats import tir
from mfref.formats.files import decode
from mfref.formats.parameter_files import ModelNotStatedError
from mfref.formats.tables.matlab import is_mat_file, variables_of
from mfref.models import NAMES, version_named
from mfref.models.version import Version
from mfref.parameters import ParameterSet, Value
from mfref.parameters.sets import value_of
from mfref.parameters.unread import SETTINGS
from mfref.words import quoted, suggestion

_DEEPEST = 8
_UNIT_KEYS = ("LENGTH", "FORCE", "ANGLE", "TIME")
_NAMING_KEYS = ("FITTYP", "PROPERTY_FILE_FORMAT")
# What programs call the keys that a .tir file spells out.
_OTHER_NAMES = {"FZ0": "FNOMIN", "R0": "UNLOADED_RADIUS", "V0": "LONGVL", "P0": "NOMPRES"}
_NUMBERED = re.compile(r"[A-Z]\d+")
_WORDS = re.compile(r"[\w .+-]*", re.ASCII)


def from_file(data: bytes, name: str, model: str | None) -> ParameterSet:
    if name.lower().endswith(".mat"):
        if not is_mat_file(data):
            raise FileError("it is not a MATLAB file of version 5 to 7. Save it again with save(..., '-v7').")
        return from_mapping({key: x for key, x in variables_of(data, name).items() if key[:2] != "__"}, name, model)
    try:
        document = json.loads(decode(data), object_pairs_hook=_without_repeats)
    except (json.JSONDecodeError, RecursionError) as error:
        raise FileError(f"it is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise FileError('it needs an object of coefficients by name, such as {"PCY1": 1.3}.')
    return from_mapping(document, name, model)


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value and value is not found[key]:
            raise FileError(f"it gives {quoted(key)} twice.")
    return found


def from_mapping(mapping: Mapping[str, object], name: str, model: str | None) -> ParameterSet:
    """Keys count at any depth, in any letter case, with or without underscores."""
    # The sets that come with the specification's test vectors are in SI.
    is_si = mapping.keys() >= {"version", "model", "axes", "coefficients"}
    mapping = {key: mapping[key] for key in ("model", "axes", "coefficients")} if is_si else mapping
    entries: dict[str, list[tuple[str, object]]] = {}
    for path, value in _leaves(mapping, ""):
        entries.setdefault(_folded(path.rpartition(".")[2]), []).append((path, value))

    def taken(key: str) -> object:
        (path, value), *others = entries.pop(_folded(key), [("", None)])
        for other, _ in (each for each in others if not np.array_equal(each[1], value)):  # type: ignore[arg-type]
            raise ParameterError(f"{path} and {other} differ. Give one tyre's coefficients alone.")
        return value

    settings = {key: _text(value) for key in (*SETTINGS, *_UNIT_KEYS) if (value := taken(key)) is not None}
    version = _version(model, taken("model"), settings)
    for other, key in _OTHER_NAMES.items():
        if key in version.keys and other in entries and _folded(key) not in entries:
            entries[_folded(key)] = entries.pop(other)
    given = {key: value for key in version.keys if (value := taken(key)) is not None}
    for letter in {key[0] for key in version.keys if _NUMBERED.fullmatch(key.upper())}:
        given = _numbered(letter, taken(letter), version) | given
    if not given:
        raise ParameterError(f"It has no coefficient of {version.title}, such as {next(iter(version.coefficients))}.")
    axes, variants = taken("axes"), taken("variants")
    if is_si or str(taken("units")).upper() == "SI":
        given = {key: Value(x, version.keys[key].si) if isinstance(x, int | float) else x for key, x in given.items()}
    numbers = {key: found[0] for key, found in entries.items() if _is_number(found[0][1])}
    for path, _ in (found for key, found in numbers.items() if _NUMBERED.fullmatch(key) and not version.nominal_load):
        raise ParameterError(f"{path} is not a coefficient of {version.title}. Is it a set for another model?")
    if numbers and not version.nominal_load:  # the files of later forms hold many other keys
        unread = ", ".join(path for path, _ in numbers.values())
        warnings.warn(f"{name} has {unread[:200]}, which {version.title} does not read.", MfrefWarning, stacklevel=5)

    # Bare numbers are in the units of the model's source, which for a .tir file may be those that it names.
    bare = {key: float(value) for key, value in given.items() if _is_number(value) and version.has_fixed_units}  # type: ignore[arg-type]
    parameters = ParameterSet(
        name,
        version.name,
        {key: Value(x, version.keys[key].unit) for key, x in bare.items()},
        version.axes,
        source=name,
    )
    if version.tir:
        kept = {path.rpartition(".")[2].upper(): _text(value) for path, value in numbers.values()}
        parameters = _as_tir(name, version, settings, {**kept, **{key: repr(x) for key, x in bare.items()}})
    stated = {key: value_of(version.keys[key], _number_or_value(key, x)) for key, x in given.items() if key not in bare}
    listed = () if variants is None else np.atleast_1d(variants).tolist()  # type: ignore[call-overload]
    return replace(
        parameters,
        values={**parameters.values, **stated},
        axes=str(axes or version.axes).lower(),
        variants=tuple(map(str, listed)),
    )


def _folded(key: str) -> str:
    return key.replace("_", "").upper()


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _text(value: object) -> str:
    return f"{value:.17g}" if _is_number(value) else str(value).strip("'\" ")


def _leaves(mapping: Mapping[str, object], path: str) -> Iterator[tuple[str, object]]:
    if path.count(".") > _DEEPEST:
        raise ParameterError(f"{path[:60]} lies more than {_DEEPEST} levels deep.")
    for key, value in mapping.items():
        if isinstance(value, Mapping) and "value" not in value:
            yield from _leaves(value, f"{path}{key}.")
        elif isinstance(value, np.ndarray) and value.size <= 1:  # MATLAB's [] is a value that was never set
            yield from [(f"{path}{key}", value.item())] if value.size else []
        elif value is not None:
            yield f"{path}{key}", value


def _number_or_value(key: str, given: object) -> object:
    if isinstance(given, Mapping) and _is_number(given["value"]) and isinstance(given.get("unit"), str):
        return Value(float(given["value"]), given["unit"] or "1")
    if isinstance(given, Mapping | str | list | np.ndarray | bool):
        raise ParameterError(f'{key} is {quoted(given)}; it needs a number, or {{"value": 1.5, "unit": "kN"}}.')
    return given


def _numbered(letter: str, vector: object, version: Version) -> dict[str, object]:
    """A vector such as `a`. Programs count from 0 or from 1, so only a whole one is certain."""
    keys = [key for key in version.coefficients if key[0] == letter and _NUMBERED.fullmatch(key.upper())]
    if not isinstance(vector, list | tuple | np.ndarray):
        if vector is not None:
            raise ParameterError(f"{version.title} has no {letter.upper()}. Name it as one of {keys[0]} to {keys[-1]}.")
        return {}
    if len(vector) != len(keys):
        raise ParameterError(
            f"{letter} has {len(vector)} values, and {version.title} has {len(keys)}, from {keys[0]} to {keys[-1]}. "
            "Give them all, or give each by its name."
        )
    return dict(zip(keys, vector, strict=True))


def _version(asked: str | None, own: object, settings: Mapping[str, str]) -> Version:
    naming = {key: settings[key] for key in _NAMING_KEYS if key in settings}
    if own is None and naming and not (asked and naming.keys() == {"PROPERTY_FILE_FORMAT"}):
        own = tir.parse(_tir_text({}, naming), "").model
    if asked and own and str(own).lower() in NAMES and str(own).lower() != asked:
        raise UsageError(f"It says that it is for {own}, not for {asked}. Leave out the model.")
    if not (asked or own):
        raise ModelNotStatedError(
            f"It does not say which model it is for. Give model= or --model. {suggestion('', NAMES)}"
        )
    return version_named(asked or str(own).lower())


def _as_tir(name: str, version: Version, settings: Mapping[str, str], numbers: Mapping[str, str]) -> ParameterSet:
    """Its switches and units mean what they do in a file."""
    assert version.tir is not None
    naming = {"FITTYP": str(version.tir.fittyps[0])} if version.tir.fittyps else {}
    own = {key: text for key, text in settings.items() if key not in (*_UNIT_KEYS, "PROPERTY_FILE_FORMAT")}
    units = {key: text for key, text in settings.items() if key in _UNIT_KEYS and text.isalpha()}
    entries = {"PROPERTY_FILE_FORMAT": version.tir.formats[0], **naming, **own, **numbers}
    return tir.parse(_tir_text(units, entries), name)


def _tir_text(units: Mapping[str, str], entries: Mapping[str, str]) -> str:
    lines = []
    for section, pairs in (("UNITS", units), ("MODEL", entries)):
        lines += [f"[{section}]"] * bool(pairs)
        for key, text in pairs.items():
            if not _WORDS.fullmatch(text):
                raise ParameterError(f"{key} is {quoted(text)}; it needs a number or a word.")
            if key.isidentifier() and key.isascii():
                lines.append(f"{key} = {text}" if re.match(r"[-+]?\d", text) else f"{key} = '{text}'")
    return "\n".join(lines)
