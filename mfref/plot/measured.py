"""A chart's points, from tables, with the tyres' curves at the same conditions."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mfref.arrays import Array, Rows
from mfref.errors import MfrefWarning, UsageError
from mfref.measured.data import Data, joined
from mfref.measured.levels import LONGEST_LIST, NO_LEVEL, Levels, bands
from mfref.models.common import INPUTS, SLIPS
from mfref.plot import defaults
from mfref.plot.charts import Chart, Panel, Trace
from mfref.plot.modelled import MOST_CURVES, lines, tyres_for
from mfref.plot.scene import Scene

_STRETCHES, _FEWEST_STRETCHES = 40, 6
"""The swept range is cut into stretches, of which a real sweep visits several."""
_SLIP_CURVES = 5

Group = tuple[dict[str, float], Rows]


def measured(scene: Scene, chart: Chart) -> Panel:
    """The panel, which is empty if no table sweeps that input for that output."""
    outputs = [name for name in chart.terms if name != chart.swept]
    tables = [table for table in scene.tables if table.offers(outputs, chart.swept)]
    return _Slice(scene, chart, tables).panel() if tables else Panel(chart)


class _Slice:
    """The rows of one chart: a group for each level of the family, with every other input held at one level."""

    def __init__(self, scene: Scene, chart: Chart, tables: Sequence[Data]) -> None:
        self.scene, self.chart, self.tables = scene, chart, tables
        self.swept = joined(tables, chart.swept)
        self.x, self.y = (joined(tables, name) for name in chart.terms)
        self.table_of_row = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        self.every_row = np.flatnonzero(np.isfinite(self.x) & np.isfinite(self.y))
        self.extent = np.ptp(self.swept[self.every_row]) if self.every_row.size else 0.0
        self.stretch = np.rint((self.swept - self.swept.min()) / (np.ptp(self.swept) or 1) * _STRETCHES).astype(int)
        self.result = Panel(chart, tables=tuple(table.label for table in tables))

    def panel(self) -> Panel:
        if not self.extent:
            return self.result
        groups = self._groups()
        self.result.rows = sum(len(rows) for _, rows in groups), len(self.every_row)
        if self.chart.form == "residuals":
            self._add_residuals(groups)
            return self.result
        self.result.traces += self._points(groups)
        if self.result.banded or None in self.result.held.values():
            self._add_predicted_points(groups)
        else:
            self.result.traces += lines(self.scene, self.chart, self.result.held, self._sweeps(groups))
        return self.result

    def _groups(self) -> list[Group]:
        chart = self.chart
        names = [name for name in INPUTS if name != chart.swept and any(name in t.columns for t in self.tables)]
        listed = [name for name in names if name not in chart.pinned and len(self.scene.given.get(name, ())) > 1]
        if chart.form == "surface":
            listed = []
        families = [*listed] if chart.family == "Fz" and listed else [chart.family, *listed]
        families = [name for name in dict.fromkeys(families) if name in names]
        rows = self.every_row
        for name in names:
            if name not in families:
                rows = self._hold(name, rows, families[0] if families else None)
        groups: list[Group] = [({}, rows)]
        for name in filter(None, families):
            groups = self._split(name, groups)
        if len(groups) > MOST_CURVES and chart.form != "surface":
            raise UsageError(f"The data would give {len(groups):,} curves in one panel. Give fewer values.")
        return groups

    def _levels(self, name: str) -> Levels:
        """Loads and the like are grouped over all tables, so that a level has one value and colour on the sheet."""
        if name in SLIPS:
            return self.scene.levels(self.tables, name)
        levels = self.scene.levels(self.scene.tables, name)
        used = np.repeat([table in self.tables for table in self.scene.tables], [*map(len, self.scene.tables)])
        return levels._replace(of_row=levels.of_row[used])

    def _sweeps_at(self, name: str, levels: Levels, rows: Rows) -> dict[float, Rows]:
        """The rows at each level. Where sweeps of the other slip only cross a level, it is left out."""
        ordered = rows[np.argsort(levels.of_row[rows], kind="stable")]
        found, starts = np.unique(levels.of_row[ordered], return_index=True)
        parts = zip(found, np.split(ordered, starts[1:]), strict=True)
        sweeps = {float(levels.values[level]): part for level, part in parts if level != NO_LEVEL}
        if name not in SLIPS:
            return sweeps
        reach = {value: int(np.count_nonzero(np.bincount(self.stretch[part]))) for value, part in sweeps.items()}
        enough = min(_FEWEST_STRETCHES, max([2, *reach.values()]))
        return {value: part for value, part in sweeps.items() if reach[value] >= enough}

    def _hold(self, name: str, rows: Rows, family: str | None) -> Rows:
        levels = self._levels(name)
        sweeps = self._sweeps_at(name, levels, rows)
        if not sweeps:
            self.result.held[name] = None
            return rows
        values = list(sweeps)
        usual = defaults.nominal(list(self.scene.tyres.values()), name)
        if usual is None:
            usual = default if (default := INPUTS[name].default) is not None else values[len(values) // 2]
        values.sort(key=lambda value: abs(value - usual))
        level = values[0]
        if family in SLIPS:  # combined slip is often measured at some loads only
            of_family = self._levels(family)
            level = next((each for each in values if len(self._sweeps_at(family, of_family, sweeps[each])) > 1), level)
        self.result.held[name] = level
        unstated = rows[np.isnan(joined(self.tables, name)[rows])]
        return np.union1d(sweeps[level], unstated) if unstated.size else sweeps[level]

    def _split(self, name: str, groups: Sequence[Group]) -> list[Group]:
        levels = self._levels(name)
        parts = [(at, self._sweeps_at(name, levels, rows)) for at, rows in groups]
        if not any(sweeps for _, sweeps in parts):
            column = joined(self.tables, name)
            if np.isnan(column).any():
                return list(groups)
            self.result.banded, levels = True, bands(column)
            parts = [(at, self._sweeps_at(name, levels, rows)) for at, rows in groups]
        values = sorted({value for _, sweeps in parts for value in sweeps})
        if len(values) < 2:
            self.result.held[name] = values[0] if values and not self.result.banded else None
            return [(at, next(iter(sweeps.values()))) for at, sweeps in parts if sweeps] or list(groups)
        if name in SLIPS and len(values) > LONGEST_LIST and self.chart.form != "surface":
            values = [values[index] for index in np.linspace(0, len(values) - 1, _SLIP_CURVES).round().astype(int)]
        return [(at | {name: value}, sweeps[value]) for at, sweeps in parts for value in values if value in sweeps]

    def _points(self, groups: Sequence[Group]) -> Iterator[Trace]:
        fitted = bool(tyres_for(self.scene, self.chart))
        for condition, rows in groups:
            for index in np.unique(self.table_of_row[rows]).tolist():
                own = rows[self.table_of_row[rows] == index]
                steps = np.diff(self.swept[own])
                # A line through a rig's to and fro, or through scattered rows, would be a scribble.
                orderly = ((steps > 0).all() or (steps < 0).all()) and not fitted
                label = self.tables[index].label
                yield Trace(label, condition, self.x[own], self.y[own], "joined points" if orderly else "points")

    def _sweeps(self, groups: Sequence[Group]) -> list[tuple[Mapping[str, float], tuple[float, float]]]:
        ends = [(self.swept[rows].min(), self.swept[rows].max()) for _, rows in groups]
        return [(condition, each) for (condition, _), each in zip(groups, ends, strict=True)]

    def _predicted(self, label: str, output: str) -> Array:
        return np.concatenate([self.scene.predicted(label, table, output) for table in self.tables])

    def _add_predicted_points(self, groups: Sequence[Group]) -> None:
        """No curve passes through rows whose other inputs are scattered."""
        for label in tyres_for(self.scene, self.chart):
            x = self._predicted(label, self.chart.across) if self.chart.across else self.x
            y = self._predicted(label, self.chart.output)
            self.result.traces += [Trace(label, at, x[rows], y[rows], "points") for at, rows in groups]

    def _add_residuals(self, groups: Sequence[Group]) -> None:
        output, every_row = self.chart.output, self.every_row
        others = np.setdiff1d(every_row, np.concatenate([rows for _, rows in groups]), assume_unique=True)
        for label in tyres_for(self.scene, self.chart):
            predicted = self._predicted(label, output)
            residual = self.y - predicted
            self.result.errors[label] = float(np.sqrt(np.mean(residual[every_row] ** 2)))
            if others.size:
                self.result.traces.append(Trace(label, {}, self.x[others], residual[others], "background"))
            self.result.traces += [Trace(label, at, self.x[rows], residual[rows], "points") for at, rows in groups]
            if np.linalg.norm((self.y + predicted)[every_row]) < np.linalg.norm(residual[every_row]) / 2:
                message = f"The data's {output} has the opposite sign to {label}'s. Is it in other axes? See --axes."
                warnings.warn(message, MfrefWarning, stacklevel=1)
