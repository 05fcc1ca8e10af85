"""The dimension check that every equation passes when it is built."""

from fractions import Fraction
from functools import cache

from sympy import Abs, Add, Expr, Max, Min, Mul, Pow, atan2, cos, sin, tan

from mfref.errors import ModelError
from mfref.symbolic.functions import Branch, nonzero, sgn
from mfref.symbolic.symbols import Named
from mfref.units.text import dimension, powers, spelled

_BASES = ("N", "m", "s", "rad")
Dimension = tuple[int | Fraction, ...]
_PURE: Dimension = (0, 0, 0, 0)
_ANGLE: Dimension = (0, 0, 0, 1)


def check_dimensions(term: Named, expr: Expr, *, angles: bool, balanced_only: bool = False) -> None:
    """Refuse an expression that adds unlike things, or is not of the term's dimension.

    With `angles` the radian is a dimension, which tells a per-degree B times radians from a pure number.
    """
    try:
        found = _dimension(expr, angles)
        if not balanced_only and not expr.is_number:  # a constant is in the term's own unit
            _same([_dimension(term, angles), found], expr)
    except ModelError as error:
        raise ModelError(f"The equation of {term} [{term.si}] is dimensionally wrong: {error}") from None


@cache
def _of_unit(unit: str, angles: bool) -> Dimension:
    found = dimension(powers(unit))
    return tuple(found.get(base, 0) if angles or base != "rad" else 0 for base in _BASES)


def _dimension(expr: Expr, angles: bool) -> Dimension | None:
    """None stands for zero and infinity, which fit any dimension."""
    if isinstance(expr, Named):
        return _of_unit(expr.si, angles)
    if expr.is_Symbol:
        raise ModelError(f"{expr} is a plain symbol, with no unit.")
    if expr.is_Atom:
        return None if expr.is_zero or expr.is_infinite else _PURE
    parts = [_dimension(argument, angles) for argument in expr.args]
    if isinstance(expr, Add | Min | Max | Abs | nonzero):
        return _same(parts, expr)
    if isinstance(expr, Mul):
        return tuple(map(sum, zip(*(part or _PURE for part in parts), strict=True)))
    if isinstance(expr, Branch):
        return _same(parts[1:], expr)
    if isinstance(expr, Pow) and expr.exp.is_Rational:
        exponent = expr.exp.p if expr.exp.q == 1 else Fraction(expr.exp.p, expr.exp.q)
        return tuple(power * exponent for power in parts[0] or _PURE)
    if isinstance(expr, atan2):
        _same(parts, expr)
    elif not isinstance(expr, sgn) and not (isinstance(expr, sin | cos | tan) and parts == [_ANGLE]):
        _same([_PURE, *parts], expr)
    return _PURE


def _same(parts: list[Dimension | None], expr: Expr) -> Dimension | None:
    distinct = list(dict.fromkeys(part for part in parts if part is not None))
    if len(distinct) > 1:
        shown = [spelled({b: p for b, p in zip(_BASES, part, strict=True) if p}) for part in distinct]  # type: ignore[misc]
        raise ModelError(f"{' meets '.join(shown)} in {expr}.")
    return distinct[0] if distinct else None
