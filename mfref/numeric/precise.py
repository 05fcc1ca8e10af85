"""Evaluation at any precision. It walks the sympy equations, so it shares no rewrite with the fast code."""

import math
from collections.abc import Mapping, Sequence

from mpmath import mp, mpf
from sympy import Expr

from mfref.errors import RangeError
from mfref.symbolic import Implicit, Model, Named, Term
from mfref.symbolic.derivatives import partial
from mfref.symbolic.equations import NEWTON_STEPS
from mfref.symbolic.functions import Branch, if_negative

_GUARD_DIGITS = 10


def evaluate_precisely(model: Model, outputs: Sequence[Named], values: Mapping[Named, Expr], digits: int) -> list[mpf]:
    """The outputs as mpmath numbers. The caller has made sure that any symbol without a value does not matter."""
    # A context of its own leaves mpmath's global precision, and other threads, alone.
    context = mp.clone()
    context.dps = digits + _GUARD_DIGITS
    known = {symbol: context.convert(value) for symbol, value in values.items()}
    functions = {
        "Add": lambda *terms: context.fsum(terms),
        "Mul": lambda *factors: math.prod(factors),
        "Pow": context.power,
        "Abs": abs,
        "Min": min,
        "Max": max,
        "sgn": context.sign,
        "nonzero": lambda x: x or context.one,
    }

    def value(expr: Expr) -> mpf:
        if isinstance(expr, Term) and expr not in known:
            equation = model.equations[expr]
            known[expr] = root(equation) if isinstance(equation, Implicit) else value(equation.expr)
        if isinstance(expr, Named):
            return known.get(expr, context.one)
        if expr.is_Atom:
            return context.make_mpf(expr._to_mpmath(context.prec, allow_ints=False)._mpf_)
        if isinstance(expr, Branch):
            test = value(expr.args[0])
            return value(expr.args[1 if (test < 0 if isinstance(expr, if_negative) else test == 0) else 2])
        name = type(expr).__name__
        return (functions.get(name) or getattr(context, name))(*map(value, expr.args))

    def root(equation: Implicit) -> mpf:
        slope = partial(equation.expr, equation.term)
        x = value(equation.start)
        for _ in range(NEWTON_STEPS):
            known[equation.term] = x
            change = value(equation.expr) / value(slope)
            x -= change
            if abs(change) <= abs(x) * context.power(10, -digits):
                return x
        raise RangeError(f"The equation of {equation.term} has no solution here.")

    results = [value(output) for output in outputs]
    context.dps = digits
    return [context.mpf(result) for result in results]
