"""Checks an implementation against the reference, and says what is wrong with it."""

from collections.abc import Mapping, Sequence

from mfref.checking import engine
from mfref.checking.reports.writable import WritableReport
from mfref.errors import UnitError, UsageError, quoted, suggestion
from mfref.tyre import TyreLike, load_si
from mfref.units.gate import in_si

TIMEOUT = 20.0


def check(
    candidate: object,
    tyre: TyreLike,
    *,
    signature: str | None = None,
    tolerance: object = None,
    timeout: float = TIMEOUT,
    at: Mapping[str, object] | None = None,
    ranges: Mapping[str, Sequence[object]] | None = None,
    units: Mapping[str, str] | None = None,
    carpet: str | None = None,
    wheel: str | None = None,
) -> WritableReport:
    """Compare a candidate with the reference, run the laws on it, and diagnose any difference.

    candidate: a Python callable; a `CFunction`, `OctaveFunction`, `PythonFile` or `Program`; another tyre; or a table
        of results (a path, a DataFrame or a dict of quantities).
    signature: the order and units of arguments and results, as in "Fz [kN], alpha [deg] -> Fy [N]".
    tolerance: a share of each output's peak ("2%" or 0.02), an amount ("5 N" or a quantity), or a list of these.
        By default it follows the precision that the candidate shows.
    timeout: seconds that the candidate may take for one batch of points.
    at: quantities for inputs that the candidate holds fixed.
    ranges: the least and greatest quantity of inputs that the candidate's caller guards. No point lies outside them.
    units: for a table's columns that state none.
    carpet: the output of a carpet that does not name it.
    wheel: the axle and side, such as "2,1", if a CarSim file has different tyres.
    """
    reference = load_si(tyre)

    def number(name: str, value: object) -> float:
        if name not in reference.inputs:
            raise UsageError(f"{reference.name} has no input {quoted(name)}. {suggestion(name, reference.inputs)}")
        try:
            magnitude = in_si(value, reference.symbol(name).si)
        except UnitError as error:
            raise UnitError(f"{name}: {error}") from None
        if getattr(magnitude, "size", 1) != 1:
            raise UsageError(f"{name} takes one value here, not an array.")
        return float(magnitude)

    def span(name: str, ends: Sequence[object]) -> tuple[float, float]:
        try:
            low, high = ends
        except (TypeError, ValueError):
            raise UsageError(f"The range of {name} needs to be a pair of quantities, the lower first.") from None
        return number(name, low), number(name, high)

    fixed = {name: number(name, value) for name, value in (at or {}).items()}
    spans = {name: span(name, ends) for name, ends in (ranges or {}).items()}
    options = engine.Options(signature, tolerance, timeout, fixed, spans, units or {}, carpet, wheel)
    return engine.check(candidate, reference, options)
