"""The gate for pint quantities.

Pint alone turns 5 deg into a slip ratio and 5 % into an angle. Root units keep the radian, so the gate compares those.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import combinations
from math import isclose
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import numpy as np
lazy import pint
lazy from pint.util import to_units_container

from mfref.arrays import Magnitude
from mfref.errors import UnitError, UsageError
from mfref.units.table import KINDS, UNITS
from mfref.units.text import example_unit, kind_of, powers, si_factor, si_unit, spelled
from mfref.words import quoted

if TYPE_CHECKING:
    Quantity = pint.Quantity[Any]
else:
    Quantity = Any  # pint is imported when the first quantity is seen; commands never need it
Cached = TypeVar("Cached")
Registry = type[Quantity] | None
"""The class that makes quantities in one pint registry; None for the application's."""

_remembered: Callable[[Cached], Cached] = lru_cache(maxsize=1024)  # type: ignore[assignment]
_SYMBOLS = {entry.pint: symbol for symbol, entry in UNITS.items()}
_FIXES = {
    ("kg", "N"): "mfref.weight(mass) gives the load that a mass puts on a tyre.",
    ("rad", "1"): "Slip angle is alpha. From speeds, use mfref.slip_ratio().",
    ("1", "rad"): "Slip ratio is kappa. From speeds, use mfref.slip_angle().",
}


class Typed(NamedTuple):
    """Numbers whose unit was read from text, and is now `si`. The commands pass these, as pint is slow to import."""

    numbers: Magnitude
    si: str


def admit(value: Any, si: str) -> tuple[Magnitude, float, Registry]:
    """A quantity of the kind of `si`, as its magnitude, its unit's SI factor, and its registry's class.

    The magnitude may be the caller's own array: never write to it.
    """
    kind = type(value)
    if kind is Typed and value.si == si:
        return value.numbers, 1.0, None
    if not _is_quantity(kind):
        value = _unwrapped(value, si)
        kind = type(value)
    factor = _si_factor(kind, definitions_of(value), tuple(value.unit_items()), si)
    if factor is None:
        raise _wrong_kind(value, si)
    magnitude = value.magnitude
    return (magnitude if type(magnitude) is float else numbers(magnitude)), factor, kind


def definitions_of(value: Quantity) -> int:
    """A number that changes whenever the quantity's units may mean something else, as inside a pint context."""
    # Pint has no public sign of this. It swaps this cache for another while a context redefines a unit.
    return id(value._REGISTRY._cache)


def require_aligned(inputs: Mapping[str, object]) -> None:
    """Refuse series or labelled arrays whose labels would pair their values otherwise than their positions do."""
    labelled = [(name, axes) for name, value in inputs.items() if (axes := _labelled_axes(value))]
    for (first, its_axes), (second, other_axes) in combinations(labelled, 2):
        for (axis, labels), (other_axis, other_labels) in zip(reversed(its_axes), reversed(other_axes), strict=False):
            if axis != other_axis or not (labels is None or other_labels is None or labels.equals(other_labels)):
                raise UsageError(
                    f"{first} and {second} have different labels, or the same in another order, and mfref pairs "
                    "values by position. Align them first, with Series.align, or xarray.align and xarray.broadcast."
                )


def _labelled_axes(value: Any) -> list[tuple[object, Any]]:
    """The name and the pandas index, if any, of each axis."""
    if hasattr(value, "dims"):
        return [(axis, value.indexes.get(axis)) for axis in value.dims]
    return [(None, value.index)] if hasattr(value, "iloc") else []


def in_si(value: object, si: str) -> Magnitude:
    """A quantity of the kind of `si`, as numbers in `si`."""
    magnitude, factor, _ = admit(value, si)
    return magnitude * factor if isinstance(magnitude, float) else np.multiply(magnitude, factor, dtype=float)


def quantity(magnitude: object, unit: str, kind: Registry = None) -> Quantity:
    """Numbers in a unit of the closed table, as a quantity in the registry of `kind` or else the application's."""
    if kind is None:
        kind = pint.get_application_registry().Quantity  # type: ignore[no-untyped-call]
    if type(magnitude) is not np.ndarray or not hasattr(kind, "_REGISTRY"):
        return kind(magnitude, _pint_unit(kind, unit))
    # All that pint's constructor does with a plain array, without the checks that take five times as long.
    made = object.__new__(kind)
    made._magnitude, made._units = magnitude, _pint_unit(kind, unit)
    return made


def unit_text(value: Quantity) -> str | None:
    """The quantity's unit as the closed table spells it, if it can."""
    items = dict(value.unit_items())
    if all(name in _SYMBOLS and power == int(power) for name, power in items.items()):  # type: ignore[arg-type]
        text = spelled({_SYMBOLS[name]: int(power) for name, power in items.items()})  # type: ignore[arg-type]
        factor = _si_factor(type(value), definitions_of(value), tuple(items.items()), si := si_unit(text))
        if factor is not None and isclose(factor, si_factor(text, si)):  # the registry may define it otherwise
            return text
    return None


@_remembered
def _is_quantity(kind: type) -> bool:
    return issubclass(kind, pint.Quantity)


@_remembered
def _pint_unit(kind: type[Quantity], unit: str) -> pint.util.UnitsContainer:
    names = [f"{UNITS[symbol].pint}**{power}" for symbol, power in powers(unit).items()]
    # Of all forms of a unit, pint makes a quantity fastest from this one.
    return to_units_container(kind(1.0, "*".join(names)).units)


@_remembered
def _si_factor(kind: type[Quantity], definitions: int, items: tuple[tuple[str, object], ...], si: str) -> float | None:
    # The key holds the class and plain names, since units of two registries refuse to be compared.
    given = kind(1.0, "*".join(f"{name}**{power}" for name, power in items))
    wanted = quantity(1.0, si, kind)
    if dict(given.to_root_units().unit_items()) != dict(wanted.to_root_units().unit_items()):
        return None
    if kind(0.0, given.units).m_as(wanted.units) != 0:  # decibels and the like
        return None
    return float(given.m_as(wanted.units))


def numbers(magnitude: Any) -> Magnitude:
    """A quantity's magnitude as a float or a plain array of real numbers."""
    if type(magnitude) is int:
        return float(magnitude) if magnitude.bit_length() < 1024 else np.inf
    if type(magnitude) is not np.ndarray:
        if hasattr(magnitude, "unit") or hasattr(magnitude, "units"):
            raise UnitError("got a magnitude that carries a unit of its own, which pint ignores. Convert it first.")
        if np.ma.isMaskedArray(magnitude):
            magnitude = np.ma.filled(magnitude.astype(float), np.nan)
        magnitude = np.asarray(float(magnitude) if isinstance(magnitude, Real) else magnitude)
    if magnitude.dtype.kind not in "fiu":
        raise UnitError(f"got values of type {magnitude.dtype}; needs real numbers.")
    return magnitude if magnitude.ndim else float(magnitude)


def _unwrapped(value: Any, si: str) -> Quantity:
    """The quantity inside a list, a pint-pandas series or a pint-xarray array."""
    if isinstance(value, list | tuple) and any(_is_quantity(type(item)) for item in value):
        # Each is gated alone, because pint would convert a per cent among angles.
        items = [in_si(item, si) for item in value]
        if len({np.shape(item) for item in items}) > 1:
            raise UnitError("got a list of quantities of different shapes.")
        return quantity(np.array(items), si, type(value[0]) if _is_quantity(type(value[0])) else None)
    for inner in (getattr(getattr(value, "pint", None), "quantity", None), getattr(value, "data", None)):
        if _is_quantity(type(inner)):
            return cast(Quantity, inner)
    units = {"1": ("", "percent"), "N": ("N", "kN"), "rad": ("deg", "rad")}.get(si, (example_unit(si),))
    if isinstance(value, Real):
        got, shown = f"the bare number {value}", str(value)
    elif isinstance(value, str):
        got, shown = f"the text {quoted(value)}", "number"
    else:
        got, shown = f"a {type(value).__name__} with no pint unit", "values"
    fix = " or ".join(f'Q({shown}, "{unit}")' for unit in units)
    raise UnitError(f"got {got}; needs {kind_of(si)}. Write {fix}{', whichever it is' if len(units) > 1 else ''}.")


def _wrong_kind(value: Quantity, si: str) -> UnitError:
    items = tuple(value.unit_items())
    given = next(
        (unit for unit in KINDS if _si_factor(type(value), definitions_of(value), items, unit) is not None), ""
    )
    unit = f"{value.units:~}" or "(no unit)"
    shown = f"{value.magnitude} {unit}" if np.ndim(value.magnitude) == 0 else f"values in {unit}"
    described = f"{shown}, {kind_of(given)}" if given else shown
    example = "percent" if si == "1" else example_unit(si)
    fix = _FIXES.get((given, si), "")
    return UnitError(f'got {described}; needs {kind_of(si)}, such as Q(5, "{example}"). {fix}'.strip())
