"""Names the faults that reproduce a candidate. docs/architecture.md explains the method."""

import itertools
from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from mfref.checking.comparison import Comparison, Probe
from mfref.checking.diagnosis.case import Case, spread
from mfref.checking.diagnosis.findings import Findings
from mfref.checking.diagnosis.search import Search
from mfref.checking.report import Diagnosis

_MOST_POINTS, _OF_EACH_KIND = 2500, 200


def diagnose(comparison: Comparison, probes: Sequence[Probe] = ()) -> Diagnosis:
    # The matrices are small, so threads of linear algebra would only wait for each other.
    with np.errstate(all="ignore"), threadpool_limits(1):
        case = Case(comparison, probes)
        search = Search(case if len(comparison.evidence) <= _MOST_POINTS else Case(_thinned(comparison), probes))
        search.run()
        return Findings(search, case).diagnosis()


def _thinned(comparison: Comparison) -> Comparison:
    """Some points of each kind. The findings are still held against all of them."""
    wrong = (comparison.error > comparison.negligible) & ~comparison.not_finite
    zeros = [values == 0 for values in comparison.evidence.inputs.values()]
    kinds = [*wrong, *comparison.given, *zeros, *(a & b for a, b in itertools.combinations(zeros, 2))]
    rows = np.any([spread(kind, _OF_EACH_KIND) for kind in kinds], axis=0)
    return Comparison(comparison.tyre, comparison.evidence.taken(rows))
