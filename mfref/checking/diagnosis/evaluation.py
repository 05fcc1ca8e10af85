"""The values of trees at some points. Whatever a change does not reach is taken from an earlier evaluation."""

import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from mfref.checking.diagnosis.trees import Node
from mfref.numeric.operations import OPERATIONS

_ROOT_STEPS = 6
_ABSENT = np.float64(1.0)
_PENDING = np.float64(np.nan)
_FUNCTIONS: dict[str, Callable[..., Any]] = {name: operation.array for name, operation in OPERATIONS.items()} | {
    "Add": lambda first, *rest: sum(rest, first),
    "Mul": lambda first, *rest: math.prod(rest, start=first),
    "Pow": lambda base, exponent: base ** (exponent if exponent.ndim else float(exponent)),
    "nonzero": lambda x: np.where(x == 0, 1.0, x),
}


class Evaluation:
    """Values may have further axes in front, one entry for each of many trials.

    given: the inputs and coefficients as the candidate got them.
    held: values that take the place of a symbol's tree, or of an unknown's start.
    """

    def __init__(
        self,
        trees: Mapping[str, Node],
        given: Mapping[str, Any],
        held: Mapping[Any, Any],
        earlier: "Evaluation | None" = None,
    ) -> None:
        self.trees, self.given, self.held, self._earlier = trees, given, held, earlier
        self._symbols, self._nodes = dict(held), dict[Node, Any]()
        self._within: frozenset[Hashable] = frozenset()
        """The conditions and roots that it is evaluated for."""
        self._repeats: dict[Any, Evaluation] = {}

    def changed(self, trees: Mapping[str, Node] | None = None, held: Mapping[Any, Any] | None = None) -> "Evaluation":
        return Evaluation(
            {**self.trees, **trees} if trees else self.trees, self.given, {**self.held, **(held or {})}, self
        )

    def forget(self) -> None:
        """Frees its arrays now. It and its repeats refer to each other, so they would wait for the collector."""
        self._repeats.clear()

    def __getitem__(self, name: Any) -> Any:
        if (value := self._symbols.get(name)) is None:
            self._symbols[name] = _PENDING  # two changes can make a circle between them
            value = self._symbols[name] = self._computed(name)
        return value

    def _computed(self, name: Any) -> Any:
        if isinstance(name, Node):
            return name.value
        # A coefficient that the set lacks is multiplied by 0, or the check would have refused the output.
        if (tree := self.trees.get(name)) is None:
            return _ABSENT
        if tree.op == "number":
            return tree.constant
        earlier = self._earlier
        if (
            earlier
            and earlier.trees.get(name) is tree
            and name not in earlier.held
            and tree.op != "computed"
            and self._has_same(tree.uses, earlier)
        ):
            return earlier[name]
        return self.of(tree)

    def _has_same(self, names: frozenset[Any], other: "Evaluation") -> bool:
        for name in names:  # noqa: SIM110  # this loop is where a search spends its time
            if self[name] is not other[name]:
                return False
        return True

    def of(self, node: Node) -> Any:
        if (value := self._nodes.get(node)) is None:
            value = self._nodes[node] = self.once(node, self.of)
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
                if node.value not in self._repeats:
                    self._repeats[node.value] = self._inside(node, {key: self.of(x) for key, x in node.value})
                return self._repeats[node.value].of(node.args[0])
            case "root":
                return self._root(node)
        return node.value(self)

    def _inside(self, node: Node, held: Mapping[str, Any]) -> "Evaluation":
        inner = self.changed(held=held)
        inner._within = self._within | {node.value}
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
