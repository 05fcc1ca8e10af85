"""Input values as typed: 4kN, a sweep -20:20:0.5deg, a list 2kN,4kN, or a range Fz=1kN:8kN."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

import click
import numpy as np

from mfref.arrays import Array
from mfref.cli.options import pairs
from mfref.errors import UnitError, UsageError
from mfref.models.common import CONDITIONS, INPUTS
from mfref.units.gate import Typed
from mfref.units.text import parse_number, si_factor, split_quantity
from mfref.words import quoted, suggestion

MOST_POINTS = 20_000_000


def typed_values(options: Mapping[str, Sequence[str]]) -> dict[str, Array]:
    """The SI values of each input option that was given. Every faulty one is reported."""
    values, faults = {}, []
    for name, texts in options.items():
        try:
            # A comma separates values only after a unit: 4,5 kN could be a decimal.
            parts = [part for text in texts for part in re.split(r"(?<=[^\d\s.,])\s*,", text)]
            sweeps = [_sweep(name, part) for part in parts]
            _check_count(sum(count for *_, count in sweeps))
            if sweeps:
                values[name] = np.concatenate([_spaced(*sweep) for sweep in sweeps])
        except UnitError as error:
            hint = " For a list, repeat the option." if any("," in part for part in parts) else ""
            faults.append(f"\n  --{name} ({CONDITIONS[name].meaning}): {error}{hint}")
    if faults:
        raise UnitError(f"Cannot use {len(faults)} of the inputs.{''.join(faults)}")
    return {name: values[name] for name in CONDITIONS if name in values}


def typed_quantities(options: Mapping[str, Sequence[str]]) -> dict[str, Typed]:
    """`typed_values`, for a public function."""
    return {name: Typed(values, CONDITIONS[name].si) for name, values in typed_values(options).items()}


def single_values(options: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """`typed_values`, where each input may have one value only."""
    values = typed_values(options)
    if several := [name for name, array in values.items() if array.size > 1]:
        raise UsageError(f"--{several[0]} takes one value here, not a sweep.")
    return {name: float(array[0]) for name, array in values.items()}


def grid(values: Mapping[str, Array]) -> dict[str, Array]:
    """Every combination, with the last input changing fastest."""
    _check_count(math.prod(array.size for array in values.values()))
    return {name: axis.ravel() for name, axis in zip(values, np.meshgrid(*values.values(), indexing="ij"), strict=True)}


def _sweep(name: str, text: str) -> tuple[float, float, float, int]:
    """Start, step, the unit's size, and the number of values."""
    numbers, units = zip(*(split_quantity(part) for part in text.split(":")), strict=True)
    if len(numbers) not in (1, 3) or len(set(units) - {""}) > 1:
        raise UnitError(f"{quoted(text)} is neither a value such as 5deg nor a sweep such as -20:20:0.5deg.")
    unit = max(units)
    start, *rest = (parse_number(number or text) for number in numbers)
    stop, step = rest or (start, 1.0)
    size = si_factor(unit, CONDITIONS[name].si, typed=text)
    if name == "kappa" and not unit and max(abs(start), abs(stop)) > 1:
        raise UnitError(f"{quoted(text)} has no unit and is past 1. Write it in per cent, as in 10%.")
    if step == 0 or (stop - start) / step < 0:
        raise UnitError(f"{quoted(text)} never gets there. A sweep is start:stop:step.")
    steps = (stop - start) / step
    _check_count(steps)
    if abs(steps - round(steps)) > 1e-9 and (steps < 1 or 0 < abs(stop) < abs(step)):
        raise UnitError(f"{quoted(text)} steps past its end. A sweep is start:stop:step, not MATLAB's start:step:stop.")
    return start, step, size, math.floor(steps + 1e-9) + 1


def _spaced(start: float, step: float, size: float, count: int) -> Array:
    values = start + step * np.arange(count)
    # -0.3 + 3 * 0.1 is meant to be 0 exactly.
    values[1:][np.abs(values[1:]) < 1e-9 * abs(step)] = 0.0
    with np.errstate(over="ignore"):
        return values * size


def _check_count(count: float) -> None:
    if count > MOST_POINTS:
        raise UsageError(f"That is {count:.3g} points, and a command takes at most {MOST_POINTS:,}.")


range_option = click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="NAME=LOW:HIGH",
    help="Keep an input in a range: Fz=1kN:8kN; repeatable.",
)


def typed_ranges(listed: Iterable[str]) -> dict[str, tuple[float, float]]:
    """The ends in SI. As in a sweep, one unit may stand for both."""
    spellings, found = {name.lower(): name for name in INPUTS}, {}
    for label, text in pairs(listed, "--range").items():
        if (name := spellings.get(label.lower())) is None:
            raise UsageError(f"--range names {quoted(label)}, which is not an input. {suggestion(label, INPUTS)}")
        if name in found:
            raise UsageError(f"--range gives {name} twice.")
        ends = [split_quantity(end) for end in text.split(":")]
        if len(ends) != 2 or not all(number for number, _ in ends):
            raise UsageError(f"--range {name} is {quoted(text)}. It needs two ends, as in Fz=1kN:8kN.")
        shared = max(unit for _, unit in ends)
        low, high = (single_values({name: [f"{number} {unit or shared}".strip()]})[name] for number, unit in ends)
        found[name] = (low, high)
    return found
