"""The search for some coefficients on some rows, and which of them those rows determine."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress

import numpy as np

from mfref.arrays import Array, Mask, Points
from mfref.errors import ParameterError
from mfref.estimation import Effort, Objective, Squares, rms, solve
from mfref.fitting.constraints import Constraints, slopes_of
from mfref.fitting.priors import Priors
from mfref.fitting.samples import Samples
from mfref.measured.levels import at_rest
from mfref.models.curves import CURVATURES, uncapped
from mfref.models.recipe import Values
from mfref.tyre.setup import Setup

# Rows of each kind of test, for the search. Only the last steps need every row.
_SEARCH_ROWS = 2000
_AS_GOOD = 1.001
_REWEIGHINGS = 8
# Soft constraints let the solver travel along them; they are hardened at the end, as far as needed.
_STIFFNESSES = (3.0, 30.0, 300.0, 3e3, 3e4)
_ROUGH = Effort(tolerance=1e-3, steps=30)
_FINE = Effort(tolerance=1e-5, steps=100)
_LAST = Effort(tolerance=1e-5, steps=25)
# Below this share, what a coefficient adds to the others is rounding.
_LEAST_NOVELTY = 1e-6
# With fewer rows a fit follows the noise, and looks the more certain for it. B, C, D and E are always tried.
_ROWS_PER_COEFFICIENT = 3
FACTORS = 4


class Search:
    """The coefficients start at their `known` values. The constraints hold at the points of `grid`.

    Those that are `needed` are always fitted, since the priors settle what the data leaves open.
    """

    def __init__(
        self,
        setup: Setup,
        parts: Sequence[Samples],
        varied: Sequence[str],
        known: Mapping[str, float],
        grid: Points,
        priors: Priors | None,
        needed: Collection[str],
        *,
        loss: str,
        bounded: bool,
    ) -> None:
        self._names, inputs, outputs = varied, parts[0].inputs, [rows.output for rows in parts]
        self._constraints = Constraints(setup, outputs, varied, known, grid, bounded=bounded)
        # The constraints keep these factors under their caps, past which the data would seem to say nothing of them.
        model = uncapped(setup.model, tuple(name for name in CURVATURES if name in self._constraints.terms))
        slopes = {output: slopes_of(setup, model, [output], varied, inputs, known) for output in outputs}
        self._all = Objective(parts, slopes, loss)
        self._thinned = [rows.thinned(_SEARCH_ROWS) for rows in parts]
        self._some = Objective(self._thinned, slopes, loss)
        self._x = np.array([known[name] for name in varied])
        ends = np.array([setup.version.keys[name].bounds if bounded else (-np.inf, np.inf) for name in varied]).T
        # A start that the user chose outside the bounds widens them.
        self._bounds = np.array([np.minimum(ends[0], self._x), np.maximum(ends[1], self._x)])
        self._candidates = np.ones(len(varied), bool)
        self._free, self._priors, self._needed = self._candidates, priors, np.isin(varied, list(needed))
        self._is_near = False
        self.is_unusual = False
        """Whether the data insists on a peak or a sliding level that real tyres do not have."""
        self._constraints.calibrate(self._x)
        if not np.isfinite(self._some.cost(self._x)):
            raise ParameterError(
                f"{outputs[0]} is not finite where the fit starts. Check the values that are fixed or started from."
            )

    @property
    def values(self) -> Values:
        return self._named(self._x)

    def hold_lopsided(self) -> list[str]:
        self._candidates = ~_lopsided(self._some, self._thinned, self._x)
        return list(compress(self._names, ~self._candidates))

    def explore(self, starts: Sequence[Values]) -> None:
        """Go to the best fit from any of the starts; of those that are as good, the first."""
        points = [[start.get(name, value) for name, value in self.values.items()] for start in starts]
        inside = dict.fromkeys(
            tuple(np.where(self._candidates, np.clip(point, *self._bounds), self._x)) for point in points
        )
        found = [self._settled(np.array(point), None, _ROUGH, passes=2) for point in inside]
        # Each run has estimated the noise for itself, so they are compared under one estimate.
        self._some.weigh(found[0])
        sums = self._sums(self._some, found[0])
        costs = np.nan_to_num([sum(each.cost(x) for each in sums) for x in found], nan=np.inf)
        self._x = found[np.argmax(costs <= _AS_GOOD * costs.min())]

    def finish(self, rests: Mapping[str, float]) -> Values:
        """Fit every row, inside the constraints. Returns the standard error of each coefficient that was fitted.

        The others go back to their `rests`. One that ends at a bound has no standard error, which is given as NaN.
        """
        self._x = self._settled(self._x, np.array([rests[name] for name in self._names]), _FINE, passes=4)
        self._is_near = True
        self._x = self._polished(self._x)
        if (priors := self._priors) and priors.broken(self._x):
            priors.walled = True
            walled = self._polished(self._x)
            self._all.weigh(self._x)
            self._sums(self._all, self._x)
            self.is_unusual = priors.refuted(self._all.cost(self._x), self._all.cost(walled), self._all.rows)
            self._x = self._x if self.is_unusual else walled
        self._all.weigh(self._x)
        errors, inside = np.full(len(self._x), np.nan), self._free & ~self._at_bounds()
        errors[inside] = self._all.standard_errors(self._x, inside)
        return dict(compress(self._named(errors).items(), self._free))

    def useless(self) -> list[str]:
        """The outputs that their own mean would fit better."""
        parts = zip(self._all.parts, self._all.errors(self._x), strict=True)
        return [rows.output for rows, errors in parts if rms(errors) > rows.measured.std() > 0]

    def limited(self) -> list[str]:
        """The coefficients and terms that the data would push past a bound."""
        names = compress(self._names, self._at_bounds() & self._free)
        return [*names, *self._constraints.pressing(self._x)]

    def _polished(self, x: Array) -> Array:
        rounds = [(self._some, _FINE), *([(self._all, _LAST)] if self._all.rows > self._some.rows else [])]
        level = 1
        for objective, effort in rounds:
            # The priors count by the noise, so where that proves smaller they must let go.
            for _ in range(_REWEIGHINGS):
                objective.weigh(x)
                before, x = objective.cost(x), self._solved(objective, x, _STIFFNESSES[level], effort)
                if objective.cost(x) > before / 2 or self._constraints.broken(x):
                    break
            while self._constraints.broken(x) and level + 1 < len(_STIFFNESSES):
                level += 1
                x = self._solved(objective, x, _STIFFNESSES[level], effort)
        return x

    def _at_bounds(self) -> Mask:
        return np.asarray(np.isclose(self._x, self._bounds, rtol=1e-3, atol=1e-6).any(axis=0))

    def _settled(self, x: Array, rest: Array | None, effort: Effort, *, passes: int) -> Array:
        """As the fit gets closer the noise looks smaller, and more coefficients can be told apart."""
        for done in range(passes):
            self._some.weigh(x)
            before, self._free = (
                self._free,
                _determined(self._some, self._thinned, x, self._candidates, self._needed, self._bounds),
            )
            if done and (self._free == before).all():
                break
            x = x if rest is None else np.where(self._free, x, rest)
            x = self._solved(self._some, x, _STIFFNESSES[0], effort)
        return x

    def _solved(self, objective: Objective, x: Array, stiffness: float, effort: Effort) -> Array:
        self._constraints.stiffness = stiffness * np.sqrt(objective.rows)
        return solve([*self._sums(objective, x), self._constraints], x, self._free, self._bounds, effort)

    def _sums(self, objective: Objective, x: Array) -> list[Squares]:
        if self._priors is None:
            return [objective]
        if self._is_near:  # before that, shared errors only show that the start was poor
            self._priors.weigh(self._some, self._thinned, x, objective.rows)
        return [objective, self._priors]

    def _named(self, x: Array) -> Values:
        return dict(zip(self._names, x.tolist(), strict=True))


def _determined(
    objective: Objective, parts: Sequence[Samples], x: Array, candidates: Mask, needed: Mask, bounds: Array
) -> Mask:
    """In order of priority, each candidate that does something measurable which those before it cannot do.

    It fails if its standard error alone would move the curve by the curve's own size, or would span its bounds.
    """
    slopes = np.nan_to_num(objective.slopes_at(x, [rows.planned for rows in parts]))
    least = max(1 / objective.signal, _LEAST_NOVELTY)
    most = max(FACTORS, objective.rows // _ROWS_PER_COEFFICIENT)
    found, basis = np.zeros(len(x), bool), np.zeros((0, slopes.shape[1]))
    for index in np.flatnonzero(candidates):
        if found.sum() >= most:
            break
        novel = slopes[index]
        for _ in range(2):  # once is not enough where rows are nearly parallel
            novel = novel - (basis @ novel) @ basis
        length = np.linalg.norm(novel)
        is_needed = (needed[index] or not found.any()) and length > 0
        if is_needed or length > max(least * np.linalg.norm(slopes[index]), 1 / np.ptp(bounds[:, index])):
            found[index] = True
            basis = np.vstack([basis, novel / length])
    return found


def _lopsided(objective: Objective, parts: Sequence[Samples], x: Array) -> Mask:
    """If slip was measured in one direction only, the coefficients that make the other direction differ."""
    slip = parts[0].curve.slip.name
    slips = np.concatenate([rows.slip[~at_rest(slip, rows.slip)] for rows in parts])
    if slips.min() < 0 < slips.max():
        return np.zeros(len(x), bool)
    upright = [{**rows.inputs, "gamma": np.zeros(len(rows))} for rows in parts]
    there, back = (objective.slopes_at(x, [{**at, slip: way * at[slip]} for at in upright]) for way in (1, -1))
    return np.linalg.norm(there + back, axis=1) > np.linalg.norm(there - back, axis=1)
