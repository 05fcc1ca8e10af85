"""What a candidate gave at which points, and how closely that has to match."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any, Self

import numpy as np

from mfref.arrays import Array, Mask, Points, Rows
from mfref.errors import UnitError, UsageError
from mfref.symbolic import Guard, Implicit
from mfref.tyre import SiTyre
from mfref.tyre.signature import Names
from mfref.units.gate import unit_text
from mfref.units.text import dimension, parse_number, powers, si_factor, si_unit, split_quantity
from mfref.words import quoted

# Shares of an output's peak. Double precision leaves room for a constant such as 57.29578.
DOUBLE, SINGLE = 1e-8, 3e-6
_SINGLE_ROUNDING = 4 * float(np.finfo(np.float32).eps)
_TINY_GUARD, _SMALL_GUARD = 1e-20, 1e-6
# How near MFeval's iterations come to each root, with a little room.
_ROOT_ERRORS = {"Re": 1e-8, "Rl": 1e-5}


@dataclass(frozen=True)
class Precision:
    """What arithmetic and printing may have done to the numbers."""

    share: float
    rounding: Points
    """The largest error of each printed input and output, in SI."""
    meaning: str


@dataclass(frozen=True)
class Evidence:
    """In SI. In an output, NaN means that the row does not give it and inf that it was not finite."""

    inputs: Points
    outputs: Points
    strict: Precision
    """The precision that the candidate shows."""
    lenient: Precision
    """The precision that it may have without showing it."""
    allowed: Mapping[str, tuple[float, float]]
    """The user's own tolerance for an output: a share of its peak, and an amount."""
    si_factors: Mapping[str, float]
    """The candidate's units."""

    def __len__(self) -> int:
        return len(next(iter(self.inputs.values())))

    def taken(self, rows: Mask | Rows | slice, outputs: Iterable[str] | None = None) -> Self:
        def part(columns: Points) -> Points:
            return {name: values[rows] for name, values in columns.items()}

        strict, lenient = (replace(each, rounding=part(each.rounding)) for each in (self.strict, self.lenient))
        kept = part({name: self.outputs[name] for name in outputs or self.outputs})
        return replace(self, inputs=part(self.inputs), outputs=kept, strict=strict, lenient=lenient)

    def tolerance(self, precision: Precision, predict: Callable[[Points], Array], scale: Array, guards: Array) -> Array:
        """For each output and point. An input's rounding counts as far as it moves the prediction.

        scale: the output's peak, or its value where that is larger.
        """
        expected = predict(self.inputs)
        observed = np.nan_to_num(np.array(list(self.outputs.values())), nan=0.0, posinf=0.0, neginf=0.0)
        total = precision.share * (np.where(scale > 0, scale, 1.0) + abs(observed)) + guards
        for name, values in self.inputs.items():
            error = precision.rounding.get(name, 0.0) + (
                _SINGLE_ROUNDING * abs(values) if precision.share >= SINGLE else 0
            )
            if np.any(error):
                moved = [abs(predict({**self.inputs, name: values + side * error}) - expected) for side in (-1, 1)]
                total += 1.1 * np.nan_to_num(np.fmax(*moved), posinf=0.0)
        for row, name in enumerate(self.outputs):
            share, amount = self.allowed.get(name, (0.0, 0.0))
            total[row] = np.maximum(total[row] + precision.rounding.get(name, 0.0), share * scale[row] + amount)
        return total


# A check asks for the same function several times, and compiling it takes longer than running it.
_compiled = lru_cache(maxsize=4)(SiTyre.function)


def predictor(tyre: SiTyre, outputs: Iterable[str], inputs: Iterable[str]) -> Callable[[Points], Array]:
    """The reference's outputs, one to a row."""
    names = tuple(inputs)
    function = _compiled(tyre, tuple(outputs), names)
    return lambda at: np.array(function(*(at[name] for name in names)))


def free_choices(tyre: SiTyre, evidence: Evidence) -> Array:
    """How far results move with what correct code may choose: guards against 0/0, ending an iteration, fading."""
    model, at = tyre.model, evidence.inputs
    total = np.zeros((len(evidence.outputs), len(evidence)))
    for equation in model.needed(map(tyre.symbol, evidence.outputs)):
        term = equation.term
        is_guard = isinstance(term, Guard) and equation.expr.is_Number and _TINY_GUARD < equation.expr <= _SMALL_GUARD
        share = _ROOT_ERRORS.get(term.name) if isinstance(equation, Implicit) else 2.0 * bool(is_guard)
        if share and not (own_value := tyre.function([term], at)).missing():
            (own,), function = own_value(*at.values()), tyre.function(evidence.outputs, [*at, term])
            exact, moved = (np.array(function(*at.values(), own * factor)) for factor in (1, 1 + share))
            total += np.nan_to_num(abs(moved - exact), posinf=0.0)
    return total + _fading(tyre, evidence)


def _fading(tyre: SiTyre, evidence: Evidence) -> Array | float:
    """MFeval fades Mx and My below FZMIN and the book does not, so either is right unless a variant says which."""
    at, (least, _) = evidence.inputs, tyre.version.range_keys.get("Fz", (None, None))
    if least is None or "Fz" not in at or {"limits", "mfeval"} & set(tyre.variants):
        return 0.0
    lightest = tyre.binding.values.get(least, 0.0)
    if not np.any(abs(at["Fz"]) < lightest):
        return 0.0
    function = tyre.function(evidence.outputs, [*at, least])
    faded, whole = (np.array(function(*at.values(), load)) for load in (lightest, 0.0))
    return np.asarray(np.nan_to_num(abs(whole - faded), posinf=0.0))


def parse_tolerance(given: object, tyre: Names, outputs: Iterable[str]) -> dict[str, tuple[float, float]]:
    """A share applies to every output, and an amount to the outputs of its kind."""
    allowed = dict.fromkeys(outputs, (0.0, 0.0))
    for item in given if isinstance(given, list | tuple) else [] if given is None else [given]:
        value, si = _amount(item)
        if not 0 <= value < (1 if si == "1" else np.inf):
            raise UsageError(
                f"The tolerance {quoted(item)} needs to be a share below 1, such as 2%, or an amount, such as 5N."
            )
        kind = dimension(powers(si))
        takers = [name for name in allowed if si == "1" or dimension(powers(tyre.symbol(name).si)) == kind]
        if not takers:
            raise UnitError(f"The tolerance {quoted(item)} is of the kind of none of {', '.join(allowed)}.")
        for name in takers:
            share, amount = allowed[name]
            allowed[name] = (value, amount) if si == "1" else (share, value)
    return {name: pair for name, pair in allowed.items() if any(pair)}


def _amount(item: Any) -> tuple[float, str]:
    if isinstance(item, Real):
        return float(item), "1"
    if isinstance(item, str):
        number, unit = split_quantity(item)
        magnitude = parse_number(number or item)
    else:
        if not hasattr(item, "unit_items") or (spelled := unit_text(item)) is None:
            raise UnitError(
                f"The tolerance {quoted(item)} is neither a share nor an amount in a unit that mfref reads."
            )
        magnitude, unit = float(item.magnitude), spelled
    si = si_unit(unit or "1")
    return magnitude * si_factor(unit, si), si
