"""Other sets of coefficients, for code that takes them. A neutral value would hide how the code uses it."""

import logging
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from mfref.arrays import Points
from mfref.checking.comparison import Comparison, Probe
from mfref.checking.domain import usual_spans, within
from mfref.parameters import Value
from mfref.symbolic import Coefficient
from mfref.tyre import SiTyre
from mfref.units.text import si_factor

progress = logging.getLogger("mfref.progress")
FULL_SETS = 3
_POINTS_OF_FULL, _POINTS_OF_SPARSE = 240, 48
# The shares of the coefficients that are switched on. In sparse sets few faults act at a time.
_SPARSE = (0.0, *[0.2] * 5, *[0.35] * 6, *[0.5] * 6)
# Each coefficient that was 0 gets a value that moves some output by about this share of its peak.
_WANTED_EFFECT, _LEAST_EFFECT = 0.015, 1e-5
_LARGEST = 20.0
_ROUNDS = 6
_DIGITS = 5


class Sets:
    """Believable neighbours of a tyre's set. `points` are usual ones, at which these outputs should feel each value."""

    def __init__(self, tyre: SiTyre, outputs: Sequence[str], points: Points) -> None:
        self.tyre, version, values = tyre, tyre.version, tyre.binding.values
        held = {key for keys in version.range_keys.values() for key in keys}
        held |= {key for name, keys in version.default_inputs.items() if name not in points for key in keys}
        reaching = tyre.model.upstream(map(tyre.symbol, outputs)) - held
        self.sizes = {key: values[key] for key in version.coefficients.values() if key in reaching and key in values}
        self.sizes = {key: x for key, x in self.sizes.items() if key.name not in version.foreign or x != key.neutral}
        self.sizes |= self._sizes_for_zeros(outputs, points)
        self.sizes = {key: size for key, size in self.sizes.items() if size}
        """The coefficients that are varied, each with about its size."""

    def _sizes_for_zeros(self, outputs: Sequence[str], points: Points) -> dict[Coefficient, float]:
        """Found together, since many act only through another."""
        if not (zeros := [key for key, value in self.sizes.items() if value == 0 == key.neutral]):
            return {}
        function, at = self.tyre.function(outputs, [*points, *zeros]), [x[:_POINTS_OF_SPARSE] for x in points.values()]
        if function.missing():  # a zero is all that keeps an absent coefficient from mattering
            zeros = [key for key in zeros if not self.tyre.function(outputs, [*points, key]).missing()]
            function = self.tyre.function(outputs, [*points, *zeros])
        units = np.array([si_factor(key.unit, key.si) for key in zeros])
        most = np.minimum(_LARGEST * units, [max(map(abs, key.bounds)) / 2 for key in zeros])
        sizes, effects = 1e-2 * np.minimum(units, most), np.zeros(len(zeros))
        for _ in range(_ROUNDS):
            trials = np.vstack([sizes, sizes - np.diag(sizes)])
            found = np.array(np.broadcast_arrays(trials[:, :1], *at, *function(*at, *trials.T[:, :, None])))[
                1 + len(at) :
            ]
            peaks = np.nanmax(abs(found[:, :1]), axis=2, keepdims=True)
            effects = np.nan_to_num(abs(found[:, 1:] - found[:, :1]) / peaks).max(axis=(0, 2))
            sizes = np.minimum(sizes * np.clip(_WANTED_EFFECT / (effects + 1e-300), 0.1, 8), most)
        return dict(zip(zeros, np.where(effects > _LEAST_EFFECT, sizes, 0.0), strict=True))

    def drawn(self, seed: int, share: float = 1.0) -> SiTyre:
        """With this share of the optional coefficients switched on. No two values are alike."""
        tyre, rng = self.tyre, np.random.default_rng(seed)
        essential = {name for recipe in tyre.version.recipes.values() for name in recipe.never_neutral.split()}
        values = dict(tyre.parameters.values)
        spelt = {tyre.parameters.coefficient(name): name for name in values}
        for key, size in self.sizes.items():
            chance, away, way, sign = rng.random(), rng.uniform(0.04, 0.16), *rng.choice([-1, 1], 2)
            value = size * (1 + way * away * (0.5 if key.neutral is None else 1))
            if not tyre.binding.values[key] and key.bounds[0] < 0:
                value *= sign
            if chance >= share and key.neutral is not None and key.name not in essential:
                value = key.neutral
            name = spelt.get(key, key.name)
            unit = values[name].unit if name in values else key.unit
            values[name] = Value(float(f"{value / si_factor(unit, key.si):.{_DIGITS}g}"), unit)
        parameters = replace(tyre.parameters, name=f"{tyre.name}, set {seed}", values=values, comments={})
        with warnings.catch_warnings(action="ignore"):  # the user's own set has given them
            return SiTyre(parameters, tyre.variants, tyre.axes, tyre.side)


def probes(
    own: Comparison, points: Points, compare: Callable[[SiTyre, Points], Comparison]
) -> tuple[list[Probe], list[str]]:
    """The candidate with full sets and, if it is wrong, with sparse ones too; and the coefficients that they vary."""
    usual = np.flatnonzero(
        within(own.evidence.inputs, usual_spans(own.tyre)) & ~own.only_finite & own.given.any(axis=0)
    )
    usual = usual if len(usual) >= _POINTS_OF_SPARSE else np.arange(len(own.evidence))

    def some(of: Mapping[str, np.ndarray], seed: int, count: int) -> Points:
        rows = np.random.default_rng(seed).permutation(usual)[:count]
        return {name: values[rows] for name, values in of.items()}

    sets = Sets(own.tyre, list(own.evidence.outputs), some(own.evidence.inputs, 0, _POINTS_OF_SPARSE))

    def run(shares: Sequence[float], first: int, count: int) -> Iterator[Probe]:
        for seed, share in enumerate(shares, first):
            progress.info("running set %d of %d", seed, first + len(shares) - 1)
            yield Probe(compare(sets.drawn(seed, share), some(points, seed, count)), is_sparse=share < 1)

    found = list(run([1.0] * FULL_SETS, 1, _POINTS_OF_FULL))
    if any(each.differs(each.negligible) for each in (own, *(probe.comparison for probe in found))):
        found += run(_SPARSE, FULL_SETS + 1, _POINTS_OF_SPARSE)
    return found, [key.name for key in sets.sizes]
