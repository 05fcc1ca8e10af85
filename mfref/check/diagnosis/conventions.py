"""Wrong units, axes or side, an ignored input, or arguments in another order: any of them at once."""

import itertools
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfref.check.comparison import Comparison
from mfref.check.diagnosis.case import Case, listed, match
from mfref.check.evidence import Evidence, predictor
from mfref.check.points import Array, Points
from mfref.check.report import Finding
from mfref.models.axes import AXES, MIRROR, sign
from mfref.units.text import si_unit, size_of

_SAMPLE = 48
_PENALTY = 0.08
_CONVINCING = 0.1
_SEARCHED_JOINTLY = ("Fz", "kappa", "alpha", "gamma")


class Slip(NamedTuple):
    """The candidate behaves as if the value were multiplied by `factor`. 0 stands for its default."""

    factor: float = 1.0
    why: str = ""
    cost: float = 0.0


def _mixed(*pairs: tuple[str, str], cost: float = 1.0) -> list[Slip]:
    both = [ordered for pair in pairs for ordered in (pair, pair[::-1])]
    return [
        Slip(
            size_of(wanted, si_unit(wanted)) / size_of(given, si_unit(given)),
            f"a number in {given} is taken as {wanted}",
            cost,
        )
        for given, wanted in both
    ]


_ANGLES = [
    Slip(math.pi / 180, "radians are reaching coefficients that are per degree, or are converted twice", 1),
    Slip(180 / math.pi, "degrees are reaching coefficients that are per radian, or are converted twice", 1),
    Slip(2 / math.pi, "the angle over 90 degrees is used as radians", 2),
]
_FORCES = [*_mixed(("N", "kN")), *_mixed(("N", "lbf"), ("N", "kgf"), cost=2)]
_INPUT_SLIPS = {
    "Fz": ("load-unit", _FORCES),
    "kappa": (
        "slip-unit",
        [
            Slip(0.01, "a ratio is reaching coefficients that are per per cent", 1),
            Slip(100, "per cent is reaching coefficients that are per unit slip", 1),
        ],
    ),
    "alpha": ("angle-unit", _ANGLES),
    "gamma": ("angle-unit", _ANGLES[:2]),
    "mu": ("slip-unit", _mixed(("1", "%"), cost=2)),
    "Vx": ("speed-unit", _mixed(("m/s", "km/h"), ("m/s", "mi/h"))),
    "p": (
        "pressure-unit",
        _mixed(("Pa", "kPa"), ("Pa", "bar"), ("kPa", "bar"), ("Pa", "psi"), ("kPa", "psi"), ("bar", "psi")),
    ),
    "phit": ("slip-unit", _mixed(("1/m", "1/mm"))),
}
_OUTPUT_UNITS = {
    "N": [("N", "kN"), ("N", "daN"), ("N", "lbf"), ("N", "kgf")],
    "N*m": [("N*m", "kN*m"), ("N*m", "lbf*ft"), ("N*m", "lbf*in")],
    "m": [("m", "mm"), ("m", "in")],
    "N/rad": [("N/rad", "N/deg"), ("N/rad", "kN/rad")],
}


def _with_signs(slips: list[Slip], cost: float) -> list[Slip]:
    return [*slips, *(Slip(-slip.factor, slip.why, slip.cost + cost) for slip in slips)]


class Reading(NamedTuple):
    """How the candidate seems to take its inputs and give its outputs."""

    inputs: dict[str, Slip]
    outputs: dict[str, Slip]
    swapped: tuple[str, ...] = ()

    @property
    def cost(self) -> float:
        return sum(slip.cost for slip in (*self.inputs.values(), *self.outputs.values())) + len(self.swapped)

    def taken(self, points: Points, case: Case) -> Points:
        """The inputs as the candidate takes them."""
        sizes, source = case.whole.evidence.sizes, dict(zip(self.swapped, self.swapped[::-1], strict=True))
        taken = {
            name: points[source[name]] * sizes[name] / sizes[source[name]] if name in source else points[name]
            for name in points
        }
        for name, slip in self.inputs.items():
            if name in taken:
                taken[name] = taken[name] * slip.factor + (0.0 if slip.factor else case.tyre.defaults[name])
        return taken

    def applied(self, case: Case) -> Case:
        """The case as it stands once this reading is allowed for."""
        evidence = case.whole.evidence
        factors = {name: slip.factor for name, slip in self.inputs.items()} | {
            name: 1 / slip.factor for name, slip in self.outputs.items()
        }
        strict, lenient = (
            replace(each, rounding={name: error * abs(factors.get(name, 1.0)) for name, error in each.rounding.items()})
            for each in (evidence.strict, evidence.lenient)
        )
        outputs = {
            name: np.where(np.isinf(values), values, values * factors[name])
            for name, values in evidence.outputs.items()
        }
        read = Evidence(self.taken(evidence.inputs, case), outputs, strict, lenient, evidence.allowed, evidence.sizes)
        return Case(Comparison(case.tyre, read), certain=case.certain)


def best_reading(whole: Case) -> Reading | None:
    """The reading that fits best, if that is not the plain one."""
    case = whole.only(whole.outputs, _SAMPLE)
    choices = {name: _input_choices(case, name) for name in case.inputs}
    joint = [name for name in _SEARCHED_JOINTLY if name in choices]
    readings = [
        Reading(dict(zip(joint, slips, strict=True)), {}) for slips in itertools.product(*map(choices.get, joint))
    ]  # type: ignore[call-overload]
    readings += [Reading({name: slip}, {}) for name in choices if name not in joint for slip in choices[name]]
    readings += [Reading({}, {}, pair) for pair in itertools.combinations(choices, 2)]
    best = _best(case, readings)
    for name in [*(name for name in choices if name not in joint), *joint]:
        best = _best(case, [best._replace(inputs=best.inputs | {name: slip}) for slip in choices[name]])
    # A unit that only brings a wild output nearer is no finding.
    mended = cured(case, best.applied(case))
    signs = {
        name: Slip(-1.0, "", 0.9) if slip.factor < 0 else Slip()
        for name, slip in best.outputs.items()
        if name not in mended
    }
    best = best._replace(outputs=best.outputs | signs)
    for name in list(best.inputs) if mended else ():
        without = best._replace(inputs=best.inputs | {name: Slip()})
        if best.inputs[name].cost and _loss(without, case, mended) <= _loss(best, case, mended) + _PENALTY:
            best = without
    return best if best.cost else None


def _loss(reading: Reading, case: Case, outputs: list[str]) -> float:
    read = reading.applied(case).only(outputs)
    return float(read.loss(read.expected).sum())


def _input_choices(case: Case, name: str) -> list[Slip]:
    if not np.any(case.inputs[name]):
        return [Slip()]
    slips = [Slip(), *_INPUT_SLIPS[name][1]]
    signed = slips if name in ("mu", "p") else [*slips, Slip(-1, "", 1.3)] if name == "Fz" else _with_signs(slips, 1.2)
    return [*signed, *([Slip(0.0, "", 1.5)] if name in case.tyre.defaults else [])]


def _best(case: Case, readings: list[Reading]) -> Reading:
    """The best of these readings of the inputs, with the best reading of each output."""
    taken = [reading.taken(case.inputs, case) for reading in readings]
    predict = predictor(case.tyre, case.outputs, case.inputs)
    predicted = predict({name: np.array([each[name] for each in taken]) for name in case.inputs}).swapaxes(0, 1)
    choices = [_output_choices(case.tyre.symbol(name).si) for name in case.outputs]
    losses: list[Array] = []
    for index in range(max(map(len, choices))):
        slips = [each[min(index, len(each) - 1)] for each in choices]
        factors, costs = np.array([slip.factor for slip in slips]), np.array([slip.cost for slip in slips])
        losses.append(case.loss(predicted * factors[:, None]) + _PENALTY * costs)
    totals = np.min(losses, axis=0).sum(axis=1) + _PENALTY * np.array(
        [reading._replace(outputs={}).cost for reading in readings]
    )
    winner = int(np.argmin(totals))
    chosen = np.argmin(losses, axis=0)[winner]
    return readings[winner]._replace(
        outputs={name: each[index] for name, each, index in zip(case.outputs, choices, chosen, strict=True)}
    )


def _output_choices(si: str) -> list[Slip]:
    mixed = _mixed(*_OUTPUT_UNITS.get(si, ()), cost=1.6)
    return _with_signs([Slip(), *(slip._replace(factor=1 / slip.factor) for slip in mixed)], 0.9)


def findings_of(reading: Reading, before: Case, after: Case) -> list[Finding]:
    """One finding for each unit, and one for all the signs."""
    errors = dict(zip(after.outputs, relative_errors(after), strict=True))
    mended = cured(before, after) or before.failing
    left = f" to {100 * max(map(errors.__getitem__, mended)):.2g} %" if set(mended) & set(after.failing) else ""
    lead = match(mended) + left
    findings = []
    for name, slip in reading.inputs.items():
        if not slip.factor:
            findings.append(Finding("input-ignored", (name,), f"{lead} if {name} is ignored: it has no effect."))
        elif slip.why:
            findings.append(
                Finding(_INPUT_SLIPS[name][0], (name,), f"{lead} if {name} is {_scaled(slip)}: {slip.why}.")
            )
    for name, slip in reading.outputs.items():
        if slip.why:
            findings.append(
                Finding("output-unit", (name,), f"{match([name])}{left} if it is {_scaled(slip)}: {slip.why}.")
            )
    if reading.swapped:
        findings.append(
            Finding("argument-order", reading.swapped, f"{lead} if {listed(reading.swapped)} change places.")
        )
    if flipped := [name for name, slip in (reading.inputs | reading.outputs).items() if slip.factor < 0]:
        signs = f"the sign{'s' if len(flipped) > 1 else ''} of {listed(flipped)} {'are' if len(flipped) > 1 else 'is'} reversed"
        findings.append(Finding("axes", tuple(flipped), f"{lead} if {signs}: {_system(set(flipped), before)}."))
    return findings


def cured(before: Case, after: Case) -> list[str]:
    """The wrong outputs of which nearly all the error is gone."""
    gone = relative_errors(after) < _CONVINCING * np.minimum(1.0, relative_errors(before))
    return [name for name, is_gone in zip(before.outputs, gone, strict=True) if is_gone and name in before.failing]


def relative_errors(case: Case) -> Array:
    """Each output's worst error, as a share of its peak."""
    whole = case.whole
    errors, peaks = (np.where(case.usable, part, 0.0).max(axis=1) for part in (whole.error, abs(whole.expected)))
    return errors / np.where(peaks > 0, peaks, 1.0)


def _scaled(slip: Slip) -> str:
    size = abs(slip.factor)
    return f"multiplied by {size:.4g}" if size > 1 else f"divided by {1 / size:.4g}"


def _system(flipped: set[str], case: Case) -> str:
    present = [*(name for name, values in case.inputs.items() if np.any(values)), *case.outputs]
    for mirrored, axes in itertools.product((False, True), AXES):
        turn = AXES[axes] ^ AXES[case.tyre.axes] ^ (MIRROR if mirrored else frozenset())
        for ignored in ((), ("Fz",), ("My",), ("Fz", "My")):  # codes differ on these two
            if {name for name in present if name not in ignored and sign(name, turn) < 0} == flipped:
                parts = [f"it uses {axes} axes (--axes {axes})"] * (axes != case.tyre.axes)
                return listed([*parts, *["it is the tyre of the other side (--side)"] * mirrored])
    return f"it does not follow {case.tyre.axes} axes"
