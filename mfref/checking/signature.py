"""The order and units of a candidate's arguments and results."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from mfref.errors import UnitError, UsageError, quoted, suggestion
from mfref.symbolic import Term
from mfref.tyre import SiTyre
from mfref.units.text import plain, si_factor

_EXAMPLE = '"Fz [kN], alpha [deg] -> Fy [N]"'
_ITEM = re.compile(r"(\w+)\s*(?:\[(.*)\]|\((.*)\))?")


@dataclass(frozen=True)
class Signature:
    inputs: Mapping[str, str]
    """The unit of each argument, in order."""
    outputs: Mapping[str, str]
    sizes: Mapping[str, float]
    """Each of those units in SI."""

    def __str__(self) -> str:
        sides = (", ".join(f"{name} [{unit}]" for name, unit in side.items()) for side in (self.inputs, self.outputs))
        return " -> ".join(sides)


def parse_signature(text: str | None, tyre: SiTyre) -> Signature:
    if text is None:
        raise UsageError(
            f"Give a signature such as {_EXAMPLE}, or state it in the code in a comment 'mfref signature: ...'."
        )
    sides = re.split(r"->|→", plain(text))
    if len(sides) != 2:
        raise UsageError(f"The signature {quoted(text)} needs arguments, an arrow and results, as in {_EXAMPLE}.")
    terms = [name for name, symbol in tyre.model.symbols.items() if isinstance(symbol, Term)]
    inputs = parse_items(sides[0], tyre, list(tyre.inputs))
    outputs = parse_items(sides[1], tyre, list(dict.fromkeys([*tyre.outputs, *terms])))
    sizes = {name: si_factor(unit, tyre.symbol(name).si) for name, unit in (inputs | outputs).items()}
    return Signature(inputs, outputs, sizes)


def parse_items(text: str, tyre: SiTyre, known: list[str]) -> dict[str, str]:
    """'Fz [kN], alpha [deg]' as the unit of each name."""
    items: dict[str, str] = {}
    for part in map(str.strip, text.split(",")):
        if (item := _ITEM.fullmatch(part)) is None:
            raise UsageError(f"{quoted(part)} in the signature is not a name with its unit, as in {_EXAMPLE}.")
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
