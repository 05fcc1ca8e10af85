"""One panel on one pair of axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from mfref.arrays import Array
from mfref.models.common import INPUTS
from mfref.plot.charts import Panel, Trace
from mfref.plot.labels import Scale
from mfref.plot.lettering import fitted, literal
from mfref.plot.scene import Scene
from mfref.plot.styles import BEYOND, FAINT, NEUTRAL, PALE, Style, Styles

_CROWD = 1200
"""More points than this in a panel are drawn as a faint cloud, and as pixels even in SVG and PDF."""
_CELLS = 500
_ROUND = [1, 2, 2.5, 5, 10]
_SURFACE_COLUMNS = 41
LABEL_SIZE, SMALL_SIZE = 9.5, 8.5


def draw_flat(axes: Axes, scene: Scene, panel: Panel, styles: Styles, width: float) -> None:
    chart = panel.chart
    across, up = scene.scales[chart.terms[0]], scene.scales.of(chart.output, chart.slope_by)
    dots = [trace for trace in panel.traces if trace.mark != "line"]
    count = sum(len(trace.x) for trace in dots)
    for trace in panel.traces:
        x, y = (trace.x, trace.y) if trace.mark in ("line", "joined points") else _thinned(trace)
        style = styles.of(trace)
        if chart.form == "residuals":
            style["marker"] = "o"
        style |= _marks(trace, style["marker"], count)
        x, y = x / across.si_factor, y / up.si_factor
        axes.plot(x, y, label=_name(scene, trace), visible=trace.beyond is None, **style)
        if trace.beyond is not None:
            touching = np.convolve(trace.beyond, np.ones(3), "same") > 0
            pale: Style = {"alpha": PALE, "path_effects": []}
            axes.plot(x, np.where(touching, y, np.nan), **style | pale)
            axes.plot(x, np.where(trace.beyond, np.nan, y), **style)
    if chart.form == "residuals":
        axes.axhline(0, color=NEUTRAL, linewidth=0.8, zorder=3)
    if chart.across and across.unit == up.unit:
        axes.set_aspect("equal", adjustable="datalim")
    vertical = f"{up.letter}, data − tyre [{up.unit}]" if chart.form == "residuals" else up.label
    axes.set_xlabel(across.label, **literal(LABEL_SIZE))
    axes.set_ylabel(fitted(vertical, 3.1, LABEL_SIZE), **literal(LABEL_SIZE))
    axes.set_title(caption(scene, panel, width), loc="left", color=NEUTRAL, y=1.0, **literal(SMALL_SIZE))
    axes.grid(color="#e6e6e6", linewidth=0.7)
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=SMALL_SIZE)
    axes.ticklabel_format(useOffset=False)
    axes.xaxis.set_major_locator(MaxNLocator(7, steps=_ROUND))
    axes.yaxis.set_major_locator(MaxNLocator(5 if chart.form == "residuals" else 8, steps=_ROUND))


def draw_surface(axes: Any, scene: Scene, panel: Panel, width: float) -> None:
    """The tyre's surface with the data as points, or the data's own if there is no tyre."""
    chart = panel.chart
    assert chart.family is not None
    scales = [scene.scales[name] for name in (chart.swept, chart.family, chart.output)]
    curves = [trace for trace in panel.traces if trace.source in scene.tyres]
    dots = [trace for trace in panel.traces if trace.source not in scene.tyres] if curves else []
    mesh = _mesh(curves or panel.traces, chart.family)
    x, y, z = (values / scale.si_factor for values, scale in zip(mesh, scales, strict=True))
    look: Style = {"cmap": "viridis", "edgecolor": (0, 0, 0, 0.25), "linewidth": 0.2, "alpha": 0.75 if dots else None}
    rows = sorted(curves, key=lambda trace: trace.condition[chart.family or ""])
    if is_beyond := any(trace.beyond is not None for trace in rows):
        beyond = np.array(
            [
                np.zeros(len(x[0]), bool) if trace.beyond is None else np.interp(mesh[0][0], trace.x, trace.beyond) > 0
                for trace in rows
            ]
        )
        beyond[:-1] |= beyond[1:]  # a facet takes the colour of its first corner
        beyond[:, :-1] |= beyond[:, 1:]
        colours = colormaps["viridis"](Normalize(np.nanmin(z), np.nanmax(z))(z))
        colours[beyond] = 1 - PALE * (1 - colours[beyond])
        look |= {"cmap": None, "facecolors": colours, "shade": False}
    axes.plot_surface(x, y, z, rcount=100, ccount=100, **look).set_edgecolor(look["edgecolor"])
    for trace in dots:
        along, up = _thinned(trace)
        point = (along, np.full(len(along), trace.condition[chart.family]), up)
        size = 2 if sum(len(each.x) for each in dots) < _CROWD else 0.7
        shown = (values / scale.si_factor for values, scale in zip(point, scales, strict=True))
        axes.plot(*shown, "o", color="#D55E00", markersize=size, markeredgewidth=0, zorder=5, rasterized=size < 1)
    for axis, scale in zip((axes.xaxis, axes.yaxis, axes.zaxis), scales, strict=True):
        axis.set_label_text(scale.short_label if axis is axes.zaxis else scale.label, **literal(LABEL_SIZE))
        axis.set_major_locator(MaxNLocator(5, steps=_ROUND))
        axis.set_pane_color((1, 1, 1, 0))
    axes.tick_params(labelsize=SMALL_SIZE, pad=1)
    axes.zaxis.set_tick_params(pad=5)
    axes.zaxis.labelpad = 10
    axes.zaxis.set_rotate_label(False)
    axes.zaxis.label.set_rotation(90)
    axes.view_init(elev=24, azim=_azimuth(x, y, z))
    names = [trace.source for trace in curves[:1] if len(scene.tyres) > 1]
    title = caption(scene, panel, width, [": ".join([*names, scales[2].heading]), *[f"pale: {BEYOND}"] * is_beyond])
    axes.set_title(title, color=NEUTRAL, y=1.0, **literal(SMALL_SIZE))


def _azimuth(x: Array, y: Array, z: Array) -> float:
    """Look from the low corner, so that the surface does not hide itself."""
    known = np.isfinite(z)
    x_rises, y_rises = (
        np.cov(each[known], z[known])[0, 1] > -0.2 * each[known].std() * z[known].std() for each in (x, y)
    )
    return (-1 if y_rises else 1) * (125 if x_rises else 55)


def caption(scene: Scene, panel: Panel, width: float, lead: Sequence[str] = ()) -> str:
    """What the panel holds fixed, and how much of the data it shows."""
    shown, total = panel.rows or (0, 0)
    if panel.errors:
        ((label, error),) = panel.errors.items()
        whose = f"{label}: " if len(scene.tyres) > 1 else ""
        text = f"{whose}RMSE {scene.scales[panel.chart.output].value(error)} over all {total:,} rows"
        return fitted(text, width, SMALL_SIZE)
    # An input at zero goes without saying, unless the data also has it elsewhere.
    held = [
        name
        for name in INPUTS
        if name in panel.held and (panel.held[name] != 0 or shown < total or name == panel.named)
    ]
    parts = [*lead, ", ".join(_stated(scene.scales[name], panel.held[name]) for name in held)]
    if shown < total:
        parts.append(f"{shown:,} of {total:,} rows".replace(" ", "\N{NO-BREAK SPACE}"))
    return fitted("; ".join(filter(None, parts)), width, SMALL_SIZE)


def _stated(scale: Scale, value: float | None) -> str:
    text = f"any {scale.letter}" if value is None else f"{scale.letter} = {scale.value(value)}"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _name(scene: Scene, trace: Trace) -> str:
    """For those who go on to work with the figure."""
    conditions = (_stated(scene.scales[name], value) for name, value in trace.condition.items())
    return ", ".join([trace.source, *conditions]).replace("\N{NO-BREAK SPACE}", " ")


def _marks(trace: Trace, marker: str, count: int) -> Style:
    if trace.mark == "line":
        halo = [withStroke(linewidth=2.2, foreground="white")] if count > _CROWD else []
        return {"marker": "", "linewidth": 1.2 if count else 1.6, "zorder": 4, "path_effects": halo}
    style: Style = {"rasterized": count > _CROWD, "markeredgewidth": 0 if marker in "os^D" else 0.7}
    if trace.mark == "joined points":
        return style | {"linewidth": 1.1, "markersize": 3, "markevery": max(1, len(trace.x) // 60)}
    if count > _CROWD:
        style |= {"markersize": 1.8, "alpha": 0.45}
    else:
        style |= {"markersize": 3.6 if count < _CROWD / 4 else 2.8, "alpha": 0.8}
    if trace.mark == "background":
        style |= {"color": FAINT, "alpha": None, "zorder": 1.8}
    return style | {"linestyle": ""}


def _thinned(trace: Trace) -> tuple[Array, Array]:
    """One point for each pixel or so. Unlike every n-th row, this keeps the outliers."""
    if len(trace.x) <= _CROWD:
        return trace.x, trace.y
    column, row = (
        ((each - each.min()) / (np.ptp(each) or 1) * (_CELLS - 1)).astype(int) for each in (trace.x, trace.y)
    )
    occupant = np.full((_CELLS, _CELLS), -1)
    occupant[column, row] = np.arange(len(trace.x))
    kept = occupant[occupant >= 0]
    return trace.x[kept], trace.y[kept]


def _mesh(traces: Sequence[Trace], family: str) -> tuple[Array, Array, Array]:
    """A grid through the traces, with a row for each level. Noisy rows are averaged in bins."""
    levels = sorted({trace.condition[family] for trace in traces})
    columns = np.unique(np.concatenate([trace.x for trace in traces]))
    if binned := len(columns) > 3 * _SURFACE_COLUMNS:
        columns = np.linspace(columns[0], columns[-1], _SURFACE_COLUMNS)
    heights = []
    for level in levels:
        x, y = np.hstack([(trace.x, trace.y) for trace in traces if trace.condition[family] == level])
        bins = np.searchsorted((columns[1:] + columns[:-1]) / 2, x)
        counts = np.bincount(bins)
        x, y = (np.bincount(bins, each)[counts > 0] / counts[counts > 0] for each in (x, y))
        slack = (columns[1] - columns[0]) * (0.5 if binned else 1e-6)
        reached = (columns >= x[0] - slack) & (columns <= x[-1] + slack)
        heights.append(np.where(reached, np.interp(columns, x, y), np.nan))
    along, back = np.meshgrid(columns, levels)
    return along, back, np.array(heights)
