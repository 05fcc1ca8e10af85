"""The functions that return figures, and the one that saves them."""

import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text

from mfref.errors import FileError, MfrefWarning, RangeWarning, UsageError
from mfref.formats.files import PathLike, replacing
from mfref.formats.tables import Source
from mfref.plot.history import against_time
from mfref.plot.kinds import arrange
from mfref.plot.lettering import is_printable
from mfref.plot.scene import Subject, admitted, gather
from mfref.plot.sheet import Sheet, lay_out
from mfref.words import quoted

_LISTS = ("outputs", "against", "variant", "compare", "labels", "show_in")
_OPTIONS = (*_LISTS, "axes", "side", "units", "carpet", "wheel", "where", "title")
# Without a date or random ids, the same picture makes the same file.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_PIXELS = 100_000_000
_LEAST_DPI = 20


def overview(*subjects: Subject, **options: Any) -> Sheet:
    """One sheet of whatever is given: any mix of tyres (as for `mfref.load`) and tables.

    Every function here takes these options:

    Fz, kappa, alpha, gamma, mu, Vx, p, phit: quantities. Several values give a curve each, or the ends of an axis.
        They pick rows of a table, and one value stands in for a column that it lacks.
    outputs: the forces, moments or other named terms to draw.
    against: the input to sweep; for a surface, one or two.
    variant, axes, side: as for `mfref.load`.
    compare: further variants to draw over each tyre. "book+star" is two at once.
    units, carpet, wheel: the units of columns that state none, what a carpet holds, and which CarSim tyre.
    where: tests that a row of a table must pass, such as ["time>60s", "p=83kPa"].
    show_in: units to use in place of the usual ones, such as ["lbf", "psi"].
    title, labels: the heading, and names for the tyres and then the tables.
    """
    return _figure("overview", subjects, options)


def curves(*subjects: Subject, **options: Any) -> Sheet:
    """Fx against slip ratio, and Fy and Mz against slip angle, at several loads. Options are as for `overview`."""
    return _figure("curves", subjects, options)


def combined(*subjects: Subject, **options: Any) -> Sheet:
    """Fx and Fy against slip ratio at several slip angles. Options are as for `overview`."""
    return _figure("combined", subjects, options)


def ellipse(*subjects: Subject, **options: Any) -> Sheet:
    """Fy against Fx at several slip angles. Options are as for `overview`."""
    return _figure("ellipse", subjects, options)


def surface(*subjects: Subject, **options: Any) -> Sheet:
    """Surfaces over slip and load, or over the two inputs of `against`. Options are as for `overview`."""
    return _figure("surface", subjects, options)


def stiffness(*subjects: Subject, **options: Any) -> Sheet:
    """Slip, cornering, aligning and camber stiffness against load. Options are as for `overview`."""
    return _figure("stiffness", subjects, options)


def residuals(*subjects: Subject, **options: Any) -> Sheet:
    """Data with each tyre's curves, and below them what is left over. Options are as for `overview`."""
    return _figure("residuals", subjects, options)


def run(*tables: Source, **options: Any) -> Sheet:
    """Each table's columns against time. `outputs` may name any columns, and rows that fail `where` are grey."""
    known = ("outputs", "axes", "units", "carpet", "wheel", "where", "show_in", "title", "labels")
    options = {
        name: value for name, value in options.items() if value is not None and (name in known or not _is_empty(value))
    }
    if unknown := [name for name in options if name not in known]:
        raise UsageError(f"A picture of a run takes no {quoted(unknown[0])}. To pick rows, use --where.")
    options |= {name: [value] for name, value in options.items() if name in _LISTS and isinstance(value, str)}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph ")
        return against_time(tables, **options)


def _is_empty(value: object) -> bool:
    return isinstance(value, list | tuple) and not value


def format_of(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in _METADATA:
        raise FileError(f"Cannot write {path}: a picture is saved as .png, .svg or .pdf.")
    return suffix


def save(figure: Figure, path: PathLike, *, dpi: float = 150) -> None:
    """Write PNG, SVG or PDF, as the name says. If that fails, any old file stays whole."""
    suffix = format_of(path)
    most = (_MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5
    if not _LEAST_DPI <= dpi <= most:
        raise UsageError(f"Cannot draw at {dpi:g} dpi. For this picture, choose from {_LEAST_DPI} to {int(most)}.")
    with replacing(path) as file, rc_context({"svg.hashsalt": "mfref"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph ")
        figure.savefig(file, format=suffix, dpi=dpi, metadata=_METADATA[suffix])
    if not is_printable("".join(text.get_text() for text in figure.findobj(Text))):
        message = "No installed font has every letter of a name. Give another name with --title or --label."
        warnings.warn(message, MfrefWarning, stacklevel=2)


def _figure(kind: str, subjects: Iterable[Subject], keywords: Mapping[str, Any]) -> Sheet:
    options = {name: value for name, value in keywords.items() if name in _OPTIONS and value is not None}
    options |= {name: [value] for name, value in options.items() if name in _LISTS and isinstance(value, str)}
    given = admitted({name: value for name, value in keywords.items() if name not in _OPTIONS}, _OPTIONS)
    outputs, against, title = options.pop("outputs", ()), options.pop("against", ()), options.pop("title", None)
    # Every panel may raise the same warning. The user needs it once.
    with warnings.catch_warnings(record=True, action="always") as caught:
        scene = gather(list(subjects), given, **options)
        with warnings.catch_warnings(action="ignore", category=RangeWarning):
            warnings.filterwarnings("ignore", "Glyph ")  # saving or showing the figure says so
            figure = lay_out(scene, arrange(scene, kind, list(dict.fromkeys(outputs)), list(against)), title)
        for label, ends in scene.reach.items():
            scene.tyres[label].evaluate_si((), ends)
    for message, category in dict.fromkeys((str(each.message), each.category) for each in caught):
        warnings.warn(message, category, stacklevel=3)
    return figure
