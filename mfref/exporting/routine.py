"""What an exported function computes, in no language yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mfref.errors import UsageError
from mfref.models.common import CONDITIONS
from mfref.numeric.folding import folded
from mfref.symbolic import Equation, Input, Named, Term
from mfref.symbolic.derivatives import differentiated, slope_term
from mfref.symbolic.ordering import needed
from mfref.symbolic.substitution import number, simplified
from mfref.tyre import SiTyre
from mfref.words import quoted, suggestion


@dataclass(frozen=True)
class Routine:
    tyre: SiTyre
    arguments: Sequence[Input]
    outputs: Sequence[Term]
    by: Sequence[Named]
    """The columns of the Jacobian; none if it is not wanted."""
    slopes: Sequence[Sequence[Term]]
    """The Jacobian, with a row for each output."""
    definitions: Mapping[Term, Equation]
    values: Mapping[Named, float]

    def results(self, *, jacobian: bool) -> list[Term]:
        return [*self.outputs, *(slope for row in self.slopes for slope in row if jacobian)]

    def steps(self, *, jacobian: bool) -> list[Equation]:
        return needed(self.definitions, self.results(jacobian=jacobian))

    def leaves(self, terms: Sequence[Term]) -> set[Named]:
        """The inputs and coefficients that these terms need."""
        used = (symbol for step in needed(self.definitions, terms) for symbol in step.uses)
        return {symbol for symbol in used if not isinstance(symbol, Term)}

    @property
    def constants(self) -> dict[Named, float]:
        """The coefficients and fixed inputs that the code uses."""
        used = self.leaves(self.results(jacobian=True))
        return {symbol: value for symbol, value in self.values.items() if symbol in used}


def routine(
    tyre: SiTyre, outputs: Sequence[str] | None, inputs: Sequence[str] | None, jacobian: bool | Sequence[str]
) -> Routine:
    wanted = as_names(outputs) or tyre.default_forces()
    terms = [tyre.derivative(name).term for name in wanted]
    arguments = arguments_of(tyre, terms, as_names(inputs))
    model = tyre.model_with_lift_off
    by: tuple[Named, ...] = ()
    if jacobian:
        by = tuple(arguments if jacobian is True else map(tyre.symbol, as_names(jacobian)))
        model = differentiated(model, terms, by)
    slopes = [[slope_term(of, symbol) for symbol in by] for of in terms if by]
    results = [*terms, *(slope for row in slopes for slope in row)]
    function = tyre.function(results, arguments, model)
    values = function.constants
    # A coefficient that the set leaves out needs no name in the code.
    neutral = [symbol for symbol in values if tyre.binding.filled.get(symbol.name) == "neutral"]
    definitions = {term: Equation(term, number(value), "") for term, value in values.items() if isinstance(term, Term)}
    for term, step in folded(function.equations, values, neutral).items():
        definitions[term] = step if step is model.equations[term] else step.with_expr(simplified(step.expr))
    return Routine(tyre, arguments, terms, by, slopes, definitions, values)


def as_names(names: Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(dict.fromkeys(map(str, names or ())))


def arguments_of(tyre: SiTyre, outputs: Sequence[Term], names: Sequence[str]) -> list[Input]:
    if not names:
        # Taken from the model, not from the set's zeros, so that another set keeps the same prototype.
        used = tyre.model.upstream(outputs)
        settable = [name for name in tyre.inputs if name in (*tyre.required, *tyre.defaults)]
        names = [name for name in settable if CONDITIONS[name] in used] or settable[:1]
    for name in names:
        if name not in tyre.inputs:
            raise UsageError(f"{tyre.version.title} has no input {quoted(name)}. {suggestion(name, tyre.inputs)}")
    for name in tyre.required:
        if name not in names and CONDITIONS[name] in tyre.model.upstream(outputs):
            raise UsageError(f"{name} has no default, so it must be among the inputs.")
    return [CONDITIONS[name] for name in names]
