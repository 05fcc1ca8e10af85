"""The precision that a candidate's numbers show."""

from collections.abc import Mapping

import numpy as np

from mfref.check.evidence import DOUBLE, SINGLE, Precision
from mfref.check.points import Array, Points
from mfref.formats.tables.rounding import printing_error

_FULL = 15
_FEW_VALUES = 12


def precisions(
    inputs: Points, outputs: Points, sizes: Mapping[str, float], *, printed_inputs: bool
) -> tuple[Precision, Precision]:
    """What the numbers show, and what they may hide: single precision inside, or inputs that were printed shorter."""
    written = {name: values / sizes[name] for name, values in {**inputs, **outputs}.items()}
    rounding = {name: _rounding(written[name]) * sizes[name] for name in outputs}
    digits = max(_digits(written[name]) for name in (*outputs, *(inputs if printed_inputs else ())))
    single = _is_single([written[name] for name in outputs])
    meaning = "single precision" if single else "double precision" if digits >= _FULL else f"{digits} printed digits"
    shown, hidden = dict(rounding), dict(rounding)
    for name in inputs if printed_inputs else ():
        own = printing_error(written[name]) * sizes[name] * (inputs[name] != 0)
        # A table of 4000, 5, 90 has exact inputs, not inputs of one digit.
        if digits >= 4:
            with np.errstate(divide="ignore"):
                last_digit = 0.5 * 10 ** (np.floor(np.log10(abs(written[name]))) + 1 - digits) * sizes[name]
            shown[name] = np.minimum(own, last_digit)
        hidden[name] = own if _may_be_rounded(written[name]) else shown.get(name, 0 * own)
    strict = Precision(SINGLE if single else DOUBLE, shown, meaning)
    return strict, Precision(
        SINGLE, hidden, "single precision" + (" and the inputs' printed digits" if printed_inputs else "")
    )


def _rounding(values: Array) -> Array:
    # An output that is 0 throughout says nothing of its digits, and 4000 is a round number, not one of one digit.
    digits = _digits(values)
    return np.minimum(printing_error(values), np.inf if digits > 1 else 0.5 * digits)


def _digits(values: Array) -> int:
    """The most significant digits of any value."""
    sample = values[np.isfinite(values) & (values != 0)]
    sample = sample[:: len(sample) // 200 + 1]
    mantissas = (f"{value:.{_FULL - 1}e}".split("e")[0].strip("-").rstrip("0") for value in sample)
    return max((len(mantissa) - 1 for mantissa in mantissas), default=0)


def _may_be_rounded(values: Array) -> bool:
    """An even grid, or a few round values, was chosen rather than rounded."""
    distinct = np.unique(values)
    steps, many = np.diff(distinct), len(distinct) > _FEW_VALUES
    if many and np.allclose(steps, steps[0], rtol=1e-9, atol=0):
        return False
    nearly_even = many and np.ptp(steps) <= 2.01 * printing_error(distinct).max()
    return bool(nearly_even or _digits(distinct) >= (3 if many else 4))


def _is_single(columns: list[Array]) -> bool:
    values = np.concatenate(columns)
    values = values[np.isfinite(values)]
    with np.errstate(over="ignore"):
        return bool(np.allclose(values.astype(np.float32), values, rtol=1e-15, atol=0) and np.any(values % 0.25))
