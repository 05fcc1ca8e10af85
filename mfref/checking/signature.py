"""The order and units of a candidate's arguments and results."""

import ast
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from mfref.errors import UsageError
from mfref.models.common import INPUTS, OUTPUTS, Vy, omega
from mfref.symbolic import Named
from mfref.tyre import SiTyre
from mfref.tyre.signature import EXAMPLE, parse_items, parse_results, split_signature
from mfref.units.text import si_factor
from mfref.words import quoted

TIR, COEFFICIENTS = "tir", "coefficients"
"""The arguments through which code takes a parameter set: as the path of a file, or as SI values by key."""

Constant = float | str | list["Constant"] | dict[str, "Constant"]
Constants = Mapping[str, Constant]

_TEXT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""")
_CONSTANT = re.compile(r"([A-Za-z]\w*)\s*=(.*)", re.ASCII | re.DOTALL)
_RENAMED = re.compile(r"(.*\S)\s+as\s+([A-Za-z_]\w*)", re.ASCII)
# The name of an FMU's variable is any text, such as tyre.u[1].
_RENAMED_IN_FMU = re.compile(r"(.*?\S)\s+as\s+(.+)")
_CONSTANT_IN_FMU = re.compile(r"([^\s=']+)\s*=(.*)", re.DOTALL)


class AnyTyre:
    """The names that a signature may use where there is no reference."""

    name = "a tyre"
    symbols: Mapping[str, Named] = {symbol.name: symbol for symbol in (*INPUTS.values(), *OUTPUTS)}

    def symbol(self, name: str) -> Named:
        return self.symbols[name]


class AnyFmu(AnyTyre):
    """An FMU may take speeds in place of slips, and the forward speed even if the reference does not."""

    name = "an FMU"
    inputs: Mapping[str, Named] = {**INPUTS, "Vy": Vy, "omega": omega}
    symbols: Mapping[str, Named] = {**AnyTyre.symbols, **inputs}


@dataclass(frozen=True)
class Signature:
    inputs: Mapping[str, str]
    """The unit of each input, in order."""
    outputs: Mapping[str, str]
    si_factors: Mapping[str, float]
    """Each of those units in SI."""
    arguments: tuple[str, ...]
    """The inputs, the constants, `tir` and `coefficients`, in order."""
    constants: Constants = field(default_factory=dict)
    spellings: Mapping[str, str] = field(default_factory=dict)
    """What the code calls an input or output, where that is another name."""

    @property
    def takes_coefficients(self) -> bool:
        return any(name in self.arguments and name not in self.constants for name in (TIR, COEFFICIENTS))

    def variable(self, name: str) -> str:
        return self.spellings.get(name, name)

    def __str__(self) -> str:
        return " -> ".join(", ".join(map(self._item, side)) for side in (self.arguments, self.outputs))

    def _item(self, name: str) -> str:
        if name in self.constants:
            return f"{name}={json.dumps(self.constants[name], ensure_ascii=False)}"
        unit = {**self.inputs, **self.outputs}.get(name)
        is_renamed = self.variable(name).lower() != name.lower()
        return name + f" [{unit}]" * bool(unit) + f" as {self.variable(name)}" * is_renamed


def parse_signature(text: str | None, tyre: SiTyre | None, *, of_fmu: bool = False) -> Signature:
    if text is None:
        raise UsageError(
            f"Give a signature such as {EXAMPLE}, or state it in the code in a comment 'mfref signature: ...'."
        )
    # Quoted text is set aside, so that its commas and arrows count for nothing and no letter of it is changed.
    texts = iter(_TEXT.findall(text))
    left, right = split_signature(_TEXT.sub("''", text))
    names = tyre or AnyTyre()
    taker, takes = (AnyFmu(), AnyFmu.inputs) if of_fmu else (names, tyre.inputs if tyre else INPUTS)
    renaming, setting = (_RENAMED_IN_FMU, _CONSTANT_IN_FMU) if of_fmu else (_RENAMED, _CONSTANT)
    arguments: list[str] = []
    inputs: dict[str, str] = {}
    outputs: dict[str, str] = {}
    constants: dict[str, Constant] = {}
    spellings: dict[str, str] = {}

    def add(part: str, side: dict[str, str]) -> str:
        item, spelling = renamed.groups() if (renamed := renaming.fullmatch(part)) else (part, None)
        if side is inputs:
            side |= (found := parse_items(item, taker, list(takes)))
        else:
            side |= (found := parse_results(item, tyre) if tyre else parse_items(item, names, list(map(str, OUTPUTS))))
        (name,) = found
        spellings[name] = re.sub("''", lambda _: next(texts), spelling) if spelling else item[: len(name)]
        return name

    for part in _parts(left):
        if constant := setting.fullmatch(part):
            constants[constant[1]] = _constant(constant[1], constant[2].strip(), texts)
            arguments.append(constant[1])
        else:
            arguments.append(part.lower() if part.lower() in (TIR, COEFFICIENTS) else add(part, inputs))
    every = [*arguments, *(add(part, outputs) for part in _parts(right))]
    if twice := [name for name in every if every.count(name) > 1]:
        raise UsageError(f"The signature names {twice[0]} twice.")
    if not inputs:
        raise UsageError(f"The signature needs an input with its unit, as in {EXAMPLE}.")
    sides = (taker, inputs), (names, outputs)
    si_factors = {name: si_factor(unit, owner.symbol(name).si) for owner, side in sides for name, unit in side.items()}
    spellings = {name: spelling for name, spelling in spellings.items() if spelling != name}
    return Signature(inputs, outputs, si_factors, tuple(arguments), constants, spellings)


def _parts(text: str) -> list[str]:
    """Split at the commas that lie outside all brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "([{") - (letter in ")]}")
        if letter == "," and depth <= 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts]


def _constant(name: str, typed: str, texts: Iterator[str]) -> Constant:
    """Written as in Python, or as MATLAB's [10 1.9 1 0.97] and true."""
    as_python = re.sub(r"(?<=[\d.])\s+(?=[-+]?[\d.])", ", ", re.sub(r"\b(true|false)\b", lambda m: m[0].title(), typed))
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError, OverflowError):
        value = ast.literal_eval(re.sub("''", lambda _: next(texts), as_python))
        if value is not None and not (isinstance(value, tuple) and not typed.startswith("(")):
            return json.loads(json.dumps(value, allow_nan=False))  # type: ignore[no-any-return,unused-ignore]
    raise UsageError(
        f"The constant {name} is {quoted(typed)}. It needs to be a number with no unit, a list such as [10, 1.9], "
        'a mapping such as {"B": 10}, or text in quotes.'
    )
