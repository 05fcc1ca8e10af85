"""Whether a parameter set can be trusted."""

import numpy as np

from mfref.tyre.audit import curves, keys
from mfref.tyre.audit.remark import Remark
from mfref.tyre.setup import Setup

__all__ = ["Remark", "audit"]


def audit(setup: Setup) -> list[Remark]:
    with np.errstate(all="ignore"):
        return [*curves.remarks(setup), *keys.remarks(setup)]
