"""What reading and writing agree on: how a file names its model, and the units of its numbers."""

from collections.abc import Mapping

from mfref.errors import UnitError
from mfref.symbolic import Coefficient
from mfref.units.text import powers, size_of, spelled

FITTYPS = {5: "mf52", 6: "mf52", 21: "mf52", 52: "mf52", 61: "mf61", 62: "mf62"}
FILE_FORMATS = {"PAC2002": "mf52", "PAC89": "pac89", "PAC94": "pac94"}
AXES = {"pac89": "adapted-sae", "pac94": "sae", "mf52": "iso", "mf61": "iso", "mf62": "iso"}

# What a .tir file has no key for goes in a section that other programs skip.
OWN_SECTION = "MFREF"
RANGE_PREFIX = "RANGE_"

_UNIT_KEYS = {"LENGTH": "m", "FORCE": "N", "ANGLE": "rad", "TIME": "s", "PRESSURE": "Pa"}


def base_units(stated: Mapping[str, str]) -> dict[str, Mapping[str, int]]:
    """The file's unit in place of each SI unit, from the keys of [UNITS]."""
    bases: dict[str, Mapping[str, int]] = {si: {si: 1} for si in _UNIT_KEYS.values()}
    for key, si in _UNIT_KEYS.items():
        if word := stated.get(key):
            try:
                size_of(word, si)
            except UnitError as error:
                raise UnitError(f"{key} in [UNITS]: {error}") from None
            bases[si] = powers(word)
    if not stated.get("PRESSURE") and (bases["N"], bases["m"]) != ({"N": 1}, {"m": 1}):
        bases["Pa"] = {**bases["N"], **{symbol: -2 * power for symbol, power in bases["m"].items()}}
    return bases


def unit_in_file(coefficient: Coefficient, model: str, bases: Mapping[str, Mapping[str, int]]) -> str:
    """'89 and '94 coefficients stay in kN, degrees and per cent, whatever [UNITS] says."""
    if model.startswith("pac"):
        return coefficient.unit
    parts = powers(coefficient.si).items()
    return spelled({symbol: power * inner for si, power in parts for symbol, inner in bases[si].items()})
