"""What writing a routine down has in common in every language."""

import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import ClassVar

from sympy import Expr, Symbol, cse, numbered_symbols

from mfref.exporting.header import header
from mfref.exporting.printing import Printer
from mfref.exporting.routine import Routine
from mfref.symbolic import Implicit, Named
from mfref.symbolic.derivatives import partial
from mfref.tyre.formulas import number

_WIDTH = 116
_LONGEST_NAME = 54  # MATLAB allows 63, and a suffix may follow
_OURS = "J blank change iteration jacobian larger nonzero pi sgn smaller where"
_MATHEMATICS = "abs acos atan atan2 cbrt cos exp log pow sin sqrt tan tanh"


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

    @abstractmethod
    def newton(self, root: str, start: str, step: list[str]) -> Iterable[str]:
        """The loop around `step`, which sets `change`. It leaves NaN in the root if it does not converge."""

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

    def statement(self, name: str, value: str) -> list[str]:
        return self.wrapped(self.assignment.format(name=name, value=value))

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
        lines = [line for part in (*shared, (Symbol("change"), change)) for line in self.assigned(*part)]
        yield f"{self.comment} [{root.term.si}] {root.term.meaning}, by Newton's method"
        yield from self.newton(name, self.code(root.start), lines)


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
