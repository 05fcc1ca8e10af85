"""How well a finished set agrees with the data, as figures and as text."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mfref.arrays import Array, Mask
from mfref.estimation import rms
from mfref.fitting.samples import Samples
from mfref.formats.tables import Note
from mfref.measured.levels import bands
from mfref.models.common import RADII
from mfref.parameters import Value
from mfref.tyre import SiTyre
from mfref.words import aligned

_MOST_LOADS = 30
_MOST_TABLES_SHOWN = 8
_MOST_NOTES_ALIKE = 3
_NEVER_COUNTED = ("left out", "audit")
_WIDTH = 100


class Score(NamedTuple):
    """The agreement of one output: over all its rows, or those of one `load` (in N) or `table`. `rmse` is in `unit`."""

    output: str
    load: float | None
    table: str | None
    rows: int
    rmse: float
    unit: str
    r2: float | None
    """None where the measured values do not vary."""


def scores_of(tyre: SiTyre, rows: Samples, tables: Sequence[str]) -> Iterator[Score]:
    errors = tyre.function([rows.output], rows.inputs)(*rows.inputs.values())[0] - rows.measured

    def score(chosen: slice | Mask, load: float | None = None, table: str | None = None) -> Score:
        measured: Array = rows.measured[chosen]
        rmse = rms(errors[chosen])
        r2 = 1 - rmse**2 / variance if np.ptp(measured) and (variance := float(measured.var())) else None
        return Score(rows.output, load, table, len(measured), rmse, tyre.symbol(rows.output).si, r2)

    yield score(slice(None))
    if rows.output in RADII:
        return
    if "Fz" in rows.inputs:
        loads = rows.planned["Fz"]
        if len(np.unique(loads)) > _MOST_LOADS:
            middles, of_row, _ = bands(loads)
            loads = middles[of_row]
        yield from (score(loads == level, load=float(level)) for level in np.unique(loads))
    if len(tables) > 1:
        yield from (score(rows.tables == index, table=tables[index]) for index in np.unique(rows.tables).tolist())


def overall(scores: Sequence[Score]) -> list[Score]:
    return [score for score in scores if score.load is None and score.table is None]


def summary(scores: Sequence[Score]) -> str:
    return ", ".join(f"{score.output} {score.rmse:.4g} {score.unit}" for score in overall(scores))


def score_table(scores: Sequence[Score]) -> str:
    many = len({score.table for score in scores} - {None}) > _MOST_TABLES_SHOWN
    rows = [_score_cells(score) for score in scores if not (many and score.table)]
    return aligned([("output", "part", "rows", "RMSE", "R²"), *rows], right=(2, 3, 4))


def coefficient_table(values: Mapping[str, Value], errors: Mapping[str, Value]) -> str:
    rows = [
        (key, f"{value.magnitude:.6g}", _error_cell(errors[key]), "" if value.unit == "1" else value.unit)
        for key, value in values.items()
        if key in errors
    ]
    return aligned([("coefficient", "value", "standard error", "unit"), *rows], right=(1, 2))


def note_list(notes: Sequence[str]) -> str:
    """Notes of one kind are counted, since many files give many of them."""
    alike: dict[str, list[str]] = {}
    for note in notes:
        alike.setdefault(note.kind if isinstance(note, Note) and note.kind not in _NEVER_COUNTED else note, []).append(
            note
        )
    shown = []
    for group in alike.values():
        shown += group if len(group) <= _MOST_NOTES_ALIKE else [f"{group[0]} ({len(group) - 1} more notes like this.)"]
    return "\n".join(textwrap.fill(text, _WIDTH, initial_indent="- ", subsequent_indent="  ") for text in shown)


def _score_cells(score: Score) -> tuple[str, ...]:
    part = score.table or ("all" if score.load is None else f"Fz = {score.load:.0f} N")
    r2 = "" if score.r2 is None else f"{score.r2:.5f}"
    return score.output, part, str(score.rows), f"{score.rmse:.4g} {score.unit}", r2


def _error_cell(error: Value) -> str:
    return "at a bound" if np.isnan(error.magnitude) else f"{error.magnitude:.2g}"
