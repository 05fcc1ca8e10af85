"""A coefficient with a wrong value, two that are swapped, or a few that are wrong together."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mfref.checking.diagnosis.case import Case, Explanation
from mfref.checking.diagnosis.unknowns import digits, minimise, shortest
from mfref.checking.diagnosis.wording import listed, match
from mfref.checking.points import Array, Points
from mfref.checking.report import Finding
from mfref.symbolic import Coefficient
from mfref.units.text import si_factor

# What slips of the pen and of the unit multiply a number by.
SLIPS = (0.0, -1.0, 10.0, 0.1, 1e3, 1e-3, 100.0, 0.01, 180 / math.pi, math.pi / 180)
_AT_ONCE = 12
_MOST_TOGETHER = 4

Values = Mapping[int, float]


class Coefficients:
    """The coefficients that reach the wrong outputs, each by its place in `free`."""

    def __init__(self, case: Case) -> None:
        self.case, tyre = case, case.tyre
        reaching = tyre.model.upstream(map(tyre.symbol, case.failing))
        values = tyre.binding.values
        self.free = [
            c for c in tyre.version.coefficients.values() if c in reaching and math.isfinite(values.get(c, math.inf))
        ]
        if tyre.function(case.outputs, [*case.inputs, *self.free]).missing():
            # A zero may be all that keeps an absent coefficient from mattering.
            self.free = [
                c for c in self.free if values[c] or not tyre.function(case.outputs, [*case.inputs, c]).missing()
            ]
        self.function = tyre.function(case.outputs, [*case.inputs, *self.free])
        self.nominal = np.array([values[coefficient] for coefficient in self.free])
        self.sizes = np.array([si_factor(self._unit(c), c.si) for c in self.free])
        self.scales = np.where(self.nominal != 0, abs(self.nominal), 0.01 * self.sizes)
        self.base = self.residuals({})
        self.slopes = self._slopes({})

    def _unit(self, coefficient: Coefficient) -> str:
        stated = self.case.tyre.parameters.values.get(coefficient.name)
        return stated.unit if stated else coefficient.unit

    def predicted(self, changed: Values, at: Points) -> Array:
        values = self.nominal.tolist()
        for index, value in changed.items():
            values[index] = float(value)
        return np.array(self.function(*at.values(), *values))

    def residuals(self, changed: Values) -> Array:
        return self.case.residuals(self.predicted(changed, self.case.inputs)).ravel()

    def _slopes(self, changed: Values) -> Array:
        """The direction in which each coefficient moves the residuals, at unit length."""
        base = self.residuals(changed)
        nudged = (changed.get(index, self.nominal[index]) + 1e-6 * scale for index, scale in enumerate(self.scales))
        slopes = np.array([self.residuals({**changed, index: value}) - base for index, value in enumerate(nudged)])
        slopes = slopes.reshape(len(self.free), base.size)
        return np.nan_to_num(slopes / np.linalg.norm(slopes, axis=1, keepdims=True))

    def single(self) -> list[Explanation]:
        """Each coefficient that alone explains everything, trying first those whose slope looks most like the error."""
        if not self.free:
            return []
        wrong = (abs(self.base) > 1).reshape(len(self.case.outputs), -1)
        moved = (self.slopes != 0).reshape(-1, *wrong.shape)
        able = np.flatnonzero(np.all(moved.any(axis=2) | ~wrong.any(axis=1), axis=1))
        ranked = able[np.argsort(-abs(self.slopes[able] @ self.base), kind="stable")]
        for start in range(0, len(ranked), _AT_ONCE):
            if found := self._fitted_alone(ranked[start : start + _AT_ONCE]):
                return found
        return []

    def _fitted_alone(self, indices: Any) -> list[Explanation]:
        def jump(index: int) -> float:
            trials = [1.0 * self.sizes[index], *(self.nominal[index] * slip for slip in SLIPS)]
            return min(
                dict.fromkeys(trials), key=lambda value: float(np.sum(np.log1p(self.residuals({index: value}) ** 2)))
            )

        both = np.concatenate([indices, indices])
        values, costs = minimise(
            lambda x, rows: np.array([self.residuals({both[row]: value}) for row, value in zip(rows, x, strict=True)]),
            np.concatenate([self.nominal[indices], [jump(index) for index in indices]]),
            self.scales[both],
        )
        best = {both[row]: values[row] for row in np.argsort(-costs) if costs[row] <= self.base.size}
        return [found for index, value in best.items() for found in self._explained({index: value})]

    def swapped(self) -> list[Explanation]:
        """Two of one equation, neighbours, or twins in x and y, whose printed numbers have changed places."""
        place = {coefficient: index for index, coefficient in enumerate(self.free)}
        groups = [
            [place[used] for used in equation.uses if used in place]
            for equation in self.case.tyre.model.equations.values()
        ]
        pairs = {tuple(sorted(pair)) for group in groups for pair in itertools.combinations(group, 2)}
        pairs |= {
            (a, b)
            for (a, one), (b, other) in itertools.combinations(enumerate(self.free), 2)
            if b == a + 1 or (len(one.name) == len(other.name) and sum(map(str.__ne__, one.name, other.name)) == 1)
        }
        printed, found = self.nominal / self.sizes, []
        for a, b in sorted(pairs):
            changed = {a: printed[b] * self.sizes[a], b: printed[a] * self.sizes[b]}
            if printed[a] != printed[b] and self._holds(changed):
                names = (self.free[a].name, self.free[b].name)
                values = f"{printed[b]:.10g} and {printed[a]:.10g}"
                message = f"{match(self.case.failing)} if {listed(names)} change places, to be {values}."
                finding = Finding(
                    "coefficient",
                    (*names, *self._hosts(changed)),
                    message,
                    dict(zip(names, (printed[b], printed[a]), strict=True)),
                )
                found += self.case.confirmed(lambda at: self.predicted(changed, at), 1.3, finding)  # noqa: B023
        return found

    def together(self) -> list[Explanation]:
        """Add the coefficients that best explain what is left, one by one, from each of the likeliest first pairs."""
        overlap, pull = self.slopes @ self.slopes.T, self.slopes @ self.base
        gain = (pull[:, None] ** 2 + pull**2 - 2 * overlap * np.outer(pull, pull)) / np.maximum(1 - overlap**2, 1e-6)
        gain = np.where(np.triu(abs(overlap) < 1 - 1e-6, k=1), gain, 0.0)
        firsts = [np.unravel_index(flat, gain.shape) for flat in np.argsort(-gain, axis=None)[:4]]
        for attempt, pair in enumerate(firsts):
            changed = {int(index): self.nominal[index] for index in pair}
            while self.case.supports(len(changed)):
                changed = self._refitted(changed)
                if self._holds(changed):
                    return self._explained(self._pruned(changed))
                if attempt or len(changed) == _MOST_TOGETHER + 2:
                    break
                slopes = self._slopes(changed)
                used, _ = np.linalg.qr(slopes[list(changed)].T)
                rest = slopes - slopes @ used @ used.T
                score = abs(rest @ self.residuals(changed)) / np.maximum(np.linalg.norm(rest, axis=1), 1e-4)
                if (index := int(np.argmax(score))) in changed:
                    break
                changed[index] = self.nominal[index]
        return []

    def _refitted(self, changed: Values) -> dict[int, float]:
        from scipy.optimize import least_squares

        indices, scales = list(changed), self.scales[list(changed)]
        fitted = least_squares(
            lambda x: self.residuals(dict(zip(indices, x * scales, strict=True))),
            np.array(list(changed.values())) / scales,
            method="lm",
            xtol=1e-14,
            ftol=1e-6,
            max_nfev=25 * (len(indices) + 1),
        )
        return dict(zip(indices, fitted.x * scales, strict=True))

    def _pruned(self, changed: dict[int, float]) -> dict[int, float]:
        for index in list(changed):
            rest = {other: value for other, value in changed.items() if other != index}
            if rest and self._holds(rest := self._refitted(rest)):
                changed = rest
        return changed

    def _holds(self, changed: Values) -> bool:
        return bool(self.case.fits(self.predicted(changed, self.case.inputs)))

    def _explained(self, fitted: Values) -> list[Explanation]:
        if len(fitted) > _MOST_TOGETHER or not self._holds(fitted):
            return []
        changed = dict(fitted)
        worst = max(1.2 * self.case.misfit(self.predicted(fitted, self.case.inputs)), 1.0)
        for index in changed:

            def close(printed: float, index: int = index) -> bool:
                predicted = self.predicted({**changed, index: printed * self.sizes[index]}, self.case.inputs)
                return self.case.misfit(predicted) <= worst and self.case.fits(predicted)

            changed[index] = shortest(changed[index] / self.sizes[index], close) * self.sizes[index]
        parts = [self._finding(index, changed) for index in changed]
        cost = sum(cost for _, cost in parts) + 2 * (len(parts) - 1)
        return self.case.confirmed(lambda at: self.predicted(changed, at), cost, *(finding for finding, _ in parts))

    def _finding(self, index: int, changed: Values) -> tuple[Finding, float]:
        coefficient, right = self.free[index], self.nominal[index] / self.sizes[index]
        used = float(f"{changed[index] / self.sizes[index]:.12g}")
        twins = [
            c.name
            for c, value, size in zip(self.free, self.nominal, self.sizes, strict=True)
            if math.isclose(value / size, used, rel_tol=1e-9)
        ]
        slip = next((slip for slip in SLIPS if math.isclose(used, right * slip, rel_tol=1e-4)), None)
        if used == (coefficient.neutral or 0.0):
            why, cost = ": it is ignored", 1.0
        elif slip:
            why, cost = ": its sign is reversed" if slip < 0 else f": {slip:.4g} times the right value", 1.1
        elif twins and used not in (0, 1):
            why, cost = f": that is the value of {twins[0]}", 1.1
        else:
            why, cost = "", 2.0 + digits(used) / 20
        # A scaling factor, or a key that the file lacks, is seldom the number that was mistyped.
        cost += 0.3 * (coefficient.neutral == 1 and used != 1) + 0.4 * (
            coefficient.name in self.case.tyre.binding.filled
        )
        unit = "" if self._unit(coefficient) == "1" else f" {self._unit(coefficient)}"
        lead = match(self.case.failing)
        message = f"{lead} if {coefficient} ({coefficient.meaning}) is {used:.10g}{unit}, not {right:.10g}{why}."
        return Finding(
            "coefficient", (coefficient.name, *self._hosts([index])), message, {coefficient.name: used}
        ), cost

    def _hosts(self, indices: Sequence[int] | Values) -> list[str]:
        """The term that uses each coefficient, where only one does; a slip in its equation would look the same."""
        stated = self.case.tyre.model.equations.values()
        users = (
            [item.term.name for item in stated if self.free[index] in item.uses and not item.term.original]
            for index in indices
        )
        return list(dict.fromkeys(names[0] for names in users if len(names) == 1))
