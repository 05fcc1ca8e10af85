"""A parameter set, variants, axes and side, resolved into equations and numbers."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from mfref.errors import MfrefWarning, NameLookupError, UsageError
from mfref.models import transient
from mfref.models.axes import MIRROR, SIDES, reversed_in, reversed_in_equations, sign, turned
from mfref.models.common import CONDITIONS, FORCES, OUTPUTS, SLIPS, USUAL_LOAD, Fz
from mfref.numeric import Function
from mfref.numeric.backends import function_class
from mfref.numeric.function import lacking
from mfref.parameters import ParameterSet
from mfref.parameters.binding import bind
from mfref.symbolic import Equation, Input, Model, Named, Term, if_negative
from mfref.words import quoted, suggestion

_turned = lru_cache(maxsize=128)(turned)


class Setup:
    """Everything here is in SI numbers and in the chosen axes. `Tyre` puts units around it."""

    def __init__(
        self,
        parameters: ParameterSet,
        variants: tuple[str, ...],
        axes: str,
        side: str | None,
        *,
        unfinished: bool = False,
        backend: str = "numpy",
    ) -> None:
        if side is not None and side not in SIDES:
            raise UsageError(f"There is no side {quoted(side)}. {suggestion(side, SIDES)}")
        self.parameters, self.requested_variants, self.axes, self.side = parameters, variants, axes, side
        self.version, self.backend = parameters.version, backend
        self.binding = bind(parameters, variants, unfinished=unfinished)
        self.name = parameters.name
        self.variants = self.binding.variants  # those in force: asked for, implied by the file, or default
        self.is_transient = transient.NAME in self.variants
        self.inputs = transient.inputs(self.version.inputs) if self.is_transient else self.version.inputs
        # These have no default. The set's own speed would not go with the caller's wheel speed.
        self.required = tuple(x for x in ("Fz", *("Vx", "omega") * self.is_transient) if x in self.inputs)
        self.mirrored = self.binding.mirrored != (side not in (None, parameters.side or "left"))
        native = reversed_in_equations(parameters.axes)
        self.flipped = native ^ reversed_in(axes) ^ (MIRROR if self.mirrored else frozenset())
        self.model: Model = _turned(self.version.model(self.variants), self.flipped)
        self._all_outputs = [term.name for term in (*OUTPUTS, *transient.RATES) if term in self.model.equations]

    @cached_property
    def model_with_lift_off(self) -> Model:
        """For code that has no gate to refuse it: a load of the wrong sign is a wheel in the air."""
        contact = Term("Fz_contact", "N", "load, 0 for a wheel in the air")
        equations = [equation.substituted({Fz: contact}) for equation in self.model.equations.values()]
        lifted = Equation(contact, if_negative(self.sign("Fz") * Fz, 0, Fz), "mfref")
        return Model(self.model.name, [lifted, *equations])

    @cached_property
    def outputs(self) -> tuple[str, ...]:
        """The forces and moments that the model has and the set has coefficients for, and any rates of state."""
        return self.available(self._all_outputs)

    @cached_property
    def defaults(self) -> Mapping[str, float]:
        """The value of each input that may be left out."""
        found = {name: default for name in self.inputs if (default := CONDITIONS[name].default) is not None}
        for name, keys in self.version.default_inputs.items():
            if name not in self.required and (stated := [x for key in keys if (x := self.binding.values.get(key))]):
                found[name] = stated[0]
        return found

    @cached_property
    def ranges(self) -> Mapping[str, tuple[float, float]]:
        """The fitted range of each input that has one."""
        ranges = self.binding.ranges.items()
        return {name: (low, high) if self.sign(name) > 0 else (-high, -low) for name, (low, high) in ranges}

    @property
    def nominal_load(self) -> float:
        """Its size, whatever the axes."""
        return self.binding.values.get(self.version.nominal_load, USUAL_LOAD)  # type: ignore[arg-type]

    def sign(self, name: str) -> int:
        """-1 if the chosen axes and side count this input or output the other way from the set's equations."""
        return sign(name, self.flipped)

    def symbol(self, name: str | Named) -> Named:
        """The input, coefficient or term of this name."""
        text = str(name)
        found = self.model.symbols.get(text) or self.version.keys.get(text)
        if found is None and text in self.inputs:
            return CONDITIONS[text]
        if found is None:
            known = [*self._all_outputs, *self.model.symbols]
            advice = suggestion(text, dict.fromkeys(known))
            raise NameLookupError(f"{self.name} ({self.version.title}) has nothing named {quoted(text)}. {advice}")
        return found

    def term(self, name: str | Named) -> Term:
        if not isinstance(symbol := self.symbol(name), Term):
            kind = "an input" if isinstance(symbol, Input) else "a coefficient"
            raise UsageError(f"{symbol} is {kind}, and has no equation. Name an output or a term, such as Fx0.")
        return symbol

    def lacked(self, outputs: Iterable[Named], given: Iterable[str], model: Model | None = None) -> list[str]:
        """The required inputs that are not given: the load, and those speeds that the outputs use."""
        absent = set(self.required).difference(given)
        used = (model or self.model).upstream(outputs) if absent - {"Fz"} else ()
        return [name for name in self.required if name in absent and (name == "Fz" or CONDITIONS[name] in used)]

    def no_such_input(self, name: str) -> str:
        if self.is_transient and name in SLIPS and name in self.version.inputs:
            return f"a transient tyre takes deflections and speeds, not slips: {', '.join(self.inputs)}."
        if not self.is_transient and name in transient.inputs(self.version.inputs) and name != "Vx":
            return f"{self.version.title} has no such input, unless it is loaded with the variant transient."
        return f"{self.version.title} has no such input. {suggestion(name, self.inputs)}"

    def constants(self, given: Iterable[Named] = ()) -> dict[Named, float]:
        """The coefficients, and the defaults of inputs, but for the symbols that are given."""
        given = set(given)
        values: dict[Named, float] = dict(self.binding.values.items())
        values |= {CONDITIONS[name]: value for name, value in self.defaults.items()}
        for name, stand_ins in self.version.stand_ins.items():
            if name not in self.defaults and CONDITIONS[name] not in given:
                values |= dict(stand_ins.items())
        return {symbol: value for symbol, value in values.items() if symbol not in given}

    def function(
        self,
        outputs: Iterable[str | Named],
        arguments: Iterable[str | Named],
        model: Model | None = None,
        scales: Sequence[float] | None = None,
        *,
        result_scales: Sequence[float] | None = None,
        backend: str = "numpy",
    ) -> Function:
        """The outputs as an unchecked function of SI numbers. `model` is this one with further equations."""
        wanted, free = ([x if isinstance(x, Named) else self.symbol(x) for x in part] for part in (outputs, arguments))
        known, withheld = self.constants(free), self.binding.withheld
        return function_class(backend)(model or self.model, wanted, free, known, scales, withheld, result_scales)

    def available(self, names: Iterable[str]) -> tuple[str, ...]:
        """Those of the terms that can be computed from the load and the slips."""
        names = tuple(names)
        absent = {symbol.name for symbol in self._lacking(names)}
        return tuple(name for name in names if name not in absent)

    def default_outputs(self) -> tuple[str, ...]:
        """`outputs`, for a caller who named none, and so must be told of those that are refused."""
        withheld = self.binding.withheld
        if not self.outputs:
            raise lacking(self._lacking(self._all_outputs), withheld)
        if withheld and (refused := self._refused()):
            warnings.warn(f"Outputs are left out. {lacking(refused, withheld)}", MfrefWarning, stacklevel=4)
        return self.outputs

    def default_forces(self) -> list[str]:
        """The same without the pure-slip outputs, unless there are no others."""
        outputs = self.default_outputs()
        return [term.name for term in (*FORCES, *transient.RATES) if term.name in outputs] or list(outputs)

    @cached_property
    def idle_inputs(self) -> tuple[str, ...]:
        """The inputs that no force or moment of this set responds to."""
        outputs = [*self.outputs, *(self._refused() if self.binding.withheld else ())]
        return tuple(symbol.name for symbol in self.function(outputs, self.inputs).ignored())

    def _refused(self) -> dict[Named, list[Named]]:
        """The forces and moments that lack only what was withheld."""
        missing = self._lacking(self._all_outputs)
        return {output: needs for output, needs in missing.items() if self.binding.withheld.keys() >= set(needs)}

    def _lacking(self, names: Iterable[str]) -> dict[Named, list[Named]]:
        if all(symbol in self.binding.values for symbol in self.model.coefficients):
            return {}
        return self.function(names, [*self.required, *self.defaults]).missing()
