"""The deflections along a history whose inputs change linearly from sample to sample.

The rates are linear in the deflections, and so are the forces that the limit tests. So the model gives all their
coefficients at once, as arrays, and only a short recurrence is left for a loop.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array, Magnitude, Mask, Rows
from mfref.models import transient
from mfref.models.common import Fz
from mfref.symbolic import Model, Named
from mfref.symbolic.derivatives import differentiated, slope_term
from mfref.tyre.setup import Setup

_BLOCK = 8192
# A step is divided until no coefficient changes by more than this share in a part, but into no more than so many.
_CHANGE, _MOST_PARTS = 0.02, 64
_TINY = 1e-300


class _Linear(NamedTuple):
    """The free rate of a deflection x is drive + slope x. At low speed, force + stiffness x stops at the limit."""

    drive: Array
    force: Array
    limit: Array
    slope: Array
    stiffness: Array


class Stepper:
    """`arguments` are the inputs and coefficients that a history gives. A deflection that is not `moving` stays 0."""

    def __init__(self, tyre: Setup, model: Model, arguments: Sequence[Named], moving: Collection[str]) -> None:
        self._tyre, self._names = tyre, [argument.name for argument in arguments]
        self._is_coupled = bool(model[transient.coupling])
        self._terms: dict[Named, list[Named]] = {}
        for direction in transient.DIRECTIONS:
            state, (rate, force, limit) = direction.state, direction.stepping
            if state.name in moving or self._is_coupled:
                self._terms[state] = [rate, force, limit]
            if state.name in moving:
                model = differentiated(model, [rate, force], [state])
                self._terms[state] += [slope_term(rate, state), slope_term(force, state)]
        self._outputs = [transient.LOW_SPEED, *(term for terms in self._terms.values() for term in terms)]
        self._function = tyre.function(self._outputs, arguments, model, backend=tyre.backend)

    def __call__(self, t: Array, inputs: Mapping[str, Magnitude], start: Sequence[float]) -> Array:
        """u and v at each time, in two rows."""
        states = np.empty((2, len(t)))
        states[:, 0] = np.where(self._in_contact(inputs, t)[0], start, 0.0)
        with np.errstate(all="ignore"):
            for first in range(0, len(t) - 1, _BLOCK):
                rows = slice(first, first + _BLOCK + 1)
                part = {name: x[rows] if isinstance(x, np.ndarray) else x for name, x in inputs.items()}
                states[:, rows] = self._block(t[rows], part, states[:, first])
        return states

    def _block(self, t: Array, inputs: Mapping[str, Magnitude], start: Array) -> Array:
        steps = np.diff(t)
        low_speed, speed, directions = self._coefficients(inputs, t)
        parts = _parts(steps, speed, low_speed, directions)
        ends = np.concatenate([[0], np.cumsum(parts)])
        if ends[-1] > len(steps):
            samples = np.arange(len(t))
            between = np.interp(np.arange(ends[-1] + 1), ends, samples)
            inputs = {name: np.interp(between, samples, x) if np.ndim(x) else x for name, x in inputs.items()}
            steps = np.repeat(steps / parts, parts)
            low_speed, speed, directions = self._coefficients(inputs, between)
        in_contact = self._in_contact(inputs, speed)[1:]
        is_slow = (abs(speed[:-1]) + abs(speed[1:]) < 2 * low_speed) & in_contact
        columns: list[NDArray[np.generic]] = [is_slow]
        for each in directions:
            decay, push = _exact_step(steps, each)
            columns += [decay * in_contact, push * in_contact, each.force[1:], each.stiffness[1:], each.limit[1:]]
        u0, v0 = start.tolist()
        if self._tyre.backend == "numba":
            found = _compiled()(u0, v0, self._is_coupled, *map(np.ascontiguousarray, columns))
        else:  # Python is several times faster on its own floats
            found = _advanced(u0, v0, self._is_coupled, *(column.tolist() for column in columns))
        return np.asarray(found[:, ends])

    def _coefficients(self, inputs: Mapping[str, Magnitude], like: Array) -> tuple[float, Array, list[_Linear]]:
        at = {**inputs, "Vx": np.broadcast_to(inputs["Vx"], like.shape)}
        found = dict(zip(self._outputs, self._function(*(at[name] for name in self._names)), strict=True))
        directions = []
        for direction in transient.DIRECTIONS:
            known = [found[term] for term in self._terms.get(direction.state, ())]
            directions.append(_Linear(*known, *[np.zeros(len(like))] * (len(_Linear._fields) - len(known))))
        return float(found[transient.LOW_SPEED][0]), np.asarray(at["Vx"]), directions

    def _in_contact(self, inputs: Mapping[str, Magnitude], like: Array) -> Mask:
        sign = self._tyre.sign(Fz.name)
        return np.broadcast_to(sign * inputs.get(Fz.name, sign) > 0, like.shape)


def _parts(steps: Array, speed: Array, low_speed: float, directions: Sequence[_Linear]) -> Rows:
    """Into how many parts each step is divided. One is exact if only the slip speeds change, away from the limit."""

    def larger(values: Array) -> Array:
        return np.maximum(abs(values[:-1]), abs(values[1:])) + _TINY

    reverses = speed[:-1] * speed[1:] < 0
    is_slow = (np.minimum(abs(speed[:-1]), abs(speed[1:])) < low_speed) | reverses
    change = np.zeros(len(steps))
    for drive, force, limit, slope, stiffness in directions:
        rate = larger(slope)
        varying = np.where(reverses, 2.0, abs(np.diff(slope)) / rate)
        change = np.fmax(change, varying * np.sqrt(np.minimum(rate * steps, 1.0)))
        if is_slow.any():
            moved = abs(np.diff(force)) + abs(np.diff(limit)) + abs(np.diff(drive)) * steps * larger(stiffness)
            change = np.fmax(change, is_slow * (moved / larger(limit) + abs(np.diff(speed)) / (low_speed or np.inf)))
    return np.clip(np.ceil(change * (steps > 0) / _CHANGE), 1, _MOST_PARTS).astype(np.intp)


def _exact_step(steps: Array, direction: _Linear) -> tuple[Array, Array]:
    """x becomes decay x + push. That is exact for a linear drive and a constant slope, and stable at any step."""
    drive, slope = direction.drive, direction.slope
    mean_slope = (slope[:-1] + slope[1:]) / 2
    z = -mean_slope * steps
    whole = np.where(z > 0, -np.expm1(-z) / z, 1.0)
    late = np.where(z > 1e-5, (1 - whole) / z, 1 / 2 - z / 6)
    early = whole - late
    # Where the slope changes, this factor keeps a long step ending on the steady state of its last sample.
    factor = np.where(z > 0, whole * mean_slope / (early * slope[:-1] + late * slope[1:]), 1.0)
    return np.exp(-z), factor * steps * (early * drive[:-1] + late * drive[1:])


def _advanced(  # type: ignore[no-untyped-def]
    u: float, v: float, is_coupled: bool, is_slow, decay_u, push_u, Fx, kx, limit_x, decay_v, push_v, Fy, ky, limit_y
) -> Array:
    """The start, and the deflections after each step. It runs as it is on lists, and compiled on arrays."""

    def share(x: float, y: float, dx: float, dy: float, limit: float) -> float:
        """How much of the way from (x, y) to (x + dx, y + dy) lies inside the limit, before it first leaves."""
        room, along, length = limit * limit - x * x - y * y, x * dx + y * dy, dx * dx + dy * dy
        if room < 0:
            return 0.0
        return 1.0 if length + 2 * along <= room else (sqrt(along * along + length * room) - along) / length

    us, vs = [u], [v]
    for i in range(len(is_slow)):
        free_u, free_v = decay_u[i] * u + push_u[i], decay_v[i] * v + push_v[i]
        if is_slow[i]:
            # A deflection is free to shrink, as far as 0. From there on it grows only up to the limit.
            u = 0.0 if u * free_u <= 0 else u if abs(u) < abs(free_u) else free_u
            v = 0.0 if v * free_v <= 0 else v if abs(v) < abs(free_v) else free_v
            x, y, dx, dy = Fx[i] + kx[i] * u, Fy[i] + ky[i] * v, kx[i] * (free_u - u), ky[i] * (free_v - v)
            if is_coupled:
                share_u = share_v = share(x, y, dx, dy, limit_x[i])
            else:
                share_u, share_v = share(x, 0.0, dx, 0.0, limit_x[i]), share(0.0, y, 0.0, dy, limit_y[i])
            u, v = u + share_u * (free_u - u), v + share_v * (free_v - v)
        else:
            u, v = free_u, free_v
        us.append(u)
        vs.append(v)
    return np.stack((np.array(us), np.array(vs)))


@cache
def _compiled() -> Callable[..., Array]:
    import numba

    return numba.njit(_advanced, error_model="numpy")
