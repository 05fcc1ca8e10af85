"""A chart's curves, from tyres."""

import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from mfref.arrays import Array
from mfref.errors import UsageError
from mfref.measured.levels import LONGEST_LIST, spaced
from mfref.models.common import INPUTS, SLIPS
from mfref.plot import defaults
from mfref.plot.charts import Chart, Panel, Trace
from mfref.plot.scene import Scene
from mfref.tyre import SiTyre

MOST_CURVES = 200
_CURVE_POINTS = 301
_SURFACE_POINTS = 41


def modelled(scene: Scene, chart: Chart) -> Panel:
    """The panel at the given inputs, and at defaults for the rest."""
    panel = Panel(chart)
    if not (able := list(tyres_for(scene, chart).values())):
        return panel
    values = _conditions(scene, chart, able)
    panel.held = {name: float(each[0]) for name, each in values.items() if len(each) == 1}
    families = {name: each for name, each in values.items() if len(each) > 1}
    if (count := math.prod(map(len, families.values()))) > MOST_CURVES:
        longest = max(families, key=lambda name: len(families[name]))
        raise UsageError(
            f"{' and '.join(families)} would give {count:,} curves in one panel, and the limit is {MOST_CURVES}. "
            f"Give fewer values, or sweep one along the axis with --against {longest}."
        )
    if chart.form == "surface" and (extra := [name for name in families if name != chart.family]):
        raise UsageError(f"A surface over {chart.swept} and {chart.family} takes one value of {extra[0]}.")
    conditions = [dict(zip(families, each, strict=True)) for each in itertools.product(*families.values())]
    ends = _ends(scene, chart.swept, able)
    panel.traces = lines(scene, chart, panel.held, [(condition, ends) for condition in conditions])
    return panel


def tyres_for(scene: Scene, chart: Chart) -> dict[str, SiTyre]:
    inputs = [chart.swept, chart.slope_by, chart.family if chart.form == "surface" or chart.family in SLIPS else None]
    return scene.tyres_with(filter(None, (chart.output, chart.across)), filter(None, inputs))


def lines(
    scene: Scene,
    chart: Chart,
    held: Mapping[str, float | None],
    sweeps: Sequence[tuple[Mapping[str, float], tuple[float, float]]],
) -> list[Trace]:
    """Each tyre's curve at each condition, between that condition's ends."""
    count = _SURFACE_POINTS if chart.form == "surface" else _CURVE_POINTS
    traces = []
    for label, tyre in tyres_for(scene, chart).items():
        # Conditions that differ only in an input that this tyre lacks make one curve.
        own = {tuple(item for item in at.items() if item[0] in tyre.inputs): ends for at, ends in sweeps}
        conditions = [dict(items) for items in own]
        inputs: dict[str, Array | float] = {
            name: value for name, value in held.items() if name in tyre.inputs and value is not None
        }
        inputs |= {name: np.array([[at[name]] for at in conditions]) for name in conditions[0]}
        inputs[chart.swept] = np.array([spaced(chart.swept, ends, count) for ends in own.values()])
        inputs = scene.inputs_for(label, inputs)
        xs, ys = np.broadcast_arrays(*_evaluated(tyre, chart, inputs))
        beyond = np.zeros(xs.shape, bool)
        for name in inputs.keys() & tyre.ranges.keys():
            low, high = tyre.limits.quiet(name)
            beyond |= ((inputs[name] < low) | (inputs[name] > high)) & (name != "Fz" or inputs[name] != 0)
        traces += [
            Trace(label, at, x, y, "line", out if out.any() else None)
            for at, x, y, out in zip(conditions, xs, ys, beyond, strict=True)
        ]
    return traces


def _evaluated(tyre: SiTyre, chart: Chart, inputs: Mapping[str, Array | float]) -> list[Array | float]:
    if chart.slope_by:
        return [inputs[chart.swept], *tyre.derivative(chart.output, chart.slope_by).evaluator.from_si(inputs)]
    found = {**inputs, **tyre.evaluate_si([name for name in chart.terms if name not in inputs], inputs)}
    return [found[name] for name in chart.terms]


def _ends(scene: Scene, name: str, tyres: Sequence[SiTyre]) -> tuple[float, float]:
    given = scene.given.get(name, ())
    low, high = (float(np.min(given)), float(np.max(given))) if len(given) > 1 else defaults.span(tyres, name)
    if low == high:
        raise UsageError(f"There is no range of {name} to draw. Give two different ends, with --{name}.")
    return low, high


def _conditions(scene: Scene, chart: Chart, able: Sequence[SiTyre]) -> dict[str, Array]:
    """The values of each input but the swept one. An input that is left out keeps each tyre's own default."""
    known = [name for name in INPUTS if name != chart.swept and any(name in tyre.inputs for tyre in able)]
    values = {name: np.unique(scene.given[name]) for name in known if name in scene.given}
    for name in chart.pinned:
        if name != chart.family and len(values.get(name, ())) > 1:
            if name in SLIPS:
                del values[name]
            else:
                values[name] = values[name][[np.abs(values[name] - (defaults.nominal(able, name) or 0)).argmin()]]

    # All tyres count here, so that the panels of a row share their loads.
    tyres, family = list(scene.tyres.values()), chart.family
    if family in known and chart.form == "surface":
        values[family] = spaced(family, _ends(scene, family, tyres), _SURFACE_POINTS)
    elif family in known:
        others_vary = len(tyres) > 2 or any(len(each) > 1 for name, each in values.items() if name != family)
        too_many = family in chart.pinned and len(values.get(family, ())) > LONGEST_LIST
        if too_many or (family not in values and not (family == "Fz" and others_vary)):
            ends = _ends(scene, family, tyres)
            values[family] = defaults.levels(family, ends, scene.scales[family].si_factor, chart.both_signs)
            if len(tyres) > 2 and family in SLIPS and family in chart.pinned:  # an overview has room for one row
                values[family] = values[family][[len(values[family]) // 2]]
    if "Fz" in known and "Fz" not in values:
        values["Fz"] = np.clip([defaults.nominal(tyres, "Fz") or 0.0], *defaults.span(tyres, "Fz"))
    return {name: values[name] for name in sorted(known, key=lambda name: name != family) if name in values}
