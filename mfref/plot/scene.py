"""What a picture is of: tyres, tables and inputs, all in one system of axes."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mfref.arrays import Array
from mfref.errors import MfrefWarning, RangeError, UnitError, UsageError
from mfref.formats.parameter_files import bundled_names, is_parameter_source
from mfref.formats.tables import Source, Table
from mfref.measured import Reader, in_axes
from mfref.measured.data import Data, joined_levels, selected
from mfref.measured.levels import Levels
from mfref.models.common import INPUTS, OUTPUTS
from mfref.parameters import ParameterSet
from mfref.plot.labels import Scales
from mfref.tyre import SiTyre, Tyre, TyreLike, load_si
from mfref.units.gate import in_si
from mfref.words import quoted, suggestion

Subject = TyreLike | Source


@dataclass
class Scene:
    tyres: Mapping[str, SiTyre]
    """By their labels."""
    tables: Sequence[Data]
    given: Mapping[str, Array]
    axes: str | None
    """None if there are only tables, whose signs nothing defines."""
    scales: Scales
    notes: Sequence[str]
    common: Mapping[str, float]
    """Inputs that each tyre would take from its own set. To be compared, all take these values instead."""
    reach: dict[str, dict[str, Array]] = field(default_factory=dict)
    """The least and greatest value of each input at which each tyre was evaluated."""
    _levels: dict[tuple[str | Data, ...], Levels] = field(default_factory=dict)

    def inputs_for(self, label: str, inputs: Mapping[str, Array | float]) -> dict[str, Array | float]:
        """With the common ones added. They are noted in `reach`."""
        tyre, ends = self.tyres[label], self.reach.setdefault(label, {})
        inputs = {**{name: value for name, value in self.common.items() if _feels(tyre, name)}, **inputs}
        for name, given in inputs.items():
            values = np.append(given, ends.get(name, ()))
            values = values[values != 0] if name == "Fz" and values.any() else values  # a lifted wheel is in range
            ends[name] = np.array([values.min(), values.max()])
        return inputs

    def predicted(self, label: str, table: Data, output: str) -> Array:
        """A tyre's output at each row's own inputs."""
        tyre = self.tyres[label]
        if "Fz" in tyre.inputs and "Fz" not in table.columns:
            raise UsageError(f"{table.label} has no load, and {tyre.name} needs one. Give it, as in --Fz 4kN.")
        inputs = self.inputs_for(label, {name: table.columns[name] for name in tyre.inputs if name in table.columns})
        return np.broadcast_to(tyre.evaluate_si([output], inputs)[output], len(table))

    def levels(self, tables: Sequence[Data], name: str) -> Levels:
        if (name, *tables) not in self._levels:
            self._levels[name, *tables] = joined_levels(tables, name)
        return self._levels[name, *tables]

    def tyres_with(self, outputs: Iterable[str], inputs: Iterable[str]) -> dict[str, SiTyre]:
        outputs, inputs = set(outputs), set(inputs)
        return {
            label: tyre
            for label, tyre in self.tyres.items()
            if inputs <= set(tyre.inputs)
            and outputs <= tyre.model.symbols.keys()
            and outputs <= set(tyre.available(sorted(outputs)))
        }


def gather(
    subjects: Sequence[Subject],
    given: Mapping[str, Array],
    *,
    variant: Sequence[str] = (),
    compare: Sequence[str] = (),
    axes: str | None = None,
    side: str | None = None,
    labels: Sequence[str] = (),
    units: Mapping[str, str] = {},
    carpet: str | None = None,
    wheel: str | None = None,
    where: str | Sequence[str] | None = None,
    show_in: Sequence[str] = (),
) -> Scene:
    """Load and read everything. `given` is in SI."""
    if not subjects:
        raise UsageError("There is nothing to draw. Give at least one tyre or table.")
    sources: list[Any] = list(subjects)
    axes = axes or next((source.axes for source in sources if isinstance(source, Tyre | SiTyre)), None)
    loaded = [load_si(source, variant=variant or None, axes=axes, side=side) for source in sources if is_tyre(source)]
    tyres = [each for tyre in loaded for each in _with_variants(tyre.steady, compare)]
    tables = Reader(units, None, carpet, wheel, where, axes).tables(
        [source for source in sources if not is_tyre(source)]
    )
    if not tyres and (variant or compare or side):
        raise UsageError("A variant or a side belongs to a tyre, and only tables were given. Add a tyre.")
    if where and not tables:
        raise UsageError("--where picks rows of a table, and only tyres were given. Use --Fz and the like.")
    for tyre in tyres:
        tyre.default_outputs()  # says which coefficients are lacking, if no force works
    _check_inputs(given, tyres, tables)

    names = _unique([*_tyre_labels(tyres), *(table.name for table in tables)], labels)
    frame = tyres[0].axes if tyres else (axes or "iso").lower()
    data = [Data(name, in_axes(table, frame)) for name, table in zip(names[len(tyres) :], tables, strict=True)]
    data = selected(data, given)
    _warn_of_unused_columns(tyres, data)
    defined = tyres or axes or all(table.axes for table in tables)
    notes = [note for table in tables for note in table.notes]
    by_label = dict(zip(names, tyres, strict=False))
    return Scene(
        by_label, data, given, frame if defined else None, Scales(tyres, show_in), notes, _common(tyres, given, data)
    )


def admitted(inputs: Mapping[str, object], options: Sequence[str]) -> dict[str, Array]:
    """Quantities as flat arrays in SI. Every faulty one is reported."""
    given, faults = {}, []
    for name, value in inputs.items():
        if name not in INPUTS:
            raise UsageError(f"A plot has no input or option {quoted(name)}. {suggestion(name, [*INPUTS, *options])}")
        try:
            given[name] = np.ravel(in_si(value, INPUTS[name].si))
        except UnitError as error:
            faults.append(f"\n  {name} ({INPUTS[name].meaning}): {error}")
    if faults:
        raise UnitError(f"The plot cannot use {len(faults)} of its inputs.{''.join(faults)}")
    return given


def is_tyre(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return isinstance(source, Tyre | SiTyre | ParameterSet)
    if is_parameter_source(source):
        return True
    if not Path(source).suffix and not os.path.exists(source):  # noqa: PTH110 (pathlib raises on a long name)
        advice = suggestion(str(source), bundled_names())
        raise UsageError(f"{quoted(source)} is neither a bundled set nor a file. {advice}")
    return False


def _feels(tyre: SiTyre, name: str) -> bool:
    return name in tyre.defaults and name not in tyre.idle_inputs


def _common(tyres: Sequence[SiTyre], given: Mapping[str, Array], tables: Sequence[Data]) -> dict[str, float]:
    """The first tyre's value or, if another was not fitted there, the nearest at which all were."""
    common = {}
    for name in (name for name in INPUTS if INPUTS[name].default is None and name not in given and len(tyres) > 1):
        feeling = [tyre for tyre in tyres if _feels(tyre, name)]
        if not feeling or (tables and all(name in table.columns for table in tables)):
            continue
        # A tyre with no terms for the input describes only the value that it states, so the others go there.
        stated = [tyre.defaults[name] for tyre in tyres if name in tyre.defaults and tyre not in feeling]
        values = [*stated, *(tyre.defaults[name] for tyre in feeling)]
        lows, highs = zip(*(tyre.ranges.get(name, (-np.inf, np.inf)) for tyre in feeling), strict=True)
        if len(set(values)) > 1 or name != "Vx":  # speed seldom matters, so it is named only where the sets differ
            common[name] = float(np.clip(values[0], max(lows), min(highs))) if max(lows) <= min(highs) else values[0]
    return common


def _with_variants(tyre: SiTyre, compare: Sequence[str]) -> list[SiTyre]:
    """The tyre, then a copy with each further variant, or with several written as book+star."""
    found = {tyre.variants: tyre}
    for names in compare:
        other = load_si(tyre, variant=tyre.version.choose(names.split("+"), tyre.variants))
        found.setdefault(other.variants, other)
    return list(found.values())


def _check_inputs(given: Mapping[str, Array], tyres: Sequence[SiTyre], tables: Sequence[Table]) -> None:
    known = [*(name for tyre in tyres for name in tyre.inputs), *(name for table in tables for name in table.columns)]
    for name, values in given.items():
        if not values.size or not np.isfinite(values).all():
            raise RangeError(f"{name} ({INPUTS[name].meaning}) needs at least one value, and only finite ones.")
        if name not in known and (tyres or values.size > 1):
            advice = suggestion(name, [other for other in INPUTS if other in known])
            raise UsageError(f"Nothing that is drawn has the input {name}. {advice}")
        for tyre in tyres:
            if name in tyre.inputs and (fault := tyre.limits.fault(name, values.squeeze(), 1.0)):
                raise RangeError(f"{tyre.name} cannot use {name} ({INPUTS[name].meaning}): {fault}")
    for table in tables:
        if not any(term.name in table.columns for term in OUTPUTS):
            raise UsageError(f"{table.name} has no force or moment to draw. Add a column such as 'Fy [N]'.")


def _warn_of_unused_columns(tyres: Sequence[SiTyre], tables: Sequence[Data]) -> None:
    for tyre in tyres:
        for name in INPUTS:
            if name not in tyre.inputs and any(name in t.columns and len(t.levels(name).values) != 1 for t in tables):
                message = f"{name} varies in the data, but {tyre.name} has no such input and cannot follow it."
                warnings.warn(message, MfrefWarning, stacklevel=1)


def _tyre_labels(tyres: Sequence[SiTyre]) -> list[str]:
    """Each name, with the variants that were asked for or that set it apart from its namesakes."""
    labels = []
    for tyre in tyres:
        namesakes = [set(other.variants) for other in tyres if other.name == tyre.name]
        telling = set(tyre.variants) - set.intersection(*namesakes)
        if len(namesakes) == 1:
            telling = set(tyre.requested_variants)
        details = [name for name in tyre.variants if name in telling] + [f"{tyre.side} side"] * bool(tyre.side)
        if not tyre.side and tyre.parameters.side and len({other.parameters.side for other in tyres} - {None}) > 1:
            details.append(f"{tyre.parameters.side} side")
        labels.append(f"{tyre.name} ({', '.join(details)})" if details else tyre.name)
    return labels


def _unique(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    if len(labels) > len(names):
        raise UsageError(f"There are {len(labels)} labels for {len(names)} tyres and tables. Give at most one each.")
    found: list[str] = []
    for name in (*labels, *names[len(labels) :]):
        candidates = (name, *(f"{name} ({count})" for count in range(2, len(names) + 2)))
        found.append(next(candidate for candidate in candidates if candidate not in found))
    return found
