"""How a candidate seems to take its inputs and give its outputs, and how to say so."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfref.checking.comparison import Comparison
from mfref.checking.diagnosis.case import Case, cured, relative_errors
from mfref.checking.diagnosis.slips import INPUT_SLIPS, Slip
from mfref.checking.diagnosis.wording import listed, match, per_cent
from mfref.checking.evidence import Evidence
from mfref.checking.points import Points
from mfref.checking.report import Finding
from mfref.models.axes import AXES, MIRROR, sign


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
        sizes, source = case.whole.evidence.si_factors, dict(zip(self.swapped, self.swapped[::-1], strict=True))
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
        read = Evidence(
            self.taken(evidence.inputs, case), outputs, strict, lenient, evidence.allowed, evidence.si_factors
        )
        return Case(Comparison(case.tyre, read), certain=case.certain)


def findings_of(reading: Reading, before: Case, after: Case) -> list[Finding]:
    """One finding for each unit, and one for all the signs."""
    errors = dict(zip(after.outputs, relative_errors(after), strict=True))
    mended = cured(before, after) or before.failing
    left = f" to {per_cent(max(map(errors.__getitem__, mended)))}" if set(mended) & set(after.failing) else ""
    lead = match(mended) + left
    findings = []
    for name, slip in reading.inputs.items():
        if not slip.factor:
            findings.append(Finding("input-ignored", (name,), f"{lead} if {name} is ignored: it has no effect."))
        elif slip.why:
            findings.append(Finding(INPUT_SLIPS[name][0], (name,), f"{lead} if {name} is {_scaled(slip)}: {slip.why}."))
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
        signs = ("the signs of {} are" if len(flipped) > 1 else "the sign of {} is").format(listed(flipped))
        findings.append(
            Finding("axes", tuple(flipped), f"{lead} if {signs} reversed: {_system(set(flipped), before)}.")
        )
    return findings


def _scaled(slip: Slip) -> str:
    size = abs(slip.factor)
    return f"multiplied by {size:.4g}" if size > 1 else f"divided by {1 / size:.4g}"


def _system(flipped: set[str], case: Case) -> str:
    present = [*(name for name, values in case.inputs.items() if np.any(values)), *case.outputs]
    other_side = "right" if (case.tyre.side or case.tyre.parameters.side or "left") == "left" else "left"
    for mirrored, axes in itertools.product((False, True), AXES):
        turn = AXES[axes] ^ AXES[case.tyre.axes] ^ (MIRROR if mirrored else frozenset())
        for ignored in ((), ("Fz",), ("My",), ("Fz", "My")):  # codes differ on these two
            if {name for name in present if name not in ignored and sign(name, turn) < 0} == flipped:
                parts = [f"it uses {axes} axes (--axes {axes})"] * (axes != case.tyre.axes)
                return listed([*parts, *[f"it is the tyre of the other side (--side {other_side})"] * mirrored])
    return f"it does not follow {case.tyre.axes} axes"
