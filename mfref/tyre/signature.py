"""Text that gives names their order and units: "Fz [kN], alpha [deg] -> Fy [N]"."""

import re
from typing import Protocol

from mfref.errors import UnitError, UsageError
from mfref.symbolic import Named, Term
from mfref.tyre.setup import Setup
from mfref.units.text import plain, si_factor
from mfref.words import quoted, suggestion

EXAMPLE = '"Fz [kN], alpha [deg] -> Fy [N]"'
_ITEM = re.compile(r"(\w+)\s*(?:\[(.*)\]|\((.*)\))?")


class Names(Protocol):
    """A tyre, or whatever else knows the symbols of these names."""

    @property
    def name(self) -> str: ...

    def symbol(self, name: str) -> Named: ...


def split_signature(text: str) -> tuple[str, str]:
    """The text before and after the arrow."""
    sides = re.split(r"->|→", plain(text))
    if len(sides) != 2:
        raise UsageError(f"The signature {quoted(text)} needs arguments, an arrow and results, as in {EXAMPLE}.")
    return sides[0], sides[1]


def parse_results(text: str, tyre: Setup) -> dict[str, str]:
    """`parse_items` for the right of the arrow, where any term may stand."""
    terms = [name for name, symbol in tyre.model.symbols.items() if isinstance(symbol, Term)]
    return parse_items(text, tyre, list(dict.fromkeys([*tyre.outputs, *terms])))


def parse_items(text: str, tyre: Names, known: list[str]) -> dict[str, str]:
    """'Fz [kN], alpha [deg]' as the unit of each name."""
    items: dict[str, str] = {}
    for part in map(str.strip, text.split(",")):
        if (item := _ITEM.fullmatch(part)) is None:
            raise UsageError(f"{quoted(part)} in the signature is not a name with its unit, as in {EXAMPLE}.")
        alike = [name for name in known if name.lower() == item[1].lower()]
        name = alike[0] if len(alike) == 1 else item[1]
        if name not in known:
            raise UsageError(
                f"{quoted(name)} cannot stand there in a signature for {tyre.name}. {suggestion(name, known)}"
            )
        if name in items:
            raise UsageError(f"The signature names {name} twice.")
        unit = (item[2] or item[3] or "").strip()
        if not unit and name == "kappa":
            raise UnitError("The signature gives kappa no unit. Write kappa [1] or kappa [%].")
        try:
            si_factor(unit, tyre.symbol(name).si, typed=part)
        except UnitError as error:
            raise UnitError(f"In the signature, {error}") from None
        items[name] = unit or "1"
    return items
