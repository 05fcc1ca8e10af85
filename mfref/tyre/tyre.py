"""A tyre: the public face of a setup, with units on everything that goes in and out."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from mfref.errors import MfrefWarning, RangeError, UsageError
from mfref.formats.files import PathLike
from mfref.formats.parameter_files import write_parameters
from mfref.parameters import ParameterSet
from mfref.symbolic import Named
from mfref.tyre.audit import Remark, audit
from mfref.tyre.evaluator import Evaluator
from mfref.tyre.exact import precisely
from mfref.tyre.formulas import Formula, Jacobian
from mfref.tyre.landmarks import Landmarks, Peak
from mfref.tyre.limits import Limits
from mfref.tyre.results import Results
from mfref.tyre.setup import Setup
from mfref.units.gate import Quantity


class Tyre(Setup):
    """Get one from `mfref.load`. Inputs are keyword-only pint quantities that broadcast."""

    def __init__(self, parameters: ParameterSet, variants: tuple[str, ...], axes: str, side: str | None) -> None:
        super().__init__(parameters, variants, axes, side)
        lopsided = any(key.one_sided and self.binding.values.get(key) for key in self.model.coefficients)
        if side and not parameters.side and lopsided:
            warnings.warn(f"{self.name} is not stated to be a left or a right tyre; left is assumed.", MfrefWarning, 3)
        self.limits = Limits(self)
        self._evaluators: dict[tuple[Any, ...], tuple[Evaluator, dict[str, tuple[int, str]]]] = {}
        self._formulas: dict[tuple[Any, ...], Formula] = {}
        self._landmarks: dict[str, Landmarks] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Tyre, (self.parameters, self.requested_variants, self.axes, self.side)

    def __repr__(self) -> str:
        options = [self.version.title, *self.variants, f"{self.axes} axes", *(["mirrored"] if self.mirrored else [])]
        return f"<Tyre {self.name}: {', '.join(options)}>"

    def evaluate(self, *names: str, **inputs: object) -> Results[str]:
        """The named terms, or with no names the forces and moments. Only what they need is computed."""
        try:
            evaluator, layout = self._evaluators[names]
        except (KeyError, TypeError):
            evaluator, layout = self._evaluator(names)
        return Results(layout, *evaluator(inputs))

    def evaluate_precisely(self, *names: str, digits: int = 50, **inputs: object) -> Results[str]:
        """`evaluate` at one point, to any number of digits. Magnitudes are mpmath numbers."""
        evaluator, layout = self._evaluator(names)
        _, kind = evaluator(inputs)
        return Results(layout, precisely(self, evaluator.outputs, inputs, digits), kind)

    def evaluate_si(self, names: Sequence[str], inputs: Mapping[str, Any]) -> dict[str, Any]:
        """`evaluate` for numbers that have already passed a unit gate. Ranges are still checked."""
        evaluator, layout = self._evaluator(tuple(names))
        return dict(zip(layout, evaluator.from_si(inputs), strict=True))

    def _evaluator(self, names: tuple[str, ...]) -> tuple[Evaluator, dict[str, tuple[int, str]]]:
        _require_names(names)
        if names not in self._evaluators:
            outputs = list(dict.fromkeys(map(self.symbol, names or self.default_outputs())))
            layout = {symbol.name: (index, symbol.si) for index, symbol in enumerate(outputs)}
            self._evaluators[names] = Evaluator(self.limits, outputs), layout
        return self._evaluators[names]

    @cached_property
    def symbols(self) -> SimpleNamespace:
        """The sympy symbols of the inputs, coefficients and terms. A `Symbol` of the same name is another symbol."""
        return SimpleNamespace(**{name: self.symbol(name) for name in (*self.inputs, *self.model.symbols)})

    def expression(
        self, name: str, *, expand: bool = True, symbolic: bool = False, at: Mapping[str, object] | None = None
    ) -> Expr:
        """A term in sympy and SI. expand=False keeps named terms, symbolic=True coefficients. `at` fixes inputs."""
        return self.derivative(name).expression(expand=expand, symbolic=symbolic, at=at)

    def derivative(self, name: str, *by: str | Named) -> Formula:
        """A term differentiated by each of the inputs or coefficients in turn. Call it, or read its `.expr`."""
        _require_names((name, *by))
        if (name, *by) not in self._formulas:
            self._formulas[name, *by] = Formula(self.limits, name, by)
        return self._formulas[name, *by]

    def jacobian(self, outputs: Sequence[str], by: Sequence[str]) -> Jacobian:
        """Every derivative of the outputs by the inputs or coefficients, computed together."""
        return Jacobian(self.limits, outputs, by)

    def slip_stiffness(self, **inputs: object) -> Quantity:
        """dFx0/dkappa, at zero slip unless one is given."""
        return self.derivative("Fx0", "kappa")(**inputs)

    def cornering_stiffness(self, **inputs: object) -> Quantity:
        """dFy0/dalpha, at zero slip unless one is given. It is negative in ISO axes."""
        return self.derivative("Fy0", "alpha")(**inputs)

    def camber_stiffness(self, **inputs: object) -> Quantity:
        """dFy0/dgamma, at zero slip and camber unless they are given."""
        return self.derivative("Fy0", "gamma")(**inputs)

    def aligning_stiffness(self, **inputs: object) -> Quantity:
        """dMz0/dalpha, at zero slip unless one is given."""
        return self.derivative("Mz0", "alpha")(**inputs)

    def pneumatic_trail(self, **inputs: object) -> Quantity:
        """Minus aligning stiffness over cornering stiffness: the trail at small slip."""
        cornering = self.cornering_stiffness(**inputs)
        if np.any(cornering.magnitude == 0):
            raise RangeError("The cornering stiffness is 0 there, so there is no pneumatic trail.")
        return -self.aligning_stiffness(**inputs) / cornering

    def peak(self, output: str, *, direction: int = 1, **inputs: object) -> Peak:
        """The first peak of a force or Mz against its own slip, for positive (1) or negative (-1) slip."""
        return self.landmarks(output).peak(direction, inputs)

    def asymptote(self, output: str, *, direction: int = 1, **inputs: object) -> Quantity:
        """What a pure-slip curve tends to as its slip grows without bound."""
        return self.landmarks(output).asymptote(direction, inputs)

    def slip_for(self, output: str, value: Quantity, **inputs: object) -> Quantity:
        """The slip between the two peaks at which the output has this value."""
        return self.landmarks(output).slip_for(value, inputs)

    def landmarks(self, output: str) -> Landmarks:
        if output not in self._landmarks:
            self._landmarks[output] = Landmarks(self.limits, output)
        return self._landmarks[output]

    def changed(self, values: Mapping[str, object] | None = None, /, *, why: str = "", **more: object) -> "Tyre":
        """A copy with other coefficients. Its `parameters.changes` records what changed, and why."""
        return Tyre(self.parameters.changed(values, why=why, **more), self.requested_variants, self.axes, self.side)

    @property
    def provenance(self) -> dict[str, str]:
        """Where each coefficient's value came from, including those that were filled in."""
        parameters = self.parameters
        stated = {parameters.coefficient(key).name: value.source for key, value in parameters.values.items()}
        filled = {name: f"absent; {why}" for name, why in self.binding.filled.items()}
        return {name: source or parameters.source for name, source in stated.items()} | filled

    def audit(self) -> list[Remark]:
        """What is doubtful about the set inside its own ranges, and what was filled in or ignored."""
        return audit(self)

    def save(self, path: PathLike) -> None:
        """Write the set as .toml or .tir, with the variants that were asked for, so that it loads as this tyre."""
        if self.axes != "iso" or self.mirrored != self.binding.mirrored:
            raise UsageError(
                "A file does not hold the choice of axes and side, so it would not load as this tyre. Save it in ISO "
                f"axes and on the {self.parameters.side or 'left'}, and choose others when you load it."
            )
        variants = self.version.merged(self.requested_variants, self.parameters.variants)
        write_parameters(replace(self.parameters, variants=variants), path)


def _require_names(names: tuple[object, ...]) -> None:
    if not all(isinstance(name, str | Symbol) for name in names):
        raise UsageError('Names go one by one, as in derivative("Fy", "alpha", "alpha"), and inputs by keyword.')
