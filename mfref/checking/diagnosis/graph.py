"""The reference as named trees, in the set's own axes: its inputs, coefficients, terms and results."""

import math
from collections.abc import Hashable, Iterable
from functools import cache, cached_property, lru_cache

from sympy import Expr

from mfref.checking.diagnosis.trees import (
    Node,
    again,
    from_sympy,
    number,
    shared,
    symbol,
    tidied,
    total,
    upstream,
    users,
)
from mfref.models.common import INPUTS
from mfref.models.mf.state import dpi
from mfref.models.version import Version
from mfref.symbolic import Again, Coefficient, Equation, Hook, Implicit, Named, as_written
from mfref.tyre.setup import Setup
from mfref.units.text import si_factor

_SOURCE_UNITS = {"Fz": "kN", "kappa": "%", "alpha": "deg", "gamma": "deg"}
# Code has p / NOMPRES for this, so a wrong dpi leaves it alone.
_PRESSURE_RATIO = total(number(1), symbol(dpi.name)).shape


def result(name: str) -> str:
    """The name of an output as it is handed back, where a unit or sign can be wrong without harm to other terms."""
    return f"returned {name}"


class Graph:
    """given: the inputs and coefficients whose values come with each point."""

    def __init__(self, tyre: Setup, variants: Iterable[str], given: Iterable[str], outputs: Iterable[str]) -> None:
        self.tyre, self.version, self.variants = tyre, tyre.version, tuple(variants)
        self.given, self.outputs = tuple(given), tuple(outputs)
        self.symbols: dict[str, Named] = {**self.version.coefficients, **INPUTS}
        self.trees: dict[str, Node] = {}
        self._kin: dict[str, set[str]] = {}
        for term, tree in _terms(self.version, self.variants).items():
            self.symbols[term.name], self.trees[term.name] = term, tree
        constants = tyre.constants(self.symbols[name] for name in self.given if name in self.symbols)
        self.trees |= {key.name: _leaf("number", key.name, value) for key, value in constants.items()}
        self.trees |= {name: _leaf("given", name, name) for name in self.given}
        ignored = self.version.ignored(self.variants)
        self.trees |= {key.name: _leaf("number", key.name, float(value)) for key, value in ignored.items()}
        self.trees |= {result(name): _leaf("symbol", result(name), name) for name in self.outputs}

    @cached_property
    def users(self) -> dict[str, set[str]]:
        return users(self.trees)

    def kin(self, name: str) -> set[str]:
        """What it is made from in a few steps, such as the pure force of a combined one."""
        if name not in self._kin:
            self._kin[name] = found = {name}
            for _ in range(3):
                found |= {used for each in found if each in self.trees for used in self.trees[each].uses}
        return self._kin[name]

    def is_coefficient(self, node: Node) -> bool:
        return node.op == "symbol" and isinstance(self.symbols.get(node.value), Coefficient)

    def unit_of(self, key: Coefficient) -> str:
        """The one in which the set states it."""
        stated = self.tyre.parameters.values.get(key.name)
        return stated.unit if stated else key.unit

    def size(self, node: Node) -> float:
        """In SI, the unit that a part has in code that takes the coefficients as their source prints them."""
        if not self.version.angles or (node.op not in ("symbol", "Mul", "Pow") and not node.args):
            return 1.0
        if node.op == "symbol":
            return self._size_of_symbol(node.value)
        sizes = [self.size(argument) for argument in node.args]
        if node.op == "Mul":
            return math.prod(sizes)
        if node.op == "Pow":
            return float(sizes[0] ** node.args[1].value) if node.args[1].op == "number" else 1.0
        if node.op in ("Add", "Min", "Max", "Abs", "nonzero", "again", "if_zero", "if_negative"):
            values = zip(node.args[::-1], sizes[::-1], strict=True)
            return next((size for part, size in values if part.op not in ("number", "unknown")), 1.0)
        return sizes[0] * node.value if node.op == "unit" else 1.0

    def _size_of_symbol(self, name: str) -> float:
        if name not in self._sizes:
            self._sizes[name] = self.size(self.trees[name]) if name in self.trees else 1.0
        return self._sizes[name]

    @cached_property
    def _sizes(self) -> dict[str, float]:
        keys = self.version.coefficients
        sizes = {name: si_factor(key.unit, key.si) for name, key in keys.items()}
        used = {name: unit for name, unit in _SOURCE_UNITS.items() if any(unit in key.unit for key in keys.values())}
        return sizes | {name: si_factor(unit, INPUTS[name].si) for name, unit in used.items()}


@lru_cache(maxsize=4096)
def _leaf(op: str, _owner: str, value: Hashable) -> Node:
    """The same node in every graph, so that what is computed or changed in one holds in the next."""
    return Node(op, value=value)


@lru_cache(maxsize=512)
def _terms(version: Version, variants: tuple[str, ...]) -> dict[Named, Node]:
    """Idle hooks are left out, but for those that a single departure puts to work."""
    trees = {term: _tree(version, equation) for term, equation in version.physics(variants).items()}
    idle: dict[str, Node] = {}
    terms = {term.name: term for term in trees}
    found: dict[Named, Node] = {}
    for name in upstream({name: trees[term] for name, term in terms.items()}, terms):
        term, tree = terms[name], trees[terms[name]]
        if ratios := [part.args[1] for part in tree.parts() if part.shape == _PRESSURE_RATIO]:
            tree = tree.replaced(dict.fromkeys(ratios, trees[dpi]))
        found[term] = tree = _without(term, tree, tuple((used, idle[used].shape) for used in tree.uses & idle.keys()))
        if isinstance(term, Hook) and not tree.args and term not in _switched(version):
            idle[name] = tree
    return {term: tree for term, tree in found.items() if term.name not in idle}


@cache
def _switched(version: Version) -> set[Named]:
    return {change.term for variant in version.catalogue.values() for part in variant.parts for change in part.changes}


@cache
def _without(term: Named, tree: Node, idle: tuple[tuple[str, tuple[str, Hashable]], ...]) -> Node:
    others = {name: Node(op, value=value) for name, (op, value) in idle}

    def visit(node: Node) -> Node:
        inner = node.with_args(tuple(map(visit, node.args)))
        return others.get(node.value, node) if node.op == "symbol" else inner

    return shared(tidied(visit(tree)), _nodes_of(term))


@cache
def _nodes_of(_term: Named) -> dict[Hashable, Node]:
    return {}


_TREES: dict[tuple[str, Named, Expr, str], Node] = {}


def _tree(version: Version, equation: Equation) -> Node:
    """The equation as it is written, inside the safeguards."""
    if (key := (version.name, equation.term, equation.written, equation.source)) not in _TREES:
        with as_written():
            frame = version.safeguarded(equation.with_expr(equation.written))
        tree = from_sympy(frame.written)
        if isinstance(equation, Again):
            tree = again(tree, **{held.name: float(value) for held, value in equation.at.items()})
        if isinstance(frame, Implicit):
            tree = Node("root", (tree, from_sympy(frame.start)), equation.term.name)
        _TREES[key] = tree
    return _TREES[key]
