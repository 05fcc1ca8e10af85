"""From the text of a header, and the options that go with it, to quantities and their units."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array
from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables.names import (
    ALIAS,
    BRACKETED,
    COLUMNS,
    OUTPUTS,
    canonical,
    channel_name,
    key,
    speed_name,
    split_unit,
)
from mfref.formats.tables.table import Channel, Header
from mfref.models.common import INPUTS, Vy
from mfref.units.text import plain, powers, si_factor, si_unit
from mfref.words import quoted, suggestion

_CONSORTIUM_CHANNELS = {"et", "nfx", "nfy", "rst", "tsti", "tstc", "tsto", "ambtmp"}
DEGREES = {
    **dict.fromkeys(("degc", "°c", "c", "celsius"), (1.0, 0.0)),
    **dict.fromkeys(("degf", "°f", "f", "fahrenheit"), (5 / 9, -160 / 9)),
    **dict.fromkeys(("k", "kelvin"), (1.0, -273.15)),
}
"""The factor and offset that take a temperature to Celsius, by the `key` of its unit."""
_POUNDS: dict[str | None, str] = {"lb": "lbf", "lbs": "lbf"}
_NO_INPUT = re.compile("steer|toe|yaw|temp|ambient|°[CF]", re.IGNORECASE)
_MENTION = re.compile(rf"(?<![a-z])(?P<label>{ALIAS})(?![a-z0-9])(?:\s?{BRACKETED})?", re.IGNORECASE)


class Request:
    """The options of `read_table`, checked, and keyed by canonical names."""

    def __init__(
        self,
        units: Mapping[str, str],
        constants: Mapping[str, float],
        terms: Mapping[str, str],
        carpet: str | None,
        wheel: str | None,
        allow_not_finite: bool,
    ) -> None:
        self.terms = {name: si for name, si in terms.items() if name not in COLUMNS}
        self.si = {**COLUMNS, **self.terms}
        self.units = {
            self.name_of(label) or channel_name(label) or self._known(label, self.si, "--unit"): str(unit)
            for label, unit in units.items()
        }
        self.constants = {self._known(label, self.si, "A constant"): value for label, value in constants.items()}
        self.carpets = [self._known(label, OUTPUTS, "--carpet") for label in carpet.split(",")] if carpet else []
        self.wheel = wheel.strip("() ").replace(" ", "") if wheel else None
        self.allow_not_finite = allow_not_finite
        for name, unit in self.units.items():
            try:
                powers(unit)
            except UnitError as error:
                raise UnitError(f"--unit {name}: {error}") from None
        for name, value in self.constants.items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise UsageError(f"The constant {name} is {quoted(value)}; it must be one finite number.")

    def name_of(self, label: str) -> str | None:
        """The canonical name for a label. A term must be spelled exactly, but for the speeds of a history."""
        speed = speed_name(label) if Vy.name in self.terms else None
        return label if label in self.terms else speed or canonical(label)

    def _known(self, label: str, among: Collection[str], option: str) -> str:
        name = self.name_of(label)
        if name is None or name not in among:
            raise UsageError(f"{option} names {quoted(label)}, which is no such column. {suggestion(label, among)}")
        return name


class Heading(NamedTuple):
    name: str
    unit: str | None
    label: str
    """The name as the file has it."""


def is_unit(text: str, si: str | None = None) -> bool:
    """Whether the text is a unit, and of the kind of `si` if that is given."""
    try:
        si_factor(text, si or si_unit(text))
    except UnitError:
        return False
    return bool(text)


def bare_unit(cell: str) -> str | None:
    """'kN' for a cell that reads 'kN' or '[kN]'."""
    label, unit = split_unit(cell)
    return cell.strip() if label else unit


def recognise(text: str, request: Request, unit_below: str | None = None) -> Heading | None:
    """What a header cell names, if anything. `unit_below` is its unit from elsewhere, such as a row of units."""
    label, unit = split_unit(text)
    name = request.name_of(label)
    if name is None:
        return None if unit else _with_suffix(label, request)
    stated = unit or unit_below
    if name in request.terms:  # t [s] is time, not the pneumatic trail
        stated = stated or request.units.get(name)
        if stated and not is_unit(stated, request.si[name]):
            other = canonical(label)  # and v [m/s] is a speed, not a deflection
            return Heading(other, stated, label) if other and is_unit(stated, request.si[other]) else None
    elif stated and is_unit(stated) and not is_unit(stated, request.si[name]):
        if key(label) == "slip" and is_unit(stated, "rad"):
            name = "alpha"
        elif key(label) in ("v", "speed", "velocity"):  # a wheel speed, perhaps
            return None
    return Heading(name, unit, label)


def _with_suffix(text: str, request: Request) -> Heading | None:
    """'Fz_N', 'Fz / N' or 'Fz in N'. Only a unit of the right kind counts, so that Fy_min and kappa_1 stay unknown."""
    for gap in re.finditer(r" in |\s?[_/,]\s?|\s", text[:60]):
        label, unit = text[: gap.start()], text[gap.end() :]
        name = request.name_of(label)
        if name and not unit.isdigit() and is_unit(unit, request.si[name]):
            return Heading(name, unit, label)
    return None


def settled(heading: Heading, request: Request, where: str, also: Iterable[str | None] = ()) -> Heading:
    """The heading with the one unit that the file and the options agree on, or with None if they give none."""
    name, label = heading.name, quoted(heading.label)
    stated = [(unit, "in the table") for unit in (heading.unit, *also) if unit]
    if name in request.units:
        stated.append((request.units[name], f"in the option --unit {name}"))
    if not stated:
        return heading._replace(unit="1" if name == "mu" else None)
    sizes = []
    for unit, origin in stated:
        try:
            sizes.append(si_factor(unit, request.si[name]))
        except UnitError as error:
            raise UnitError(f"{where}: the unit of {label} {origin} will not do. {error}") from None
        if not math.isclose(sizes[-1], sizes[0]):
            raise UnitError(
                f"{where}: {label} has the unit {quoted(stated[0][0])} in the table but {quoted(unit)} {origin}. "
                "Remove the wrong one."
            )
    return heading._replace(unit=stated[0][0])


def identify(
    texts: Sequence[str], units: Sequence[str | None], request: Request, where: str
) -> tuple[dict[int, Heading], Header]:
    """The known columns by position, and the rest. `units` holds those stated apart from the names."""
    found = {i: heading for i, text in enumerate(texts) if (heading := recognise(text, request, units[i]))}
    keys = {key(split_unit(text)[0]) for text in texts} | {key(heading.label) for heading in found.values()}
    has_load = any(key(heading.label) == "fz" for heading in found.values())
    consortium = has_load and ({"sa", "ia"} <= keys or len(keys & _CONSORTIUM_CHANNELS) > 1)
    if consortium or "sl" in keys:
        # The consortium bases SR on the loaded radius, so it is not 0 when the wheel rolls freely.
        found = {i: heading for i, heading in found.items() if key(heading.label) != "sr"}
    if consortium:  # its files in US units write lb for a force
        units = [_POUNDS.get(unit, unit) for unit in units]
        found = {i: heading._replace(unit=_POUNDS.get(heading.unit, heading.unit)) for i, heading in found.items()}
    first: dict[str, int] = {}
    for i, heading in found.items():
        if first.setdefault(heading.name, i) != i:
            both = f"{quoted(texts[first[heading.name]])} and {quoted(texts[i])}"
            raise FileError(f"{where}: the columns {both} both give {heading.name}. Remove or rename one.")
    if not found:
        raise FileError(f"{where}: no column has a name that mfref knows, such as Fz, kappa, alpha or Fy.")
    ignored = [(text or f"number {i + 1}", units[i]) for i, text in enumerate(texts) if i not in found]
    headings = {i: settled(heading, request, where, [units[i]]) for i, heading in found.items()}
    return headings, Header(ignored, consortium)


def channel(
    text: str, unit_below: str | None, request: Request, read: Callable[[], Array | NDArray[np.str_]]
) -> Channel:
    """A column that `identify` does not know. Its unit may stand in brackets, or as in time_s."""
    label, unit = split_unit(text)
    stem, _, suffix = label.rpartition("_")
    if not unit and stem and (channel_name(stem) or len(suffix) > 1) and (is_unit(suffix) or key(suffix) in DEGREES):
        label, unit = stem, suffix
    return Channel(label, unit or unit_below or request.units.get(channel_name(label) or ""), cache(read))


def resembled_inputs(text: str, unit_below: str | None, request: Request) -> list[str]:
    """The inputs that a column may hold, though its name is not known."""
    label, unit = split_unit(text)
    suffix = re.split(r"[\s_/,]", label)[-1]
    unit = unit or unit_below or (suffix if len(suffix) > 2 and is_unit(suffix) else "")
    if _NO_INPUT.search(f"{label} {unit}"):
        return []
    fitting = [name for name in INPUTS if is_unit(unit, INPUTS[name].si)]
    named = {each.name for each in mentioned(label) if fitting or len(each.label) > 1}
    if inputs := [name for name in (fitting if is_unit(unit) else INPUTS) if name in named]:
        return inputs
    if label.isascii():  # a rig records many other forces, speeds and ratios, but few other angles and pressures
        return [name for name in fitting if INPUTS[name].si in ("rad", "Pa")]
    # Another language or encoding, in which the degree sign is lost too.
    if not unit.isascii() and not is_unit(unit):
        return ["alpha", "gamma"]
    return [name for name in (fitting if unit else request.units) if name in INPUTS and name != "mu"]


def mentioned(text: str) -> list[Heading]:
    """The names in running text, such as a title. Brackets there may hold a remark, so only a unit counts."""
    named = ((canonical(found["label"]), found["label"], found["unit"]) for found in _MENTION.finditer(plain(text)))
    return [Heading(name, unit if unit and is_unit(unit) else None, label) for name, label, unit in named if name]
