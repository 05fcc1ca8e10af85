"""A term or a derivative for people to read: as its source writes it, and without what only a program needs."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, reduce
from numbers import Real
from typing import NamedTuple

import numpy as np
from sympy import Expr, S

from mfref.errors import ParameterError, RangeError, RangeWarning, UsageError
from mfref.models.axes import turned
from mfref.models.common import CONDITIONS, INPUTS, SLIPS
from mfref.models.curves import is_shift
from mfref.models.version import Version
from mfref.numeric import Function
from mfref.numeric.function import lacking
from mfref.symbolic import Coefficient, Equation, Guard, Implicit, Input, Model, Named, Term, as_written
from mfref.symbolic.derivatives import differentiated, in_steps, slope_term
from mfref.symbolic.ordering import needed
from mfref.symbolic.printing import aligned, as_latex, as_text
from mfref.symbolic.substitution import number, simplified, substitute_as_written
from mfref.tyre.limits import Limits, shown
from mfref.tyre.tidying import (
    Definitions,
    collapsed,
    plain,
    symbols_of,
    top_down,
    unguarded,
    without_single_parts,
    written_out,
)
from mfref.units.gate import in_si

# The guards themselves move a result by about 1e-7.
_SAME = 1e-5
_ORDINARY_SHARES = (0.43, 0.54, 0.61)


class _Stiffness(NamedTuple):
    notation: str
    outputs: tuple[str, ...]
    """The slope of one; or minus that of the first over that of the second."""
    by: str
    upright: bool


STIFFNESSES = {
    "slip_stiffness": _Stiffness(r"K_{x\kappa}", ("Fx0",), "kappa", upright=False),
    "cornering_stiffness": _Stiffness(r"K_{y\alpha}", ("Fy0",), "alpha", upright=False),
    "camber_stiffness": _Stiffness(r"K_{y\gamma 0}", ("Fy0",), "gamma", upright=True),
    "aligning_stiffness": _Stiffness(r"K_{z\alpha 0}", ("Mz0",), "alpha", upright=True),
    "pneumatic_trail": _Stiffness(r"t_{\alpha=0}", ("Mz0", "Fy0"), "alpha", upright=True),
}


class _Form(NamedTuple):
    safeguards: bool
    guards: bool
    remark: str


_FORMS = (
    _Form(False, False, "Numerical guards, idle hooks, limits and fading are left out."),
    _Form(True, False, "Numerical guards and idle hooks are left out."),
    _Form(True, True, "Numerical guards are kept."),
)


class Derivation:
    """`equations` holds the result, and then the terms in it. Print it, show it in a notebook, or take its `latex`.

    It has the plainest form that gives the tyre's own numbers at ordinary points, and its `remarks` say which.
    """

    def __init__(
        self,
        limits: Limits,
        name: str | Named,
        by: Sequence[str | Named] = (),
        *,
        at: Mapping[str, object] | None = None,
        unit_scaling: bool = False,
        nominal_pressure: bool = False,
        no_shifts: bool = False,
        guards: bool = False,
        numbers: bool = False,
        expand: bool | None = None,
    ) -> None:
        self._limits, self._setup, self._numbers = limits, limits.setup, numbers
        setup, version = self._setup, self._setup.version
        self._stiffness = stiffness = STIFFNESSES.get(str(name))
        self._outputs = [setup.term(output) for output in (stiffness.outputs if stiffness else [name])]
        self._by, self._then_by = list(map(setup.symbol, by)), list[Named]()
        if stiffness:
            self._by, self._then_by = [setup.symbol(stiffness.by)], self._by
        self._no_shifts = no_shifts

        self._given = {setup.symbol(key): self._fixed(setup.symbol(key), value) for key, value in (at or {}).items()}
        if nominal_pressure and "p" in version.default_inputs:
            self._given.setdefault(INPUTS["p"], version.default_inputs["p"][-1])
        self._implied: dict[Named, Expr] = {}
        self._words = ["shifts at 0"] * (no_shifts or bool(stiffness)) + ["scaling factors at 1"] * unit_scaling
        if stiffness:
            zeros = [INPUTS[name] for name in (*SLIPS, *["gamma"] * stiffness.upright) if name in setup.inputs]
            self._given = dict.fromkeys(zeros, S.Zero) | self._given
            if "Mz0" in stiffness.outputs and "Vx" in setup.defaults:
                self._given.setdefault(INPUTS["Vx"], number(setup.defaults["Vx"]))
        if no_shifts:
            self._implied |= dict.fromkeys(version.weight_shifts, S.Zero)
        # A set with no nominal pressure has no change of pressure either.
        self._absent = {
            term: S.Zero
            for key, values in version.stand_ins.items()
            if key not in setup.defaults
            for term in values
            if values[term] == 0
        }
        self._rare = [key for key in version.rare_factors if setup.binding.values.get(key) == key.neutral]
        self._neutral = {
            key: number(key.neutral or 0.0) for key in (version.scaling_factors if unit_scaling else self._rare)
        }
        if unit_scaling:
            self._rare = []

        for self._form in _FORMS[-1:] if guards else _FORMS:
            if (found := self._derived(expand)) and (self._form.guards or self._agrees(*found)):
                break
        if found is None:
            raise UsageError(f"{name} is a step in the evaluation, and has no formula of its own.")
        result, definitions = found
        self.term = reduce(slope_term, self._by, self._outputs[0])
        if stiffness:
            self.term = Term(
                str(name),
                self._result([slope_term(of, self._by[0]) for of in self._outputs]).term.si,
                str(name).replace("_", " "),
            ).typeset(stiffness.notation)
            self.term = reduce(slope_term, self._then_by, self.term)
        if numbers and (unknown := [x for x in symbols_of(definitions.values()) if isinstance(x, Coefficient)]):
            raise lacking({self.term: unknown}, setup.binding.withheld)
        first, *others = top_down(written_out(definitions, result) if expand else definitions, result)
        is_alias = first.written == self.term
        self.equations = others if is_alias else [replace(first, term=self.term, generated=True), *others]

    def _fixed(self, symbol: Named, given: object) -> Expr:
        if isinstance(symbol, Term):
            raise UsageError(f"{symbol} is a term. Only inputs and coefficients can be fixed.")
        if isinstance(given, str):
            other = self._setup.symbol(given)
            if not isinstance(other, Coefficient) or other.si != symbol.si or other == symbol:
                raise UsageError(f"{symbol} [{symbol.si}] needs a value or a coefficient in that unit, not {other}.")
            return other
        bare = isinstance(symbol, Coefficient) and symbol.unit == "1" and isinstance(given, Real)
        value = float(given) if bare else in_si(given, symbol.si)  # type: ignore[arg-type]
        if not isinstance(value, float) or not np.isfinite(value):
            raise UsageError(f"{symbol} needs one finite value. For arrays, call the derivative instead.")
        if isinstance(symbol, Input) and (fault := self._limits.fault(symbol.name, value, 1.0)):
            raise RangeError(f"{symbol} ({symbol.meaning}): {fault}")
        if isinstance(symbol, Input) and (excess := self._limits.excess(symbol.name, value, 1.0, idle=False)):
            warnings.warn(f"{self._setup.name} is taken outside its fitted range: {excess}.", RangeWarning, 5)
        return number(float(f"{value:.15g}"))

    def _derived(self, expand: bool | None) -> tuple[Term, Definitions] | None:
        setup = self._setup
        model = _as_written(setup.version, setup.variants, setup.flipped, self._form.safeguards)
        if not all(output in model.equations for output in self._outputs):
            return None
        with as_written():
            equations = self._held(model).needed(self._outputs)
        self._used = symbols_of(equations)
        definitions = plain(equations if self._form.guards else map(unguarded, equations), {}, self._outputs)
        terms = self._outputs
        definitions, terms = self._in_steps(definitions, terms, self._by)
        result = self._result(terms)
        definitions[result.term] = result
        if self._then_by and self._by[0].name in SLIPS:  # the stiffness in its one line first
            slips = {x: value for x, value in self._given.items() if x.name in SLIPS and x not in self._then_by}
            definitions = collapsed(plain(needed(definitions, [result.term]), slips, [result.term]), result.term)
        definitions, (term,) = self._in_steps(definitions, [result.term], self._then_by)
        self._vanishing = self._vanishing_terms(model, definitions)
        values = self._values(definitions) | self._vanishing
        if self._numbers:
            known = {key: number(value) for key, value in setup.binding.values.items()}
            values = known | {symbol: substitute_as_written(value, known | values) for symbol, value in values.items()}
        definitions = plain(needed(definitions, [term], values), values, [term, *terms])
        if self._by and expand is not False:
            definitions = collapsed(definitions, term)
        return term, without_single_parts(needed(definitions, [term]))

    def _in_steps(self, definitions: Definitions, terms: list[Term], by: list[Named]) -> tuple[Definitions, list[Term]]:
        for symbol in by:
            definitions = in_steps(needed(definitions, terms), terms, symbol)
            terms = [slope_term(term, symbol) for term in terms]
            if not self._form.guards:
                definitions = {term: unguarded(equation) for term, equation in definitions.items()}
        return definitions, terms

    def _held(self, model: Model) -> Model:
        # The camber stiffness is made of the slopes of the shifts. Other stiffnesses are those of a curve without.
        held = self._no_shifts or (self._stiffness and self._stiffness.by in SLIPS)
        shifts = [term for term in model.equations if held and is_shift(term)]
        return model.with_equations(Equation(term, S.Zero, "") for term in shifts) if shifts else model

    def _result(self, terms: Sequence[Term]) -> Equation:
        """A term of its own, so that nothing that is done to the others reaches it."""
        first = terms[0]
        unit, expr = ("m", -first / terms[1]) if len(terms) > 1 else (first.si, first)
        return Equation(Term("_result", unit, ""), expr, "", generated=True)

    def _values(self, terms: Iterable[Term]) -> dict[Named, Expr]:
        """What is put in once the derivatives are taken."""
        shifts = {term: S.Zero for term in terms if self._stiffness and is_shift(term)}
        values = {**shifts, **self._implied, **self._absent, **self._neutral, **self._given}
        return {symbol: values.get(value, value) for symbol, value in values.items()}

    def _vanishing_terms(self, model: Model, definitions: Definitions) -> dict[Named, Expr]:
        """Such as dpi at p = NOMPRES, in a set that does not scale the nominal pressure."""
        named = {symbol: value for symbol, value in self._given.items() if value.is_Symbol}
        factors = self._setup.version.scaling_factors
        values = {key: S.One for key in factors if self._setup.binding.values.get(key) == 1} | self._values(())
        users = [term for term, equation in definitions.items() if named.keys() & equation.uses]
        return {
            term: S.Zero
            for term in users
            if term in model.equations and simplified(model.expanded(term, values)) is S.Zero
        }

    @cached_property
    def _reference(self) -> tuple[Term, Model]:
        """The same in the model that is evaluated."""
        model, terms = self._held(self._setup.model), self._outputs
        for symbol in self._by:
            model = differentiated(model, terms, [symbol])
            terms = [slope_term(term, symbol) for term in terms]
        result = self._result(terms)
        term, model = result.term, model.with_equations([result])
        for symbol in self._then_by:
            term, model = slope_term(term, symbol), differentiated(model, [term], [symbol])
        return term, model

    def _evaluated(self, term: Term, model: Model, points: Mapping[Named, object]) -> object:
        constants = self._setup.constants([*points, *self._given])
        for symbol, value in self._values(model.equations).items():
            if value.is_Number or value in constants:
                constants[symbol] = constants[value] if value.is_Symbol else float(value)
        function = Function(model, [term], list(points), constants, withheld=self._setup.binding.withheld)
        return function(*points.values())[0]

    def _agrees(self, term: Term, definitions: Definitions) -> bool:
        setup, points = self._setup, dict[Named, object]()
        for index, symbol in enumerate(CONDITIONS[name] for name in setup.inputs):
            low, high = self._limits.possible(symbol.name)
            if symbol not in self._given and symbol.name in (*setup.defaults, *setup.required):
                usual = np.interp(np.roll(_ORDINARY_SHARES, index), (0, 1), symbol.usual) * setup.sign(symbol.name)
                nominal = {"Fz": setup.nominal_load, "p": setup.defaults.get("p", 0)}.get(symbol.name)
                points[symbol] = np.clip(usual * nominal / np.mean(symbol.usual) if nominal else usual, low, high)
        try:
            # Some variants take guards that are large enough to notice.
            guards = {x: min(float(setup.model[x]), 1e-6) for x in setup.model.equations if isinstance(x, Guard)}
            wanted = np.asarray(self._evaluated(*self._reference, points | guards))
            found = np.asarray(self._evaluated(term, Model("", definitions.values()), points))
        except ParameterError:  # the set has no numbers to tell the forms apart
            return True
        return bool(np.allclose(found, wanted, 0, _SAME * np.nan_to_num(abs(wanted)).max(), equal_nan=True))

    @property
    def value(self) -> float | None:
        """In SI, if the load is fixed. The other inputs are at their defaults."""
        if self._given and not self._setup.lacked(self._outputs, map(str, self._given)):
            return float(self._evaluated(*self._reference, {})) + 0.0  # type: ignore[arg-type]
        return None

    @property
    def assumptions(self) -> dict[Named, Expr]:
        """The value of each symbol that is fixed, beyond shifts and scaling factors as a whole."""
        rare = {**{key: self._neutral[key] for key in self._rare}, **self._absent}
        rare = {symbol: value for symbol, value in rare.items() if symbol in self._used}
        return {**rare, **self._given, **self._vanishing}

    @property
    def remarks(self) -> list[str]:
        fixed = [f"{symbol} = {self._shown(symbol, value)}" for symbol, value in self.assumptions.items()]
        held = ", ".join([*fixed, *self._words])
        return [self._form.remark, *[f"It holds for {held}."] * bool(held)]

    def _shown(self, symbol: Named, value: Expr) -> str:
        if not value.is_Number or value is S.Zero:
            return str(value)
        unit = "" if symbol.si == "1" else f" {symbol.si}"
        return shown(symbol.name, float(value)) if isinstance(symbol, Input) else as_text(value) + unit

    def __repr__(self) -> str:
        first, *others = (
            f"{each.term} {'solves 0 ' * isinstance(each, Implicit)}= {as_text(each.written)}"
            for each in self.equations
        )
        lines = [f"{first}   [{self.term.si}]", *["\n  ".join(["where", *others])] * bool(others)]
        parameters, used = self._setup.parameters, {symbol.name for symbol in self.equations[0].uses}
        # Beside a number that was put in, which is in SI, a coefficient must be in SI too.
        needs_si = any(value.is_Number and value and symbol.si != "1" for symbol, value in self._given.items())
        if stated := [
            f"{key} = {parameters.in_si(key):.10g} [{self._setup.symbol(key).si}]" if needs_si else f"{key} = {value}"
            for key, value in parameters.values.items()
            if key in used
        ]:
            lines.append(f"with {', '.join(stated)}")
        if (value := self.value) is not None:
            left = [symbol.name for symbol in symbols_of(self.equations) if isinstance(symbol, Input)]
            lines.append(f"value: {value:.10g} {self.term.si}" + f" (by default: {', '.join(left)})" * bool(left))
        return "\n".join([*lines, " ".join(self.remarks)])

    @property
    def latex(self) -> str:
        """An `aligned` block, for any place that takes displayed mathematics."""
        rows = [typeset(equation) for equation in self.equations]
        rows[0][1][-1] += rf" \quad [\mathrm{{{self.term.si.replace('*', chr(92) + ',')}}}]"
        rows.append(("", [rf"\text{{{self._form.remark}}}"]))
        fixed = [
            f"{symbol.notation} = {as_latex(value)[0]}"
            + rf"\,\mathrm{{{symbol.si}}}" * bool(value.is_Number and value and symbol.si != "1")
            for symbol, value in self.assumptions.items()
        ]
        if held := r",\ ".join([*fixed, *(rf"\text{{{words}}}" for words in self._words)]):
            rows.append(("", [rf"\text{{It holds for }}{held}."]))
        return aligned(rows)

    def _repr_latex_(self) -> str:
        return f"$$\n{self.latex}\n$$"


def typeset(equation: Equation) -> tuple[str, list[str]]:
    """A row for `aligned`."""
    first, *others = as_latex(equation.written)
    left = equation.term.notation + r"\text{ solves }0" * isinstance(equation, Implicit)
    return left, [f"= {first}", *others]


def stated_as_written(version: Version, variants: Sequence[str], *, safeguards: bool) -> list[Equation]:
    """The version's equations, which keep their order and form through whatever is done to them."""
    equations, replaced = version.physics(variants).values(), version.replaced(variants)
    with as_written():
        kept = [equation.with_expr(equation.written) for equation in equations]
        return [(version.safeguarded(each) if safeguards else each).substituted(replaced) for each in kept]


@lru_cache(maxsize=16)
def _as_written(version: Version, variants: tuple[str, ...], flipped: frozenset[str], safeguards: bool) -> Model:
    equations = stated_as_written(version, variants, safeguards=safeguards)
    with as_written():
        return turned(Model(version.title, equations), flipped)
