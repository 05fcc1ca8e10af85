"""Terms of a model as a function of numbers or arrays."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mfref.arrays import Array, Magnitude
from mfref.errors import Need, ParameterError
from mfref.numeric import blocks
from mfref.numeric.folding import folded
from mfref.numeric.graph import Graph, Node, Operand, Value
from mfref.numeric.kernels import ArrayKernel, array_kernel, scalar_kernel
from mfref.numeric.lowering import Lowering
from mfref.numeric.rewrites import REWRITES, best_for_numpy
from mfref.symbolic import Equation, Model, Named
from mfref.symbolic.ordering import needed


class Function:
    """The outputs as a function of the arguments, with the constants folded into the code.

    An argument may be an input, a coefficient, or a term, whose equation is then left out. Values broadcast, and are
    in SI once multiplied by their `scales`; so are results, by their `result_scales`.
    A point that has no answer gives NaN or inf.
    """

    def __init__(
        self,
        model: Model,
        outputs: Sequence[Named],
        arguments: Sequence[Named],
        constants: Mapping[Named, float],
        scales: Sequence[float] | None = None,
        withheld: Mapping[Named, str] = {},
        result_scales: Sequence[float] | None = None,
    ) -> None:
        self.model, self.outputs, self.arguments, self.constants = model, outputs, arguments, constants
        self.scales, self.withheld = scales or [1.0] * len(arguments), withheld
        self.result_scales = result_scales or [1.0] * len(outputs)
        self._given = {*constants, *arguments}
        self._kernels: dict[tuple[tuple[bool, ...], str], ArrayKernel] = {}
        self._scalar: Callable[..., tuple[float, ...]] | None = None

    def __call__(self, *values: Any) -> tuple[Any, ...]:
        """Floats if every value is a float, otherwise arrays."""
        arrays = tuple([isinstance(value, np.ndarray) for value in values])
        if True not in arrays:
            return self.at_point(*map(float, values))
        return self._over_arrays(arrays, values)

    def at_point(self, *values: Magnitude) -> tuple[float, ...]:
        if self._scalar is None:
            self._scalar = self._scalar_kernel()
        try:
            return self._scalar(*values)
        except ArithmeticError, ValueError:  # perhaps only in a branch that is not taken
            arrays = [np.array([value]) for value in values]
            return tuple(float(result[0]) for result in self._over_arrays((True,) * len(arrays), arrays))

    @property
    def equations(self) -> list[Equation]:
        """What is computed, in order: the folded equations that the outputs need."""
        if missing := self.missing():
            raise lacking(missing, self.withheld)
        return self._steps

    def missing(self) -> dict[Named, list[Named]]:
        """For each output that cannot be computed, the symbols that it needs and has no value for."""
        definitions = {equation.term: equation for equation in self._steps}
        if not (absent := self._used - self._given - definitions.keys()):
            return {}
        steps = {output: needed(definitions, [output], self._given) for output in self.outputs}
        lacks = {output: absent & {output}.union(*(step.uses for step in steps[output])) for output in steps}
        return {output: sorted(symbols, key=str) for output, symbols in lacks.items() if symbols}

    def ignored(self) -> list[Named]:
        """The arguments that no output responds to, once zeros have been folded away."""
        return [argument for argument in self.arguments if argument not in self._used]

    def lowered(
        self, arrays: Sequence[bool], rewrites: str, *, merge_factors: bool = True
    ) -> tuple[list[Node], list[Operand]]:
        """The nodes of the arguments, of which these are arrays, and of the outputs."""
        graph = Graph()
        leaves = [graph.leaf("argument", is_array=is_array) for is_array in arrays]
        given = {symbol: Value(float(value)) for symbol, value in self.constants.items()}
        given |= dict(zip(self.arguments, map(Value, self.scales, leaves, strict=True), strict=True))
        lowering = Lowering(graph, given, REWRITES[rewrites], merge_factors=merge_factors)
        with np.errstate(all="ignore"):
            for equation in self.equations:
                lowering.define(equation)
        found = zip(map(lowering.value, self.outputs), self.result_scales, strict=True)
        return leaves, [graph.operand(Value(value.scale / scale, value.node)) for value, scale in found]

    @cached_property
    def _steps(self) -> list[Equation]:
        free = set(self.arguments)
        values = {symbol: value for symbol, value in self.constants.items() if symbol not in free}
        return needed(folded(self.model.needed(self.outputs, self._given), values), self.outputs, self._given)

    @cached_property
    def _used(self) -> set[Named]:
        return {*self.outputs}.union(*(equation.uses for equation in self._steps))

    def _over_arrays(self, arrays: tuple[bool, ...], values: Sequence[Magnitude]) -> tuple[Array, ...]:
        if (key := (arrays, self._rewrites(values))) not in self._kernels:
            self._kernels[key] = self._array_kernel(*key)
        return blocks.run(self._kernels[key], values, len(self.outputs))

    def _rewrites(self, values: Sequence[Magnitude]) -> str:
        return best_for_numpy(values)

    def _array_kernel(self, arrays: tuple[bool, ...], rewrites: str) -> ArrayKernel:
        return array_kernel(*self.lowered(arrays, rewrites))

    def _scalar_kernel(self) -> Callable[..., tuple[float, ...]]:
        return scalar_kernel(*self.lowered((False,) * len(self.arguments), "none"))


def lacking(missing: Mapping[Named, Sequence[Named]], withheld: Mapping[Named, str]) -> ParameterError:
    """The error for outputs whose coefficients are absent, or are withheld for want of something else."""
    needs = {output: sorted({withheld.get(symbol, symbol.name) for symbol in missing[output]}) for output in missing}
    lines = [f"\n  {output} needs {', '.join(names)}" for output, names in needs.items()]
    lines += {f"\n{need.advice}" for names in needs.values() for need in names if isinstance(need, Need)}
    return ParameterError(f"The set lacks what mfref will not invent:{''.join(lines)}")
