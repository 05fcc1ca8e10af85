"""Coefficients from observations, for any model: exact slopes, and least squares on them. It knows nothing of tyres."""

from mfref.estimation.least_squares import LOSSES, Effort, Objective, Observations, Squares, rms, softened, solve
from mfref.estimation.slopes import Slopes

__all__ = ["LOSSES", "Effort", "Objective", "Observations", "Slopes", "Squares", "rms", "softened", "solve"]
