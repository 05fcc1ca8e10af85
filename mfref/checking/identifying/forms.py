"""Fits one form to exact results: the fitting layer comes near, and then the set is made as simple as they allow."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mfref.arrays import Array, Mask
from mfref.checking.comparison import Comparison
from mfref.checking.evidence import Evidence
from mfref.errors import MfrefError
from mfref.estimation import Effort, Objective, Observations, solve
from mfref.fitting import fit
from mfref.fitting.constraints import slopes_of
from mfref.fitting.record import stated
from mfref.models.common import INPUTS, OUTPUTS
from mfref.models.curves import CURVE_OF
from mfref.models.version import Version
from mfref.tyre import SiTyre, load_si
from mfref.units.gate import quantity

# Shares of the peak. Past the first, a form's pure curves are not the candidate's; past the second, no variant helps.
_NEAR_IN_PURE_SLIP, _NEAR = 0.01, 0.1
# Within this, the form may be right and the fit at a wrong minimum. These factors on C reach the others.
_OTHER_MINIMUM, _OTHER_SHAPES = 0.003, (1.3, 0.75, 1.12)
# A fit's own error adds to the rounding of the results.
_ROOM = 2.0
# Fewer results than this for each coefficient would fit any form.
_ROWS_PER_COEFFICIENT = 3
# Standard errors within which a value is taken for a neutral or a rounder one.
_DOUBT = 5.0
_POLISH = Effort(tolerance=1e-4, steps=60)
_SI = {symbol.name: symbol.si for symbol in (*INPUTS.values(), *OUTPUTS)}


class Match(NamedTuple):
    tyre: SiTyre
    error: float
    """The largest, as a share of an output's peak."""
    exact: bool
    size: int
    """How many coefficients act."""

    @classmethod
    def of(cls, tyre: SiTyre, evidence: Evidence) -> Self:
        inputs = {name: values for name, values in evidence.inputs.items() if name in tyre.inputs}
        comparison = Comparison(tyre, replace(evidence, inputs=inputs))
        given = ~np.isnan(comparison.observed)
        peaks = np.max(abs(comparison.observed), axis=1, where=given, initial=1e-300)
        is_whole = bool(np.array_equal(comparison.given, given))
        used, values = tyre.model.upstream(map(tyre.symbol, evidence.outputs)), tyre.binding.values
        count = sum(key in used and value != key.neutral for key, value in values.items())
        exact = is_whole and not comparison.differs(_ROOM * comparison.lenient)
        error = float(np.max(comparison.error.max(axis=1) / peaks)) if is_whole else np.inf
        return cls(tyre, error, exact and bool(given.sum() >= _ROWS_PER_COEFFICIENT * count), count)


def pure_rows(evidence: Evidence) -> Evidence:
    """The forces where the other slip is zero; or else the aligning moment, if there is no force."""
    names = [name for name in evidence.outputs if name in CURVE_OF]
    zeros, outputs = np.zeros(len(evidence)), {}
    for name in [name for name in names if _SI[name] == "N"] or names:
        rows = (evidence.inputs.get(CURVE_OF[name].other_slip.name, zeros) == 0) & ~np.isnan(evidence.outputs[name])
        if rows.any():
            outputs[name] = np.where(rows, evidence.outputs[name], np.nan)
    return replace(evidence, outputs=outputs).taken(np.any([zeros != 0, *map(np.isfinite, outputs.values())], axis=0))


class Form:
    def __init__(self, version: Version, evidence: Evidence, axes: str) -> None:
        self.version, self.evidence, self.axes = version, evidence, axes
        self.refusal = ""
        """Why it could not be fitted, if so."""

    @cached_property
    def _in_pure_slip(self) -> Match | None:
        """The first and cheapest stage. Scattered rows have none of pure slip, so there all of them have to do."""
        if not all(name.removesuffix("0") in self.version.recipes for name in self.evidence.outputs):
            return None
        plain = pure_rows(self.evidence)
        has_pure = sum(map(np.count_nonzero, map(np.isfinite, plain.outputs.values()))) > len(self.evidence) / 10
        if has_pure and (found := self._fitted(plain, self._method("uncoupled"))):
            return found if found.exact or found.error > _OTHER_MINIMUM else _Polish(found, plain).reshaped()
        return self._fitted(self.evidence, ())

    @property
    def pure_error(self) -> float:
        return self._in_pure_slip.error if self._in_pure_slip else np.inf

    def match(self, *, thorough: bool) -> Match | None:
        """The best that the form can do, or None if even its pure curves are far off.

        thorough: whether to try the variants of the equations too.
        """
        return self._best(thorough=thorough) if self.pure_error < _NEAR_IN_PURE_SLIP else None

    def closest(self) -> Match | None:
        return None if self.pure_error < _NEAR_IN_PURE_SLIP else self._best(thorough=False)

    def _method(self, name: str) -> tuple[str, ...]:
        return (name,) * (name in self.version.methods)

    def _best(self, *, thorough: bool) -> Match | None:
        assert self._in_pure_slip is not None
        start, found = self._in_pure_slip.tyre, []
        for method in self._methods(start):
            if match := self._fitted(self.evidence, method, start):
                found.append(match)
                if match.exact:
                    break
        if not found:
            return None
        best = min(found, key=lambda match: (not match.exact, match.error))
        for variant in self.version.variants if thorough else ():
            if best.exact or best.error > _NEAR:
                break
            if variant.name not in self.version.methods and not variant.ignores and variant.defaults is None:
                best = self._with_variant(best, variant.name)
        return _Polish(best, self.evidence).simplified() if best.exact else best

    def _methods(self, start: SiTyre) -> Iterator[tuple[str, ...]]:
        """The likeliest method with the pure curves as they are, and the weighted one, which has a fit of its own."""
        plain, errors = pure_rows(self.evidence), {}
        forces = self.evidence.taken(slice(None), plain.outputs)
        for name in sorted(self.version.methods, key=lambda name: name != "uncoupled"):
            tyre = SiTyre(replace(start.parameters, variants=(name,)), (), self.axes, None)
            if name != self.version.weighted_method and set(tyre.outputs) >= forces.outputs.keys():
                errors[name] = max(Match.of(tyre, forces).error, 1e-6)
        likeliest = min(errors, key=errors.__getitem__, default="")
        yield from [self._method(likeliest)] * (errors.get(likeliest, 0.0) < _NEAR or not self.version.weighted_method)
        yield from [(self.version.weighted_method,)] if self.version.weighted_method else []

    def _with_variant(self, match: Match, name: str) -> Match:
        parameters = match.tyre.parameters
        try:
            tyre = SiTyre(replace(parameters, variants=(*parameters.variants, name)), (), self.axes, None)
            other = _Polish(Match.of(tyre, self.evidence), self.evidence).polished()
        except MfrefError:  # it needs coefficients that no fit gives
            return match
        return other if other.exact or other.error < match.error / 2 else match

    def _fitted(self, evidence: Evidence, variants: tuple[str, ...], start: SiTyre | None = None) -> Match | None:
        inputs = {name: values for name, values in evidence.inputs.items() if name in self.version.inputs}
        table = {name: quantity(values, _SI[name]) for name, values in {**inputs, **evidence.outputs}.items()}
        held = {}
        if (key := self.version.nominal_load) and "Fz" in inputs:
            held[key.name] = quantity(float(f"{np.median(abs(self.evidence.inputs['Fz'])):.1g}"), key.si)
        values = {name: x for name, x in start.parameters.values.items() if name not in held} if start else None
        try:
            with warnings.catch_warnings(action="ignore"):
                found = fit(
                    table, self.version.name, axes=self.axes, variant=variants, start=values, fix=held, bounded=False
                )
                tyre = load_si(found.tyre)
                if not set(tyre.outputs) >= evidence.outputs.keys():
                    return None
                match = Match.of(tyre, evidence)
                return match if match.exact or match.error > _NEAR else _Polish(match, evidence).polished()
        except MfrefError as error:
            self.refusal = " ".join(str(error).split())
            return None


class _Polish:
    """Least squares on all outputs at once, to the last digit."""

    def __init__(self, match: Match, evidence: Evidence) -> None:
        self.match, self.evidence, tyre = match, evidence, match.tyre
        used = {symbol.name for symbol in tyre.model.upstream(map(tyre.symbol, evidence.outputs))}
        listed = (
            name for recipe in tyre.version.recipes.values() for name in f"{recipe.pure} {recipe.combined}".split()
        )
        self.keys = [tyre.version.keys[name] for name in listed if name in used and name in tyre.parameters.values]
        names = [key.name for key in self.keys]
        self.x = np.array([tyre.binding.values[key] for key in self.keys])
        inputs = {name: values for name, values in evidence.inputs.items() if name in tyre.inputs}
        parts = [
            Observations(name, inputs, x, np.zeros(len(x), int))[np.isfinite(x)] for name, x in evidence.outputs.items()
        ]
        slopes = {name: slopes_of(tyre, tyre.model, [name], names, inputs, {}) for name in evidence.outputs}
        self.objective = Objective(parts, slopes)
        self.objective.weights = [np.full(len(rows), 1e6 / (abs(rows.measured).max() or 1.0)) for rows in parts]
        self.free = (
            np.linalg.norm(np.nan_to_num(self.objective.slopes_at(self.x, [x.inputs for x in parts])), axis=1) > 0
        )

    def polished(self) -> Match:
        match = self._match(self._solved(self.x, self.free))
        return match if match.exact or match.error < self.match.error else self.match

    def reshaped(self) -> Match:
        """The shape factor C trades against the curvature E, so the search starts again from other values of C."""
        model, x = self.match.tyre.model, self.x
        for name in self.evidence.outputs:
            shape = model[CURVE_OF[name].C].free_symbols if CURVE_OF[name].C in model.equations else set()
            is_shape, start = np.array([key in shape for key in self.keys]), x
            for factor in _OTHER_SHAPES if is_shape.any() else ():
                trial = self._solved(np.where(is_shape, factor * start, start), self.free & ~is_shape)
                x = min(x, self._solved(trial, self.free), key=self.objective.cost)
        match = self._match(x)
        return match if match.exact or match.error < self.match.error else self.match

    def simplified(self) -> Match:
        """With each coefficient neutral or short, as far as it stays exact."""
        best, free = self.match, self.free
        x = self._solved(self.x, free)
        neutral = np.array([np.nan if key.neutral is None else key.neutral for key in self.keys])
        idle = abs(x - neutral) <= self._doubts(x, free)
        # All at once is quick. But coefficients that only repeat each other all look idle, and one of them is needed.
        for group in [idle, *(np.arange(len(x)) == index for index in np.flatnonzero(idle)[::-1])]:
            if (group & free).any():
                trial = self._solved(np.where(group, neutral, x), free & ~group)
                if (match := self._match(trial)).exact:
                    best, x, free = match, trial, free & ~group
        for doubts in (self._doubts(x, free), 1e-9 * abs(x)):
            if (match := self._match(x, doubts)).exact:
                return match
        return best

    def _doubts(self, x: Array, free: Mask) -> Array:
        errors = np.zeros(len(x))
        errors[free] = self.objective.standard_errors(x, free)
        return np.fmax(_DOUBT * errors, 1e-8 * abs(x))

    def _solved(self, x: Array, free: Mask) -> Array:
        return solve([self.objective], x, free, np.repeat([[-np.inf], [np.inf]], len(x), axis=1), _POLISH)

    def _match(self, x: Array, doubts: Iterable[float] | None = None) -> Match:
        tyre = self.match.tyre
        values = dict(tyre.parameters.values)
        for key, number, doubt in zip(self.keys, x.tolist(), 0 * x if doubts is None else doubts, strict=True):
            value, room = stated(key, number), stated(key, doubt).magnitude
            short = (float(f"{value.magnitude:.{digits}g}") for digits in range(1, 18))
            values[key.name] = value._replace(magnitude=next(y for y in short if abs(y - value.magnitude) <= room))
        return Match.of(SiTyre(replace(tyre.parameters, values=values), (), tyre.axes, None), self.evidence)
