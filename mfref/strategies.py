"""Hypothesis strategies, for properties of your own: believable random tyres, and points in assorted units."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from hypothesis import currently_in_test_context, note
from hypothesis import strategies as st
from sympy import Mul

from mfref.checking.domain import usual_spans
from mfref.errors import UsageError
from mfref.formats.parameter_files import bundled_names, read_parameters
from mfref.models import NAMES, version_named
from mfref.models.common import CONDITIONS, SLIPS
from mfref.models.curves import CURVATURES, CURVES, Gxa, Gyk, X, uncapped
from mfref.parameters import ParameterSet, Range, Value
from mfref.symbolic import Coefficient, sgn
from mfref.tyre import SiTyre, Tyre, TyreLike, load_si
from mfref.units.gate import Quantity, quantity
from mfref.units.text import powers, si_factor
from mfref.words import quoted, suggestion

__all__ = ["points", "tyres"]

# In per cent: how far a fitted coefficient and a scaling factor go from the example's.
_SPREAD, _SCALING_SPREAD = 15, 8
# The loads of a kart, a car and a truck, as multiples of the example's.
_SIZES = (1.0, 0.8, 1.3, 0.5, 2.0, 0.2, 6.0)
# Past these a curve turns back, or a force changes its sign.
_GREATEST_CURVATURE, _GREATEST_SHAPE = 0.95, 1.9
_LEAST_SHAPE, _LEAST_WEIGHT = 1.05, 0.005
_UNITS = {
    "N": ("N", "kN", "lbf", "kgf"),
    "rad": ("rad", "deg", "mrad"),
    "1": ("1", "%"),
    "m/s": ("m/s", "km/h", "mi/h"),
    "Pa": ("Pa", "kPa", "bar", "psi"),
    "m": ("m", "mm", "in"),
    "rad/s": ("rad/s", "rpm"),
    "1/m": ("1/m", "1/ft"),
}


def tyres(
    model: TyreLike | None = None,
    *,
    symmetric: bool = False,
    variant: str | Iterable[str] | None = None,
    axes: str | None = None,
) -> st.SearchStrategy[Tyre]:
    """Tyres from a kart's size to a truck's, whose coefficients vary about an example's. They shrink towards it.

    model: such as "mf61". By default it is any model. Give a tyre or a file to have tyres like that one.
    symmetric: no shifts, ply steer or conicity, so that reversing a slip exactly reverses its force.
    variant, axes: as for `mfref.load`.
    """
    if model is None:
        asked = {variant} if isinstance(variant, str) else set(variant or ())
        names = [name for name in NAMES if _examples(name) and asked <= version_named(name).catalogue.keys()]
        return st.one_of([tyres(name, symmetric=symmetric, variant=asked, axes=axes) for name in names or NAMES])
    sources = _examples(model) if isinstance(model, str) and model in NAMES else [model]
    if not sources:
        raise UsageError(f"No set of {model} is bundled. Give a tyre of that model as the example.")
    if isinstance(model, str) and model not in NAMES and "." not in model and model not in bundled_names():
        raise UsageError(f"There is no model {quoted(model)}. {suggestion(model, NAMES)}")
    examples = (load_si(source, variant=variant, axes=axes) for source in sources)
    return st.one_of([_like(x.parameters, x.requested_variants, x.axes, x.side, symmetric) for x in examples])


def points(tyre: TyreLike, *inputs: str) -> st.SearchStrategy[dict[str, Quantity]]:
    """Keywords for `tyre.evaluate`: loaded and rolling forwards, inside the tyre's ranges, each in some unit.

    inputs: those to give. By default they are all that the tyre responds to.
    """
    setup = load_si(tyre)
    spans = usual_spans(setup)
    for name in set(inputs) - spans.keys():
        raise UsageError(f"{setup.name} has no input {quoted(name)}. {suggestion(name, spans)}")
    names = inputs or [name for name, (low, high) in spans.items() if low < high and name not in setup.idle_inputs]
    return st.fixed_dictionaries({name: _quantities(*spans[name], CONDITIONS[name].si) for name in names})


def _quantities(low: float, high: float, si: str) -> st.SearchStrategy[Quantity]:
    # Smaller numbers than this would underflow in a square.
    numbers = st.floats(low, high).map(lambda x: x if abs(x) > 1e-30 else float(np.clip(0.0, low, high)))
    return st.builds(lambda x, unit: quantity(x / si_factor(unit, si), unit), numbers, st.sampled_from(_UNITS[si]))


@cache
def _examples(model: str) -> list[TyreLike]:
    return [each for each in map(read_parameters, bundled_names()) if each.model == model]


@lru_cache(maxsize=64)
def _like(
    parameters: ParameterSet, variants: tuple[str, ...], axes: str, side: str | None, symmetric: bool
) -> st.SearchStrategy[Tyre]:
    return _Family(SiTyre(parameters, variants, axes, side), symmetric).tyres()


class _Family:
    """The tyres like an example. What takes long is done here, once, so that drawing one is quick."""

    def __init__(self, example: SiTyre, symmetric: bool) -> None:
        self.example, version = example, example.version
        self.values = {key: x for key, x in example.binding.values.items() if np.isfinite(x)}
        self.values |= dict.fromkeys(_lopsided(example) & self.values.keys() if symmetric else (), 0.0)
        curves = [curve for curve in CURVES if curve.output.name in example.outputs]
        used = example.model.upstream(map(example.symbol, example.outputs))
        fitted = {name for recipe in version.recipes.values() for name in f"{recipe.pure} {recipe.combined}".split()}
        self.spreads = {
            key: _SPREAD if key.name in fitted else _SCALING_SPREAD
            for key, x in self.values.items()
            if x and key in used and (key.name in fitted or key.neutral == 1)
        }
        # Each factor that has a limit, with the coefficients of its own equation.
        model = uncapped(example.model)
        limits = {model.symbols[name]: (-np.inf, _GREATEST_CURVATURE) for name in CURVATURES if name in model.symbols}
        limits |= {curve.C: (_LEAST_SHAPE, _GREATEST_SHAPE) for curve in curves if curve.output.si == "N"}
        self.limits = {term: ends for term, ends in limits.items() if term in used}
        self.own = {term: [key for key in self.spreads if key in model[term].free_symbols] for term in self.limits}
        # The weights of combined slip turn negative if they fall too fast.
        self.weights = [term for term in (Gxa, Gyk) if term in used and version.weighted_method in example.variants]
        for term in self.weights:
            self.own[term] = [key for key in version.weights if key in self.spreads and key in model.upstream([term])]
        spans = {name: example.ranges.get(name, span) for name, span in usual_spans(example).items()}
        swept = [name for name in ("Fz", *SLIPS, "gamma") if name in spans]
        self.grid = [axis.ravel() for axis in np.meshgrid(*(np.linspace(*spans[name], 5) for name in swept))]
        self.factors = example.function(self.own, [*swept, *self.values], model)

    def tyres(self) -> st.SearchStrategy[Tyre]:
        changes = st.tuples(*(st.integers(-spread, spread) for spread in self.spreads.values()))

        # With `builds`, a failure would print every change instead of the tyre.
        @st.composite
        def tyre(draw: st.DrawFn) -> Tyre:
            return self._tyre(draw(st.sampled_from(_SIZES)), draw(changes))

        # In the short forms a smaller shape factor can move the peak out to a slip that no tyre has.
        is_at_risk = not self.example.version.nominal_load and _peaks_sensibly(Tyre(self.example))
        return tyre().filter(_peaks_sensibly) if is_at_risk else tyre()

    def _tyre(self, size: float, changes: tuple[int, ...]) -> Tyre:
        example, values = self.example, dict(self.values)
        for key, change in zip(self.spreads, changes, strict=True):
            values[key] = float(np.clip(values[key] * (1 + change / 100), *key.bounds))
        for _ in range(100):
            factors = dict(zip(self.own, self.factors(*self.grid, *values.values()), strict=True))
            steps = {term: _step(factors[term], *ends) for term, ends in self.limits.items()}
            steps |= {term: 0.95 if np.min(factors[term]) < _LEAST_WEIGHT else 1.0 for term in self.weights}
            if all(step == 1 for step in steps.values()):
                break
            values |= {key: values[key] * step for term, step in steps.items() for key in self.own[term]}
        # A tyre for another load has the same numbers in another unit of force.
        stated = {
            key.name: Value(x * size ** powers(key.si).get("N", 0) / si_factor(key.unit, key.si), key.unit)
            for key, x in values.items()
            if x != key.neutral or key.name in example.parameters.values
        }
        ranges = dict(example.parameters.ranges)
        if "Fz" in ranges:
            ranges["Fz"] = Range(ranges["Fz"].low * size, ranges["Fz"].high * size, ranges["Fz"].unit)
        name, source = f"random {example.version.name}", f"drawn about {example.name}"
        parameters = replace(example.parameters, name=name, values=stated, ranges=ranges, source=source, description="")
        tyre = Tyre(SiTyre(parameters, example.requested_variants, example.axes, example.side))
        if currently_in_test_context():
            note(f"{tyre!r}: " + ", ".join(f"{key} = {value}" for key, value in stated.items()))
        return tyre


def _peaks_sensibly(tyre: Tyre) -> bool:
    return all(remark.kind != "peak-slip" for remark in tyre.audit())


def _step(factor: np.ndarray, low: float, high: float) -> float:
    return 0.95 if np.max(factor) > high else 1.05 if np.min(factor) < low else 1.0


def _lopsided(tyre: SiTyre) -> set[Coefficient]:
    """The coefficients that make left differ from right, or driving from braking."""
    version, physics = tyre.version, tyre.version.physics(tyre.variants)
    shifts = [physics[term].written for term in (X.SH, X.SV) if term in physics]
    products = physics[X.E].written.atoms(Mul) if X.E in physics else ()
    signed = [product for product in products if any(part.func is sgn for part in product.args)]
    symbols = set().union(*(formula.free_symbols for formula in (*shifts, *signed)))
    of_Fx = {key for key in symbols if isinstance(key, Coefficient) and key.neutral == 0}
    return {*of_Fx, *version.weight_shifts, *(key for key in version.coefficients.values() if key.one_sided)}
