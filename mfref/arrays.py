"""The names of the types that every layer passes on."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]
Magnitude = float | Array
Points = Mapping[str, Array]
"""Equally long columns, by name."""
Span = tuple[float, float]
