"""Which input values are refused, and which only earn a warning."""

import math
from functools import cached_property

import numpy as np

from mfref.arrays import Magnitude, Span
from mfref.models.common import CONDITIONS
from mfref.numeric.blocks import ends
from mfref.tyre.setup import Setup
from mfref.units.text import si_factor

# About twice the load on the largest mining tyre.
_GREATEST_LOAD = 2e6
_GREATEST_LOAD_RATIO = 50
_GREATEST_PRESSURE_RATIO = 20
_GREATEST_GRIP = 10.0
_GREATEST_NUMBER = 1e6
# Files write a right angle as 1.5708, and a range's end may come through another unit.
_RIGHT_ANGLE = 1.5708
_SLACK = 1e-9


def shown(name: str, value: float, digits: int = 6) -> str:
    """An input's SI value in the unit that people use."""
    unit = "1" if CONDITIONS[name].si == "1" else CONDITIONS[name].unit
    return f"{value / si_factor(unit, CONDITIONS[name].si):.{digits}g}{'' if unit == '1' else ' ' + unit}"


class Limits:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.clips = "limits" in setup.variants

    def quiet(self, name: str, *, idle: bool = False) -> Span:
        """Values in here need no closer look. `idle` says that the set cannot respond to the input."""
        least, most = self.possible(name)
        if not idle and (name not in self.setup.ranges or self.clips):
            return least, most
        low, high = self._nominal(name) if idle else self.setup.ranges[name]
        slack = _SLACK * max(high - low, abs(high))
        return max(low - slack, least), min(high + slack, most)  # a NaN stays, and nothing lies between two

    def _nominal(self, name: str) -> Span:
        """The values that the set states for an input, or NaN if it states none."""
        setup = self.setup
        stated = [setup.binding.values.get(key) for key in setup.version.default_inputs.get(name, ())]
        values = [value for value in (*stated, setup.defaults.get(name)) if value is not None]
        return (min(values), max(values)) if values else (math.nan, math.nan)

    def possible(self, name: str) -> Span:
        """Values outside this can only be a mistake of unit or sign."""
        low, high = self._widest(name)
        if name == "Fz" and not self.clips:
            return max(low, -self._greatest_load), min(high, self._greatest_load)
        return low, high

    def _widest(self, name: str) -> Span:
        if name == "Fz":
            loads = (-_GREATEST_LOAD if self.clips else 0.0, _GREATEST_LOAD)
            return loads if self.setup.sign("Fz") > 0 else (-loads[1], -loads[0])
        if name == "p":
            stated = (
                self.setup.binding.values.get(key) for key in reversed(self.setup.version.default_inputs.get(name, ()))
            )
            usual = next(filter(None, stated), 3e5)
            return usual / _GREATEST_PRESSURE_RATIO, usual * _GREATEST_PRESSURE_RATIO
        if name == "phit" and "turn-slip" not in self.setup.variants:
            return 0.0, 0.0
        if name == "mu":
            return 0.0, _GREATEST_GRIP
        end = _RIGHT_ANGLE if CONDITIONS[name].si == "rad" else _GREATEST_NUMBER
        return -end, end

    @cached_property
    def _greatest_load(self) -> float:
        """The load at which a friction coefficient reaches zero. In every version it is linear in load."""
        setup = self.setup
        fitted = max(map(abs, setup.ranges.get("Fz", (math.inf,))))
        limits = [_GREATEST_LOAD, _GREATEST_LOAD_RATIO * fitted]
        if names := setup.available(name for name in ("mux", "muy") if name in setup.model.symbols):
            friction = setup.function(names, ["Fz", *(speeds := [x for x in setup.required if x != "Fz"])])
            light, heavy = (friction(setup.sign("Fz") * load, *[0.0] * len(speeds)) for load in (1.0, 1001.0))
            zeros = [1 + 1000 * a / (a - b) for a, b in zip(light, heavy, strict=True) if a != b]
            limits += [zero for zero in zeros if zero > 1]
        return min(limits)

    def fault(self, name: str, values: Magnitude, factor: float) -> str | None:
        """Why these values, in a unit with this factor, are refused, if they are."""
        least, most = _ends(values, factor)
        low, high = self.possible(name)
        if low <= least <= most <= high:
            return None
        numbers = np.multiply(values, factor, dtype=float)
        wrong = ~((numbers >= low) & (numbers <= high))
        index = np.unravel_index(np.argmax(wrong), numbers.shape)
        value = float(numbers[index])
        where = f" at index {', '.join(map(str, index))} ({np.count_nonzero(wrong)} in all)" if index else ""
        if not math.isfinite(value):
            return f"got {value}{where}; needs a finite number."
        return f"got {shown(name, value)}{where}; {self._cause(name, value, low, high)}"

    def _cause(self, name: str, value: float, low: float, high: float) -> str:
        if name == "Fz" and abs(value) > 0 > value * self.setup.sign("Fz") and not self.clips:
            if self.setup.axes == "sae":
                return "in SAE axes a load is negative."
            lift_off = (
                ", and the limits variant takes it as lift-off" if "limits" in self.setup.version.catalogue else ""
            )
            return f'a load is positive. A negative one belongs to axes="sae"{lift_off}.'
        if name == "Fz":
            limit = max(-low, high)
            hint = f"Was {abs(value) / 1000:.6g} N meant?" if abs(value) > 1e5 else "If that is too low, audit the set."
            return f"this tyre's laws stop making sense at {shown(name, limit)}. {hint}"
        if CONDITIONS[name].si == "rad":
            return f"an angle past 90 deg is not a {CONDITIONS[name].meaning}. Was {value:.6g} deg meant, not rad?"
        if name == "phit" and low == high:
            return "turn slip acts only with the variant turn-slip."
        hint = {"mu": " Is it in per cent?", "p": " Is its unit right?"}.get(name, "")
        return f"needs {shown(name, low)} to {shown(name, high)}.{hint}"

    def excess(self, name: str, values: Magnitude, factor: float, *, idle: bool) -> str | None:
        """How these values leave the fitted range, if they do."""
        if name == "Fz":  # a lifted wheel is in every range
            values = np.asarray(values)
            loaded = values != 0
            if not loaded.any():
                return None
            first = values.flat[np.argmax(loaded)]
            values = np.array([extreme(values, where=loaded, initial=first) for extreme in (np.min, np.max)])
        least, most = _ends(values, factor)
        low, high = self.quiet(name, idle=idle)
        if low <= least and most <= high:
            return None
        if idle:
            return f"{name} reaches {shown(name, most if most > high else least)}, but the set has no terms for it"
        fitted = " to ".join(shown(name, end) for end in self.setup.ranges[name])
        return f"{name} reaches {shown(name, most if most > high else least)} (fitted: {fitted})"


def _ends(values: Magnitude, factor: float) -> Span:
    least, most = ends(np.asarray(values))
    return least * factor, most * factor
