"""The functions that return figures."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from matplotlib.figure import Figure

from mfref.plot.cautions import each_once
from mfref.plot.charts import Values
from mfref.plot.kinds import arrange
from mfref.plot.scene import Subject, admitted, gather
from mfref.plot.sheet import lay_out

_LISTS = ("outputs", "against", "variant", "compare", "labels", "show_in")
_OPTIONS = (*_LISTS, "axes", "side", "units", "carpet", "wheel", "title")


def overview(*subjects: Subject, **options: Any) -> Figure:
    """One sheet of whatever is given: any mix of tyres (as for `mfref.load`) and tables.

    Every function here takes these options:

    Fz, kappa, alpha, gamma, mu, Vx, p, phit: quantities. Several values give a curve each, or the ends of an axis.
        They pick rows of a table, and one value stands in for a column that it lacks.
    outputs: the forces, moments or other named terms to draw.
    against: the input to sweep; for a surface, one or two.
    variant, axes, side: as for `mfref.load`.
    compare: further variants to draw over each tyre. "book+star" is two at once.
    units, carpet, wheel: the units of columns that state none, what a carpet holds, and which CarSim tyre.
    show_in: units to use in place of the usual ones, such as ["lbf", "psi"].
    title, labels: the heading, and names for the tyres and then the tables.
    """
    return _figure("overview", subjects, options)


def curves(*subjects: Subject, **options: Any) -> Figure:
    """Fx against slip ratio, and Fy and Mz against slip angle, at several loads. Options are as for `overview`."""
    return _figure("curves", subjects, options)


def combined(*subjects: Subject, **options: Any) -> Figure:
    """Fx and Fy against slip ratio at several slip angles. Options are as for `overview`."""
    return _figure("combined", subjects, options)


def ellipse(*subjects: Subject, **options: Any) -> Figure:
    """Fy against Fx at several slip angles. Options are as for `overview`."""
    return _figure("ellipse", subjects, options)


def surface(*subjects: Subject, **options: Any) -> Figure:
    """Surfaces over slip and load, or over the two inputs of `against`. Options are as for `overview`."""
    return _figure("surface", subjects, options)


def stiffness(*subjects: Subject, **options: Any) -> Figure:
    """Slip, cornering, aligning and camber stiffness against load. Options are as for `overview`."""
    return _figure("stiffness", subjects, options)


def residuals(*subjects: Subject, **options: Any) -> Figure:
    """Data with each tyre's curves, and below them what is left over. Options are as for `overview`."""
    return _figure("residuals", subjects, options)


def draw(
    kind: str,
    subjects: Iterable[Subject],
    given: Mapping[str, Values],
    *,
    outputs: Iterable[str] = (),
    against: Iterable[str] = (),
    title: str | None = None,
    **options: Any,
) -> tuple[Figure, list[str]]:
    """A figure from inputs that have already passed a unit gate, with the table reader's notes."""
    with each_once(callers=4):
        warnings.filterwarnings("ignore", "Glyph ")  # saving or showing the figure says so
        scene = gather(list(subjects), given, **options)
        figure = lay_out(scene, arrange(scene, kind, list(dict.fromkeys(outputs)), list(against)), title)
    return figure, list(scene.notes)


def _figure(kind: str, subjects: Iterable[Subject], keywords: Mapping[str, Any]) -> Figure:
    options = {name: value for name, value in keywords.items() if name in _OPTIONS and value is not None}
    options |= {name: [value] for name, value in options.items() if name in _LISTS and isinstance(value, str)}
    given = admitted({name: value for name, value in keywords.items() if name not in _OPTIONS}, _OPTIONS)
    return draw(kind, subjects, given, **options)[0]
