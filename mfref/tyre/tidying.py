"""Makes a list of equations easier to read, and keeps the order in which each was written."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from sympy import Add, Expr, Float, Max, S, preorder_traversal

from mfref.errors import UsageError
from mfref.models.curves import CURVES
from mfref.numeric.folding import Folding
from mfref.numeric.walking import walk
from mfref.symbolic import Coefficient, Equation, Guard, Hook, Implicit, Input, Named, Term
from mfref.symbolic.derivatives import leaves
from mfref.symbolic.functions import Branch, if_zero, nonzero, sgn
from mfref.symbolic.ordering import needed
from mfref.symbolic.printing import summands
from mfref.symbolic.substitution import number, simplified, substitute_as_written

Definitions = dict[Term, Equation]

# Symbols and numbers in a formula that fits a line or two, and in one that would fill hundreds of pages.
_ONE_LINE = 24
_PRINTABLE = 100_000


def unguarded(equation: Equation) -> Equation:
    """The equation as it is away from zero load and zero denominators."""

    def visit(expr: Expr) -> Expr:
        if isinstance(expr, Guard):
            return S.Zero
        if isinstance(expr, nonzero) or (isinstance(expr, Max) and any(isinstance(x, Guard) for x in expr.args)):
            return visit(next(part for part in expr.args if not isinstance(part, Guard)))
        if isinstance(expr, Branch):
            test, then, otherwise = expr.args
            if (then, otherwise) == (-1, 1):
                return sgn(visit(test), evaluate=False)
            is_edge = isinstance(expr, if_zero) and not all(isinstance(x, Coefficient) for x in test.free_symbols)
            if test.has(Guard) or then.has(Guard) or is_edge:
                return visit(otherwise)
        return expr.func(*map(visit, expr.args), evaluate=False) if expr.args else expr

    return equation.with_expr(visit(equation.written))


def plain(equations: Iterable[Equation], values: Mapping[Named, Expr], keep: Sequence[Term] = ()) -> Definitions:
    """The equations with the values put in, and without the terms that are then only a number or another name."""
    definitions: Definitions = {}
    inlined, seen = dict(values), dict[tuple[Term, Expr], Term]()
    for equation in equations:
        term, expr = equation.term, tidied(substitute_as_written(equation.written, inlined))
        definitions[term] = equation.with_expr(expr)
        if isinstance(equation, Implicit):
            start = tidied(substitute_as_written(equation.start, inlined))
            definitions[term] = replace(equation, written=expr, start=start, generated=True)
        elif term not in keep and is_idle(term, expr):
            inlined[term] = expr
        elif (twin := seen.setdefault((term.original or term, expr), term)) != term and term not in keep:
            inlined[term] = twin
    return definitions


def is_idle(term: Term, expr: Expr) -> bool:
    """Whether the expression says no more than the term's name would."""
    if isinstance(expr, Coefficient) or isinstance(term, Guard):
        return isinstance(term, Hook) or bool(term.slope_of)
    if expr.is_Mul and len(expr.args) == 2 and S.NegativeOne in expr.args:
        return any(isinstance(part, Term | Input) for part in expr.args)
    return expr.is_Atom or (expr.is_Function and expr.args[0].is_Atom and len(expr.args) == 1 and not term.is_typeset)


def tidied(expr: Expr) -> Expr:
    def visit(part: Expr) -> Expr:
        if not part.args:
            return part
        part = folding.fold(part.func(*map(visit, part.args), evaluate=False))
        if part.is_number and np.isfinite(value := float(f"{float(walk(part, {})):.15g}")):
            return number(value) if part.has(Float) or value.is_integer() else part
        if part.is_Add and sum(constants := [x for x in summands(part) if x.is_Number]) == 0 and constants:
            return Add(*(x for x in summands(part) if not x.is_Number), evaluate=False)
        return part

    folding = Folding({}, ())
    with np.errstate(all="ignore"):
        return visit(expr)


def collapsed(definitions: Definitions, term: Term) -> Definitions:
    """At the origin a slope is D C B, which is K. Then the result is one short line, or K's own."""
    factors = {curve.B for curve in CURVES}
    written: dict[Named, Expr] = {}
    for equation in needed(definitions, [term]):
        each = equation.term
        is_step = each.slope_of or each.is_part or each == term or (each.original or each) in factors
        if is_step and not isinstance(equation, Implicit) and sum(map(leaves, written.values())) < 100 * _ONE_LINE:
            written[each] = simplified(substitute_as_written(equation.written, written))
    expr = written.get(term)
    if expr is None or leaves(expr) > _ONE_LINE:
        return definitions
    expr = expr.xreplace({x: number(float(f"{float(x):.15g}")) for x in expr.atoms(Float)})
    while (single := expr.as_coeff_Mul()[1]) in definitions and not isinstance(definitions[single], Implicit):
        expr = substitute_as_written(expr, {single: definitions[single].written})
    return definitions | {term: definitions[term].with_expr(expr)}


def without_single_parts(equations: Sequence[Equation]) -> Definitions:
    """A part that is met only once needs no name."""
    counts = Counter(part for equation in equations for part in preorder_traversal(equation.written) if part.is_Symbol)
    definitions: Definitions = {}
    inlined: dict[Named, Expr] = {}
    for equation in equations:
        expr = substitute_as_written(equation.written, inlined)
        if equation.term.is_part and counts[equation.term] == 1:
            inlined[equation.term] = expr
        else:
            definitions[equation.term] = equation.with_expr(expr)
    return definitions


def written_out(definitions: Definitions, term: Term) -> Definitions:
    written: dict[Named, Expr] = {}
    for equation in needed(definitions, [term]):
        definitions[equation.term] = equation.with_expr(substitute_as_written(equation.written, written))
        if not isinstance(equation, Implicit):
            written[equation.term] = definitions[equation.term].written
    size = cache(lambda expr: sum(map(size, expr.args)) or 1)
    if size(written[term]) > _PRINTABLE:
        raise UsageError("Written out, it would fill hundreds of pages. Leave out --expand.")
    return definitions


def top_down(definitions: Definitions, term: Term) -> list[Equation]:
    """The result, and then each term in the order in which it is first met."""
    found = [definitions[term]]
    for equation in found:
        found += [definitions[x] for x in symbols_of([equation]) if x in definitions and definitions[x] not in found]
    return found


def symbols_of(equations: Iterable[Equation]) -> list[Named]:
    parts: Iterator[Expr] = (part for equation in equations for part in preorder_traversal(equation.written))
    return list(dict.fromkeys(part for part in parts if part.is_Symbol))
