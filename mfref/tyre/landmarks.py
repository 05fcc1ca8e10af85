"""Points of a force or moment curve: its peak, its asymptote, and the slip that gives a wanted value."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from sympy import sin
lazy from scipy.optimize.elementwise import find_root

from mfref.arrays import Array, Mask
from mfref.errors import RangeError, RangeWarning, UsageError
from mfref.models.common import INPUTS
from mfref.models.curves import CURVE_OF, CURVES, Curve, far_angle
from mfref.numeric import Function
from mfref.symbolic import Equation, Term, sgn
from mfref.symbolic.substitution import substitute
from mfref.tyre.formulas import Formula
from mfref.tyre.limits import Limits
from mfref.units.gate import Quantity, Registry, in_si, quantity, require_aligned
from mfref.units.text import si_factor

# At a right angle itself tan(alpha) is 1e16, and slopes are rounding noise.
_FURTHEST = {"kappa": 1e3, "alpha": np.radians(89.9)}
_ENDLESS = {"kappa": 1e9, "alpha": np.pi / 2}
_SLIP_UNITS = {"kappa": "1", "alpha": "deg"}
# Successive turning points of one curve lie further apart than this ratio.
_MARCH = 1.25


class Peak(NamedTuple):
    """Where the curve has no peak, `exists` is False, `slip` is infinite and `value` is what the curve tends to."""

    slip: Quantity
    value: Quantity
    exists: np.bool_ | Mask


class Landmarks:
    """One output against its own slip. Roots are found on the exact derivative, so every variant is covered."""

    def __init__(self, limits: Limits, output: str) -> None:
        self.setup, self.output = limits.setup, limits.setup.symbol(output)
        if (output := self.output.name) not in CURVE_OF:
            raise UsageError(f"{output} is not a curve against a slip. Choose from {', '.join(CURVE_OF)}.")
        self.slip, self._limits = CURVE_OF[output].slip.name, limits
        self.value, self.slope = Formula(limits, output), Formula(limits, output, [self.slip])
        self.pure_slope = Formula(limits, CURVE_OF[output].output, [self.slip])
        self._functions: dict[tuple[object, ...], Function] = {}

    def peak(self, direction: int, inputs: Mapping[str, object]) -> Peak:
        at, kind = self._admitted(inputs, direction)
        slip = self.turning_point(direction, at)
        exists = np.isfinite(slip)
        reached = np.where(exists, slip, direction * _FURTHEST[self.slip])
        (value,) = self._function(self.value, at)(reached, *at.values())
        if not exists.all() and (curve := self._curve()):
            value = np.where(exists, value, self._limit(curve, direction, at))
        self._warn_beyond(f"The peak of {self.output}", reached)
        return Peak(self._as_slip(slip, kind), quantity(value[()], self.output.si, kind), exists[()])

    def asymptote(self, direction: int, inputs: Mapping[str, object]) -> Quantity:
        if not (curve := self._curve()):
            pure = [each.output.name for each in CURVES if each.x in self.setup.model.equations]
            raise UsageError(f"Only a pure-slip Magic Formula curve has an asymptote: {', '.join(pure)}.")
        at, kind = self._admitted(inputs, direction)
        return quantity(self._limit(curve, direction, at)[()], self.output.si, kind)

    def slip_for(self, wanted: object, inputs: Mapping[str, object]) -> Quantity:
        at, kind = self._admitted(inputs)
        require_aligned({self.output.name: wanted, **inputs})
        target = np.asarray(in_si(wanted, self.output.si))
        try:
            target, *values = np.broadcast_arrays(target, *at.values())
        except ValueError:
            raise UsageError(f"The wanted values, of shape {target.shape}, do not broadcast with the inputs.") from None
        at = dict(zip(at, values, strict=True))
        furthest = _FURTHEST[self.slip]
        ends = [np.clip(self.turning_point(side, at) + np.zeros(target.shape), -furthest, furthest) for side in (-1, 1)]
        function = self._function(self.value, at)
        low, high = np.sort([function(np.asarray(end), *values)[0] for end in ends], axis=0)
        if (beyond := ~((low <= target) & (target <= high))).any():
            index = np.unravel_index(np.argmax(beyond), beyond.shape)
            raise RangeError(
                f"{self.output} cannot reach {target[index]:.6g} {self.output.si} there: "
                f"between its peaks it runs from {low[index]:.6g} to {high[index]:.6g} {self.output.si}."
            )
        slip = _root(lambda x, goal, *rest: function(np.asarray(x), *rest)[0] - goal, ends, target, *values)
        self._warn_beyond(f"That {self.output}", np.where(low == high, 0.0, slip))
        return self._as_slip(np.where(low == high, 0.0, slip), kind)  # a lifted wheel needs no slip

    def turning_point(self, direction: int, at: Mapping[str, Array]) -> Array:
        """The first slip on that side of zero at which the curve stops rising, in SI; infinite if there is none."""
        function, values = self._function(self.slope, at), list(at.values())

        def slope(slip: Array, *rest: Array) -> Array:
            return function(np.asarray(slip, dtype=float), *rest)[0]

        # In combined slip, camber thrust can make a curve dip the other way first. Pure slip says which way is up.
        up = np.sign(self._function(self.pure_slope, at)(np.array(0.0), *values)[0])
        furthest = _FURTHEST[self.slip]
        march = np.geomspace(1e-4, furthest, round(np.log(furthest / 1e-4) / np.log(_MARCH)))
        steps = direction * np.append(1e-12, march)  # zero itself can be a kink
        rose, turned = np.zeros(up.shape, dtype=bool), np.zeros(up.shape, dtype=int)
        for index, slip in enumerate(steps):
            rise = slope(slip, *values) * up
            turned[(turned == 0) & rose & (rise < 0)] = index
            rose |= rise > 0
            if turned.all():
                break
        found = _root(slope, np.sort([steps[turned - 1], steps[turned]], axis=0), *values)
        return np.where(turned > 0, found, direction * np.inf)

    def _warn_beyond(self, what: str, slip: Array) -> None:
        if (
            slip.size
            and self.slip in self.setup.ranges
            and (excess := self._limits.excess(self.slip, slip, 1.0, idle=False))
        ):
            warnings.warn(
                f"{what} lies outside the fitted range of {self.setup.name}: {excess}.", RangeWarning, stacklevel=4
            )

    def _admitted(self, inputs: Mapping[str, object], direction: int = 1) -> tuple[dict[str, Array], Registry]:
        if self.slip in inputs:
            raise UsageError(f"{self.slip} is what is searched along, so it cannot be given.")
        if direction not in (1, -1):
            raise UsageError(f"direction is {direction!r}; it needs 1 for positive slip or -1 for negative slip.")
        _, kind = self.value.evaluator(inputs)
        return {name: np.asarray(in_si(given, INPUTS[name].si)) for name, given in inputs.items()}, kind

    def _function(self, formula: Formula, at: Mapping[str, Array]) -> Function:
        if (key := (formula.term, *at)) not in self._functions:
            self._functions[key] = self.setup.function([formula.term], [self.slip, *at], formula.model)
        return self._functions[key]

    def _curve(self) -> Curve | None:
        return next((c for c in CURVES if c.output == self.output and c.x in self.setup.model.equations), None)

    def _limit(self, curve: Curve, direction: int, at: Mapping[str, Array]) -> Array:
        model = self.setup.model
        sign = substitute(model[curve.output], {curve.D: 0, curve.SV: 1})
        limit = Term("asymptote", curve.output.si, f"limit of {curve.output}")
        expr = sign * (curve.D * sin(far_angle(curve.C, curve.E)) * sgn(curve.B * curve.x) + curve.SV)
        function = self.setup.function([limit], [self.slip, *at], model.with_equations([Equation(limit, expr, "")]))
        # E may depend on the side, and in some variants D fades with slip.
        return function(np.array(direction * _ENDLESS[self.slip]), *at.values())[0]

    def _as_slip(self, slip: Array, kind: Registry) -> Quantity:
        unit = _SLIP_UNITS[self.slip]
        return quantity(slip[()] / si_factor(unit, INPUTS[self.slip].si), unit, kind)


def _root(function: Callable[..., Array], bracket: Iterable[Array], *arguments: Array) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(find_root(function, tuple(bracket), args=arguments, tolerances={"xatol": 1e-17}).x)
