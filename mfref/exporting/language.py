"""What writing a routine down has in common in every language."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import ClassVar

from sympy import Expr, Rational, Symbol, cse, numbered_symbols
from sympy.printing.codeprinter import CodePrinter

from mfref.exporting.header import header
from mfref.exporting.routine import Routine
from mfref.symbolic import Implicit, Named
from mfref.symbolic.derivatives import partial
from mfref.symbolic.equations import NEWTON_STEPS, NEWTON_TOLERANCE
from mfref.symbolic.functions import Branch, if_negative
from mfref.symbolic.substitution import number

_WIDTH = 116
_LONGEST_NAME = 54  # MATLAB allows 63, and a suffix may follow
_OURS = "J blank iteration jacobian larger nonzero pi sgn smaller where"
_MATHEMATICS = "abs acos atan atan2 cbrt cos exp log pow sin sqrt tan tanh"
# The min and max of C, MATLAB and Python drop a NaN, which would make a root that was not found look plausible.
_EXTREMES = {"Min": "smaller", "Max": "larger"}


class Printer(CodePrinter):
    """What all languages print differently from sympy. It comes before sympy's printer among a class's bases."""

    # Without a method of this name, signs and branches do not print themselves as nested `Piecewise`.
    printmethod = "_exported"
    choice: ClassVar[str]
    """How the language writes a branch, from {test}, {then} and {otherwise}."""
    calls: ClassVar[Mapping[str, str]]
    """The language's name for each function or constant that sympy names otherwise."""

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
        return f"{self.calls.get(name, _EXTREMES.get(name, name))}({', '.join(map(self._print, expr.args))})"

    def _print(self, expr: Expr, **settings: object) -> str:
        # Sympy would rewrite some functions, and leave the module's name on others.
        if not isinstance(expr, Branch) and (expr.is_Function or type(expr).__name__ in _EXTREMES):
            return self._print_Function(expr)
        return super()._print(expr, **settings)

    def parenthesize(self, item: Expr, level: int, strict: bool = False) -> str:
        return self._print(item) if item.is_Number and item >= 0 else super().parenthesize(item, level, strict)


class Language(ABC):
    title: ClassVar[str]
    printer_class: ClassVar[type[Printer]]
    reserved: ClassVar[frozenset[str]]
    """Words that can name nothing."""
    library: ClassVar[frozenset[str]] = frozenset()
    """Words that can name a variable, but no function."""
    comment: ClassVar[str]
    assignment: ClassVar[str]
    """A statement, from {name} and {value}."""
    loop: ClassVar[str]
    """Repeats {body} up to {count} times, until {test} holds at every point."""
    variables: ClassVar[str]
    """Starts {name} at {value}, so that the loop can change it and {name}_step."""
    continuation: ClassVar[str] = ""
    helpers: ClassVar[Mapping[str, str]]
    """The code that defines each word, for the files that use it. One may use those after it."""
    jacobian_usage: ClassVar[str]

    def __init__(self, routine: Routine, name: str) -> None:
        self.routine, self.name = routine, name
        taken = {*self._kept_words(), name, f"{name}_jacobian"}
        symbols = (*routine.arguments, *routine.values, *routine.definitions)
        self.printer = self.printer_class({symbol: f"{symbol}_" for symbol in symbols if symbol.name in taken})

    @classmethod
    def _kept_words(cls) -> set[str]:
        return {*cls.reserved, *cls.printer_class.calls.values(), *_OURS.split(), *_MATHEMATICS.split()}

    @classmethod
    def can_name_a_function(cls, name: str) -> bool:
        valid = isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and len(name) <= _LONGEST_NAME
        return bool(valid) and name not in {*cls._kept_words(), *cls.library}

    def source(self) -> str:
        return "\n".join(line.rstrip() for line in self.file()) + "\n"

    @abstractmethod
    def file(self) -> Iterable[str]:
        """Every line of the source."""

    def code(self, expr: Expr) -> str:
        return self.printer._print(expr)

    def listed(self, symbols: Iterable[Named]) -> str:
        return ", ".join(map(self.code, symbols))

    def header(self) -> list[str]:
        return [f"{self.comment} {line}" for line in header(self.routine, self.jacobian_usage.format(name=self.name))]

    def constants(self) -> Iterator[str]:
        for symbol, value in self.routine.constants.items():
            yield from self.assigned(symbol, number(value))

    def body(self, *, jacobian: bool) -> Iterator[str]:
        for equation in self.routine.steps(jacobian=jacobian):
            if isinstance(equation, Implicit):
                yield from self._solved(equation)
            else:
                yield from self.assigned(equation.term, equation.expr)

    def helpers_of(self, lines: Iterable[str]) -> list[str]:
        words, used = self.words_of(lines), []
        for word, code in self.helpers.items():
            if word in words:
                used.append(code)
                words |= self.words_of([code])
        return used

    def words_of(self, lines: Iterable[str]) -> set[str]:
        return {word for line in lines for word in re.findall(r"\w+", line.partition(self.comment)[0])}

    def assigned(self, symbol: Symbol, expr: Expr) -> list[str]:
        lines = self.statement(self.code(symbol), self.code(expr))
        if not isinstance(symbol, Named):
            return lines
        remark = f"{self.comment} [{symbol.si}] {symbol.meaning}"
        return [f"{lines[0]}  {remark}"] if len("".join(lines) + remark) < _WIDTH - 2 else [remark, *lines]

    def statement(self, name: str, value: str, *, again: bool = False) -> list[str]:
        form = self.assignment[self.assignment.index("{") :] if again else self.assignment
        return self.wrapped(form.format(name=name, value=value))

    def wrapped(self, line: str) -> list[str]:
        width = _WIDTH - len(self.continuation)
        *first, last = textwrap.wrap(
            line, width, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )
        return [*(part + self.continuation for part in first), last]

    def _solved(self, root: Implicit) -> Iterator[str]:
        name = self.code(root.term)
        step = root.expr / partial(root.expr, root.term)
        shared, (change,) = cse(step, numbered_symbols(f"{name}_part", real=True), order="none")
        body = [line for part in shared for line in self.assigned(*part)]
        body = indented([*body, *self.statement(f"{name}_step", self.code(change), again=True)])
        body += indented(self.statement(name, f"{name} - {name}_step", again=True))
        test = f"{self.printer.calls['Abs']}({name}_step) <= {NEWTON_TOLERANCE!r}*{self.printer.calls['Abs']}({name})"
        yield f"{self.comment} [{root.term.si}] {root.term.meaning}, by Newton's method"
        yield from self.wrapped(self.variables.format(name=name, value=self.code(root.start)))
        yield from self.loop.format(body="\n".join(body), count=NEWTON_STEPS, test=test).splitlines()
        result = self.printer.choice.format(test=test, then=name, otherwise=self.printer.calls["NaN"])
        yield from self.statement(name, result, again=True)


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
