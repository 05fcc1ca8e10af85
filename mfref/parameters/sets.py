"""A parameter set: immutable, and aware of where each number came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from mfref.errors import ParameterError, UnitError
from mfref.models import version_named
from mfref.models.axes import SIDES, reversed_in
from mfref.models.common import INPUTS
from mfref.models.version import Version
from mfref.symbolic import Coefficient
from mfref.units.text import si_factor
from mfref.words import quoted, suggestion
lazy from mfref.units.gate import admit, unit_text


class Value(NamedTuple):
    """A coefficient as its source states it. With no `source` of its own it has the set's."""

    magnitude: float
    unit: str = "1"
    source: str = ""

    def __str__(self) -> str:
        return f"{self.magnitude:.15g}{'' if self.unit == '1' else ' ' + self.unit}"


class Range(NamedTuple):
    low: float
    high: float
    unit: str


class Section(NamedTuple):
    """What a section of a .tir file holds besides coefficients: other keys with their text, and table rows."""

    name: str
    entries: tuple[tuple[str, str], ...] = ()
    rows: tuple[str, ...] = ()


class Comment(NamedTuple):
    """What a .tir file says above one of its lines, and beside it."""

    above: tuple[str, ...] = ()
    beside: str = ""


@dataclass(frozen=True)
class ParameterSet:
    name: str
    model: str
    values: Mapping[str, Value]
    axes: str = "iso"
    """The axes in which the coefficients were fitted."""
    side: str | None = None
    """The side of the vehicle on which the tyre was measured, if known."""
    ranges: Mapping[str, Range] = field(default_factory=dict)
    """The valid range of inputs, in the set's own axes. MF 5.2 and later state theirs as coefficients."""
    variants: tuple[str, ...] = ()
    source: str = ""
    description: str = ""
    changes: tuple[str, ...] = ()
    sections: tuple[Section, ...] = ()
    comments: Mapping[str, Comment] = field(default_factory=dict)
    """By the upper-case key or [SECTION] that they stand at; under "" those that close the file."""

    def __post_init__(self) -> None:
        for part in ("values", "ranges", "comments"):
            object.__setattr__(self, part, MappingProxyType(dict(getattr(self, part))))
        reversed_in(self.axes)
        self.version.choose(self.variants)
        if self.side not in (None, *SIDES):
            raise ParameterError(f"The side of {self.name} is {quoted(self.side)}. {suggestion('', SIDES)}")
        for name in self.values:
            self.in_si(name)
        for name, (low, high, unit) in self.ranges.items():
            if name not in self.version.inputs:
                raise ParameterError(
                    f"The range of {quoted(name)} is of no input. {suggestion(name, self.version.inputs)}"
                )
            si_factor(unit, INPUTS[name].si, typed=f"{name} range in {unit}")
            if not low <= high:
                raise ParameterError(f"The range of {name} runs from {low} to {high}. Put the lower end first.")

    def __reduce__(self) -> tuple[Any, ...]:
        parts = (getattr(self, part.name) for part in fields(self))
        return type(self), tuple(dict(part) if isinstance(part, Mapping) else part for part in parts)

    def __hash__(self) -> int:
        return hash((self.model, frozenset(self.values.items())))

    @property
    def version(self) -> Version:
        return version_named(self.model)

    def coefficient(self, name: str) -> Coefficient:
        """The coefficient that a key stands for."""
        if (found := self.version.keys.get(name)) is None:
            advice = suggestion(name, self.version.coefficients)
            raise ParameterError(f"{quoted(name)} is not a coefficient of {self.version.title}. {advice}")
        return found

    def in_si(self, name: str) -> float:
        magnitude, unit, _ = self.values[name]
        number = magnitude * si_factor(unit, self.coefficient(name).si, typed=f"{name} = {magnitude} {unit}")
        if not math.isfinite(number):
            raise ParameterError(f"{name} is {magnitude}; it needs a finite number.")
        return number

    def setting(self, key: str) -> str | None:
        """The text of a .tir key that is not a coefficient, in upper case and without quotes."""
        found = (text for section in self.sections for name, text in section.entries if name.upper() == key and text)
        return next(found, "").strip("'\" ").upper() or None

    def changed(self, values: Mapping[str, object] | None = None, /, *, why: str = "", **more: object) -> Self:
        """A copy with other values, which records what they were and why they changed."""
        updated, changes = dict(self.values), list(self.changes)
        for name, given in {**(values or {}), **more}.items():
            coefficient = self.coefficient(name)
            name, *others = [key for key in updated if self.coefficient(key) == coefficient] or [name]
            updated = {key: value for key, value in updated.items() if key not in others}
            new = value_of(coefficient, given)._replace(source=why or "changed")
            changes.append(f"{name}: {updated.get(name, 'absent')} -> {new}" + (f" ({why})" if why else ""))
            updated[name] = new
        return replace(self, values=updated, changes=tuple(changes))


def value_of(coefficient: Coefficient, given: object) -> Value:
    """A quantity or bare number as a coefficient's value. A bare number will do only where no unit could matter."""
    if isinstance(given, Value):
        return given
    if isinstance(given, Real) and not isinstance(given, bool):
        if coefficient.unit != "1":
            raise UnitError(
                f"{coefficient} ({coefficient.meaning}): got the bare number {given}, but its unit matters. "
                f"State it, for instance as {' or '.join(dict.fromkeys((coefficient.unit, coefficient.si)))}."
            )
        return Value(float(given))

    try:
        magnitude, size, _ = admit(given, coefficient.si)
    except UnitError as error:
        raise UnitError(f"{coefficient} ({coefficient.meaning}): {error}") from None
    if not isinstance(magnitude, float):
        raise ParameterError(f"{coefficient} needs one number, not an array.")
    unit = unit_text(given)  # type: ignore[arg-type]
    return Value(magnitude, unit) if unit else Value(magnitude * size, coefficient.si)
