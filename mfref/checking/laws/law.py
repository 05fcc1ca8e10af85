"""What a law is, and what it may see: the candidate's inputs and outputs, and the reference's terms."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Points
from mfref.checking.domain import Domain, within
from mfref.numeric import Function
from mfref.symbolic import Coefficient, Term
from mfref.tyre import SiTyre


class Claim(NamedTuple):
    """At each point where it `applies`, `value` lies from `low` to `high`. A NaN claims nothing."""

    at: Points
    value: Array
    low: Array | float
    high: Array | float
    applies: Mask | bool = True


def equal(
    at: Points, value: Array, expected: Array | float, applies: Mask | bool = True, slack: Array | float = 0.0
) -> Claim:
    return Claim(at, value, expected - slack, expected + slack, applies)


class Skip(Exception):
    """The law does not apply, for this reason."""


class Subject:
    """A candidate, or the reference in its place."""

    def __init__(
        self,
        tyre: SiTyre,
        run: Callable[[Points, bool], Points],
        domain: Domain,
        outputs: Iterable[str],
        fixed: Mapping[str, float],
        takes_quantities: bool,
    ) -> None:
        self.tyre, self.inputs, self.outputs, self.fixed = tyre, tuple(domain.si_factors), tuple(outputs), fixed
        self.takes_quantities = takes_quantities
        self.spans = {name: domain.usual(name) for name in self.inputs}
        self._limits = {name: domain.whole(name) for name in self.inputs}
        self._run = run
        self._answers: dict[tuple[bytes, bool], Points] = {}
        self._functions: dict[tuple[str, ...], Function] = {}

    def __call__(self, at: Points, *, other_units: bool = False) -> Points:
        """The outputs, or NaN at a point outside the ranges, to which the subject is never taken.

        The laws of several outputs ask for the same points, and share one run.
        """
        key = np.array([at[name] for name in self.inputs]).tobytes(), other_units
        if key not in self._answers:
            inside = within(at, self._limits)
            # A change of unit can carry the very end of a range out of it.
            margin = 1e-12 * other_units
            clipped = {
                name: np.clip(np.nan_to_num(at[name], nan=high), low + margin * abs(low), high - margin * abs(high))
                for name, (low, high) in self._limits.items()
            }
            outputs = self._run(clipped, other_units)
            self._answers[key] = {name: np.where(inside, outputs[name], np.nan) for name in self.outputs}
        return self._answers[key]

    def reference(self, at: Points, *terms: str | Term) -> tuple[Array, ...]:
        names = tuple(map(str, terms))
        if names not in self._functions:
            self._functions[names] = self.tyre.function(names, [*self.inputs, *self.fixed])
        return self._functions[names](*(at[name] for name in self.inputs), *self.fixed.values())

    def moved(self, at: Points, **changes: Array | float) -> Points:
        """The points with some inputs changed. An input that the candidate lacks stays where it is."""
        return {name: np.broadcast_to(changes.get(name, values), values.shape) + 0.0 for name, values in at.items()}

    def require(self, *names: str) -> None:
        if absent := [name for name in names if name not in (*self.inputs, *self.outputs)]:
            raise Skip(f"the candidate has no {absent[0]}")

    def require_zero(self, output: str, keys: Iterable[Coefficient]) -> None:
        """Skip unless those of these coefficients that reach the output are zero."""
        reaching = self.tyre.model.upstream([self.tyre.symbol(output)])
        if present := [key for key in keys if key in reaching and self.tyre.binding.values.get(key)]:
            raise Skip(f"{present[0]} is not zero")


Check = Callable[[Subject, str, Points], Claim | list[Claim]]


@dataclass(frozen=True)
class Law:
    id: str
    statement: str
    holds_when: str
    outputs: tuple[str, ...] | None
    """None for any output or term."""
    check: Check


LAWS: list[Law] = []


def law(id: str, outputs: str | None, when: str = "always") -> Callable[[Check], Check]:
    """Enters a function in the catalogue. Its docstring states the law."""

    def enter(check: Check) -> Check:
        statement = " ".join((check.__doc__ or "").split())
        LAWS.append(Law(id, statement, when, tuple(outputs.split()) if outputs else None, check))
        return check

    return enter
