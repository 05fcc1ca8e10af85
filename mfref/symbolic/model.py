"""A model: a checked list of named, cited equations."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from sympy import Expr

from mfref.errors import ModelError
from mfref.symbolic.equations import Equation, Implicit
from mfref.symbolic.ordering import needed, resolved
from mfref.symbolic.substitution import substitute
from mfref.symbolic.symbols import Coefficient, Input, Named, Term


class Model:
    """Refuses a term that is undefined, defined twice or circular, and two symbols with one name."""

    def __init__(self, name: str, equations: Iterable[Equation]) -> None:
        self.name = name
        self.stated: dict[Term, Equation] = {}
        for equation in equations:
            if self.stated.setdefault(equation.term, equation) is not equation:
                raise ModelError(f"{name} defines {equation.term} twice.")
        self.equations: Mapping[Term, Equation] = resolved(self.stated)
        used = dict.fromkeys(symbol for item in self.equations.values() for symbol in (*item.uses, item.term))
        self.symbols: Mapping[str, Named] = {symbol.name: symbol for symbol in used}
        if len(self.symbols) < len(used):
            clash = Counter(symbol.name for symbol in used).most_common(1)[0][0]
            raise ModelError(f"{name} has two different symbols named {clash}.")

    def __repr__(self) -> str:
        return f"<Model {self.name}: {len(self.equations)} equations>"

    def __getitem__(self, term: Term) -> Expr:
        return self.equations[term].expr

    @cached_property
    def inputs(self) -> tuple[Input, ...]:
        return self._all(Input)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return self._all(Coefficient)

    def _all[Kind: Named](self, kind: type[Kind]) -> tuple[Kind, ...]:
        return tuple(symbol for symbol in self.symbols.values() if isinstance(symbol, kind))

    def needed(self, wanted: Iterable[Named], given: Iterable[Named] = ()) -> list[Equation]:
        """The equations that the wanted terms need, in order of evaluation, stopping at those that are given."""
        return needed(self.equations, wanted, given)

    def upstream(self, wanted: Iterable[Named]) -> set[Named]:
        """Every symbol that the wanted terms depend on, and those terms."""
        return {symbol for equation in self.needed(wanted) for symbol in (*equation.uses, equation.term)}

    def with_equations(self, equations: Iterable[Equation]) -> Model:
        """The model with these equations added, or in place of those for the same terms. Copies do not follow."""
        return Model(self.name, {**self.equations, **{item.term: item for item in equations}}.values())

    def negated(self, symbols: Collection[Named]) -> Model:
        """The same model, with each of these inputs and terms counted the other way."""
        flipped = {symbol: -symbol for symbol in symbols}
        equations = [equation.substituted(flipped) for equation in self.equations.values()]
        signed = [item.with_expr(-item.expr) if item.term in flipped else item for item in equations]
        return Model(self.name, signed) if symbols else self

    def expanded(self, term: Term, values: Mapping[Named, Expr], keep: Collection[Named] = ()) -> Expr:
        """The term written out, with `values` put in, down to the symbols in `keep`. A root stays a symbol."""
        written = dict(values)
        for equation in self.needed([term], given=[*values, *(symbol for symbol in keep if symbol != term)]):
            if not isinstance(equation, Implicit):
                written[equation.term] = equation.substituted(written).expr
        return substitute(term, written)
