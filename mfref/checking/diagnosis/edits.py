"""What can go wrong in typing one equation. Every edit comes from its own tree and its place in the graph."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from mfref.checking.diagnosis.evaluation import Evaluation
from mfref.checking.diagnosis.faults import Fault, unknown
from mfref.checking.diagnosis.graph import Graph
from mfref.checking.diagnosis.trees import (
    Node,
    again,
    call,
    clipped,
    is_number,
    negated,
    number,
    power,
    product,
    symbol,
    total,
    upstream,
)
from mfref.models.common import FORCES, INPUTS
from mfref.models.curves import CURVE_OF, CURVES, Gxa, Gyk, X, Y
from mfref.symbolic import Coefficient, Guard, Hook

FITTED = 3.5
"""The cost of a fault that comes with a number of its own."""
NUDGE = 1e-4
GUARD = "a guard against division by zero is added"
_MOVED = "a bracket is misplaced"
_SMOOTH = ("sin", "cos", "tan", "atan", "tanh")
_SIGNED = ("kappa", "alpha", "gamma")
_WITHOUT = {"gamma": "is taken at zero camber", "kappa": "is taken at kappa = 0", "alpha": "is taken at alpha = 0"}
# What wrong units, and a few typing errors, multiply a number by.
FACTORS = (10.0, 0.1, 1e3, 1e-3, 100.0, 0.01, 180 / math.pi, math.pi / 180, 2.0, 0.5)
# Most edits put one symbol for another. With one node for each, it is looked up once in a scan.
_shared_symbol = cache(symbol)


class Edit(NamedTuple):
    new: Node
    cost: float
    why: str = ""
    nudge: float = 0.0
    is_last_resort: bool = False


class Editor:
    """The edits of one term. `values` are the reference's, and give bounds and steps their size."""

    def __init__(self, graph: Graph, name: str, values: Evaluation) -> None:
        # Nobody types a symbol that is 0 or 1 throughout: they leave a part out.
        self.is_neutral = cache(lambda other: np.all(values[other] == 0) or np.all(values[other] == 1))
        self.graph, self.name, self.values, self.tree = graph, name, values, graph.trees[name]
        self.term, self.scaling = graph.symbols[name], set(graph.version.scaling_factors)
        self.exponents = {part.args[1] for part in self.tree.parts() if part.op == "Pow"}
        near = set(upstream(graph.trees, [*graph.outputs, *(term.name for term in FORCES)]))
        near |= {curve.output.name for curve in CURVES}
        self.strangers = [
            other
            for other in graph.trees
            if other in near and other not in graph.users[name] and other in graph.symbols
        ]

    def faults(self) -> Iterator[Fault]:
        if isinstance(self.term, Guard):
            yield from self._faults([self.tree], self._guards(), GUARD)
            return
        alike: dict[object, list[Node]] = {}
        for part in self._editable(self.tree):
            alike.setdefault(part.shape, []).append(part)
        for parts in alike.values():
            for part in parts:
                yield from self._faults([part], self._edits(part))
            if len(parts) > 1:  # code computes it once
                yield from self._faults(parts, [*self._edits(parts[0]), *self._clamps(parts[0])])
                for within, dearest in self._within_one_part(parts).items():
                    edits = (x._replace(cost=x.cost + 0.4) for x in self._edits(parts[0]) if x.cost < dearest)
                    yield from self._faults(within, edits)
        for function in (part for part in self._editable(self.tree) if part.op in ("sin", "cos")):
            yield from self._faults(function.args, self._clamps(*function.args)) if function.args[0].args else ()
        yield from self._faults([self.tree], self._of_the_whole())
        keys = [parts for parts in alike.values() if self.graph.is_coefficient(parts[0])]
        for first, second in itertools.combinations(keys, 2):
            if _related(first[0].value, second[0].value):
                places = {
                    old: self._in_units_of(old, symbol(others[0].value))
                    for olds, others in ((first, second), (second, first))
                    for old in olds
                }
                yield Fault("coefficient", 1.8, {self.name: places}, "change places")

    def _within_one_part(self, parts: Sequence[Node]) -> dict[tuple[Node, ...], float]:
        """One of two calls of the formula may be wrong in any way, and one bracket in ways that cost less than 2."""
        found = {
            tuple(part for part in parts if part in node.inside): dearest
            for op, dearest in (("Add", 2.0), ("sin", math.inf), ("cos", math.inf))
            for node in self.tree.parts()
            if node.op == op
        }
        return {within: dearest for within, dearest in found.items() if 1 < len(within) < len(parts)}

    def _faults(self, places: Sequence[Node], edits: Iterable[Edit], why: str = "") -> Iterator[Fault]:
        # Where a part stands several times, people more often get all of them wrong than one.
        for new, cost, own_why, nudge, is_last_resort in edits:
            changes = {self.name: dict.fromkeys(places, new)}
            yield Fault(
                "equation",
                cost - 0.05 * (len(places) > 1) + 0.3 * isinstance(self.term, Hook),
                changes,
                own_why or why,
                nudge,
                is_last_resort=is_last_resort,
            )

    def _editable(self, node: Node) -> Iterator[Node]:
        if node.op not in ("nonzero", "if_zero") and not is_number(node, -1):
            yield node
        inner = {"if_zero": node.args[-1:], "if_negative": node.args[:1], "again": (), "root": ()}
        for argument in inner.get(node.op, node.args):
            yield from self._editable(argument)

    def _in_units_of(self, part: Node, new: Node) -> Node:
        """Code for the older forms works in kN, degrees and per cent, and so mixes up numbers in those units."""
        ratio = self.graph.size(part) / self.graph.size(new)
        return new if math.isclose(ratio, 1) else Node("unit", (new,), ratio)

    def _size(self, part: Node) -> float:
        return float(np.max(abs(np.nan_to_num(self.values.of(part), posinf=0, neginf=0)))) or self.graph.size(part)

    def _guards(self) -> Iterator[Edit]:
        yield from (Edit(number(value), 1.2) for value in (0.1, -0.1, 0.01, 1e-3, 1.0) if self.term.si != "1")
        yield Edit(unknown(self.tree.value), FITTED + 0.7, nudge=1e-3)

    def _edits(self, part: Node) -> Iterator[Edit]:
        def typed(new: Node, cost: float, why: str = "") -> Edit:
            return Edit(self._in_units_of(part, new), cost, why)

        key = self.graph.symbols[part.value] if self.graph.is_coefficient(part) else None
        scales = getattr(key, "neutral", None) == 1
        yield Edit(negated(part), 1.5 + 0.1 * bool(part.args) + scales, "a sign is reversed")
        yield Edit(number(0), 1.4 + 0.1 * bool(part.args) + (scales or part in self.exponents), "a part is left out")
        yield typed(number(1), 1.1 if scales else 1.7, "a factor is left out")
        yield Edit(product(unknown(1), part), FITTED + 0.3 + 0.2 * scales, nudge=NUDGE)
        if part.op == "number":
            yield from (Edit(number(part.value + step), 1.9) for step in (-1, 1))
            return
        if part.op == "Pow" and is_number(part.args[1], -1) and not self.graph.is_coefficient(part.args[0]):
            guarded = power(total(part.args[0], unknown(0)), -1)
            yield Edit(guarded, FITTED + 0.4, GUARD, 1e-3 * NUDGE * self._size(part.args[0]))
        yield from (typed(power(part, exponent), 1.9, "a power is wrong") for exponent in (2, -1))
        if part.op == "symbol" or part is self.tree:
            yield from (Edit(product(number(factor), part), 2.6) for factor in FACTORS)
        if part.op == "symbol":
            others = self._mistaken_for(part.value)
            yield from (typed(_shared_symbol(other), cost) for other, cost in others if not self.is_neutral(other))
        if key:
            by = ("dfz", "Fz", "gamma") if part.value in self.graph.given or self.values[part.value] else ()
            yield from (typed(product(symbol(other), part), 2.4) for other in by if other in self.graph.trees)
            if by and self.graph.version.angles and "Fz" in self.tree.uses:  # code multiplies a polynomial out
                loads = (power(symbol("Fz"), exponent) for exponent in (-1, -2, -3, -4, 2))
                yield from (typed(product(part, load), 2.3, "a power of the load is wrong") for load in loads)
            if key.one_sided:
                signs = (name for name in _SIGNED if name in self.graph.given)
                yield from (Edit(product(call("sgn", symbol(name)), part), 2.3) for name in signs)
            return
        yield Edit(call("Abs", part), 1.7 if part.op == "symbol" else 2.2, "a sign is lost")
        if part.op == "symbol":
            yield from self._of_a_symbol(part)
        if part.op in ("symbol", "Add") or part is self.tree:
            yield Edit(total(part, unknown(0)), FITTED + 0.6, nudge=NUDGE * self._size(part))
            yield from self._evaluated_again(part)
        yield from (typed(new, cost, why) for new, cost, why, *_ in self._restructured(part))

    def _mistaken_for(self, name: str) -> Iterator[tuple[str, float]]:
        """The symbols that could be typed in its place."""
        own, trees = self.graph.symbols[name], self.graph.trees
        if isinstance(own, Coefficient):
            for other, key in self.graph.version.coefficients.items():
                if other != name and other in trees and (other in self.strangers or other in self.tree.uses):
                    if {key, own} <= self.scaling or _related(name, other):
                        yield other, 1.9
                    elif other in self.tree.uses:
                        yield other, 2.3
        for other in self.strangers:
            stranger = self.graph.symbols[other]
            if other == name or isinstance(stranger, Guard):
                continue
            is_kin = other in self.graph.kin(name) or name in self.graph.kin(other)
            if stranger.si == own.si and is_kin:
                yield other, 1.4
            elif isinstance(own, Coefficient) or isinstance(stranger, Coefficient):
                if stranger.si == own.si != "1" or (own.si == stranger.si and other in self.tree.uses):
                    yield other, 2.2
                elif other in self.tree.uses:
                    yield other, 2.6
            elif stranger.si == own.si or other in self.tree.uses or other in INPUTS or _related(name, other):
                is_odd = stranger.si != own.si or isinstance(stranger, Hook)  # most code has no variable for a hook
                yield other, 2.3 - 0.4 * _related(name, other) + 0.1 * is_odd

    def _of_a_symbol(self, part: Node) -> Iterator[Edit]:
        if self.graph.symbols[part.value].si in ("rad", "1"):
            yield from (Edit(call(function, part), 1.8) for function in ("sin", "tan", "atan"))
        yield Edit(self._in_units_of(part, call("sgn", part)), 2.4)
        names = {part.value, self.graph.trees.get(part.value, part).value}  # it may be another name for an input
        if part is not self.tree and names.intersection(INPUTS, self.graph.given).difference(_SIGNED):
            fixed = map(unknown, self._size(part) * np.array([0.05, 0.2, 0.35, 0.5, 0.7]))
            yield from (Edit(each, FITTED + 0.5, "a fixed number stands for an input") for each in fixed)
        for name in sorted(self.graph.kin(part.value) & self.graph.version.coefficients.keys()):
            if self.graph.version.coefficients[name].neutral == 1:
                yield Edit(product(part, symbol(name)), 1.9, "a scaling factor is applied twice")
        if part.value in CURVE_OF and self.name not in CURVE_OF:  # a second copy of the force's code may lack a part
            for name in upstream(self.graph.trees, [part.value]):
                if (neutral := getattr(self.graph.symbols[name], "neutral", None)) is not None:
                    yield Edit(
                        again(part, **{name: neutral}),
                        3.2,
                        f"{part.value} is computed again, without {name}",
                        is_last_resort=True,
                    )

    def _evaluated_again(self, part: Node) -> Iterator[Edit]:
        terms = [name for name in part.uses if name in self.graph.trees and self.graph.trees[name].args]
        reached = upstream(self.graph.trees, terms)
        for name in (name for name in _WITHOUT if name in reached and name in self.graph.given):
            yield Edit(again(part, **{name: 0.0}), 1.6 if name == "gamma" else 2.2, f"a part {_WITHOUT[name]}")

    def _clamps(self, part: Node) -> Iterator[Edit]:
        if part.op == "number" or self.graph.is_coefficient(part) or not np.ndim(values := self.values.of(part)):
            return
        for share in (0.25, 0.45, 0.6, 0.75, 0.87, 0.96):
            why, finite = "a value is clamped", np.nan_to_num(values)
            yield Edit(clipped(part, unknown(np.quantile(abs(finite), share))), FITTED, why)
            yield Edit(call("Min", part, unknown(np.quantile(finite, share))), FITTED, why)
            yield Edit(call("Max", part, unknown(np.quantile(finite, 1 - share))), FITTED, why)

    def _of_the_whole(self) -> Iterator[Edit]:
        tree, trees = self.tree, self.graph.trees
        if not tree.args:
            return
        yield from self._clamps(tree)
        yield Edit(call("Min", tree, self._in_units_of(tree, number(1))), 2.0, "a value is capped")
        for other in self.strangers:
            stranger, factor = self.graph.symbols[other], symbol(other)
            if isinstance(stranger, Coefficient) and stranger not in self.scaling:
                continue
            if isinstance(stranger, Coefficient) or other in INPUTS or (stranger.si == "1" and trees[other].args):
                cost = 1.6 if other in self.graph.kin(self.name) and isinstance(stranger, Coefficient) else 2.3
                for new, more in ((factor, 0.0), (power(factor, -1), 0.4)):
                    yield Edit(self._in_units_of(tree, product(tree, new)), cost + more, "there is a factor too many")
            if stranger.si == self.term.si != "1" and other not in INPUTS:
                yield Edit(self._in_units_of(tree, factor), 2.2)
                yield from (
                    Edit(total(tree, new), 2.6, "there is a part too many") for new in (factor, negated(factor))
                )
        for name in _SIGNED if self.term.si != "1" else ():
            if name in self.graph.given:
                yield Edit(product(tree, call("sgn", symbol(name))), 2.4)
                yield from [Edit(product(tree, call("cos", symbol(name))), 2.2)] * (name != "kappa")
        if curve := CURVE_OF.get(self.name):
            yield from self._of_a_force(curve.output.name, curve.slip.name, curve.other_slip.name)

    def _of_a_force(self, pure: str, slip: str, other_slip: str) -> Iterator[Edit]:
        tree, trees = self.tree, self.graph.trees
        if self.name == pure:
            mirrored = again(tree, **{slip: call("Abs", symbol(slip))})
            halves = call("if_negative", symbol(slip), negated(mirrored), mirrored)
            yield Edit(halves, 2.2, "only the positive half of the curve is used")
            return
        if pure in trees and other_slip in self.graph.given:
            branch = call("if_zero", symbol(other_slip), symbol(pure), tree)
            yield Edit(branch, 1.8, f"the pure-slip equation is used where {other_slip} is 0")
        forces = [symbol(curve.combined.name) for curve in (X, Y) if curve.combined.name in self.strangers]
        for pair in itertools.combinations(forces, 2) if self.term.si != "N" else ():
            coupling = product(*pair)
            nudge = NUDGE * self._size(tree) / self._size(coupling)
            yield Edit(total(tree, product(unknown(0), coupling)), FITTED, "one force deflects the other's arm", nudge)

    def _restructured(self, part: Node) -> Iterator[Edit]:
        """A function left out, exchanged or repeated; one operator for another; a bracket in the wrong place."""
        op, args = part.op, part.args
        if op in ("sgn", "if_negative"):
            for name in (*(name for name in _SIGNED if name in self.graph.given), None):
                x = symbol(name) if name else args[0]
                yield Edit(
                    call("sgn", x) if name or op != "sgn" else call("if_negative", x, *map(number, (-1, 1))), 1.6
                )
        if op in ("sgn", "if_negative", "Abs"):
            yield from self._smoothed(args[0], is_size=op == "Abs")
        if op in ("Min", "Max"):
            yield from (Edit(argument, 1.5, "a limit is left out") for argument in args)
        elif len(args) == 1 and op != "again":
            yield Edit(args[0], 1.6, f"{op.lower()} is left out")
            yield from (Edit(call(other, *args), 2.0) for other in _SMOOTH if other != op)
            yield from [Edit(clipped(args[0], number(1)), 2.4, "a clamp stands for the sine")] * (op == "sin")
            yield from [Edit(call("Pow", number(2), *args), 2.4)] * (op == "exp")
            for one, rest in _each_with_rest(args[0]) if args[0].op == "Mul" and op in _SMOOTH else ():
                yield Edit(product(call(op, self._in_units_of(number(1), product(*rest))), one), 2.2, _MOVED)
            if args[0].op == "Pow":
                yield Edit(call("Pow", call(op, args[0].args[0]), args[0].args[1]), 1.6, "a power is misplaced")
        if op == "Pow":
            yield Edit(args[0], 1.7, "a power is wrong")
            yield from [Edit(call("Abs", args[0]), 1.8, "a size stands for a square")] * is_number(args[1], 2)
            yield from [Edit(args[1], 2.6, "a power has lost its base")] * (not is_number(args[1], -1))
            if args[0].op == "Mul":
                for one, rest in _each_with_rest(args[0]):
                    yield Edit(product(*rest, call(op, one, args[1])), 2.0, "a bracket is missing")
                    yield Edit(product(call(op, product(*rest), args[1]), one), 2.0, "a bracket is missing")
        if op in ("Add", "Mul"):
            yield from self._regrouped(part)

    def _smoothed(self, x: Node, *, is_size: bool) -> Iterator[Edit]:
        """As code for optimal control has a sign or an absolute value."""
        why = "a corner is rounded" if is_size else "a sign is smoothed"
        for steepness in (10, 100, 1000):
            root = power(total(power(x, 2), power(unknown(1 / steepness), 2)), 0.5)
            yield Edit(root if is_size else product(x, power(root, -1)), FITTED - 0.3, why)
            for factor, cost in ((number(steepness), 2.2), (unknown(0.4 * steepness), FITTED - 0.3)):
                yield Edit(product(*[x] * is_size, call("tanh", product(factor, x))), cost, why)

    def _regrouped(self, part: Node) -> Iterator[Edit]:
        def added(first: Node, *rest: Node) -> Node:
            return total(first, *(self._in_units_of(first, other) for other in rest))

        def inside(function: Node, argument: Node) -> Node:
            return call(function.op, self._in_units_of(number(1), argument))

        for count in range(2, len(part.args)):  # a run of parts that the code groups
            for run, rest in ((part.args[:count], part.args[count:]), (part.args[-count:], part.args[:-count])):
                yield Edit(Node(part.op, rest), 2.2, "a part is left out")
                if part.op == "Add":
                    yield Edit(total(*rest, negated(total(*run))), 2.2, "a sign is reversed")
        if part.op == "Mul" and 0 < len(varying := [each for each in part.args if each.uses]) < len(part.args) - 1:
            yield Edit(product(*varying), 1.8, "a constant factor is left out")
        for one, others in _each_with_rest(part):
            if part.op == "Mul":
                yield Edit(added(product(*others), one), 2.5)
                if one.op == "Pow" and is_number(one.args[1], -1):
                    yield Edit(one.args[0], 2.4, "a quotient has lost its first part")
                for addend, rest in _each_with_rest(one) if one.op == "Add" else ():
                    yield Edit(added(product(*others, total(*rest)), addend), 2.1, _MOVED)
                    yield Edit(added(product(*others, addend), *rest), 2.1, _MOVED)
                if one.op in _SMOOTH:
                    yield Edit(product(*others, inside(one, part)), 2.3, "a step is repeated")
                    for factor, rest in _each_with_rest(Node("Mul", others)):
                        yield Edit(product(*rest, inside(one, product(*one.args, factor))), 2.2, _MOVED)
                    for addend, rest in _each_with_rest(one.args[0]) if one.args[0].op == "Add" else ():
                        yield Edit(added(product(*others, call(one.op, addend)), *rest), 2.1, _MOVED)
                        yield Edit(product(*others, added(call(one.op, addend), *rest)), 2.1, _MOVED)
                continue
            yield Edit(product(one, total(*others)), 2.5)
            if one.op == "Mul" and is_number(one.args[0], -1):
                yield Edit(product(*one.args[1:]), 2.0, "a difference has lost its first part")
            for factor, rest in _each_with_rest(one) if one.op == "Mul" else ():
                yield Edit(product(factor, added(product(*rest), *others)), 2.1, _MOVED)
                if factor.op in _SMOOTH:
                    yield Edit(product(*rest, inside(factor, added(*factor.args, *others))), 2.0, _MOVED)


def friction_limits(graph: Graph) -> Iterator[Fault]:
    """The resultant of the pure forces is clipped to a circle or an ellipse."""
    if not {X.output.name, Y.output.name} <= graph.trees.keys():
        return
    one_peak = [(symbol(curve.D.name),) * 2 for curve in (X, Y)]
    load = [(product(unknown(1), symbol("Fz")),) * 2] * ("Fz" in graph.trees)
    reached = upstream(graph.trees, [X.combined.name, Y.combined.name])
    for peaks in (*one_peak, (symbol(X.D.name), symbol(Y.D.name)), *load):
        used = [product(symbol(curve.output.name), power(peak, -1)) for curve, peak in zip((X, Y), peaks, strict=True)]
        resultant = power(total(*(power(each, 2) for each in used)), 0.5)
        share = power(call("Max", number(1), call("if_zero", product(*peaks), number(0), resultant)), -1)
        changes: dict[str, Mapping[Node, Node]] = {}
        for weight, curve in ((Gxa, X), (Gyk, Y)):
            name = weight.name if weight.name in reached else curve.combined.name
            changes[name] = {graph.trees[name]: product(graph.trees[name], share)}
        shape = "circle" if peaks[0] is peaks[1] else "ellipse"
        cost = FITTED if peaks in load else 2.0
        why = f"The resultant force is clipped to a friction {shape}"
        yield Fault("equation", cost, changes, why, terms=(*changes, X.combined.name, Y.combined.name))


def _related(name: str, other: str) -> bool:
    """Whether they differ in their number, or in one letter."""
    alike = len(name) == len(other) > 1 and sum(map(str.__ne__, name, other, strict=True)) == 1
    return alike or name.rstrip("0123456789") == other.rstrip("0123456789")


def _each_with_rest(part: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    return ((argument, part.args[:index] + part.args[index + 1 :]) for index, argument in enumerate(part.args))
