"""Data that is in memory already: a DataFrame, or a dict of quantities or arrays."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array
from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import limits
from mfref.formats.tables.headings import Request, channel, identify, recognise
from mfref.formats.tables.table import Block, Column
from mfref.units import gate


def read(source: Any, name: str, request: Request) -> Block:
    """A DataFrame is known by its `items` and `index`, so that pandas is never imported."""
    if not isinstance(source, Mapping) and any(getattr(source.index, "names", ())):
        source = source.reset_index(allow_duplicates=True)
    if isinstance(source, Mapping):
        gate.require_aligned(source)
    texts, units, arrays = [], [], []
    for label, value in source.items():
        # pint-pandas's dequantify() gives labels of a name and a unit.
        text, unit = map(str, label) if isinstance(label, tuple) and len(label) == 2 else (str(label), "")
        inner = getattr(getattr(value, "pint", None), "quantity", value)
        if _carries_unit(value) and (heading := recognise(text, request)):
            try:
                value, unit = _through_gate(value, request.si[heading.name])
            except UnitError as error:
                if heading.name not in request.terms:
                    raise UnitError(f"{name}, {text}: {error}") from None
                unit = "another kind of unit"  # t is a time too, and v a speed
            else:
                inner = value
        if hasattr(inner, "unit_items"):
            value, unit = inner.magnitude, f"{inner.units:~}"
        texts.append(text)
        units.append(unit or None)
        arrays.append(value)
    return block_of_arrays(name, texts, units, arrays, request)


def block_of_arrays(
    name: str, texts: list[str], units: list[str | None], arrays: Sequence[object], request: Request
) -> Block:
    """The arrays with known names, broadcast and flattened."""
    headings, rest = identify(texts, units, request, name)
    numbers = {heading.name: _numbers(arrays[i], f"{name}, {heading.label}") for i, heading in headings.items()}
    try:
        shape = np.broadcast_shapes(*(values.shape for values in numbers.values()))
    except ValueError:
        shapes = ", ".join(f"{column} {values.shape}" for column, values in numbers.items())
        raise UsageError(f"The columns of {name} do not have matching shapes: {shapes}.") from None
    length = int(np.prod(shape, dtype=object))
    limits.enforce(length, limits.ROWS, "rows", name)
    columns = {}
    for heading in headings.values():
        values = np.broadcast_to(numbers[heading.name], shape).flatten()
        if request.allow_not_finite:  # an array cannot tell a blank from a failed calculation, so assume the worse
            values[np.isnan(values)] = np.inf
        columns[heading.name] = Column(values, heading.unit)

    def other(index: int) -> Array | NDArray[np.str_]:
        try:
            values = np.broadcast_to(np.asarray(arrays[index]), shape).ravel()
        except ValueError:
            raise UsageError(f"In {name}, {texts[index]} does not have a value for each row.") from None
        try:
            return values.astype(float)
        except TypeError, ValueError:
            return values.astype(str)

    channels = [
        channel(text, units[i], request, partial(other, i)) for i, text in enumerate(texts) if i not in headings
    ]
    return Block(name, length, columns, lambda row, _: f"{name} row {row + 1}", header=rest, channels=channels)


def _carries_unit(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(hasattr(item, "units") for item in value)
    holders = (value, getattr(value, "dtype", None), getattr(value, "data", None))
    return hasattr(value, "unit") or any(hasattr(holder, "units") for holder in holders)


def _through_gate(value: Any, si: str) -> tuple[Any, str]:
    magnitude, size, _ = gate.admit(value, si)
    quantity = getattr(getattr(value, "pint", None), "quantity", value)
    unit = gate.unit_text(quantity) if hasattr(quantity, "unit_items") else None
    return (magnitude, unit) if unit else (np.multiply(magnitude, size, dtype=float), si)


def _numbers(array: Any, where: str) -> Array:
    try:
        values = np.asarray(array)
        if values.dtype.kind not in "fiuO":
            raise TypeError(f"its type is {values.dtype}")
        values = values.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise FileError(f"{where}: the column must hold real numbers only ({error}).") from None
    return np.where(array.mask, np.nan, values) if isinstance(array, np.ma.MaskedArray) else values
