"""How well a finished set agrees with the data."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mfref.fitting.levels import Array, levelled
from mfref.fitting.samples import Samples, rms
from mfref.tyre import SiTyre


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


def overall(scores: Sequence[Score]) -> list[Score]:
    return [score for score in scores if score.load is None and score.table is None]


def summary(scores: Sequence[Score]) -> str:
    return ", ".join(f"{score.output} {score.rmse:.4g} {score.unit}" for score in overall(scores))
