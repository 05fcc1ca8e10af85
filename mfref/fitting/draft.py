"""The set before the fit: what the data can give, and what it cannot."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np

from mfref.arrays import Array
from mfref.errors import UsageError
from mfref.fitting.measurements import Measurements, inputs_of
from mfref.fitting.options import FitOptions
from mfref.fitting.samples import Samples, slip_step
from mfref.formats.tables import Note
from mfref.measured.levels import levelled
from mfref.models import typical
from mfref.models.common import INPUTS, RADII, SLIPS
from mfref.models.curves import CURVE_OF, X, Y
from mfref.parameters import Value
from mfref.symbolic import Coefficient
from mfref.tyre.limits import shown
from mfref.tyre.setup import Setup

ASSUMED = "assumed; the moments fit as well with any radius"
_USELESS = "its mean alone would fit the data better than the best fit does"
# The loads that a solver may use, as shares of the highest that was measured.
_LIGHTEST, _HEAVIEST = 0.02, 1.5
_SAME_RADIUS = 0.03


class Draft:
    """`samples` are the rows that will be fitted, and `setup` the equations that they will be fitted with."""

    def __init__(self, options: FitOptions, data: Measurements, useless: Collection[str] = ()) -> None:
        self.options, self.data = options, data
        self.version = options.given.version
        self.recipes = self.version.recipes
        self._given = Setup(options.given, (), "iso", None, unfinished=True)
        self._reasons: list[str] = []
        wanted = {name.removesuffix("0") for name in options.outputs}
        radii = {name: data.radii(name) for name in RADII if name in (wanted or self.recipes) and "Fz" in data.inputs}
        self.notes = list(data.notes)
        self.samples = {name: rows for name, rows in data.samples.items() if not wanted or rows.force in wanted}
        self.samples |= self._of_one_tyre({name: rows for name, rows in radii.items() if rows})
        if absent := [name for name in options.outputs if not self.rows_of(name.removesuffix("0"))]:
            raise UsageError(f"The data has no {absent[0]} to fit. It has {', '.join(data.samples)}.")
        self._leave_out(lambda rows: _USELESS if rows.output in useless else None)
        self._leave_out(self._without_curve)
        self._leave_out(self._without_force)
        values, variants = dict(options.given.values), options.given.variants
        variants += self._coupling(values)
        self._require_something()
        self._taken: dict[str, str] = {}
        values |= self._references(values)
        self.setup = Setup(
            replace(options.given, values=values, variants=variants), (), "iso", options.side, unfinished=True
        )

    @property
    def remarks(self) -> list[str]:
        """All that was left out or assumed."""
        fitted = self.version.radius.name if self.version.radius and "Rl" in self.samples else ""
        return [*self.notes, *self._reasons, *(note for key, note in self._taken.items() if key != fitted)]

    def leave_out_useless(self, outputs: Collection[str]) -> None:
        for rows in [self.samples[output] for output in outputs]:
            if len(tables := np.unique(rows.tables).tolist()) > 1:
                means = {self.data.tables[index].name: rows.measured[rows.tables == index].mean() for index in tables}
                listed = " and ".join(
                    f"{means[name]:.3g} in {name}"
                    for name in (min(means, key=means.__getitem__), max(means, key=means.__getitem__))
                )
                self.notes.append(f"The mean of {rows.output} is {listed}. If that is an offset, remove it.")
        self._leave_out(lambda rows: _USELESS if rows.output in outputs else None)
        self._require_something()

    def _require_something(self) -> None:
        if not self.samples:
            raise UsageError("There is nothing to fit." + "".join(f"\n  {reason}" for reason in self._reasons))

    def rows_of(self, force: str) -> list[Samples]:
        return [rows for rows in self.samples.values() if rows.force == force]

    def column(self, name: str) -> Array:
        """An input's values in every row that is fitted."""
        return np.concatenate([rows.inputs[name] for rows in self.samples.values()])

    def has(self, force: str) -> bool:
        """Whether the set will have this force's pure-slip curve, from the data or from the start."""
        pure = force if force in RADII else force + "0"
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

    def solver_ranges(self) -> dict[str, tuple[float, float]]:
        """Ranges that a solver can clip to: all that a vehicle meets, as far as the laws can be trusted to go."""
        ranges, given = self.valid_ranges(), self.options.given
        for name, (low, high) in ranges.items():
            if name == "Fz":
                ranges[name] = min(low, float(f"{_LIGHTEST * high:.1g}")), float(f"{_HEAVIEST * high:.3g}")
            elif name in (*SLIPS, "gamma"):
                end = max(-low, high, (INPUTS[name].usual if name in SLIPS else INPUTS[name].tested)[1])
                ranges[name] = -end, end
            elif name == "p" and name in self.data.inputs and not np.ptp(levelled(name, self.column(name))):
                ranges[name] = low * INPUTS[name].tested[0], high * INPUTS[name].tested[1]  # no term depends on it
            if keys := self.version.range_keys.get(name):
                sign = self.setup.sign(name)
                ends = zip(keys, sorted(sign * end for end in ranges[name]), strict=True)
                low, high = sorted(
                    sign * (given.in_si(key.name) if key.name in given.values else end) for key, end in ends
                )
                ranges[name] = low, high
        return ranges

    def _of_one_tyre(self, radii: dict[str, Samples]) -> dict[str, Samples]:
        """Tables may be of tyres or rims of different sizes. The first that gives most radii then speaks for all."""
        if "Rl" not in radii or len(tables := np.unique((rows := radii["Rl"]).tables)) < 2:
            return radii
        line = np.polynomial.Polynomial.fit(rows.inputs["Fz"], rows.measured, int(np.ptp(rows.planned["Fz"]) > 0))
        excess = rows.measured - line(rows.inputs["Fz"])
        offsets = {index: np.median(excess[rows.tables == index]) / rows.measured.mean() for index in tables}
        first = max(tables, key=lambda index: sum(index in each.tables for each in radii.values()))
        if not (others := [index for index in tables if abs(offsets[index] - offsets[first]) > _SAME_RADIUS]):
            return radii
        names, most = (
            [table.name for table in self.data.tables],
            max(abs(offsets[index] - offsets[first]) for index in others),
        )
        self.notes.append(
            f"The loaded radius in {', '.join(names[index] for index in others)} differs from that in {names[first]} "
            f"by {most:.0%}, so only the latter gives the radii. Are they the same tyre?"
        )
        return {name: each[~np.isin(each.tables, others)] for name, each in radii.items()}

    def _leave_out(self, reason_for: Callable[[Samples], str | None]) -> None:
        for output, rows in list(self.samples.items()):
            if reason := reason_for(rows):
                text = f"{output} was not fitted: {reason}{'' if reason.endswith('?') else '.'}"
                self._reasons.append(Note(text, "left out"))
                del self.samples[output]

    def _without_curve(self, rows: Samples) -> str | None:
        if rows.force not in self.recipes:
            return f"{self.version.title} does not have it"
        if not rows.measured.any() or not rows.inputs.get("Fz", np.ones(1)).any():
            return "it or the load is 0 in every row"
        if rows.force in RADII and not (np.ptp(rows.planned["Fz"]) and np.ptp(rows.measured)):
            return "that needs a radius that changes over two or more loads"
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
        version, found = self.version, dict[Coefficient, tuple[float, str]]()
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
            found[version.radius] = typical.RADIUS, ASSUMED
        for table in reversed(self.data.tables):
            sizes = {key: size for key, size in table.dimensions.items() if key in version.keys}
            found |= {version.keys[key]: (size, f"from {table.name}") for key, size in sizes.items()}
        values = {}
        for key, (number, why) in found.items():
            if key.name not in given and number > 0:
                values[key.name] = Value(float(f"{number:.{4 if key.si == 'm' else 3}g}"), key.si, why)
                self._taken[key.name] = f"{key} = {values[key.name]}: {why}. Set another with --fix {key}=VALUE."
        return values
