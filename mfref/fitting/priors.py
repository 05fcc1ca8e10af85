"""What real tyres do, as further residuals. They shape the tyre where the data does not."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sympy import Abs, Expr, Float, log

from mfref.arrays import Array, Points
from mfref.estimation import Objective, Slopes, softened
from mfref.fitting.samples import Samples
from mfref.models import typical
from mfref.models.common import Fz, mu
from mfref.models.curves import CURVE_OF, angle, uncapped
from mfref.symbolic import Equation, Term
from mfref.tyre.setup import Setup

# A real tyre departs from any model along whole stretches of a sweep: its rise and its top, on each side. So a table
# says no more than a few independent rows for each sweep would, however many it has.
_STRETCHES_PER_SWEEP, _FEWEST_STRETCHES, _FEWEST_ROWS = 4, 100, 4
_BY_CHANCE = 2.5
# About how many ways a factor has to vary over one tyre: with load, camber, pressure and the side of the slip.
_WAYS = 4
# Passing a bound on the sine's argument by this much, in rad, counts as one standard deviation.
_LEEWAY = 0.01
# A bound is left to data that reaches this many times as far.
_WELL_PAST = 1.5
# Data refutes the bounds if they cost more than so many variances of a row, and then more than the misfit that the
# model has anyway, up to this share of the variance.
_REFUTING, _MOST_MISFIT = 50, 0.25


class Priors:
    """Pulls towards usual shapes, or towards the `anchor` coefficients, and bounds on where the peak and sliding lie.

    The pulls have heavy tails, so that data of an unusual tyre breaks free of them.
    """

    def __init__(
        self,
        setup: Setup,
        parts: Sequence[Samples],
        varied: Sequence[str],
        known: Mapping[str, float],
        grid: Points,
        anchor: Mapping[str, float] | None,
    ) -> None:
        model, moving = uncapped(setup.model), [*map(setup.symbol, varied)]
        used = model.upstream(setup.symbol(rows.output) for rows in parts)
        symbols = {
            symbol.name: symbol
            for symbol in used
            if {symbol, *model.upstream([symbol] * isinstance(symbol, Term))} & {*moving}
        }
        walls = []
        for rows in (rows for rows in parts if rows.output in CURVE_OF):
            curve, (peak, slope) = rows.curve, rows.shape()
            reach = np.abs(rows.slip).max() * abs(slope) / (peak or 1)
            if reach > typical.WHOLE_CURVE:
                shown = model.upstream([curve.output])
                symbols = {name: symbol for name, symbol in symbols.items() if symbol not in shown}
            elif {curve.C.name, curve.E.name} & symbols.keys():
                passages = (
                    each for each in typical.PASSAGES.get(curve.output.name, ()) if reach < _WELL_PAST * each.slip
                )
                walls += [(angle(1 / curve.C, curve.C, curve.E, Float(each.slip)), each) for each in passages]
        pulls: list[tuple[Expr, typical.Spread]] = [
            (symbols[name], spread) for name, spread in typical.SHAPES.items() if name in symbols
        ]
        if "Fz" in grid:
            for name, spread in typical.LOGARITHMS_PER_LOAD.items():
                if name in symbols:
                    grip = mu if "mu" in grid and symbols[name].si == "N" else 1
                    pulls.append((log(Abs(symbols[name] / (Fz * grip))), spread))
        self.count, self._grid, self._pulls = len(pulls) + len(walls), grid, len(pulls)
        terms = [Term(f"prior_{index}", "1", "what real tyres do") for index in range(self.count)]
        equations = [
            Equation(term, expr, "", generated=True) for term, (expr, _) in zip(terms, [*pulls, *walls], strict=True)
        ]
        inputs = [*map(setup.symbol, grid)]
        constants = setup.constants([*moving, *inputs]) | {setup.symbol(key): value for key, value in known.items()}
        self._slopes = Slopes(model.with_equations(equations), terms, moving, inputs, constants)
        self._centre, self._between, self._within = np.reshape([spread for _, spread in pulls], (-1, 3)).T[..., None]
        self._least, self._most = np.reshape([wall[1:] for _, wall in walls], (-1, 2)).T[..., None]
        if anchor and self.count:
            self._centre = self._values(np.array([anchor.get(name, known[name]) for name in varied]))[: self._pulls]
        self._pull_weight, self._wall_weight, self._misfit = 1.0, 0.0, 0.0
        self.walled = False
        """Whether the bounds count."""

    def weigh(self, sample: Objective, parts: Sequence[Samples], x: Array, rows: int) -> None:
        """Against so many rows, of which `parts` are a sample. Rows count for less if neighbours share errors."""
        shared, shares = [], []
        for each, errors, weights in zip(parts, sample.errors(x), sample.weights, strict=True):
            ordered = np.clip(errors * weights, -3, 3)[each.order]
            count = max(_STRETCHES_PER_SWEEP * each.sweep_count, _FEWEST_STRETCHES)
            count = min(count, max(len(ordered) // _FEWEST_ROWS, 1))
            sums = np.add.reduceat(ordered, np.arange(count) * len(ordered) // count)
            # Independent errors would give 1, give or take the root of 2/count.
            shared.append(max(sums @ sums / (ordered @ ordered + 1e-300) - 1 - _BY_CHANCE * np.sqrt(2 / count), 0))
            shares.append(shared[-1] * count / len(ordered))
        self._misfit = min(float(np.mean(shares)), _MOST_MISFIT)
        self._pull_weight = np.sqrt(1 + np.mean(shared) * rows / sample.rows)
        self._wall_weight = self.walled * np.sqrt(max(rows / _FEWEST_STRETCHES, 1)) / _LEEWAY

    def broken(self, x: Array) -> bool:
        angles = self._values(x)[self._pulls :] if self.count > self._pulls else self._least
        return bool(((angles < self._least - _LEEWAY) | (angles > self._most + _LEEWAY)).any())

    def refuted(self, free: float, walled: float, rows: int) -> bool:
        """From the data's cost without the bounds and with them."""
        return walled - free > _REFUTING + self._misfit * rows

    def cost(self, x: Array) -> float:
        return (
            float(sum(np.square(residuals).sum() for residuals, _ in self._residuals(self._values(x))))
            if self.count
            else 0.0
        )

    def blocks(self, x: Array) -> Iterator[Array]:
        if self.count:
            slopes = self._slopes.jacobian(x, self._grid)
            mean = slopes[: self._pulls].mean(axis=2, keepdims=True)
            inner = mean, slopes[: self._pulls] - mean, slopes[self._pulls :]
            for (residuals, factors), each in zip(self._residuals(self._values(x)), inner, strict=True):
                yield np.vstack([residuals.ravel(), (each.transpose(1, 0, 2) * factors).reshape(len(x), -1)])

    def _values(self, x: Array) -> Array:
        return np.array(self._slopes.values(x, self._grid))

    def _residuals(self, values: Array) -> Iterator[tuple[Array, Array]]:
        """Of the means, the variations about them and the bounds; each with its slopes by what it is made from."""
        away, angles, share = values[: self._pulls] - self._centre, values[self._pulls :], values.shape[1] ** -0.5
        mean = away.mean(axis=1, keepdims=True)
        for offset, spread, weight in ((mean, self._between, 1), (away - mean, self._within, share * _WAYS**0.5)):
            residuals, slopes = softened("cauchy", offset / spread)
            yield residuals * weight * self._pull_weight, slopes / spread * weight * self._pull_weight
        excess = angles - np.clip(angles, self._least, self._most)
        yield excess * share * self._wall_weight, (excess != 0) * share * self._wall_weight
