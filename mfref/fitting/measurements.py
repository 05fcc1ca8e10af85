"""Tables pooled into the rows of each output, in SI and ISO axes."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mfref.errors import MfrefWarning, RangeError, UnitError, UsageError, quoted, suggestion
from mfref.fitting.levels import SLIPS, Array, as_planned, at_rest
from mfref.fitting.samples import Samples
from mfref.fitting.signs import backwards, mended
from mfref.formats.tables import Table, as_unsigned_carpet, read_table
from mfref.models.axes import reversed_in, sign
from mfref.models.common import INPUTS, OUTPUTS
from mfref.models.version import Version
from mfref.tyre.limits import Limits, shown
from mfref.tyre.setup import Setup

_LIKELY_PER_CENT = 3.0


def read_tables(
    data: Any, units: Mapping[str, str], constants: Mapping[str, object], carpet: str | None, wheel: str | None
) -> list[Table]:
    sources = data if isinstance(data, list | tuple) else [data]
    if not sources:
        raise UsageError("There is no data to fit. Give a table or a list of them.")
    numbers = {name: _constant(name, given) for name, given in constants.items()}
    tables = [read_table(source, units=units, constants=numbers, carpet=carpet, wheel=wheel) for source in sources]
    names = [table.name for table in tables]
    return [
        replace(table, name=f"{table.name} ({index + 1})") if names.count(table.name) > 1 else table
        for index, table in enumerate(tables)
    ]


def inputs_of(version: Version) -> list[str]:
    """The inputs that a fitted set feels."""
    return [name for name in version.inputs if name not in version.unfitted_inputs]


def _constant(name: str, given: object) -> Any:
    from mfref.units.gate import in_si

    if name not in INPUTS:
        raise UsageError(f"The constant {quoted(name)} is not an input. {suggestion(name, INPUTS)}")
    try:
        return in_si(given, INPUTS[name].si)
    except UnitError as error:
        raise UnitError(f"The constant {name} ({INPUTS[name].meaning}): {error}") from None


class Measurements:
    """`blank` is the model without coefficients, in ISO axes; `axes` are those that the data is said to be in."""

    def __init__(self, tables: Sequence[Table], blank: Setup, axes: str | None) -> None:
        self.tables = [as_unsigned_carpet(table) or table for table in tables]
        self.notes = [note for table in self.tables for note in table.notes]
        self._blank, self._axes = blank, axes or "iso"
        self._columns = [_negated(table.columns, reversed_in(table.axes or self._axes)) for table in self.tables]
        given = {name for columns in self._columns for name in columns}
        self.inputs = [name for name in inputs_of(blank.version) if name in (*given, "Fz", *SLIPS)]
        self._note_ignored([name for name in INPUTS if name in given and name not in self.inputs])
        self._fill_gaps()
        self._mend_signs()
        self._refuse_impossible()
        self.samples = self._pooled(range(len(self.tables)))
        if not self.samples:
            raise UsageError(f"The data has no force or moment to fit. It needs a column such as {_example(blank)}.")

    @property
    def is_unsigned(self) -> bool:
        """Whether the data is carpets of positive slip, which stand for both directions."""
        are_carpets = all(table.blocks and all(block.carpet for block in table.blocks) for table in self.tables)
        slips = [columns[name] for columns in self._columns for name in SLIPS if name in columns]
        return are_carpets and all(values.min() >= 0 for values in slips)

    def _note_ignored(self, names: Sequence[str]) -> None:
        title = self._blank.version.title
        for name in names:
            values = np.concatenate([columns[name] for columns in self._columns if name in columns])
            if name == "phit" and values.any():
                raise UsageError("The data has turn slip, which mfref does not fit. Leave out the rows with phit.")
            if name == "alpha":
                self._leave_out_steered(title)
            elif np.ptp(as_planned({name: values})[name]):
                self.notes.append(f"The data varies {name}, which {title} does not feel; the fit averages over it.")

    def _leave_out_steered(self, title: str) -> None:
        for table, columns in zip(self.tables, self._columns, strict=True):
            if "Fx" in columns and "alpha" in columns:
                steered = ~at_rest("alpha", columns["alpha"]) & ~np.isnan(columns["Fx"])
                columns["Fx"] = np.where(steered, np.nan, columns["Fx"])
                if steered.any():
                    self.notes.append(f"{table.name}: left out {steered.sum()} rows with alpha, which {title} lacks.")

    def _fill_gaps(self) -> None:
        for name in self.inputs:
            known = [columns[name] for columns in self._columns if name in columns]
            for table, columns in zip(self.tables, self._columns, strict=True):
                if name in columns:
                    continue
                if name == "Fz":
                    raise UsageError(
                        f'{table.name} gives no load. Add a column Fz, or --Fz 4kN (constants={{"Fz": Q(4, "kN")}}).'
                    )
                value = float(np.median(np.concatenate(known))) if name in ("p", "Vx") else self._blank.defaults[name]
                columns[name] = np.full(len(table), value)
                if name in ("p", "Vx"):
                    self.notes.append(f"{table.name} gives no {name}; took the others' median, {shown(name, value)}.")

    def _mend_signs(self) -> None:
        """Only where the format does not define them."""
        unsure = [index for index, table in enumerate(self.tables) if table.axes is None]
        if not unsure:
            return
        wrong = {}
        if "Fz" in self.inputs:
            wrong["Fz"] = bool(np.median(np.concatenate([self._columns[index]["Fz"] for index in unsure])) < 0)
        wrong |= backwards(self._pooled(unsure, sizes_of_load=True), [table.name for table in self.tables])
        if any(wrong.values()):
            turn, message = mended(self._axes, wrong)
            for index in unsure:
                self._columns[index] = _negated(self._columns[index], turn)
            self.notes.append(message)
            warnings.warn(message, MfrefWarning, stacklevel=4)

    def _refuse_impossible(self) -> None:
        limits = Limits(self._blank)
        for table, columns in zip(self.tables, self._columns, strict=True):
            for name in self.inputs:
                if fault := limits.fault(name, columns[name], 1.0):
                    raise RangeError(f"{table.name}, {name}: {fault}")
            if (largest := np.abs(columns["kappa"]).max()) > _LIKELY_PER_CENT:
                self.notes.append(f"{table.name}: kappa reaches {largest:g} as a ratio. Is it in per cent?")

    def _pooled(self, indices: Sequence[int], *, sizes_of_load: bool = False) -> dict[str, Samples]:
        pooled = {}
        for output in (term.name for term in OUTPUTS):
            if having := {index: self._columns[index] for index in indices if output in self._columns[index]}:
                inputs = {name: np.concatenate([columns[name] for columns in having.values()]) for name in self.inputs}
                if sizes_of_load and "Fz" in inputs:
                    inputs["Fz"] = np.abs(inputs["Fz"])
                measured = np.concatenate([columns[output] for columns in having.values()])
                lengths = [len(self.tables[index]) for index in having]
                tests = [_kind_of_test(columns, output) for columns in having.values()]
                rows = Samples(output, inputs, measured, np.repeat([*having], lengths), np.repeat(tests, lengths))
                given = ~np.isnan(measured)
                if given.any():
                    pooled[output] = rows if given.all() else rows[given]
        return pooled


def _negated(columns: Mapping[str, Array], turn: frozenset[str]) -> dict[str, Array]:
    return {name: values if sign(name, turn) > 0 else -values for name, values in columns.items()}


def _kind_of_test(columns: Mapping[str, Array], output: str) -> int:
    given = ~np.isnan(columns[output])
    used = [name in columns and not at_rest(name, columns[name][given]).all() for name in SLIPS]
    return used[0] + 2 * used[1]


def _example(blank: Setup) -> str:
    return "'Fy [N]'" if "alpha" in blank.inputs else "'Fx [N]'"
