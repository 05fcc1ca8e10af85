"""Tables by their levels: what each sweeps, the rows at given inputs, and several tables joined."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from mfref.arrays import Array, Mask
from mfref.errors import MfrefWarning, UsageError
from mfref.measured.levels import LONGEST_LIST, NO_LEVEL, Levels, find_levels, scatter
from mfref.models.common import INPUTS, SLIPS
from mfref.tyre.limits import shown

_NEAR = 4
"""A given value picks a level within this many times the scatter."""


class Data:
    """One table's columns in SI."""

    def __init__(self, label: str, columns: Mapping[str, Array]) -> None:
        self.label, self.columns = label, columns
        self._levels: dict[str, Levels] = {}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def levels(self, name: str) -> Levels:
        if name not in self._levels:
            self._levels[name] = find_levels(name, self.columns[name])
        return self._levels[name]

    def at(self, name: str, value: float) -> Mask:
        """The rows at the level near this value or, in a sweep, those within the scatter of it."""
        column, levels = self.columns[name], self.levels(name)
        if name not in INPUTS and (column == np.rint(column)).all():  # counts, such as the number of a run
            return column == value
        noise, away = scatter(name, column), np.abs(levels.values - value)
        if away.size and away.min() <= _NEAR * noise and not (levels.swept and name not in INPUTS):
            return levels.of_row == away.argmin()
        return (np.abs(column - value) <= noise) & levels.swept

    @cached_property
    def swept(self) -> list[str]:
        """The inputs that run through a range, or else the one with the most values."""
        counts = {name: len(self.levels(name).values) for name in INPUTS if name in self.columns}
        swept = [name for name in counts if self.levels(name).swept]
        if set(swept) & set(SLIPS):
            return swept
        varied = [name for name in SLIPS if counts.get(name, 0) > 2]
        return [*varied, *swept] or [name for name, count in counts.items() if count == max(2, *counts.values())]

    def offers(self, outputs: Sequence[str], swept: str) -> bool:
        """Whether there is something to draw of these outputs as this input changes."""
        if not all(name in self.columns and not np.isnan(self.columns[name]).all() for name in outputs):
            return False
        if swept in SLIPS or swept not in self.columns:
            return swept in self.swept
        return len(self.levels(swept).values) != 1


def joined(tables: Sequence[Data], name: str) -> Array:
    """One column of all the tables. NaN where a table lacks it and it has no neutral value."""
    absent = INPUTS[name].default if name in INPUTS else None
    return np.concatenate([table.columns.get(name, np.full(len(table), absent, float)) for table in tables])


def joined_levels(tables: Sequence[Data], name: str) -> Levels:
    if len(tables) == 1 and name in tables[0].columns:
        return tables[0].levels(name)
    column = joined(tables, name)
    known = ~np.isnan(column)
    levels, of_row = find_levels(name, column[known]), np.full(len(column), NO_LEVEL)
    of_row[known] = levels.of_row
    return levels._replace(of_row=of_row)


def selected(tables: Sequence[Data], given: Mapping[str, Array]) -> list[Data]:
    """The rows at the given inputs. A single value also stands in for a column that a table lacks."""
    masks = [np.ones(len(table), bool) for table in tables]
    for name, values in given.items():
        having = [(table, mask) for table, mask in zip(tables, masks, strict=True) if name in table.columns]
        found = np.zeros(len(values), bool)
        for table, mask in having:
            rows, matched = _rows_at(table, name, values)
            mask &= rows
            found |= matched
        if having and not found.all():
            absent = ", ".join(shown(name, value) for value in values[~found][:LONGEST_LIST])
            message = f"The data has no rows at {name} = {absent}. {on_offer([table for table, _ in having], name)}"
            if not found.any():
                raise UsageError(message)
            warnings.warn(message, MfrefWarning, stacklevel=1)
    if tables and not any(mask.any() for mask in masks):
        raise UsageError(f"No row of the data has the given {' and '.join(given)} together. Leave one of them out.")
    single = {name: values for name, values in given.items() if len(values) == 1}
    return [_cut(table, mask, single) for table, mask in zip(tables, masks, strict=True) if mask.any()]


def _cut(table: Data, mask: Mask, constants: Mapping[str, Array]) -> Data:
    if mask.all() and constants.keys() <= table.columns.keys():
        return table
    columns = {name: values.repeat(len(table)) for name, values in constants.items()} | dict(table.columns)
    return Data(table.label, {name: column[mask] for name, column in columns.items()})


def _rows_at(table: Data, name: str, values: Array) -> tuple[Mask, Mask]:
    """Which rows are at one of the values, and which values have rows."""
    column, levels = table.columns[name], table.levels(name)
    noise = scatter(name, column)
    if len(values) > LONGEST_LIST or (len(values) > 1 and levels.swept and not levels.exact):
        rows = (column >= values.min() - noise / 2) & (column <= values.max() + noise / 2)
        return rows, np.full(len(values), rows.any())
    picks = [table.at(name, value) for value in values]
    return np.any(picks, axis=0), np.any(picks, axis=1)


def on_offer(tables: Sequence[Data], name: str) -> str:
    levels, column = joined_levels(tables, name), joined(tables, name)
    if 0 < len(levels.values) <= LONGEST_LIST:
        return f"Choose from {', '.join(shown(name, value, 3) for value in levels.values)}."
    return f"Its values run from {shown(name, column.min())} to {shown(name, column.max())}."
