"""Where in the inputs' space an error lies."""

from typing import Any

import numpy as np

from mfref.arrays import Points
from mfref.tyre.limits import shown

_NARROWING = 0.75


def region(inputs: Points, wrong: Any, among: Any) -> str:
    """The few conditions that all the wrong points meet and most others do not, as 'where ...'."""
    inside = among.copy()
    conditions: list[str] = []
    while len(conditions) < 3 and (right := np.count_nonzero(inside & ~wrong)):
        options = [option for name, values in inputs.items() for option in _conditions(name, values, wrong)]
        text, met = min(options, key=lambda option: np.count_nonzero(inside & option[1]))
        if np.count_nonzero(inside & met & ~wrong) > _NARROWING * right:
            break
        inside &= met
        conditions.append(text)
    count = f"{np.count_nonzero(wrong)} of {np.count_nonzero(inside)} points"
    return f"where {' and '.join(conditions)} ({count} there)" if conditions else f"at {count}"


def _conditions(name: str, values: Any, wrong: Any) -> list[tuple[str, Any]]:
    """The simplest come first, since the first of equals is taken."""
    found = values[wrong]
    low, high, least, most = found.min(), found.max(), abs(found).min(), abs(found).max()
    options = [
        (f"{name} = {shown(name, low)}", values == low),
        (f"{name} is not 0", values != 0),
        (f"{name} is not 1", values != 1),
        (f"{name} < 0", values < 0),
        (f"{name} > 0", values > 0),
        (f"{name} >= {shown(name, low)}", values >= low),
        (f"{name} <= {shown(name, high)}", values <= high),
        (f"|{name}| >= {shown(name, least)}", abs(values) >= least),
        (f"|{name}| <= {shown(name, most)}", abs(values) <= most),
    ]
    return [(text, met) for text, met in options if met[wrong].all()]
