"""Names the faults that reproduce a candidate. docs/architecture.md explains the method."""

import gc
import itertools
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from threadpoolctl import threadpool_limits

from mfref.arrays import Mask
from mfref.checking.comparison import Comparison, Probe
from mfref.checking.diagnosis.case import Case, spread
from mfref.checking.diagnosis.findings import Findings
from mfref.checking.diagnosis.search import Search
from mfref.checking.report import Diagnosis

_MOST_POINTS, _OF_EACH_KIND = 2500, 200


def diagnose(comparison: Comparison, probes: Sequence[Probe] = ()) -> Diagnosis:
    # The matrices are small, so threads of linear algebra would only wait for each other.
    with np.errstate(all="ignore"), threadpool_limits(1), ExitStack() as stack:
        # The catalogue is half a million objects that all stay, and Python would look through them again and again.
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(50_000)
        if len(comparison.evidence) <= _MOST_POINTS:
            return Findings(search := _searched(comparison, probes), search.case).diagnosis()
        rows = _of_each_kind(comparison)
        search = _searched(_taken(comparison, rows), probes)
        # What is left is judged with the points that the faults reproduce worst, out of all of them.
        rows[Case(comparison, ()).worst_rows(search.account, _OF_EACH_KIND)] = True
        return Findings(search, Case(_taken(comparison, rows), probes)).diagnosis()


def _searched(comparison: Comparison, probes: Sequence[Probe]) -> Search:
    search = Search(Case(comparison, probes))
    search.run()
    return search


def _of_each_kind(comparison: Comparison) -> Mask:
    wrong = (comparison.error > comparison.negligible) & ~comparison.not_finite
    zeros = [values == 0 for values in comparison.evidence.inputs.values()]
    kinds = [*wrong, *comparison.given, *zeros, *(a & b for a, b in itertools.combinations(zeros, 2))]
    return np.asarray(np.any([spread(kind, _OF_EACH_KIND) for kind in kinds], axis=0))


def _taken(comparison: Comparison, rows: Mask) -> Comparison:
    return Comparison(comparison.tyre, comparison.evidence.taken(rows))
