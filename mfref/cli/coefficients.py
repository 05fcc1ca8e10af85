"""Sets on the command line: coefficients as typed, and the file that a set is to be written to."""

from collections.abc import Sequence
from pathlib import Path

from mfref.cli.options import pairs
from mfref.errors import FileError, UnitError
from mfref.models import version_named
from mfref.parameters import ParameterSet, Value
from mfref.units.text import parse_number, si_factor, split_quantity
from mfref.words import quoted


def check_target(out: str | None, model: str) -> None:
    """Before the fit, which may be long."""
    suffixes = (".toml", ".tir") if version_named(model).tir else (".toml",)
    if out and Path(out).suffix.lower() not in suffixes:
        raise FileError(f"Cannot write {out}: {version_named(model).title} is saved as {' or '.join(suffixes)}.")
    if out and not Path(out).parent.is_dir():
        raise FileError(f"Cannot write {out}: there is no folder {Path(out).parent}.")


def key_named(blank: ParameterSet, name: str) -> str:
    """A coefficient's name, typed in any letter case."""
    return blank.coefficient(next((key for key in blank.version.keys if key.lower() == name.lower()), name)).name


def typed_coefficients(blank: ParameterSet, texts: Sequence[str], option: str) -> dict[str, Value]:
    values = {}
    for name, text in pairs(texts, option).items():
        coefficient = blank.coefficient(key_named(blank, name))
        number, unit = split_quantity(text)
        try:
            if not unit and coefficient.unit != "1":
                raise UnitError(
                    f"{quoted(text)} has no unit. Write, for instance, {text}{coefficient.unit.lstrip('1')}."
                )
            si_factor(unit, coefficient.si, typed=text)
            values[coefficient.name] = Value(parse_number(number or text), unit or "1")
        except UnitError as error:
            raise UnitError(f"{option} {coefficient}: {error}") from None
    return values
