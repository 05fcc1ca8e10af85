"""Every small slip that can be made in typing an equation, tried on each suspect term."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sympy import Abs, Add, Dummy, Expr, Float, Function, Max, Min, Mul, Pow, S, atan, cos, sin, sstr, tan

from mfref.check.diagnosis.case import Explanation, digits, match, minimise, shortest
from mfref.check.diagnosis.coefficients import SLIPS
from mfref.check.diagnosis.terms import FreeTerm
from mfref.check.points import Array
from mfref.check.report import Finding
from mfref.numeric.walking import walk
from mfref.symbolic import Coefficient, Input, Named, if_negative, if_zero, nonzero, sgn

_K = Dummy("k", real=True)
_TRIALS = np.array([*SLIPS, 2.0, 0.5, 3.0])
# Code for the older forms works in kN, degrees and per cent, and often in other axes.
_SIZES = (1, *(size**power for power in (1, -1, 2, -2) for size in (math.pi / 180, 0.01, 1000.0)))
_UNIT_SIZES = (*_SIZES, *(-size for size in _SIZES))
_FUNCTIONS = (sin, cos, tan, atan)


class Edit(NamedTuple):
    expr: Expr
    cost: float
    neutral: float | None = None
    """If it holds an unknown k to be fitted: the value at which that changes nothing."""
    mixes_units: bool = False
    """Whether it is no longer of its part's unit, so that its value depends on the units that the code works in."""


def explanations(suspect: FreeTerm) -> list[Explanation]:
    case, known = suspect.case, dict(suspect.values)
    walk(suspect.expr, known, remember=True)
    edits = list({edit.expr: edit for edit in reversed(list(_edits(suspect)))}.values())
    fixed = [edit for edit in edits if edit.neutral is None]
    zeros = np.zeros_like(suspect.own)
    found = []
    for size in _UNIT_SIZES if case.tyre.version.angles else _UNIT_SIZES[:1]:
        known[_K] = size
        if not found and (tried := [edit for edit in fixed if edit.mixes_units or size == 1]):
            fitting = case.fits(suspect.predicted(np.array([walk(edit.expr, known) + zeros for edit in tried])))
            found = [
                edit._replace(expr=_put(edit.expr, _K, S(size)))
                for edit, fits in zip(tried, fitting, strict=True)
                if fits
            ]
    if not found and case.supports(2):
        found = list(_fitted(suspect, [edit for edit in edits if edit.neutral is not None], known))
    for edit in sorted(found, key=lambda edit: edit.cost):
        finding = Finding("equation", (suspect.name,), _message(suspect, edit.expr))
        if confirmed := case.confirmed(lambda at: suspect.with_equation(edit.expr, at), edit.cost, finding):  # noqa: B023
            return confirmed
    return []


def _fitted(suspect: FreeTerm, edits: list[Edit], known: dict[Any, Any]) -> Iterator[Edit]:
    case, zeros = suspect.case, np.zeros_like(suspect.own)

    def values(edit: Edit, k: Any) -> Array:
        known[_K] = k
        return walk(edit.expr, known) + zeros

    def residuals(x: Array, rows: Any) -> Array:
        predicted = suspect.predicted(
            np.array([values(edits[row % len(edits)], k) for row, k in zip(rows, x, strict=True)])
        )
        return case.residuals(predicted).reshape(len(rows), -1)

    jumps = case.loss(
        suspect.predicted(np.array([values(edit, _TRIALS[:, None]) + 0 * _TRIALS[:, None] for edit in edits]))
    )
    starts = np.concatenate([[edit.neutral or 0.0 for edit in edits], _TRIALS[np.argmin(jumps.sum(axis=-1), axis=1)]])
    fitted, costs = minimise(residuals, starts, 1e-2)
    for row in np.flatnonzero(costs <= case.given.sum()):
        edit = edits[row % len(edits)]

        worst = max(1.2 * case.misfit(suspect.predicted(values(edit, fitted[row]))), 1.0)

        def holds(k: float, edit: Edit = edit, worst: float = worst) -> bool:
            predicted = suspect.predicted(values(edit, k))
            return case.misfit(predicted) <= worst and case.fits(predicted)

        if holds(fitted[row]):
            k = shortest(fitted[row], holds)
            yield Edit(_put(edit.expr, _K, S(int(k) if k == round(k) else k)), edit.cost + digits(k) / 8)


def _edits(suspect: FreeTerm) -> Iterator[Edit]:
    """Each change of one part, at one place and at every place where that part stands."""
    expr, seen = suspect.expr, set()
    strangers = _strangers(suspect)
    for path, part in _parts(expr):
        for change in _changes(part, strangers, whole=not path):
            if change.mixes_units and suspect.case.tyre.version.angles:
                change = change._replace(expr=_product(_K, change.expr))
            yield change._replace(expr=_grafted(expr, path, change.expr))
            if part in seen:
                yield change._replace(expr=_put(expr, part, change.expr))
        seen.add(part)


def _strangers(suspect: FreeTerm) -> list[Named]:
    """The symbols that could be typed by mistake: any that does not depend on the term itself."""
    model, later = suspect.case.tyre.model, {suspect.term}
    for equation in model.equations.values():
        if later.intersection(equation.uses):
            later.add(equation.term)
    return [symbol for symbol in suspect.values if symbol not in later and not getattr(symbol, "original", None)]


def _changes(part: Expr, strangers: Sequence[Named], *, whole: bool) -> Iterator[Edit]:
    yield Edit(_product(_K, part), 2.2, neutral=1.0)
    if whole or part.is_Add or (part.is_Symbol and not isinstance(part, Coefficient)):
        yield Edit(_sum(part, _K), 2.6, neutral=0.0)
    yield from (Edit(other, 1.5, mixes_units=other == 1) for other in (S.Zero, S.One, _product(S.NegativeOne, part)))
    if part.is_Number:
        yield from (Edit(part + step, 1.5) for step in (-1, 1))
        return
    yield from (Edit(Pow(part, power, evaluate=False), 1.7, mixes_units=True) for power in (-1, 2))
    if whole:
        factors = [symbol for symbol in strangers if isinstance(symbol, Input) or symbol.si == "1"]
        yield from (
            Edit(_product(part, Pow(symbol, power, evaluate=False)), 1.9, mixes_units=True)
            for symbol in factors
            for power in (1, -1)
        )
    if whole or part.is_Symbol:
        unit = getattr(part, "si", None)
        alike = (x for x in strangers if isinstance(x, Coefficient) == isinstance(part, Coefficient) and x != part)
        if isinstance(part, Coefficient):
            alike = (
                x
                for x in alike
                if x.name[0] == part.name[0] and (x.name[:2] == part.name[:2] or len(x.name) < 4 or x.neutral == 1)
            )
        yield from (Edit(symbol, 1.4 if symbol.si == unit else 1.8, mixes_units=True) for symbol in alike)
    if not isinstance(part, Coefficient):
        wrappers = (Abs, sin, tan, atan) if part.is_Symbol else (Abs,)
        yield from (Edit(function(part, evaluate=False), 1.8) for function in wrappers)
    if part.is_Mul or part.is_Add:  # one operator for another
        for one, rest in _each_with_rest(part):
            yield Edit(_sum(one, _product(*rest)) if part.is_Mul else _product(one, _sum(*rest)), 1.9)
    if isinstance(part, if_negative):  # most languages' sign is 0 at 0
        yield from (
            Edit(sgn(x, evaluate=False), 1.6)
            for x in (part.args[0], *strangers)
            if isinstance(x, Input) or x == part.args[0]
        )
    yield from _restructured(part)


def _restructured(part: Expr) -> Iterator[Edit]:
    """A function or guard left out, exchanged or repeated, and a parenthesis in the wrong place."""
    if isinstance(part, Function | Min | Max):
        branches = part.args[1:] if isinstance(part, if_negative | if_zero) else part.args
        yield from (Edit(argument, 1.6) for argument in branches)
    if isinstance(part, (*_FUNCTIONS, Abs, sgn)):
        yield from (Edit(function(*part.args, evaluate=False), 1.7) for function in _FUNCTIONS if function != part.func)
    if part.is_Mul:
        for inner, others in _each_with_rest(part):
            if inner.is_Add:
                for addend, rest in _each_with_rest(inner):
                    yield Edit(_sum(_product(*others, _sum(*rest)), addend), 1.8)
                    yield Edit(_sum(_product(*others, addend), *rest), 1.8)
            elif isinstance(inner, _FUNCTIONS):
                yield Edit(_product(*others, inner.func(part, evaluate=False)), 1.9)
                if (argument := inner.args[0]).is_Add:
                    for addend, rest in _each_with_rest(argument):
                        closed = inner.func(addend, evaluate=False)
                        yield from (
                            Edit(moved, 1.8)
                            for moved in (
                                _sum(_product(*others, closed), *rest),
                                _product(*others, _sum(closed, *rest)),
                            )
                        )
    if part.is_Add:
        for addend, others in _each_with_rest(part):
            for factor, rest in _each_with_rest(addend) if addend.is_Mul else ():
                yield Edit(_product(factor, _sum(_product(*rest), *others)), 1.8)
                if isinstance(factor, _FUNCTIONS):
                    for moved in (_sum(*others), _product(S.NegativeOne, _sum(*others))):  # axes may have negated both
                        yield Edit(_product(*rest, factor.func(_sum(*factor.args, moved), evaluate=False)), 1.8)


def _each_with_rest(part: Expr) -> Iterator[tuple[Expr, tuple[Expr, ...]]]:
    return ((argument, part.args[:index] + part.args[index + 1 :]) for index, argument in enumerate(part.args))


def _parts(expr: Expr, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], Expr]]:
    yield path, expr
    for index, argument in enumerate(expr.args):
        yield from _parts(argument, (*path, index))


# Sympy's simplification on construction would take far longer than evaluating the edits.
def _sum(*parts: Expr) -> Expr:
    return Add(*parts, evaluate=False)


def _product(*parts: Expr) -> Expr:
    return Mul(*parts, evaluate=False)


def _with_arguments(expr: Expr, arguments: Sequence[Expr]) -> Expr:
    return expr.func(*arguments, evaluate=False)


def _grafted(expr: Expr, path: tuple[int, ...], new: Expr) -> Expr:
    if not path:
        return new
    return _with_arguments(
        expr, [_grafted(x, path[1:], new) if index == path[0] else x for index, x in enumerate(expr.args)]
    )


def _put(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr == old or not expr.args:
        return new if expr == old else expr
    arguments = tuple(_put(argument, old, new) for argument in expr.args)
    return expr if arguments == expr.args else _with_arguments(expr, arguments)


def _tidy(expr: Expr) -> Expr:
    """Simplified, and without the guards for zero load."""
    if isinstance(expr, nonzero) or (isinstance(expr, if_zero) and expr.args[1] == 0):
        return _tidy(expr.args[-1])
    return expr.func(*map(_tidy, expr.args)) if expr.args else expr


def _message(suspect: FreeTerm, expr: Expr) -> str:
    wrong, right = (f"    {suspect.name} = {sstr(_tidy(each), full_prec=False)}" for each in (expr, suspect.expr))
    lead = f"{match(suspect.case.failing)} if the equation of {suspect.name} ({suspect.term.meaning}) reads"
    units = "\nIts numbers are for SI units." if expr.has(Float) and suspect.case.tyre.version.angles else ""
    return f"{lead}\n{wrong}\ninstead of\n{right}{units}"
