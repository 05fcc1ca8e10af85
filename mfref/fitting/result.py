"""What a fit returns: the tyre, and how far to trust it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mfref.fitting.draft import ASSUMED, Draft
from mfref.fitting.fitter import Outcome
from mfref.fitting.record import stated
from mfref.fitting.report import Score, coefficient_table, note_list, overall, score_table, scores_of, summary
from mfref.formats.files import PathLike
from mfref.formats.tables import Note
from mfref.formats.tir.writing import missing_keys
from mfref.models.common import RADII
from mfref.notebook import html_text
from mfref.parameters import Value
from mfref.tyre import SiTyre, Tyre, load, load_si
from mfref.tyre.audit import audit
from mfref.tyre.grips import Grip, grip_table, grips
from mfref.units.gate import Quantity, quantity

_POOR_R2 = 0.9
_FEW_ROWS = 50
_HEADER_WIDTH = 110


@dataclass(frozen=True, repr=False)
class Fit:
    tyre: Tyre
    scores: tuple[Score, ...]
    standard_errors: Mapping[str, Value]
    """Of each coefficient that was fitted, in the unit of its value; NaN if it ended at a bound."""
    undetermined: tuple[str, ...]
    notes: tuple[str, ...]
    grips: tuple[Grip, ...] = ()
    """The peak and the sliding level of each force, at each load."""
    missing: tuple[str, ...] = ()
    """The keys that a solver needs in a .tir file, and that the data could not give."""

    @property
    def rmse(self) -> dict[str, Quantity]:
        """Of each output, over all its rows."""
        return {score.output: quantity(score.rmse, score.unit) for score in overall(self.scores)}

    @property
    def r2(self) -> dict[str, float | None]:
        return {score.output: score.r2 for score in overall(self.scores)}

    def save(self, path: PathLike) -> None:
        """Write the set as .toml or .tir. Like any file, it loads in ISO axes unless others are chosen."""
        load(self.tyre.parameters).save(path)

    def as_dict(self) -> dict[str, object]:
        """Plain numbers and text, ready for JSON."""
        errors = {key: error.magnitude for key, error in self.standard_errors.items() if np.isfinite(error.magnitude)}
        return {
            "model": self.tyre.parameters.version.name,
            "variants": list(self.tyre.variants),
            "scores": [score._asdict() for score in self.scores],
            "coefficients": {
                key: {"value": value.magnitude, "unit": value.unit, "standard_error": errors.get(key)}
                for key, value in self.tyre.parameters.values.items()
            },
            "undetermined": list(self.undetermined),
            "grips": [
                grip._asdict() | ({} if np.isfinite(grip.peak_slip) else {"peak_slip": None}) for grip in self.grips
            ],
            "missing": list(self.missing),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return f"<Fit of {self.tyre.parameters.version.title}: {summary(self.scores)}>"

    def _repr_html_(self) -> str:
        return html_text(str(self))

    def __str__(self) -> str:
        values = self.tyre.parameters.values
        held = ", ".join(f"{key}={values[key].magnitude:.4g}" for key in self.undetermined)
        parts = [
            f"Fit of {self.tyre.parameters.version.title}: {summary(self.scores)}",
            score_table(self.scores),
            grip_table(self.grips) if self.grips else "",
            coefficient_table(values, self.standard_errors),
            note_list([*([f"Not determined by the data, so left at: {held}."] if held else []), *self.notes]),
        ]
        return "\n\n".join(filter(None, parts))


def assessed(tyre: SiTyre, draft: Draft, outcome: Outcome) -> Fit:
    """The figures come from the finished set, by the path that any user's evaluation takes."""
    in_iso = load_si(tyre, axes="iso")
    names = [table.name for table in draft.data.tables]
    scores = [score for rows in draft.samples.values() for score in scores_of(in_iso, rows, names)]
    keys = draft.version.keys
    loads = sorted({score.load for score in scores if score.load and score.output == scores[0].output})
    found = grips(in_iso, loads)
    missing = missing_keys(tyre.parameters)
    assumed = [
        f"{key} = {value} is assumed." for key, value in tyre.parameters.values.items() if value.source == ASSUMED
    ]
    lacks = lack_of(missing)
    guesses = list(_beyond_data(found, draft, outcome))
    header = (textwrap.fill(line, _HEADER_WIDTH) for line in (f"RMSE: {summary(scores)}", *guesses, *assumed, *lacks))
    described = replace(tyre.parameters, description="\n".join([*header, tyre.parameters.description]))
    return Fit(
        load(described, axes=tyre.axes, side=tyre.side),
        tuple(scores),
        {key: stated(keys[key], error) for key, error in outcome.errors.items()},
        tuple(key for key in keys if key in outcome.undetermined),
        tuple(dict.fromkeys([*draft.remarks, *guesses, *_doubts(in_iso, scores, outcome), *lacks])),
        tuple(found),
        tuple(missing),
    )


def lack_of(keys: Sequence[str]) -> list[str]:
    return [f"A solver also needs {', '.join(keys)}, which the set lacks."] * bool(keys)


def _beyond_data(found: Sequence[Grip], draft: Draft, outcome: Outcome) -> Iterator[str]:
    for force in dict.fromkeys(grip.force for grip in found if draft.rows_of(grip.force)):
        own = [grip for grip in found if grip.force == force]
        origin, rest = draft.options.origin, "what real tyres do"
        if force in outcome.unguided:
            rest = "the formula alone"
        elif origin and f"{force}0" in origin.outputs:
            rest = f"the start, {origin.name}"
        if not all(grip.peak_is_measured for grip in own):
            where = " at every load" * any(grip.peak_is_measured for grip in own)
            yield f"The data does not reach the peak of {force}{where}, so its peak and sliding level rest on {rest}."
        elif not own[0].sliding_is_measured:
            yield f"The data does not reach the sliding level of {force}, so that rests on {rest}."


def _doubts(tyre: SiTyre, scores: Sequence[Score], outcome: Outcome) -> Iterator[str]:
    if outcome.limited:
        limited = ", ".join(dict.fromkeys(outcome.limited))
        yield Note(f"At a physical bound, which the data alone would pass: {limited}.", "bound")
    for score in (score for score in overall(scores) if score.output not in RADII):
        if score.rows < _FEW_ROWS:
            yield f"{score.output} has only {score.rows} rows, so the fit may follow them and miss what lies between."
        if score.r2 is not None and score.r2 < _POOR_R2:
            tables = [part for part in scores if part.table and part.output == score.output]
            where = f", and is worst in {max(tables, key=lambda part: part.rmse).table}" if len(tables) > 1 else ""
            yield (
                f"The fit explains only {max(score.r2, 0):.0%} of the variance of {score.output}{where}. "
                "Plot the residuals to tell noise from an offset or a wrong unit, sign or model."
            )
    yield from (Note(f"Audit: {remark.message}", "audit") for remark in audit(tyre) if remark.level == "problem")
