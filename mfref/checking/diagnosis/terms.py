"""One term of the equation graph, set free: the values it would need at each point."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Expr

from mfref.checking.diagnosis.case import Case
from mfref.checking.diagnosis.unknowns import minimise
from mfref.checking.points import Array, Points
from mfref.numeric.walking import walk
from mfref.symbolic import Equation, Named, Term

_STARTS = np.array([1.0, 1.05, 0.95, 0.6, 1.7, 0.2, 5.0, 0.02, 50.0, 0.0, -1.0, -0.3, -4.0])
_OFFSETS = np.array([0.03, -0.03, 0.3, -0.3, 1.5, -1.5])
_MOST_POINTS = 0.9


class Terms:
    """The reference's own values of every term that leads to the outputs."""

    def __init__(self, case: Case) -> None:
        self.case, tyre = case, case.tyre
        model = tyre.model
        self.constants = tyre.constants(map(tyre.symbol, case.inputs))
        equations = model.needed(map(tyre.symbol, case.outputs), self.constants)
        usable = tyre.available(equation.term.name for equation in equations)
        self.terms = [equation.term for equation in equations if equation.term.name in usable]
        self._function = tyre.function(self.terms, case.inputs)
        self.upstream = {name: model.upstream([tyre.symbol(name)]) for name in case.outputs}

    def values(self, at: Points) -> dict[Named, Any]:
        inputs = {self.case.tyre.symbol(name): values for name, values in at.items()}
        return {**self.constants, **inputs, **dict(zip(self.terms, self._function(*at.values()), strict=True))}

    def suspects(self) -> list["FreeTerm"]:
        """Each term that every wrong output depends on, from the inputs towards the outputs."""
        case, found, narrowed = self.case, [], {}
        # What only starts an iteration does not move its root.
        moving = set(map(case.tyre.symbol, case.outputs))
        for equation in reversed(list(case.tyre.model.equations.values())):
            moving |= equation.expr.free_symbols if equation.term in moving else set()
        for term in filter(moving.__contains__, self.terms):
            if type(case.tyre.model.equations[term]) is Equation and all(
                term in self.upstream[name] for name in case.failing
            ):
                # A fault may or may not be in the second evaluation of a term too, so those outputs cannot testify.
                direct = [
                    name
                    for name in case.outputs
                    if not any(getattr(x, "original", None) == term for x in self.upstream[name])
                ]
                witnesses = tuple(direct if set(direct) & set(case.failing) else case.outputs)
                if witnesses not in narrowed:
                    part = case.only(witnesses) if list(witnesses) != case.outputs else case
                    narrowed[witnesses] = part, self.values(part.inputs)
                found.append(FreeTerm(self, term, *narrowed[witnesses]))
        return found


class FreeTerm:
    def __init__(self, terms: Terms, term: Term, case: Case, values: Mapping[Named, Any]) -> None:
        self.terms, self.term, self.case, self.values = terms, term, case, values
        self.name = (term.original or term).name
        self.expr = case.tyre.model[term]
        self.own = values[term]
        self.scale = float(np.sqrt(np.mean(np.nan_to_num(self.own) ** 2))) or 1e-2
        self._function = case.tyre.function(case.outputs, [*case.inputs, term])

    def predicted(self, values: Array, at: Points | None = None) -> Array:
        """The outputs, for values of the shape (..., points)."""
        return np.stack(self._function(*(at or self.case.inputs).values(), np.asarray(values)), axis=-2)

    def with_equation(self, expr: Expr, at: Points) -> Array:
        values = self.terms.values(at)
        return self.predicted(walk(expr, values) + 0 * np.nan_to_num(values[self.term]), at)

    def solved(self, starts: Array) -> tuple[Any, Any]:
        """From each row of starts, the value that each point needs, and whether it then matches."""
        case, count = self.case, starts.shape[-1]

        def residuals(x: Array, rows: Any) -> Array:
            points = rows % count
            predicted = np.array(self._function(*(values[points] for values in case.inputs.values()), x))
            scaled = np.where(
                case.given[:, points], (predicted - case.observed[:, points]) / case.tolerance[:, points], 0.0
            )
            return np.nan_to_num(scaled, nan=1e30, posinf=1e30, neginf=-1e30).T

        values, costs = minimise(residuals, starts.ravel(), self.scale)
        return values.reshape(starts.shape), costs.reshape(starts.shape) <= len(case.outputs)

    @cached_property
    def needed(self) -> tuple[Array, Any]:
        """The value nearest its own that each point needs, and where there is one."""
        own = np.nan_to_num(self.own)
        values, matches = self.solved(np.concatenate([np.outer(_STARTS, own), own + self.scale * _OFFSETS[:, None]]))
        nearest = np.argmin(np.where(matches, abs(values - own), np.inf), axis=0)
        return np.take_along_axis(values, nearest[None], axis=0)[0], matches.any(axis=0)

    @property
    def could_explain(self) -> bool:
        """Whether some value of it reproduces the outputs at nearly every wrong point."""
        wrong = np.any(abs(self.case.residuals(self.case.expected)) > 1, axis=0)
        return bool(wrong.any() and np.mean(self.needed[1][wrong]) >= _MOST_POINTS)
