"""Every panel, and every letter, may raise the same warning. The user needs it once."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from mfref.errors import MfrefWarning, RangeWarning

_NO_FONT = "No installed font has every letter of a name. Give another name with --title or --label."


@contextmanager
def each_once(callers: int) -> Iterator[None]:
    """Warn afterwards, at the line that is this many calls up, counting the `with` as the first."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    found: dict[str, tuple[str, type[Warning]]] = {}
    for warning in sorted(caught, key=lambda each: len(str(each.message))):
        message, category = str(warning.message), warning.category
        if message.startswith("Glyph "):
            message, category = _NO_FONT, MfrefWarning
        # Of one tyre's range warnings, the longest names the most inputs.
        found[message.split(": ")[0] if category is RangeWarning else message] = message, category
    for message, category in found.values():
        warnings.warn(message, category, stacklevel=callers + 2)
