"""Terms as a function of checked inputs."""

import math
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mfref.arrays import Magnitude, Span
from mfref.errors import MfrefError, RangeError, RangeWarning, UnitError, UsageError
from mfref.models.common import CONDITIONS
from mfref.numeric import Function
from mfref.numeric.blocks import BLOCK, ends
from mfref.symbolic import Implicit, Model, Named
from mfref.tyre.limits import Limits, shown
from mfref.units.gate import Registry, admit, definitions_of, numbers, require_aligned

_PACKAGE = __file__.rsplit(os.sep, 2)[0] + os.sep
_quiet_sum = np.errstate(all="ignore")(np.sum)


class _Plan(NamedTuple):
    function: Function
    factors: list[float]
    quiet: list[Span]
    """In the caller's own units."""
    idle: list[str]


class Evaluator:
    """Keeps one generated function for each way of calling it, with the units' SI factors folded into the code."""

    def __init__(
        self, limits: Limits, outputs: Sequence[Named], model: Model | None = None, inputs: Sequence[str] = ()
    ) -> None:
        self.limits, self.setup, self.outputs = limits, limits.setup, outputs
        self.model = model or self.setup.model
        self._si = {name: CONDITIONS[name].si for name in inputs or self.setup.inputs}
        self._plans: dict[tuple[object, ...], _Plan] = {}
        self._admitted: dict[tuple[object, ...], _Plan] = {}

    def __call__(self, inputs: Mapping[str, Any]) -> tuple[tuple[Any, ...], Registry]:
        """The outputs in SI from quantities, and the class that makes quantities in the caller's registry."""
        try:
            # A call in the same registry and units as an earlier one has passed the gate already, but for its numbers.
            values = []
            way: list[Any] = []
            for name, given in inputs.items():
                values.append(value if type(value := given.magnitude) is float else numbers(value))
                way += (name, type(given), *given.unit_items())
            kind = way[1]
            way.append(definitions_of(given))
            plan = self._admitted[tuple(way)]
        except AttributeError, LookupError, TypeError, UnitError:
            values, plan, kind = self._admit(inputs)
            if way and all(type(given) is kind for given in inputs.values()):
                self._admitted[tuple(way)] = plan
        return self._run(inputs, values, plan), kind

    def from_si(self, inputs: Mapping[str, Magnitude]) -> tuple[Any, ...]:
        """The same from floats and arrays that are known to be in SI."""
        return self._run(inputs, list(inputs.values()), self._plan(tuple(inputs), [1.0] * len(inputs)))

    def in_si(self, inputs: Mapping[str, object]) -> dict[str, Magnitude]:
        """Only the gate for units."""
        return {
            name: np.multiply(x, factor, dtype=float)
            for name, (x, factor, _) in zip(inputs, self._gated(inputs), strict=True)
        }

    def require_possible(self, inputs: Mapping[str, Magnitude], factors: Mapping[str, float] = {}) -> None:
        faults = {name: self.limits.fault(name, values, factors.get(name, 1.0)) for name, values in inputs.items()}
        if found := {name: fault for name, fault in faults.items() if fault}:
            raise RangeError(self._listed(found))

    def _gated(self, inputs: Mapping[str, object]) -> list[tuple[Magnitude, float, Registry]]:
        try:
            admitted = [admit(given, self._si[name]) for name, given in inputs.items()]
        except KeyError, UnitError:
            raise self._refusal(inputs) from None
        require_aligned(inputs)
        return admitted

    def _admit(self, inputs: Mapping[str, object]) -> tuple[list[Magnitude], _Plan, Registry]:
        admitted = self._gated(inputs)
        plan = self._plan(tuple(inputs), [factor for _, factor, _ in admitted])
        return [value for value, _, _ in admitted], plan, admitted[0][2] if admitted else None

    def _run(self, names: Mapping[str, object], values: list[Magnitude], plan: _Plan) -> tuple[Any, ...]:
        function, factors, quiet, idle = plan
        arrays = suspect = False
        for value, (low, high) in zip(values, quiet, strict=False):
            if isinstance(value, float):
                suspect = suspect or not low <= value <= high
            else:
                arrays = True
                least, most = ends(value)
                suspect = suspect or not low <= least <= most <= high
        if suspect:
            self._review(dict(zip(names, zip(values, factors, strict=True), strict=True)), idle)
        results: tuple[Any, ...]
        if not arrays:
            results = function.at_point(*values)
            total = sum(results)
        else:
            self._check_shapes(names, values)
            results = function(*values)
            total = sum([np.vdot(result, result) if result.size <= BLOCK else _quiet_sum(result) for result in results])
        if not math.isfinite(total):
            self._refuse_not_finite(list(names), values, factors, results)
        return results

    def _plan(self, names: tuple[str, ...], factors: list[float]) -> _Plan:
        if plan := self._plans.get((*names, *factors)):
            return plan
        if any(name not in self._si for name in names) or self.setup.lacked(self.outputs, names, self.model):
            raise self._refusal(dict.fromkeys(names), names_only=True)
        if "p" not in names and (own := self.setup.defaults.get("p")) and (fault := self.limits.fault("p", own, 1.0)):
            raise RangeError(self._listed({"p": f"left to the set's INFLPRES, {fault}"}))
        arguments = [CONDITIONS[name] for name in names]
        function = self.setup.function(self.outputs, arguments, self.model, factors, backend=self.setup.backend)
        ignored = (symbol.name for symbol in function.ignored() if symbol.name not in self.setup.required)
        idle = [name for name in ignored if name in self.setup.idle_inputs]
        quiet = [self.limits.quiet(name, idle=name in idle) for name in names]
        plan = _Plan(
            function,
            factors,
            [(low / factor, high / factor) for (low, high), factor in zip(quiet, factors, strict=True)],
            idle,
        )
        return self._plans.setdefault((*names, *factors), plan)

    def _review(self, inputs: Mapping[str, tuple[Magnitude, float]], idle: Sequence[str]) -> None:
        inputs = {name: given for name, given in inputs.items() if np.size(given[0])}
        self.require_possible(
            {name: x for name, (x, _) in inputs.items()}, {name: x for name, (_, x) in inputs.items()}
        )
        if excess := [*filter(None, (self.limits.excess(name, *inputs[name], idle=name in idle) for name in inputs))]:
            message = f"{self.setup.name} is evaluated outside its fitted range, unclipped: {'; '.join(excess)}."
            warnings.warn(message, RangeWarning, stacklevel=_callers_level())

    def _refusal(self, inputs: Mapping[str, object], *, names_only: bool = False) -> MfrefError:
        """Every fault at once."""
        faults, error = {}, UsageError
        for name, given in inputs.items():
            if name not in self._si:
                faults[name] = self.setup.no_such_input(name)
            elif not names_only:
                try:
                    if fault := self.limits.fault(name, *admit(given, self._si[name])[:2]):
                        faults[name] = fault
                except UnitError as unit_fault:
                    faults[name], error = str(unit_fault), UnitError  # type: ignore[assignment]
        for name in self.setup.lacked(self.outputs, inputs, self.model):
            faults[name] = "not given, and it has no default."
        return error(self._listed(faults))

    def _listed(self, faults: Mapping[str, str]) -> str:
        meanings = {name: f" ({CONDITIONS[name].meaning})" if name in CONDITIONS else "" for name in faults}
        lines = [f"\n  {name}{meanings[name]}: {fault}" for name, fault in faults.items()]
        return f"{self.setup.name} cannot use {len(faults)} of its inputs.{''.join(lines)}"

    def _check_shapes(self, names: Mapping[str, object], values: list[Magnitude]) -> None:
        shapes = {value.shape for value in values if not isinstance(value, float)}
        try:
            if len(shapes) > 1:
                np.broadcast_shapes(*shapes)
        except ValueError:
            listed = ", ".join(f"{name} {np.shape(value)}" for name, value in zip(names, values, strict=True))
            raise UsageError(f"These shapes do not broadcast: {listed}. For a grid, write Fz=loads[:, None].") from None

    def _refuse_not_finite(
        self, names: list[str], values: list[Magnitude], factors: list[float], results: Sequence[Magnitude]
    ) -> None:
        wrong = ~np.all([np.isfinite(result) for result in results], axis=0)
        if not wrong.any():  # only their sum overflowed
            return
        index = np.unravel_index(np.argmax(wrong), wrong.shape)
        point = [
            float(np.broadcast_to(value, wrong.shape)[index]) * factor
            for value, factor in zip(values, factors, strict=True)
        ]
        arguments = [CONDITIONS[name] for name in names]
        terms = [equation.term for equation in self.model.needed(self.outputs, self.setup.constants(arguments))]
        absent = self.setup.function(terms, arguments, self.model).missing()
        terms = [term for term in terms if term not in absent]
        found = zip(terms, self.setup.function(terms, arguments, self.model)(*point), strict=True)
        term = next((term for term, value in found if not math.isfinite(value)), self.outputs[0])
        what = "has no solution" if isinstance(self.model.equations.get(term), Implicit) else "is not finite"
        where = ", ".join(f"{name} = {shown(name, value)}" for name, value in zip(names, point, strict=True))
        count = f" ({np.count_nonzero(wrong)} of {wrong.size} points)" if index else ""
        raise RangeError(f"In {self.setup.name}, {term} ({term.meaning}) {what} at {where}{count}.")


def _callers_level() -> int:
    """The stack level of the first frame outside mfref, which is where a warning helps."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    return level
