"""A set of constant factors, in one line."""

from collections.abc import Sequence

from mfref.errors import UsageError
from mfref.models import version_named
from mfref.parameters.sets import ParameterSet, value_of


def basic_set(Fx: Sequence[object] | None, Fy: Sequence[object] | None) -> ParameterSet:
    """The set for (B, C, D, E) of each force. Positive B and D mean the usual tyre, whatever axes it is used in."""
    coefficients = version_named("basic").coefficients
    values = {}
    for axis, factors in (("x", Fx), ("y", Fy)):
        if factors is None:
            continue
        if not isinstance(factors, Sequence) or len(factors) != 4:
            raise UsageError(f"F{axis} needs four factors: (B, C, D, E).")
        for letter, factor in zip("BCDE", factors, strict=True):
            values[f"{letter}{axis}0"] = value_of(coefficients[f"{letter}{axis}0"], factor)
    if not values:
        raise UsageError("Give (B, C, D, E) for Fx, for Fy or for both.")
    return ParameterSet("basic", "basic", values, axes="adapted-sae", source="given to mfref.basic()")
