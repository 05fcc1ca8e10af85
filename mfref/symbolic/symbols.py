"""Sympy symbols that carry a unit and a meaning. In an expression each stands for its value in SI units."""

import re
from math import inf
from typing import Self

from sympy import Symbol

from mfref.units.text import si_unit

_GREEK = "alpha|gamma|delta|kappa|lambda|mu|omega|phi|rho|sigma|zeta"


class Named(Symbol):
    """A real symbol with a unit. `unit` is the one that sources use, `si` the one that equations use."""

    name: str
    unit: str
    si: str
    meaning: str
    _notation = ""

    def __new__(cls, name: str, unit: str, meaning: str) -> Self:
        # Sympy's cache knows a symbol by name alone, and a3 has another unit in each model.
        symbol = Symbol.__xnew__(cls, name, real=True)
        symbol.unit, symbol.si, symbol.meaning = unit, si_unit(unit), meaning
        return symbol

    def typeset(self, notation: str) -> Self:
        """Gives the symbol its source's notation, in LaTeX, where the name does not show it."""
        self._notation = notation
        return self

    @property
    def is_typeset(self) -> bool:
        return bool(self._notation)

    @property
    def notation(self) -> str:
        return self._notation or _notation_of(self.name)

    def _latex(self, printer: object) -> str:
        # Sympy puts an exponent straight after a symbol.
        return f"{{{self.notation}}}" if re.search("['^]", self.notation) else self.notation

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

    original: Term | None = None
    """The term of which this is a second evaluation, if it is one."""
    slope_of: tuple[Named, ...] = ()
    """If it is a derivative: of what, and then by what in turn."""
    is_part = False
    """Whether it only names a part of another term's equation."""

    @property
    def notation(self) -> str:
        if not self.slope_of:
            return super().notation
        of, *by = (symbol.notation for symbol in self.slope_of)
        order, below = f"^{{{len(by)}}}" * (len(by) > 1), r"\,".join(rf"\partial {symbol}" for symbol in by)
        return rf"\frac{{\partial{order} {of}}}{{{below}}}"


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


def subscripted(notation: str, more: str) -> str:
    """The notation with more in its subscript."""
    if found := re.fullmatch(r"(.*?)_\{(.*?)\}(\^.*)?", notation):
        return f"{found[1]}_{{{found[2]},{more}}}{found[3] or ''}"
    return f"{{{notation}}}_{{{more}}}"


def _notation_of(name: str) -> str:
    """Fx0, mux, a3 and alpha_t_eq are a letter with subscripts. Any other name is set upright, as a word."""
    found = re.fullmatch(
        rf"({_GREEK}|[A-Z](?=[A-Z]?[a-z\d]|_|$)|[a-z](?=[xyz\d_]|$))([A-Za-z\d]{{0,4}})((?:_[^\W_]+)*)", name
    )
    if not found:
        return _word(name)
    subscripts = [*filter(None, [found[2]]), *map(_word, found[3].split("_")[1:])]
    return _word(found[1]) + f"_{{{','.join(subscripts)}}}" * bool(subscripts)


def _word(word: str) -> str:
    if re.fullmatch(_GREEK, word):
        return r"\varphi" if word == "phi" else f"\\{word}"
    return word if len(word) == 1 else r"\mathrm{" + word.replace("_", r"\_") + "}"
