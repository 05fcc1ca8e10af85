"""The peak and the sliding level of each force at a few loads: what an engineer looks at first in a set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mfref.models import typical
from mfref.models.curves import CURVE_OF, X, Y
from mfref.tyre.limits import shown
from mfref.tyre.setup import Setup
from mfref.words import aligned

# The search goes this far, in steps that give three digits.
_SEARCHED, _STEPS = {"kappa": 10.0, "alpha": 1.5}, 8000


class Grip(NamedTuple):
    """A pure-slip force at one load, in SI: while braking, or while cornering to one side."""

    force: str
    load: float | None
    peak_slip: float
    """Infinite if there is no peak."""
    friction: float
    """The peak over the load or, for a model that has no load, the peak."""
    sliding: float
    """The force with the wheel locked, or at 45 deg, over the peak."""
    peak_is_measured: bool
    sliding_is_measured: bool
    """Whether they lie in the set's range."""


def grips(setup: Setup, loads: Sequence[float] = ()) -> list[Grip]:
    """At these sizes of load, or else at a light, the nominal and a heavy one inside the set's range."""
    if not len(loads):
        light, heavy = sorted(map(abs, setup.ranges.get("Fz", (0.0, np.inf))))
        loads = np.unique(np.clip(setup.nominal_load * np.array([0.5, 1, 1.5]), light, heavy)).tolist()
    found = []
    for curve in (curve for curve in (X, Y) if curve.output.name in setup.outputs):
        name, far = curve.slip.name, typical.SLIDING_SLIP[curve.slip.name]
        low, high = setup.ranges.get(name, (-np.inf, np.inf))
        far, reach = (-far, -low) if far > 0 and -low > high else (far, max(-low, high) if far > 0 else -low or high)
        slips = np.sign(far) * np.geomspace(1e-3, _SEARCHED[name], _STEPS)
        has_load = "Fz" in setup.inputs
        function = setup.function([curve.output], [name, *["Fz"] * has_load])
        for load in loads if has_load else [None]:
            (forces,) = function(np.append(slips, far), *([setup.sign("Fz") * load] if load else []))
            forces = forces * np.sign(forces[_STEPS // 4] - forces[0] if np.ptp(forces) else 1)
            falls = np.flatnonzero((np.diff(forces[:-1]) < 0) & (forces[:-2] > 0))
            slip, peak = (slips[falls[0]], forces[falls[0]]) if falls.size else (np.inf * far, forces.max())
            sliding = forces[-1] / peak if peak else np.nan
            slip, peak, sliding = float(slip), float(peak), float(sliding)
            found.append(
                Grip(
                    curve.combined.name, load, slip, peak / (load or 1), sliding, abs(slip) <= reach, abs(far) <= reach
                )
            )
    return found


def grip_table(found: Sequence[Grip]) -> str:
    rows = [("force", "load", "peak slip", "friction" if found[0].load else "peak", "sliding/peak")]
    for force, load, slip, friction, sliding, *are_measured in found:
        peak_mark, sliding_mark = (" " if is_measured else "*" for is_measured in are_measured)
        where = shown(CURVE_OF[force].slip.name, slip, digits=3) if np.isfinite(slip) else "none"
        height = f"{friction:.3f}" if load else f"{friction:.4g} N"
        rows.append(
            (
                force,
                f"{load:.0f} N" if load else "",
                where + peak_mark,
                height + peak_mark,
                f"{sliding:.2f}{sliding_mark}",
            )
        )
    legend = "Fx is for braking, and slides with the wheel locked; Fy slides at 45 deg."
    is_marked = not all(each.peak_is_measured and each.sliding_is_measured for each in found)
    return f"{aligned(rows, right=range(1, 5))}\n{legend}{' * is beyond the measured slip.' * is_marked}"
