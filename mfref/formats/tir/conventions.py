"""What reading and writing agree on: how a file names its model, and the units of its numbers."""

import re
from collections.abc import Mapping

from mfref.errors import UnitError
from mfref.models.version import TirFormat
from mfref.symbolic import Coefficient
from mfref.units.text import powers, si_factor, spelled

# What a .tir file has no key for goes in a section that other programs skip.
OWN_SECTION = "MFREF"
RANGE_PREFIX = "RANGE_"

# These say only that FITTYP tells the model.
GENERAL_FORMATS = ("USER", "MF-TYRE", "MF_TYRE", "MF-SWIFT", "SWIFT-TYRE")
_UNIT_KEYS = {"LENGTH": "m", "FORCE": "N", "ANGLE": "rad", "TIME": "s", "PRESSURE": "Pa"}


def names_format(text: str, tir: TirFormat) -> bool:
    """Whether a PROPERTY_FILE_FORMAT is one of the version's."""
    first, *others = (re.sub(r"[\W_]", "", name).upper() for name in (text, *tir.formats))
    return first in others


def place_of(key: str, section: str) -> str:
    """The name under which a line's comments are kept. MASS is both a unit and an inertia."""
    return f"UNITS.{key.upper()}" if section == "UNITS" else key.upper()


def base_units(stated: Mapping[str, str]) -> dict[str, Mapping[str, int]]:
    """The file's unit in place of each SI unit, from the keys of [UNITS]."""
    bases: dict[str, Mapping[str, int]] = {si: {si: 1} for si in _UNIT_KEYS.values()}
    for key, si in _UNIT_KEYS.items():
        if word := stated.get(key):
            try:
                si_factor(word, si)
            except UnitError as error:
                raise UnitError(f"{key} in [UNITS]: {error}") from None
            bases[si] = powers(word)
    if not stated.get("PRESSURE") and (bases["N"], bases["m"]) != ({"N": 1}, {"m": 1}):
        bases["Pa"] = {**bases["N"], **{symbol: -2 * power for symbol, power in bases["m"].items()}}
    return bases


def unit_in_file(coefficient: Coefficient, tir: TirFormat, bases: Mapping[str, Mapping[str, int]]) -> str:
    if not tir.follows_units:
        return coefficient.unit
    parts = powers(coefficient.si).items()
    return spelled({symbol: power * inner for si, power in parts for symbol, inner in bases[si].items()})
