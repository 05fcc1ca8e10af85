"""Measured data for every command that reads a table: the options for reading it, and its axes.

`levels` finds the values at which a rig held an input, `data` picks rows by them, `selection` picks rows by
any column, and `conditions` lists what there is to pick. `histories` reads a table along its time.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from mfref.arrays import Array, Mask
from mfref.errors import UnitError, UsageError
from mfref.formats.tables import Note, Source, Table, as_unsigned_carpet, read_table
from mfref.measured.selection import Criterion
from mfref.models.axes import reversed_in, sign
from mfref.models.common import CONDITIONS
from mfref.units.gate import in_si
from mfref.words import quoted, suggestion


class Reader:
    """The options that say what a table does not. `constants` are quantities for the inputs that it lacks.

    `where` holds criteria for rows, whose signs are those of `axes`.
    """

    def __init__(
        self,
        units: Mapping[str, str] | None = None,
        constants: Mapping[str, object] | None = None,
        carpet: str | None = None,
        wheel: str | None = None,
        where: str | Sequence[str] | None = None,
        axes: str | None = None,
    ) -> None:
        self._units, self._carpet, self._wheel = units or {}, carpet, wheel
        self.criteria = list(
            map(Criterion.parse, where if isinstance(where, list | tuple) else [where] * (where is not None))
        )
        self._axes = axes or "iso"
        self.constants = {name: _constant(name, given) for name, given in (constants or {}).items()}

    def table(self, source: Source, *, terms: Mapping[str, str] = {}, allow_not_finite: bool = False) -> Table:
        """Every row, with its signs as written, unless its format defines them."""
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
        """The chosen rows, with signs for the carpets that have none, and a name of its own for each table."""
        tables = [as_unsigned_carpet(table) or table for table in map(self.table, sources)]
        names = [table.name for table in tables]
        return self.cut(
            [
                replace(table, name=f"{table.name} ({index})") if names.count(table.name) > 1 else table
                for index, table in enumerate(tables, 1)
            ]
        )

    def chosen(self, tables: Sequence[Table]) -> list[Mask]:
        """For each table, the rows that meet every criterion. Having none at all is an error."""
        masks = [np.ones(len(table), bool) for table in tables]
        columns = [in_axes(table, self._axes) for table in tables]
        for criterion in self.criteria if tables else ():
            own = list(map(criterion.rows, tables, columns, strict=True))
            if not any(map(np.any, own)):
                offer = criterion.on_offer(tables[0], columns[0])
                raise UsageError(f"No row has {criterion}. {f'In {tables[0].name}: ' * (len(tables) > 1)}{offer}")
            masks = list(map(np.logical_and, masks, own, strict=True))
        if tables and not any(map(np.any, masks)):
            raise UsageError(f"No row has {self._wanted} together. Leave one of them out.")
        return masks

    def cut(self, tables: Sequence[Table]) -> list[Table]:
        """Only the chosen rows. A table that has none is left out."""
        if not self.criteria:
            return list(tables)
        masks = self.chosen(tables)
        left_out = [self.note(table, mask) for table, mask in zip(tables, masks, strict=True) if not mask.any()]
        kept = [(table, mask) for table, mask in zip(tables, masks, strict=True) if mask.any()]
        return [
            replace(table.cut(mask), notes=(*table.notes, self.note(table, mask), *left_out * (index == 0)))
            for index, (table, mask) in enumerate(kept)
        ]

    def note(self, table: Table, chosen: Mask) -> Note:
        return Note(
            f"{table.name}: kept {chosen.sum():,} of {len(chosen):,} rows, with {self._wanted}.", f"kept {chosen.any()}"
        )

    @property
    def _wanted(self) -> str:
        return " and ".join(map(str, self.criteria))


def in_axes(table: Table, axes: str, *, assumed: str | None = None) -> dict[str, Array]:
    """A table's columns in these axes. One whose format does not say is in the `assumed` axes, or else in these."""
    return negated(table.columns, reversed_in(table.axes or assumed or axes) ^ reversed_in(axes))


def negated(columns: Mapping[str, Array], turn: frozenset[str]) -> dict[str, Array]:
    return {name: values if sign(name, turn) > 0 else -values for name, values in columns.items()}


def _constant(name: str, given: object) -> float:
    if name not in CONDITIONS:
        raise UsageError(f"The constant {quoted(name)} is not an input. {suggestion(name, CONDITIONS)}")
    try:
        number = np.asarray(in_si(given, CONDITIONS[name].si))
    except UnitError as error:
        raise UnitError(f"The constant {name} ({CONDITIONS[name].meaning}): {error}") from None
    if number.size != 1:
        raise UsageError(f"{name} takes one value here, not several.")
    return float(number.item())
