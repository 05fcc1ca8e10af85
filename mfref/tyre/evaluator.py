"""Terms as a function of checked inputs."""

import math
import os
import sys
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mfref.errors import MfrefError, RangeError, RangeWarning, UnitError, UsageError, suggestion
from mfref.models.common import INPUTS
from mfref.numeric import Function
from mfref.symbolic import Implicit, Model, Named
from mfref.tyre.limits import Interval, Limits, shown
from mfref.units.gate import admit

_PACKAGE = __file__.rsplit(os.sep, 2)[0] + os.sep
_least, _most, _sum = np.minimum.reduce, np.maximum.reduce, np.add.reduce


class _Plan(NamedTuple):
    function: Function
    quiet: list[Interval]
    """In the caller's own units."""


class Evaluator:
    """Keeps one generated function for each way of calling it, with the units' sizes folded into the code."""

    def __init__(self, limits: Limits, outputs: Sequence[Named], model: Model | None = None) -> None:
        self.limits, self.setup, self.outputs = limits, limits.setup, outputs
        self.model = model or self.setup.model
        self._si = {name: INPUTS[name].si for name in self.setup.inputs}
        self._plans: dict[tuple[Any, ...], _Plan] = {}

    def __call__(self, inputs: Mapping[str, object]) -> tuple[tuple[Any, ...], Any]:
        """The outputs in SI from quantities, and the class that makes quantities in the caller's registry."""
        values, sizes, kind = self.admitted(inputs)
        return self._run(inputs, values, sizes), kind

    def from_si(self, inputs: Mapping[str, Any]) -> tuple[Any, ...]:
        """The same from floats and arrays that are known to be in SI."""
        return self._run(inputs, list(inputs.values()), [1.0] * len(inputs))

    def admitted(self, inputs: Mapping[str, object]) -> tuple[list[Any], list[float], Any]:
        values, sizes, kind = [], [], None
        try:
            for name, given in inputs.items():
                value, size, kind = admit(given, self._si[name])
                values.append(value)
                sizes.append(size)
        except (KeyError, UnitError):
            raise self._refusal(inputs) from None
        return values, sizes, kind

    def _run(self, names: Mapping[str, object], values: list[Any], sizes: list[float]) -> tuple[Any, ...]:
        function, quiet = self._plans.get((*names, *sizes)) or self._plan(tuple(names), sizes)
        arrays = suspect = False
        for value, (low, high) in zip(values, quiet, strict=False):
            if isinstance(value, float):
                suspect = suspect or not low <= value <= high
            else:
                arrays = True
                suspect = suspect or (value.size > 0 and not low <= _least(value, None) <= _most(value, None) <= high)
        if suspect:
            self._review(dict(zip(names, zip(values, sizes, strict=True), strict=True)))
        if not arrays:
            results = function.at_point(*values)
            total = sum(results)
        else:
            self._check_shapes(names, values)
            results = function(*values)
            with np.errstate(all="ignore"):
                total = sum([_sum(result, None) for result in results])
        if not math.isfinite(total):
            self._refuse_not_finite(list(names), values, sizes, results)
        return results

    def _plan(self, names: tuple[str, ...], sizes: list[float]) -> _Plan:
        if any(name not in self._si for name in names) or ("Fz" in self._si and "Fz" not in names):
            raise self._refusal(dict.fromkeys(names), names_only=True)
        function = self.setup.function(self.outputs, [INPUTS[name] for name in names], self.model, sizes)
        quiet = [self.limits.quiet(name) for name in names]
        plan = _Plan(function, [(low / size, high / size) for (low, high), size in zip(quiet, sizes, strict=True)])
        return self._plans.setdefault((*names, *sizes), plan)

    def _review(self, inputs: Mapping[str, tuple[Any, float]]) -> None:
        inputs = {name: given for name, given in inputs.items() if np.size(given[0])}
        faults = {name: fault for name, given in inputs.items() if (fault := self.limits.fault(name, *given))}
        if faults:
            raise RangeError(self._listed(faults))
        if excess := [text for name, given in inputs.items() if (text := self.limits.excess(name, *given))]:
            message = f"{self.setup.name} is evaluated outside its fitted range, unclipped: {'; '.join(excess)}."
            warnings.warn(message, RangeWarning, stacklevel=_callers_level())

    def _refusal(self, inputs: Mapping[str, object], *, names_only: bool = False) -> MfrefError:
        """Every fault at once."""
        faults, error = {}, UsageError
        for name, given in inputs.items():
            if name not in self._si:
                faults[name] = f"{self.setup.version.title} has no such input. {suggestion(name, self._si)}"
            elif not names_only:
                try:
                    if fault := self.limits.fault(name, *admit(given, self._si[name])[:2]):
                        faults[name] = fault
                except UnitError as unit_fault:
                    faults[name], error = str(unit_fault), UnitError  # type: ignore[assignment]
        if "Fz" in self._si and "Fz" not in inputs:
            faults["Fz"] = "not given, and it has no default."
        return error(self._listed(faults))

    def _listed(self, faults: Mapping[str, str]) -> str:
        meanings = {name: f" ({INPUTS[name].meaning})" if name in INPUTS else "" for name in faults}
        lines = [f"\n  {name}{meanings[name]}: {fault}" for name, fault in faults.items()]
        return f"{self.setup.name} cannot use {len(faults)} of its inputs.{''.join(lines)}"

    def _check_shapes(self, names: Mapping[str, object], values: list[Any]) -> None:
        shapes = {value.shape for value in values if not isinstance(value, float)}
        try:
            if len(shapes) > 1:
                np.broadcast_shapes(*shapes)
        except ValueError:
            listed = ", ".join(f"{name} {np.shape(value)}" for name, value in zip(names, values, strict=True))
            raise UsageError(f"These shapes do not broadcast: {listed}. For a grid, write Fz=loads[:, None].") from None

    def _refuse_not_finite(self, names: list[str], values: list[Any], sizes: list[float], results: Any) -> None:
        wrong = ~np.all([np.isfinite(result) for result in results], axis=0)
        if not wrong.any():  # only their sum overflowed
            return
        index = np.unravel_index(np.argmax(wrong), wrong.shape)
        point = [
            float(np.broadcast_to(value, wrong.shape)[index]) * size for value, size in zip(values, sizes, strict=True)
        ]
        arguments = [INPUTS[name] for name in names]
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
