"""The inputs' values that a check may use: the set's ranges, narrowed by those that the user asks for."""

import math
from collections.abc import Mapping
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

import numpy as np

from mfref.arrays import Array, Mask, Span
from mfref.errors import UsageError
from mfref.models.common import CONDITIONS
from mfref.tyre import SiTyre
from mfref.tyre.limits import shown
from mfref.words import quoted, suggestion

# Fewer digits than a candidate is given, so that no change of unit carries an end out of its range.
EXACT_DIGITS = 12
_ROUNDING = 1e-14
# Files write ranges up to and past 90 deg. There tan(alpha) changes sign, and single precision has no digits left.
_STEEPEST = 1.56


class Domain:
    """In SI and in the tyre's axes. `si_factors` are the candidate's units, and `limits` its own ranges."""

    def __init__(
        self,
        tyre: SiTyre,
        asked: Mapping[str, Span] = {},
        si_factors: Mapping[str, float] = {},
        limits: Mapping[str, Span] = {},
    ) -> None:
        for name in asked:
            if name not in tyre.inputs:
                raise UsageError(f"{tyre.name} has no input {quoted(name)}. {suggestion(name, tyre.inputs)}")
        require_finite(asked)
        self.tyre, self.asked, self.si_factors, self.limits = tyre, asked, si_factors, limits
        self._usual = usual_spans(tyre)
        self.full = {name: _full_span(tyre, name, span) for name, span in self._usual.items()}
        """What a check covers unless it is narrowed."""

    def whole(self, name: str) -> Span:
        """As far as any point goes."""
        low, high = self.full[name]
        if name in self.asked:
            least, most = (low, high) if name in self.tyre.ranges else self.tyre.limits.possible(name)
            low, high = max(least, self.asked[name][0]), min(most, self.asked[name][1])
            if low > high:
                raise UsageError(
                    f"The range {worded(name, self.asked[name])} leaves no value of {name}: "
                    f"{self.tyre.name} takes {worded(name, (least, most))}."
                )
        elif name in self.limits:
            low, high = overlap(self.limits[name], (low, high))
        factor = self.si_factors.get(name, 1.0)
        inner = _shortened(low / factor, ROUND_CEILING) * factor, _shortened(high / factor, ROUND_FLOOR) * factor
        return inner if inner[0] <= inner[1] else (low, high)

    def usual(self, name: str) -> Span:
        """Where most points lie."""
        least, most = self.whole(name)
        if name == "Vx" and least <= 0 < most <= self._usual[name][0]:
            return most / 10, most
        return overlap(self._usual[name], (least, most))

    def require_allowed(self, held: Mapping[str, float]) -> None:
        """Refuse a range that excludes the one value that an input has."""
        for name, value in held.items():
            if not within({name: np.array([value])}, self.asked)[0]:
                raise UsageError(
                    f"{name} is held at {shown(name, value)}, outside its range of {worded(name, self.asked[name])}."
                )


def require_finite(ranges: Mapping[str, Span]) -> None:
    for name, (low, high) in ranges.items():
        if not -math.inf < low <= high < math.inf:
            raise UsageError(f"The range of {name} is {worded(name, (low, high))}. Give finite ends, lower first.")


def within(points: Mapping[str, Array], spans: Mapping[str, Span]) -> Mask:
    """Which points lie in the spans. An end may have come through another unit."""
    inside = np.ones(len(next(iter(points.values()))), dtype=bool)
    for name in points.keys() & spans.keys():
        low, high = spans[name]
        inside &= (low - _ROUNDING * abs(low) <= points[name]) & (points[name] <= high + _ROUNDING * abs(high))
    return inside


def worded(name: str, span: Span) -> str:
    return " to ".join(dict.fromkeys(shown(name, end + 0.0) for end in span))


def usual_spans(tyre: SiTyre) -> dict[str, Span]:
    """The part of each input's range in which a tyre usually works."""
    found = {}
    for name in tyre.inputs:
        low, high = CONDITIONS[name].usual
        if name == "Fz":
            light, heavy = sorted(map(abs, tyre.ranges.get(name, (0.0, 2 * tyre.nominal_load))))
            if tyre.version.nominal_load in tyre.binding.values and light < 2 * tyre.nominal_load:
                heavy = min(heavy, 3 * tyre.nominal_load)
            low, high = sorted(tyre.sign(name) * load for load in (max(light, heavy / 16), heavy))
        elif name == "p" and name in tyre.defaults:
            low, high = 0.75 * tyre.defaults[name], 1.25 * tyre.defaults[name]
        found[name] = overlap((low, high), tyre.ranges.get(name) or tyre.limits.possible(name))
    return found


def overlap(wanted: Span, allowed: Span) -> Span:
    """All that is allowed, if the two do not meet."""
    low, high = max(wanted[0], allowed[0]), min(wanted[1], allowed[1])
    return (low, high) if low < high else allowed


def _full_span(tyre: SiTyre, name: str, usual: Span) -> Span:
    """The set's range, with a lifted wheel and the default value, as far as the reference can be evaluated."""
    low, high = tyre.ranges.get(name, CONDITIONS[name].widest or usual)
    always = 0.0 if name == "Fz" else tyre.defaults.get(name, low)
    least, most = (-_STEEPEST, _STEEPEST) if CONDITIONS[name].si == "rad" else tyre.limits.possible(name)
    if name == "Fz":  # at its greatest load a tyre has no friction left, and B = K / (C D) has no value
        least, most = 0.99 * least, 0.99 * most
    return max(min(low, always), least), min(max(high, always), most)


def _shortened(value: float, rounding: str) -> float:
    """Rounded in one direction, unless it is short already but for the last bits."""
    nearest = float(f"{value:.{EXACT_DIGITS}g}")
    if math.isclose(nearest, value, rel_tol=_ROUNDING / 10):
        return nearest
    return float(Context(EXACT_DIGITS, rounding).create_decimal_from_float(value))
