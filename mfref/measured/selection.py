"""Choosing rows by criteria such as "time>60s" and "p=83kPa"."""

import operator
import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array, Mask
from mfref.errors import UnitError, UsageError
from mfref.formats.tables import COLUMNS, Table
from mfref.formats.tables.headings import DEGREES, is_unit
from mfref.formats.tables.names import canonical, key
from mfref.measured.data import Data, on_offer
from mfref.models.common import INPUTS
from mfref.units.text import parse_number, si_factor, si_unit, split_quantity
from mfref.words import quoted, suggestion

_FORM = re.compile(r"(?P<label>[^<>=!]{1,100})(?P<relation>[<>!=]=|[<>=])(?P<value>[^<>=!]{1,1000})")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_LISTED = 30


class Criterion(NamedTuple):
    label: str
    relation: str
    value: str

    @classmethod
    def parse(cls, text: object) -> Criterion:
        found = _FORM.fullmatch(text.replace("≤", "<=").replace("≥", ">=")) if isinstance(text, str) else None
        if not found or not all(parts := [part.strip() for part in found.groups()]):
            raise UsageError(
                f"--where {quoted(text)} needs a column, one of = != < <= > >=, and a value, as in "
                '"time>60s", "time=60s:90s" or "Fz=2kN,4kN". In a shell, put it in quotes. For two criteria, repeat it.'
            )
        return cls(*parts)

    def __str__(self) -> str:
        return "".join(self)

    def rows(self, table: Table, columns: Mapping[str, Array]) -> Mask:
        """`columns` are the table's, in the axes in which the criterion is meant."""
        name, values, unit = self._column(table, columns)
        if values.dtype.kind == "U":
            if self.relation in _ORDERS:
                raise UsageError(f"--where {self}: in {table.name} that column holds text, so only = and != apply.")
            return np.isin(values, [part.strip() for part in self.value.split(",")]) != (self.relation == "!=")
        known = np.isfinite(numbers := values.astype(float))
        wanted = self._numbers(unit)
        # The same value may have come through two units.
        numbers = np.select(
            [np.isclose(numbers, end, 1e-9, 0) for span in wanted for end in span],
            [end for span in wanted for end in span],
            numbers,
        )
        if self.relation in _ORDERS:
            if list(map(len, wanted)) != [1]:
                raise UsageError(f"--where {self} needs one value after {self.relation}.")
            return _ORDERS[self.relation](numbers, wanted[0][0])
        found, data = np.zeros(len(table), bool), Data(table.name, {name: numbers[known]})
        for span in wanted if known.any() else ():
            found[known] |= (
                data.at(name, span[0])
                if len(span) == 1
                else (numbers[known] >= min(span)) & (numbers[known] <= max(span))
            )
        return known & (found != (self.relation == "!="))

    def on_offer(self, table: Table, columns: Mapping[str, Array]) -> str:
        name, values, unit = self._column(table, columns)
        if name in columns and name in INPUTS:
            return on_offer([Data(table.name, columns)], name)
        if values.dtype.kind == "U":
            return suggestion(self.value, map(str, np.unique(values)))
        numbers = values.astype(float)
        ends = np.sort(numbers[np.isfinite(numbers)])
        return f"Its values run from {ends[0]:.6g} to {ends[-1]:.6g} {unit or ''}".rstrip() + "." if ends.size else ""

    def _column(self, table: Table, columns: Mapping[str, Array]) -> tuple[str, Array | NDArray[np.str_], str | None]:
        if (name := canonical(self.label) or self.label) in columns:
            is_turned = any(
                name in block.columns and block.header.consortium and block.columns[name].gain < 0
                for block in table.blocks
            )
            if is_turned and self.label.isupper():
                raise UsageError(
                    f"--where {self}: mfref turns {self.label} of {table.name} from SAE axes. So that the sign is "
                    f"clear, write {name}, with the sign that `mfref show` lists."
                )
            return name, columns[name], COLUMNS.get(name) or si_unit(table.units[name])
        if channel := table.channel(self.label):
            return "", channel.read(), channel.unit
        if name in INPUTS and (default := INPUTS[name].default) is not None:
            return name, np.full(len(table), default), INPUTS[name].si
        advice = suggestion(self.label, [*columns, *table.labels], most=_LISTED)
        raise UsageError(f"--where {self}: {table.name} has no column {quoted(self.label)}. {advice}")

    def _numbers(self, unit: str | None) -> list[list[float]]:
        """Each value, or the two ends of each span, in the column's unit."""
        # A comma separates values only after a unit, since 4,5 kN could be a decimal; or else between counts.
        parts = re.split(r"(?<=[^\d\s.,])\s*," if unit else ",", self.value)
        try:
            spans = [[split_quantity(end) for end in part.split(":")] for part in parts]
            if max(map(len, spans)) > 2:
                raise UnitError("A span has two ends, as in 60s:90s.")
            return [
                [_converted(parse_number(number or typed), typed or span[-1][1], unit) for number, typed in span]
                for span in spans
            ]
        except UnitError as error:
            raise UnitError(f"--where {self}: {error}") from None


def _converted(number: float, typed: str, unit: str | None) -> float:
    if key(typed) == key(unit or "") and not is_unit(typed):
        return number
    if not unit:
        raise UnitError("The column states no unit, so write a bare number.")
    if key(unit) in DEGREES:
        if key(typed) not in DEGREES:
            raise UnitError("A temperature needs its unit: degC, degF or K.")
        (factor, offset), (own_factor, own_offset) = DEGREES[key(typed)], DEGREES[key(unit)]
        return (number * factor + offset - own_offset) / own_factor
    if not is_unit(unit):
        raise UnitError(f"The column is in {quoted(unit)}. Write the value in that unit.")
    return number * si_factor(typed, si_unit(unit), typed=f"{number:g}{typed}") / si_factor(unit, si_unit(unit))
