"""From measurements to coefficients.

`measurements` pools the tables, `draft` decides what they can give, `fitter` runs each `search`, and `record` and
`result` write down what came of it. The rest is imported only when it is used.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import cast

lazy from threadpoolctl import threadpool_limits

lazy from mfref.fitting.measurements import Measurements
lazy from mfref.fitting.options import FitOptions
lazy from mfref.fitting.record import recorded
lazy from mfref.fitting.result import Fit, assessed
lazy from mfref.formats.tables import Source
lazy from mfref.measured import Reader
lazy from mfref.tyre import TyreLike

DEFAULT_MODEL = "mf61"


def fit(
    data: Source | Sequence[Source],
    model: str | None = None,
    *,
    units: Mapping[str, str] | None = None,
    constants: Mapping[str, object] | None = None,
    carpet: str | None = None,
    wheel: str | None = None,
    where: str | Sequence[str] | None = None,
    outputs: str | Sequence[str] | None = None,
    axes: str | None = None,
    side: str | None = None,
    variant: str | Iterable[str] | None = None,
    start: TyreLike | Mapping[str, object] | None = None,
    fix: Mapping[str, object] | Iterable[str] | None = None,
    loss: str = "linear",
    bounded: bool = True,
    name: str = "fitted",
    progress: Callable[[str], None] | None = None,
) -> Fit:
    """Fit a model to one table or several: paths, DataFrames or dicts of quantities. No starting values are needed.

    model: such as "bakker1987" or "mf61". The default is that of `start`, or else "mf61".
    units: for columns that state none, such as {"Fz": "kN"}.
    constants: inputs that the tables lack, such as {"Fz": Q(4, "kN")}.
    carpet: the output of a slip-by-load carpet that does not name it.
    wheel: the axle and side, such as "2,1", if a CarSim file has different tyres.
    where: tests that a row must pass, such as ["time>60s", "p=83kPa"].
    outputs: what to fit, such as ["Fy", "Mz"]. The default is all that the data has.
    axes: those of the data, and of the tyre that is returned; ISO by default.
    side: the side of the vehicle that the data describes.
    variant: the variants of the equations to fit.
    start: a tyre, or some coefficients, to start from. What the data cannot determine keeps these values.
    fix: coefficients to hold, with their values, or only their names to hold them where they start.
    loss: "linear" is least squares; "soft_l1", "huber" and "cauchy" give outliers less weight.
    bounded: False lifts the physical bounds and ignores what real tyres do, so the set may fail its audit.
    progress: is called with a line of text as each stage begins.
    """
    from mfref.fitting.fitter import fitted  # not lazy: scipy must be loaded before its threads are limited

    options = FitOptions(model, variant, side, start, fix, outputs, loss, bounded)
    sources = cast("Sequence[Source]", data if isinstance(data, list | tuple) else [data])
    tables = Reader(units, constants, carpet, wheel, where, axes).tables(sources)
    measurements = Measurements(tables, options.blank, axes)
    # Numpy's and scipy's threads of linear algebra would only wait for each other.
    with threadpool_limits(1):
        draft, outcome = fitted(options, measurements, progress or (lambda _: None))
        return assessed(recorded(draft, outcome, name, axes), draft, outcome)


def convert(tyre: TyreLike, model: str, **inputs: object) -> Fit:
    """Fit another model to a tyre. The result's `tyre` is the new one, and its `scores` say how far the two differ.

    inputs: for Fz, kappa, alpha, gamma, p or Vx, one quantity to hold it at, or two as the ends of its range.
    """
    from mfref.fitting.conversion import converted  # not lazy, as in `fit`

    with threadpool_limits(1):
        return converted(tyre, model, inputs)
