"""The mistakes of unit, sign and definition that people make with each input and output."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from mfref.checking.diagnosis.edits import FITTED
from mfref.checking.diagnosis.faults import Fault, unknown
from mfref.checking.diagnosis.graph import Graph, result
from mfref.checking.diagnosis.trees import Node, call, clipped, negated, number, power, product, total, upstream
from mfref.models.common import INPUTS
from mfref.models.curves import CURVES
from mfref.units.text import si_factor, si_unit

KINDS = ("angle-unit", "load-unit", "slip-unit", "speed-unit", "pressure-unit", "output-unit", "axes", "argument-order")


class WrongUnit(NamedTuple):
    """The candidate behaves as if the value were multiplied by `factor`."""

    factor: float
    why: str
    cost: float

    def __str__(self) -> str:
        how = f"multiplied by {self.factor:.4g}" if self.factor > 1 else f"divided by {1 / self.factor:.4g}"
        return f"{how}: {self.why}"


def _mixed(*pairs: tuple[str, str], cost: float = 1.0) -> list[WrongUnit]:
    both = [ordered for pair in pairs for ordered in (pair, pair[::-1])]
    return [
        WrongUnit(
            si_factor(wanted, si_unit(wanted)) / si_factor(given, si_unit(given)),
            f"a number in {given} is taken as {wanted}",
            cost,
        )
        for given, wanted in both
    ]


_ANGLES = [
    WrongUnit(math.pi / 180, "radians are reaching coefficients that are per degree, or are converted twice", 1),
    WrongUnit(180 / math.pi, "degrees are reaching coefficients that are per radian, or are converted twice", 1),
    WrongUnit(2 / math.pi, "the angle over 90 degrees is used as radians", 2),
]
_FORCES = [*_mixed(("N", "kN")), *_mixed(("N", "lbf"), ("N", "kgf"), cost=2)]
_INPUT_UNITS = {
    "Fz": ("load-unit", [*_FORCES, *(WrongUnit(0.981**way, "gravity is taken as 10 m/s^2", 2.5) for way in (1, -1))]),
    "kappa": (
        "slip-unit",
        [
            WrongUnit(0.01, "a ratio is reaching coefficients that are per per cent", 1),
            WrongUnit(100, "per cent is reaching coefficients that are per unit slip", 1),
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


def _scaled(name: str, kind: str, wrong: WrongUnit, graph: Graph, term: str) -> Fault:
    factor, tree = wrong.factor, graph.trees[term]
    return Fault(kind, wrong.cost, {term: {tree: product(number(factor), tree)}}, f"{name} is {wrong}")


def of_input(graph: Graph, name: str, largest: float) -> Iterator[Fault]:
    """`largest` is its greatest size among the points."""
    tree = graph.trees[name]

    def fault(kind: str, cost: float, new: Node, why: str = "") -> Fault:
        return Fault(kind, cost, {name: {tree: new}}, why)

    kind, units = _INPUT_UNITS[name]
    yield from (_scaled(name, kind, wrong, graph, name) for wrong in units)
    if name not in ("mu", "p", "Vx"):
        yield fault("axes", 1.2, negated(tree))
        yield fault("equation", 2.0, call("Abs", tree), "its sign is lost")
    if (default := graph.tyre.defaults.get(name)) is not None:
        yield fault("input-ignored", 1.2, number(default), f"{name} is ignored: it has no effect")
    for share in (0.3, 0.6, 0.9):
        yield fault("equation", FITTED - 0.2, clipped(tree, unknown(share * largest)), "it is clamped")
    if name == "kappa":
        rolling, over_wheel_speed = total(number(1), tree), "slip is defined over wheel speed, not over road speed"
        for speed, why in (
            (rolling, over_wheel_speed),
            (call("Abs", rolling), over_wheel_speed),
            (call("Max", number(1), rolling), "slip is defined over the greater of wheel speed and road speed"),
            (total(number(1), call("Abs", tree)), "slip is defined over wheel speed when driving, and mirrored"),
            (
                total(number(1), negated(tree)),
                "slip is defined over wheel speed, and is converted to slip over road speed",
            ),
        ):
            yield fault("equation", 1.5 + 0.1 * (speed.op == "Abs"), product(tree, power(speed, -1)), why)
    if INPUTS[name].si == "rad":
        yield from (fault("equation", 1.7, call(function, tree)) for function in ("tan", "sin", "atan"))


def of_one_curve(graph: Graph) -> Iterator[Fault]:
    """Code that has a function for each curve converts the inputs in each of them, and may be wrong in one."""
    curves = [curve.output.name for curve in CURVES if curve.output.name in graph.trees]
    reached = {curve: upstream(graph.trees, [curve]) for curve in curves}
    for curve, name in itertools.product(curves, ("Fz", "alpha", "gamma")):
        others = {term for other in curves if curve not in reached[other] for term in reached[other]}
        users = [term for term in reached[curve] if term not in others and name in graph.trees[term].uses]
        places = {
            term: [x for x in graph.trees[term].parts() if x.op == "symbol" and x.value == name] for term in users
        }
        kind, units = _INPUT_UNITS[name]
        for wrong in units if len(users) > 1 and name in graph.given else ():
            changes = {term: {x: product(number(wrong.factor), x) for x in parts} for term, parts in places.items()}
            why = f"In the equations of {curve} alone, {name} is {wrong}"
            yield Fault(kind, wrong.cost + 0.8, changes, why, terms=(name, curve, *users))


def of_output(graph: Graph, name: str) -> Iterator[Fault]:
    tree = graph.trees[term := result(name)]
    yield Fault("axes", 0.9, {term: {tree: negated(tree)}})
    for wrong in _mixed(*_OUTPUT_UNITS.get(graph.symbols[name].si, ()), cost=1.6):
        yield _scaled(name, "output-unit", wrong._replace(factor=1 / wrong.factor), graph, term)


def exchanges(graph: Graph, sizes: dict[str, float]) -> Iterator[Fault]:
    """Two arguments, or two results, in each other's place. `sizes` are the candidate's units, with the axes' signs."""
    inputs = [(name, name) for name in graph.given if name in INPUTS]
    for side in (inputs, [(name, result(name)) for name in graph.outputs]):
        for pair in itertools.combinations(side, 2):
            changes = {
                term: {graph.trees[term]: product(number(sizes[name] / sizes[other]), graph.trees[others_term])}
                for (name, term), (other, others_term) in (pair, pair[::-1])
            }
            yield Fault("argument-order", 1.5, changes, f"{pair[0][0]} and {pair[1][0]} change places")
