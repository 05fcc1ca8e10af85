"""Robust losses, as residuals whose squares add up to the loss. They are scipy's, in units of the noise."""

from collections.abc import Callable

import numpy as np

from mfref.fitting.levels import Array

# Residuals within about this many standard deviations count in full.
_REACH = 2.0

# From the squared residual to the loss and its slope.
_LOSSES: dict[str, Callable[[Array], tuple[Array, Array]]] = {
    "soft_l1": lambda z: (2 * z / (np.sqrt(1 + z) + 1), 1 / np.sqrt(1 + z)),
    "huber": lambda z: (np.where(z <= 1, z, 2 * np.sqrt(z) - 1), 1 / np.sqrt(np.maximum(z, 1))),
    "cauchy": lambda z: (np.log1p(z), 1 / (1 + z)),
}


def softened(loss: str, residuals: Array) -> tuple[Array, Array | float]:
    """The residuals under the loss, and their slopes by the plain ones."""
    if loss == "linear":
        return residuals, 1.0
    squares = np.maximum((residuals / _REACH) ** 2, 1e-30)
    value, slope = _LOSSES[loss](squares)
    shrinkage = np.sqrt(value / squares)
    return residuals * shrinkage, slope / shrinkage
