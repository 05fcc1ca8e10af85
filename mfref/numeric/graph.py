"""A graph of elementary operations in which constant factors are merged and nothing is computed twice."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mfref.numeric.operations import OPERATIONS


class Node:
    """An operation on nodes and numbers, or a leaf: an `argument`, or the `unknown` of a root."""

    __slots__ = ("index", "is_array", "operands", "operation")

    def __init__(self, operation: str, operands: tuple[Node | float, ...], is_array: bool, index: int) -> None:
        self.operation, self.operands, self.is_array, self.index = operation, operands, is_array, index


Operand = Node | float


class Value(NamedTuple):
    """scale * node, or the constant `scale`. Scales are carried along until they merge, which saves array passes."""

    scale: float
    node: Node | None = None


class Graph:
    def __init__(self) -> None:
        self._nodes: dict[tuple[object, ...], Node] = {}

    def leaf(self, kind: str, *, is_array: bool = False) -> Node:
        index = len(self._nodes)
        return self._nodes.setdefault((kind, index), Node(kind, (), is_array, index))

    def node(self, operation: str, *operands: Operand) -> Node:
        key = (operation, *operands)
        if key not in self._nodes:
            is_array = any(isinstance(operand, Node) and operand.is_array for operand in operands)
            self._nodes[key] = Node(operation, operands, is_array, len(self._nodes))
        return self._nodes[key]

    def operand(self, value: Value) -> Operand:
        """The value with its scale multiplied in."""
        if value.node is None:
            return value.scale
        return value.node if value.scale == 1 else self.node("multiply", value.node, value.scale)

    def apply(self, operation: str, *values: Value) -> Value:
        if all(value.node is None for value in values):
            return Value(float(OPERATIONS[operation].array(*(value.scale for value in values))))
        return Value(1.0, self.node(operation, *map(self.operand, values)))

    def scaled(self, scale: float, node: Node | None) -> Value:
        if node is None or scale == 0:
            return Value(scale)
        # An extreme scale could overflow on the way although the result would not.
        return Value(scale, node) if 1e-30 < abs(scale) < 1e30 else Value(1.0, self.node("multiply", node, scale))

    def add(self, values: Iterable[Value]) -> Value:
        scales: dict[Node | None, float] = {}
        for scale, node in map(self._multiplied_out, values):
            scales[node] = scales.get(node, 0.0) + scale
        constant = scales.pop(None, 0.0)
        nodes = _scalars_first(node for node, scale in scales.items() if node and scale)
        if not nodes:
            return Value(constant)
        # The commonest size becomes the sum's scale, so that the most terms go in as they are.
        sizes = [abs(scales[node]) for node in reversed(nodes)]
        size = max(sizes, key=sizes.count)
        common = next(scales[node] for node in nodes if abs(scales[node]) == size)
        total: Operand = constant / common
        for node in nodes:
            share = scales[node] / common
            if total == 0:
                total = self.operand(Value(share, node))
            else:
                total = self.node("add" if share > 0 else "subtract", total, self.operand(Value(abs(share), node)))
        assert isinstance(total, Node)
        return Value(common, total)

    def _multiplied_out(self, value: Value) -> Value:
        """A scaled node as the product that the graph already holds, if it does."""
        for sign in (1.0, -1.0):
            if node := self._nodes.get(("multiply", value.node, sign * value.scale)):
                return Value(sign, node)
        return value

    def multiply(self, above: list[Value], below: list[Value]) -> Value:
        if any(value == (0, None) for value in above):
            return Value(0.0)
        scale = float(np.divide(math.prod(value.scale for value in above), math.prod(value.scale for value in below)))
        product = self._product([value.node for value in above if value.node])
        divisors = [value.node for value in below if value.node]
        if scalar := self._product([node for node in divisors if not node.is_array and product and product.is_array]):
            product = self._product([*(value.node for value in above if value.node), self.node("divide", 1.0, scalar)])
            divisors = [node for node in divisors if node.is_array]
        if divisor := self._product(divisors):
            product = self.node("divide", product or 1.0, divisor)
        return self.scaled(scale, product)

    def _product(self, nodes: list[Node]) -> Node | None:
        product = None
        for node in _scalars_first(nodes):
            product = self.node("multiply", product, node) if product else node
        return product


def _scalars_first(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: (node.is_array, node.index))


def schedule(results: Iterable[Operand], known: Iterable[Node] = ()) -> list[Node]:
    """Every node that the results need beyond the known ones, operands first. A root's own loop is left out."""
    seen = set(known)
    found = []
    waiting = [result for result in results if isinstance(result, Node)]
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen.add(node)
            found.append(node)
            waiting += [operand for operand in inputs_of(node) if isinstance(operand, Node)]
    return sorted(found, key=lambda node: node.index)


def inputs_of(node: Node) -> tuple[Operand, ...]:
    """A root's operands are (unknown, step, start, *captured), and the first two live inside its loop."""
    return node.operands[2:] if node.operation == "root" else node.operands
