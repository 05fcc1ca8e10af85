"""Tables pooled into the rows of each output, in SI and ISO axes."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from mfref.arrays import Array
from mfref.errors import MfrefError, MfrefWarning, RangeError, UsageError
from mfref.fitting.samples import Samples
from mfref.formats.tables import Note, Table
from mfref.measured import in_axes, negated
from mfref.measured.levels import as_planned, at_rest
from mfref.models import typical
from mfref.models.axes import AXES, reversed_in
from mfref.models.common import INPUTS, OUTPUTS, SLIPS
from mfref.models.curves import CURVE_OF
from mfref.models.version import Version
from mfref.tyre.limits import Limits, shown
from mfref.tyre.setup import Setup
from mfref.units.text import si_factor

_LIKELY_PER_CENT = 3.0
# A table with less of the greatest force than this may show only drag or an offset.
_CLEAR_SHARE = 0.3
_SYMPTOMS = {
    "Fz": "the load has the other sign",
    "Fx": "Fx falls as kappa grows",
    "Fy": "Fy has the other sign against alpha",
    "Mz": "Mz has the other sign against small alpha",
}


def inputs_of(version: Version) -> list[str]:
    """The inputs that a fitted set feels."""
    return [name for name in version.inputs if name not in version.unfitted_inputs]


class Measurements:
    """`blank` is the model without coefficients, in ISO axes; `axes` are those that the data is said to be in."""

    def __init__(self, tables: Sequence[Table], blank: Setup, axes: str | None) -> None:
        if not tables:
            raise UsageError("There is no data to fit. Give a table or a list of them.")
        self.tables = tables
        self.notes = [note for table in self.tables for note in table.notes]
        self._blank, self._axes = blank, axes or "iso"
        self._columns = [in_axes(table, "iso", assumed=axes) for table in self.tables]
        given = {name for columns in self._columns for name in columns}
        self.inputs = [name for name in inputs_of(blank.version) if name in (*given, "Fz", *SLIPS)]
        self._note_ignored([name for name in INPUTS if name in given and name not in self.inputs])
        self._fill_gaps()
        self._mend_signs()
        self._refuse_impossible()
        self.samples = self._pooled(range(len(self.tables)))
        if not self.samples:
            raise UsageError(f"The data has no force or moment to fit. It needs a column such as {_example(blank)}.")

    def radii(self, name: str) -> Samples | None:
        """A radius where the wheel rolls straight and upright. Only there do all rigs mean the same by Re."""
        parts = []
        for index, (table, columns) in enumerate(zip(self.tables, self._columns, strict=True)):
            if (values := self._lengths(table, name)) is None:
                continue
            rows = (values > typical.RADIUS_RANGE[0]) & (values < typical.RADIUS_RANGE[1])
            if rows.mean() < 0.5:
                self.notes.append(f"{table.name}: ignored {name}, which is no tyre's radius in most rows.")
                continue
            rows &= np.all([at_rest(slip, columns[slip]) for slip in SLIPS if slip in columns], axis=0)
            if "gamma" in columns and (upright := rows & at_rest("gamma", columns["gamma"])).any():
                rows = upright
            inputs, labels = {key: columns[key] for key in self.inputs}, np.full(len(table), index)
            parts.append(Samples(name, inputs, values, 0 * labels, labels)[rows])
        if not (parts := [part for part in parts if len(part)]):
            return None
        inputs = {key: np.concatenate([part.inputs[key] for part in parts]) for key in self.inputs}
        rest = (
            np.concatenate([getattr(part, column) for part in parts]) for column in ("measured", "groups", "tables")
        )
        return Samples(name, inputs, *rest)

    def _lengths(self, table: Table, name: str) -> Array | None:
        try:
            if channel := table.channel(name):
                return channel.read().astype(float) * si_factor(channel.unit or "", "m", typed=channel.label)
        except (MfrefError, ValueError) as error:
            self.notes.append(f"{table.name}: ignored {name}. {error}")
        return None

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
                if (value := INPUTS[name].default) is None:
                    value = float(np.median(np.concatenate(known)))
                    text = f"{table.name} gives no {name}; took the others' median, {shown(name, value)}."
                    self.notes.append(Note(text, f"median {name}"))
                columns[name] = np.full(len(table), value)

    def _mend_signs(self) -> None:
        """Only where the format does not define them."""
        unsure = [index for index, table in enumerate(self.tables) if table.axes is None]
        if not unsure:
            return
        wrong = {}
        if "Fz" in self.inputs:
            wrong["Fz"] = bool(np.median(np.concatenate([self._columns[index]["Fz"] for index in unsure])) < 0)
        wrong |= _backwards(self._pooled(unsure, sizes_of_load=True), [table.name for table in self.tables])
        if any(wrong.values()):
            turn, message = _mended(self._axes, wrong)
            for index in unsure:
                self._columns[index] = negated(self._columns[index], turn)
            self.notes.append(message)
            warnings.warn(message, MfrefWarning, stacklevel=4)

    def _refuse_impossible(self) -> None:
        limits = Limits(self._blank)
        for table, columns in zip(self.tables, self._columns, strict=True):
            for name in self.inputs:
                if fault := limits.fault(name, columns[name], 1.0):
                    raise RangeError(f"{table.name}, {name}: {fault}")
            if (largest := np.abs(columns.get("kappa", 0)).max()) > _LIKELY_PER_CENT:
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
                rows = Samples(output, inputs, measured, np.repeat(tests, lengths), np.repeat([*having], lengths))
                given = ~np.isnan(measured)
                if given.any():
                    pooled[output] = rows if given.all() else rows[given]
        return pooled


def _backwards(samples: Mapping[str, Samples], names: Sequence[str]) -> dict[str, bool]:
    """For each force or Mz that shows a curve, whether it runs against ISO axes. `names` are the tables'."""
    found = {}
    for rows in samples.values():
        if rows.force in CURVE_OF and rows.curve.slip.name in rows.inputs and rows.sweeps:
            peak, slope = rows.shape()
            found[rows.force] = slope * rows.curve.iso_sign < 0
            # Single sweeps of Mz can be mostly offset, so only the forces are judged table by table.
            parts = {} if rows.force == "Mz" else {i: rows[rows.tables == i] for i in np.unique(rows.tables).tolist()}
            shapes = {names[index]: part.shape() for index, part in parts.items() if part.sweeps}
            clear = {name: shape for name, shape in shapes.items() if shape.peak > _CLEAR_SHARE * peak}
            ways = {shape.slope * rows.curve.iso_sign < 0: name for name, shape in clear.items()}
            if len(ways) > 1:
                raise UsageError(
                    f"{ways[True]} and {ways[False]} give {rows.force} opposite signs at the same slip, "
                    "so they are in different axes. Convert one of them."
                )
    return found


def _mended(axes: str, wrong: Mapping[str, bool]) -> tuple[frozenset[str], str]:
    """What else to negate in data that was taken from these axes to ISO, and what to tell the user."""
    symptoms = " and ".join(_SYMPTOMS[name] for name, is_wrong in wrong.items() if is_wrong)
    opening = f"The data is not in {axes} axes: {symptoms}."
    for other in AXES:
        turn = reversed_in(axes) ^ reversed_in(other)
        if all(
            ((name in turn) != (name in CURVE_OF and CURVE_OF[name].slip.name in turn)) == is_wrong
            for name, is_wrong in wrong.items()
        ):
            return turn, f"{opening} It was read in {other} axes, which it agrees with; say so with --axes {other}."
    names = ["kappa" if name == "Fx" else name for name, is_wrong in wrong.items() if is_wrong]
    advice = "Check that, since the signs of shifts and camber effects depend on it."
    return frozenset(names), f"{opening} No known axes explain that, so mfref negated {', '.join(names)}. {advice}"


def _kind_of_test(columns: Mapping[str, Array], output: str) -> int:
    given = ~np.isnan(columns[output])
    used = [name in columns and not at_rest(name, columns[name][given]).all() for name in SLIPS]
    return used[0] + 2 * used[1]


def _example(blank: Setup) -> str:
    return "'Fy [N]'" if "alpha" in blank.inputs else "'Fx [N]'"
