"""Whether a candidate's curves have the size of a tyre's, and which mistake in units would explain it if not."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import log, pi
from typing import NamedTuple

import numpy as np

from mfref.checking.laws.behaviour import Behaviour, Sweep
from mfref.checking.points import Point
from mfref.models import typical
from mfref.models.curves import CURVE_OF, Y
from mfref.tyre.limits import shown
from mfref.units.text import si_factor

_GRAVITY = si_factor("kgf", "N")
# Ice lowers the peak and leaves most of the stiffness. A tenth of both is a tyre whose load is in kg.
_TENTH = 0.2
# A curve of one coarse point may be past its peak there, unless the force is this small a share of the load.
_NO_GRIP = 0.05
# A tyre has left its straight line by 10 deg, or by a slip ratio of that size.
_SLIDING = 0.17
# The factor, as its logarithm, within which two readings are equally like a tyre.
_AS_LIKELY = 0.7
# A reading counts as right only if it comes within this factor of a car's tyre on a dry road.
_LIKE_A_CAR = log(4.0)


class UnitMistake(NamedTuple):
    name: str
    factor: float
    """An input has to be multiplied by this before the candidate gets it; an output, afterwards."""
    kind: str
    cause: str


def _either_way(name: str, factor: float, kind: str, larger: str, smaller: str) -> list[UnitMistake]:
    return [UnitMistake(name, factor, kind, larger), UnitMistake(name, 1 / factor, kind, smaller)]


_OF_INPUTS = {
    "Fz": [
        *_either_way("Fz", 1e3, "load-unit", "a load in kN is taken as N", "a load in N is taken as kN"),
        *_either_way(
            "Fz", _GRAVITY, "load-unit", "a mass in kg is taken as a load in N", "a load in N is taken as a mass in kg"
        ),
    ],
    "kappa": _either_way(
        "kappa",
        100,
        "slip-unit",
        "a ratio is reaching coefficients that are per per cent",
        "per cent is reaching coefficients that are per unit slip",
    ),
    "alpha": _either_way(
        "alpha",
        180 / pi,
        "angle-unit",
        "radians are reaching coefficients that are per degree",
        "degrees are reaching coefficients that are per radian",
    ),
}


def _of_output(name: str) -> list[UnitMistake]:
    small, large = ("N", "kN") if CURVE_OF[name].output.si == "N" else ("N*mm", "N*m")
    return _either_way(
        name,
        1e3,
        "output-unit",
        f"{name} is in {large} where {small} is stated, or the like",
        f"{name} is in {small} where {large} is stated, or the like",
    )


def _middle(sweeps: list[Sweep], size: Callable[[Sweep], float]) -> Sweep:
    return sorted(sweeps, key=size)[len(sweeps) // 2]


def implausible(tyre: Behaviour, output: str, factor: float = 1.0) -> tuple[Point, str] | None:
    """Where and how the output, times a factor, has a size that no tyre has."""
    curve, sweeps = CURVE_OF[output], tyre.sweeps(output)
    slip, unit = curve.slip, curve.output.si
    sweep = _middle(sweeps, lambda each: abs(each.slope) / (each.load if each.load > 0 else 1.0))
    at_peak = {id(each): tyre.point(each.rows[np.argmax(abs(each.values))]) for each in sweeps}
    if not any(each.peak for each in sweeps):
        return at_peak[id(sweep)], f"{output} is 0 at every slip"
    if sweep.load > 0:
        stiffness, grip = (factor * size / sweep.load for size in (abs(sweep.slope), sweep.peak))
        usual, (least, most) = typical.PER_LOAD[curve.K.name], typical.PER_LOAD_RANGES[curve.K.name]
        if curve is Y and grip < _TENTH:
            least = _TENTH * usual
        if stiffness > most or (
            stiffness < least and (sweep.shows_slope or grip < _NO_GRIP * typical.PER_LOAD[curve.D.name])
        ):
            per_unit = sweep.load * si_factor(slip.unit, slip.si)
            return tyre.point(sweep.rows[0]) | {slip.name: sweep.chord[0]}, (
                f"the {curve.K.meaning} is {stiffness * per_unit:.3g} {unit}/{slip.unit}, "
                f"where a car's tyre has about {float(f'{usual * per_unit:.1g}'):g}"
            )
        least, most = typical.PER_LOAD_RANGES[curve.D.name]
        for each in sweeps:
            grip = factor * each.peak / each.load
            if grip > most or (grip < least and each is sweep and each.odd_part[0][-1] > _SLIDING):
                usual = typical.PER_LOAD[curve.D.name] * each.load
                return at_peak[
                    id(each)
                ], f"it is {factor * each.peak:.3g} {unit}, where a car's tyre peaks at about {float(f'{usual:.1g}'):g}"
    if (
        sweep.odd_part[0][-1] > _SLIDING
        and sweep.shows_slope
        and len(sweep.rows) > 2
        and not any(each.levels_off for each in sweeps)
    ):
        return at_peak[id(sweep)], f"it still grows in a straight line at {shown(slip.name, sweep.odd_part[0][-1])}"
    return None


def _distance(tyre: Behaviour, output: str, factor: float) -> float:
    """From a car's tyre: the logarithm of the factor by which the stiffness or the peak differs."""
    curve, sweeps = CURVE_OF[output], tyre.sweeps(output)
    if not sweeps or implausible(tyre, output, factor):
        return np.inf
    if not sweeps[0].load > 0:  # the slip at which the straight line reaches the peak is all that can be judged
        usual = typical.PER_LOAD[curve.K.name] / typical.PER_LOAD[curve.D.name]
        return float(np.median([abs(np.log(abs(each.slope) / each.peak / usual)) for each in sweeps]))
    slopes = [abs(each.slope) / each.load / typical.PER_LOAD[curve.K.name] for each in sweeps]
    peaks = [each.peak / each.load / typical.PER_LOAD[curve.D.name] for each in sweeps if each.levels_off]
    return max(abs(float(np.log(factor * np.median(ratios)))) for ratios in (slopes, peaks) if ratios)


def unit_mistakes(tyre: Behaviour, corrected: Callable[[Mapping[str, float]], Behaviour]) -> list[list[UnitMistake]]:
    """The fewest mistakes without which every curve has the size of a tyre's, and then others that are as likely.

    corrected: the candidate's curves when these inputs are multiplied by these factors.
    """
    outputs = [name for name in tyre.outputs if tyre.sweeps(name)]
    choices = {name: [None, *(options if name in tyre.inputs else ())] for name, options in _OF_INPUTS.items()}
    seen: dict[tuple[UnitMistake, ...], Behaviour] = {(): tyre}
    best: dict[tuple[str, tuple[UnitMistake, ...]], tuple[float, list[UnitMistake]]] = {}

    def for_output(name: str, of_inputs: tuple[UnitMistake, ...]) -> tuple[float, list[UnitMistake]]:
        own = tuple(each for each in of_inputs if each.name != CURVE_OF[name].other_slip.name)
        if own not in seen:
            seen[own] = corrected({each.name: each.factor for each in own})
        if (name, own) not in best:
            tried = [(_distance(seen[own], name, each.factor), [each]) for each in _of_output(name)]
            as_it_is = _distance(seen[own], name, 1.0)
            # An output that is not at fault need not be like a car's.
            is_untouched = not own and as_it_is < np.inf
            best[name, own] = (0.0, []) if is_untouched else min([(as_it_is, []), *tried], key=lambda each: each[0])
        return best[name, own]

    def readings() -> Iterator[tuple[int, float, list[UnitMistake]]]:
        for chosen in product(*choices.values()):
            of_inputs = tuple(filter(None, chosen))
            distances, of_outputs = zip(*(for_output(name, of_inputs) for name in outputs), strict=True)
            if max(distances) < _LIKE_A_CAR:
                more = [each for listed in of_outputs for each in listed]
                yield len(of_inputs) + len({each.factor for each in more}), max(distances), [*of_inputs, *more]

    found = sorted(readings(), key=lambda reading: (reading[0], round(reading[1], 3), len(reading[2])))
    return [
        mistakes for count, distance, mistakes in found if count == found[0][0] and distance < found[0][1] + _AS_LIKELY
    ]


def explained(mistakes: list[UnitMistake]) -> str:
    """What the mistakes do to the curves, and what they probably are."""
    parts = []
    for name, factor, _, cause in mistakes:
        what = "the load that it works with" if name == "Fz" else "the stiffness" if name in _OF_INPUTS else name
        size = f"about {max(factor, 1 / factor):.0f} times too {'small' if factor > 1 else 'large'}"
        parts.append(f"{what} is {size}, so probably {cause}")
    return "; and ".join(parts)
