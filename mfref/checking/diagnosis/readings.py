"""Several wrong units and signs hide each other, so every combination of them is tried at once."""

import itertools

import numpy as np

from mfref.checking.diagnosis.case import Case, Sample, spread
from mfref.checking.diagnosis.catalogue import Catalogue
from mfref.checking.diagnosis.conventions import KINDS
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.graph import result
from mfref.checking.diagnosis.trees import Node

_ROWS = 24
_PRICE = 0.08
_JOINT = ("Fz", "kappa", "alpha", "gamma")


def best_reading(case: Case, catalogue: Catalogue) -> list[Fault]:
    """The units and signs of inputs and outputs under which the reference comes nearest."""
    plain, own = Account(case.reference), case.set_of == 0
    rows = spread(np.any([*case.usable.values()], axis=0) & own, _ROWS)
    sample = Sample(case, dict.fromkeys(case.outputs, rows), fed=False)
    values = sample.values(plain)

    def choices(name: str) -> list[tuple[Fault, ...]]:
        faults = [fault for fault in catalogue.of_symbol(case.reference, name) if fault.kind in KINDS]
        signs, units = (
            [(), *((each,) for each in faults if (each.kind == "axes") == wanted)] for wanted in (True, False)
        )
        return [unit + sign for unit, sign in itertools.product(units, signs)]

    def factor(name: str, faults: tuple[Fault, ...]) -> float:
        tree = case.reference.trees[name]
        ones = values.changed({name: Node("number", value=1.0)})
        return float(np.prod([ones.of(each.changes[name][tree].replaced({tree: ones.trees[name]})) for each in faults]))

    options = {name: choices(name) for name in _JOINT if name in case.inputs}
    held, total = {}, np.zeros([len(each) for each in options.values()])
    for axis, (name, each) in enumerate(options.items()):
        shape = [-1 if other == axis else 1 for other in range(len(options))]
        held[name] = np.reshape([factor(name, faults) for faults in each], [*shape, 1]) * values[name]
        total += _PRICE * np.reshape([sum(fault.cost for fault in faults) for faults in each], shape)
    tried, picks = values.changed(held=held), {}
    for name in case.outputs:
        usable, each = case.usable[name][rows], choices(result(name))
        observed, tolerance = case.observed[name][rows][usable], case.tolerance[name][rows][usable]
        predicted = (tried[name] * np.ones(rows.sum()))[..., usable]
        losses = [
            np.log(
                np.fmin(np.maximum(abs(predicted * factor(result(name), faults) - observed) / tolerance, 1), 1e15)
            ).sum(axis=-1)
            / max(usable.sum(), 1)
            + _PRICE * sum(fault.cost for fault in faults)
            for faults in each
        ]
        total += np.min(losses, axis=0)
        picks[name] = each, np.broadcast_to(np.argmin(losses, axis=0), total.shape)
    best = np.unravel_index(np.argmin(total), total.shape)
    inputs = [each[index] for each, index in zip(options.values(), best, strict=True)]
    return [fault for faults in (*inputs, *(each[pick[best]] for each, pick in picks.values())) for fault in faults]
