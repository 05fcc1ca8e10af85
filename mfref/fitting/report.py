"""A fit as text."""

import re
import textwrap
from collections.abc import Mapping, Sequence

import numpy as np

from mfref.fitting.scores import Score
from mfref.parameters import Value

_MOST_TABLES_SHOWN = 8
_MOST_NOTES_ALIKE = 3
_WIDTH = 100


def score_table(scores: Sequence[Score]) -> str:
    many = len({score.table for score in scores} - {None}) > _MOST_TABLES_SHOWN
    rows = [_score_cells(score) for score in scores if not (many and score.table)]
    return _columns([("output", "part", "rows", "RMSE", "R²"), *rows], "<<>>>")


def coefficient_table(values: Mapping[str, Value], errors: Mapping[str, Value]) -> str:
    rows = [
        (key, f"{value.magnitude:.6g}", _error_cell(errors[key]), "" if value.unit == "1" else value.unit)
        for key, value in values.items()
        if key in errors
    ]
    return _columns([("coefficient", "value", "standard error", "unit"), *rows], "<>><")


def note_list(notes: Sequence[str]) -> str:
    """Notes that differ only in file names and numbers are counted, since many files give many of them."""
    alike: dict[str, list[str]] = {}
    for note in notes:
        alike.setdefault(re.sub(r"\S*[\d.]\S*", "", note), []).append(note)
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


def _columns(rows: Sequence[Sequence[str]], alignments: str) -> str:
    layout = "  ".join(f"{{:{side}{max(len(row[i]) for row in rows)}}}" for i, side in enumerate(alignments))
    return "\n".join(layout.format(*row).rstrip() for row in rows)
