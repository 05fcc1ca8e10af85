"""What a candidate does, from its own results alone: its curves, their slopes and peaks, and its axes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import radians
from typing import cast

import numpy as np

from mfref.arrays import Array, Mask, Points, Rows, Span
from mfref.checking.domain import within
from mfref.checking.points import Point
from mfref.measured.levels import as_planned
from mfref.models import typical
from mfref.models.axes import reversed_in, sign
from mfref.models.common import INPUTS, SLIPS, USUAL_LOAD
from mfref.models.curves import CURVE_OF

Run = Callable[[Points], Points]

TINY_SLIP = 1e-10
SMALL_SLIP = radians(3.5)
"""Up to here, as an angle or a ratio, a tyre on a dry road is short of its peak."""
LEAST_MARGIN = 1e-3
"""Of an output's peak. No law minds less than this."""
# Shares of the widest slip. They are round numbers for 20 deg and for 100 %.
_SWEEP = (2e-4, 0.001, 0.005, 0.0125, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 0.9, 1.0)
_SHORT_SWEEP = (0.001, 0.0125, 0.05, 0.15, 0.4, 1.0)
_CROSSING = (0.025, 0.1, 0.25, 0.6)
_LOADS = (0.25, 0.5, 1.0, 1.5, 2.0)
# The slope of a curve is that of its chord up to this share of the peak.
_STRAIGHT_PART = 0.25
_MOST_ROWS, _BINS = 150, 50
_ROWS_FOR_NOISE, _NOISE_REACH = 25, 8
_MOST_SWEEPS, _MOST_AT_REST = 400, 3


@dataclass(frozen=True)
class Sweep:
    """An output along its own slip, with no other slip, in the order of the slip."""

    rows: Rows
    slip: Array
    values: Array
    load: float
    """Its size; NaN if there is none."""
    state: tuple[float, ...]
    """The other inputs."""
    noise: float = 0.0

    @cached_property
    def peak(self) -> float:
        return float(abs(self.values).max())

    @property
    def is_two_sided(self) -> bool:
        return bool(self.slip[0] < 0 < self.slip[-1])

    @cached_property
    def odd_part(self) -> tuple[Array, Array]:
        """Slips above zero, and the output there without its offset, as if the slip were positive."""
        sizes = np.unique(abs(self.slip[self.slip != 0]))
        if self.is_two_sided:
            sizes = sizes[sizes <= min(-self.slip[0], self.slip[-1])]
            return sizes, (self.at(sizes) - self.at(-sizes)) / 2
        side = 1 if self.slip[-1] > 0 else -1
        return sizes, side * (self.at(side * sizes) - self.values[self.slip == 0].sum())

    def at(self, slips: Array) -> Array:
        return np.asarray(np.interp(slips, self.slip, self.values))

    def doubt(self, slips: Array) -> Array:
        """How far the curve may be from the straight line between its points."""
        place = np.interp(slips, self.slip, np.arange(len(self.slip)))
        rises = np.append(abs(np.diff(self.values)), 0.0)[place.astype(int)]
        return np.asarray(rises * np.sqrt(2 * np.minimum(place % 1, 1 - place % 1)))

    @cached_property
    def chord(self) -> tuple[float, float]:
        """The slip and the output where the straight part ends."""
        sizes, heights = self.odd_part
        first = np.argmax(abs(heights) >= _STRAIGHT_PART * abs(heights).max())
        return float(sizes[first]), float(heights[first])

    @property
    def slope(self) -> float:
        return self.chord[1] / self.chord[0]

    @property
    def shows_slope(self) -> bool:
        """Whether it has a point near enough to zero slip."""
        sizes, heights = self.odd_part
        return bool(sizes[0] <= SMALL_SLIP / 3 or abs(heights[0]) < 0.6 * abs(heights).max())

    @property
    def levels_off(self) -> bool:
        """Whether it leaves the straight line on which it starts."""
        sizes, heights = self.odd_part
        return bool(abs(self.slope) * sizes[-1] > 1.1 * abs(heights[-1]))


@dataclass(frozen=True)
class Behaviour:
    """In SI. In an output, NaN means that the row does not give it and inf that it was not finite."""

    inputs: Points
    outputs: Points
    allowed: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """What an output may be off by, besides the least margin: a share of its peak, and an amount."""
    stated_axes: str | None = None
    run: Run | None = None
    """Gives the outputs at more points. A table has none."""
    spans: Mapping[str, Span] = field(default_factory=dict)
    """Where it may be run."""
    rest: Point = field(default_factory=dict)
    """The state in which it is swept."""
    is_measured: bool = False
    """Whether inputs may scatter about the values at which they were held, and outputs be noisy."""
    least_reach: float = SMALL_SLIP / 3
    """Measured rows that stay below this slip show only offsets and the rig's scatter, and are no sweep."""
    least_margin: float = LEAST_MARGIN
    least_margin_at_no_load: float = LEAST_MARGIN
    """A reference gives exactly 0 there, so with one this is smaller."""
    _sweeps: dict[str, list[Sweep]] = field(default_factory=dict, init=False, repr=False)
    _memory: dict[object, object] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(next(iter(self.inputs.values())))

    @cached_property
    def held(self) -> Points:
        """The inputs as they were meant. A slip or camber that the candidate lacks is 0."""
        zeros = dict.fromkeys((*SLIPS, "gamma"), np.zeros(len(self)))
        return zeros | (as_planned(self.inputs) if self.is_measured else dict(self.inputs))

    @cached_property
    def loads(self) -> Array:
        """Their sizes, or 1 if there are none. A load of the other sign is a wheel in the air."""
        given = self.inputs.get("Fz", np.ones(len(self)))
        return np.where(given * np.sum(np.sign(given)) < 0, 0.0, abs(self.held.get("Fz", given)))

    def remembered[Found](self, study: Callable[[Behaviour], Found]) -> Found:
        """The laws of several outputs share one run."""
        if study not in self._memory:
            self._memory[study] = study(self)
        return cast(Found, self._memory[study])

    def known(self, output: str) -> Mask:
        return np.isfinite(self.outputs[output])

    def point(self, row: int | np.integer) -> Point:
        return {name: float(values[row]) for name, values in self.inputs.items()}

    def margin(self, output: str, least: float | None = None) -> float:
        share, amount = self.allowed.get(output, (0.0, 0.0))
        peak = np.max(abs(self.outputs[output]), where=self.known(output), initial=0.0)
        noise = max((sweep.noise for sweep in self.sweeps(output)), default=0.0)
        return float(((self.least_margin if least is None else least) + share) * peak + amount + _NOISE_REACH * noise)

    def sweeps(self, output: str) -> list[Sweep]:
        """Its pure-slip curves under load, at the least camber that there is."""
        if output not in self._sweeps:
            self._sweeps[output] = self._found_sweeps(output) if output in CURVE_OF else []
        return self._sweeps[output]

    def _found_sweeps(self, output: str) -> list[Sweep]:
        curve, held = CURVE_OF[output], self.held
        if (own := curve.slip.name) not in self.inputs:
            return []
        usable = self.known(output) & (self.loads > 0) & (held[curve.other_slip.name] == 0)
        usable &= (self.inputs.get("mu", np.ones(1)) > 0) & (self.inputs.get("Vx", np.ones(1)) > 0)
        usable &= held.get("phit", np.zeros(1)) == 0
        usable &= abs(held["gamma"]) <= np.min(abs(held["gamma"]), where=usable, initial=np.inf)
        rows = np.flatnonzero(usable)[np.argsort(self.inputs[own][usable], kind="stable")]
        # A rig's speed and pressure wander, and matter little.
        others = [
            name for name in held if name not in (*SLIPS, "Fz") and not (self.is_measured and name in ("Vx", "p"))
        ]
        states = np.transpose([self.loads[rows], *(held[name][rows] for name in others)])
        if self.is_measured and "p" in held and len(np.unique(held["p"])) < _BINS:
            states = np.column_stack([states, held["p"][rows]])
        distinct, group, counts = np.unique(states, axis=0, return_inverse=True, return_counts=True)
        sweeps = []
        for index in np.sort(np.argsort(-counts, kind="stable")[:_MOST_SWEEPS]):
            own_rows, (load, *state) = rows[group.ravel() == index], distinct[index]
            load = float(load) if "Fz" in held else np.nan
            # Where a rig holds the slip at zero, the many rows about it differ only by noise.
            resting = abs(self.inputs[own][own_rows]) < self.least_reach / 5
            if self.is_measured and resting.sum() > max(_MOST_AT_REST, len(own_rows) / 10):
                own_rows = own_rows[~resting]
            if np.max(abs(self.inputs[own][own_rows]), initial=0.0) > self.least_reach * self.is_measured:
                sweeps.append(self._sweep(own_rows, self.inputs[own], self.outputs[output], load, tuple(state)))
        # Code is swept in one state. Its lone points in other states are there for other laws.
        longest = max((len(sweep.rows) for sweep in sweeps), default=0)
        return [sweep for sweep in sweeps if len(sweep.odd_part[0]) and 4 * len(sweep.rows) >= longest]

    def _sweep(self, rows: Rows, slips: Array, values: Array, load: float, state: tuple[float, ...]) -> Sweep:
        noise = 0.0
        if self.is_measured and len(rows) >= _ROWS_FOR_NOISE:
            noise = float(np.median(abs(np.diff(values[rows], 3)))) / 3
        if len(rows) > _MOST_ROWS and noise > self.least_margin * abs(values[rows]).max():
            bins = np.array_split(rows, _BINS)
            slips, values = (np.array([np.median(column[part]) for part in bins]) for column in (slips, values))
            return Sweep(np.array([part[len(part) // 2] for part in bins]), slips, values, load, state, noise)
        rows = rows[np.unique(slips[rows], return_index=True)[1]]
        return Sweep(rows, slips[rows], values[rows], load, state, noise)

    @cached_property
    def axes(self) -> str | None:
        """As they are stated, or else as the load and the lateral force show them. None if they do not."""
        if self.stated_axes or np.median(self.inputs.get("Fz", 0.0)) < 0:
            return self.stated_axes or "sae"
        for output in ("Fy", "Fy0", "Mz", "Mz0"):
            if output in self.outputs and "alpha" in self.inputs:
                rows = self.known(output) & (self.inputs["alpha"] != 0)
                small = rows & (abs(self.inputs["alpha"]) <= 2 * SMALL_SLIP)
                rows = small if small.any() else rows
                if trend := np.sum(self.outputs[output][rows] * np.sign(self.inputs["alpha"][rows])):
                    return "iso" if trend * CURVE_OF[output].iso_sign > 0 else "adapted-sae"
        return None

    def slope_sign(self, output: str) -> int:
        """The sign that the output's slope has in these axes."""
        curve, turned = CURVE_OF[output], reversed_in(self.axes or "iso")
        return curve.iso_sign * sign(output, turned) * sign(curve.slip.name, turned)


def spans_of_a_car(inputs: Iterable[str], load: float = USUAL_LOAD) -> dict[str, Span]:
    """Where a model that states no ranges is expected to work: as a car's tyre, up to twice this load."""
    low, high = sorted(share * load for share in (0.0, _LOADS[-1]))
    spans = {name: INPUTS[name].tested if name in (*SLIPS, "gamma") else INPUTS[name].usual for name in inputs}
    return spans | ({"Fz": (low, high)} if "Fz" in spans else {})


def rest_state(spans: Mapping[str, Span], defaults: Mapping[str, float]) -> Point:
    """The middle load, and every other input at its default or, like the speed, in the middle of its span."""
    wanted = {name: None if name == "Vx" else defaults.get(name, INPUTS[name].default) for name in spans}
    state = {name: sum(spans[name]) / 2 if x is None else float(np.clip(x, *spans[name])) for name, x in wanted.items()}
    return state | {"Fz": (loads := loads_in(spans["Fz"]))[len(loads) // 2]} if "Fz" in spans else state


def loads_in(span: Span) -> list[float]:
    """From light to heavy."""
    light, heavy = sorted(span, key=abs)
    start = max(light, heavy * _LOADS[0] / _LOADS[-1], key=abs)
    shares = (np.array(_LOADS) - _LOADS[0]) / (_LOADS[-1] - _LOADS[0])
    return list(dict.fromkeys((start + shares * (heavy - start)).tolist()))


def slips_in(span: Span, shares: tuple[float, ...] = _SWEEP) -> list[float]:
    """The same sizes on both sides of zero, as far as the span goes."""
    widest = max(map(abs, span))
    values = np.clip([side * share * widest for side in (-1, 1) for share in shares], *span)
    return sorted({*values.tolist(), float(np.clip(0.0, *span))})


def points_for_units(spans: Mapping[str, Span], rest: Point) -> Points:
    """Short sweeps at three loads."""
    loaded = [rest | {"Fz": load} for load in loads_in(spans["Fz"])[::2]] if "Fz" in spans else [rest]
    lines = {name: slips_in(spans[name], _SHORT_SWEEP) for name in SLIPS if name in spans}
    return _as_columns([state | {name: x} for state in loaded for name in lines for x in lines[name]], spans)


def points_for_laws(spans: Mapping[str, Span], rest: Point) -> Points:
    """Sweeps of each slip at several loads, both slips together, no load, and the ends of the other inputs."""
    slips = [name for name in SLIPS if name in spans]
    loaded = [rest | {"Fz": load} for load in loads_in(spans["Fz"])] if "Fz" in spans else [rest]
    rows = [*loaded, *(state | {name: x} for state in loaded for name in slips for x in slips_in(spans[name]))]
    rows += [rest | {name: tiny} for name in slips for tiny in (-TINY_SLIP, TINY_SLIP)]
    crossing = {name: slips_in(spans[name], _CROSSING) for name in slips}
    if len(slips) == 2:
        for state in loaded[::2]:
            rows += [state | {"kappa": x, "alpha": y} for x in crossing["kappa"] for y in crossing["alpha"]]
        for own, other in (slips, slips[::-1]):
            rows += [rest | {own: x, other: tiny} for x in crossing[own] for tiny in (-TINY_SLIP, TINY_SLIP)]
    levels = {name: typical.SLIP_LEVELS[name][2] for name in slips}
    slipping = [{}, levels, *({name: side * x} for name, x in levels.items() for side in (-1, 1))]
    for name in spans.keys() - {*slips}:
        rows += [rest | state | {name: end} for end in spans[name] for state in slipping]
    return _as_columns(rows, spans)


def _as_columns(rows: list[Point], spans: Mapping[str, Span]) -> Points:
    table = np.array([[row[name] for name in spans] for row in rows]) + 0.0
    table = np.unique(table[within(dict(zip(spans, table.T, strict=True)), spans)], axis=0)
    return dict(zip(spans, np.ascontiguousarray(table.T), strict=True))
