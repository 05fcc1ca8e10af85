"""Writing a figure to a file."""

from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from mfref.errors import FileError, UsageError
from mfref.formats.files import PathLike, replacing
from mfref.plot.cautions import each_once

# Without a date or random ids, the same picture makes the same file.
_METADATA: dict[str, dict[str, Any]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_MOST_PIXELS = 100_000_000
_LEAST_DPI = 20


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
    with replacing(path) as file, rc_context({"svg.hashsalt": "mfref"}), each_once(callers=2):
        figure.savefig(file, format=suffix, dpi=dpi, metadata=_METADATA[suffix])
