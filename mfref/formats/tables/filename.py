"""Inputs that a file carries in its name, as in FZ3000_kappa0.1_gamma0.05.csv."""

import re
from collections.abc import Container
from pathlib import PurePath

from mfref.errors import FileError
from mfref.formats.tables.headings import Heading, is_unit, settled
from mfref.formats.tables.names import ALIAS, INPUTS, canonical
from mfref.formats.tables.request import Request
from mfref.units.text import plain

_PART = re.compile(
    rf"(?<![^\W_])(?P<label>{ALIAS})(?P<gap>[=_ ]?)(?P<number>[-+]?[0-9]{{1,9}}(?:[.p][0-9]+)?)"
    r"(?P<unit>[^\W\d_]+|[%°])?(?=[_ ]|-[a-z]|$)",
    re.IGNORECASE,
)


def constants(file: str, request: Request, known: Container[str]) -> dict[str, tuple[float, str | None]]:
    """The number and unit of each input in the name that is not `known` already."""
    found: dict[str, tuple[float, str | None]] = {}
    for part in _PART.finditer(plain(PurePath(file).stem)):
        name, unit = canonical(part["label"]), part["unit"]
        if name not in INPUTS or name in known or (unit and not is_unit(unit, INPUTS[name])):
            continue
        if not unit and (part["gap"] in ("_", " ") or part["label"].lower() in ("v", "p")):
            continue  # load_2 and v2 are likelier to count files
        # The option may be meant for the columns of other files, so the name's own unit wins.
        unit = unit or settled(Heading(name, None, part["label"]), request, file).unit
        value = float(part["number"].lower().replace("p", ".")), unit
        if found.setdefault(name, value) != value:
            raise FileError(f"The name of {file} gives two values of {name}. Rename it, or give --{name}.")
    return found
