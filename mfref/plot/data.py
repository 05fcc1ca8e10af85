"""Tables as a picture needs them: in its axes, cut to the inputs that were given, and joined."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mfref.errors import MfrefWarning, UsageError
from mfref.models.common import INPUTS
from mfref.plot.charts import LONGEST_LIST, SLIPS, Values
from mfref.plot.levels import NO_LEVEL, Levels, find_levels, scatter
from mfref.tyre import SiTyre
from mfref.tyre.limits import shown

_IF_ABSENT = {"kappa": 0.0, "alpha": 0.0, "gamma": 0.0, "phit": 0.0, "mu": 1.0}
_NEAR = 4
"""A given value picks a level within this many times the scatter."""


class Data:
    """One table's columns in SI."""

    def __init__(self, label: str, columns: Mapping[str, Values]) -> None:
        self.label, self.columns = label, columns
        self._levels: dict[str, Levels] = {}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def levels(self, name: str) -> Levels:
        if name not in self._levels:
            self._levels[name] = find_levels(name, self.columns[name])
        return self._levels[name]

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

    def predicted(self, tyre: SiTyre, output: str) -> Values:
        """The tyre's output at each row's own inputs."""
        if "Fz" in tyre.inputs and "Fz" not in self.columns:
            raise UsageError(f"{self.label} has no load, and {tyre.name} needs one. Give it, as in --Fz 4kN.")
        inputs = {name: self.columns[name] for name in tyre.inputs if name in self.columns}
        return np.broadcast_to(tyre.evaluate_si([output], inputs)[output], len(self))


def joined(tables: Sequence[Data], name: str) -> Values:
    """One column of all the tables. NaN where a table lacks it and it has no neutral value."""
    absent = _IF_ABSENT.get(name, np.nan)
    return np.concatenate([table.columns.get(name, np.broadcast_to(absent, len(table))) for table in tables])


def joined_levels(tables: Sequence[Data], name: str) -> Levels:
    if len(tables) == 1 and name in tables[0].columns:
        return tables[0].levels(name)
    column = joined(tables, name)
    known = ~np.isnan(column)
    levels, of_row = find_levels(name, column[known]), np.full(len(column), NO_LEVEL)
    of_row[known] = levels.of_row
    return levels._replace(of_row=of_row)


def selected(tables: Sequence[Data], given: Mapping[str, Values]) -> list[Data]:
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
            message = f"The data has no rows at {name} = {absent}. {_on_offer([table for table, _ in having], name)}"
            if not found.any():
                raise UsageError(message)
            warnings.warn(message, MfrefWarning, stacklevel=1)
    if tables and not any(mask.any() for mask in masks):
        raise UsageError(f"No row of the data has the given {' and '.join(given)} together. Leave one of them out.")
    single = {name: values for name, values in given.items() if len(values) == 1}
    return [_cut(table, mask, single) for table, mask in zip(tables, masks, strict=True) if mask.any()]


def _cut(table: Data, mask: NDArray[np.bool_], constants: Mapping[str, Values]) -> Data:
    if mask.all() and constants.keys() <= table.columns.keys():
        return table
    columns = {name: values.repeat(len(table)) for name, values in constants.items()} | dict(table.columns)
    return Data(table.label, {name: column[mask] for name, column in columns.items()})


def _rows_at(table: Data, name: str, values: Values) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which rows are at one of the values, and which values have rows."""
    column, levels = table.columns[name], table.levels(name)
    noise = scatter(name, column)
    if len(values) > LONGEST_LIST or (len(values) > 1 and levels.swept and not levels.exact):
        rows = (column >= values.min() - noise / 2) & (column <= values.max() + noise / 2)
        return rows, np.full(len(values), rows.any())
    picks = []
    for value in values:
        away = np.abs(levels.values - value)
        if away.size and away.min() <= _NEAR * noise:
            picks.append(levels.of_row == away.argmin())
        else:
            picks.append(np.abs(column - value) <= noise)
    return np.any(picks, axis=0), np.any(picks, axis=1)


def _on_offer(tables: Sequence[Data], name: str) -> str:
    levels, column = joined_levels(tables, name), joined(tables, name)
    if 0 < len(levels.values) <= LONGEST_LIST:
        return f"Choose from {', '.join(shown(name, value) for value in levels.values)}."
    return f"Its values run from {shown(name, column.min())} to {shown(name, column.max())}."
