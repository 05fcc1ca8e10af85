"""What a fit returns: the tyre, and how far to trust it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mfref.fit.draft import Draft
from mfref.fit.levels import Array, levelled
from mfref.fit.record import stated
from mfref.fit.samples import Samples, rms
from mfref.fit.stages import Outcome
from mfref.formats.files import PathLike
from mfref.parameters import Value
from mfref.tyre import Tyre, load
from mfref.units.gate import Quantity, quantity

_POOR_R2 = 0.9
_FEW_ROWS = 50
_MOST_TABLES_SHOWN = 8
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


@dataclass(frozen=True, repr=False)
class Fit:
    tyre: Tyre
    scores: tuple[Score, ...]
    standard_errors: Mapping[str, Value]
    """Of each coefficient that was fitted, in the unit of its value; NaN if it ended at a bound."""
    undetermined: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def rmse(self) -> dict[str, Quantity]:
        """Of each output, over all its rows."""
        return {score.output: quantity(score.rmse, score.unit) for score in _overall(self.scores)}

    @property
    def r2(self) -> dict[str, float | None]:
        return {score.output: score.r2 for score in _overall(self.scores)}

    def save(self, path: PathLike) -> None:
        """Write the set as .toml or .tir."""
        self.tyre.save(path)

    def as_dict(self) -> dict[str, Any]:
        """Plain numbers and text, ready for JSON."""
        errors = {key: error.magnitude for key, error in self.standard_errors.items() if np.isfinite(error.magnitude)}
        return {
            "model": self.tyre.version.name,
            "variants": list(self.tyre.variants),
            "scores": [score._asdict() for score in self.scores],
            "coefficients": {
                key: {"value": value.magnitude, "unit": value.unit, "standard_error": errors.get(key)}
                for key, value in self.tyre.parameters.values.items()
            },
            "undetermined": list(self.undetermined),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Fit of {self.tyre.version.title}: {_summary(self.scores)}>"

    def __str__(self) -> str:
        values = self.tyre.parameters.values
        many = len({score.table for score in self.scores}) > 1 + _MOST_TABLES_SHOWN
        scores = [_score_cells(score) for score in self.scores if not (many and score.table)]
        fitted = [
            (key, f"{value.magnitude:.6g}", _error_cell(self.standard_errors[key]), _unit(value))
            for key, value in values.items()
            if key in self.standard_errors
        ]
        held = ", ".join(f"{key}={values[key].magnitude:.4g}" for key in self.undetermined)
        remarks = [*([f"Not determined by the data, so left at: {held}."] if held else []), *self.notes]
        parts = [
            f"Fit of {self.tyre.version.title}: {_summary(self.scores)}",
            _columns([("output", "part", "rows", "RMSE", "R²"), *scores], "<<>>>"),
            _columns([("coefficient", "value", "standard error", "unit"), *fitted], "<>><"),
            "\n".join(textwrap.fill(text, _WIDTH, initial_indent="- ", subsequent_indent="  ") for text in remarks),
        ]
        return "\n\n".join(filter(None, parts))


def assessed(tyre: Tyre, draft: Draft, outcome: Outcome) -> Fit:
    """The figures come from the finished set, by the path that any user's evaluation takes."""
    in_iso = load(tyre, axes="iso")
    names = [table.name for table in draft.data.tables]
    scores = [score for rows in draft.samples.values() for score in _scores(in_iso, rows, names)]
    keys = draft.version.keys
    described = replace(tyre.parameters, description=f"Fitted to an RMSE of {_summary(scores)}.")
    return Fit(
        load(described, axes=tyre.axes),
        tuple(scores),
        {key: stated(keys[key], error) for key, error in outcome.errors.items()},
        tuple(key for key in keys if key in outcome.undetermined),
        tuple(dict.fromkeys([*draft.notes, *_doubts(in_iso, scores, outcome)])),
    )


def _scores(tyre: Tyre, rows: Samples, tables: Sequence[str]) -> Iterator[Score]:
    errors = tyre.function([rows.output], rows.inputs)(*rows.inputs.values())[0] - rows.measured

    def score(chosen: Any, load: float | None = None, table: str | None = None) -> Score:
        measured: Array = rows.measured[chosen]
        rmse = rms(errors[chosen])
        r2 = 1 - rmse**2 / float(measured.var()) if np.ptp(measured) else None
        return Score(rows.output, load, table, len(measured), rmse, tyre.symbol(rows.output).si, r2)

    yield score(slice(None))
    if "Fz" in rows.inputs:
        loads = levelled("Fz", rows.inputs["Fz"])
        yield from (score(loads == level, load=float(level)) for level in np.unique(loads))
    if len(tables) > 1:
        yield from (score(rows.tables == index, table=tables[index]) for index in np.unique(rows.tables))


def _doubts(tyre: Tyre, scores: Sequence[Score], outcome: Outcome) -> Iterator[str]:
    if outcome.limited:
        yield f"At a physical bound, which the data alone would pass: {', '.join(dict.fromkeys(outcome.limited))}."
    for score in _overall(scores):
        if score.rows < _FEW_ROWS:
            yield f"{score.output} has only {score.rows} rows, so the fit may follow them and miss what lies between."
        if score.r2 is not None and score.r2 < _POOR_R2:
            tables = [part for part in scores if part.table and part.output == score.output]
            where = f", and is worst in {max(tables, key=lambda part: part.rmse).table}" if len(tables) > 1 else ""
            yield (
                f"The fit explains only {max(score.r2, 0):.0%} of the variance of {score.output}{where}. "
                "Plot the residuals to tell noise from an offset or a wrong unit, sign or model."
            )
    faded = [score.output for score in _overall(scores) if score.output in ("Mx", "My")]
    if faded and (lowest := tyre.parameters.values.get("FZMIN")):
        yield f"Below FZMIN = {lowest.magnitude:.0f} N, the low-load rule of the equations fades {' and '.join(faded)}."
    yield from (f"Audit: {remark.message}" for remark in tyre.audit() if remark.level == "problem")


def _overall(scores: Sequence[Score]) -> list[Score]:
    return [score for score in scores if score.load is None and score.table is None]


def _summary(scores: Sequence[Score]) -> str:
    return ", ".join(f"{score.output} {score.rmse:.4g} {score.unit}" for score in _overall(scores))


def _score_cells(score: Score) -> tuple[str, ...]:
    part = score.table or ("all" if score.load is None else f"Fz = {score.load:.0f} N")
    r2 = "" if score.r2 is None else f"{score.r2:.5f}"
    return score.output, part, str(score.rows), f"{score.rmse:.4g} {score.unit}", r2


def _error_cell(error: Value) -> str:
    return "at a bound" if np.isnan(error.magnitude) else f"{error.magnitude:.2g}"


def _unit(value: Value) -> str:
    return "" if value.unit == "1" else value.unit


def _columns(rows: Sequence[Sequence[str]], alignments: str) -> str:
    layout = "  ".join(f"{{:{side}{max(len(row[i]) for row in rows)}}}" for i, side in enumerate(alignments))
    return "\n".join(layout.format(*row).rstrip() for row in rows)
