"""A set of constant factors, in one line: from the factors themselves, or from what the curve looks like."""

import math
from collections.abc import Mapping, Sequence

from mfref.errors import ParameterError, UnitError, UsageError
from mfref.models import version_named
from mfref.models.curves import Curve, X, Y
from mfref.parameters.sets import ParameterSet, Value, value_of
from mfref.units.gate import in_si
from mfref.words import quoted, suggestion

Factors = Sequence[object] | Mapping[str, object]

_FACTORS = ("B", "C", "D", "E", "SH", "SV")
_FEATURES = ("stiffness", "peak", "peak_slip", "sliding")


def basic_set(Fx: Factors | None, Fy: Factors | None) -> ParameterSet:
    """Positive B and D mean the usual tyre, whatever axes it is used in."""
    coefficients = version_named("basic").coefficients
    values = {}
    for curve, given in ((X, Fx), (Y, Fy)):
        for letter, factor in _by_letter(curve, given).items() if given is not None else ():
            key = f"{letter}{curve.combined.name[1]}0"
            values[key] = value_of(coefficients[key], factor)
    if not values:
        raise UsageError("Give (B, C, D, E) for Fx, for Fy or for both.")
    return ParameterSet("basic", "basic", values, axes="adapted-sae", source="given to mfref.basic()")


def _by_letter(curve: Curve, given: Factors) -> dict[str, object]:
    if isinstance(given, Mapping):
        if unknown := [key for key in given if key not in (*_FACTORS, *_FEATURES)]:
            advice = suggestion(str(unknown[0]), (*_FEATURES, *_FACTORS))
            raise UsageError(f"{curve.combined} takes no {quoted(unknown[0])}. {advice}")
        shifts = {key: given[key] for key in _FACTORS[4:] if key in given}
        if given.keys() - shifts.keys() == {*_FEATURES}:
            return {**_from_features(curve, given), **shifts}
        if given.keys() - shifts.keys() == {*_FACTORS[:4]}:
            return dict(given)
    elif isinstance(given, Sequence) and len(given) in (4, 6):
        return dict(zip(_FACTORS, given, strict=False))
    raise UsageError(
        f"{curve.combined} needs four factors: (B, C, D, E), perhaps with the shifts SH and SV after them. "
        f"Or give a dict of {', '.join(_FEATURES)}."
    )


def _from_features(curve: Curve, given: Mapping[str, object]) -> dict[str, Value]:
    """C from the asymptote, and E so that the sine's argument is a right angle at the peak."""
    sizes = []
    for name, symbol in zip(_FEATURES, (curve.K, curve.D, curve.slip, curve.D), strict=True):
        try:
            number = in_si(given[name], symbol.si)
        except UnitError as error:
            raise UnitError(f"The {name} of {curve.combined}: {error}") from None
        if not isinstance(number, float) or not 0 < abs(number) < math.inf:
            raise ParameterError(f"The {name} of {curve.combined} needs one finite number other than 0.")
        sizes.append(abs(number))
    stiffness, peak, slip, sliding = sizes
    if sliding >= peak:
        raise ParameterError(f"The sliding force of {curve.combined} must be less than its peak, or there is no peak.")
    C = 2 - 2 / math.pi * math.asin(sliding / peak)
    B, target = stiffness / (C * peak), math.tan(math.pi / (2 * C))
    if stiffness * slip <= peak:
        raise ParameterError(
            f"With that stiffness, {curve.combined} is at most {stiffness * slip:.4g} N at the peak slip, so it cannot "
            f"reach {peak:.4g} N. Is the stiffness per degree or per cent?"
        )
    if (E := (B * slip - target) / (B * slip - math.atan(B * slip))) >= 1:
        raise ParameterError(
            f"The formula has no curve of {curve.combined} that peaks so late and then falls so far. Give a smaller "
            "peak slip or stiffness, or a greater sliding force."
        )
    return {"B": Value(B, curve.B.si), "C": Value(C), "D": Value(peak, "N"), "E": Value(E)}
