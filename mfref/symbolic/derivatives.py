"""Derivatives by the chain rule over named terms.

The rule at kinks: at a corner (abs, min, max) the slope is the mean of its two sides. At a jump or a guarded point it
is the slope of the branch that gives the value. Where it would be infinite (a root of 0) it is 0.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sympy import Abs, Add, Dummy, Expr, Max, Min, Mul, Pow, S, acos, atan2, log, sqrt

from mfref.symbolic.equations import Equation, Implicit
from mfref.symbolic.functions import Branch, if_zero, nonzero, sgn
from mfref.symbolic.model import Model
from mfref.symbolic.substitution import substitute_as_written
from mfref.symbolic.symbols import Hook, Named, Term
from mfref.units.text import quotient

_SOURCE = "chain rule"
# An argument of more symbols than this gets a name, since its derivative would repeat it.
_LONG_ARGUMENT = 5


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
    term = Term(f"d{of}_d{by}", quotient(of.si, by.si), f"derivative of {of} by {by}")
    term.slope_of = (*(getattr(of, "slope_of", ()) or [of]), by)
    return term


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


def in_steps(equations: Sequence[Equation], outputs: Sequence[Term], by: Named) -> dict[Term, Equation]:
    """For reading: the equations, each followed by its derivative with the factors in their written order."""
    steps: dict[Term, Equation] = {}
    slopes: dict[Named, Expr] = {by: S.One}
    parts: dict[Expr, Term] = {}
    taken = {symbol.name for equation in equations for symbol in (equation.term, *equation.uses)}

    def with_parts(expr: Expr) -> Expr:
        if not expr.args or slopes.keys().isdisjoint(expr.free_symbols):
            return expr
        first, *others = map(with_parts, expr.args)
        is_call = (expr.is_Function and not others) or (expr.is_Pow and not expr.exp.is_Integer)
        if is_call and leaves(first) > _LONG_ARGUMENT:
            if first not in parts:
                taken.add(name := next(f"w{n}" for n in range(1, len(taken) + 2) if f"w{n}" not in taken))
                parts[first] = Term(name, "1", "part of a formula")
                parts[first].is_part = True
                add(Equation(parts[first], first, _SOURCE, generated=True))
            first = parts[first]
        return expr.func(first, *others, evaluate=False)

    def add(equation: Equation) -> None:
        term, slope = equation.term, _written_slope(equation.written, slopes)
        if isinstance(equation, Implicit) and slope is not S.Zero:
            by_root = Pow(_written_slope(equation.written, {term: S.One}), -1, evaluate=False)
            slope = Mul(-1, slope, by_root, evaluate=False)
        steps[term] = equation
        if slope is not S.Zero or term in outputs:
            slopes[term] = slope_term(term, by)
            steps[slopes[term]] = Equation(slopes[term], slope, _SOURCE, generated=True)

    for equation in equations:
        is_root = isinstance(equation, Implicit)
        add(equation if is_root else replace(equation, written=with_parts(equation.written), generated=True))
    return steps


def leaves(expr: Expr) -> int:
    """How many symbols and numbers it is written with."""
    return sum(map(leaves, expr.args)) or 1


def _written_slope(expr: Expr, slopes: Mapping[Named, Expr]) -> Expr:
    if not expr.args:
        return slopes.get(expr, S.Zero)
    inner = [_written_slope(argument, slopes) for argument in expr.args]
    if isinstance(expr, Branch):
        return inner[1] if inner[1] == inner[2] else expr.func(expr.args[0], *inner[1:], evaluate=False)
    summands = []
    for index, slope in ((index, slope) for index, slope in enumerate(inner) if slope is not S.Zero):
        if expr.is_Add or expr.is_Mul:
            factors = (*expr.args[:index], slope, *expr.args[index + 1 :]) if expr.is_Mul else (slope,)
        else:
            stand_ins = [part if part.is_Number else Dummy(real=True) for part in expr.args]
            outer = _outer(expr.func(*stand_ins, evaluate=False), index)
            factors = substitute_as_written(outer, dict(zip(stand_ins, expr.args, strict=True))), slope
        if S.Zero not in factors:
            summands.append(Mul(*factors, evaluate=False))
    return Add(*summands, evaluate=False)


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
