"""The three ways to define a term, and a way to change a definition."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import InitVar, dataclass, replace
from functools import cached_property
from typing import Self

from sympy import Expr, S, evaluate

from mfref.symbolic.dimensions import check_dimensions
from mfref.symbolic.substitution import simplified, substitute, substitute_as_written
from mfref.symbolic.symbols import Named, Term

NEWTON_STEPS = 60
# Convergence is quadratic, so a step this small leaves an error far below rounding.
NEWTON_TOLERANCE = 1e-10


def as_written() -> AbstractContextManager[None]:
    """Inside, sympy neither sorts nor simplifies, so that an equation can be printed as its source has it."""
    return evaluate(False)


@dataclass(frozen=True)
class Equation:
    """term = written, as `source` gives it. Generated equations are in sympy's form already, and are not checked."""

    term: Term
    written: Expr
    source: str
    generated: InitVar[bool] = False

    def __post_init__(self, generated: bool) -> None:
        object.__setattr__(self, "written", S(self.written))
        if generated:
            vars(self)["expr"] = self.written
        else:
            self.check(angles=False)

    @cached_property
    def expr(self) -> Expr:
        """The right side in sympy's own form, which is what is computed with."""
        return simplified(self.written)

    def check(self, *, angles: bool) -> None:
        check_dimensions(self.term, self.written, angles=angles)

    @cached_property
    def uses(self) -> tuple[Named, ...]:
        """The symbols that must be known first, in a fixed order."""
        return tuple(sorted(self._symbols(), key=lambda symbol: symbol.name))

    def _symbols(self) -> set[Named]:
        return self.expr.free_symbols

    def with_expr(self, expr: Expr) -> Self:
        return replace(self, written=expr, generated=True)

    def substituted(self, replacements: Mapping[Named, Expr], term: Term | None = None) -> Self:
        """The equation with symbols replaced, as the definition of `term` if that is given."""
        if term is None and not any(symbol in replacements for symbol in self.uses):
            return self
        return self._rewritten({symbol: replacements[symbol] for symbol in self.uses if symbol in replacements}, term)

    def _rewritten(self, replacements: dict[Named, Expr], term: Term | None) -> Self:
        return replace(self, term=term or self.term, written=substitute(self.expr, replacements), generated=True)


@dataclass(frozen=True, kw_only=True)
class Implicit(Equation):
    """The term is the root of expr = 0 that Newton's method reaches from `start`.

    `expr` may use terms that depend on the root; a model writes those out when it is built.
    """

    start: Expr

    def check(self, *, angles: bool) -> None:
        check_dimensions(self.term, self.written, angles=angles, balanced_only=True)
        check_dimensions(self.term, self.start, angles=angles)

    def _symbols(self) -> set[Named]:
        return (self.expr.free_symbols | self.start.free_symbols) - {self.term}

    def _rewritten(self, replacements: dict[Named, Expr], term: Term | None) -> Self:
        rewritten = super()._rewritten({**replacements, self.term: term or self.term}, term)
        return replace(rewritten, start=substitute(simplified(self.start), replacements), generated=True)


@dataclass(frozen=True, kw_only=True)
class Again(Equation):
    """The term is `expr` evaluated again with the symbols in `at` changed.

    A model copies the terms in between, with `suffix` on their names, so a variant reaches the copies too.
    """

    at: Mapping[Named, Expr]
    """A term that stands for itself here keeps its value."""
    suffix: str
    subscript: str = ""
    """What their notation gains, in LaTeX. By default the suffix."""

    def check(self, *, angles: bool) -> None:
        super().check(angles=angles)
        for symbol, value in self.at.items():
            check_dimensions(symbol, S(value), angles=angles)


@dataclass(frozen=True)
class Edit:
    """In the equation of `term`, each of these parts as it is written gives way to another. Edits add up."""

    term: Term
    replacements: Mapping[Expr, Expr]
    source: str

    def applied_to(self, equation: Equation) -> Equation:
        written = substitute_as_written(equation.written, self.replacements)
        return replace(equation, written=written, source=f"{equation.source}; changed as in {self.source}")
