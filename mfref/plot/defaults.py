"""Values for inputs that were not given. They stay inside the fitted range of every tyre in the picture."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from mfref.arrays import Array
from mfref.errors import UsageError
from mfref.models.common import INPUTS
from mfref.models.typical import SLIP_LEVELS
from mfref.tyre import SiTyre


def span(tyres: Sequence[SiTyre], name: str) -> tuple[float, float]:
    lows, highs = zip(*(_own_span(tyre, name) for tyre in tyres if name in tyre.inputs), strict=True)
    if max(lows) > min(highs):
        names = " and ".join(dict.fromkeys(tyre.name for tyre in tyres))
        raise UsageError(f"{names} share no range of {name}. Say where to compare them, with --{name}.")
    low, high = max(lows), min(highs)
    # At no load at all, a term such as B is only a stand-in for 0/0.
    return (low or high / 1000, high or low / 1000) if name == "Fz" else (low, high)


def levels(name: str, ends: tuple[float, float], si_factor: float, both_signs: bool) -> Array:
    """A few values between the ends that are round in a unit with this factor."""
    low, high = ends
    if name in SLIP_LEVELS:
        usual = np.array(SLIP_LEVELS[name])
        values = np.union1d(-usual, usual) + 0.0 if both_signs else usual
        if len(values := values[(values >= low) & (values <= high)]) > 2:
            return values
    ticks = np.asarray(
        MaxNLocator(5, steps=[1, 2, 2.5, 5, 10], min_n_ticks=4).tick_values(low / si_factor, high / si_factor)
    )
    slack = 1e-10 * (high - low)
    values = np.array(
        [tick for tick in ticks * si_factor if low - slack <= tick <= high + slack and (tick or name != "Fz")]
    )
    return values if values.size else np.array([(low + high) / 2])


def nominal(tyres: Sequence[SiTyre], name: str) -> float | None:
    """The value at which the first tyre that has the input is usually judged."""
    tyre = next((tyre for tyre in tyres if name in tyre.inputs), None)
    if tyre is None:
        return None
    if name != "Fz":
        return tyre.defaults.get(name)
    if tyre.version.nominal_load in tyre.binding.values or "Fz" not in tyre.ranges:
        return tyre.sign("Fz") * tyre.nominal_load
    light, heavy = sorted(tyre.ranges["Fz"], key=abs)
    return heavy / 2 if light / heavy < 0.1 else (light + heavy) / 2


def _own_span(tyre: SiTyre, name: str) -> tuple[float, float]:
    # Files often state a tool's limits, such as a slip angle of 90 deg, in place of what was measured.
    usual, widest = sorted(INPUTS[name].tested), sorted(INPUTS[name].usual)
    if INPUTS[name].default is None:
        usual = widest = sorted((nominal([tyre], name) or sum(widest) / 2) * share for share in usual)
    if name not in tyre.ranges:
        low, high = tyre.limits.possible(name)
        return max(usual[0], 0.95 * low), min(usual[1], 0.95 * high)
    low, high = tyre.ranges[name]
    return (max(low, widest[0]), min(high, widest[1])) if low < widest[1] and high > widest[0] else (low, high)
