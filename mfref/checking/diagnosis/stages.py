"""The order in which values are explained. Most faults vanish without camber or combined slip, so those come last."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mfref.arrays import Mask
from mfref.checking.diagnosis.case import Case
from mfref.models.curves import CURVE_OF, X, Y

_FEWEST_ROWS = 16


class Stage(NamedTuple):
    output: str
    rows: Mask
    words: str
    """Where those rows are, as in 'in pure slip without camber'."""
    level: int


def stages(case: Case) -> list[Stage]:
    """Fy and Fx go level by level, as each may use the other's curve. The outputs that use them follow one by one."""
    forces = [name for curve in (Y, X) for name in (curve.output.name, curve.combined.name) if name in case.outputs]
    last = max((case.outputs.index(name) for name in forces), default=-1)
    parts = [name for name in case.outputs[: last + 1] if name not in forces]
    later = [stage for name in case.outputs[last + 1 :] for stage in _of_output(case, name)]
    first = [stage for name in (*parts, *forces) for stage in _of_output(case, name)]
    return [*sorted(first, key=lambda stage: stage.level), *later]


def _of_output(case: Case, name: str) -> Iterator[Stage]:
    """Too few rows for a stage of their own go with the next. So do zeros alone, which any lost factor would give."""
    other_slip = CURVE_OF.get(name, Y).other_slip.name
    cells = [
        (slipping & leaning, f"{slip_words} {camber_words}".strip())
        for slipping, slip_words in _halves(case, other_slip, "in pure slip", "in combined slip")
        for leaning, camber_words in _halves(case, "gamma", "without camber", "with camber")
    ]
    sparse = np.array([False, *(probe.is_sparse for probe in case.probes)])[case.set_of]
    if sparse.any():
        cells = [(cell & sets, words) for cell, words in cells for sets in (sparse, ~sparse)]
    waiting, is_telling = np.zeros_like(case.usable[name]), abs(case.observed[name]) > case.tolerance[name]
    for level, (cell, words) in enumerate(cells):
        rows = waiting | (cell & case.usable[name])
        is_enough = rows.sum() >= _FEWEST_ROWS and np.any(rows & is_telling)
        if is_enough or (level == len(cells) - 1 and rows.any()):
            yield Stage(name, rows, "" if waiting.any() else words, level)
        waiting = rows & (not is_enough)


def _halves(case: Case, name: str, at_zero: str, elsewhere: str) -> list[tuple[Mask, str]]:
    is_zero = case.inputs.get(name, np.zeros(len(case.set_of))) == 0
    return [(is_zero, at_zero), (~is_zero, elsewhere)] if 0 < is_zero.mean() < 1 else [(is_zero | True, "")]
