"""The levels at which a test held an input, seen through a rig's scatter."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Inputs = Mapping[str, Array]

SLIPS = ("kappa", "alpha")
# A rig that holds an input at 0 stays within these.
AT_REST = {"kappa": 0.004, "alpha": np.radians(0.25), "gamma": np.radians(0.25)}
_RELATIVE_SCATTER = {"Fz": 0.1, "p": 0.04, "Vx": 0.05}
_FEW = 30
_STRAY_SHARE = 0.01
_MOST_VALUES = 5000


def at_rest(name: str, values: Array) -> NDArray[np.bool_]:
    return np.abs(values) <= AT_REST[name]


def levelled(name: str, values: Array) -> Array:
    """Each value replaced by the level that it scatters about."""
    levels = _levels(name, values)
    return levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, values)]


def as_planned(inputs: Inputs) -> dict[str, Array]:
    """The inputs without the rig's scatter, which would pass for a sweep of load, camber or pressure."""
    planned = dict(inputs)
    for name, values in inputs.items():
        if name in (*_RELATIVE_SCATTER, "gamma"):
            planned[name] = levelled(name, values)
        if name in AT_REST:
            planned[name] = np.where(at_rest(name, planned[name]), 0.0, planned[name])
    return planned


def _levels(name: str, values: Array) -> Array:
    distinct = np.unique(values)
    if len(distinct) <= _FEW and len(values) >= 3 * len(distinct):
        return distinct
    left = np.sort(values)[:: 1 + len(values) // _MOST_VALUES]
    reach = AT_REST.get(name) or _RELATIVE_SCATTER[name] * np.abs(left).max()
    fewest, found = _STRAY_SHARE * len(left), list[float]()
    while len(left):
        neighbours = np.searchsorted(left, left + reach / 2, side="right") - np.searchsorted(left, left - reach / 2)
        crowd = np.abs(left - left[neighbours.argmax()]) <= reach
        if found and crowd.sum() < fewest:
            break
        found.append(float(np.median(left[crowd])))
        left = left[~crowd]
    return np.sort(found)
