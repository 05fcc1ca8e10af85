"""A run against time: a strip for each column, to see what the rig did and which rows to choose."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.ticker import MaxNLocator

from mfref.arrays import Array, Mask
from mfref.errors import UsageError
from mfref.formats.tables import COLUMNS, Source, Table
from mfref.formats.tables.headings import DEGREES
from mfref.formats.tables.names import canonical, key
from mfref.measured import Reader, in_axes
from mfref.measured.conditions import numeric_channels
from mfref.models.common import CONDITIONS
from mfref.plot.drawing import LABEL_SIZE, SMALL_SIZE
from mfref.plot.labels import Scales
from mfref.plot.lettering import fitted, literal
from mfref.plot.scene import is_tyre
from mfref.plot.sheet import AXES_NAMES, Sheet
from mfref.plot.styles import NEUTRAL, SOURCE_COLOURS
from mfref.tyre.simulation import TIME
from mfref.units.gate import Quantity, Typed, in_si, unit_text
from mfref.units.text import si_factor, si_unit
from mfref.words import quoted, suggestion

_MOST_TABLES, _MOST_STRIPS = 3, 30
_STRIP_HEIGHT = 0.85
_GREY = "#b8b8b8"
# A step in time of this many usual ones is a pause in the recording, and no line is drawn across it.
_PAUSE = 20

Strips = dict[str, dict[str, Array]]
"""By the label of a strip's axis, its lines by name."""


def against_time(
    sources: Sequence[Source],
    *,
    outputs: Sequence[str] = (),
    axes: str | None = None,
    units: Mapping[str, str] | None = None,
    carpet: str | None = None,
    wheel: str | None = None,
    where: str | Sequence[str] | None = None,
    show_in: Sequence[str] = (),
    title: str | None = None,
    labels: Sequence[str] = (),
) -> Sheet:
    if not 0 < len(sources) <= _MOST_TABLES or any(map(is_tyre, sources)):
        raise UsageError(f"A picture of a run takes 1 to {_MOST_TABLES} tables, and no tyre.")
    tables = Reader(units, None, carpet, wheel).tables(sources)
    reader = Reader(where=where, axes=axes)
    varying = [name for name in COLUMNS if any(len(np.unique(table.columns.get(name, []))) > 1 for table in tables)]
    strips = [_strips(table, axes or "iso", outputs, varying, Scales([], show_in)) for table in tables]
    names = list(dict.fromkeys(name for each in strips for name in each))
    if not 0 < len(names) <= _MOST_STRIPS:
        raise UsageError(f"{len(names)} columns vary, and a picture takes 1 to {_MOST_STRIPS}. Choose with --outputs.")
    width = 4 + 5.5 * len(tables)
    figure = Sheet(figsize=(width, 1.2 + _STRIP_HEIGHT * len(names)), facecolor="white", layout="constrained")
    FigureCanvasAgg(figure)
    grid = figure.subplots(len(names), len(tables), sharex="col", squeeze=False)
    for index, (table, own, chosen) in enumerate(zip(tables, strips, reader.chosen(tables), strict=True)):
        time = table.channel("time")
        if time and (numbers := time.read()).dtype.kind == "f":
            x, across = numbers.astype(float), f"Time [{time.unit}]" if time.unit else "Time"
        else:
            x, across = np.arange(1.0, len(table) + 1), "Row"
        for strip, name in zip(grid[:, index], names, strict=True):
            _draw(strip, x, own.get(name, {}), chosen)
            strip.set_ylabel(
                fitted(name, 0.9, SMALL_SIZE) * (index == 0), rotation=0, ha="right", va="center", **literal(SMALL_SIZE)
            )
        caption = labels[index] if index < len(labels) else table.name
        caption += f": {chosen.sum():,} of {len(table):,} rows chosen, the rest grey" * bool(reader.criteria)
        grid[0, index].set_title(fitted(caption, 6, SMALL_SIZE), loc="left", color=NEUTRAL, **literal(SMALL_SIZE))
        grid[-1, index].set_xlabel(fitted(across, 5, LABEL_SIZE), **literal(LABEL_SIZE))
    if title is None:
        signs = AXES_NAMES[(axes or "iso") if axes or all(table.axes for table in tables) else None]
        title = ", ".join([f"The run{'s' * (len(tables) > 1)}", *map(str, reader.criteria), signs])
    figure.suptitle(fitted(title, width, 12), x=0.01, ha="left", **literal(12))
    return figure


def simulation(results: Mapping[str, object], *, title: str = "") -> Sheet:
    """What `tyre.simulate` gave, with a strip for each quantity. The mapping may hold the inputs too."""
    if TIME not in results or not 1 < len(results) <= _MOST_STRIPS:
        raise UsageError(f"A picture of a simulation takes the times t, and 1 to {_MOST_STRIPS - 1} other quantities.")
    time, strips = np.asarray(in_si(results[TIME], "s")), {}
    for name in (name for name in results if name != TIME):
        given = results[name]
        si = given.si if isinstance(given, Typed) else si_unit(unit_text(cast(Quantity, given)) or "1")
        unit = CONDITIONS[name].unit if name in CONDITIONS else "deg" if si == "rad" else si
        strips[f"{name} [{unit.replace('*', '·')}]"] = np.broadcast_to(in_si(given, si), time.shape) / si_factor(
            unit, si
        )
    figure = Sheet(figsize=(9.5, 1.2 + _STRIP_HEIGHT * len(strips)), facecolor="white", layout="constrained")
    FigureCanvasAgg(figure)
    grid = figure.subplots(len(strips), sharex=True, squeeze=False)[:, 0]
    for strip, (label, values) in zip(grid, strips.items(), strict=True):
        strip.plot(time, values, color=SOURCE_COLOURS[0], linewidth=1.0)
        strip.set_ylabel(label, rotation=0, ha="right", va="center", **literal(SMALL_SIZE))
        _tidy(strip)
    grid[-1].set_xlabel("Time [s]", **literal(LABEL_SIZE))
    figure.align_ylabels()
    figure.suptitle(fitted(title, 9.5, 12), x=0.01, ha="left", **literal(12))
    return figure


def _strips(table: Table, axes: str, wanted: Sequence[str], varying: Sequence[str], scales: Scales) -> Strips:
    """By default the inputs and forces that vary, and the temperatures together."""
    columns = in_axes(table, axes)
    names = [canonical(name) or name for name in wanted] or [name for name in varying if name in columns]
    channels = {each.label: each for each in numeric_channels(table)}
    if not wanted:
        names += [label for label, each in channels.items() if key(each.unit or "") in DEGREES]
    strips: Strips = {}
    for name in names:
        if name in columns:
            strips[scales[name].short_label] = {name: columns[name] / scales[name].si_factor}
        elif (channel := table.channel(name)) and channel.label in channels:
            unit = f" [{channel.unit}]" if channel.unit else ""
            heading = "Temperature" if key(channel.unit or "") in DEGREES else channel.label
            strips.setdefault(heading + unit, {})[channel.label] = channel.read().astype(float)
        else:
            raise UsageError(
                f"{table.name} has no numbers named {quoted(name)}. {suggestion(name, [*columns, *channels])}"
            )
    return strips


def _draw(strip: Axes, x: Array, lines: Mapping[str, Array], chosen: Mask) -> None:
    steps = np.abs(np.diff(x, prepend=x[0]))
    pauses = np.flatnonzero(steps > _PAUSE * (np.median(steps) or np.inf))
    along, look = np.insert(x, pauses, np.nan), {"linewidth": 0.7, "rasterized": True}
    for index, (name, values) in enumerate(lines.items()):
        if not chosen.all():
            strip.plot(along, np.insert(values, pauses, np.nan), color=_GREY, zorder=1.8, **look)  # type: ignore[arg-type]
        colour = SOURCE_COLOURS[index % len(SOURCE_COLOURS)]
        strip.plot(along, np.insert(np.where(chosen, values, np.nan), pauses, np.nan), color=colour, label=name, **look)  # type: ignore[arg-type]
    if len(lines) > 1:
        handles = [line for line in strip.lines if line.get_color() != _GREY]
        legend = strip.legend(
            handles,
            ["-"] * len(lines),
            loc="center left",
            bbox_to_anchor=(1, 0.5),
            frameon=False,
            labelspacing=0.15,
            handlelength=1,
        )
        for text, name in zip(legend.get_texts(), lines, strict=True):
            text.set(text=fitted(name, 2, 7), **literal(7))
    _tidy(strip)


def _tidy(strip: Axes) -> None:
    strip.grid(color="#e6e6e6", linewidth=0.7)
    strip.set_axisbelow(True)
    strip.spines[["top", "right"]].set_visible(False)
    strip.tick_params(labelsize=SMALL_SIZE)
    strip.ticklabel_format(useOffset=False)
    strip.yaxis.set_major_locator(MaxNLocator(3))
