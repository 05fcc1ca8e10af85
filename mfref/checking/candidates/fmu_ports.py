"""Which variables of an FMU are a tyre's inputs and outputs, and in what units."""

import math
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from mfref.checking.candidates.fmu_archive import Fmu, Variable
from mfref.checking.signature import AnyFmu, parse_signature
from mfref.errors import UsageError
from mfref.formats import fmi
from mfref.formats.tables.headings import Heading, Request, is_unit, recognise
from mfref.formats.tables.names import channel_name
from mfref.models.common import OUTPUTS, SLIPS, Re
from mfref.models.transient import CONSTANT_FOR, OF_SLIP
from mfref.symbolic import Term
from mfref.tyre import SiTyre
from mfref.units.text import plain, si_factor
from mfref.words import listed, quoted, suggestion

SPEED_OF = {slip: speed for slip, (_, speed) in OF_SLIP.items()}
"""The speed that a unit may take in place of each slip."""
_DIRECTION = re.compile(r"^(?:in|out)(?:put)?_|_(?:in|out)(?:put)?$", re.IGNORECASE)
_NAMES_SHOWN = 12


class Port(NamedTuple):
    """The value in SI is factor * value + offset. `unit` is for the signature, and None if there is none to be read."""

    variable: Variable
    unit: str | None
    factor: float = 1.0
    offset: float = 0.0


class Ports:
    """`signature` is in the unit's own terms, so it may have speeds in place of slips."""

    def __init__(self, fmu: Fmu, tyre: SiTyre | None, signature: str | None, fixed: Collection[str]) -> None:
        self.fmu, self._fixed = fmu, fixed
        terms = [x for x in tyre.model.symbols.values() if isinstance(x, Term)] if tyre else OUTPUTS
        # Where the set gives a constant for transient slip, a unit has that in place of the steady model's own term.
        replaced = [term for term, key in CONSTANT_FOR.items() if tyre and tyre.binding.values.get(key)]
        takes = [name for name in AnyFmu.inputs if not tyre or name in (*tyre.inputs, "Vx", *SPEED_OF.values())]
        self._inputs = {name: AnyFmu.symbols[name].si for name in takes}
        self._outputs = {x.name: x.si for x in terms if x.name not in AnyFmu.inputs and x not in replaced}
        self._found = self._recognised(self._inputs, "input", "parameter") | self._recognised(self._outputs, "output")
        self.ports = {name: first for name, (first, *rivals) in self._found.items() if first.unit and not rivals}
        self.signature = own = parse_signature(signature or self._stated(), tyre, of_fmu=True)
        if signature:
            named = {name: self._named(name, unit) for name, unit in {**own.inputs, **own.outputs}.items()}
            taken = {*own.constants, *(port.variable.name for port in named.values())}
            self.ports = {name: port for name, port in self.ports.items() if port.variable.name not in taken} | named

    def _recognised(self, wanted: Mapping[str, str], *causalities: str) -> dict[str, list[Port]]:
        """For each name, the likeliest variable, or those that are equally likely."""
        request = Request({}, {}, wanted, None, None, False)
        ranked: dict[str, dict[tuple[bool, ...], list[Port]]] = {}
        for variable in self.fmu.variables:
            is_open = variable.is_number and variable.causality in causalities
            if not (is_open and (heading := _heading(variable, request)) and (name := heading.name) in wanted):
                continue
            # A slip ratio may be in per cent, but mu needs no unit.
            port = _port(variable, wanted[name], heading.unit or ("1" if name == "mu" and not variable.unit else None))
            # A parameter or an inner term may have such a name by chance, and a mu that is not 1 is a coefficient.
            is_doubtful = variable.causality == "parameter" or name not in AnyFmu.symbols
            if name == "mu" and is_doubtful and not re.fullmatch(r"1(\.0*)?", variable.start or ""):
                continue
            if port.unit or not is_doubtful or name in ("Fz", *SLIPS):
                rank = variable.causality == "parameter", variable.name != name, "." in variable.name
                alike = ranked.setdefault(name, {}).setdefault(rank, [])
                alike += [port] * all(variable.handle != other.variable.handle for other in alike)
        return {name: by_rank[min(by_rank)] for name, by_rank in ranked.items()}

    def _stated(self) -> str:
        """The signature that the model description amounts to."""
        spare = {speed for slip, speed in SPEED_OF.items() if slip in self._found}
        inputs = [name for name in self._found if name in self._inputs and name not in spare]
        outputs = [name for name in self._found if name in self._outputs]
        lacks, items = [], {}
        for name in (*inputs, *outputs):
            (port, *rivals), own = self._found[name], self._found[name][0].variable
            spelling = "?" if rivals else own.name
            items[name] = f"{name} [{port.unit or '?'}]" + f" as {spelling}" * (spelling != name)
            if rivals:
                lacks.append(f"which of {listed([x.variable.name for x in self._found[name]])} is {name}")
            elif not port.unit:
                lacks.append(f"the unit of {own.name}" + f" ({quoted(own.unit)} is none for {name})" * bool(own.unit))
        unknown = [x for x in self.fmu.variables if all(x != found[0].variable for found in self._found.values())]
        needs = {
            "Fz": (inputs, "the load", "Fz" in self._inputs and "Fz" not in (*inputs, *self._fixed)),
            "alpha": (inputs, "a slip", not {*SLIPS, *SPEED_OF.values()} & set(inputs)),
            "Fy": (outputs, "a force or moment", not outputs),
        }
        for name, (side, what, is_lacking) in needs.items():
            causality = "input" if side is inputs else "output"
            choices = [x.name for x in unknown if x.causality == causality and x.is_number]
            # A unit that has no other input assumes a load, which the check asks for.
            if is_lacking and (choices or name != "Fz"):
                lacks.append(f"which {causality} is {what} (it has {some(choices) or 'no other that is one number'})")
                side.append(name)
                items[name] = f"{name} [?] as ?"
        text = " -> ".join(", ".join(items[name] for name in side) for side in (inputs, outputs))
        if lacks:
            raise UsageError(f'{self.fmu.name} does not say {"; ".join(lacks)}.\nFill in each ?: --signature "{text}"')
        return text

    def _named(self, name: str, unit: str) -> Port:
        """The variable that the signature means: the one of that spelling, or else the one that is recognised."""
        spelling, is_input = self.signature.variable(name), name in self.signature.inputs
        if not (si := (self._inputs if is_input else self._outputs).get(name)):
            raise UsageError(f"The reference has no {name} to compare with. Leave it out of the signature.")
        usable = {plain(x.name): x for x in self.fmu.variables if x.is_number and (x.is_settable or not is_input)}
        if spelling in usable:
            port = _port(usable[spelling], si, None)
        elif spelling.lower() == name.lower() and len(self._found.get(name, ())) == 1:
            (port,) = self._found[name]
        else:
            kind = "input or parameter" if is_input else "variable"
            raise UsageError(
                f"{self.fmu.name} has no {kind} {quoted(spelling)} that is one number. {suggestion(spelling, usable)} "
                f'Name it as in "{name} [{unit}] as NAME".'
            )
        return port if port.unit == unit else Port(port.variable, unit, si_factor(unit, si))

    def radius(self) -> Port | None:
        """The unit's own effective rolling radius, if it shows it."""
        named = (x for x in self.fmu.variables if x.is_number and channel_name(x.name.rpartition(".")[2]) == Re.name)
        return self.ports.get(Re.name) or next((port for x in named if (port := _port(x, Re.si, None)).unit), None)


def some(names: list[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return listed([*names[:_NAMES_SHOWN], *[f"{more} more"] * (more > 0)])


def _heading(variable: Variable, request: Request) -> Heading | None:
    """As for a table's column: by the whole name, or its last part, as in tyre.Fz_in."""
    last = variable.name.rpartition(".")[2]
    labels = dict.fromkeys((variable.name, last, _DIRECTION.sub("", last)))
    return next((found for label in labels if (found := recognise(label, request, variable.unit))), None)


def _port(variable: Variable, si: str, unit_in_name: str | None) -> Port:
    """The BaseUnit counts first, then the unit's name."""
    name = next((text for text in (variable.unit, unit_in_name) if text and is_unit(text, si)), None)
    named = Port(variable, name, si_factor(name, si) if name else 1.0)
    if not (base := variable.base) or base.exponents != fmi.base_unit(si):
        return named
    # A file may give the factor of a degree to a few digits, and the name gives it exactly.
    agrees = name and math.isclose(base.factor, named.factor, rel_tol=1e-5) and not base.offset
    return named if agrees else Port(variable, si, base.factor, base.offset)
