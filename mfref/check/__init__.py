"""Checks an implementation against the reference, and says what is wrong with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mfref.check.report import Report
    from mfref.tyre import TyreLike

TIMEOUT = 20.0


def check(
    candidate: object,
    tyre: TyreLike,
    *,
    signature: str | None = None,
    tolerance: object = None,
    timeout: float = TIMEOUT,
    at: Mapping[str, object] | None = None,
    units: Mapping[str, str] | None = None,
) -> Report:
    """Compare a candidate with the reference, run the laws on it, and diagnose any difference.

    candidate: a Python callable; a `CFunction`, `OctaveFunction`, `PythonFile` or `Program`; another tyre; or a table
        of results (a path, a DataFrame or a dict of quantities).
    signature: the order and units of arguments and results, as in "Fz [kN], alpha [deg] -> Fy [N]".
    tolerance: a share of each output's peak ("2%" or 0.02), an amount ("5 N" or a quantity), or a list of these.
        By default it follows the precision that the candidate shows.
    timeout: seconds that the candidate may take for one batch of points.
    at: quantities for inputs that the candidate holds fixed.
    units: for a table's columns that state none.
    """
    from mfref.check import engine
    from mfref.tyre import load
    from mfref.units.gate import in_si

    reference = load(tyre)
    fixed = {name: float(in_si(value, reference.symbol(name).si)) for name, value in (at or {}).items()}
    return engine.check(candidate, reference, engine.Options(signature, tolerance, timeout, fixed, units or {}))
