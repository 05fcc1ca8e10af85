"""The fixed points at which candidates are run: a sweep of usual values, the edges, and the ends of every range."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from mfref.arrays import Array, Points, Span
from mfref.checking.domain import EXACT_DIGITS, Domain
from mfref.models.common import SLIPS
from mfref.models.curves import Curve, X, Y
from mfref.tyre import SiTyre

Point = dict[str, float]

STATES = 50
_DIGITS = 4
_FAR_POINTS = 48
_LOW_SPEEDS = (0.01, 0.1, 0.5, 1.0, 2.0, 4.0)
_LOW_GRIPS = (0.02, 0.1)
# Shares of the lightest usual load.
_LIGHT_LOADS = (0.002, 0.02, 0.2, 0.6)


def fixed_points(domain: Domain, fixed: Mapping[str, float], states: int = STATES) -> Points:
    """Values in SI for the candidate's inputs, each of which can be printed exactly in the candidate's unit."""
    plan = _PointPlan(domain, fixed)
    rows = [*plan.edges(), *plan.sweep(states), *plan.special_points(), *plan.corners(), *plan.far()]
    table = np.array([[plan.written(name, row[name]) for name in domain.si_factors] for row in rows])
    _, first = np.unique(table, axis=0, return_index=True)
    return {
        name: table[np.sort(first), column] * factor for column, (name, factor) in enumerate(domain.si_factors.items())
    }


def even_shares(count: int, dimensions: int) -> Array:
    """Points that fill the unit cube evenly: multiples of the roots of primes. They need no seed."""
    primes = [n for n in range(2, 200) if all(n % factor for factor in range(2, n))][:dimensions]
    return np.asarray((0.5 + np.outer(np.arange(1, count + 1), np.sqrt(primes))) % 1, dtype=float)


def slip_values(span: Span, shares: Array) -> Array:
    """Slips that crowd towards zero, where the curve changes most."""
    start, centred = _nearest(0.0, span), 2 * shares - 1
    below, above = span[0] - start, span[1] - start
    return start + np.where(centred < 0, below or above, above or below) * (
        0.1 * abs(centred) + 0.9 * abs(centred) ** 3
    )


def middle(domain: Domain) -> Point:
    """Each input at its default, or else in the middle of its usual values."""
    defaults = domain.tyre.defaults
    return {
        name: _nearest(defaults.get(name, _between(domain.usual(name), 0.5)), domain.whole(name))
        for name in domain.si_factors
    }


class _PointPlan:
    def __init__(self, domain: Domain, fixed: Mapping[str, float]) -> None:
        self.tyre, self.si_factors, self.fixed, self.middle = domain.tyre, domain.si_factors, fixed, middle(domain)
        self.usual, self.whole = (
            {name: span(name) for name in self.si_factors} for span in (domain.usual, domain.whole)
        )
        self.slips = [name for name in SLIPS if name in self.si_factors]
        self.others = [name for name in self.si_factors if name not in self.slips]
        self.special = {name: self._special_values(name) for name in self.si_factors}
        # Reversing is not compared, so it gets a few special points and no more.
        self.forward = dict(self.whole)
        if "Vx" in self.si_factors and self.whole["Vx"][1] > _LOW_SPEEDS[0]:
            self.forward["Vx"] = (max(self.whole["Vx"][0], _LOW_SPEEDS[0]), self.whole["Vx"][1])

    def written(self, name: str, value: float) -> float:
        """In the candidate's unit and in range; short, unless it is a special value."""
        factor, span = self.si_factors[name], self.whole[name]
        if value not in self.special[name]:
            value = float(f"{value / factor:.{_DIGITS}g}") * factor
            if span[0] < value < span[1]:
                return float(f"{value / factor:.{_DIGITS}g}") + 0.0
        return float(f"{_nearest(value, span) / factor:.{EXACT_DIGITS}g}") + 0.0

    def _special_values(self, name: str) -> list[float]:
        """Where code has a branch or a 0/0: the ends of the ranges, zero, and the nominal values."""
        tyre, (low, high) = self.tyre, self.whole[name]
        values = [low, high, *tyre.ranges.get(name, ()), 0.0, tyre.defaults.get(name, 0.0), *[-1.0] * (name == "kappa")]
        for formula in (*tyre.version.default_inputs.get(name, ()), *tyre.version.special_values.get(name, ())):
            if formula.free_symbols <= tyre.binding.values.keys():
                values.append(tyre.sign(name) * float(formula.xreplace(tyre.binding.values)))
        return [value for value in dict.fromkeys(values) if low <= value <= high]

    def edges(self) -> Iterator[Point]:
        """Zero slip, tiny slips inside the shifts, the peaks, large slips, camber of both signs, zero load."""
        span = self.usual
        for camber in [{"gamma": end} for end in (0.0, *span["gamma"])] if "gamma" in span else [{}]:
            yield (state := self.middle | camber)
            for curve in (X, Y):
                if (slip := curve.slip.name) in span:
                    tiny = [side * size for side in (-1, 1) for size in (1e-4, 4e-4, 1e-3, 2.5e-3)]
                    values = (*tiny, *span[slip], *_peaks(self.tyre, curve, span[slip], {**self.fixed, **state}))
                    yield from (state | {slip: value} for value in values if span[slip][0] <= value <= span[slip][1])
            for corner in itertools.product(*(span[name] for name in self.slips)):
                yield state | dict(zip(self.slips, corner, strict=True))
            if "Fz" in span:
                yield state | {"Fz": 0.0}
                yield state | {"Fz": 0.0} | {name: sum(span[name]) / 2 or span[name][1] / 8 for name in self.slips}

    def sweep(self, states: int) -> Iterator[Point]:
        """Each state of load, camber and the rest meets a small grid of slips.

        A diagnosis can then tell what a wrong term depends on, because points differ in one slip alone.
        """
        slips, others = self.slips, self.others
        levels = {0: 1, 1: 12, 2: 3}[len(slips)]
        for index, shares in enumerate(even_shares(states, len(others) + levels * len(slips))):
            state = {name: _between(self.usual[name], share) for name, share in zip(others, shares, strict=False)}
            if index % 5 == 0:
                state |= {name: self.middle[name] for name in others if name in self.tyre.defaults and name != "Vx"}
            by_slip = shares[len(others) :].reshape(len(slips), levels)
            lines = [[0.0, *slip_values(self.usual[name], line)] for name, line in zip(slips, by_slip, strict=True)]
            yield from (state | dict(zip(slips, pair, strict=True)) for pair in itertools.product(*lines))

    def special_points(self) -> Iterator[Point]:
        """Each special or small value alone, and with slip and camber of either sign. Then everything at zero."""
        lightest = min(self.usual.get("Fz", (0.0,)), key=abs)
        small = {"Fz": [share * lightest for share in _LIGHT_LOADS], "mu": _LOW_GRIPS, "Vx": (-0.5, *_LOW_SPEEDS)}
        turning = [name for name in (*self.slips, "gamma") if name in self.si_factors]
        states = [
            self.middle | {name: float(slip_values(self.usual[name], np.array(share))) for name in turning}
            for share in (0.25, 0.7)
        ]
        for name in self.si_factors:
            for value in self.special[name]:
                yield from (state | {name: value} for state in (self.middle, *states))
            yield from (states[index % 2] | {name: value} for index, value in enumerate(small.get(name, ())))
        zeros = [name for name in ("Fz", "mu", "Vx") if name in self.si_factors]
        for chosen in (*itertools.combinations(zeros, 2), zeros):
            yield from (state | dict.fromkeys(chosen, 0.0) for state in (self.middle, states[0]))

    def corners(self) -> Iterator[Point]:
        """Every combination of the ends of load, slips, camber and pressure. Grip and speed take their ends in turn."""
        ends = dict(self.forward)
        if "Fz" in ends:  # at zero load nothing else would show
            light, heavy = sorted(ends["Fz"], key=abs)
            loaded = (abs(value) for value in (*self.special["Fz"], *self.usual["Fz"]) if value)
            ends["Fz"] = (light or float(np.copysign(min(loaded, default=0.0), heavy)), heavy)
        if "mu" in ends:
            ends["mu"] = (_nearest(_LOW_GRIPS[1], ends["mu"]), ends["mu"][1])
        in_turn = [name for name in ("mu", "Vx", "phit") if name in ends]
        combined = [name for name in ends if name not in in_turn]
        corners = list(itertools.product(*(ends[name] for name in combined)))
        for corner, shares in zip(corners, even_shares(len(corners), len(in_turn)), strict=True):
            turns = {name: ends[name][round(share)] for name, share in zip(in_turn, shares, strict=True)}
            yield dict(zip(combined, corner, strict=True)) | turns

    def far(self) -> Iterator[Point]:
        """Points that fill the whole ranges, which may reach far past the usual values."""
        for index, shares in enumerate(even_shares(_FAR_POINTS, len(self.si_factors))):
            point = {
                name: _between(self.forward[name], share) for name, share in zip(self.si_factors, shares, strict=True)
            }
            # Far out in one slip, the other's force is too small to show a fault.
            yield point | {name: point[name] / 20 for name in self.slips[index % 3 : index % 3 + 1]}


def _between(span: Span, share: float) -> float:
    return span[0] + (span[1] - span[0]) * share


def _nearest(value: float, span: Span) -> float:
    return min(max(value, span[0]), span[1])


def _peaks(tyre: SiTyre, curve: Curve, span: Span, state: Mapping[str, float]) -> list[float]:
    if curve.output.name not in tyre.outputs:
        return []
    line = slip_values(span, np.linspace(0, 1, 2001))
    at = {**state, curve.slip.name: line}
    (force,) = tyre.function([curve.output], list(at))(*at.values())
    return [float(line[np.argmin(force)]), float(line[np.argmax(force)])]
