"""What a table holds, as text: its columns, and the conditions that the rig stepped through."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from mfref.arrays import Array, Rows
from mfref.errors import MfrefError
from mfref.formats.tables import COLUMNS, Channel, Table
from mfref.measured import in_axes
from mfref.measured.data import Data
from mfref.measured.levels import LONGEST_LIST, NO_LEVEL
from mfref.models.common import INPUTS
from mfref.units.text import si_factor
from mfref.words import aligned

_MOST_LINES = 300
_SHORTEST_STRETCH = 10
"""With fewer rows, the rig was only passing through a level."""


def numeric_channels(table: Table) -> Iterator[Channel]:
    """Those that have a number for at least one row."""
    for label in table.labels:
        with suppress(MfrefError):
            channel = table.channel(label)
            if channel and (values := channel.read()).dtype.kind == "f" and np.isfinite(values.astype(float)).any():
                yield channel


def conditions(table: Table, axes: str) -> str:
    data = Data(table.name, in_axes(table, axes))
    columns = [("column", "unit", "values")]
    for name, values in data.columns.items():
        unit, size = _unit(name)
        is_held = name in INPUTS and not data.levels(name).swept and len(data.levels(name).values) <= LONGEST_LIST
        listed = ", ".join(f"{level / size:.4g}" for level in data.levels(name).values) if is_held else ""
        columns.append((name, unit, listed or _span(values / size)))
    time = table.channel("time")
    channels = list(numeric_channels(table))
    time = next((each for each in channels if time and each.label == time.label), None)
    for channel in channels:
        label = f"time ({channel.label})" if channel is time and channel.label.lower() != "time" else channel.label
        columns.append((label, channel.unit or "", _span(channel.read().astype(float))))

    held = [
        name for name in data.columns if name in INPUTS and name not in data.swept and len(data.levels(name).values) > 1
    ]
    parts = _stretches(data, held)
    spans = {f"{name} [{_unit(name)[0]}]": data.columns[name] / _unit(name)[1] for name in data.swept}
    if time:
        spans = {f"time [{time.unit}]" if time.unit else "time": time.read().astype(float)} | spans
    lines = [(*(f"{name} [{_unit(name)[0]}]" for name in held), *spans, "rows")]
    for rows in parts[:_MOST_LINES]:
        levels = (data.levels(name).values[data.levels(name).of_row[rows[0]]] / _unit(name)[1] for name in held)
        lines.append(
            (*(f"{level:.4g}" for level in levels), *(_span(values[rows]) for values in spans.values()), str(len(rows)))
        )
    more = f"\n... and {len(parts) - _MOST_LINES:,} more. Choose some with --where." * (len(parts) > _MOST_LINES)
    signs = f"{axes} axes" if table.axes else "signs as written"
    heading = f"{table.name}: {len(table):,} rows, {signs}"
    return f"{heading}\n\n{aligned(columns)}\n\nConditions\n{aligned(lines, right=range(len(lines[0])))}{more}"


def _stretches(data: Data, held: list[str]) -> list[Rows]:
    """The rows of each stretch in which no level changes or, if rows are in no such order, of each set of levels."""
    levels = np.array([np.zeros(len(data), int), *(data.levels(name).of_row for name in held)])
    rows = np.flatnonzero((levels != NO_LEVEL).all(axis=0))
    codes = np.zeros(len(data), int)
    codes[rows] = np.unique(levels[:, rows], axis=1, return_inverse=True)[1].ravel()

    def runs(rows: Rows) -> list[Rows]:
        return np.split(rows, 1 + np.flatnonzero(np.diff(codes[rows]))) if rows.size else []

    steady = [run for run in runs(rows) if len(run) >= _SHORTEST_STRETCH]
    if sum(map(len, steady)) > len(data) / 2:
        return runs(np.concatenate(steady))
    return runs(rows[np.argsort(codes[rows], kind="stable")])


def _unit(name: str) -> tuple[str, float]:
    unit = INPUTS[name].unit if name in INPUTS else COLUMNS[name]
    return unit, si_factor(unit, COLUMNS[name])


def _span(values: Array) -> str:
    finite = values[np.isfinite(values)]
    ends = (f"{end + 0.0:.5g}" for end in (finite.min(), finite.max())) if finite.size else ()
    return " to ".join(dict.fromkeys(ends))
