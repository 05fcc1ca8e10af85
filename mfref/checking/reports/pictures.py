"""The pictures of the HTML report: curves and an error map for each output, and what each finding mends."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from mfref.arrays import Points
from mfref.checking.comparison import Comparison
from mfref.checking.report import Report, Step
from mfref.models.common import CONDITIONS, SLIPS
from mfref.models.curves import own_slip
from mfref.plot.styles import SOURCE_COLOURS
from mfref.tyre.limits import shown
from mfref.units.text import example_unit, si_factor
from mfref.words import roughly

_MOST_POINTS = 4000
_COLOURS = SOURCE_COLOURS[:3]


def picture(report: Report, comparison: Comparison, row: int) -> str:
    """One output's picture, as a data URL."""
    output, inputs = report.outputs[row], comparison.evidence.inputs
    along, across = _axes_for(output.output, inputs)
    figure = Figure(figsize=(10.5, 3.7), layout="constrained")
    curves, errors = figure.subplots(1, 2)
    given = np.flatnonzero(comparison.given[row])
    worst_first = given[np.argsort(-comparison.error[row, given])]
    rows = np.union1d(worst_first[: _MOST_POINTS // 4], given[:: len(given) // _MOST_POINTS + 1])

    if sweep := report.sweeps.get(along):
        loads = sweep.get("Fz", np.zeros_like(sweep[along]))
        for load, colour in zip(np.unique(loads), _COLOURS, strict=False):
            x, label = (
                _scaled(along, sweep[along][loads == load]),
                f", {shown('Fz', float(f'{load:.3g}'))}" if load else "",
            )
            curves.plot(x, sweep[f"expected {output.output}"][loads == load], color=colour, label=f"reference{label}")
            curves.plot(
                x, sweep[output.output][loads == load], "o", color=colour, markersize=3.5, markerfacecolor="white"
            )
        curves.plot([], [], "o", color="0.3", markersize=3.5, markerfacecolor="white", label="candidate")
    else:
        x = _scaled(along, inputs[along][rows])
        curves.plot(x, comparison.expected[row, rows], ".", color=_COLOURS[0], markersize=4, label="reference")
        curves.plot(
            x, comparison.observed[row, rows], "o", color=_COLOURS[1], markersize=4, fillstyle="none", label="candidate"
        )
    curves.set(xlabel=_label(along), ylabel=f"{output.output} [{output.unit}]")
    curves.legend(fontsize="small")
    curves.grid(alpha=0.3)

    _error_map(errors, comparison, row, rows[np.argsort(comparison.error[row, rows])], along, across)
    return _as_url(figure)


def before_and_after(step: Step, unit: str) -> str:
    """The error without and with a finding, as a data URL."""
    figure = Figure(figsize=(10.5, 2.1), layout="constrained")
    along, _ = _axes_for(step.output, step.at)
    rows, least = slice(None, None, len(step.before) // _MOST_POINTS + 1), float(np.median(step.tolerance))
    sides = zip(figure.subplots(1, 2, sharey=True), (step.before, step.after), ("Before", "After"), strict=True)
    for (axes, error, title), colour in zip(sides, _COLOURS[1::-1], strict=True):
        axes.semilogy(_scaled(along, step.at[along][rows]), np.maximum(error[rows], least / 3), ".", color=colour, ms=3)
        axes.axhline(least, color="0.3", linestyle="--", linewidth=0.8)
        axes.set_title(f"{title}: at most {roughly(error.max())} {unit}", fontsize="medium", loc="left")
        axes.set(xlabel=_label(along))
        axes.grid(alpha=0.3)
    figure.axes[0].set(ylabel=f"error of {step.output} [{unit}]")
    return _as_url(figure, dpi=100)


def _axes_for(output: str, inputs: Points) -> tuple[str, str]:
    """The output's own slip if that varies, or a history's time, and another input."""
    varying = [name for name in (*SLIPS, *inputs) if name in inputs and np.ptp(inputs[name])] or list(inputs)
    own = own_slip(output)
    along = "time" if "time" in inputs else own if own in varying else varying[0]
    return along, next((name for name in varying if name != along), along)


def _as_url(figure: Figure, dpi: int = 130) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=dpi, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def _error_map(axes: Any, comparison: Comparison, row: int, rows: Any, along: str, across: str) -> None:
    x, y = (_scaled(name, comparison.evidence.inputs[name][rows]) for name in (along, across))
    error, lost = comparison.error[row, rows], comparison.not_finite[row, rows]
    least = float(np.median(comparison.strict[row]))
    most = max(float(np.max(error[~lost], initial=0.0)), 100 * least)
    dots = axes.scatter(
        x[~lost], y[~lost], c=np.maximum(error[~lost], least), s=12, cmap="viridis_r", norm=LogNorm(least, most)
    )
    if lost.any():
        axes.plot(x[lost], y[lost], "x", color="crimson", label="not finite")
        axes.legend(fontsize="small")
    axes.set(xlabel=_label(along), ylabel=_label(across))
    name = list(comparison.evidence.outputs)[row]
    axes.figure.colorbar(dots, label=f"error [{comparison.tyre.symbol(name).si}], from the tolerance up")


def _unit(name: str) -> str:
    return "1" if name == "mu" else example_unit(CONDITIONS[name].si)


def _scaled(name: str, values: Any) -> Any:
    return values / si_factor(_unit(name), CONDITIONS[name].si)


def _label(name: str) -> str:
    return f"{name} [{_unit(name)}]"
