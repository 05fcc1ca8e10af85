"""Numbers and units as people type them."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from mfref.errors import UnitError
from mfref.units.table import KINDS, PHRASES, UNITS, WORDS
from mfref.words import quoted

Powers = Mapping[str, int]

NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eEdD][-+]?[0-9]+)?"
_LONGEST_UNIT = 48
_FACTOR = re.compile(r"\s*(?P<operator>[*/.-]?)\s*(?P<name>\([^()]+\)|[^\W\d]+|[%°]|1)(?:\^?(?P<power>-?[1-9]))?\s*")
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "·": "*", "⋅": "*", "º": "°", "˚": "°"})
_SPELLINGS = {
    spelling.casefold(): (symbol,)
    for symbol, entry in UNITS.items()
    for spelling in (symbol, entry.pint, *entry.spellings.split())
} | WORDS


def plain(text: str) -> str:
    """The text with full-width forms, the Unicode minus and other lookalikes as their ASCII twins."""
    return unicodedata.normalize("NFKC", text.translate(_LOOKALIKES)).replace("−", "-").strip()


def parse_number(text: str) -> float:
    """A finite number with a decimal point, and an exponent written with E or Fortran's D."""
    cleaned = plain(text)
    # Folding would turn the superscript of 10² into a digit.
    if len(cleaned) < 400 and re.fullmatch(NUMBER, cleaned) and not re.search("[²³¹⁰-⁹]", text):
        number = float(cleaned.lower().replace("d", "e"))
        if math.isfinite(number):
            return number
    if "," in cleaned:
        raise UnitError(f"{quoted(text)} has a comma, which may mark decimals or thousands. Write 4.5 or 4500.")
    raise UnitError(f"{quoted(text)} is not a finite number.")


def split_quantity(text: str) -> tuple[str, str]:
    """'-20:20:0.5 deg' as ('-20:20:0.5', 'deg'). The unit is '' if there is none."""
    cleaned = text.translate(_LOOKALIKES).strip()
    numbers = re.match(r"(?:[-+\d.,:\s]|(?<=[\d.])[eE](?=[-+]?\d))*", cleaned)
    assert numbers is not None
    head, unit = numbers.group(), cleaned[numbers.end() :]
    if unit.startswith("/"):  # both '0.1/m' and '0.1 1/m'
        return re.sub(r"\s1$", "", head).strip(), "1" + unit
    return head.strip(), unit


def parse_quantity(text: str, si: str) -> float:
    """'4kN' as 4000.0, given that it must be of the kind of `si`. Only a ratio may go without a unit."""
    number, unit = split_quantity(text)
    return parse_number(number or text) * si_factor(unit, si, typed=text)


@lru_cache(maxsize=1024)
def si_factor(unit: str, si: str, *, typed: str | None = None) -> float:
    """How many of `si` make one `unit`. Refuses a unit of another kind; `typed` is the text to show if so."""
    shown = quoted(unit if typed is None else typed)
    if not unit.strip() and si != "1":
        raise UnitError(f"{shown} has no unit; it needs {kind_of(si)}, in {example_unit(si)} for instance.")
    given = powers(unit or "1")
    if dimension(given) != dimension(powers(si)):
        hint = " Write kgf or lbf for the weight of that mass." if "kg" in dimension(given) else ""
        raise UnitError(f"{shown} is {kind_of(si_unit(unit))}; it needs {kind_of(si)}.{hint}")
    return math.prod(UNITS[symbol].si_factor ** power for symbol, power in given.items())


@lru_cache(maxsize=1024)
def powers(unit: str) -> Powers:
    """'N/kN^2' as {'N': 1, 'kN': -2}."""
    text = plain(unit).casefold().replace("**", "^")
    text = PHRASES.get(text, text).casefold()
    found: Counter[str] = Counter()
    position = 0
    while position < len(text) or not position:
        factor = _FACTOR.match(text, position) if len(text) <= _LONGEST_UNIT else None
        if factor is None or (not position and factor["operator"]):
            raise _unknown(unit)
        name, power = factor["name"], int(factor["power"] or 1) * (-1 if factor["operator"] == "/" else 1)
        if name.startswith("("):
            found.update({symbol: inner * power for symbol, inner in powers(name[1:-1]).items()})
        elif name in _SPELLINGS:
            found.update(dict.fromkeys(_SPELLINGS[name], power))
        elif name != "1" or factor["power"]:
            raise _unknown(unit)
        position = factor.end()
    if any(abs(power) > 9 for power in found.values()):
        raise _unknown(unit)
    return {symbol: power for symbol, power in found.items() if power}


def _unknown(unit: str) -> UnitError:
    return UnitError(f"{quoted(unit)} is not a unit that mfref reads. It reads products of {', '.join(UNITS)}.")


def spelled(unit: Powers) -> str:
    """{'N': 1, 'kN': -2} as 'N/kN^2'."""
    parts = [(symbol if abs(power) == 1 else f"{symbol}^{abs(power)}", power) for symbol, power in unit.items()]
    above = "*".join(part for part, power in parts if power > 0)
    return "/".join([above or "1", *(part for part, power in parts if power < 0)])


def _in_si(unit: Powers) -> Counter[str]:
    found = Counter(dict.fromkeys(("N", "m", "Pa", "rad", "s"), 0))
    for symbol, power in unit.items():
        found[UNITS[symbol].si] += power
    del found["1"]
    return found


def dimension(unit: Powers) -> Powers:
    """The powers of N, m, s and rad. The radian counts, which is what tells an angle from a ratio."""
    found = _in_si(unit)
    pascals = found.pop("Pa")
    found.update(N=pascals, m=-2 * pascals)
    return {symbol: power for symbol, power in found.items() if power}


@lru_cache(maxsize=1024)
def si_unit(unit: str) -> str:
    """The coherent SI unit of the same kind: 'N/kN/deg' gives '1/rad'."""
    return spelled(_in_si(powers(unit)))


def quotient(above: str, below: str) -> str:
    """The SI unit of one quantity per another."""
    return si_unit(f"{above}/({below})")


def kind_of(si: str) -> str:
    """'a force' for 'N'."""
    return KINDS[si][0] if si in KINDS else f"a quantity in {si}"


def example_unit(si: str) -> str:
    """The unit that people usually use for this kind."""
    return KINDS[si][1] if si in KINDS else si
