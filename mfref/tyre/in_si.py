"""A tyre in SI numbers. It checks ranges but not units, so it is for mfref's own layers; users get a `Tyre`."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from sympy import Symbol

from mfref.arrays import Magnitude
from mfref.errors import MfrefWarning, UsageError
from mfref.models import transient
from mfref.numeric.backends import lambdified, require
from mfref.parameters import ParameterSet
from mfref.symbolic import Named
from mfref.tyre.evaluator import Evaluator
from mfref.tyre.formulas import Formula
from mfref.tyre.landmarks import Landmarks
from mfref.tyre.limits import Limits
from mfref.tyre.setup import Setup
from mfref.tyre.signature import parse_items, parse_results, split_signature
from mfref.units.text import si_factor

Layout = dict[str, tuple[int, str]]
"""The position and SI unit of each result."""


class SiTyre(Setup):
    """A setup with its limits, which keeps the functions that are generated for it."""

    def __init__(
        self, parameters: ParameterSet, variants: tuple[str, ...], axes: str, side: str | None, backend: str = "numpy"
    ) -> None:
        require(backend, ("numpy", "numba"))
        super().__init__(parameters, variants, axes, side, backend=backend)
        lopsided = any(key.one_sided and self.binding.values.get(key) for key in self.model.coefficients)
        if side and not parameters.side and lopsided:
            warnings.warn(f"{self.name} is not stated to be a left or a right tyre; left is assumed.", MfrefWarning, 4)
        self.limits = Limits(self)
        self.evaluators: dict[tuple[str, ...], tuple[Evaluator, Layout]] = {}
        self._formulas: dict[tuple[str | Named, ...], Formula] = {}
        self._landmarks: dict[str, Landmarks] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return SiTyre, (self.parameters, self.requested_variants, self.axes, self.side, self.backend)

    @property
    def title(self) -> str:
        options = [self.version.title, *self.variants, f"{self.axes} axes", *["mirrored"] * self.mirrored]
        return f"{self.name}: {', '.join(options)}"

    @cached_property
    def steady(self) -> SiTyre:
        """The same tyre with slips for inputs."""
        return self._with_transient() if self.is_transient else self

    @cached_property
    def transient(self) -> SiTyre:
        """The same tyre with deflections and speeds for inputs."""
        return self if self.is_transient else self._with_transient(transient.NAME)

    def _with_transient(self, *added: str) -> SiTyre:
        stored, asked = (
            tuple(name for name in names if name != transient.NAME)
            for names in (self.parameters.variants, self.requested_variants)
        )
        return SiTyre(replace(self.parameters, variants=stored), (*asked, *added), self.axes, self.side, self.backend)

    def evaluate_si(self, names: Sequence[str], inputs: Mapping[str, Magnitude]) -> dict[str, Any]:
        evaluator, layout = self.evaluator(tuple(names))
        return dict(zip(layout, evaluator.from_si(inputs), strict=True))

    def evaluator(self, names: tuple[str, ...]) -> tuple[Evaluator, Layout]:
        """For the named terms, or with no names for the forces and moments."""
        _require_names(names)
        if names not in self.evaluators:
            outputs = list(dict.fromkeys(map(self.symbol, names or self.default_outputs())))
            layout = {symbol.name: (index, symbol.si) for index, symbol in enumerate(outputs)}
            self.evaluators[names] = Evaluator(self.limits, outputs), layout
        return self.evaluators[names]

    def derivative(self, name: str, *by: str | Named) -> Formula:
        _require_names((name, *by))
        if (name, *by) not in self._formulas:
            self._formulas[name, *by] = Formula(self.limits, name, by)
        return self._formulas[name, *by]

    def lambdify(self, signature: str, backend: str) -> Callable[..., Any]:
        require(backend, ("math", "numpy", "numba", "jax", "torch", "casadi"))
        left, right = split_signature(signature)
        arguments, results = parse_items(left, self, [*self.inputs, *self.version.keys]), parse_results(right, self)
        symbols = [self.symbol(name) for name in arguments]
        if len(set(symbols)) < len(symbols):
            raise UsageError("The signature names one coefficient twice, in two spellings.")
        if "phit" in arguments and self.limits.possible("phit") == (0, 0):
            raise UsageError('phit acts only with the variant turn-slip. Load the tyre with variant="turn-slip".')
        for name in self.required:
            if name not in arguments and self.symbol(name) in self.model.upstream(map(self.symbol, results)):
                raise UsageError(f"{name} has no default, so it must be among the arguments.")
        scales, result_scales = (
            [si_factor(unit, self.symbol(name).si) for name, unit in side.items()] for side in (arguments, results)
        )
        model = self.model_with_lift_off
        function = self.function(results, symbols, model, scales, result_scales=result_scales, backend=backend)
        return lambdified(function, backend)

    def landmarks(self, output: str) -> Landmarks:
        if output not in self._landmarks:
            self._landmarks[output] = Landmarks(self.steady.limits, output)
        return self._landmarks[output]


def _require_names(names: tuple[object, ...]) -> None:
    if not all(isinstance(name, str | Symbol) for name in names):
        raise UsageError('Names go one by one, as in derivative("Fy", "alpha", "alpha"), and inputs by keyword.')
