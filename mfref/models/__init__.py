"""One module for each version of the Magic Formula. A version's equations are built when it is first asked for."""

from importlib import import_module

from mfref.errors import UsageError, quoted, suggestion
from mfref.models.version import Version

_MODULES = {"road": "basic"}
NAMES = ("basic", "road", "bakker1987", "pac89", "pac94", "mf52", "mf61", "mf62")


def version_named(name: str) -> Version:
    if name not in NAMES:
        raise UsageError(f"There is no model {quoted(name)}. {suggestion(name, NAMES)}")
    return getattr(import_module(f"mfref.models.{_MODULES.get(name, name)}"), name.upper())
