"""A set as the equations see it: which variants it asks for, and a number for each coefficient."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from mfref.errors import Need, ParameterError, UnitError, UsageError
from mfref.models import transient
from mfref.models.common import FORCES, INPUTS, Re
from mfref.models.curves import X, Y
from mfref.models.version import Version
from mfref.parameters.sets import ParameterSet
from mfref.parameters.unread import unread_keys
from mfref.symbolic import Coefficient, Named
from mfref.units.text import parse_number, si_factor
from mfref.words import quoted

_SWITCH = {**dict.fromkeys(("YES", "TRUE", "ON", "1"), True), **dict.fromkeys(("NO", "FALSE", "OFF", "0"), False)}
_GIVE_CONSTANTS = (
    "SIGMA_X and SIGMA_Y are constant relaxation lengths, and ROLLING_RADIUS a constant radius. Give them as in "
    'tyre.changed(SIGMA_Y=Q(0.5, "m")), or with --set SIGMA_Y=0.5m in mfref simulate or mfref convert.'
)


@dataclass(frozen=True)
class Binding:
    variants: tuple[str, ...]
    mirrored: bool
    values: Mapping[Coefficient, float]
    """In SI. An essential coefficient that the set lacks is absent."""
    filled: Mapping[str, str]
    """Why each coefficient that the set lacks has the value it has."""
    withheld: Mapping[Named, str]
    """Why each of these has no value that can be trusted. Whatever needs one is refused."""
    ranges: Mapping[str, tuple[float, float]]
    """The fitted range of each input that has one, in SI and in the set's own axes."""
    solver_ranges: Mapping[str, tuple[float, float]]
    """The same as other programs see them. A fitted set states wider ones for those, to which they can clip."""


def bind(parameters: ParameterSet, wanted: Iterable[str], *, unfinished: bool = False) -> Binding:
    """`unfinished` says that coefficients are still to be fitted, so a curve that is absent means nothing."""
    version = parameters.version
    _refuse_motorcycles(parameters)
    asked = version.merged(wanted, parameters.variants)
    other_program = next((each for each in map(version.variant, asked) if each.defaults is not None), None)
    implied, mirrored = ((), False) if other_program else _settings(parameters, unfinished)
    values: dict[Coefficient, float] = {}
    filled = {}
    is_transient = transient.NAME in asked
    settings = {name: key for name, key in transient.KEYS.items() if is_transient or name in parameters.values}
    for name, coefficient in {**version.coefficients, **settings}.items():
        spellings = (name,) if other_program else (name, version.spellings.get(name, name))
        if key := next((key for key in spellings if key in parameters.values), None):
            values[coefficient] = parameters.in_si(key)
        elif other_program and name in (other_program.defaults or {}):
            values[coefficient] = float((other_program.defaults or {})[name])
            filled[name] = f"default of {other_program.name}"
        elif coefficient.neutral is not None:
            values[coefficient] = coefficient.neutral
            filled[name] = "neutral"
    withheld = dict(_not_positive(parameters, values))
    if not other_program:
        withheld |= {**dict(_in_two_spellings(parameters)), **dict(_unmodelled(parameters))}
    if is_transient:
        _refuse_turn_slip(parameters.name, asked, implied)
        withheld |= dict(_without_a_law(parameters.version, values))
    values = {coefficient: value for coefficient, value in values.items() if coefficient not in withheld}
    filled = {name: why for name, why in filled.items() if version.keys[name] in values}
    ranges = {}
    for name, ends in version.range_keys.items():
        low, high = (values[end] for end in ends)
        if low == high == 0 and not other_program:  # how tools write a range that they do not know
            values |= {end: end.neutral or 0.0 for end in ends}
        elif -math.inf < low < high < math.inf:
            ranges[name] = (low, high)
    stated = dict(ranges)
    for name, (low, high, unit) in parameters.ranges.items():
        size = si_factor(unit, INPUTS[name].si)
        ranges[name] = (low * size, high * size)
    return Binding(version.choose(asked, implied), mirrored, values, filled, withheld, ranges, ranges | stated)


def use_mode(parameters: ParameterSet) -> int | None:
    text = parameters.setting("USE_MODE")
    if text is None or parameters.version.tir is None:
        return None
    digits = sorted(parameters.version.tir.use_modes)
    if abs(mode := _number(text)) % 10 not in digits:
        raise ParameterError(
            f"In {parameters.name}, USE_MODE is {quoted(text)}; its last digit needs to be {digits[0]} to {digits[-1]}."
        )
    return int(mode)


def _settings(parameters: ParameterSet, unfinished: bool) -> tuple[list[str], bool]:
    """The variants that the file's switches and absent coefficients ask for, and whether the tyre is mirrored."""
    version, mode = parameters.version, use_mode(parameters)
    implied = list(version.tir.use_modes[abs(mode) % 10]) if version.tir and mode is not None else []
    if _switch(parameters, "TURNSLIP"):
        implied.append("turn-slip")
    if parameters.setting("TYRESIDE") == "SYMMETRIC" or _switch(parameters, "PLYSTEER") is False:
        implied.append("symmetric")
    if _switch(parameters, "FE_METHOD") or not any(key.name in parameters.values for key in version.weights):
        if not unfinished and _has_one_curve(parameters):  # the other methods need both
            implied = [name for name in implied if name != "ellipse"] + ["uncoupled"]
        elif version.weights:
            implied.append("ellipse")
    return [name for name in implied if name in version.catalogue], mode is not None and mode < 0


def _switch(parameters: ParameterSet, key: str) -> bool | None:
    if (text := parameters.setting(key)) is not None and text not in _SWITCH:
        raise ParameterError(f"In {parameters.name}, {key} is {quoted(text)}; it needs 'YES' or 'NO'.")
    return _SWITCH.get(text or "")


def _has_one_curve(parameters: ParameterSet) -> bool:
    """Whether one of Fx and Fy was left out altogether."""
    physics = parameters.version.physics()
    given = {
        key for name in parameters.values if parameters.in_si(name) != (key := parameters.coefficient(name)).neutral
    }
    factors = [[physics[term] for term in (curve.C, curve.K) if term in physics] for curve in (X, Y)]
    return sum(any(given & law.written.free_symbols for law in laws) for laws in factors) == 1


def _refuse_motorcycles(parameters: ParameterSet) -> None:
    """To TNO, FITTYP 52 is a motorcycle model. Most files with that number mean MF 5.2, and lack these keys."""
    unread, given = {key: _number(text) for key, text in unread_keys(parameters).items()}, parameters.values
    # Beside the PKY4 = 2 of a car's tyre, PKY6 is only borrowed from MF 6.1.
    own_camber_stiffness = unread.get("PKY6") and "PHY3" not in given and given.get("PKY4", (2,))[0] != 2
    telling = "PCY2" if unread.get("PCY2") else "PKY6" if own_camber_stiffness else ""
    if telling and unread.get("FITTYP") == 52:
        raise ParameterError(
            f"{parameters.name} has FITTYP = 52 and {telling}, so it is for TNO's motorcycle model, MF-MCTyre, in "
            "which PKY2 to PKY5 mean other things. mfref does not have that model."
        )


def _not_positive(parameters: ParameterSet, values: Mapping[Coefficient, float]) -> Iterator[tuple[Named, str]]:
    for coefficient, value in values.items():
        if value < 0 and (coefficient.positive or coefficient in transient.KEYS.values()):
            raise ParameterError(
                f"In {parameters.name}, {coefficient} ({coefficient.meaning}) is negative, which would reverse what "
                "scales by it. It is a size, and positive in every axis system."
            )
        if coefficient.positive and value == 0:  # how tools write a value that they do not know
            yield coefficient, f"a value of {coefficient} above 0"


def _refuse_turn_slip(name: str, asked: Collection[str], implied: Collection[str]) -> None:
    if "turn-slip" in (*asked, *implied):
        cure = "Leave out turn-slip" if "turn-slip" in asked else "End its USE_MODE in 4, and switch TURNSLIP off"
        raise UsageError(f"{name} has turn slip, which the transient model does not cover. {cure}.")


def _without_a_law(version: Version, values: Mapping[Coefficient, float]) -> Iterator[tuple[Named, str]]:
    """What the lengths and the radius of transient slip lack, where no constant takes their place."""
    steady = version.model()
    in_forces = steady.upstream(term for term in FORCES if term in steady.equations)
    for term, constant in transient.CONSTANT_FOR.items():
        if values[constant]:
            continue
        if term not in steady.equations:
            yield constant, Need(constant.name, _GIVE_CONSTANTS)
            continue
        own = steady.upstream([term]) - in_forces
        for key in (key for key in own if isinstance(key, Coefficient) and key.neutral is None):
            # Tools write 0 for what they do not know, but a radius that ignores the load is still a radius.
            if key not in values or (values[key] == 0 and (key.positive or term != Re)):
                yield key, Need(f"{key} (or {constant})", _GIVE_CONSTANTS)


def _in_two_spellings(parameters: ParameterSet) -> Iterator[tuple[Named, str]]:
    version, given = parameters.version, parameters.values
    for name, other in version.spellings.items():
        if name in given and other in given and parameters.in_si(name) != parameters.in_si(other):
            if any(version.keys[name] in keys for keys in version.default_inputs.values()):
                raise ParameterError(f"{parameters.name} gives both {name} and {other}, which are one value. Keep one.")
            yield version.keys[name], f"one value for {name} and {other}, which are one coefficient"


def _unmodelled(parameters: ParameterSet) -> Iterator[tuple[Named, str]]:
    for key, text in unread_keys(parameters).items():
        for pattern, neutral, beside in parameters.version.unmodelled:
            if re.fullmatch(pattern, key) and _number(text) != neutral:
                yield beside, f"an equation for {key} = {text[:20]}, which mfref lacks (at {neutral:g} it is ignored)"


def _number(text: str) -> float:
    """NaN if the text is none."""
    try:
        return parse_number(text.strip("'\" ").replace(",", "."))
    except UnitError:
        return math.nan
