"""Derivatives by the chain rule over named terms.

The rule at kinks: at a corner (abs, min, max) the slope is the mean of its two sides. At a jump or a guarded point it
is the slope of the branch that gives the value. Where it would be infinite (a root of 0) it is 0.
"""

from collections.abc import Sequence

from sympy import Abs, Add, Expr, Max, Min, Mul, Pow, S, acos, atan2, log, sqrt

from mfref.symbolic.equations import Equation, Implicit
from mfref.symbolic.functions import Branch, if_zero, nonzero, sgn
from mfref.symbolic.model import Model
from mfref.symbolic.symbols import Hook, Named, Term
from mfref.units.text import quotient

_SOURCE = "chain rule"


def partial(expr: Expr, symbol: Named) -> Expr:
    """The derivative of one expression, with every other symbol held still."""
    if not expr.args:
        return S.One if expr == symbol else S.Zero
    slopes = [partial(argument, symbol) for argument in expr.args]
    if isinstance(expr, Branch):
        return expr.func(expr.args[0], *slopes[1:])
    return Add(*(_outer(expr, index) * slope for index, slope in enumerate(slopes) if slope is not S.Zero))


def _outer(expr: Expr, index: int) -> Expr:
    """The slope of the outermost operation with respect to one of its arguments."""
    own, others = expr.args[index], expr.args[:index] + expr.args[index + 1 :]
    if isinstance(expr, Add):
        return S.One
    if isinstance(expr, Mul):
        return Mul(*others)
    if isinstance(expr, Pow):
        base, exponent = expr.args
        if index:
            return expr * log(nonzero(base))
        if exponent.is_Integer or exponent.is_negative or _is_above_zero(base):
            return exponent * base ** (exponent - 1)
        return if_zero(base, 0, exponent * nonzero(base) ** (exponent - 1))
    if isinstance(expr, Abs):
        return sgn(own)
    if isinstance(expr, Min | Max):
        return (1 + sgn(own - others[0]) * (1 if isinstance(expr, Max) else -1)) / 2
    if isinstance(expr, acos):
        return if_zero(1 - own**2, 0, -1 / sqrt(nonzero(1 - own**2)))
    if isinstance(expr, atan2):
        return (-others[0] if index else others[0]) / nonzero(own**2 + others[0] ** 2)
    return expr.fdiff(index + 1)


def _is_above_zero(expr: Expr) -> bool:
    return expr.is_Add and any(part.is_Number and part > 0 for part in expr.args) and expr.is_positive


def slope_term(of: Named, by: Named) -> Term:
    """The term that `differentiated` defines as the derivative of one symbol by another."""
    return Term(f"d{of}_d{by}", quotient(of.si, by.si), f"derivative of {of} by {by}")


def differentiated(model: Model, outputs: Sequence[Named], by: Sequence[Named]) -> Model:
    """The model with `slope_term(output, symbol)` for each output and each symbol in `by`.

    Roots are differentiated by the implicit function theorem. The result can be differentiated again.
    """
    chain = _Chain(model, outputs, by)
    # Either direction costs one pass for each symbol that it starts from.
    slopes = chain.backwards() if len(outputs) < len(by) else chain.forwards()
    wanted = [(slope_term(of, symbol), slopes.get((of, symbol), S.Zero)) for of in outputs for symbol in by]
    results = [Equation(term, expr, _SOURCE, generated=True) for term, expr in wanted]
    return model.with_equations([*chain.steps, *results])


class _Chain:
    """The partial derivatives along every path from `by` to the outputs, each named so that it is computed once."""

    def __init__(self, model: Model, outputs: Sequence[Named], by: Sequence[Named]) -> None:
        self.outputs, self.by, self.taken = outputs, by, set(model.symbols)
        self.steps: list[Equation] = []
        self.links: list[tuple[Named, Named, Expr]] = []
        moving = set(by)
        for equation in model.needed(outputs):
            term = equation.term
            for used in equation.uses:
                slope = partial(equation.expr, used) if used in moving else S.Zero
                if slope is not S.Zero:
                    if isinstance(equation, Implicit):
                        slope = -slope / partial(equation.expr, term)
                    self.links.append((term, used, self._named(f"p{term}_p{used}", term, used, slope)))
                    moving.add(term)

    def forwards(self) -> dict[tuple[Named, Named], Expr]:
        return {(of, by): slope for by in self.by for of, slope in self._sweep(by, self.links, forwards=True).items()}

    def backwards(self) -> dict[tuple[Named, Named], Expr]:
        links = [(used, term, slope) for term, used, slope in reversed(self.links)]
        return {(of, by): slope for of in self.outputs for by, slope in self._sweep(of, links, forwards=False).items()}

    def _sweep(self, seed: Named, links: list[tuple[Named, Named, Expr]], *, forwards: bool) -> dict[Named, Expr]:
        sums: dict[Named, Expr] = {seed: S.One}
        complete = {seed}
        for to, source, slope in links:
            if source in sums:
                if source not in complete:  # links are in order, so nothing more will be added to it
                    of, by = (source, seed) if forwards else (seed, source)
                    sums[source] = self._named(f"t{of}_t{by}", of, by, sums[source])
                    complete.add(source)
                sums[to] = sums.get(to, S.Zero) + slope * sums[source]
        return sums

    def _named(self, name: str, of: Named, by: Named, expr: Expr) -> Expr:
        if expr.is_Atom:
            return expr
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        step = Hook(name, quotient(of.si, by.si), f"step of the chain rule, {of} by {by}")
        self.steps.append(Equation(step, expr, _SOURCE, generated=True))
        return step
