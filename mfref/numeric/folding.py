"""Takes out of a model what the known values switch off. The kernels and every printer start from this list."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from operator import is_

import numpy as np
from sympy import Add, Expr, Max, Min, Mul, S

from mfref.numeric.walking import walk
from mfref.symbolic import Equation, Hook, Implicit, Named, Term
from mfref.symbolic.functions import Branch, nonzero
from mfref.symbolic.substitution import number

_IDENTITY = {Add: S.Zero, Mul: S.One, Min: S.Infinity, Max: S.NegativeInfinity}
_NEUTRAL = frozenset({S.Zero, S.One})


def folded(
    equations: Iterable[Equation], values: Mapping[Named, float], unnamed: Collection[Named] = ()
) -> dict[Term, Equation]:
    """The equations, given in order of evaluation, without zeros, infinite limits and branches never taken.

    Every other value keeps its name, unless it is `unnamed`, and what is left keeps its order.
    """
    folding, definitions = Folding(values, unnamed), {}
    with np.errstate(all="ignore"):
        for equation in equations:
            definitions[equation.term] = folding.equation(equation)
    return definitions


class Folding:
    """Remembers what is known of each term, as it goes through the equations."""

    def __init__(self, values: Mapping[Named, float], unnamed: Collection[Named]) -> None:
        self.values: dict[Expr, float] = dict(values)
        self.done: dict[Expr, Expr] = {
            symbol: number(value) for symbol, value in values.items() if _is_extreme(value) or symbol in unnamed
        }

    def equation(self, equation: Equation) -> Equation:
        term, expr = equation.term, equation.expr
        if any(symbol in self.values or symbol in self.done for symbol in equation.uses):
            expr = self.fold(expr)
        if isinstance(equation, Implicit):
            return replace(equation, written=expr, start=self.fold(equation.start), generated=True)
        if (value := self.value(expr)) is not None:
            self.values[term] = value
        if expr.is_Atom and (isinstance(term, Hook) or _is_extreme(value)):
            self.done[term] = expr
        return equation if expr is equation.expr else equation.with_expr(expr)

    def value(self, expr: Expr) -> float | None:
        return float(expr) if expr.is_Number or expr.is_NumberSymbol else self.values.get(expr)

    def fold(self, expr: Expr) -> Expr:
        if (found := self.done.get(expr)) is None:
            found = self.done[expr] = self._folded(expr) if expr.args else expr
        return found

    def _folded(self, expr: Expr) -> Expr:
        if isinstance(expr, Branch | nonzero) and (test := self.value(first := self.fold(expr.args[0]))) is not None:
            if isinstance(expr, nonzero):
                return first if test else S.One
            return self.fold(expr.args[1 if expr.condition(S(test)) else 2])
        parts = [self.fold(part) for part in expr.args]
        is_same = all(map(is_, parts, expr.args, strict=True)) and _NEUTRAL.isdisjoint(parts)
        result = expr if is_same else _without_idle_parts(expr, parts)
        if not result.args or None in map(self.value, result.args):
            return result
        value = self.values[result] = float(walk(result, self.values))
        is_plain = value.is_integer() and all(part.is_Number for part in result.args)
        return number(value) if _is_extreme(value) or is_plain else result


def _without_idle_parts(expr: Expr, parts: list[Expr]) -> Expr:
    """The operation of `expr` on these parts. Sympy's own evaluation would sort them, and is many times slower."""
    if expr.is_Mul and any(part is S.Zero for part in parts):
        return S.Zero
    if expr.is_Add and len(ends := {S.Infinity, S.NegativeInfinity}.intersection(parts)) == 1:
        return ends.pop()  # a limit that is not set
    if isinstance(expr, Branch) and parts[1] == parts[2]:
        return parts[1]
    if expr.is_Pow and parts[1] in (S.Zero, S.One):
        return parts[0] if parts[1] else S.One
    if expr.func in _IDENTITY:
        parts = [part for part in parts if part is not _IDENTITY[expr.func]] or parts[:1]
        if len(parts) == 1:
            return parts[0]
    return expr.func(*parts, evaluate=False)


def _is_extreme(value: float | None) -> bool:
    return value is not None and (value == 0 or math.isinf(value))
