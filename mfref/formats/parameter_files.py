"""Finds, reads and writes parameter sets, whatever their format."""

import os
import warnings
from importlib import import_module
from pathlib import Path
from types import ModuleType

import mfref.parameters
from mfref.errors import FileError, MfrefError, MfrefWarning, UsageError, quoted, suggestion
from mfref.formats.files import PathLike, decode, read_bytes, write_text
from mfref.parameters import ParameterSet
from mfref.parameters.unread import near_misses

LARGEST_FILE = 2_000_000
_BUNDLED = Path(mfref.parameters.__file__).with_name("bundled")
_FORMATS = (".toml", ".tir")


def bundled_names() -> list[str]:
    return sorted(path.stem for path in _BUNDLED.glob("*.toml"))


def is_parameter_source(source: PathLike) -> bool:
    """Whether this names a parameter set rather than, say, a table."""
    return source in bundled_names() or Path(source).suffix.lower() in _FORMATS


def read_parameters(source: PathLike) -> ParameterSet:
    """A bundled set by name, or a .toml or .tir file."""
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"A tyre is a bundled name or the path of a .toml or .tir file, not {quoted(source)}.")
    if not is_parameter_source(source):
        advice = suggestion(str(source), bundled_names())
        raise UsageError(f"{quoted(source)} is neither a bundled set nor a .toml or .tir file. {advice}")
    if source in bundled_names():
        return _format(".toml").parse((_BUNDLED / f"{source}.toml").read_text("utf-8"), source)
    path = Path(source)
    text = decode(read_bytes(path, LARGEST_FILE), path)
    try:
        parameters = _format(path.suffix).parse(text, path.name)
    except MfrefError as error:
        raise type(error)(f"Cannot use {path}: {error}") from None
    for key, meant in near_misses(parameters).items():
        warnings.warn(f"{path.name} has {key}, which is not read. Was {meant} meant?", MfrefWarning, stacklevel=3)
    return parameters


def write_parameters(parameters: ParameterSet, path: PathLike) -> None:
    """Write a .toml or .tir file. If that fails, any old file stays whole."""
    require_writable_format(path)
    write_text(path, _format(Path(path).suffix).render(parameters))


def require_writable_format(path: PathLike) -> None:
    if Path(path).suffix.lower() not in _FORMATS:
        raise FileError(f"Cannot write {path}: a parameter set is saved as .toml or .tir.")


def _format(suffix: str) -> ModuleType:
    return import_module(f"mfref.formats{suffix.lower()}")
