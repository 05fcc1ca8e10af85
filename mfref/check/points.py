"""The fixed points at which candidates are run: a space-filling sweep, and the edges."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from mfref.tyre import Tyre

Array = NDArray[np.float64]
Points = Mapping[str, Array]

SLIPS = ("kappa", "alpha")
STATES = 50
_DIGITS = 4
_USUAL = {"kappa": (-1.0, 1.0), "alpha": (-0.6, 0.6), "gamma": (-0.2, 0.2), "mu": (0.3, 1.2), "Vx": (6.0, 45.0)}


def spans(tyre: Tyre) -> dict[str, tuple[float, float]]:
    """The part of each input's range that tests cover, in SI. Zero load is an edge of its own."""
    sign = tyre.sign("Fz")
    nominal = tyre.parameters.in_si("FNOMIN") if "FNOMIN" in tyre.parameters.values else 4e3
    light, heavy = sorted(map(abs, tyre.ranges.get("Fz", (0.0, 2 * nominal))))
    heavy = min(heavy, 3 * nominal) if "FNOMIN" in tyre.parameters.values and light < 2 * nominal else heavy
    loads = sorted((sign * max(light, heavy / 16), sign * heavy))
    pressure = tyre.defaults.get("p", 2.2e5)
    spin = 2.0 if "turn-slip" in tyre.variants else 0.0
    found = {"Fz": (loads[0], loads[1])}
    for name, (low, high) in (_USUAL | {"p": (0.75 * pressure, 1.25 * pressure), "phit": (-spin, spin)}).items():
        least, most = tyre.ranges.get(name, (low, high))
        found[name] = (max(low, least), min(high, most)) if least < high and low < most else (least, most)
    return {name: found[name] for name in tyre.inputs}


def fixed_points(tyre: Tyre, sizes: Mapping[str, float], fixed: Mapping[str, float], states: int = STATES) -> Points:
    """Values in SI for the inputs in `sizes`, each short enough to be printed exactly in a unit of that size.

    Each state of load, camber and the rest meets a small grid of slips. A diagnosis can then tell what a wrong term
    depends on, because points differ in one slip alone.
    """
    span = spans(tyre)
    slips = [name for name in SLIPS if name in sizes]
    others = [name for name in sizes if name not in slips]
    rows = list(_edges(tyre, span, sizes, fixed))
    levels = {0: 1, 1: 12, 2: 3}[len(slips)]
    for index, shares in enumerate(even_shares(states, len(others) + levels * len(slips))):
        state = {name: _between(span[name], share) for name, share in zip(others, shares, strict=False)}
        if index % 5 == 0:
            state |= {
                name: tyre.defaults[name]
                for name in ("gamma", "mu", "p", "phit")
                if name in state and name in tyre.defaults
            }
        by_slip = shares[len(others) :].reshape(len(slips), levels)
        lines = [[0.0, *slip_values(span[name], line)] for name, line in zip(slips, by_slip, strict=True)]
        rows += [state | dict(zip(slips, pair, strict=True)) for pair in itertools.product(*lines)]
    table = np.array([[_short(row[name] / size, span[name], size) for name, size in sizes.items()] for row in rows])
    _, first = np.unique(table, axis=0, return_index=True)
    return {name: table[np.sort(first), column] * size for column, (name, size) in enumerate(sizes.items())}


def even_shares(count: int, dimensions: int) -> Array:
    """Points that fill the unit cube evenly: multiples of the roots of primes. They need no seed."""
    primes = [n for n in range(2, 200) if all(n % factor for factor in range(2, n))][:dimensions]
    return np.asarray((0.5 + np.outer(np.arange(1, count + 1), np.sqrt(primes))) % 1, dtype=float)


def slip_values(span: tuple[float, float], shares: Array) -> Array:
    """Slips that crowd towards zero, where the curve changes most."""
    centred = 2 * shares - 1
    return np.where(centred < 0, min(span[0], 0) or span[1], max(span[1], 0) or span[0]) * (
        0.1 * abs(centred) + 0.9 * abs(centred) ** 3
    )


def _between(span: tuple[float, float], share: float) -> float:
    return span[0] + (span[1] - span[0]) * share


def _short(value: float, span: tuple[float, float], size: float) -> float:
    """Rounded, but never past the end of a range."""
    rounded = float(f"{value:.{_DIGITS}g}")
    if rounded and span[0] <= value * size * (1 - 1e-12) <= span[1] and not span[0] <= rounded * size <= span[1]:
        step = 10 ** (np.floor(np.log10(abs(rounded))) + 1 - _DIGITS)
        return float(f"{rounded + (step if rounded * size < span[0] else -step):.{_DIGITS}g}")
    return rounded + 0.0


def _edges(
    tyre: Tyre, span: Mapping[str, tuple[float, float]], sizes: Mapping[str, float], fixed: Mapping[str, float]
) -> Iterator[dict[str, float]]:
    """Zero slip, tiny slips inside the shifts, the peaks, lock and other ends, camber of both signs, zero load."""
    middle = {name: tyre.defaults.get(name, _between(span[name], 0.5)) for name in sizes}
    cambers = [{"gamma": end} for end in (0.0, *span["gamma"])] if "gamma" in sizes else [{}]
    for camber in cambers:
        yield (state := middle | camber)
        for slip, output in (("kappa", "Fx0"), ("alpha", "Fy0")):
            if slip in sizes:
                tiny = [side * size for side in (-1, 1) for size in (1e-4, 4e-4, 1e-3, 2.5e-3)]
                values = (*tiny, *span[slip], *_peaks(tyre, output, slip, span[slip], {**fixed, **state}))
                yield from (state | {slip: value} for value in values if span[slip][0] <= value <= span[slip][1])
        slips = [name for name in SLIPS if name in sizes]
        for corner in itertools.product(*(span[name] for name in slips)):
            yield state | dict(zip(slips, corner, strict=True))
        if "Fz" in sizes:
            yield state | {"Fz": 0.0}
            yield state | {"Fz": 0.0} | {name: sum(span[name]) / 2 or span[name][1] / 8 for name in slips}


def _peaks(tyre: Tyre, output: str, slip: str, span: tuple[float, float], state: Mapping[str, float]) -> list[float]:
    if output not in tyre.outputs:
        return []
    line = slip_values(span, np.linspace(0, 1, 2001))
    at = {**state, slip: line}
    (force,) = tyre.function([output], list(at))(*at.values())
    return [float(line[np.argmin(force)]), float(line[np.argmax(force)])]
