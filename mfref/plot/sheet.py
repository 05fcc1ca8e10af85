"""Panels, legends and a heading, laid out on a figure.

Places are worked out in inches. Legends stand outside the axes, where they can hide nothing.
"""

import io
from collections.abc import Sequence

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from mfref.plot.charts import Panel
from mfref.plot.drawing import LABEL_SIZE, SMALL_SIZE, draw_flat, draw_surface
from mfref.plot.lettering import fitted, literal
from mfref.plot.scene import Scene
from mfref.plot.styles import BEYOND, Key, Styles, source_key

_PANEL_SIZES = {1: (5.6, 3.9), 2: (4.0, 3.0)}
_SMALL_PANEL = (3.1, 2.35)
_SURFACE, _SURFACE_GAP = (3.7, 3.7), 1.5
_RESIDUAL_SHARE = 0.6
_LEFT, _BELOW, _ABOVE, _MARGIN = 0.95, 0.55, 0.2, 0.15
_TITLE_SIZE, _LINE_SPACING = 12, 1.25
AXES_NAMES = {"iso": "ISO axes", "sae": "SAE axes", "adapted-sae": "adapted SAE axes", None: "signs as written"}


class Sheet(Figure):
    """A figure that a notebook shows although pyplot has never seen it."""

    notes: Sequence[str] = ()
    """What the reader of tables ignored or changed."""

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


def lay_out(scene: Scene, grid: Sequence[Sequence[Panel]], title: str | None) -> Sheet:
    figure = Sheet(facecolor="white")
    figure.notes = scene.notes
    figure.set_layout_engine("none")
    FigureCanvasAgg(figure)
    columns, solid = max(map(len, grid)), grid[0][0].chart.form == "surface"
    width, height = _SURFACE if solid else _PANEL_SIZES.get(columns, _SMALL_PANEL)
    traces = [trace for row in grid for panel in row for trace in panel.traces]
    plain = not any(trace.condition for trace in traces)
    styles = [Styles(scene, row, by_source=plain or len(scene.tyres) + len(scene.tables) == 1) for row in grid]
    legends = [[] if solid else [_legend(figure, key) for key in each.keys()] for each in styles]  # noqa: SIM118
    pitch = width + (_SURFACE_GAP if solid else _LEFT)
    edge = columns * pitch + _MARGIN
    beside = max((_size(legend)[0] for row in legends for legend in row), default=0.0)
    full_width = edge + beside + _MARGIN

    # From here on, depths are measured down from the top.
    anchors: list[tuple[Legend, float, float]] = []
    sources = source_key(scene, traces, coloured=plain)
    heading = _heading(figure, scene, sources, title, full_width - 2 * _MARGIN)
    depth = _MARGIN + _text_height(heading)
    if len(sources.entries) > 1 and not solid:
        anchors.append((_wide_legend(figure, sources, full_width - 2 * _MARGIN), _MARGIN, depth + 0.05))
        depth += _size(anchors[0][0])[1] + 0.05
    boxes = []
    for row, row_styles, row_legends in zip(grid, styles, legends, strict=True):
        tall = height * (_RESIDUAL_SHARE if row[0].chart.form == "residuals" else 1)
        row_axes = [figure.add_axes((0, 0, 1, 1), projection="3d" if solid else None) for _ in row]
        for axes, panel in zip(row_axes, row, strict=True):
            if solid:
                draw_surface(axes, scene, panel, width)
            else:
                draw_flat(axes, scene, panel, row_styles, width + 0.3)
        captions = [axes.get_title("center" if solid else "left") for axes in row_axes]
        depth += _ABOVE + max(len(text.splitlines()) for text in captions) * SMALL_SIZE * _LINE_SPACING / 72
        for index, axes in enumerate(row_axes):
            boxes.append((axes, index * pitch + (_SURFACE_GAP / 2 if solid else _LEFT), depth, tall))
        bottom = depth
        for legend in row_legends:
            anchors.append((legend, len(row) * pitch + _MARGIN, bottom))
            bottom += _size(legend)[1] + 0.1
        depth = max(depth + tall + (0.3 if solid else _BELOW), bottom)

    full_height = depth + _MARGIN / 2
    figure.set_size_inches(full_width, full_height)
    heading.set_position((_MARGIN / full_width, 1 - _MARGIN / full_height))
    for axes, left, top, tall in boxes:
        axes.set_position((left / full_width, 1 - (top + tall) / full_height, width / full_width, tall / full_height))
    for legend, left, top in anchors:
        legend.set_bbox_to_anchor((left / full_width, 1 - top / full_height))
    return figure


def _heading(figure: Figure, scene: Scene, sources: Key, title: str | None, width: float) -> Text:
    if title is None:
        title = f"{_subjects(scene, sources)}, {AXES_NAMES[scene.axes]}"
    if scene.common:
        held = (
            f"{scene.scales[name].letter} = {scene.scales[name].value(value)}" for name, value in scene.common.items()
        )
        title = f"{title}, all at {' and '.join(held)}".lstrip(", ")
    return figure.suptitle(fitted(title, width, _TITLE_SIZE), ha="left", va="top", **literal(_TITLE_SIZE))


def _subjects(scene: Scene, sources: Key) -> str:
    """Briefly, where a legend lists them anyway."""
    if len(named := [label for label, _ in sources.entries if label != BEYOND]) == 1:
        (label,) = named
        return f"{label}: {scene.tyres[label].version.title}" if label in scene.tyres else label
    tyres = list(dict.fromkeys(tyre.name for tyre in scene.tyres.values()))
    tables = [table.label for table in scene.tables]
    groups = (("tyres", tyres), ("tables", tables))
    return " with ".join(
        " and ".join(each) if len(each) < 3 else f"{len(each)} {what}" for what, each in groups if each
    )


def _legend(figure: Figure, key: Key, columns: int = 1) -> Legend:
    handles = [handle for _, handle in key.entries]
    look = {"frameon": False, "borderaxespad": 0, "borderpad": 0, "handlelength": 2.4, "labelspacing": 0.35}
    # The texts are set afterwards, since matplotlib hides a label that starts with an underscore.
    legend = figure.legend(handles, ["-"] * len(handles), loc="upper left", ncols=columns, alignment="left", **look)
    for text, (label, _) in zip(legend.get_texts(), key.entries, strict=True):
        text.set(text=fitted(label, 5, SMALL_SIZE), **literal(SMALL_SIZE))
    legend.set_title(key.title)
    legend.get_title().set(**literal(LABEL_SIZE))
    return legend


def _wide_legend(figure: Figure, key: Key, width: float) -> Legend:
    """In as many columns as fit."""
    for columns in range(min(len(key.entries), 6), 1, -1):
        legend = _legend(figure, key, columns)
        if _size(legend)[0] <= width:
            return legend
        legend.remove()
    return _legend(figure, key)


def _size(artist: Legend | Text) -> tuple[float, float]:
    box = artist.get_window_extent()
    assert artist.figure is not None
    return box.width / artist.figure.dpi, box.height / artist.figure.dpi


def _text_height(text: Text) -> float:
    return _size(text)[1] if text.get_text() else 0.0
