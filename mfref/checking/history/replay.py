"""A history run through a tyre whose lag can be changed, and how far a correct solver may be from the result."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.optimize import least_squares
from sympy import Abs, Expr, Rational, log

from mfref.arrays import Array, Mask, Points
from mfref.checking.evidence import Evidence
from mfref.models import transient
from mfref.models.common import CONDITIONS, Vx
from mfref.models.transient import DIRECTIONS, Direction
from mfref.symbolic import Coefficient, Equation, Model, Named, Term, cap, floor, if_zero, nonzero
from mfref.symbolic.substitution import substitute
from mfref.tyre import SiTyre
from mfref.tyre.simulation import history_model, moving_states
from mfref.tyre.stepping import Stepper

# What a solver may do. scipy's default keeps each step to 0.1 %, and its errors add up to several times that.
STATE_ERROR, EULER_STEP = 0.01, 1e-3
_LEAST_STATE_ERROR, _MEMORY = 5e-6, 0.2  # m; and the seconds for which a large deflection leaves a large error
_LEAST_SHARE = 1e-3
_MISPLACED, _LONG_STEP = 0.012, 0.05  # s
# A solver steps past the limit, and codes differ in whether shifts and damping count towards it.
_LIMIT_ERROR = 0.08
# An input jumps where it changes this many times faster than in the steps on either side.
_JUMP = 3
# Up to so many jumps each have a moment of their own.
_MOST_TIMINGS = 6
# So few rows are the corners of ramps, not samples.
_FEW_ROWS = 12


# Each knob at its value for a correct tyre. Those of one direction end in the name of its length.
_KNOBS = {
    **{f"{knob} {each.length}": value for each in DIRECTIONS for knob, value in (("factor", 1.0), ("constant", 0.0))},
    "swapped": 0.0,
    "filtered": 0.0,
    "least speed": 0.0,
    "limit": 1.0,
    "step": 0.0,
}
_KNOB = {name: Coefficient(name, "1", "a way to depart from the transient model") for name in _KNOBS}

Settings = Mapping[str, float]
"""Knobs and coefficients that differ from the reference, and `timings`: how far into its step each jump lies."""


class Reading(NamedTuple):
    """What a table does not say of the run that made it."""

    start: tuple[float, ...]
    """Each moving deflection over its relaxation length."""
    settings: Settings
    is_held: bool
    words: str


class Replay:
    """Arrays of results have a row for each of `outputs`: those of the evidence, and then the transient slips."""

    def __init__(self, tyre: SiTyre, evidence: Evidence) -> None:
        self.tyre, self.evidence = tyre, evidence
        self.inputs = dict(evidence.inputs)
        self.t = self.inputs.pop("time")
        moving = moving_states(self.inputs)
        self.directions = [each for each in DIRECTIONS if each.state.name in moving]
        self.can_swap = len(tyre.available(x.length.name for x in DIRECTIONS if x.state.name in tyre.inputs)) == 2
        model = _with_knobs(history_model(tyre, self.inputs), self.directions, can_swap=self.can_swap)
        keys = (transient.LOW_SPEED_DAMPING, *filter(None, [tyre.version.keys.get("PTX3")]))
        self.usual = _KNOBS | {key.name: tyre.binding.values[key] for key in keys}
        arguments = [*(CONDITIONS[name] for name in self.inputs), *_KNOB.values(), *keys]
        self._stepper = Stepper(tyre, model, arguments, moving)
        self.outputs = list(dict.fromkeys([*evidence.outputs, *(each.transient_slip.name for each in self.directions)]))
        results = [model.symbols.get(f"{name} itself") or model.symbols[name] for name in self.outputs]
        self._results = tyre.function(results, [*arguments, *(each.state for each in self.directions)], model)
        self._lengths = tyre.function([each.length for each in self.directions], arguments, model)

        absent = np.full(len(self.t), np.nan)
        self.observed = np.array([evidence.outputs.get(name, absent) for name in self.outputs])
        # What a deflection does in the air is each program's own choice.
        lifted = tyre.sign("Fz") * self.inputs.get("Fz", np.full(len(self.t), tyre.sign("Fz"))) <= 0
        is_inner = np.array([name[0] not in "FM" for name in self.outputs])
        self.observed[np.outer(is_inner, lifted)] = np.nan
        self.given: Mask = np.isfinite(self.observed)
        self.jumps = {name: _jumps(self.t, values) for name, values in self.inputs.items()}
        count = np.count_nonzero(np.any(list(self.jumps.values()), axis=0))
        self.timings = [f"timing {index}" for index in range(count if count <= _MOST_TIMINGS else 1)]
        self.step = float(np.median(np.diff(self.t)))
        self._rest = (0.0,) * len(self.directions)
        expected = self.run({}, Reading(self._rest, {}, False, ""))
        self.peaks: Array = np.maximum(np.nan_to_num(abs(expected), posinf=0.0).max(axis=1), _LEAST_STATE_ERROR)

    def run(self, settings: Settings, reading: Reading) -> Array:
        return self._at(self._states(settings, reading, self.inputs), settings, self.inputs)

    def errors(self, results: Array) -> Array:
        """At the values that are given, as shares of the peaks."""
        return np.asarray(np.nan_to_num(((results - self.observed) / self.peaks[:, None])[self.given], nan=1.0))

    def lengths(self, settings: Settings, inputs: Points) -> Array:
        return np.array(self._lengths(*self._arguments(settings, inputs).values()))

    def readings(self) -> Iterator[Reading]:
        """The likeliest first. A program with a fixed step may log its state before or after it takes the step."""
        is_varied = any(np.ptp(values) for values in self.inputs.values())
        for start, opening in self._starts():
            yield Reading(start, {}, False, f"{opening}, and its inputs change linearly between rows")
            for timing, held in ((1.0, "until the next row"), (0.0, "since the row before")) if is_varied else ():
                yield Reading(start, {"timing": timing}, True, f"{opening}, and holds each input {held}")
            for timing in (1.0, 0.0)[: 1 + is_varied] if self.step > 1.001 * EULER_STEP else ():
                words = f"{opening}, and takes one step of Euler's method for each row"
                yield Reading(start, {"timing": timing, "step": self.step}, True, words)

    def nearest(self, settings: Settings, reading: Reading, values: Array) -> Array:
        """The results. No row says when an input jumped, so they are as near to `values` as any moment allows."""
        results = self.run(settings, reading)
        if reading.is_held or not self.timings:
            return results
        every = [
            results,
            *(self.run({**settings, **dict.fromkeys(self.timings, timing)}, reading) for timing in (0.0, 1.0)),
        ]
        return np.where(self.given, np.clip(values, np.min(every, axis=0), np.max(every, axis=0)), results)

    def tolerance(self, settings: Settings, reading: Reading) -> Array:
        """The sum of what each doubt does to the results: rounding, inputs between rows, and the solver."""
        inputs, rounding = self.inputs, self.evidence.strict.rounding
        states = self._states(settings, reading, inputs)
        results = self._at(states, settings, inputs)
        euler = settings.get("step", reading.settings.get("step", 0.0)) + min(self.step, EULER_STEP)
        limit = settings.get("limit", 1.0) * (1 + _LIMIT_ERROR)
        others = [self.run({**settings, **more}, reading) for more in ({"step": euler}, {"limit": limit})]
        for name, values in inputs.items():
            if np.any(rounding[name]):
                moved = {**inputs, name: values + rounding[name]}
                others.append(self._at(self._states(settings, reading, moved), settings, moved))
            if not reading.is_held and np.any(bend := _bend(self.t, values, self.jumps[name])):
                others.append(
                    self._at(self._states(settings, reading, {**inputs, name: values + bend}), settings, inputs)
                )
        total = np.sum([abs(other - results) for other in others], axis=0)
        units = self.lengths(settings, inputs) if settings.get("filtered") else 1.0
        factors = [[min(settings.get(f"factor {each.length}") or 1, 1)] for each in self.directions]
        least = _LEAST_STATE_ERROR * np.array(factors) / units
        total += self._spread(states, STATE_ERROR * self._nearby(abs(states), _MEMORY) + least, settings)
        slopes = np.nan_to_num(abs(np.diff(results)) / np.diff(self.t), posinf=0.0)
        total[:, 1:] += 2 * rounding["time"][1:] * slopes
        total = np.nan_to_num(total, posinf=0.0) + _LEAST_SHARE * self.peaks[:, None]
        for row, name in enumerate(self.evidence.outputs):
            share, amount = self.evidence.allowed.get(name, (0.0, 0.0))
            total[row] = np.maximum(total[row] + rounding[name], share * self.peaks[row] + amount)
        return np.asarray(total)

    def slack(self, settings: Settings, reading: Reading) -> Array:
        """What a solver that chooses its own steps may add: it can step over a jump, and so misplace it."""
        is_jump = np.append(np.any(list(self.jumps.values()), axis=0), False)
        if reading.is_held or not is_jump.any():
            return np.zeros_like(self.observed)
        states = self._states(settings, reading, self.inputs)
        rates = np.pad([abs(_slopes(self.t, state)) for state in states], ((0, 0), (1, 0)))
        errors = _MISPLACED * (rates + self._nearby(rates, _LONG_STEP) / 3) * self._nearby(is_jump * 1.0, _MEMORY)
        return self._spread(states, errors, settings)

    def _nearby(self, values: Array, seconds: float) -> Array:
        """The largest value within about so many seconds of each row."""
        return np.asarray(maximum_filter1d(values, 2 * int(min(seconds / (self.step or seconds), len(self.t))) + 3))

    def _spread(self, states: Array, errors: Array, settings: Settings) -> Array:
        """How far these errors of the states can move the results."""
        results, total = self._at(states, settings, self.inputs), np.zeros_like(self.observed)
        for only in np.eye(len(states))[:, :, None]:
            moved = (self._at(states + side * only * errors, settings, self.inputs) for side in (-1, 1))
            total += np.maximum(*(abs(each - results) for each in moved))
        return np.asarray(np.nan_to_num(total, posinf=0.0))

    def _arguments(self, settings: Settings, inputs: Points) -> dict[str, Array | float]:
        return {**inputs, **{name: float(settings.get(name, usual)) for name, usual in self.usual.items()}}

    def _at(self, states: Array, settings: Settings, inputs: Points) -> Array:
        return np.array(self._results(*self._arguments(settings, inputs).values(), *states))

    def _states(self, settings: Settings, reading: Reading, inputs: Points) -> Array:
        """Of the moving directions: the deflections, or where the slips are filtered, those."""
        settings, places = {**reading.settings, **settings}, [DIRECTIONS.index(each) for each in self.directions]
        lengths, start = self.lengths(settings, _first(inputs))[:, 0], np.zeros(len(DIRECTIONS))
        for place, each, slip, length in zip(places, self.directions, reading.start, lengths, strict=True):
            stated = self.evidence.outputs.get(each.state.name, [np.nan])[0]
            start[place] = (stated / length if np.isfinite(stated) else slip) * (
                1 if settings.get("filtered") else length
            )
        jumps = dict.fromkeys(inputs, np.ones(len(self.t) - 1, bool)) if reading.is_held else self.jumps
        timing = np.array([[settings.get(name, 1.0)] for name in (["timing"] if reading.is_held else self.timings)])
        t, fine, rows = _with_jumps(self.t, inputs, jumps, timing)
        return np.asarray(self._stepper(t, self._arguments(settings, fine), start.tolist())[places][:, rows])

    def _starts(self) -> Iterator[tuple[tuple[float, ...], str]]:
        """At rest or settled, whichever the first row is nearer to. If it is neither, then also what it shows."""
        if all(each.state.name in self.evidence.outputs for each in self.directions):
            yield self._rest, "starts from the deflections in its first row"
            return
        first, given = _first(self.inputs), self.given[:, 0]
        lengths = self.lengths({}, first)

        def errors(start: Sequence[float]) -> Array:
            results = self._at(np.array(start)[:, None] * lengths, {}, first)[:, 0]
            return np.asarray(((results - self.observed[:, 0]) / self.peaks)[given])

        held = self._arguments({}, {name: values.repeat(2) for name, values in first.items()})
        ends = self._stepper(np.array([0.0, 1e3]), held, [0.0, 0.0])[:, 1]
        settled = ends[[DIRECTIONS.index(each) for each in self.directions]] / lengths[:, 0]
        best = min(
            product(*((0.0, float(slip)) for slip in settled)), key=lambda start: np.sum(errors(start) ** 2).round(7)
        )
        yield best, "starts settled" if any(best) else "starts from rest"
        if np.any(abs(errors(best)) > _LEAST_SHARE):
            yield tuple(least_squares(errors, best, x_scale=0.01).x), "starts from the forces in its first row"


def _with_knobs(model: Model, directions: Sequence[Direction], *, can_swap: bool) -> Model:
    equations = dict(model.equations)

    def define(term: Term, expr: Expr) -> Term:
        equations[term] = Equation(term, expr, "", generated=True)
        return term

    for direction in directions:
        state, length, (rate, _, limit) = direction.state, direction.length, direction.stepping
        other = next(each.length for each in DIRECTIONS if each.length != length)
        law = if_zero(_KNOB["swapped"], model[length], model[other]) if can_swap else model[length]
        define(length, _KNOB[f"factor {length}"] * law + _KNOB[f"constant {length}"])
        define(limit, _KNOB["limit"] * model[limit])
        # The rival form integrates the slip, so that is its state.
        unit, speed = if_zero(_KNOB["filtered"], 1, length), floor(Abs(Vx), _KNOB["least speed"])
        deflection = Term(f"{state} itself", state.unit, state.meaning)
        replaced: dict[Named, Expr] = {state: deflection}
        equations = {term: equation.substituted(replaced) for term, equation in equations.items()}
        define(deflection, state * unit)
        # A step of Euler's method leaves 1 - z of a gap, as the exact step does at this many times the rate.
        z = cap(_KNOB["step"] * speed / length, Rational(99, 100))
        faster = if_zero(z, 1, -log(1 - z) / nonzero(z))
        define(rate, substitute(equations[rate].expr, {Abs(Vx): speed}) * faster / unit)
    return Model(model.name, equations.values())


def _first(inputs: Points) -> Points:
    return {name: values[:1] for name, values in inputs.items()}


def _slopes(t: Array, values: Array) -> Array:
    return np.asarray(np.nan_to_num(np.diff(values) / np.diff(t), nan=0.0, posinf=0.0, neginf=0.0))


def _jumps(t: Array, values: Array) -> Mask:
    """The steps in which an input jumps."""
    sizes = np.pad(abs(_slopes(t, values)), 1, mode="edge")
    sizes[[0, -1]] = 0.0
    return np.asarray((sizes[1:-1] > _JUMP * np.maximum(sizes[:-2], sizes[2:])) & (len(t) > _FEW_ROWS))


def _bend(t: Array, values: Array, jumps: Mask) -> Array:
    """For each row, twice as far as a smooth input lies from the lines between the rows, on average."""
    steps, slopes = np.diff(t), np.where(jumps, np.nan, _slopes(t, values))
    bends = abs(np.diff(slopes)) * np.minimum(steps[:-1], steps[1:]) / 6
    return np.pad(np.nan_to_num(bends), 1, mode="edge") if bends.size else np.zeros(len(t))


def _with_jumps(t: Array, inputs: Points, jumps: Mapping[str, Mask], timing: Array) -> tuple[Array, Points, np.ndarray]:
    """The history with two more samples in each step that has a jump, and the places of the table's own rows."""
    if not (steps := np.flatnonzero(np.any(list(jumps.values()), axis=0))).size:
        return t, inputs, np.arange(len(t))

    def widened(values: Array, is_jump: Mask) -> Array:
        ends = np.stack([values[steps], values[steps + 1]], axis=1)
        between = ends[:, :1] + timing * np.diff(ends)
        return np.insert(values, (steps + 1).repeat(2), np.where(is_jump[steps, None], ends, between).ravel())

    rows = np.arange(len(t)) + 2 * np.searchsorted(steps, np.arange(len(t)))
    times = np.maximum.accumulate(widened(t, np.zeros(len(t), bool)))
    return times, {name: widened(values, jumps[name]) for name, values in inputs.items()}, rows
