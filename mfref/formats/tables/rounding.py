"""How much printing may have changed a column of numbers."""

from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

_MOST_DIGITS = 15
_SLACK = 4 * np.finfo(float).eps


def printing_error(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Half a unit of each value's last digit, whether the column has fixed decimals or fixed significant digits.

    Trailing zeros leave no trace in a value, so the longest value speaks for the column. The two styles cannot always
    be told apart; the larger of their bounds holds for both.
    """
    errors = np.zeros(len(values))
    finite = np.isfinite(values)
    sized = finite & (abs(values) > 1e-280)  # any smaller, and the powers of ten below overflow
    if not sized.any():
        return np.where(finite, 0.5, 0.0)
    sizes = abs(values[sized])
    exponents = np.floor(np.log10(sizes) + _SLACK)

    mantissas = sizes / 10.0**exponents
    places = _decimals(mantissas, _MOST_DIGITS)
    if places < _MOST_DIGITS:
        errors[sized] = 0.5 * 10.0 ** (exponents - places)

    # With more decimals than this, even the smallest value would be at full precision.
    telling = _MOST_DIGITS - 1 - int(exponents.min())
    decimals = _decimals(sizes, telling)
    if decimals < telling:
        errors[finite] = np.maximum(errors[finite], 0.5 * 10.0**-decimals)
    return errors


def _decimals(sizes: NDArray[np.float64], too_many: int) -> int:
    """The fewest decimals that hold every size, or `too_many`."""

    def suffice(decimals: int) -> bool:
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = sizes * 10.0**decimals
            return not np.any(abs(scaled - np.rint(scaled)) > _SLACK * scaled)

    return bisect_left(range(too_many), True, key=suffice)
