"""Expressions as text and as LaTeX, in the order in which they were written. Sympy's printers would sort them."""

import re
from fractions import Fraction

from sympy import Abs, Expr, Mul, Pow, Rational, S

from mfref.symbolic.functions import Branch, if_negative

_GAP = "\0"
"""Where a line of LaTeX may break."""
_LINE = 80
"""In characters as they are set, which fills the width of a page."""
_FUNCTIONS = {"atan": r"\arctan", "acos": r"\arccos", "log": r"\ln", "Min": r"\min", "Max": r"\max"}


def as_text(expr: Expr) -> str:
    """In Python's syntax."""
    return _Text().any(expr)


def as_latex(expr: Expr) -> list[str]:
    """The lines of the formula."""
    lines = [""]
    for part in _Latex().any(expr).split(_GAP):
        if lines[-1] and _width(lines[-1] + part) > _LINE:
            lines.append(part.strip() if re.match(r" ?([-+]|\\cdot|\\text)", part) else rf"\cdot{part}")
        else:
            lines[-1] += part
    return lines


def aligned(rows: list[tuple[str, list[str]]]) -> str:
    """Left sides, each with the lines that follow it, as one block of LaTeX."""
    lines = (f"{left} &{lines[0]}" + "".join(rf" \\{chr(10)}&\qquad {x}" for x in lines[1:]) for left, lines in rows)
    return "\\begin{aligned}\n" + " \\\\\n".join(line.strip() for line in lines) + "\n\\end{aligned}"


def summands(expr: Expr) -> list[Expr]:
    return [part for argument in expr.args for part in summands(argument)] if expr.is_Add else [expr]


def _width(latex: str) -> float:
    letters = re.sub(r"\\(left|right|Big[lr]|frac|mathrm|operatorname|text|,)|[{}_^ ]", "", latex)
    return len(re.sub(r"\\(?!arc|sin|cos|tan|exp)[a-zA-Z]+", "x", letters))


def _is_divisor(factor: Expr) -> bool:
    return bool(factor.is_Pow and factor.exp.is_Number and factor.exp < 0)


def _is_fraction(number: Expr) -> bool:
    """A half or a third, as against a decimal."""
    return number.is_Rational and number.q > 1 and (number.q < 5 or Fraction(repr(float(number))) != Fraction(number))


def _product(expr: Expr, *, merged: bool = False) -> tuple[bool, list[Expr], list[Expr]]:
    """Whether it is negative, and the factors above and below the line. A quotient among factors stays one factor."""
    negative, above, below = False, list[Expr](), list[Expr]()
    factors = Mul.make_args(expr)
    merged = merged or any(map(_is_divisor, factors))
    for factor in factors:
        sign, top, bottom = False, [factor], list[Expr]()
        if factor.is_Mul:
            sign, top, bottom = _product(factor, merged=merged)
            if top and bottom and not merged:
                top, bottom = [Mul(*top, *(Pow(x, -1, evaluate=False) for x in bottom), evaluate=False)], []
        elif _is_divisor(factor):
            power = factor.base if factor.exp == -1 else Pow(factor.base, -factor.exp, evaluate=False)
            sign, bottom, top = _product(power, merged=True)
        elif _is_fraction(factor):
            sign, top, bottom = factor.p < 0, [S(abs(factor.p))], [S(factor.q)]
        elif factor.is_Number:
            sign, top = bool(factor < 0), [abs(factor)]
        negative ^= sign
        above += [part for part in top if part is not S.One]
        below += [part for part in bottom if part is not S.One]
    return negative, above, below


class _Text:
    gap, times = "", "*"

    def any(self, expr: Expr) -> str:
        text = ""
        for part in summands(expr):
            negative, above, below = _product(part)
            sign = f"{self.gap} {'-' if negative else '+'} " if text else "-" * negative
            if below:
                text += sign + self.quotient(above or [S.One], below)
            else:
                text += sign + (self.factors(above or [S.One]) if negative or len(above) != 1 else self.alone(above[0]))
        return text

    def alone(self, expr: Expr) -> str:
        return self.any(expr) if expr.is_Add else self.factor(expr)

    def factors(self, factors: list[Expr]) -> str:
        return self.times.join(map(self.factor, factors))

    def factor(self, expr: Expr) -> str:
        if expr.is_Add:
            return self.bracketed(self.any(expr))
        if expr.is_Mul:
            return self.any(expr)
        if expr.is_Pow:
            return self.power(*expr.args)
        return self.call(expr) if expr.args else self.atom(expr)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        return f"{self.factors(above)}/{self.factor(below[0]) if len(below) == 1 else f'({self.factors(below)})'}"

    def tight(self, expr: Expr) -> str:
        """As the base or the exponent of a power."""
        loose = expr.is_Add or expr.is_Mul or expr.is_Pow or (expr.is_Number and (expr < 0 or _is_fraction(expr)))
        return self.bracketed(self.any(expr)) if loose else self.factor(expr)

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"sqrt({self.any(base)})" if exponent is S.Half else f"{self.tight(base)}**{self.tight(exponent)}"

    def call(self, expr: Expr) -> str:
        return f"{type(expr).__name__}({', '.join(map(self.any, expr.args))})"

    def atom(self, expr: Expr) -> str:
        return f"{float(expr):.15g}" if expr.is_Float or expr.is_Rational else str(expr)


class _Latex(_Text):
    gap, times = _GAP, _GAP + " "

    def whole(self, expr: Expr) -> str:
        return self.any(expr).replace(_GAP, "")

    def factors(self, factors: list[Expr]) -> str:
        first, *others = map(self.factor, factors)
        return first + "".join(_GAP + (r" \cdot " if text[0].isdigit() else " ") + text for text in others)

    def bracketed(self, text: str) -> str:
        left, right = "()" if r"\{" in text else (r"\{", r"\}") if "[" in text else "[]" if "(" in text else "()"
        if _width(text) < _LINE * 0.75:
            text = text.replace(_GAP, "")
        if r"\frac" not in text and r"\sqrt" not in text:
            return f"{left}{text}{right}"
        # A line cannot break between \left and \right.
        return rf"\Bigl{left}{text}\Bigr{right}" if _GAP in text else rf"\left{left}{text}\right{right}"

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        top, bottom = (self.alone(side[0]) if len(side) == 1 else self.factors(side) for side in (above, below))
        if _width(top) > _LINE * 0.75 and len(above) > 1:
            return f"{self.factors(above[:-1])}{self.times}{self.quotient(above[-1:], below)}"
        return rf"\frac{{{top}}}{{{bottom}}}".replace(_GAP, "")

    def power(self, base: Expr, exponent: Expr) -> str:
        if exponent in (S.Half, Rational(1, 3)):
            return rf"\sqrt{'' if exponent is S.Half else '[3]'}{{{self.whole(base)}}}"
        raised, text = f"^{{{self.whole(exponent)}}}", self.tight(base)
        if type(base).__name__ in ("sin", "cos", "tan"):
            return self.call(base, raised)
        if (base.is_Function and not isinstance(base, Abs)) or (base.is_Symbol and r"\frac" in text):
            text = self.bracketed(text)
        return f"{{{text}}}{raised}" if base.is_Symbol and re.search("['^]", text) else text + raised

    def call(self, expr: Expr, raised: str = "") -> str:
        name = type(expr).__name__
        if isinstance(expr, Abs):
            return rf"\left|{self.whole(expr.args[0])}\right|"
        if isinstance(expr, Branch):
            x, then, otherwise = map(self.any, expr.args)
            test = f"{x} {'<' if isinstance(expr, if_negative) else '='} 0"
            return self.bracketed(rf"{then}{_GAP}\text{{ if }}{test}{_GAP}\text{{, else }}{otherwise}")
        command = f"\\{name}" if name in ("sin", "cos", "tan", "tanh", "exp") else rf"\operatorname{{{name}}}"
        return _FUNCTIONS.get(name, command) + raised + self.bracketed(r",\ ".join(map(self.any, expr.args)))

    def atom(self, expr: Expr) -> str:
        if expr.is_Symbol:
            return expr.notation
        text = {"pi": r"\pi", "oo": r"\infty"}.get(plain := super().atom(expr), plain)
        return re.sub(r"e\+?(-?)0*(\d+)$", r" \\cdot 10^{\1\2}", text).removeprefix(r"1 \cdot ")
