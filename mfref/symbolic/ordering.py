"""Turns equations as they are stated into a plain list in which each uses only those before it."""

from collections.abc import Iterable, Mapping

from sympy import Expr, S

from mfref.errors import ModelError
from mfref.symbolic.equations import Again, Equation, Implicit
from mfref.symbolic.substitution import substitute
from mfref.symbolic.symbols import Hook, Named, Term, subscripted

Definitions = Mapping[Term, Equation]


def needed(definitions: Definitions, wanted: Iterable[Named], given: Iterable[Named] = ()) -> list[Equation]:
    """The equations that the wanted terms need, in order of evaluation, stopping at those that are given."""
    ordered: list[Equation] = []
    done = set(given)
    path: dict[Term, None] = {}

    def visit(symbol: Named) -> None:
        if symbol in done or not isinstance(symbol, Term):
            return
        if symbol in path:
            loop = [*list(path)[list(path).index(symbol) :], symbol]
            raise ModelError(f"These terms are circular: {' -> '.join(map(str, loop))}.")
        if symbol not in definitions:
            raise ModelError(f"{symbol} is used{f' by {[*path][-1]}' if path else ''} but never defined.")
        path[symbol] = None
        for used in definitions[symbol].uses:
            visit(used)
        ordered.append(definitions[path.popitem()[0]])
        done.add(symbol)

    for symbol in wanted:
        visit(symbol)
    return ordered


def resolved(stated: Definitions) -> dict[Term, Equation]:
    """Explicit equations and self-contained roots, without idle hooks, in order of evaluation."""
    definitions = dict(stated)
    for equation in stated.values():
        if isinstance(equation, Implicit):
            definitions[equation.term] = _with_loop_written_out(equation, definitions)
    copies: dict[tuple[Term, Expr], Term] = {}
    for equation in needed(definitions, stated):
        if isinstance(equation, Again):
            definitions |= _copied(equation, definitions, copies)
    return _without_idle_hooks(needed(definitions, stated), keep=set(stated))


def _with_loop_written_out(root: Implicit, stated: Definitions) -> Implicit:
    loop: dict[Named, Expr] = {}
    for equation in needed(stated, root.uses, given=[root.term]):
        if any(symbol == root.term or symbol in loop for symbol in equation.uses):
            if type(equation) is not Equation:
                raise ModelError(f"The roots {root.term} and {equation.term} depend on each other.")
            loop[equation.term] = substitute(equation.expr, loop)
    return root.substituted(loop)


def _copied(again: Again, definitions: Definitions, copies: dict[tuple[Term, Expr], Term]) -> dict[Term, Equation]:
    """`copies` lets two evaluations share the terms on which they agree."""
    changed = {symbol: S(value) for symbol, value in again.at.items() if value != symbol}
    changed = {old: new for old, new in changed.items() if old not in definitions or definitions[old].expr != new}
    added: dict[Term, Equation] = {}
    for equation in needed(definitions, again.uses, given=again.at):
        if any(symbol in changed for symbol in equation.uses):
            old = equation.term
            copy = equation.substituted(
                changed, Hook(old.name + again.suffix, old.unit, f"{old.meaning}, for {again.term}")
            )
            copy.term.original = old
            copy.term.typeset(subscripted(old.notation, again.subscript or again.suffix.strip("_")))
            changed[old] = copies.setdefault((old, copy.expr), copy.term)
            added[copy.term] = copy
    return added | {again.term: Equation(again.term, substitute(again.expr, changed), again.source, generated=True)}


def _without_idle_hooks(equations: list[Equation], keep: set[Term]) -> dict[Term, Equation]:
    idle: dict[Named, Expr] = {}
    definitions = {}
    for stated in equations:
        equation = stated.substituted(idle)
        if isinstance(equation.term, Hook) and equation.expr.is_Atom:
            idle[equation.term] = equation.expr
        else:
            definitions[equation.term] = equation
    wanted = [term for term in definitions if term in keep and not isinstance(term, Hook)]
    return {equation.term: equation for equation in needed(definitions, wanted)}
