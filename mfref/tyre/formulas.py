"""Terms and their derivatives, as sympy expressions and as units-checked functions."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from sympy import Expr, Matrix

from mfref.errors import NameLookupError, RangeError, UsageError
from mfref.numeric.function import lacking
from mfref.symbolic import Coefficient, Input, Model, Named
from mfref.symbolic.derivatives import differentiated, slope_term
from mfref.symbolic.substitution import cancel_guards, number
from mfref.tyre.evaluator import Evaluator
from mfref.tyre.limits import Limits
from mfref.tyre.results import Slopes
from mfref.units.gate import Quantity, in_si, quantity
from mfref.words import quoted
lazy from mfref.tyre.derivation import Derivation

_differentiated = lru_cache(maxsize=64)(differentiated)


class Formula:
    """A term, or a derivative of one. Symbols stand for SI values in the tyre's axes."""

    def __init__(self, limits: Limits, of: str | Named, by: Sequence[str | Named] = ()) -> None:
        self._limits, self._setup, self._asked = limits, limits.setup, (of, by)
        self.model, self.term = self._setup.model, self._setup.term(of)
        for symbol in map(self._setup.symbol, by):
            self.model = _differentiated(self.model, (self.term,), (symbol,))
            self.term = slope_term(self.term, symbol)
        self.unit = self.term.si

    @cached_property
    def expr(self) -> Expr:
        """Written out in the inputs, with the set's coefficients put in."""
        return self.expression()

    def expression(
        self, *, expand: bool = True, symbolic: bool = False, at: Mapping[str, object] | None = None
    ) -> Expr:
        """expand=False keeps the model's named terms; symbolic=True keeps coefficients; `at` fixes inputs."""
        fixed = {self._setup.symbol(name): given for name, given in (at or {}).items()}
        if fixed and not expand:
            raise UsageError("Named terms hide the inputs, so at= needs expand=True.")
        values = {symbol: self._fixed(symbol, given) for symbol, given in fixed.items()}
        for symbol, value in values.items():
            if isinstance(symbol, Input) and (fault := self._limits.fault(symbol.name, value, 1.0)):
                raise RangeError(f"{symbol} ({symbol.meaning}): {fault}")
        known = {} if symbolic else self._setup.binding.values
        numbers = {symbol: number(value) for symbol, value in (*known.items(), *values.items())}
        expr = self.model.expanded(self.term, numbers, () if expand else self._setup.model.equations)
        if not symbolic and (absent := [symbol for symbol in expr.free_symbols if isinstance(symbol, Coefficient)]):
            raise lacking({self.term: absent}, self._setup.binding.withheld)
        return cancel_guards(expr) if at else expr

    def _fixed(self, symbol: Named, given: object) -> float:
        value = in_si(given, symbol.si)
        if not isinstance(value, float) or not math.isfinite(value):
            raise UsageError(f"at= needs one finite value of {symbol}. For arrays, call the formula instead.")
        return value

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self._limits, [self.term], self.model)

    def __call__(self, **inputs: object) -> Quantity:
        (value,), kind = self.evaluator(inputs)
        return quantity(value, self.unit, kind)

    @cached_property
    def _readable(self) -> Derivation:
        return Derivation(self._limits, *self._asked)

    def __repr__(self) -> str:
        return repr(self._readable)

    def _repr_latex_(self) -> str:
        return self._readable._repr_latex_()


class Jacobian:
    """Calling it gives every derivative at once, as `result["Fy", "alpha"]`. Indexing it gives one as a formula."""

    def __init__(self, limits: Limits, outputs: Sequence[str | Named], by: Sequence[str | Named]) -> None:
        self._limits = limits
        self.outputs = tuple(dict.fromkeys(limits.setup.term(name) for name in _names(outputs)))
        self.by = tuple(dict.fromkeys(map(limits.setup.symbol, _names(by))))
        self.model: Model = _differentiated(limits.setup.model, self.outputs, self.by)
        self.terms = {(of.name, by.name): slope_term(of, by) for of in self.outputs for by in self.by}
        self._layout = {key: (index, term.si) for index, (key, term) in enumerate(self.terms.items())}
        self.evaluator = Evaluator(limits, list(self.terms.values()), self.model)

    def __call__(self, **inputs: object) -> Slopes:
        return Slopes(self._layout, *self.evaluator(inputs))

    def __getitem__(self, key: tuple[str, str]) -> Formula:
        if key not in self.terms:
            raise NameLookupError(f"{self!r} has no entry {quoted(key)}. Index it as [output, input].")
        return Formula(self._limits, key[0], key[1:])

    def expression(
        self, *, expand: bool = True, symbolic: bool = False, at: Mapping[str, object] | None = None
    ) -> Matrix:
        """The entries as a sympy matrix, with the options of `Formula.expression`."""
        entries = [self[key].expression(expand=expand, symbolic=symbolic, at=at) for key in self.terms]
        return Matrix(len(self.outputs), len(self.by), entries)

    def __repr__(self) -> str:
        return f"<Jacobian of {list(self.outputs)} by {list(self.by)}>"

    def _repr_latex_(self) -> str:
        rows = (" & ".join(rf"\displaystyle {slope_term(of, by).notation}" for by in self.by) for of in self.outputs)
        return "$$\n\\begin{pmatrix}\n" + " \\\\[2ex]\n".join(rows) + "\n\\end{pmatrix}\n$$"


def _names(given: str | Named | Sequence[str | Named]) -> Sequence[str | Named]:
    names = [given] if isinstance(given, str | Named) else list(given)
    if not names:
        raise UsageError("A Jacobian needs at least one output and one input or coefficient.")
    return names
