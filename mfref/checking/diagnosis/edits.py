"""Every small slip that can be made in typing an equation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sympy import Abs, Add, Dummy, Expr, Function, Max, Min, Mul, Pow, S, atan, cos, sin, tan

from mfref.checking.diagnosis.terms import FreeTerm
from mfref.symbolic import Coefficient, Input, Named, if_negative, if_zero, sgn

K = Dummy("k", real=True)
_FUNCTIONS = (sin, cos, tan, atan)


class Edit(NamedTuple):
    expr: Expr
    cost: float
    neutral: float | None = None
    """If it holds an unknown k to be fitted: the value at which that changes nothing."""
    mixes_units: bool = False
    """Whether it is no longer of its part's unit, so that its value depends on the units that the code works in."""


def edits_of(suspect: FreeTerm) -> Iterator[Edit]:
    """Each change of one part, at one place and at every place where that part stands."""
    expr, seen = suspect.expr, set()
    strangers = _strangers(suspect)
    for path, part in _parts(expr):
        for change in _changes(part, strangers, whole=not path):
            if change.mixes_units and suspect.case.tyre.version.angles:
                change = change._replace(expr=_product(K, change.expr))
            yield change._replace(expr=_grafted(expr, path, change.expr))
            if part in seen:
                yield change._replace(expr=put(expr, part, change.expr))
        seen.add(part)


def _strangers(suspect: FreeTerm) -> list[Named]:
    """The symbols that could be typed by mistake: any that does not depend on the term itself."""
    model, later = suspect.case.tyre.model, {suspect.term}
    for equation in model.equations.values():
        if later.intersection(equation.uses):
            later.add(equation.term)
    return [symbol for symbol in suspect.values if symbol not in later and not getattr(symbol, "original", None)]


def _changes(part: Expr, strangers: Sequence[Named], *, whole: bool) -> Iterator[Edit]:
    yield Edit(_product(K, part), 2.2, neutral=1.0)
    if whole or part.is_Add or (part.is_Symbol and not isinstance(part, Coefficient)):
        yield Edit(_sum(part, K), 2.6, neutral=0.0)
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
    if part.is_Pow and part.exp == -S.Half:  # which is how sympy holds cos(atan(u))
        powers = [factor.as_base_exp() for factor in Mul.make_args(part.base - 1)]
        if all(power == 2 for _, power in powers):
            u = _product(*(base for base, _ in powers))
            yield Edit(cos(u, evaluate=False), 1.6)
            yield from _restructured(cos(atan(u, evaluate=False), evaluate=False))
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


def put(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr == old or not expr.args:
        return new if expr == old else expr
    arguments = tuple(put(argument, old, new) for argument in expr.args)
    return expr if arguments == expr.args else _with_arguments(expr, arguments)
