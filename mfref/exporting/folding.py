"""Takes out of a model what one parameter set switches off, and leaves every other coefficient its name."""

import math
from collections.abc import Collection, Mapping, Sequence

from sympy import AccumBounds, Expr, S

from mfref.symbolic import Equation, Hook, Implicit, Model, Named, Term
from mfref.symbolic.functions import Branch, nonzero
from mfref.symbolic.substitution import substitute
from mfref.tyre.formulas import number


def folded(
    model: Model, wanted: Sequence[Term], values: Mapping[Named, float], neutral: Collection[Named]
) -> dict[Term, Equation]:
    """The equations of the wanted terms, without zeros, infinite limits, neutral values and branches never taken."""
    numbers = {symbol: number(value) for symbol, value in values.items()}
    inlined = {s: numbers[s] for s, value in values.items() if value == 0 or math.isinf(value) or s in neutral}
    definitions = {term: Equation(term, value, "") for term, value in numbers.items() if isinstance(term, Term)}
    for stated in model.needed(wanted, values):
        equation = stated.substituted(inlined)
        if equation.expr.has(S.ComplexInfinity, S.NaN, AccumBounds):
            equation = stated  # floating point can divide by 0 on the way to a finite result, and sympy cannot
        equation = _decided(equation, numbers)
        definitions[term := equation.term] = equation
        if isinstance(equation, Implicit):
            continue
        if all(symbol in numbers for symbol in equation.uses):
            numbers[term] = substitute(equation.expr, numbers)
        if equation.expr is S.Zero or (isinstance(term, Hook) and equation.expr.is_Atom):
            inlined[term] = equation.expr
    return definitions


def _decided(equation: Equation, numbers: Mapping[Named, Expr]) -> Equation:
    """The equation with each guard that tests only constants settled."""
    guards = [guard for guard in equation.expr.atoms(Branch, nonzero) if guard.args[0].free_symbols <= numbers.keys()]
    if not guards:
        return equation
    guard = guards[0]
    test = substitute(guard.args[0], numbers)
    if isinstance(guard, nonzero):
        taken = S.One if test.is_zero else guard.args[0]
    else:
        taken = guard.args[1 if guard.condition(test) else 2]
    return _decided(equation.with_expr(substitute(equation.expr, {guard: taken})), numbers)
