"""The precision that a candidate's numbers show, and the precision that they may hide."""

from collections.abc import Mapping

import numpy as np

from mfref.arrays import Array, Points
from mfref.checking.evidence import DOUBLE, SINGLE, Precision
from mfref.formats.tables import Table
from mfref.formats.tables.rounding import printing_error
from mfref.models.common import INPUTS

_FULL = 15
# The values that people choose for a grid have one or two digits, or are multiples of a round step.
_SHORT = 2
_ROUND_STEPS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5, 8, 10])
_ROUND_FACTORS = np.outer(10.0 ** np.arange(7), [1, 2, 5]).ravel()
# Rounded values are taken for chosen ones if they could be so round by a chance of one in this many.
_COINCIDENCE = 500
_TYPED_ROWS = 12
_FEW = 6


def of_code(outputs: Points, si_factors: Mapping[str, float]) -> tuple[Precision, Precision]:
    """Code is given exact inputs. It may round its results, and work in single precision without showing it."""
    written = {name: values / si_factors[name] for name, values in outputs.items()}
    # An output that is 0 throughout says nothing of its digits, and 4000 is a round number, not one of one digit.
    rounding = {
        name: np.minimum(printing_error(values), np.inf if (digits := _digits(values)) > 1 else digits / 2)
        * si_factors[name]
        for name, values in written.items()
    }
    return _shown(written, max(map(_digits, written.values())), rounding), Precision(
        SINGLE, rounding, "single precision"
    )


def of_table(table: Table, si_factors: Mapping[str, float]) -> tuple[Precision, Precision]:
    """Results are as precise as their text. Inputs were either chosen, and are exact, or rounded like the results."""
    written = {name: values / si_factors[name] for name, values in table.columns.items()}
    printing = {name: table.rounding(name) / si_factors[name] for name in written}
    inputs = {name: values for name, values in written.items() if name in INPUTS}
    outputs = {name: values for name, values in written.items() if name not in INPUTS}
    digits = max(map(_digits, written.values()))
    is_grid = _is_grid(inputs, outputs)
    # A result of 4000 is a round number, not one of one digit.
    printing |= {name: np.minimum(printing[name], 0.5) for name, values in outputs.items() if _digits(values) <= 1}
    shown, hidden = dict(printing), dict(printing)
    for name, values in inputs.items():
        # Even 4000 may have lost digits past the most that the table has. But 4, 5, 90 is not a table of two digits.
        sizes = np.where(values == 0, abs(values).max(), abs(values))
        last_digit = 0.5 * 10 ** (np.floor(np.log10(sizes)) + 1 - digits)
        shown[name] = np.minimum(printing[name], last_digit if digits >= 4 else 0.0)
        in_radians = INPUTS[name].si == "rad" and si_factors[name] == 1
        if _is_chosen(values, printing[name], is_grid=is_grid, in_radians=in_radians):
            shown[name] *= values != 0
            hidden[name] = np.maximum(shown[name], _from_degrees(values, printing[name]) if in_radians else 0.0)
    strict, lenient = ({name: error * si_factors[name] for name, error in each.items()} for each in (shown, hidden))
    return _shown(outputs, digits, strict), Precision(
        SINGLE, lenient, "single precision and the inputs' printed digits"
    )


def _shown(outputs: Points, digits: int, rounding: Points) -> Precision:
    if _is_single(np.concatenate(list(outputs.values()))):
        return Precision(SINGLE, rounding, "single precision")
    return Precision(DOUBLE, rounding, "double precision" if digits >= _FULL else f"{digits} printed digits")


def _digits(values: Array) -> int:
    """The most significant digits of any value."""
    sample = values[np.isfinite(values) & (values != 0)]
    sample = sample[:: len(sample) // 200 + 1]
    mantissas = (f"{value:.{_FULL - 1}e}".split("e")[0].strip("-").rstrip("0") for value in sample)
    return max((len(mantissa) - 1 for mantissa in mantissas), default=0)


def _is_single(values: Array) -> bool:
    values = values[np.isfinite(values)]
    is_single = (np.allclose(each.astype(np.float32), each, rtol=1e-15, atol=0) for each in (values[:100], values))
    return all(is_single) and bool(np.any(values % 0.25))


def _is_grid(inputs: Points, outputs: Points) -> bool:
    """Whether someone laid the rows out, as against a time history or scattered points."""
    table, levels = np.transpose(list(inputs.values())), [np.unique(values) for values in inputs.values()]
    counts = [len(each) for each in levels]
    distinct = len(table)
    if max(counts) < len(table):
        group = np.zeros(len(table), dtype=np.intp)
        for values, own in zip(inputs.values(), levels, strict=True):
            _, first, group = np.unique(group * len(own) + own.searchsorted(values), True, True)
        distinct = len(first)
        # Rows that read alike and give different results had inputs that differed before they were printed.
        unlike = np.any([abs(values - values[first][group]) > 0 for values in outputs.values()], axis=0)
        if np.count_nonzero(unlike) >= max(2, len(table) / 500):
            return False
    if distinct == np.prod(counts, dtype=float):  # every combination, in whatever order
        return True
    wanders = any(
        count > max(3, len(table) / 2) and _digits(values) > _SHORT
        for count, values in zip(counts, inputs.values(), strict=True)
    )
    one_at_a_time = np.count_nonzero(np.diff(table, axis=0), axis=1) == 1
    if wanders:
        return bool(one_at_a_time.mean() >= 0.9)
    return len(table) <= _TYPED_ROWS or bool(one_at_a_time.mean() >= 0.5)


def _is_chosen(values: Array, printing: Array, *, is_grid: bool, in_radians: bool) -> bool:
    """Whether an input's values are exactly those that someone chose, however few digits they have."""
    if not printing.any():
        return True
    sizes, first = np.unique(abs(values), return_index=True)
    sizes, errors = sizes[sizes > 0], printing[first][sizes > 0]
    if not errors.any():
        return True
    last_digits = np.rint(sizes / (2 * errors))  # each value as a count of its last digit
    factor = max(factor for factor in _ROUND_FACTORS if not np.any(last_digits % factor > 0))
    if len(sizes) * np.log(factor) >= np.log(_COINCIDENCE):
        return True
    distinct, is_short = np.unique(values), _digits(sizes) <= _SHORT
    is_whole = not np.any(distinct % 1)
    if not is_grid:  # but for a few levels at which it is held, which rounding would have put side by side
        return is_short and len(distinct) <= _FEW and bool(is_whole or np.all(np.diff(distinct) > 3 * errors.max()))
    if len(distinct) > 3:
        line, step = np.linspace(distinct[0], distinct[-1], len(distinct), retstep=True)
        off_line = abs(distinct - line).max()
        if off_line < 1e-9 * step:
            is_round = np.isclose(step / 10 ** np.floor(np.log10(step)), _ROUND_STEPS).any()
            return bool(is_round or (is_whole and step < 10**_SHORT))
        if off_line <= 2 * errors.max() and (not is_whole or len(distinct) > _TYPED_ROWS):
            return False  # an even grid, made uneven by rounding
    mostly_round = len(sizes) >= 9 and _digits(sizes) <= _SHORT + 1 and np.mean(last_digits % 5 == 0) >= 2 / 3
    return bool(mostly_round) or (is_short and not (in_radians and len(sizes) > _FEW))


def _from_degrees(radians: Array, printing: Array) -> Array:
    """How far angles are from whole or half degrees, if they all could be such angles, printed in radians."""
    for step in np.radians([1.0, 0.5]):
        distance = abs(radians - step * np.rint(radians / step))
        if np.all(distance <= printing * (1 + 1e-9)) and 3 * printing.max() < step:
            return np.asarray(distance)
    return np.zeros_like(radians)
