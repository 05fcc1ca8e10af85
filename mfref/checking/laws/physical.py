"""Laws of any tyre. They compare a candidate only with itself, and leave room for what real tyres do."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Points, Rows
from mfref.checking.laws.behaviour import SMALL_SLIP, Behaviour, Run, Sweep
from mfref.checking.laws.law import Skip
from mfref.checking.laws.magnitudes import implausible
from mfref.checking.points import Point, slip_values
from mfref.models import typical
from mfref.models.common import OUTPUTS, SLIPS
from mfref.models.curves import CURVE_OF
from mfref.tyre.limits import shown

_EVERY = " ".join(term.name for term in OUTPUTS)
_FORCES = "Fx Fy Fx0 Fy0"
_UNITS = {term.name: term.si for term in OUTPUTS}

# Shares of a force's peak. Each is the most that the published sets show, with room to spare.
_OFFSET, _OFFSET_IN_COMBINED_SLIP = 0.15, 0.25
_LOPSIDED = {"kappa": 0.25, "alpha": 0.15}
_SECOND_RISE = 0.02
_PURE_DIFFERENCE = 0.03
_OUTSIDE_THE_ELLIPSE = 1.25
# Side force per unit load and camber. A motorcycle's tyre has about 1.
_CAMBER_THRUST = 2.0
# The least and greatest power of the load that each follows. A brush of fixed length has a fixed stiffness.
_STIFFNESS_POWERS, _PEAK_POWERS = (-0.6, 2.1), (0.2, 1.25)
_NEARLY_ZERO = 1e-5
_LEAST_LOAD_RATIO = 1.2
_LINE, _SUSPECTS, _PARTS, _ZOOMS = 49, 4, 8, 6


class Breach(NamedTuple):
    at: Point
    what: str


Check = Callable[[Behaviour, str], Iterator[Breach]]


@dataclass(frozen=True)
class PhysicalLaw:
    id: str
    statement: str
    needs: str
    """What a table has to hold for it."""
    outputs: tuple[str, ...]
    check: Check


PHYSICAL_LAWS: list[PhysicalLaw] = []


def _law(id: str, outputs: str, needs: str) -> Callable[[Check], Check]:
    def enter(check: Check) -> Check:
        statement = " ".join((check.__doc__ or "").split())
        PHYSICAL_LAWS.append(PhysicalLaw(id, statement, needs, tuple(outputs.split()), check))
        return check

    return enter


def _amount(value: float, output: str) -> str:
    return f"{value + 0.0:.4g} {_UNITS[output]}" if abs(value) < 1e3 else f"{value:.0f} {_UNITS[output]}"


def _worst(excess: Array, among: Mask | bool = True) -> list[int]:
    """The row of the greatest excess, if there is any."""
    excess = np.where(among & np.isfinite(excess), excess, -np.inf)
    if not np.isfinite(excess).any():
        raise Skip
    return [int(np.argmax(excess))] * bool(excess.max() > 0)


def _some(sweeps: list[Sweep]) -> list[Sweep]:
    if not sweeps:
        raise Skip
    return sweeps


@_law("finite", _EVERY, "any row")
def finite(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """The output is a finite number."""
    if (lost := np.isinf(tyre.outputs[output])).any():
        # The point with the most zeros is the simplest.
        row = np.argmax(lost * (1 + np.sum([values == 0 for values in tyre.inputs.values()], axis=0)))
        yield Breach(tyre.point(row), f"it is not, at {lost.sum()} of {len(lost)} points")


@_law("magnitude", f"{_FORCES} Mz Mz0", "pure slip")
def magnitude(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """Stiffness and peak have sizes that a tyre can have under that load, and the curve levels off."""
    if _some(tyre.sweeps(output)) and (found := implausible(tyre, output)):
        yield Breach(*found)


@_law("zero-load", _EVERY, "rows with no load")
def zero_load(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """A wheel with no load has no force or moment."""
    values = tyre.outputs[output]
    for row in _worst(abs(values) - tyre.margin(output, tyre.least_margin_at_no_load), tyre.loads == 0):
        yield Breach(tyre.point(row), f"it has {_amount(values[row], output)}")


@_law("opposes-sliding", _FORCES, "rows with slip")
def opposes_sliding(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """A force opposes the sliding, but for small offsets and camber thrust."""
    curve, held, values = CURVE_OF[output], tyre.held, tyre.outputs[output]
    if curve.slip.name not in tyre.inputs:
        raise Skip(f"the candidate has no {curve.slip}")
    slip, is_pure = held[curve.slip.name], held[curve.other_slip.name] == 0
    rolling = tyre.known(output) & (tyre.loads > 0) & (tyre.inputs.get("Vx", np.ones(1)) > 0)
    rolling &= held.get("phit", np.zeros(1)) == 0
    # A table of small slips does not reach the peak that offsets are a share of.
    grip = float(np.max(abs(values) / tyre.loads, where=rolling & (slip != 0), initial=0.0))
    grip = grip if "Fz" not in held or abs(slip).max() > 2 * SMALL_SLIP else max(grip, typical.PER_LOAD[curve.D.name])
    shares = np.where(is_pure, _OFFSET * (abs(slip) < 2 * SMALL_SLIP), _OFFSET_IN_COMBINED_SLIP)
    camber = _CAMBER_THRUST * abs(held["gamma"]) * (tyre.loads if "Fz" in held else grip)
    along = np.where(slip == 0, abs(values), -tyre.slope_sign(output) * np.sign(slip) * values)
    for row in _worst(along - shares * grip * tyre.loads - camber - tyre.margin(output), rolling):
        how = "with no slip" if slip[row] == 0 else f"along the sliding, in {tyre.axes or 'any'} axes"
        yield Breach(tyre.point(row), f"it is {_amount(values[row], output)}, {how}")


@_law("near-symmetry", _FORCES, "a sweep to both sides")
def near_symmetry(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """Reversing the slip about where the force is zero nearly reverses the force."""
    slip = CURVE_OF[output].slip.name
    for sweep in _some([each for each in tyre.sweeps(output) if each.is_two_sided and len(each.rows) > 4]):
        shift = np.clip(np.nan_to_num(-sweep.at(np.zeros(1))[0] / sweep.slope), -SMALL_SLIP / 3, SMALL_SLIP / 3)
        sizes = sweep.odd_part[0][sweep.odd_part[0] + abs(shift) <= sweep.odd_part[0][-1]]
        there, back = sweep.at(shift + sizes), sweep.at(shift - sizes)
        excess = abs(there + back) - _LOPSIDED[slip] * sweep.peak - 2 * tyre.margin(output)
        excess -= sweep.doubt(shift + sizes) + sweep.doubt(shift - sizes)
        if np.any(excess > 0):
            at = np.argmax(excess)
            here, mirrored = (_amount(sweep.at(side * sizes)[at], output) for side in (1, -1))
            point = tyre.point(sweep.rows[0]) | {slip: float(sizes[at])}
            yield Breach(point, f"it is {here}, but {mirrored} at the opposite slip")


@_law("one-peak", _FORCES, "a sweep")
def one_peak(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """As the slip grows, the force rises to one peak at most, and does not rise again."""
    slip = CURVE_OF[output].slip.name
    for sweep in _some([each for each in tyre.sweeps(output) if len(each.rows) > 4]):
        for side in (1, -1):
            outwards = np.flatnonzero(side * sweep.slip >= 0)[::side]
            heights = side * (np.sign(sweep.slope) or 1) * sweep.values[outwards]
            if len(heights) > 2:
                before, after = np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1]
                dips = np.minimum(before, after) - heights - _SECOND_RISE * sweep.peak - 2 * tyre.margin(output)
                for at in _worst(dips):
                    sizes = (_amount(abs(each[at]), output) for each in (before, heights, after))
                    point = tyre.point(sweep.rows[outwards[at]]) | {slip: float(sweep.slip[outwards[at]])}
                    yield Breach(point, "from {} it has fallen to {}, and then it rises to {}".format(*sizes))


def _with_load(
    tyre: Behaviour, output: str, sweeps: list[Sweep], size: Callable[[Sweep], float], powers: tuple[float, float]
) -> Iterator[tuple[Sweep, Sweep]]:
    """The neighbouring loads between which a size does not follow a power of the load in this range."""
    pairs = []
    for _, alike in groupby(sorted(sweeps, key=lambda each: (each.state, each.load)), lambda each: each.state):
        spaced: list[Sweep] = []
        for sweep in alike:
            if not spaced or sweep.load >= _LEAST_LOAD_RATIO * spaced[-1].load:
                spaced.append(sweep)
        # Curves that end at different slips do not show the same thing.
        pairs += [(a, b) for a, b in pairwise(spaced) if np.isclose(a.odd_part[0][-1], b.odd_part[0][-1], rtol=0.2)]
    if not pairs:
        raise Skip
    for light, heavy in pairs:
        least, most = (size(light) * (heavy.load / light.load) ** power for power in powers)
        doubt = tyre.margin(output) / max(light.peak, tyre.margin(output), 1e-300)
        if not least * (1 - doubt) <= size(heavy) <= most * (1 + doubt):
            yield light, heavy


@_law("stiffness-with-load", _FORCES, "sweeps at two loads")
def stiffness_with_load(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """More load gives more stiffness or little less, and at most as the square of the load."""
    slip, sweeps = CURVE_OF[output].slip, [each for each in tyre.sweeps(output) if each.shows_slope]
    for light, heavy in _with_load(tyre, output, sweeps, lambda each: abs(each.slope), _STIFFNESS_POWERS):
        ratio = abs(heavy.slope / light.slope) if light.slope else np.inf
        what = f"the stiffness is {ratio:.2g} times that at {shown('Fz', light.load)}"
        yield Breach(tyre.point(heavy.rows[0]) | {slip.name: 0.0}, what)


@_law("grip-with-load", _FORCES, "sweeps to the peak at two loads")
def grip_with_load(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """More load gives a greater peak force, and a friction coefficient that is hardly greater."""
    sweeps = [each for each in tyre.sweeps(output) if each.levels_off and each.odd_part[0][-1] > 2 * SMALL_SLIP]
    for light, heavy in _with_load(tyre, output, sweeps, lambda each: each.peak, _PEAK_POWERS):
        peaks = [_amount(each.peak, output) for each in (heavy, light)]
        what = f"the peak is {peaks[0]}, and at {shown('Fz', light.load)} it is {peaks[1]}"
        yield Breach(tyre.point(heavy.rows[np.argmax(abs(heavy.values))]), what)


@_law("trail", "Mz Mz0", "sweeps of Fy and Mz")
def trail(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """At small slip the side force acts behind the wheel's centre, so that Mz turns the wheel towards its path."""
    if not (tyre.stated_axes or {"Fy", "Fy0"} & tyre.outputs.keys()):
        raise Skip("the candidate has no Fy, and the axes are not stated")
    for sweep in _some([each for each in tyre.sweeps(output) if each.odd_part[0][0] <= SMALL_SLIP]):
        sizes, heights = (part[sweep.odd_part[0] <= SMALL_SLIP] for part in sweep.odd_part)
        at = np.argmax(abs(heights[: max(1, len(heights) - 1)]))
        if heights[at] * tyre.slope_sign(output) < -tyre.margin(output):
            point = tyre.point(sweep.rows[0]) | {"alpha": float(sizes[at])}
            yield Breach(
                point, f"it turns the wheel away with {_amount(abs(heights[at]), output)}, in {tyre.axes} axes"
            )


@_law("reduces-to-pure", "Fx Fy Mz", "rows with the other slip at zero and nearly zero, or the pure-slip output too")
def reduces_to_pure(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """As the other slip goes to zero, the output goes to its own pure-slip value."""
    curve, values = CURVE_OF[output], tyre.outputs[output]
    if (other := curve.other_slip.name) not in tyre.inputs:
        raise Skip(f"the candidate has no {other}")
    inputs, crossing = tyre.inputs, abs(tyre.inputs[other])
    rest = [column for name, column in inputs.items() if name != other]
    pure = np.full(len(tyre), np.nan)
    if rest and len(nearly := np.flatnonzero((crossing > 0) & (crossing <= _NEARLY_ZERO))):
        exactly = np.flatnonzero((crossing == 0) & np.all([np.isin(x, x[nearly]) for x in rest], axis=0))
        in_pure_slip = {tuple(x[row] for x in rest): values[row] for row in exactly}
        pure[nearly] = [in_pure_slip.get(tuple(x[row] for x in rest), np.nan) for row in nearly]
    # From MF 5.2 on, Mz also holds Fx on an arm, and a side force without camber.
    if curve.output.name in tyre.outputs and output != "Mz":
        pure = np.where((crossing == 0) & (tyre.held["gamma"] == 0), tyre.outputs[curve.output.name], pure)
    peak = np.max(abs(values), where=tyre.known(output), initial=0.0)
    room = _PURE_DIFFERENCE * peak * (crossing == 0) + tyre.margin(output)
    for row in _worst(abs(values - pure) - room):
        what = f"it is {_amount(values[row], output)}, but {_amount(pure[row], output)} in pure slip"
        yield Breach(tyre.point(row), what)


@_law("friction-ellipse", "Fy", "combined slip, and sweeps of both forces to their peaks at that load")
def friction_ellipse(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """In combined slip the forces stay near the ellipse of their own pure-slip peaks."""
    if "Fx" not in tyre.outputs:
        raise Skip("the candidate has no Fx")
    held, shares = tyre.held, []
    for name in ("Fx", "Fy"):
        peaks = np.full(len(tyre), np.nan)
        for sweep in (each for each in tyre.sweeps(name) if each.odd_part[0][-1] > 2 * SMALL_SLIP):
            first, *others = (held[key] for key in sorted(held, key=lambda key: key != "Fz") if key not in SLIPS)
            alike = np.flatnonzero(first == first[sweep.rows[0]])
            for column in others:
                alike = alike[column[alike] == column[sweep.rows[0]]]
            peaks[alike] = sweep.peak + tyre.margin(name)
        shares.append(tyre.outputs[name] / peaks)
    reach = np.hypot(*shares)
    for row in _worst(reach - _OUTSIDE_THE_ELLIPSE, (held["kappa"] != 0) & (held["alpha"] != 0)):
        yield Breach(
            tyre.point(row), f"together they reach {reach[row]:.2f} times as far. Does each feel the other slip?"
        )


def _runnable(tyre: Behaviour) -> Run:
    if tyre.run is None:
        raise Skip("a table cannot be run at new points")
    return tyre.run


@_law("continuity", _EVERY, "code")
def continuity(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """The output does not jump as slip, camber or load changes."""
    _runnable(tyre)
    if (jump := tyre.remembered(_jumps).get(output)) is not None:
        yield jump


def _jumps(tyre: Behaviour) -> dict[str, Breach]:
    """On lines through pure and combined slip, magnifies the steps that are unlike their neighbours.

    A bend or a steep slope shrinks with the step, and a jump does not.
    """
    run, spans, rest = _runnable(tyre), tyre.spans, tyre.rest
    names = [name for name in tyre.outputs if tyre.margin(name) > 0]
    margins = np.array([tyre.margin(name) for name in names])[:, None, None]
    levels = {name: float(np.clip(typical.SLIP_LEVELS[name][2], *spans[name])) for name in SLIPS if name in spans}
    lines = []
    for name in (name for name in (*SLIPS, "gamma", "Fz") if name in spans and spans[name][0] < spans[name][1]):
        light, heavy = sorted(spans[name], key=abs)
        along = np.sort(slip_values(spans[name], np.linspace(0, 1, _LINE)))
        along = np.linspace(max(light, heavy / 8, key=abs), heavy, _LINE) if name == "Fz" else along
        for state in [rest | levels, *[rest] * (name in SLIPS and len(levels) > 1)]:
            lines.append([[along[at] if key == name else state[key] for key in spans] for at in range(_LINE)])
    points, found = np.array(lines), {}
    for zoom in range(_ZOOMS + 1):
        if not len(points) or not names:
            break
        results = run(dict(zip(spans, points.reshape(-1, len(spans)).T, strict=True)))
        values = np.array([results[name].reshape(points.shape[:2]) for name in names])
        steps = np.diff(np.where(np.isfinite(values), values, np.nan))
        beside = np.pad(steps, ((0, 0), (0, 0), (1, 1)), mode="reflect")
        usual = np.median(steps, axis=2, keepdims=True) if zoom else (beside[..., 2:] + beside[..., :-2]) / 2
        odd = np.nan_to_num(abs(steps - usual) / margins)
        if zoom == _ZOOMS:
            for row, name in enumerate(names):
                line, at = np.unravel_index(np.argmax(odd[row]), odd[row].shape)
                if odd[row, line, at] > 1:
                    start, end = (_amount(values[row, line, at + k], name) for k in (0, 1))
                    point = {key: round(float(x), 6) + 0.0 for key, x in zip(spans, points[line, at], strict=True)}
                    found[name] = Breach(point, f"it jumps from {start} to {end}")
        worst = np.argsort(-odd, axis=2)[..., : 1 if zoom else _SUSPECTS]
        chosen = {(line, at) for (row, line, _), at in np.ndenumerate(worst) if odd[row, line, at] > 1}
        points = np.array(
            [np.linspace(points[line, at], points[line, at + 1], _PARTS + 1) for line, at in sorted(chosen)]
        )
    return found


@_law("repeatable", _EVERY, "code")
def repeatable(tyre: Behaviour, output: str) -> Iterator[Breach]:
    """A point gives the same result again, whatever other points are run with it."""
    _runnable(tyre)
    rows, again = tyre.remembered(_repeated)
    first = tyre.outputs[output][rows]
    for at in _worst(abs(again[output] - first) - tyre.margin(output)):
        what = f"it is {_amount(first[at], output)} once and {_amount(again[output][at], output)} another time"
        yield Breach(tyre.point(rows[at]), what)


def _repeated(tyre: Behaviour) -> tuple[Rows, Points]:
    """A few rows in the other order, none of which has the greatest slips."""
    sizes = np.max([abs(tyre.held[name]) for name in SLIPS], axis=0)
    rows = np.flatnonzero(sizes <= np.median(sizes))[::-7]
    return rows, _runnable(tyre)({name: tyre.inputs[name][rows] for name in tyre.spans})
