"""Python: with `math` for one point, or with numpy for arrays."""

import keyword
from collections.abc import Iterator
from typing import ClassVar

from sympy import Expr, S
from sympy.printing.precedence import precedence
from sympy.printing.pycode import PythonCodePrinter

from mfref.exporting.language import Language, Printer, indented

_IN_BOTH = ("cos", "exp", "log", "nan", "pi", "sin", "sqrt", "tan", "tanh")


class _Printer(Printer, PythonCodePrinter):
    choice = "({then} if {test} else {otherwise})"
    calls: ClassVar = {"Abs": "abs", "NaN": "nan"}

    def _print_Pow(self, expr: Expr, rational: bool = False) -> str:
        base, exponent = expr.args
        if exponent is S.Half:
            return f"sqrt({self._print(base)})"
        if exponent.is_Integer:
            return f"{self.parenthesize(base, precedence(expr))}**{exponent}"
        # For a negative base, ** would carry on in complex numbers.
        return f"{self.calls.get('Pow', 'pow')}({self._print(base)}, {self._print(exponent)})"


class Python(Language):
    title = "Python"
    printer_class: ClassVar[type[Printer]] = _Printer
    module: ClassVar[str] = "math"
    imported: ClassVar[tuple[str, ...]] = (*_IN_BOTH, "acos", "atan", "atan2", "pow")
    reserved = frozenset({*keyword.kwlist, *imported, "float", "range"})
    comment = "#"
    assignment = "{name} = {value}"
    continuation = " \\"
    variables = assignment
    loop = "for iteration in range({count}):\n{body}\n    if {test}:\n        break"
    matrix: ClassVar[str] = "J"
    helpers: ClassVar = {
        "sgn": "\n\ndef sgn(x):\n    return 1.0 if x > 0 else -1.0 if x < 0 else 0.0",
        "smaller": "\n\ndef smaller(a, b):\n    return a if a < b or a != a else b",
        "larger": "\n\ndef larger(a, b):\n    return a if a > b or a != a else b",
        "nonzero": "\n\ndef nonzero(x):\n    return x + (x == 0)",
    }
    jacobian_usage: ClassVar[str] = "{name}_jacobian returns the outputs, then J[output][column]:"

    def file(self) -> Iterator[str]:
        functions = [*self.function(jacobian=False), *(self.function(jacobian=True) if self.routine.by else ())]
        used = sorted(self.words_of(functions).intersection(self.imported))
        yield from (*self.header(), "")
        if used:
            yield from (*self.wrapped(f"from {self.module} import {', '.join(used)}"), "")
        yield from (*self.constants(), *self.helpers_of(functions), *functions)

    def function(self, *, jacobian: bool) -> Iterator[str]:
        yield from ("", "", *self.opening(f"{self.name}{'_jacobian' * jacobian}"))
        yield from indented(self.body(jacobian=jacobian))
        results = [self.result(term) for term in self.routine.outputs]
        if jacobian:
            rows = [f"[{', '.join(map(self.result, row))}]," for row in self.routine.slopes]
            yield from indented(["J = [", *indented(line for row in rows for line in self.wrapped(row)), "]"])
            results.append(self.matrix)
        yield from indented(self.wrapped(f"return {', '.join(results)}"))

    def opening(self, name: str) -> list[str]:
        return [f"def {name}({self.listed(self.routine.arguments)}):"]

    def result(self, term: Expr) -> str:
        return self.code(term)


class _ArrayPrinter(_Printer):
    choice = "where({test}, {then}, {otherwise})"
    calls: ClassVar = {
        **{name: f"arc{name[1:]}" for name in ("acos", "atan", "atan2")},
        **_Printer.calls,
        "Min": "minimum",
        "Max": "maximum",
        "sgn": "sign",
        "Pow": "power",
    }


class Numpy(Python):
    printer_class = _ArrayPrinter
    module = "numpy"
    imported = (
        *_IN_BOTH,
        *(name for name in _ArrayPrinter.calls.values() if name != "abs"),
        *("array", "broadcast", "errstate", "moveaxis", "where", "zeros"),
    )
    loop = Python.loop.replace("{test}", "({test}).all()")
    matrix = "moveaxis(array(J), (0, 1), (-2, -1))"
    reserved = Python.reserved | set(imported)
    jacobian_usage = "{name}_jacobian returns the outputs, then J[..., output, column]:"

    def opening(self, name: str) -> list[str]:
        arguments = self.routine.arguments
        return [
            '@errstate(divide="ignore", invalid="ignore")  # `where` computes the branch that it does not take too',
            *super().opening(name),
            f"    blank = zeros(broadcast({self.listed(arguments)}).shape)",
            *(f"    {argument} = {argument} + blank" for argument in map(self.code, arguments)),
        ]

    def result(self, term: Expr) -> str:
        return f"{self.code(term)} + blank"
