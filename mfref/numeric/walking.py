"""Evaluates an expression directly, for those that are used too seldom to be worth generating code for."""

import math
from typing import Any

import numpy as np
from sympy import Expr

from mfref.numeric.operations import OPERATIONS

_FUNCTIONS: dict[str, Any] = {name: operation.array for name, operation in OPERATIONS.items()} | {
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": np.float_power,
    "Min": lambda *values: np.minimum(values[0], values[-1]),
    "Max": lambda *values: np.maximum(values[0], values[-1]),
    "nonzero": lambda x: np.where(x == 0, 1.0, x),
}


def walk(expr: Expr, known: dict[Any, Any]) -> Any:
    """The value of the expression, given those of its symbols or parts. A symbol without one counts as 1."""
    if (value := known.get(expr)) is not None:
        return value
    if not expr.args:
        return 1.0 if expr.is_Symbol else float(expr)
    return _FUNCTIONS[type(expr).__name__](*(walk(argument, known) for argument in expr.args))
