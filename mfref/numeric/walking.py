"""Evaluates an expression directly, for those that are used too seldom to be worth generating code for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from sympy import Expr

from mfref.numeric.operations import OPERATIONS

FUNCTIONS: dict[str, Callable[..., Any]] = {name: operation.array for name, operation in OPERATIONS.items()} | {
    "Add": lambda first, *rest: sum(rest, first),
    "Mul": lambda first, *rest: math.prod(rest, start=first),
    "Pow": np.float_power,
    "Min": lambda *values: np.minimum(values[0], values[-1]),
    "Max": lambda *values: np.maximum(values[0], values[-1]),
    "nonzero": lambda x: np.where(x == 0, 1.0, x),
}
"""For arrays, by the name of sympy's class."""


def walk(expr: Expr, known: dict[Any, Any]) -> Any:
    """The value of the expression, given those of its symbols or parts. A symbol without one counts as 1."""
    if (value := known.get(expr)) is not None:
        return value
    if not expr.args:
        return 1.0 if expr.is_Symbol else float(expr)
    return FUNCTIONS[type(expr).__name__](*(walk(argument, known) for argument in expr.args))
