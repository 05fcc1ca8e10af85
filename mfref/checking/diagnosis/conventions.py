"""The search for wrong units, axes or side, an ignored input, or arguments in another order: any of them at once."""

import itertools
import math

import numpy as np

from mfref.checking.diagnosis.case import Case, cured
from mfref.checking.diagnosis.readings import Reading
from mfref.checking.diagnosis.slips import Slip, input_choices, output_choices
from mfref.checking.evidence import predictor
from mfref.checking.points import Array

_SAMPLE = 48
_PENALTY = 0.08
_TWO_COMMON_SLIPS = 2.0
_SEARCHED_JOINTLY = ("Fz", "kappa", "alpha", "gamma")


def best_reading(whole: Case) -> Reading | None:
    """The reading that fits best, if that is not the plain one."""
    case = whole.only(whole.outputs, _SAMPLE)
    choices = {name: input_choices(case, name) for name in case.inputs}
    joint = [name for name in _SEARCHED_JOINTLY if name in choices]
    readings = [
        Reading(dict(zip(joint, slips, strict=True)), {})
        for slips in itertools.product(*(choices[name] for name in joint))
    ]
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
    # Among so many readings, a far-fetched one will match a few points by chance.
    return best if 0 < best.cost <= (math.inf if whole.supports(1) else _TWO_COMMON_SLIPS) else None


def _loss(reading: Reading, case: Case, outputs: list[str]) -> float:
    read = reading.applied(case).only(outputs)
    return float(read.loss(read.expected).sum())


def _best(case: Case, readings: list[Reading]) -> Reading:
    """The best of these readings of the inputs, with the best reading of each output."""
    taken = [reading.taken(case.inputs, case) for reading in readings]
    predict = predictor(case.tyre, case.outputs, case.inputs)
    predicted = predict({name: np.array([each[name] for each in taken]) for name in case.inputs}).swapaxes(0, 1)
    choices = [output_choices(case.tyre.symbol(name).si) for name in case.outputs]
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
