"""From folded equations to the graph. Rewrites for speed belong here, never in a model."""

import math
from collections.abc import Mapping

from sympy import Add, Expr, Mul, Pow

from mfref.numeric.graph import Graph, Node, Value, inputs_of, schedule
from mfref.numeric.rewrites import Rewrites
from mfref.symbolic import Equation, Implicit, Named
from mfref.symbolic.derivatives import partial
from mfref.symbolic.functions import Branch, if_negative

_ONE = Value(1.0)


class Lowering:
    """Gives each expression its value in a graph, from the values of the symbols that are given."""

    def __init__(self, graph: Graph, given: Mapping[Named, Value], rewrites: Rewrites, *, merge_factors: bool) -> None:
        self.graph, self.rewrites, self.merge_factors = graph, rewrites, merge_factors
        self.values: dict[Expr, Value] = {symbol: self._settled(value) for symbol, value in given.items()}

    def _settled(self, value: Value) -> Value:
        return value if self.merge_factors or value.node is None else Value(1.0, self.graph.operand(value))  # type: ignore[arg-type]

    def define(self, equation: Equation) -> None:
        value = self._root(equation) if isinstance(equation, Implicit) else self.value(equation.expr)
        self.values[equation.term] = value

    def value(self, expr: Expr) -> Value:
        if (found := self.values.get(expr)) is None:
            found = self.values[expr] = self._settled(self._lowered(expr))
        return found

    def _lowered(self, expr: Expr) -> Value:
        if expr.is_Atom:
            return Value(float(expr))
        if isinstance(expr, Add):
            return self.graph.add(map(self.value, expr.args))
        if isinstance(expr, Mul | Pow):
            return self._product(Mul.make_args(expr))
        if isinstance(expr, Branch):
            return self._branch(expr)
        return self._function(type(expr).__name__, *map(self.value, expr.args))

    def _product(self, factors: tuple[Expr, ...]) -> Value:
        above, below = [], []
        for factor in factors:
            if isinstance(factor, Pow):
                base, exponent = map(self.value, factor.args)
                if exponent.node is None and exponent.scale < 0:
                    below.append(self._power(base, Value(-exponent.scale)))
                else:
                    above.append(self._power(base, exponent))
            else:
                above.append(self.value(factor))
        return self.graph.multiply(above, below)

    def _power(self, base: Value, exponent: Value) -> Value:
        graph, n = self.graph, exponent.scale
        if exponent.node is not None:
            return graph.apply("power", base, exponent)
        if n in (0, 1):
            return base if n else _ONE
        if n == 1 / 3:
            return graph.apply("cbrt", base)
        if n == 0.5:
            size = abs(base.scale) if base.node else 1.0
            root = graph.apply("sqrt", Value(base.scale / size, base.node))
            return Value(root.scale * math.sqrt(size), root.node)
        if n in (2, 4, 6, 8):
            return graph.multiply([self._power(base, Value(n / 2))] * 2, [])
        if n in (1.5, 2.5, 3, 3.5, 5, 7):
            return graph.multiply([base, self._power(base, Value(n - 1))], [])
        return graph.apply("power", base, exponent)

    def _branch(self, expr: Branch) -> Value:
        test, then, otherwise = map(self.value, expr.args)
        negative = isinstance(expr, if_negative)
        test = Value(math.copysign(1.0, test.scale) if negative else 1.0, test.node)
        if negative and (then, otherwise) == ((-1, None), _ONE) and test.node and test.node.is_array:
            # Adding 0 turns -0 into +0.
            return self.graph.apply("copysign", _ONE, self.graph.apply("add", test, Value(0.0)))
        scale = otherwise.scale if otherwise.node else 1.0
        branches = (Value(branch.scale / scale, branch.node) for branch in (then, otherwise))
        return Value(scale, self.graph.apply(type(expr).__name__, test, *branches).node)

    def _function(self, name: str, x: Value, *others: Value) -> Value:
        graph = self.graph
        if name == "nonzero":
            return (
                Value(x.scale, graph.node("if_zero", x.node, 1 / x.scale, x.node)) if x.node else Value(x.scale or 1.0)
            )
        if x.node is not None and name in ("Abs", "sgn"):
            return Value(abs(x.scale) if name == "Abs" else math.copysign(1.0, x.scale), graph.node(name, x.node))
        if x.node is not None and x.node.is_array and name in self.rewrites:
            return self.rewrites[name](graph, x)
        return graph.apply(name, x, *others)

    def _root(self, equation: Implicit) -> Value:
        graph = self.graph
        start = graph.operand(self.value(equation.start))
        known = [self.value(symbol).node for symbol in equation.uses]
        unknown = graph.leaf("unknown", is_array=any(node and node.is_array for node in known))
        outside = dict(self.values)
        self.values[equation.term] = Value(1.0, unknown)
        residual, slope = self.value(equation.expr), self.value(partial(equation.expr, equation.term))
        step = graph.operand(graph.multiply([residual], [slope]))
        self.values = outside
        loop: dict[Node, None] = {unknown: None}
        for node in schedule([step]):
            if any(operand in loop for operand in inputs_of(node)):
                loop[node] = None
        captured = {
            item: None for node in loop for item in node.operands if isinstance(item, Node) and item not in loop
        }
        return Value(1.0, graph.node("root", unknown, step, start, *captured))
