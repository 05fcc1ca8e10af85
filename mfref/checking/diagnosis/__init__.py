"""Names the faults that reproduce a candidate. docs/architecture.md explains the method."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from mfref.checking.comparison import Comparison, Probe
from mfref.checking.diagnosis.case import Case
from mfref.checking.diagnosis.findings import Findings
from mfref.checking.diagnosis.search import Search
from mfref.checking.report import Diagnosis


def diagnose(comparison: Comparison, probes: Sequence[Probe] = ()) -> Diagnosis:
    # The matrices are small, so threads of linear algebra would only wait for each other.
    with np.errstate(all="ignore"), threadpool_limits(1):
        search = Search(Case(comparison, probes))
        search.run()
        return Findings(search).diagnosis()
