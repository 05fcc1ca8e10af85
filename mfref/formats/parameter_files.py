"""Finds, reads and writes parameter sets, whatever their format."""

import os
import warnings
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType

import mfref.parameters
from mfref.errors import FileError, MfrefError, MfrefWarning, UsageError
from mfref.formats.files import PathLike, decode, read_bytes, write_text
from mfref.parameters import ParameterSet
from mfref.parameters.unread import near_misses
from mfref.words import quoted, suggestion

LARGEST_FILE = 2_000_000
_BUNDLED = Path(mfref.parameters.__file__).with_name("bundled")
_FORMATS = (".toml", ".tir")
_KINDS = "a .toml, .tir, .json or .mat file"


class ModelNotStatedError(UsageError):
    """Coefficients do not say which model they are for."""


def bundled_names() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


def is_parameter_source(source: PathLike) -> bool:
    """Whether this names a parameter set rather than, say, a table. A .mat file may be either."""
    return source in bundled_names() or Path(source).suffix.lower() in (*_FORMATS, ".json")


def read_parameters(source: PathLike | Mapping[str, object], model: str | None = None) -> ParameterSet:
    """A bundled set by name, a file, or a mapping. `model` is for one that does not say."""
    if isinstance(source, Mapping):
        name, parameters = "the mapping", _format(".structs").from_mapping(source, "the mapping", model)
    elif not isinstance(source, str | os.PathLike):
        raise UsageError(f"A tyre is a bundled name, a mapping or the path of {_KINDS}, not {quoted(source)}.")
    elif source in bundled_names():
        name, parameters = source, _format(".toml").parse((_BUNDLED / f"{source}.toml").read_text("utf-8"), source)
    else:
        name, parameters = Path(source).name, _from_file(Path(source), model)
    for key, meant in near_misses(parameters).items():
        warnings.warn(f"{name} has {key}, which is not read. Was {meant} meant?", MfrefWarning, stacklevel=3)
    return parameters


def _from_file(path: Path, model: str | None) -> ParameterSet:
    if (suffix := path.suffix.lower()) not in (*_FORMATS, ".json", ".mat"):
        advice = suggestion(str(path), bundled_names())
        raise UsageError(f"{quoted(path)} is neither a bundled set nor {_KINDS}. {advice}")
    data = read_bytes(path, LARGEST_FILE)
    try:
        if suffix in _FORMATS:
            return _format(suffix).parse(decode(data), path.name)
        return _format(".structs").from_file(data, path.name, model)
    except MfrefError as error:
        raise type(error)(f"Cannot use {path}: {error}") from None


def write_parameters(parameters: ParameterSet, path: PathLike) -> None:
    """Write a .toml or .tir file. If that fails, any old file stays whole."""
    require_writable_format(path)
    write_text(path, _format(Path(path).suffix).render(parameters))


def require_writable_format(path: PathLike) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise FileError(f"Cannot write {path}: a parameter set is saved as .toml or .tir.")


def _format(suffix: str) -> ModuleType:
    return import_module(f"mfref.formats{suffix.lower()}")
