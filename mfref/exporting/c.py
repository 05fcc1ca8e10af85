"""C99."""

import math
from collections.abc import Iterator
from typing import ClassVar

from sympy.printing.c import C99CodePrinter, known_functions_C99

from mfref.exporting.language import Language, Printer, indented

_IN_MATH_H = {*dir(math), *known_functions_C99, "j0", "j1", "jn", "y0", "y1", "yn", "rint", "round", "logb", "signbit"}
_ELSEWHERE = "abort exit free index main malloc printf puts rand read signal time write"


class _Printer(Printer, C99CodePrinter):
    choice = "({test} ? {then} : {otherwise})"
    calls: ClassVar = {"Abs": "fabs", "NaN": "NAN"}
    # M_PI and its kin are not in the standard.
    math_macros: ClassVar[dict[object, str]] = {}


class C(Language):
    title = "C"
    printer_class = _Printer
    reserved = frozenset({*C99CodePrinter.reserved_words, "NAN", "INFINITY"})
    library = frozenset({*(name + size for name in _IN_MATH_H for size in ("", "f", "l")), *_ELSEWHERE.split()})
    comment = "//"
    assignment = "const double {name} = {value};"
    variables = "double {name}_step = 0.0, {name} = {value};"
    loop = "for (int iteration = 0; iteration < {count}; iteration++) {{\n{body}\n    if ({test}) break;\n}}"
    helpers: ClassVar = {
        "pi": f"static const double pi = {math.pi!r};",
        "sgn": "static double sgn(double x) { return (x > 0) - (x < 0); }",
        "smaller": "static double smaller(double a, double b) { return a < b || isnan(a) ? a : b; }",
        "larger": "static double larger(double a, double b) { return a > b || isnan(a) ? a : b; }",
        "nonzero": "static double nonzero(double x) { return x == 0 ? 1.0 : x; }",
    }
    linkage = ""
    jacobian_usage = "{name}_jacobian also fills J[output][column]:"

    def file(self) -> Iterator[str]:
        functions = [*self._function(jacobian=False), *(self._function(jacobian=True) if self.routine.by else ())]
        yield from (*self.header(), "", "#include <math.h>", "")
        yield from (line if line.startswith(("//", " ")) else f"static {line}" for line in self.constants())
        if helpers := self.helpers_of(functions):
            yield from ("", *helpers)
        yield from functions

    def _function(self, *, jacobian: bool) -> Iterator[str]:
        routine = self.routine
        parameters = [f"double {self.code(symbol)}" for symbol in routine.arguments]
        parameters += [f"double *{term}_out" for term in routine.outputs]
        used = routine.leaves(routine.results(jacobian=jacobian))
        lines = [f"(void){self.code(symbol)};" for symbol in routine.arguments if symbol not in used]
        lines += self.body(jacobian=jacobian)
        lines += [f"*{term}_out = {self.code(term)};" for term in routine.outputs]
        if jacobian:
            parameters.append(f"double J[{len(routine.outputs)}][{len(routine.by)}]")
            for row, slopes in enumerate(routine.slopes):
                lines += [f"J[{row}][{column}] = {self.code(slope)};" for column, slope in enumerate(slopes)]
        prototype = f"{self.linkage}void {self.name}{'_jacobian' * jacobian}({', '.join(parameters)})"
        yield from ("", *self.wrapped(prototype), "{", *indented(lines), "}")
