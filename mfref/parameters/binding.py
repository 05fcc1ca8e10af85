"""A set as the equations see it: which variants it asks for, and a number for each coefficient."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mfref.errors import ParameterError, quoted
from mfref.models.common import INPUTS
from mfref.parameters.sets import ParameterSet
from mfref.symbolic import Coefficient
from mfref.units.text import parse_number, size_of

_USE_MODES = {0: "load-only", 1: "longitudinal-only", 2: "lateral-only", 3: "uncoupled", 4: None, 5: "turn-slip"}
_COMBINED_KEYS = ("RBX1", "RCX1", "RBY1", "RCY1")


@dataclass(frozen=True)
class Binding:
    variants: tuple[str, ...]
    mirrored: bool
    values: Mapping[Coefficient, float]
    """In SI. An essential coefficient that the set lacks is absent."""
    filled: Mapping[str, str]
    """Why each coefficient that the set lacks has the value it has."""
    ranges: Mapping[str, tuple[float, float]]
    """The fitted range of each input that has one, in SI and in the set's own axes."""


def bind(parameters: ParameterSet, wanted: Iterable[str]) -> Binding:
    version = parameters.version
    wanted = tuple(wanted)
    chosen = map(version.variant, version.choose(wanted, parameters.variants))
    other_program = next((variant for variant in chosen if variant.defaults is not None), None)
    implied, mirrored = ((), False) if other_program else _settings(parameters)

    values: dict[Coefficient, float] = {}
    filled = {}
    for name, coefficient in version.coefficients.items():
        spellings = (name,) if other_program else (name, version.spellings.get(name, name))
        if key := next((key for key in spellings if key in parameters.values), None):
            values[coefficient] = parameters.in_si(key)
        elif other_program and name in (other_program.defaults or {}):
            values[coefficient] = float((other_program.defaults or {})[name])
            filled[name] = f"default of {other_program.name}"
        elif coefficient.neutral is not None:
            values[coefficient] = coefficient.neutral
            filled[name] = "neutral"

    ranges = {}
    for name, ends in version.range_keys.items():
        low, high = (values[end] for end in ends)
        if low == high == 0 and not other_program:  # how tools write a range that they do not know
            values |= {end: end.neutral or 0.0 for end in ends}
        elif -math.inf < low < high < math.inf:
            ranges[name] = (low, high)
    for name, (low, high, unit) in parameters.ranges.items():
        size = size_of(unit, INPUTS[name].si)
        ranges[name] = (low * size, high * size)
    return Binding(version.choose(wanted, (*parameters.variants, *implied)), mirrored, values, filled, ranges)


def _settings(parameters: ParameterSet) -> tuple[list[str], bool]:
    """The variants that USE_MODE, FE_METHOD and absent coefficients ask for, and whether the tyre is mirrored."""
    text = parameters.setting("USE_MODE") or "4"
    try:
        mode = parse_number(text)
        asked = _USE_MODES[abs(mode) % 10]  # type: ignore[index]
    except (ValueError, KeyError):
        raise ParameterError(
            f"In {parameters.name}, USE_MODE is {quoted(text)}; its last digit needs to be 0 to 5."
        ) from None
    known = [variant.name for variant in parameters.version.variants]
    if asked and asked not in known:
        raise ParameterError(f"USE_MODE = {text} asks for {asked}, which {parameters.version.title} does not have.")
    if (method := parameters.setting("FE_METHOD")) not in (None, "YES", "NO"):
        raise ParameterError(f"In {parameters.name}, FE_METHOD is {quoted(method)}; it needs 'YES' or 'NO'.")
    implied = [asked] if asked else []
    has_weights = any(key in parameters.values for key in _COMBINED_KEYS)
    if "cosine" in known and (parameters.setting("FE_METHOD") == "YES" or not has_weights):
        implied.append("ellipse")
    return implied, mode < 0
