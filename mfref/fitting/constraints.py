"""What must hold over the whole valid range, also where nothing was measured: the audit's rules and a few more."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from mfref.arrays import Array, Points
from mfref.estimation.slopes import Slopes
from mfref.models.curves import CURVATURES, capped, uncapped
from mfref.models.typical import SIGNED, WEIGHTS
from mfref.symbolic import Model
from mfref.tyre.setup import Setup

# Each stays between these, a little inside the audit's limit of 1.
_LEAST_CURVATURE, _MOST_CURVATURE, _MARGIN = -20.0, 1.0, 2e-3
# Laws bend with load, camber and pressure, but with slip they only change side, or are greatest at 0.
_POINTS = {"Fz": 41, "gamma": 9, "p": 3, "kappa": 3, "alpha": 3}
COARSE = {"Fz": 7, "gamma": 5, "p": 3, "kappa": 2, "alpha": 2}


def grid_over(ranges: Mapping[str, tuple[float, float]], points: Mapping[str, int] = _POINTS) -> dict[str, Array]:
    lines = {name: np.unique(np.linspace(high, low, points.get(name, 1))) for name, (low, high) in ranges.items()}
    return {name: axis.ravel() for name, axis in zip(lines, np.meshgrid(*lines.values()), strict=True)}


def slopes_of(
    setup: Setup, model: Model, terms: Sequence[str], varied: Sequence[str], inputs: Points, known: Mapping[str, float]
) -> Slopes:
    """Everything by name. `model` is the setup's, or one made from it."""
    wanted, by, at = ([*map(setup.symbol, names)] for names in (terms, varied, inputs))
    constants = setup.constants([*by, *at]) | {setup.symbol(key): value for key, value in known.items()}
    return Slopes(model, wanted, by, at, constants)


class Constraints:
    """How far the terms that depend on the varied coefficients are past their limits, at every point of a grid."""

    def __init__(
        self,
        setup: Setup,
        outputs: Sequence[str],
        varied: Sequence[str],
        known: Mapping[str, float],
        grid: Points,
        *,
        bounded: bool,
    ) -> None:
        model = uncapped(setup.model)
        used = {symbol.name for symbol in model.upstream(map(setup.symbol, outputs))}
        moving = set(map(setup.symbol, varied))
        # Only the Magic Formula's own weights can turn negative.
        signed = (*SIGNED, *WEIGHTS) if setup.version.weighted_method in setup.variants else SIGNED
        # Past a cap a coefficient has no slope to bring it back, so that limit stays even without bounds.
        limited = (*CURVATURES, *signed) if bounded else [term.name for term in capped(setup.model)]
        self.terms = [name for name in limited if name in used and model.upstream([setup.symbol(name)]) & moving]
        self._slopes, self._grid = slopes_of(setup, model, self.terms, varied, grid, known), grid
        self._is_curvature = np.array([[name in CURVATURES] for name in self.terms])
        self._scales = np.ones((len(self.terms), 1))
        self.stiffness = 0.0
        """What it costs to pass a limit by 1 everywhere, as a residual."""

    def calibrate(self, x: Array) -> None:
        """Take each signed term's sign and size from these coefficients."""
        if self.terms:
            usual = np.median(self._slopes.values(x, self._grid), axis=1, keepdims=True)
            is_weight = np.array([[name in WEIGHTS] for name in self.terms])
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

    def cost(self, x: Array) -> float:
        excess = self.excess(x)
        return self.stiffness**2 * float(np.square(excess).sum()) / max(1, excess.shape[1])

    def blocks(self, x: Array) -> Iterator[Array]:
        excess = self.excess(x)
        if (points := excess.any(axis=0)).any():
            slopes = self._slopes.jacobian(x, {name: values[points] for name, values in self._grid.items()})
            past = excess[:, points] != 0
            block = np.vstack([excess[:, points][past], (slopes / self._scales[..., None]).transpose(1, 0, 2)[:, past]])
            yield block * self.stiffness / np.sqrt(points.size)
