"""Checks an implementation against the reference, and says what is wrong with it."""

from collections.abc import Mapping, Sequence

from mfref.arrays import Span
from mfref.checking import engine, physics
from mfref.checking.options import Options
from mfref.checking.reports.writable import WritableReport
from mfref.errors import UnitError, UsageError
from mfref.models.axes import reversed_in
from mfref.models.common import INPUTS
from mfref.tyre import SiTyre, TyreLike, load_si
from mfref.units.gate import in_si
from mfref.words import quoted, suggestion
lazy from mfref.checking.identifying import Identity, identified  # a check seldom needs scipy

TIMEOUT = 20.0


def check(
    candidate: object,
    tyre: TyreLike | None = None,
    *,
    signature: str | None = None,
    tolerance: object = None,
    timeout: float = TIMEOUT,
    at: Mapping[str, object] | None = None,
    ranges: Mapping[str, Sequence[object]] | None = None,
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    carpet: str | None = None,
    wheel: str | None = None,
    where: str | Sequence[str] | None = None,
) -> WritableReport:
    """Compare a candidate with the reference, run the laws on it, and diagnose any difference.

    A table with a column of time may be a history, which is compared with `tyre.simulate`.
    With no tyre, the candidate is held to physical laws alone, so it may be any model.

    candidate: a Python callable; a `CFunction`, `OctaveFunction`, `PythonFile`, `Program` or `Fmu`; another tyre; or
        a table of results (a path, a DataFrame or a dict of quantities).
    signature: the order and units of arguments and results, as in "Fz [kN], alpha [deg] -> Fy [N]".
    tolerance: a share of each output's peak ("2%" or 0.02), an amount ("5 N" or a quantity), or a list of these.
        By default it follows the precision that the candidate shows.
    timeout: seconds that the candidate may take for one batch of points.
    at: quantities for inputs that the candidate holds fixed.
    ranges: the least and greatest quantity of inputs that the candidate's caller guards. No point lies outside them.
    axes: those of the candidate. By default they are the tyre's; with no tyre, they are noticed and stated.
    units: for a table's columns that state none.
    carpet: the output of a carpet that does not name it.
    wheel: the axle and side, such as "2,1", if a CarSim file has different tyres.
    where: tests that a row of a table must pass, such as ["time>60s", "p=83kPa"].
    """
    reference = None if tyre is None else load_si(tyre, axes=axes)
    fixed, spans = _in_si(at, ranges, reference and reference.steady)
    options = Options(signature, tolerance, timeout, fixed, spans, units or {}, carpet, wheel, where)
    if reference is None:
        return physics.check(candidate, options, _known_axes(axes))
    return engine.check(candidate, reference, options)


def identify(
    candidate: object,
    *,
    signature: str | None = None,
    tolerance: object = None,
    timeout: float = TIMEOUT,
    at: Mapping[str, object] | None = None,
    ranges: Mapping[str, Sequence[object]] | None = None,
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    carpet: str | None = None,
    wheel: str | None = None,
) -> Identity:
    """The simplest form that gives exactly the results of code or a table, with its coefficients; or else the nearest.

    The arguments are those of `check`.
    """
    options = Options(signature, tolerance, timeout, *_in_si(at, ranges, None), units or {}, carpet, wheel)
    return identified(candidate, options, _known_axes(axes))


def _known_axes(axes: str | None) -> str | None:
    reversed_in(str(axes or "iso").lower())
    return axes and str(axes).lower()


def _in_si(
    at: Mapping[str, object] | None, ranges: Mapping[str, Sequence[object]] | None, tyre: SiTyre | None
) -> tuple[dict[str, float], dict[str, Span]]:
    owner, inputs = (tyre.name, tyre.inputs) if tyre else ("A tyre", tuple(INPUTS))

    def number(name: str, value: object) -> float:
        if name not in inputs:
            raise UsageError(f"{owner} has no input {quoted(name)}. {suggestion(name, inputs)}")
        try:
            magnitude = in_si(value, INPUTS[name].si)
        except UnitError as error:
            raise UnitError(f"{name}: {error}") from None
        if getattr(magnitude, "size", 1) != 1:
            raise UsageError(f"{name} takes one value here, not an array.")
        return float(magnitude)

    def span(name: str, ends: Sequence[object]) -> Span:
        try:
            low, high = ends
        except TypeError, ValueError:
            raise UsageError(f"The range of {name} needs to be a pair of quantities, the lower first.") from None
        return number(name, low), number(name, high)

    fixed = {name: number(name, value) for name, value in (at or {}).items()}
    return fixed, {name: span(name, ends) for name, ends in (ranges or {}).items()}
