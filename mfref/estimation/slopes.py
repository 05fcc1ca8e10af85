"""Terms of a model, and their exact slopes, as functions of the coefficients being fitted."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np

from mfref.arrays import Array, Points
from mfref.numeric import Function
from mfref.symbolic import Model, Named
from mfref.symbolic.derivatives import differentiated, slope_term


@lru_cache(maxsize=128)
def _differentiated(model: Model, terms: tuple[Named, ...], by: tuple[Named, ...]) -> Model:
    return differentiated(Model(model.name, model.needed(terms)), terms, by)


class Slopes:
    """`x` holds the coefficients that are `varied`. The other `constants` are folded into the code."""

    def __init__(
        self,
        model: Model,
        terms: Sequence[Named],
        varied: Sequence[Named],
        inputs: Sequence[Named],
        constants: Mapping[Named, float],
    ) -> None:
        self._model, self._terms, self._by, self._inputs = model, tuple(terms), tuple(varied), tuple(inputs)
        self._arguments, self._constants = [*varied, *inputs], constants
        self._values = Function(model, self._terms, self._arguments, self._constants)

    def values(self, x: Array, inputs: Points) -> tuple[Array, ...]:
        return self._values(*x.tolist(), *(inputs[symbol.name] for symbol in self._inputs))

    def jacobian(self, x: Array, inputs: Points) -> Array:
        """By term, coefficient and row."""
        slopes = self._slopes(*x.tolist(), *(inputs[symbol.name] for symbol in self._inputs))
        return np.array(slopes).reshape(len(self._terms), len(self._by), -1)

    @cached_property
    def _slopes(self) -> Function:
        slopes = [slope_term(term, symbol) for term in self._terms for symbol in self._by]
        model = _differentiated(self._model, self._terms, self._by)
        return Function(model, slopes, self._arguments, self._constants)
