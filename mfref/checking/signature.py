"""The order and units of a candidate's arguments and results."""

from collections.abc import Mapping
from dataclasses import dataclass

from mfref.errors import UsageError
from mfref.tyre import SiTyre
from mfref.tyre.signature import EXAMPLE, parse_items, parse_results, split_signature
from mfref.units.text import si_factor


@dataclass(frozen=True)
class Signature:
    inputs: Mapping[str, str]
    """The unit of each argument, in order."""
    outputs: Mapping[str, str]
    si_factors: Mapping[str, float]
    """Each of those units in SI."""

    def __str__(self) -> str:
        sides = (", ".join(f"{name} [{unit}]" for name, unit in side.items()) for side in (self.inputs, self.outputs))
        return " -> ".join(sides)


def parse_signature(text: str | None, tyre: SiTyre) -> Signature:
    if text is None:
        raise UsageError(
            f"Give a signature such as {EXAMPLE}, or state it in the code in a comment 'mfref signature: ...'."
        )
    arguments, results = split_signature(text)
    inputs, outputs = parse_items(arguments, tyre, list(tyre.inputs)), parse_results(results, tyre)
    si_factors = {name: si_factor(unit, tyre.symbol(name).si) for name, unit in (inputs | outputs).items()}
    return Signature(inputs, outputs, si_factors)
