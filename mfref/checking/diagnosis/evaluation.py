"""The values of trees at some points. Whatever a change does not reach is taken from an earlier evaluation."""

import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mfref.checking.diagnosis.trees import ANYTHING, Node, users
from mfref.numeric.walking import FUNCTIONS

_ROOT_STEPS = 6
_ABSENT = np.float64(1.0)
_PENDING = np.float64(np.nan)
# Numpy squares much faster if the exponent is a plain float.
_FUNCTIONS = FUNCTIONS | {"Pow": lambda base, exponent: base ** (exponent if exponent.ndim else float(exponent))}


@dataclass
class _Users:
    trees: Mapping[str, Node]

    @cached_property
    def of(self) -> dict[Any, set[str]]:
        return users(self.trees)


class Evaluation:
    """Values may have further axes in front, one entry for each of many trials.

    given: the inputs and coefficients as the candidate got them.
    held: values that take the place of a symbol's tree, or of an unknown's start.
    """

    def __init__(self, trees: Mapping[str, Node], given: Mapping[str, Any], held: Mapping[Any, Any]) -> None:
        self.trees, self.given, self.held = trees, given, held
        self._symbols, self._nodes = dict(held), dict[Node, Any]()
        self._sources: list[tuple[Evaluation, set[Any]]] = []
        """Earlier evaluations, each with the symbols and unknowns that may differ from it."""
        self._first_users = _Users(trees)
        self._new: dict[str, Node] = {}
        """The trees that the first evaluation does not have."""
        self._within: frozenset[Hashable] = frozenset()
        """The conditions and roots that it is evaluated for."""
        self._repeats: dict[Any, Evaluation] = {}

    def changed(self, trees: Mapping[str, Node] | None = None, held: Mapping[Any, Any] | None = None) -> Evaluation:
        trees, held = trees or {}, held or {}
        other = Evaluation({**self.trees, **trees} if trees else self.trees, self.given, {**self.held, **held})
        other._first_users, other._new = self._first_users, {**self._new, **trees}
        other._sources = [(self, other._reached([*trees, *held]))]
        return other

    def _reached(self, changed: Iterable[Any]) -> set[Any]:
        """These symbols and unknowns, and all that depends on them."""
        users, found = self._first_users.of, {ANYTHING, *changed}
        found = found.union(*(users[name] for name in found & users.keys()))
        while new := [name for name, tree in self._new.items() if name not in found and found & tree.uses]:
            found = found.union(new, *(users.get(name, ()) for name in new))
        return found

    def __getitem__(self, name: Any) -> Any:
        if (value := self._symbols.get(name)) is None:
            self._symbols[name] = _PENDING  # two changes can make a circle between them
            value = self._symbols[name] = self._computed(name)
        return value

    def _computed(self, name: Any) -> Any:
        if isinstance(name, Node):
            return name.value
        for source, differing in self._sources:
            if name not in differing:
                return source[name]
        # A coefficient that the set lacks is multiplied by 0, or the check would have refused the output.
        return _ABSENT if (tree := self.trees.get(name)) is None else self.of(tree)

    def of(self, node: Node) -> Any:
        if (value := self._nodes.get(node)) is None:
            for source, differing in self._sources:
                if differing.isdisjoint(node.uses):
                    value = source.of(node)
                    break
            else:
                value = self.once(node, self.of)
            self._nodes[node] = value
        return value

    def once(self, node: Node, inner: Callable[[Node], Any]) -> Any:
        """The value of a node, from what `inner` gives for its arguments."""
        if function := _FUNCTIONS.get(node.op):
            return function(*map(inner, node.args))
        match node.op:
            case "symbol":
                return self[node.value]
            case "number":
                return node.constant
            case "given":
                return self.given[node.value]
            case "unknown":
                return self[node]
            case "unit":
                return inner(node.args[0]) * node.value
            case "again" if node.value in self._within:
                return inner(node.args[0])
            case "root" if node.value in self._within:  # a circle
                return _PENDING
            case "again":
                return self._repeat(node).of(node.args[0])
            case "root":
                return self._root(node)
        return node.value(self)

    def _repeat(self, node: Node) -> Evaluation:
        if (inner := self._repeats.get(node.value)) is None:
            inner = self._repeats[node.value] = self._inside(node, {key: self.of(x) for key, x in node.value})
            inner._sources += [
                (source._repeat(node), differing)
                for source, differing in self._sources
                if source._within == self._within and all(differing.isdisjoint(x.uses) for _, x in node.value)
            ]
        return inner

    def _inside(self, node: Node, held: Mapping[str, Any]) -> Evaluation:
        inner = self.changed(held=held)
        inner._within = self._within | {node.value}
        # Or they would refer to each other, and gigabytes of arrays would wait for the collector.
        inner._sources = [(weakref.proxy(source), differing) for source, differing in inner._sources]
        return inner

    def _root(self, node: Node) -> Any:
        """By secants, which need no derivative of a changed equation."""
        balance, x = node.args[0], self.of(node.args[1])
        before = x * (1 - 1e-4)
        off_before = self._inside(node, {node.value: before}).of(balance)
        for _ in range(_ROOT_STEPS):
            off = self._inside(node, {node.value: x}).of(balance)
            step = np.where(off == off_before, 0.0, off * (x - before) / (off - off_before))
            before, off_before, x = x, off, x - step
        return x
