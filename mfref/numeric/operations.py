"""The elementary operations, for arrays and for plain floats."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mfref.arrays import Array, Magnitude
from mfref.symbolic.equations import NEWTON_STEPS, NEWTON_TOLERANCE


class Operation(NamedTuple):
    array: Callable[..., Any]
    """Takes the operands, then optionally the array to write to."""
    scalar: str


def _selecting(test: np.ufunc) -> Callable[..., Magnitude]:
    def select(x: Magnitude, then: Magnitude, otherwise: Magnitude, out: Array | None = None) -> Magnitude:
        chosen = test(x, 0.0)
        if out is None:
            return np.where(chosen, then, otherwise)[()]
        # Most branches guard a rare point, and a plain copy is several times faster than `where`.
        out[...] = np.where(chosen, then, otherwise) if np.count_nonzero(chosen) else otherwise
        return out

    return select


OPERATIONS = {
    "add": Operation(np.add, "{} + {}"),
    "subtract": Operation(np.subtract, "{} - {}"),
    "multiply": Operation(np.multiply, "{} * {}"),
    "divide": Operation(np.divide, "{} / {}"),
    "power": Operation(np.power, "pow({}, {})"),
    "sqrt": Operation(np.sqrt, "sqrt({})"),
    "cbrt": Operation(np.cbrt, "cbrt({})"),
    "exp": Operation(np.exp, "exp({})"),
    "log": Operation(np.log, "log({})"),
    "sin": Operation(np.sin, "sin({})"),
    "cos": Operation(np.cos, "cos({})"),
    "tan": Operation(np.tan, "tan({})"),
    "tanh": Operation(np.tanh, "tanh({})"),
    "acos": Operation(np.arccos, "acos({})"),
    "atan": Operation(np.arctan, "atan({})"),
    "atan2": Operation(np.arctan2, "atan2({}, {})"),
    "Abs": Operation(np.absolute, "fabs({})"),
    "sgn": Operation(np.sign, "1.0 if {0} > 0.0 else -1.0 if {0} < 0.0 else {0}"),
    "rint": Operation(np.rint, "float(round({}))"),
    "copysign": Operation(np.copysign, "copysign({}, {})"),
    "Min": Operation(lambda a, b, out=None: np.minimum(a, b, out=out), "{1} if {0} > {1} or {1} != {1} else {0}"),
    "Max": Operation(lambda a, b, out=None: np.maximum(a, b, out=out), "{1} if {0} < {1} or {1} != {1} else {0}"),
    "if_negative": Operation(_selecting(np.less), "{1} if {0} < 0.0 else {2}"),
    "if_zero": Operation(_selecting(np.equal), "{1} if {0} == 0.0 else {2}"),
}


def newton(step: Callable[..., tuple[Magnitude]], x: Magnitude, *captured: Magnitude) -> Magnitude:
    """The root that Newton's steps reach from x, or NaN where they do not converge."""
    for _ in range(NEWTON_STEPS):
        (change,) = step(x, *captured)
        x = x - change
        moving = abs(change) > NEWTON_TOLERANCE * abs(x)  # type: ignore[operator]
        if not (moving if isinstance(moving, bool) else moving.any()):
            return x
    return math.nan if isinstance(moving, bool) else np.where(moving, np.nan, x)
