"""Sympy symbols that carry a unit and a meaning. In an expression each stands for its value in SI units."""

from math import inf
from typing import Self

from sympy import Symbol

from mfref.units.text import si_unit


class Named(Symbol):
    """A real symbol with a unit. `unit` is the one that sources use, `si` the one that equations use."""

    name: str
    unit: str
    si: str
    meaning: str

    def __new__(cls, name: str, unit: str, meaning: str) -> Self:
        # Sympy's cache knows a symbol by name alone, and a3 has another unit in each model.
        symbol = Symbol.__xnew__(cls, name, real=True)
        symbol.unit, symbol.si, symbol.meaning = unit, si_unit(unit), meaning
        return symbol

    def _hashable_content(self) -> tuple[object, ...]:
        return (self.name, self.unit, self.meaning)

    def __getnewargs_ex__(self) -> tuple[tuple[str, str, str], dict[str, object]]:
        return (self.name, self.unit, self.meaning), {}

    def __getstate__(self) -> dict[str, object]:
        return dict(vars(self))


class Input(Named):
    """A value that the caller gives."""


class Term(Named):
    """A value that an equation defines."""

    original: "Term | None" = None
    """The term of which this is a second evaluation, if it is one."""


class Hook(Term):
    """A term that exists so that a variant can replace it. While it is a bare symbol or number it is left out."""


class Guard(Term):
    """A small number that is added to a denominator. Correct code may choose another."""


class Coefficient(Named):
    """A value that a parameter set gives."""

    neutral: float | None
    """The value that switches its effect off. An essential coefficient has none."""
    bounds: tuple[float, float]
    """In SI. They are wide, and only keep it in its role during a fit."""
    positive: bool
    """Whether the equations scale by it, so that 0 and less make no sense."""
    one_sided: bool
    """Whether it changes sign in the mirror image, so that it is 0 where both sides are alike."""

    def __new__(
        cls,
        name: str,
        unit: str,
        meaning: str,
        neutral: float | None = None,
        *,
        bounds: tuple[float, float] = (-inf, inf),
        positive: bool = False,
        one_sided: bool = False,
    ) -> Self:
        symbol = super().__new__(cls, name, unit, meaning)
        symbol.neutral = None if neutral is None else float(neutral)
        symbol.bounds, symbol.positive, symbol.one_sided = bounds, positive, one_sided
        return symbol

    def _hashable_content(self) -> tuple[object, ...]:
        return (*super()._hashable_content(), repr(self.neutral))
