"""Colours, dashes and markers, and the legends that explain them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.lines import Line2D

from mfref.plot.charts import Panel, Trace
from mfref.plot.scene import Scene

# Okabe and Ito's colours, and maps that grow lighter steadily, stay apart for colour-blind readers and in grey.
SOURCE_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_LOAD_MAP, _OTHER_MAP, _LIGHTEST = "viridis", "plasma", 0.8
_DASHES: Sequence[Any] = (
    "-",
    (0, (4, 2)),
    (0, (1, 1.3)),
    (0, (6, 1.5, 1, 1.5)),
    (0, (6, 1.5, 1, 1.5, 1, 1.5)),
    (0, (10, 3)),
)
_MARKERS = ("o", "s", "^", "D")
_TYRE_MARKERS = ("+", "x", "1", "2")
NEUTRAL, FAINT = "#333333", "#d4d4d4"
BEYOND, PALE = "outside the fitted range", 0.35
_LONGEST_LEGEND = 11

Style = dict[str, Any]


class Key(NamedTuple):
    """One part of a legend."""

    title: str
    entries: list[tuple[str, Line2D]]


class Styles:
    """For one row of panels. Colour shows the condition if there are several, and otherwise the tyre or table."""

    def __init__(self, scene: Scene, panels: Sequence[Panel], *, by_source: bool) -> None:
        self._scene, self._panels, self._by_source = scene, panels, by_source
        families = list(dict.fromkeys(name for panel in panels for name in panel.families))
        conditions = [trace.condition for panel in panels for trace in panel.traces]
        self._dashed: str | None = None
        if len(families) > 1 and len(scene.tyres) == 1 and not scene.tables:
            self._dashes = sorted({at[families[-1]] for at in conditions if families[-1] in at})
            self._dashed = families.pop() if len(self._dashes) <= len(_DASHES) else None
        self._coloured = families
        keys = {self._key(trace) for panel in panels for trace in panel.traces} - {None}
        ordered = sorted(filter(None, keys), key=lambda key: tuple(map(abs, key)) if families == ["Fz"] else key)
        shades = colormaps[_LOAD_MAP if families[:1] == ["Fz"] else _OTHER_MAP](np.linspace(0, _LIGHTEST, len(ordered)))
        self._colours = dict(zip(ordered, map(tuple, shades), strict=True))

    def _key(self, trace: Trace) -> tuple[float, ...] | None:
        if not self._coloured or any(name not in trace.condition for name in self._coloured):
            return None
        return tuple(trace.condition[name] for name in self._coloured)

    def of(self, trace: Trace) -> Style:
        style = source_style(self._scene, trace.source, coloured=self._by_source and not self._coloured)
        if key := self._key(trace):
            style["color"] = self._colours[key]
        if self._dashed and self._dashed in trace.condition:
            style["linestyle"] = _DASHES[self._dashes.index(trace.condition[self._dashed])]
        return style

    def keys(self) -> list[Key]:
        scales, keys = self._scene.scales, []
        if self._colours:
            about = "about " if any(panel.banded for panel in self._panels) else ""
            columns = zip(self._coloured, zip(*self._colours, strict=True), strict=True)
            texts = zip(*(self._texts(name, values) for name, values in columns), strict=True)
            entries = [
                (about + ", ".join(text), Line2D([], [], color=colour, linewidth=3))
                for text, colour in zip(texts, self._colours.values(), strict=True)
            ]
            # The colours are in order, so a sample explains them all.
            sample = np.unique(np.linspace(0, len(entries) - 1, _LONGEST_LEGEND).round().astype(int))
            keys.append(Key(",\n".join(scales[name].heading for name in self._coloured), [entries[i] for i in sample]))
        if self._dashed:
            dashes = zip(self._texts(self._dashed, self._dashes), _DASHES, strict=False)
            entries = [(text, Line2D([], [], color=NEUTRAL, linestyle=dash)) for text, dash in dashes]
            keys.append(Key(scales[self._dashed].heading, entries))
        if keys and any(trace.mark == "background" for panel in self._panels for trace in panel.traces):
            keys[0].entries.append(("other rows", Line2D([], [], color=FAINT, linewidth=3)))
        return keys

    def _texts(self, name: str, values: Sequence[float]) -> list[str]:
        distinct = sorted(set(values))
        texts = dict(zip(distinct, self._scene.scales[name].distinct(distinct), strict=True))
        return [texts[value] for value in values]


def source_style(scene: Scene, label: str, *, coloured: bool) -> Style:
    """A tyre has its own dashes and a table its own marker, unless there are too many tables to tell apart."""
    tyres, tables = list(scene.tyres), [table.label for table in scene.tables]
    if label in tyres:
        index = tyres.index(label)
        style = {"linestyle": _DASHES[index % len(_DASHES)], "marker": _TYRE_MARKERS[index % len(_TYRE_MARKERS)]}
    else:
        own = tables.index(label) if len(tables) <= len(_MARKERS) else 0
        index, style = len(tyres) + own, {"linestyle": "-", "marker": _MARKERS[own]}
    return style | {"color": SOURCE_COLOURS[index % len(SOURCE_COLOURS)] if coloured else NEUTRAL}


def source_key(scene: Scene, traces: Sequence[Trace], *, coloured: bool) -> Key:
    entries = []
    for label in scene.tyres:
        if marks := {trace.mark for trace in traces if trace.source == label}:
            style = source_style(scene, label, coloured=coloured)
            style["marker" if "line" in marks else "linestyle"] = ""
            entries.append((label, Line2D([], [], **style)))
    tables = [table.label for table in scene.tables if any(trace.source == table.label for trace in traces)]
    for label in tables if len(scene.tables) <= len(_MARKERS) else tables[:1]:
        handle = Line2D([], [], markersize=4, **source_style(scene, label, coloured=coloured))
        handle.set_linestyle("")
        entries.append((label if len(scene.tables) <= len(_MARKERS) else f"{len(scene.tables)} tables", handle))
    if any(trace.beyond is not None for trace in traces):
        entries.append((BEYOND, Line2D([], [], color=NEUTRAL, alpha=PALE, linewidth=1.6)))
    return Key("", entries)
