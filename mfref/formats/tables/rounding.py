"""How much printing may have changed a column of numbers."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np

from mfref.arrays import Array

_MOST_DIGITS = 15
_SLACK = 4 * np.finfo(float).eps
_SAMPLE = 5000
# So many different values of the same length are no accident.
_CONVINCING = 8
# The lone zero of 4000.0 is how many languages print a whole number, so it shows no format.
_KEPT_ZERO = re.compile(r"\.[0-9]+0$|\.[0-9]*0[eE]")


def written_error(values: Array, written: Callable[[Sequence[int]], list[str]]) -> Array:
    """Half a unit of each value's last digit. `written` gives the digits of some rows, or '' where there is no text."""
    rows = np.flatnonzero(np.isfinite(values))
    sample = np.sort(np.random.default_rng(0).choice(rows, min(len(rows), _SAMPLE), replace=False))
    texts = written(sample.tolist())
    if not texts or not all(texts):
        return printing_error(values)
    errors, sizes = np.zeros(len(values)), abs(values[rows])
    halves = _half_units(texts, values[sample])
    digits = [re.sub(r"[eE].*|\D", "", text).lstrip("0") for text in texts]
    lengths = {len(each) for each in digits if each}
    fixed_decimals = np.allclose(halves, halves[0], atol=0)
    if max(lengths, default=0) > _MOST_DIGITS or not any(map(_KEPT_ZERO.search, texts)):
        # Trailing zeros were dropped, or only show the binary form, so the longest values speak for the others.
        # Excel writes small numbers with an E and fewer digits.
        small = (sizes > 0) & (sizes < 1e-4) & any("E" in text for text in texts)
        for part in small, ~small:
            errors[rows[part]] = printing_error(sizes[part])
        most = max(len(each.rstrip("0")) for each in digits)
        longest = {each for each in digits if len(each.rstrip("0")) == most}
        if most < 3 or len(longest) < _CONVINCING:
            return np.minimum(errors, halves.max())
        # Rounded first and printed later, as in 4120, 412, 41.2 or in 3389.0, 2101.0.
        one_decade = fixed_decimals and len(set(map(len, longest))) == 1
        return np.minimum(errors, max(halves[0], 0.5)) if one_decade else errors
    if len(lengths) == 1 and all("e" in text.lower() for text in texts):
        # With an exponent, nothing but 0 is printed as 0.000e+00.
        errors[rows[sizes > 0]] = 0.5 * 10.0 ** (_exponents(sizes[sizes > 0]) + 1 - lengths.pop())
    else:
        errors[rows] = halves[0] if fixed_decimals else _half_units(written(rows.tolist()), values[rows])
    return errors


def _half_units(texts: Sequence[str], values: Array) -> Array:
    """In the unit of the values, which is not that of a cell such as '4 kN' under 'Fz [N]'."""
    parts = (text.lower().partition("e") for text in texts)
    places = [float(power or 0) - len(mantissa.partition(".")[2]) for mantissa, _, power in parts]
    shown = np.array([float(text or 0) for text in texts])
    return 0.5 * 10.0 ** np.clip(places, -300, 300) * np.divide(values, shown, np.ones(len(shown)), where=shown != 0)


def _exponents(sizes: Array) -> Array:
    return np.floor(np.log10(sizes) + _SLACK)


def printing_error(values: Array) -> Array:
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
    exponents = _exponents(sizes)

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


def _decimals(sizes: Array, too_many: int) -> int:
    """The fewest decimals that hold every size, or `too_many`."""

    def suffice(decimals: int) -> bool:
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = sizes * 10.0**decimals
            return not np.any(abs(scaled - np.rint(scaled)) > _SLACK * scaled)

    return bisect_left(range(too_many), True, key=suffice)
