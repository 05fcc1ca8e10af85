"""Every fault that is worth trying in a reference: conventions, coefficients, variants and edits."""

import math
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from mfref.checking.diagnosis import conventions
from mfref.checking.diagnosis.edits import FACTORS, FITTED, NUDGE, Editor, friction_limits
from mfref.checking.diagnosis.evaluation import Evaluation
from mfref.checking.diagnosis.faults import Account, Fault, single_variants, unknown
from mfref.checking.diagnosis.graph import Graph, result
from mfref.checking.diagnosis.trees import Node, negated, number, product, upstream
from mfref.errors import MfrefError
from mfref.models import version_named
from mfref.models.axes import AXES, MIRROR, sign
from mfref.models.common import INPUTS
from mfref.models.version import Variant
from mfref.parameters import ParameterSet, Value
from mfref.symbolic import Coefficient
from mfref.tyre.setup import Setup
from mfref.units.text import si_factor

_FAMILIES = (("bakker1987", "pac89", "pac94"), ("mf52", "mf61", "mf62"))
# A fit from the right value does not always reach one that is far from it, or beyond a cliff such as E = 1.
_FAR_STARTS = (-3.0, -0.4, 0.12, 0.35, 0.75, 1.3, 3.0)


class Catalogue:
    """`given` holds a sample of the points, and `sizes` the candidate's units."""

    def __init__(self, reference: Graph, given: Mapping[str, np.ndarray], sizes: dict[str, float]) -> None:
        self.reference, self._given, self._sizes = reference, given, sizes
        self._of_tree: dict[tuple[str, Node], list[Fault]] = {}

    def faults(self, account: Account, outputs: Iterable[str]) -> list[Fault]:
        """Those that can reach these outputs."""
        reached = upstream(account.trees, map(result, outputs))
        local = [fault for name in reached for fault in self.of_symbol(account.graph, name)]
        return [*local, *self.wide, *(fault for fault in self._partial_variants if fault.term in reached)]

    def turns(self, output: str) -> list[tuple[Fault, ...]]:
        """The signs that other axes and the other side reverse together. They nearly cancel each other."""
        graph, own = self.reference, AXES[self.reference.tyre.axes]
        symbols = {name: name for name in graph.given if name in INPUTS and name != "Fz"} | {output: result(output)}
        turns = (turned ^ own ^ side for turned in AXES.values() for side in (frozenset(), MIRROR))
        flipped = ([symbol for name, symbol in symbols.items() if sign(name, turn) < 0] for turn in turns)
        found = (
            tuple(x for name in names for x in self.of_symbol(graph, name) if x.kind == "axes") for names in flipped
        )
        return [signs for signs in dict.fromkeys(found) if len(signs) > 1]

    def undoing(self, varied: Account, plain: Account) -> Iterator[Fault]:
        """The edits by which one equation goes on using what a variant has replaced."""
        old = {name: tree for name, tree in plain.graph.trees.items() if varied.graph.trees.get(name) is not tree}
        for name, tree in varied.graph.trees.items():
            for hook in (hook for hook in old if hook in tree.uses and not old[hook].args):
                places = {part: old[hook] for part in tree.parts() if part.op == "symbol" and part.value == hook}
                yield Fault("equation", 1.4, {name: places}, "the variant is not followed here")

    def of_symbol(self, graph: Graph, name: str) -> list[Fault]:
        if (key := (name, graph.trees[name])) not in self._of_tree:
            self._of_tree[key] = list(self._made(graph, name))
        return self._of_tree[key]

    def _made(self, graph: Graph, name: str) -> Iterable[Fault]:
        values = Evaluation(graph.trees, self._given, {})
        if name not in graph.symbols:
            return conventions.of_output(graph, graph.trees[name].value)
        if name in INPUTS:
            largest = float(np.max(abs(values[name])))
            return conventions.of_input(graph, name, largest) if name in graph.given and largest else ()
        if isinstance(key := graph.symbols[name], Coefficient):
            return _of_coefficient(graph, key, float(np.mean(values[name])))
        return Editor(graph, name, values).faults()

    @cached_property
    def variants(self) -> list[Fault]:
        """Each single departure, turned on or off."""
        tyre = self.reference.tyre
        own = single_variants(tyre)
        return [
            Fault("variant", 1.0 if name not in own else 1.3, switches=frozenset([name]))
            for name, variant in tyre.version.catalogue.items()
            if not variant.parts and not (name in own and name in tyre.version.methods)
        ]

    @cached_property
    def wholes(self) -> dict[Variant, list[Fault]]:
        """The single departures of each variant that is made of them, the smallest first."""
        version, own = self.reference.version, {min(fault.switches): fault for fault in self.variants}
        in_force = (version.in_force([each.name]) for each in version.catalogue.values() if each.parts)
        return {each[-1]: [own[x.name] for x in each if x.name in own] for each in sorted(in_force, key=len)}

    @cached_property
    def wide(self) -> list[Fault]:
        """Those that change more than one symbol."""
        graph = self.reference
        others = [Fault("variant", 2.0, tyre=other) for other in _other_readings(graph.tyre)]
        mixed_up = [*conventions.exchanges(graph, self._sizes), *conventions.of_one_curve(graph)]
        return [*self.variants, *others, *friction_limits(graph), *mixed_up]

    @cached_property
    def _partial_variants(self) -> list[Fault]:
        """Authors follow a source in one equation and not in the next."""
        trees, found = self.reference.trees, []
        for fault in self.variants:
            others = Account(self.reference, [fault]).trees
            changed = [name for name, tree in trees.items() if others.get(name, tree) is not tree]
            if 1 < len(changed) <= 3 and others.keys() == trees.keys():
                why = f"the variant {min(fault.switches)} is followed in this equation alone"
                found += [Fault("equation", 1.3, {name: {trees[name]: others[name]}}, why) for name in changed]
        return found


def _of_coefficient(graph: Graph, key: Coefficient, value: float) -> Iterator[Fault]:
    tree, size = graph.trees[key.name], si_factor(graph.unit_of(key), key.si)
    # A size, a scaling factor, or a key that the file lacks, is seldom the number that was mistyped.
    # But a scaling factor is the plainest way to say that a whole term is scaled, even if the file lacks it.
    is_usual_scaling = key in graph.version.scaling_factors and key.name not in graph.version.foreign
    is_absent = key.name in graph.tyre.binding.filled and not is_usual_scaling
    unlikely = 0.1 * key.positive + 0.2 * (key.neutral == 1) + 0.4 * is_absent

    def fault(cost: float, new: Node, nudge: float = 0.0) -> Fault:
        return Fault("coefficient", cost, {key.name: {tree: new}}, "", nudge, size if new.op == "unknown" else 1.0)

    if not math.isfinite(value):
        return
    yield fault(1.0, number(key.neutral or 0.0))
    yield fault(1.3 + 2 * unlikely, negated(tree))
    yield from (fault(2.0 + unlikely, product(number(factor), tree)) for factor in FACTORS)
    yield fault(FITTED + unlikely, unknown(value), NUDGE * (abs(value) or 0.01 * size))
    if tree.op == "given":
        yield fault(FITTED + unlikely, product(unknown(1), tree), NUDGE)
    for start in _FAR_STARTS if value else ():
        yield fault(
            FITTED + unlikely + 0.01, product(unknown(start), tree) if tree.op == "given" else unknown(start * value)
        )


def _other_readings(tyre: Setup) -> Iterator[Setup]:
    """The set in each related version, and as each program reads it that has defaults of its own."""
    readings = [(sibling, tyre.requested_variants) for sibling in _siblings(tyre.parameters)]
    readers = [each.name for each in tyre.version.variants if each.defaults and each.name not in tyre.variants]
    readings += [(tyre.parameters, (name, *tyre.requested_variants)) for name in readers]
    for parameters, variants in readings:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield Setup(replace(parameters, variants=()), variants, tyre.axes, tyre.side)
        except MfrefError:  # the set lacks what those equations need, or the variants do not go with them
            continue


def _siblings(parameters: ParameterSet) -> Iterator[ParameterSet]:
    """The set's numbers, as its source prints them, under the same names in each related version."""
    for name in next((family for family in _FAMILIES if parameters.model in family), ()):
        if name != parameters.model:
            keys, values = version_named(name).keys, {}
            for key in filter(keys.__contains__, parameters.values):
                own = parameters.coefficient(key)
                values[key] = Value(parameters.in_si(key) / si_factor(own.unit, own.si), keys[key].unit)
            yield replace(parameters, model=name, values=values)
