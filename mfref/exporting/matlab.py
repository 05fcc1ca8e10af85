"""MATLAB and Octave, element by element, in the subset that a Simulink MATLAB Function block compiles."""

from collections.abc import Iterator
from typing import ClassVar

from sympy import Expr
from sympy.printing.octave import OctaveCodePrinter

from mfref.exporting.language import Language, Printer, indented

_KEYWORDS = """break case catch classdef continue do else elseif end endfor endfunction endif endwhile for function
global if otherwise parfor persistent return spmd switch try until while"""
_CALLED = "NaN all isnan isscalar numel reshape size zeros"

# Mask times branch, as sympy prints a choice, would let a NaN through from the branch that is not taken.
_WHERE = """
function y = where(test, a, b)
    blank = zeros(size(test + a + b));
    y = b + blank;
    if ~isscalar(y)
        chosen = test | blank;
        every_a = a + blank;
        y(chosen) = every_a(chosen);
    elseif test
        y = a;
    end
end"""


class _Printer(Printer, OctaveCodePrinter):
    choice = "where({test}, {then}, {otherwise})"
    calls: ClassVar = {"Abs": "abs", "sgn": "sign", "NaN": "NaN"}

    def _print_Integer(self, expr: Expr) -> str:
        return str(expr)


class Matlab(Language):
    title = "MATLAB"
    printer_class = _Printer
    reserved = frozenset({*_KEYWORDS.split(), *_CALLED.split()})
    comment = "%"
    assignment = "{name} = {value};"
    continuation = " ..."
    variables = "{name} = blank + {value};"
    loop = "for iteration = 1:{count}\n{body}\n    if all(reshape({test}, [], 1))\n        break\n    end\nend"
    helpers: ClassVar = {
        "nonzero": "\nfunction y = nonzero(x)\n    y = x + (x == 0);\nend",
        "smaller": "\nfunction y = smaller(a, b)\n    y = where(a < b | isnan(a), a, b);\nend",
        "larger": "\nfunction y = larger(a, b)\n    y = where(a > b | isnan(a), a, b);\nend",
        "where": _WHERE,
    }
    # A file can make only one function public.
    jacobian_usage = "The last output is J(output, column, point):"

    def file(self) -> Iterator[str]:
        routine = self.routine
        results = self.listed(routine.outputs) + (", J" if routine.by else "")
        lines = [*self.constants(), "", f"blank = zeros(size({' + '.join(map(self.code, routine.arguments))}));"]
        lines += [f"{name} = {name} + blank;" for name in map(self.code, routine.arguments)]
        lines += ["", *self.body(jacobian=True)]
        # A result that depends on no argument would stay a scalar.
        constant = [term for term in routine.outputs if routine.leaves([term]).isdisjoint(routine.arguments)]
        lines += [f"{name} = {name} + blank;" for name in map(self.code, constant)]
        if routine.by:
            lines += ["", f"J = zeros({len(routine.outputs)}, {len(routine.by)}, numel(blank));"]
            for row, slopes in enumerate(routine.slopes, start=1):
                lines += [f"J({row}, {column}, :) = {self.code(x)}(:);" for column, x in enumerate(slopes, start=1)]
        yield from self.wrapped(f"function [{results}] = {self.name}({self.listed(routine.arguments)})")
        yield from (*self.header(), "%#codegen", "", *indented(lines), "end", *self.helpers_of(lines))
