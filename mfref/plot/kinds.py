"""The kinds of picture: which panels each has, row by row."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from mfref.errors import MfrefWarning, UsageError
from mfref.models.common import INPUTS, OUTPUTS, SLIPS
from mfref.models.curves import CURVE_OF, CURVES, own_slip
from mfref.plot.charts import Chart, Panel
from mfref.plot.labels import STIFFNESSES
from mfref.plot.measured import measured
from mfref.plot.modelled import modelled
from mfref.plot.scene import Scene
from mfref.words import quoted, suggestion

Grid = list[list[Panel]]
Names = Sequence[str]

_MAIN_OUTPUTS = [curve.combined.name for curve in CURVES]
_COLUMNS, _MOST_ROWS = 3, 9
_NAMED = 3
"""The most tables that a message lists."""


def arrange(scene: Scene, kind: str, outputs: Names, against: Names) -> Grid:
    """The rows of panels, none of them empty."""
    _check_names(scene, kind, outputs, against)
    if kind == "overview" and (outputs or against):
        kind = "residuals" if scene.tyres and scene.tables else "curves"
    rows = [[panel for panel in row if panel.traces] for row in KINDS[kind](scene, outputs, against)]
    grid = [part for row in rows if row for part in _untangled(row, scene)]
    panels = [panel for row in grid for panel in row]
    if not panels:
        raise UsageError(f"There is nothing to draw as {kind}{_asked(outputs, against)}. {_on_offer(scene)}")
    if absent := [name for name in outputs if all(panel.chart.output != name for panel in panels)]:
        raise UsageError(f"There is nothing to draw{_asked(absent, against)}. {_on_offer(scene)}")
    for name, values in scene.given.items():
        if len(values) == 1 and all(name in _axes_of(panel.chart) for panel in panels):
            raise UsageError(f"{name} is an axis of this picture, so it needs a sweep or two ends, not one value.")
    drawn = {trace.source for panel in panels for trace in panel.traces}
    drawn.update(*(panel.tables for panel in panels))
    if idle := [label for label in (*scene.tyres, *(table.label for table in scene.tables)) if label not in drawn]:
        more = f" and {len(idle) - _NAMED} more" if len(idle) > _NAMED else ""
        warnings.warn(f"Nothing in {', '.join(idle[:_NAMED])}{more} fits this picture.", MfrefWarning, stacklevel=1)
    return grid


def _overview(scene: Scene, outputs: Names, against: Names) -> Grid:
    if not scene.tables:
        charts = [chart._replace(pinned=SLIPS) for chart in _curve_charts(scene, (), ())]
        stiffnesses = _stiffness_charts(pinned=tuple(INPUTS))[:_COLUMNS]
        coupled = any("uncoupled" not in tyre.variants for tyre in scene.tyres.values())
        rows = [charts, _combined_row() if coupled else [], stiffnesses if scene.tyres_with(["Fy0"], []) else []]
        return [_panels(scene, row) for row in rows]
    charts = _curve_charts(scene, (), ())
    grid = _residuals(scene, (), ()) if scene.tyres else [_panels(scene, charts)]
    # With a tyre, the residuals already cover every other condition.
    for family in SLIPS if scene.tyres else [name for name in INPUTS if name != "Fz"]:
        row = _combined_row() if family == "alpha" else [c._replace(family=family) for c in charts if c.swept != family]
        if not any(family in panel.families for panel in grid[0]):
            grid.append([panel for chart in row if family in (panel := measured(scene, chart)).families])
    return grid


def _curves(scene: Scene, outputs: Names, against: Names) -> Grid:
    return _wrapped(_panels(scene, _curve_charts(scene, outputs, against)))


def _combined(scene: Scene, outputs: Names, against: Names) -> Grid:
    swept, family = _both_slips(against)
    return _wrapped(_panels(scene, [Chart(name, swept, family) for name in outputs or ("Fx", "Fy")]))


def _ellipse(scene: Scene, outputs: Names, against: Names) -> Grid:
    charts = [Chart(name, *_both_slips(against), across="Fx", both_signs=True) for name in outputs or ("Fy",)]
    return _wrapped(_panels(scene, charts))


def _surface(scene: Scene, outputs: Names, against: Names) -> Grid:
    charts = _curve_charts(scene, outputs, against[:1])
    charts = [chart._replace(form="surface", family=against[1] if against[1:] else chart.family) for chart in charts]
    panels = [panel for panel in _panels(scene, charts) if panel.chart.family in panel.families]
    # One surface would hide another, so each tyre has its own row.
    rows = [[_only(panel, label, scene) for panel in panels] for label in scene.tyres] or [panels]
    return [part for row in rows for part in _wrapped(row)]


def _stiffness(scene: Scene, outputs: Names, against: Names) -> Grid:
    if not scene.tyres:
        raise UsageError("A stiffness is the slope of a tyre's curve. Fit the table first, and plot the result.")
    if outputs:
        raise UsageError("A stiffness plot has its own outputs. For other terms, use curves against Fz.")
    charts = _stiffness_charts(swept=against[0] if against else "Fz")
    return _wrapped([modelled(scene, chart) for chart in charts])


def _residuals(scene: Scene, outputs: Names, against: Names) -> Grid:
    if not (scene.tyres and scene.tables):
        raise UsageError("Residuals need a tyre and a table. Give both.")
    fits = [panel for chart in _curve_charts(scene, outputs, against) if (panel := measured(scene, chart)).traces]
    # Those with residuals come first, so that each stands above its own.
    fits.sort(key=lambda panel: not any(trace.source in scene.tyres for trace in panel.traces))
    errors = [measured(scene, panel.chart._replace(form="residuals")) for panel in fits]
    return [fits, *([_only(panel, label, scene) for panel in errors] for label in scene.tyres)]


KINDS: dict[str, Callable[[Scene, Names, Names], Grid]] = {
    "overview": _overview,
    "curves": _curves,
    "combined": _combined,
    "ellipse": _ellipse,
    "surface": _surface,
    "stiffness": _stiffness,
    "residuals": _residuals,
}


def _panels(scene: Scene, charts: Iterable[Chart]) -> list[Panel]:
    return [panel if (panel := measured(scene, chart)).traces else modelled(scene, chart) for chart in charts]


def _only(panel: Panel, label: str, scene: Scene) -> Panel:
    """The panel without the other tyres, or an empty one if this tyre is not in it."""
    traces = [trace for trace in panel.traces if trace.source == label or trace.source not in scene.tyres]
    errors = {source: error for source, error in panel.errors.items() if source == label}
    drawn = any(trace.source == label for trace in traces)
    return replace(panel, traces=traces if drawn else [], errors=errors)


def _untangled(row: list[Panel], scene: Scene) -> Grid:
    """A row for each value of the first input that varies, where dashes alone could not tell the other curves apart."""
    families = list(dict.fromkeys(name for panel in row for name in panel.families))
    traces = [trace for panel in row for trace in panel.traces]
    if (
        scene.tables
        or not families
        or row[0].chart.form == "surface"
        or any(families[0] not in each.condition for each in traces)
    ):
        return [row]
    name = families[0]
    values = sorted({trace.condition[name] for trace in traces}, key=abs if name == "Fz" else None)
    if (len(families) == 1 and len(scene.tyres) < 3) or len(values) > _MOST_ROWS:
        return [row]

    def at(panel: Panel, value: float) -> Panel:
        own = (trace for trace in panel.traces if trace.condition[name] == value)
        rest = [
            trace._replace(condition={key: trace.condition[key] for key in trace.condition if key != name})
            for trace in own
        ]
        return replace(panel, traces=rest, held=panel.held | {name: value}, named=name)

    parts = [[at(panel, value) for panel in row] for value in values]
    return _wrapped([panel for part in parts for panel in part]) if len(row) == 1 else parts


def _wrapped(panels: Sequence[Panel]) -> Grid:
    panels = [panel for panel in panels if panel.traces]
    width = 2 if len(panels) == 4 else _COLUMNS
    return [panels[start : start + width] for start in range(0, len(panels), width)]


def _curve_charts(scene: Scene, outputs: Names, against: Names) -> list[Chart]:
    """Each output against its own slip, or against what the data sweeps if that is not."""
    pairs = [(name, against[0] if against else own_slip(name)) for name in outputs or _usual_outputs(scene)]
    if scene.tables and not against:
        offered = [(name, swept) for name, swept in pairs if any(t.offers([name], swept) for t in scene.tables)]
        others = [(name, t.swept[0]) for name, _ in pairs for t in scene.tables if t.swept and name in t.columns]
        pairs = (
            list((dict(pairs) | dict(others) | dict(offered)).items())
            if outputs
            else offered or [*dict(others).items()]
        )
    pinned = tuple(swept for _, swept in pairs)
    return [Chart(name, swept, _usual_family(name, swept), pinned) for name, swept in pairs]


def _usual_family(output: str, swept: str) -> str | None:
    if swept != "Fz":
        return "Fz"
    # At zero slip, a force against load is a flat line.
    return own_slip(output) if output in CURVE_OF else None


def _usual_outputs(scene: Scene) -> list[str]:
    offers = [set(table.columns) for table in scene.tables] or [set(tyre.outputs) for tyre in scene.tyres.values()]
    # A set without coefficients for combined slip has only the pure forces.
    names = [max((name, f"{name}0"), key=lambda each: sum(each in offer for offer in offers)) for name in _MAIN_OUTPUTS]
    present = [term.name for term in OUTPUTS if any(term.name in offer for offer in offers)]
    return [name for name in names if name in present] or present


def _both_slips(against: Names) -> tuple[str, str]:
    """The one that is swept, and the other."""
    if against and against[0] not in SLIPS:
        raise UsageError(f"Combined slip is drawn against kappa or alpha, not {against[0]}.")
    return ("alpha", "kappa") if "alpha" in against else ("kappa", "alpha")


def _combined_row() -> list[Chart]:
    side_force = Chart("Fy", "kappa", "alpha", pinned=tuple(INPUTS))
    return [side_force._replace(output="Fx"), side_force, side_force._replace(across="Fx")]


def _stiffness_charts(swept: str = "Fz", pinned: tuple[str, ...] = ()) -> list[Chart]:
    family = None if swept == "Fz" else "Fz"
    return [Chart(output, swept, family, pinned, slope_by=name) for output, name in STIFFNESSES]


def _axes_of(chart: Chart) -> tuple[str | None, ...]:
    return chart.swept, chart.family if chart.form == "surface" else None


def _check_names(scene: Scene, kind: str, outputs: Names, against: Names) -> None:
    for name in against:
        if name not in INPUTS:
            raise UsageError(
                f"A plot is drawn against an input, and {quoted(name)} is none. {suggestion(name, INPUTS)}"
            )
    if len(against) > (2 if kind == "surface" else 1) or len(set(against)) < len(against):
        raise UsageError("A curve is drawn against one input, and a surface against one or two different ones.")
    forces = [term.name for term in OUTPUTS]
    for name in outputs:
        if name in INPUTS or (name not in forces and not scene.tyres):
            raise UsageError(f"{quoted(name)} is not an output. {suggestion(name, forces)}")
        scene.scales.symbol(name)


def _asked(outputs: Names, against: Names) -> str:
    return (f" of {', '.join(outputs)}" if outputs else "") + (f" against {' and '.join(against)}" if against else "")


def _on_offer(scene: Scene) -> str:
    offers = [(label, tyre.outputs, f"takes {', '.join(tyre.inputs)}") for label, tyre in scene.tyres.items()]
    for table in scene.tables[:_NAMED]:
        outputs = tuple(name for name in table.columns if name not in INPUTS)
        offers.append((table.label, outputs, f"sweeps {', '.join(table.swept) or 'no input'}"))
    return " ".join(f"{label} has {', '.join(outputs)} and {inputs}." for label, outputs, inputs in offers)
