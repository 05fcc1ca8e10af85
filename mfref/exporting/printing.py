"""What the printers of all languages do differently from sympy's own."""

from collections.abc import Mapping
from fractions import Fraction
from typing import ClassVar

from sympy import Expr, Rational
from sympy.printing.codeprinter import CodePrinter

from mfref.symbolic.functions import Branch, if_negative

# The min and max of C, MATLAB and Python drop a NaN, which would make a root that was not found look plausible.
EXTREMES = {"Min": "smaller", "Max": "larger"}


class Printer(CodePrinter):
    """Comes before one of sympy's code printers among a class's bases."""

    # Without a method of this name, signs and branches do not print themselves as nested `Piecewise`.
    printmethod = "_exported"
    choice: ClassVar[str]
    """How the language writes a branch, from {test}, {then} and {otherwise}."""
    calls: ClassVar[Mapping[str, str]]
    """The language's name for each function that sympy names otherwise."""

    def __init__(self, names: Mapping[Expr, str]) -> None:
        super().__init__()
        self.names = names

    def _print_Symbol(self, expr: Expr) -> str:
        return self.names.get(expr, expr.name)

    def _print_Float(self, expr: Expr) -> str:
        return repr(float(expr))

    def _print_Rational(self, expr: Rational) -> str:
        decimal = repr(float(expr))
        return decimal if Fraction(decimal) == Fraction(expr.p, expr.q) else f"({expr.p}.0/{expr.q})"

    # An integer would make C divide by truncation and Python return an int.
    _print_Integer = _print_Zero = _print_Half = _print_Float

    def _print_Pi(self, expr: Expr) -> str:
        return "pi"

    def _print_Branch(self, expr: Branch) -> str:
        x, then, otherwise = map(self._print, expr.args)
        test = f"{x} {'<' if isinstance(expr, if_negative) else '=='} 0"
        return self.choice.format(test=test, then=then, otherwise=otherwise)

    _print_if_zero = _print_if_negative = _print_Branch

    def _print_Function(self, expr: Expr) -> str:
        name = type(expr).__name__
        return f"{self.calls.get(name, EXTREMES.get(name, name))}({', '.join(map(self._print, expr.args))})"

    def _print(self, expr: Expr, **settings: object) -> str:
        # Sympy would rewrite some functions, and leave the module's name on others.
        if not isinstance(expr, Branch) and (expr.is_Function or type(expr).__name__ in EXTREMES):
            return self._print_Function(expr)
        return super()._print(expr, **settings)

    def parenthesize(self, item: Expr, level: int, strict: bool = False) -> str:
        return self._print(item) if item.is_Number and item >= 0 else super().parenthesize(item, level, strict)
