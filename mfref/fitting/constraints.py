"""What must hold over the whole valid range, also where nothing was measured: the audit's rules and a few more."""

from collections.abc import Mapping, Sequence

import numpy as np

from mfref.fitting.levels import Array, Inputs
from mfref.fitting.slopes import Slopes
from mfref.models.curves import CURVATURES, capped, uncapped
from mfref.tyre.setup import Setup

# Each stays between these, a little inside the audit's limit of 1.
_LEAST_CURVATURE, _MOST_CURVATURE, _MARGIN = -20.0, 1.0, 2e-3
# Each keeps the sign that it starts with.
_SIGNED = ("Dx", "Dy", "Dz", "Dt", "Kxk", "Kya", "Kza", "Bt", "Gxa", "Gyk")
# Laws bend with load, camber and pressure, but only change side with slip.
_POINTS = {"Fz": 41, "gamma": 9, "p": 3, "kappa": 2, "alpha": 2}


def grid_over(ranges: Mapping[str, tuple[float, float]]) -> dict[str, Array]:
    lines = {name: np.unique(np.linspace(high, low, _POINTS.get(name, 1))) for name, (low, high) in ranges.items()}
    return {name: axis.ravel() for name, axis in zip(lines, np.meshgrid(*lines.values()), strict=True)}


class Constraints:
    """How far the terms that depend on the varied coefficients are past their limits, at every point of a grid."""

    def __init__(
        self,
        setup: Setup,
        outputs: Sequence[str],
        varied: Sequence[str],
        known: Mapping[str, float],
        grid: Inputs,
        *,
        bounded: bool,
    ) -> None:
        model = uncapped(setup.model)
        used = {symbol.name for symbol in model.upstream(map(setup.symbol, outputs))}
        moving = set(map(setup.symbol, varied))
        # Only the Magic Formula's own weights can turn negative.
        signed = [name for name in _SIGNED if name[0] != "G" or "cosine" in setup.variants]
        # Past a cap a coefficient has no slope to bring it back, so that limit stays even without bounds.
        limited = (*CURVATURES, *signed) if bounded else [term.name for term in capped(setup.model)]
        self.terms = [name for name in limited if name in used and model.upstream([setup.symbol(name)]) & moving]
        self._slopes, self._grid = Slopes(setup, model, self.terms, varied, list(grid), known), grid
        self._is_curvature = np.array([[name in CURVATURES] for name in self.terms])
        self._scales = np.ones((len(self.terms), 1))

    def calibrate(self, x: Array) -> None:
        """Take each signed term's sign and size from these coefficients."""
        if self.terms:
            usual = np.median(self._slopes.values(x, self._grid), axis=1, keepdims=True)
            is_weight = np.array([[name[0] == "G"] for name in self.terms])
            self._scales = np.where(self._is_curvature | is_weight | (usual == 0), 1.0, usual)

    def excess(self, x: Array, margin: float = _MARGIN) -> Array:
        """By term and point; 0 inside the limits."""
        if not self.terms:
            return np.zeros((0, 0))
        values = np.array(self._slopes.values(x, self._grid)) / self._scales
        low = np.where(self._is_curvature, _LEAST_CURVATURE - 1 + margin / _MARGIN, margin)
        return values - np.clip(values, low, np.where(self._is_curvature, _MOST_CURVATURE - margin, np.inf))

    def broken(self, x: Array) -> bool:
        return bool(self.excess(x, _MARGIN / 2).any())

    def pressing(self, x: Array) -> list[str]:
        """The terms that are at a limit."""
        return [name for name, row in zip(self.terms, self.excess(x, 1.01 * _MARGIN), strict=True) if row.any()]

    def rows(self, x: Array) -> Array:
        """Each excess that is not 0, as a column with its slopes below it."""
        excess = self.excess(x)
        points = excess.any(axis=0)
        if not points.any():
            return np.zeros((1 + len(x), 0))
        slopes = self._slopes.jacobian(x, {name: values[points] for name, values in self._grid.items()})
        excess = excess[:, points]
        return np.vstack([excess[excess != 0], (slopes / self._scales[..., None]).transpose(1, 0, 2)[:, excess != 0]])
