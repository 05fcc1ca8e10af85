"""Substitution that stays fast on large expressions with shared parts."""

import math
from collections.abc import Mapping

from sympy import Abs, Expr, Float, Integer, Max, Min, Mul, S

from mfref.symbolic.functions import Branch, cap, floor, nonzero


def number(value: float) -> Expr:
    """A float for sympy, with all the digits that printers need to give it back."""
    if math.isinf(value):
        return S(value)
    return Integer(int(value)) if value == int(value) and abs(value) < 1e15 else Float(repr(float(value)), 17)


def substitute(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """`xreplace`, but visiting each shared part once and never building a branch that is not taken."""
    done = {old: S(new) for old, new in replacements.items()}

    def visit(node: Expr) -> Expr:
        if node not in done and node.args:
            if isinstance(node, Branch) and (test := visit(node.args[0])).is_Number:
                done[node] = visit(node.args[1 if node.condition(test) else 2])
            else:
                arguments = tuple(visit(argument) for argument in node.args)
                done[node] = node if arguments == node.args else _rebuilt(node, arguments)
        return done.get(node, node)

    return visit(expr)


def substitute_as_written(expr: Expr, replacements: Mapping[Expr, Expr]) -> Expr:
    """`xreplace` that leaves the order and form of everything else alone."""
    if expr in replacements:
        return S(replacements[expr])
    arguments = tuple(substitute_as_written(argument, replacements) for argument in expr.args)
    return expr if arguments == expr.args else expr.func(*arguments, evaluate=False)


def simplified(written: Expr) -> Expr:
    """What sympy would have made of an expression that was built unevaluated."""
    return _rebuilt(written, tuple(map(simplified, written.args))) if written.args else written


def _rebuilt(node: Expr, arguments: tuple[Expr, ...]) -> Expr:
    if isinstance(node, Min | Max):
        return (cap if isinstance(node, Min) else floor)(*arguments)
    if node.is_Add and len(ends := {S.Infinity, S.NegativeInfinity}.intersection(arguments)) == 1:
        return ends.pop()  # a limit that is not set; sympy cannot tell that the other parts are finite
    if isinstance(node, Abs):
        factor, rest = arguments[0].as_coeff_Mul()
        return abs(factor) * Abs(rest, evaluate=rest.is_Atom)
    return node.func(*arguments)


def cancel_guards(expr: Expr) -> Expr:
    """The expression with x/nonzero(x) as 1, which is its limit at x = 0."""

    def cancelled(product: Expr) -> Expr:
        for factor in product.args:
            guard, power = factor.as_base_exp()
            if isinstance(guard, nonzero) and power == -1:
                parts = {part for part in Mul.make_args(guard.args[0]) if not part.is_number}
                if parts <= set(Mul.make_args(product)):
                    product = Mul(product, guard, *(1 / part for part in Mul.make_args(guard.args[0])))
        return product

    return expr.replace(lambda node: node.is_Mul, cancelled) if expr.has(nonzero) else expr
