"""One module for each version of the Magic Formula. A version's equations are built when it is first asked for."""

from importlib import import_module

from mfref.errors import UsageError
from mfref.models.version import Version
from mfref.words import quoted, suggestion

_MODULES = {"road": "basic"}
NAMES = ["basic", "road", "bakker1987", "pac89", "pac94", "mf52", "mf61", "mf62"]
_registered: dict[str, Version] = {}


def version_named(name: str) -> Version:
    if name not in NAMES:
        raise UsageError(f"There is no model {quoted(name)}. {suggestion(name, NAMES)}")
    return _registered.get(name) or getattr(import_module(f"mfref.models.{_MODULES.get(name, name)}"), name.upper())


def register(version: Version) -> None:
    """Make a model of your own known by its name, so that sets and files can ask for it."""
    if version.name in NAMES and version.name not in _registered:
        raise UsageError(f"{version.name} is one of mfref's own models. Give yours another name.")
    if version.name not in NAMES:
        NAMES.append(version.name)
    _registered[version.name] = version
