"""Signs and branches.

Sympy's own `sign` differentiates to DiracDelta, and its `Piecewise` multiplies out when a condition holds another.
These stay small, differentiate branch by branch, and print as `Piecewise` in every language.
"""

from sympy import Eq, Expr, Function, Max, Min, Piecewise, S, Symbol, sign
from sympy.logic.boolalg import Boolean
from sympy.printing.printer import Printer


class _Printable(Function):
    def plain(self, first: Expr) -> Expr:
        """The same function in sympy's own terms, with `first` as its first argument."""
        raise NotImplementedError

    def _eval_is_extended_real(self) -> bool:
        return True

    def _eval_rewrite_as_Piecewise(self, *args: Expr, **hints: object) -> Expr:
        return self.plain(args[0])

    def _code(self, printer: Printer) -> str:
        # As a symbol named by its own code, the argument is safe from being folded into the condition.
        return f"({printer._print(self.plain(Symbol(f'({printer._print(self.args[0])})')))})"

    _pythoncode = _numpycode = _mpmathcode = _jaxcode = _lambdacode = _code
    _ccode = _cxxcode = _fcode = _octave = _julia = _javascript = _code


class sgn(_Printable):
    """-1, 0 or 1."""

    @classmethod
    def eval(cls, x: Expr) -> Expr | None:
        if x.is_Number or (x.is_number and x.is_comparable):
            return sign(x)
        return -cls(-x) if x.could_extract_minus_sign() else None

    def plain(self, first: Expr) -> Expr:
        return sign(first)

    def fdiff(self, argindex: int = 1) -> Expr:
        return S.Zero

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        power = f"^{{{exp}}}" if exp else ""
        return rf"\operatorname{{sgn}}{power}\left({printer._print(self.args[0])}\right)"


class Branch(_Printable):
    """The second argument where the first meets a condition, otherwise the third."""

    @staticmethod
    def condition(x: Expr) -> Boolean:
        raise NotImplementedError

    @classmethod
    def eval(cls, x: Expr, then: Expr, otherwise: Expr) -> Expr | None:
        if then == otherwise:
            return then
        if x.is_Number or (x.is_number and x.is_comparable):
            return then if cls.condition(x) else otherwise
        return None

    def plain(self, first: Expr) -> Expr:
        return Piecewise((self.args[1], self.condition(first)), (self.args[2], True), evaluate=False)

    def _eval_derivative(self, symbol: Symbol) -> Expr:
        return self.func(self.args[0], self.args[1].diff(symbol), self.args[2].diff(symbol))

    def _latex(self, printer: Printer, exp: str | None = None) -> str:
        x, then, otherwise = (printer._print(argument) for argument in self.args)
        test = "<" if isinstance(self, if_negative) else "="
        cases = rf"\begin{{cases}} {then} & {x} {test} 0 \\ {otherwise} & \text{{otherwise}} \end{{cases}}"
        return rf"\left({cases}\right)" + (f"^{{{exp}}}" if exp else "")


class if_negative(Branch):
    """if_negative(x, a, b) is a where x < 0, otherwise b."""

    @staticmethod
    def condition(x: Expr) -> Boolean:
        return x < 0


class if_zero(Branch):
    """if_zero(x, a, b) is a where x = 0, otherwise b."""

    @staticmethod
    def condition(x: Expr) -> Boolean:
        return x.is_zero if x.is_number else Eq(x, 0)


class nonzero(_Printable):
    """x, or 1 where x = 0: a denominator for quotients whose value does not matter there."""

    @classmethod
    def eval(cls, x: Expr) -> Expr | None:
        if x.is_number:
            return S.One if x.is_zero else x
        return None

    def plain(self, first: Expr) -> Expr:
        return Piecewise((1, Eq(first, 0)), (first, True), evaluate=False)

    def fdiff(self, argindex: int = 1) -> Expr:
        return if_zero(self.args[0], 0, 1)


def sgn_plus(x: Expr) -> Expr:
    """-1 where x < 0, otherwise 1."""
    return if_negative(x, -1, 1)


def cap(x: Expr, highest: Expr) -> Expr:
    """Min, without the milliseconds that sympy spends on trying to order symbols."""
    return _extreme(Min, S.Infinity, S(x), S(highest))


def floor(x: Expr, lowest: Expr) -> Expr:
    """Max, likewise."""
    return _extreme(Max, S.NegativeInfinity, S(x), S(lowest))


def _extreme(function: type[Expr], identity: Expr, x: Expr, bound: Expr) -> Expr:
    if identity in (x, bound):
        return bound if x == identity else x
    return function(x, bound, evaluate=x.is_number and bound.is_number)
