"""Whether a set can be trusted: its curves inside its own ranges, and what it states, leaves out or misspells."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask
from mfref.models import typical
from mfref.models.axes import reversed_in, sign
from mfref.models.curves import CURVATURES, X, Y, capped, mux, muy, uncapped
from mfref.parameters.unread import SETTINGS, near_misses, unread_keys
from mfref.symbolic import Term
from mfref.tyre.grips import grips
from mfref.tyre.limits import shown
from mfref.tyre.setup import Setup

_IF_REVERSED = {
    "Kxk": "driving slip would brake",
    "Kya": "a positive slip angle would give positive Fy",
    "Kza": "the aligning moment would turn the wheel away from its path",
    "Dt": "the trail would lie ahead of the contact centre",
}
_IF_OFF_SCALE = {"Kxk": "Is it per unit slip, or per cent?", "Kya": "Is it per radian, or per degree?"}
# The slips at which a set is judged if it states no range, and the most at which its weights are.
_JUDGED = {"kappa": (-0.3, 0.3), "alpha": (-0.2, 0.2)}
_DRIVEABLE = {"kappa": 1.0, "alpha": 0.5}
# Per radian and unit load. The stiffest truck tyres have five times this.
_NO_THRUST = 0.02


class Remark(NamedTuple):
    """`level` is "problem" for what makes results doubtful, and "note" for what is only worth knowing."""

    level: str
    kind: str
    terms: tuple[str, ...]
    message: str


def audit(setup: Setup) -> list[Remark]:
    with np.errstate(all="ignore"):
        grid = _Grid(setup)
        curves = [*_sizes(grid), *_curvatures(grid), *_peaks(grid), *_stiffnesses(grid), *_weights(grid)]
        curves += [*_peak_slips(setup, {term for remark in curves for term in remark.terms}), *_camber_thrust(setup)]
    return [*curves, *_conditions(setup), *_switches(setup), *_keys(setup), *_gaps(setup)]


class _Grid:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        usual = {**_JUDGED, "Fz": sorted(setup.sign("Fz") * setup.nominal_load * share for share in (0.0, 2.0))}
        stated = {name: [setup.sign(name) * end for end in ends] for name, ends in setup.binding.solver_ranges.items()}
        ranges = {name: ends for name, ends in {**usual, **stated}.items() if name in setup.inputs}
        # Pressure ranges are often left at a tool's 0.1 to 10 bar, so the set is judged at its own pressure.
        self.names = [name for name in ("Fz", "kappa", "alpha", "gamma") if name in ranges]
        lines = [np.linspace(min(ranges[name]), max(ranges[name]), 41 if name == "Fz" else 9) for name in self.names]
        lines = [line[line != 0] if name == "Fz" else line for name, line in zip(self.names, lines, strict=True)]
        self.points = [axis.ravel() for axis in np.meshgrid(*lines, indexing="ij")]

    def terms(self, names: Iterable[str]) -> Iterator[tuple[str, Array]]:
        """Each term's values on the grid, before any cap."""
        setup = self.setup
        for name in setup.available(name for name in names if isinstance(setup.model.symbols.get(name), Term)):
            yield name, setup.function([name], self.names, uncapped(setup.model))(*self.points)[0]

    def mildest(self, where: Mask) -> str:
        """Of these points, the one nearest to rolling straight at a middling load."""
        lines = dict(zip(self.names, self.points, strict=True))
        distance = sum(
            abs(line - line.mean() * (name == "Fz")) / np.ptp(line) for name, line in lines.items() if np.ptp(line)
        )
        index = np.argmin(np.where(where, distance, np.inf))
        point = ", ".join(
            f"{name} = {shown(name, line[index])}" for name, line in lines.items() if abs(line[index]) > 1e-9
        )
        return f"in {np.mean(where):.0%} of the range, for instance at {point or 'zero slip'}"


def _curvatures(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(CURVATURES):
        if values.max() > 1 + 1e-12:
            held = grid.setup.symbol(name) in capped(grid.setup.model)
            effect = (
                "It is capped at 1 here; solvers that do not cap it differ" if held else "The curve turns back there"
            )
            message = (
                f"{name} is above 1: it reaches {values.max():.4g}. It is so {grid.mildest(values > 1)}. {effect}."
            )
            yield Remark("problem", "curvature", (name,), message)


def _peaks(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(typical.PEAKS):
        if values.min() < 0 < values.max():
            rarer = values < 0 if np.median(values) > 0 else values > 0
            yield Remark("problem", "peak", (name,), f"{name} changes sign {grid.mildest(rarer)}.")


def _stiffnesses(grid: _Grid) -> Iterator[Remark]:
    for name, values in grid.terms(typical.SIGNS):
        expected, otherwise = typical.SIGNS[name], _IF_REVERSED[name]
        wrong = values * sign(name, reversed_in(grid.setup.axes)) * expected < 0
        if wrong.mean() > 0.5:
            message = f"The sign of {name} disagrees with ISO axes: {otherwise}. Was the set fitted in other axes?"
            yield Remark("problem", "axes", (name,), message)
        elif wrong.any() and name not in typical.PEAKS:
            yield Remark("problem", "axes", (name,), f"{name} changes sign {grid.mildest(wrong)}.")


def _sizes(grid: _Grid) -> Iterator[Remark]:
    if "Fz" not in grid.names:
        return
    for name, values in grid.terms(sizes := typical.FRICTIONS | typical.STIFFNESSES):
        (least, most), per_load = sizes[name], name in typical.STIFFNESSES
        advice = _IF_OFF_SCALE.get(name, "Check the units of the load and the scaling factors.")
        size = float(np.median(abs(values / grid.points[0] if per_load else values)))
        if not least <= size <= most:
            what = f"{name} over the load" if per_load else name
            yield Remark(
                "problem", "size", (name,), f"{what} is about {size:.3g} in SI units, unlike any tyre's. {advice}"
            )


def _weights(grid: _Grid) -> Iterator[Remark]:
    lines = zip(grid.names, grid.points, strict=True)
    driveable = np.all([abs(line) <= _DRIVEABLE.get(name, np.inf) for name, line in lines], axis=0)
    for name, values in grid.terms(
        typical.WEIGHTS if grid.setup.version.weighted_method in grid.setup.variants else ()
    ):
        if (wrong := driveable & (values < -0.01)).any():
            message = f"{name} is negative {grid.mildest(wrong)}, so combined slip reverses the force there."
            yield Remark("problem", "weight", (name,), message)


def _peak_slips(setup: Setup, faulty: set[str]) -> Iterator[Remark]:
    """Not for a curve with a `faulty` term, which would be the cause."""
    found = grips(setup)
    for curve, friction in ((X, mux), (Y, muy)):
        if faulty & {term.name for term in (curve.D, curve.E, curve.K, friction)}:
            continue
        name, (least, most) = curve.slip.name, typical.PEAK_SLIPS[curve.slip.name]
        own = [each for each in found if each.force == curve.combined.name and each.friction > 0]
        if odd := next((each for each in own if not least <= abs(each.peak_slip) <= most), None):
            what = f"peaks at {name} = {shown(name, odd.peak_slip, 3)}" if np.isfinite(odd.peak_slip) else "has no peak"
            where = f" at Fz = {shown('Fz', odd.load, 3)}" if odd.load else ""
            message = (
                f"{curve.output} {what}{where}, and keeps {odd.sliding:.0%} of its force when sliding. On a hard road "
                f"a tyre peaks between {shown(name, least, 3)} and {shown(name, most, 3)}."
            )
            yield Remark("problem", "peak-slip", (curve.C.name, curve.E.name), message)


def _camber_thrust(setup: Setup) -> Iterator[Remark]:
    if {"Fz", "gamma"} <= {*setup.inputs} and Y.output.name in setup.outputs:
        load = sorted([setup.nominal_load, *map(abs, setup.ranges.get("Fz", (0, np.inf)))])[1]
        (forces,) = setup.function([Y.output], ["Fz", "gamma"])(setup.sign("Fz") * load, np.array([-0.01, 0.01]))
        slope = (forces[1] - forces[0]) / 0.02 * sign("Kyg0", reversed_in(setup.axes))
        if slope * typical.CAMBER_THRUST < -_NO_THRUST * load:
            message = (
                f"Camber thrust has the wrong sign: the tyre pushes away from the side to which it leans, by "
                f"{np.radians(abs(slope)):.3g} N per degree at Fz = {shown('Fz', load, 3)}. "
                "Was camber, or alpha and Fy, counted the other way?"
            )
            yield Remark("problem", "camber", ("Kyg0",), message)


def _conditions(setup: Setup) -> Iterator[Remark]:
    stated = {key.name: value for key, value in setup.binding.values.items() if key.name not in setup.binding.filled}
    version, (smallest, largest) = setup.version, typical.RADIUS_RANGE
    if version.radius and not smallest <= (radius := stated.get(version.radius.name, smallest)) <= largest:
        yield Remark(
            "problem", "size", (version.radius.name,), f"{version.radius} is {radius:.4g} m. Check it and [UNITS]."
        )
    for name, (low, high) in setup.version.range_keys.items():
        if stated.get(low.name, -np.inf) > stated.get(high.name, np.inf):
            yield Remark(
                "problem", "range", (low.name, high.name), f"{low} is above {high}, so {name} has no valid range."
            )
    nominal = {"Fz": filter(None, [version.nominal_load]), **version.default_inputs}
    for key, name in ((key.name, name) for name, keys in nominal.items() for key in keys):
        least, most = setup.binding.solver_ranges.get(name, (-np.inf, np.inf))
        if stated.get(key) and not least / 2 <= stated[key] <= 2 * most:
            message = f"{key} is {shown(name, stated[key])}, far outside the set's own range. Is its unit right?"
            yield Remark("problem", "range", (key,), message)


def _switches(setup: Setup) -> Iterator[Remark]:
    for variant in map(setup.version.variant, setup.variants):
        if variant.name.endswith("-only"):
            yield Remark("problem", "use-mode", ("USE_MODE",), f"The use mode is {variant.name}: {variant.meaning}.")
    if setup.binding.mirrored:
        yield Remark("note", "use-mode", ("USE_MODE",), "USE_MODE is negative, which mirrors the tyre.")


def _keys(setup: Setup) -> Iterator[Remark]:
    for key, meant in near_misses(setup.parameters).items():
        yield Remark("problem", "near-miss", (key, meant), f"{key} is not read. Was {meant} meant?")
    used = set(setup.model.coefficients)
    for coefficient, need in setup.binding.withheld.items():
        if coefficient in used:
            yield Remark("problem", "refused", (coefficient.name,), f"Some results are refused. They need {need}.")
    unused = [
        key
        for key, value in setup.parameters.values.items()
        if (coefficient := setup.parameters.coefficient(key)) not in used and value.magnitude != coefficient.neutral
    ]
    stating = {
        key.name
        for keys in (*setup.version.range_keys.values(), *setup.version.default_inputs.values())
        for key in keys
    }
    keys = [key for key in (*unused, *unread_keys(setup.parameters)) if key not in (*SETTINGS, *stating)]
    if keys:
        yield Remark("note", "unread", tuple(keys), f"Kept, but not used by these equations: {', '.join(keys)}.")


def _gaps(setup: Setup) -> Iterator[Remark]:
    used = [name for name in setup.version.coefficients if name in setup.model.symbols]
    for why in dict.fromkeys(setup.binding.filled.values()):
        if names := [name for name in used if setup.binding.filled.get(name) == why]:
            listed = ", ".join(f"{name} = {setup.binding.values[setup.version.keys[name]]:g}" for name in names)
            yield Remark("note", "default", tuple(names), f"Absent, and filled in ({why}): {listed}.")
    known = {*setup.binding.values, *setup.binding.withheld}
    if absent := [name for name in used if setup.version.keys[name] not in known]:
        # A curve that works in pure slip alone was cut off, not left out.
        lost = any(f"{name}0" in setup.outputs and name not in setup.outputs for name in ("Fx", "Fy"))
        outputs = (
            f"The outputs that work are {', '.join(setup.outputs)}" if setup.outputs else "No force or moment works"
        )
        message = f"Absent, with no neutral value: {', '.join(absent)}. {outputs}."
        yield Remark("note" if setup.outputs and not lost else "problem", "missing", tuple(absent), message)
