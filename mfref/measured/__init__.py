"""Measured data for every command that reads a table: the options for reading it, and its axes.

`levels` finds the values at which a rig held an input, and `data` picks rows by them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mfref.errors import UnitError, UsageError, quoted, suggestion
from mfref.formats.tables import Source, Table, as_unsigned_carpet, read_table
from mfref.measured.levels import Array
from mfref.models.axes import reversed_in, sign
from mfref.models.common import INPUTS
from mfref.units.gate import in_si


class Reader:
    """The options that say what a table does not. `constants` are quantities for the inputs that it lacks."""

    def __init__(
        self,
        units: Mapping[str, str] | None = None,
        constants: Mapping[str, object] | None = None,
        carpet: str | None = None,
        wheel: str | None = None,
    ) -> None:
        self._units, self._carpet, self._wheel = units or {}, carpet, wheel
        self.constants = {name: _constant(name, given) for name, given in (constants or {}).items()}

    def table(self, source: Source, *, terms: Mapping[str, str] = {}, allow_not_finite: bool = False) -> Table:
        """With its signs as written, unless its format defines them."""
        return read_table(
            source,
            units=self._units,
            constants=self.constants,
            terms=terms,
            carpet=self._carpet,
            wheel=self._wheel,
            allow_not_finite=allow_not_finite,
        )

    def tables(self, sources: Sequence[Source]) -> list[Table]:
        """With signs for the carpets that have none, and a name of its own for each."""
        tables = [as_unsigned_carpet(table) or table for table in map(self.table, sources)]
        names = [table.name for table in tables]
        return [
            replace(table, name=f"{table.name} ({index})") if names.count(table.name) > 1 else table
            for index, table in enumerate(tables, 1)
        ]


def in_axes(table: Table, axes: str, *, assumed: str | None = None) -> dict[str, Array]:
    """A table's columns in these axes. One whose format does not say is in the `assumed` axes, or else in these."""
    return negated(table.columns, reversed_in(table.axes or assumed or axes) ^ reversed_in(axes))


def negated(columns: Mapping[str, Array], turn: frozenset[str]) -> dict[str, Array]:
    return {name: values if sign(name, turn) > 0 else -values for name, values in columns.items()}


def _constant(name: str, given: object) -> float:
    if name not in INPUTS:
        raise UsageError(f"The constant {quoted(name)} is not an input. {suggestion(name, INPUTS)}")
    try:
        number = np.asarray(in_si(given, INPUTS[name].si))
    except UnitError as error:
        raise UnitError(f"The constant {name} ({INPUTS[name].meaning}): {error}") from None
    if number.size != 1:
        raise UsageError(f"{name} takes one value here, not several.")
    return float(number.item())
