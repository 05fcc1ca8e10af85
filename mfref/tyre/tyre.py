"""A tyre: the public face of an `SiTyre`, with units on everything that goes in and out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
from sympy import Expr

from mfref.errors import RangeError, UsageError
from mfref.formats.files import PathLike
from mfref.formats.parameter_files import write_parameters
from mfref.notebook import html_table
from mfref.symbolic import Named
from mfref.tyre.audit import Remark, audit
from mfref.tyre.exact import precisely
from mfref.tyre.formulas import Formula, Jacobian
from mfref.tyre.in_si import SiTyre
from mfref.tyre.landmarks import Peak
from mfref.tyre.limits import shown
from mfref.tyre.results import Results
from mfref.tyre.simulation import simulate
from mfref.units.gate import Quantity
lazy from mfref.fitting import convert
lazy from mfref.tyre.derivation import STIFFNESSES, Derivation  # most commands need not wait for it


class Tyre:
    """Get one from `mfref.load`. Inputs are keyword-only pint quantities that broadcast."""

    def __init__(self, si: SiTyre) -> None:
        self._si = si
        self.name, self.parameters, self.axes, self.side = si.name, si.parameters, si.axes, si.side
        self.inputs, self.variants, self.backend = si.inputs, si.variants, si.backend

    def __reduce__(self) -> tuple[object, ...]:
        return Tyre, (self._si,)

    def __repr__(self) -> str:
        return f"<Tyre {self._si.title}>"

    def _repr_html_(self) -> str:
        si = self._si
        ranges = (f"{name} {shown(name, low)} to {shown(name, high)}" for name, (low, high) in si.ranges.items())
        facts = {
            "Description": self.parameters.description,
            "Source": self.parameters.source,
            "Changes": "; ".join(self.parameters.changes),
            "Inputs": ", ".join(self.inputs),
            "Outputs": ", ".join(self.outputs),
            "Fitted for": ", ".join(ranges),
        }
        return html_table([row for row in facts.items() if row[1]], caption=si.title)

    @property
    def outputs(self) -> tuple[str, ...]:
        """The forces and moments that the model has and the set has coefficients for."""
        return self._si.outputs

    @property
    def defaults(self) -> Mapping[str, float]:
        """The value of each input that may be left out, in SI like the symbols of `expression`."""
        return dict(self._si.defaults)

    def evaluate(self, *names: str, **inputs: object) -> Results[str]:
        """The named terms, or with no names the forces and moments. Only what they need is computed."""
        try:
            evaluator, layout = self._si.evaluators[names]
        except KeyError, TypeError:
            evaluator, layout = self._si.evaluator(names)
        return Results(layout, *evaluator(inputs))

    def simulate(self, *names: str, t: object, u0: object = None, v0: object = None, **inputs: object) -> Results[str]:
        """With transient slip, at the times `t`: the deflections, and the named terms or the forces and moments.

        inputs: Fz and Vx; Vy or alpha; omega or kappa; and any others. Each is one value, or one for each time.
            They change linearly in between, and jump where a time is repeated.
        u0, v0: the deflections at the first time. By default the tyre starts at rest.
        """
        start = {name: value for name, value in (("u", u0), ("v", v0)) if value is not None}
        return simulate(self._si, names, t, start, inputs)

    def evaluate_precisely(self, *names: str, digits: int = 50, **inputs: object) -> Results[str]:
        """`evaluate` at one point, to any number of digits. Magnitudes are mpmath numbers."""
        evaluator, layout = self._si.evaluator(names)
        _, kind = evaluator(inputs)
        return Results(layout, precisely(self._si, evaluator.outputs, inputs, digits), kind)

    @cached_property
    def symbols(self) -> SimpleNamespace:
        """The sympy symbols of the inputs, coefficients and terms. A `Symbol` of the same name is another symbol."""
        return SimpleNamespace(**{name: self._si.symbol(name) for name in (*self.inputs, *self._si.model.symbols)})

    def expression(
        self, name: str, *, expand: bool = True, symbolic: bool = False, at: Mapping[str, object] | None = None
    ) -> Expr:
        """A term in sympy and SI. expand=False keeps named terms, symbolic=True coefficients. `at` fixes inputs."""
        return self.derivative(name).expression(expand=expand, symbolic=symbolic, at=at)

    def derivative(self, name: str, *by: str | Named) -> Formula:
        """A term differentiated by each of the inputs or coefficients in turn. Call it, or read its `.expr`."""
        return self._si.derivative(name, *by)

    def formula(
        self,
        name: str,
        *by: str | Named,
        at: Mapping[str, object] | None = None,
        unit_scaling: bool = False,
        nominal_pressure: bool = False,
        no_shifts: bool = False,
        guards: bool = False,
        numbers: bool = False,
        expand: bool | None = None,
    ) -> Derivation:
        """A term, its derivative or a named stiffness, for reading. Print it, or take its `.latex`.

        at: a value for any input or coefficient, or the name of a coefficient, as in {"p": "NOMPRES", "LKY": 1}.
        unit_scaling, nominal_pressure, no_shifts: scaling factors are 1; pressure is nominal; shifts are 0.
        guards: keep the numerical guards, limits and fading. numbers: put in the set's coefficients, in SI.
        expand: True writes out every term, and False keeps every name.
        """
        return Derivation(
            (self._si.steady if name in STIFFNESSES else self._si).limits,
            name,
            by,
            at=at,
            unit_scaling=unit_scaling,
            nominal_pressure=nominal_pressure,
            no_shifts=no_shifts,
            guards=guards,
            numbers=numbers,
            expand=expand,
        )

    def jacobian(self, outputs: Sequence[str], by: Sequence[str]) -> Jacobian:
        """Every derivative of the outputs by the inputs or coefficients, computed together."""
        return Jacobian(self._si.limits, outputs, by)

    def lambdify(self, signature: str, *, backend: str = "numpy") -> Callable[..., Any]:
        """A function of bare numbers, in the units that a signature states: "Fz [kN], alpha [deg] -> Fy [N]".

        Arguments are inputs or coefficients, and results any terms. One result comes back alone, several as a tuple.
        backend: "math", "numpy", "numba", "jax", "torch" or "casadi". The function checks no ranges.
        """
        return self._si.lambdify(signature, backend)

    def slip_stiffness(self, **inputs: object) -> Quantity:
        """dFx0/dkappa, at zero slip unless one is given."""
        return self._si.steady.derivative("Fx0", "kappa")(**inputs)

    def cornering_stiffness(self, **inputs: object) -> Quantity:
        """dFy0/dalpha, at zero slip unless one is given. It is negative in ISO axes."""
        return self._si.steady.derivative("Fy0", "alpha")(**inputs)

    def camber_stiffness(self, **inputs: object) -> Quantity:
        """dFy0/dgamma, at zero slip and camber unless they are given."""
        return self._si.steady.derivative("Fy0", "gamma")(**inputs)

    def aligning_stiffness(self, **inputs: object) -> Quantity:
        """dMz0/dalpha, at zero slip unless one is given."""
        return self._si.steady.derivative("Mz0", "alpha")(**inputs)

    def pneumatic_trail(self, **inputs: object) -> Quantity:
        """Minus aligning stiffness over cornering stiffness: the trail at small slip."""
        cornering = self.cornering_stiffness(**inputs)
        if np.any(cornering.magnitude == 0):
            raise RangeError("The cornering stiffness is 0 there, so there is no pneumatic trail.")
        return -self.aligning_stiffness(**inputs) / cornering

    def peak(self, output: str, *, direction: int = 1, **inputs: object) -> Peak:
        """The first peak of a force or Mz against its own slip, for positive (1) or negative (-1) slip."""
        return self._si.landmarks(output).peak(direction, inputs)

    def asymptote(self, output: str, *, direction: int = 1, **inputs: object) -> Quantity:
        """What a pure-slip curve tends to as its slip grows without bound."""
        return self._si.landmarks(output).asymptote(direction, inputs)

    def slip_for(self, output: str, value: Quantity, **inputs: object) -> Quantity:
        """The slip between the two peaks at which the output has this value."""
        return self._si.landmarks(output).slip_for(value, inputs)

    def changed(self, values: Mapping[str, object] | None = None, /, *, why: str = "", **more: object) -> Tyre:
        """A copy with other coefficients. Its `parameters.changes` records what changed, and why."""
        parameters = self.parameters.changed(values, why=why, **more)
        return Tyre(SiTyre(parameters, self._si.requested_variants, self.axes, self.side, self._si.backend))

    def converted(self, model: str, **inputs: object) -> Tyre:
        """The nearest tyre of another model. Its description gives the error; `mfref.convert` tells more."""
        return convert(self, model, **inputs).tyre

    @property
    def provenance(self) -> dict[str, str]:
        """Where each coefficient's value came from, including those that were filled in."""
        parameters = self.parameters
        stated = {parameters.coefficient(key).name: value.source for key, value in parameters.values.items()}
        filled = {name: f"absent; {why}" for name, why in self._si.binding.filled.items()}
        return {name: source or parameters.source for name, source in stated.items()} | filled

    def audit(self) -> list[Remark]:
        """What is doubtful about the set inside its own ranges, and what was filled in or ignored."""
        return audit(self._si.steady)

    def save(self, path: PathLike) -> None:
        """Write the set as .toml or .tir, with the variants that were asked for, so that it loads as this tyre."""
        if self.axes != "iso" or self._si.mirrored != self._si.binding.mirrored:
            raise UsageError(
                "A file does not hold the choice of axes and side, so it would not load as this tyre. Save it in ISO "
                f"axes and on the {self.parameters.side or 'left'}, and choose others when you load it."
            )
        variants = self._si.version.merged(self._si.requested_variants, self.parameters.variants)
        write_parameters(replace(self.parameters, variants=variants), path)
