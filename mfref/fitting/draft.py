"""The set before the fit: what the data can give, and what it cannot."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from mfref.errors import UsageError
from mfref.fitting.measurements import Measurements, inputs_of
from mfref.fitting.options import FitOptions
from mfref.fitting.samples import Samples, slip_step
from mfref.measured.levels import Array
from mfref.models import typical
from mfref.models.common import SLIPS
from mfref.models.curves import CURVE_OF, X, Y
from mfref.parameters import Value
from mfref.tyre.limits import shown
from mfref.tyre.setup import Setup


class Draft:
    """`samples` are the rows that will be fitted, and `setup` the equations that they will be fitted with."""

    def __init__(self, options: FitOptions, data: Measurements) -> None:
        self.options, self.data, self.notes = options, data, list(data.notes)
        self.version = options.given.version
        self.recipes = self.version.recipes
        self._given = Setup(options.given, (), "iso", None, unfinished=True)
        self._reasons: list[str] = []
        self.samples = dict(data.samples)
        self._leave_out(self._without_curve)
        self._leave_out(self._without_force)
        values, variants = dict(options.given.values), options.given.variants
        variants += self._coupling(values)
        if not self.samples:
            raise UsageError("There is nothing to fit." + "".join(f"\n  {reason}" for reason in self._reasons))
        self.notes += self._reasons
        values |= self._references(values)
        self.setup = Setup(
            replace(options.given, values=values, variants=variants), (), "iso", options.side, unfinished=True
        )

    def rows_of(self, force: str) -> list[Samples]:
        return [rows for rows in self.samples.values() if rows.force == force]

    def column(self, name: str) -> Array:
        """An input's values in every row that is fitted."""
        return np.concatenate([rows.inputs[name] for rows in self.samples.values()])

    def has(self, force: str) -> bool:
        """Whether the set will have this force's pure-slip curve, from the data or from the start."""
        pure = force + "0"
        return bool(self.rows_of(force) or (pure in self._given.model.symbols and self._given.available([pure])))

    def coefficients(self, force: str, *, combined: bool = False) -> list[str]:
        """Those of a recipe that these equations use."""
        recipe = self.recipes[force]
        terms = [self.setup.symbol(rows.output) for rows in self.rows_of(force)]
        used = {symbol.name for symbol in self.setup.model.upstream(terms)}
        return [name for name in (recipe.combined if combined else recipe.pure).split() if name in used]

    def beyond_reach(self) -> set[str]:
        """Coefficients that cannot even be tried, since they multiply something that the set will lack."""
        needs = {key: need for recipe in self.recipes.values() for key, need in recipe.multiplies.items()}
        return {key for key, need in needs.items() if not (need in self.data.inputs or self.has(need))}

    def valid_ranges(self) -> dict[str, tuple[float, float]]:
        """What the fitted rows span, in SI and ISO axes. What they do not test keeps the start's range."""
        ranges = {}
        for name in self.data.inputs:
            values = self.column(name)
            if name == "Fz":
                values = values[values > 0]
            low, high = float(values.min()), float(values.max())
            if name in SLIPS:
                low, high = (-high, high) if self.data.is_unsigned else (min(low, 0.0), max(high, 0.0))
            ranges[name] = (low + 0.0, high + 0.0)
        if origin := self.options.origin:
            untested = [curve.slip.name for curve in (X, Y) if not self.rows_of(curve.combined.name)]
            ranges |= {name: ends for name, ends in origin.ranges.items() if name in untested or name not in ranges}
        if "gamma" in self.version.inputs:
            ranges.setdefault("gamma", (0.0, 0.0))
        return ranges

    def _leave_out(self, reason_for: Callable[[Samples], str | None]) -> None:
        for output, rows in list(self.samples.items()):
            if reason := reason_for(rows):
                self._reasons.append(f"{output} was not fitted: {reason}{'' if reason.endswith('?') else '.'}")
                del self.samples[output]

    def _without_curve(self, rows: Samples) -> str | None:
        if rows.force not in self.recipes:
            return f"{self.version.title} does not have it"
        if not rows.measured.any() or not rows.inputs.get("Fz", np.ones(1)).any():
            return "it or the load is 0 in every row"
        if rows.force in CURVE_OF and not rows.sweeps:
            slip = rows.curve.slip.name
            step = shown(slip, slip_step(rows.curve))
            return f"that needs three or more sizes of {slip}, at least {step} apart. Is its unit right?"
        return None

    def _without_force(self, rows: Samples) -> str | None:
        if (force := self.recipes[rows.force].builds_on) and not self.has(force):
            return f"{self.version.title} builds it on {force}, so add data of {force}, or start from a set that has it"
        return None

    def _coupling(self, values: dict[str, Value]) -> tuple[str, ...]:
        """The variant for combined slip, where the default will not do. Adds the weights that it needs to `values`."""
        methods = self.version.methods
        chosen = [name for name in self.options.given.variants if name in methods]
        coupled = [rows.output for rows in self.samples.values() if rows.force in CURVE_OF and rows.shows_coupling]
        lacking = [force for force in ("Fx", "Fy") if not self.has(force)]
        weighted = self.version.weighted_method in (chosen or methods) and (
            coupled or chosen or any(key.name in values for key in self.version.weights)
        )
        if weighted and not ("Fx" in lacking and "Mz" in self.samples):
            for force in ("Fx", "Fy"):
                uncoupled = self.recipes[force].uncoupled
                if force not in lacking and next(iter(uncoupled)) not in values:
                    values |= {key: values.get(key, Value(value)) for key, value in uncoupled.items()}
                    if force not in coupled:
                        self.notes.append(f"The data has no {force} in combined slip, so it ignores the other slip.")
            return ()
        if not methods or chosen or not self.samples:
            return ()
        method = next(name for name in self._given.variants if name in methods)
        if not lacking:
            if not coupled and method != "uncoupled":
                self.notes.append(f"The data has no combined slip. There the set uses the {method} method, untested.")
            return ()
        for output in coupled:
            rows = self.samples[output]
            self._reasons.append(f"Left out {(~rows.is_pure).sum()} rows of {output} in combined slip.")
            self.samples[output] = rows[rows.is_pure]
        self._leave_out(self._without_curve)
        self._leave_out(self._without_force)
        if method == "uncoupled":
            return ()
        self._reasons.append(f"Combined slip needs {lacking[0]} too, so the set has the variant uncoupled.")
        return ("uncoupled",)

    def _references(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """The values that the equations scale by. No fit can find them."""
        version, found = self.version, {}
        if version.nominal_load:
            loads = self.column("Fz")
            found[version.nominal_load] = (loads[loads > 0].min() + loads.max()) / 2, "the middle of the data's loads"
        for name, keys in reversed(list(version.default_inputs.items())):
            if name in self.data.inputs:
                found |= dict.fromkeys(
                    keys[::-1], (np.median(np.abs(self.column(name))), f"the median of the data's {name}")
                )
            elif name in inputs_of(version) and keys[-1].name not in given:
                self.notes.append(
                    f"The data gives no {name}, so the set has no {keys[-1]}. Other programs may need one."
                )
        if version.radius and any(self.rows_of(moment) for moment in ("Mx", "My", "Mz")):
            found[version.radius] = typical.RADIUS, "assumed; the moments fit as well with any radius"
        values = {}
        for key, (number, why) in found.items():
            if key.name not in given and number > 0:
                values[key.name] = Value(float(f"{number:.3g}"), key.si, why)
                self.notes.append(f"{key} = {values[key.name]}: {why}. Set another with --fix {key}=VALUE.")
        return values
