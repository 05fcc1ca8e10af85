"""Equations as light trees. A search tries thousands of changes to them, which sympy would take too long to build."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from typing import Any

import numpy as np
from sympy import Expr

ANYTHING = object()
"""What a computed node uses."""
_NOTHING = frozenset[Any]()
_LEVELS = {"Add": 0, "Mul": 1, "Pow": 2}
_NAMES = {"Abs": "abs", "Min": "min", "Max": "max"}


class Node:
    """One place in an equation. Two places that read alike are still two nodes.

    `op` is the name of a sympy function or operator, or one of these, whose `value` is given in brackets: number,
    symbol (its name), given (the name of an input or coefficient as the candidate got it), unknown (a number to be
    fitted: where to start), unit (a factor that is not printed), again (the symbols that are held, and their values),
    root (the term that makes the first argument 0, sought from the second), computed (a function of the evaluation).
    """

    def __init__(self, op: str, args: tuple[Node, ...] = (), value: Any = None) -> None:
        self.op, self.args, self.value = op, args, value
        self.uses: frozenset[Any] = args[0].uses if args else _NOTHING
        """The names of its symbols, and its unknowns."""
        for argument in args[1:]:
            if not argument.uses <= self.uses:
                self.uses = self.uses | argument.uses if self.uses else argument.uses
        if op in ("symbol", "unknown", "computed"):
            self.uses = frozenset([value if op == "symbol" else self if op == "unknown" else ANYTHING])
        elif op == "root":
            self.uses -= {value}

    @cached_property
    def constant(self) -> np.float64:
        """A number's value, as one that divides by zero without raising."""
        return np.float64(self.value)

    @cached_property
    def inside(self) -> frozenset[Node]:
        return frozenset(self.parts())

    @cached_property
    def shape(self) -> Hashable:
        """Equal for parts that read alike."""
        return (self.op, self.value, *(argument.shape for argument in self.args))

    def parts(self) -> Iterator[Node]:
        """Itself and all within it, except what is evaluated under other conditions."""
        yield self
        for argument in () if self.op in ("again", "root") else self.args:
            yield from argument.parts()

    def with_args(self, args: tuple[Node, ...]) -> Node:
        return self if args == self.args else Node(self.op, args, self.value)

    def replaced(self, others: Mapping[Node, Node]) -> Node:
        return others.get(self) or self.with_args(tuple(argument.replaced(others) for argument in self.args))


def number(value: float) -> Node:
    return Node("number", value=float(value))


def symbol(name: str) -> Node:
    return Node("symbol", value=name)


def call(function: str, *args: Node) -> Node:
    return Node(function, args)


def total(*parts: Node) -> Node:
    return parts[0] if len(parts) == 1 else Node("Add", parts)


def product(*parts: Node) -> Node:
    return parts[0] if len(parts) == 1 else Node("Mul", parts) if parts else number(1)


def power(base: Node, exponent: float) -> Node:
    return Node("Pow", (base, number(exponent)))


def negated(part: Node) -> Node:
    return product(number(-1), part)


def clipped(part: Node, bound: Node) -> Node:
    return call("Max", negated(bound), call("Min", bound, part))


def again(part: Node, **held: Node | float) -> Node:
    return Node("again", (part,), tuple((name, x if isinstance(x, Node) else _constant(x)) for name, x in held.items()))


_constant = cache(number)  # so that all parts that are taken at zero camber share one evaluation


def is_number(node: Node, value: float) -> bool:
    return node.op == "number" and node.value == value


def upstream(trees: Mapping[str, Node], names: Iterable[str]) -> list[str]:
    """These symbols and all that they use, each after what it uses."""
    seen: set[str] = set()
    ordered: list[str] = []

    def visit(name: str) -> None:
        if name in trees and name not in seen:
            seen.add(name)
            for used in sorted(used for used in trees[name].uses if isinstance(used, str)):
                visit(used)
            ordered.append(name)

    for name in names:
        visit(name)
    return ordered


def users(trees: Mapping[str, Node]) -> dict[Any, set[str]]:
    """For each symbol and unknown, itself and all that depends on it."""
    found: dict[Any, set[str]] = {name: {name} for name in trees}
    order = upstream(trees, trees)[::-1]
    for _ in range(3 if any(tree.op == "root" for tree in trees.values()) else 1):  # a root's terms use each other
        for name in order:
            for used in trees[name].uses:
                found.setdefault(used, set()).update(found[name])
    return found


def from_sympy(expr: Expr) -> Node:
    if expr.is_Atom:
        return symbol(expr.name) if expr.is_Symbol else number(expr)
    return Node(type(expr).__name__, tuple(map(from_sympy, expr.args)))


def tidied(node: Node) -> Node:
    """With sums and products flat, and without what is multiplied by 1 or adds 0."""
    args = tuple(map(tidied, node.args))
    if node.op not in ("Add", "Mul"):
        return args[0] if node.op == "unit" or (node.op == "Pow" and is_number(args[1], 1)) else node.with_args(args)
    flat = [inner for argument in args for inner in (argument.args if argument.op == node.op else [argument])]
    numbers = [argument.value for argument in flat if argument.op == "number"]
    neutral, constant = (0.0, sum(numbers)) if node.op == "Add" else (1.0, math.prod(numbers))
    if len(numbers) == len(flat) or (node.op == "Mul" and constant == 0):
        return number(constant)
    if constant == neutral or len(numbers) > 1:
        flat = [*[number(constant)] * (constant != neutral), *(part for part in flat if part.op != "number")]
    return flat[0] if len(flat) == 1 else Node(node.op, tuple(flat))


def shared(tree: Node, known: dict[Hashable, Node]) -> Node:
    """The tree, made of `known` nodes where it can be, so that a change of one part outlives a change of another."""
    seen: Counter[Hashable] = Counter()

    def visit(node: Node) -> Node:
        args = tuple(map(visit, node.args))
        seen[key := (node.op, node.value, args)] += 1
        return known.setdefault((key, seen[key]), Node(node.op, args, node.value))

    return visit(tree)


def text(node: Node, level: int = 0) -> str:
    """As an engineer would type it, without the guards for zero load. `level` is how tightly its neighbours bind."""
    op, args = node.op, node.args
    if op in ("symbol", "given"):
        return str(node.value)
    if op == "number":
        written = "pi" if node.value == math.pi else f"{node.value:.10g}"
        return f"({written})" if node.value < 0 and level > 1 else written
    if op == "nonzero" or (op == "if_zero" and is_number(args[1], 0)):
        return text(args[-1], level)
    if op == "again":
        return f"({text(args[0])} at {', '.join(f'{name} = {text(value)}' for name, value in node.value)})"
    if op == "Pow" and is_number(args[1], 0.5):
        return f"sqrt({text(args[0])})"
    if op == "Add":
        written = " + ".join(map(text, args)).replace("+ -", "- ")
    elif op == "Mul" or _is_divisor(node):
        written, op = _quotient(args if op == "Mul" else (node,)), "Mul"
    elif op == "Pow":
        written = f"{text(args[0], 3)}^{text(args[1], 3)}"
    else:
        return f"{_NAMES.get(op, op)}({', '.join(map(text, args))})"
    return f"({written})" if _LEVELS[op] < level else written


def _is_divisor(node: Node) -> bool:
    return node.op == "Pow" and is_number(node.args[1], -1)


def _quotient(factors: tuple[Node, ...]) -> str:
    minus = "-" * any(factor.op == "number" and factor.value < 0 for factor in factors)
    sized = [number(abs(factor.value)) if factor.op == "number" else factor for factor in factors]
    parts = [
        f"/{text(factor.args[0], 2)}" if _is_divisor(factor) else f"*{text(factor, 1)}"
        for factor in sized
        if not is_number(factor, 1)
    ]
    written = "".join(parts)
    return minus + (written[1:] if written.startswith("*") else f"1{written}")
