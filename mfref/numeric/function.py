"""Terms of a model as a function of numbers or arrays."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mfref.errors import ParameterError
from mfref.numeric import blocks
from mfref.numeric.graph import Graph, Node, Operand, Value, schedule
from mfref.numeric.kernels import ArrayKernel, array_kernel, scalar_kernel
from mfref.numeric.lowering import Lowering
from mfref.symbolic import Model, Named


class Function:
    """The outputs as a function of the arguments, with the constants folded into the code.

    An argument may be an input, a coefficient, or a term, whose equation is then left out. Values broadcast, and are
    in SI once multiplied by their `scales`. A point that has no answer gives NaN or inf.
    """

    def __init__(
        self,
        model: Model,
        outputs: Sequence[Named],
        arguments: Sequence[Named],
        constants: Mapping[Named, float],
        scales: Sequence[float] | None = None,
        withheld: Mapping[Named, str] = {},
    ) -> None:
        self.model, self.outputs, self.arguments, self.constants = model, outputs, arguments, constants
        self.scales, self.withheld = scales or [1.0] * len(arguments), withheld
        self._kernels: dict[tuple[bool, ...], ArrayKernel] = {}

    def __call__(self, *values: Any) -> tuple[Any, ...]:
        """Floats if every value is a float, otherwise arrays."""
        arrays = tuple([isinstance(value, np.ndarray) for value in values])
        if True not in arrays:
            return self.at_point(*map(float, values))
        return self._over_arrays(arrays, values)

    def at_point(self, *values: float) -> tuple[float, ...]:
        try:
            return self._scalar(*values)
        except (ArithmeticError, ValueError):  # perhaps only in a branch that is not taken
            arrays = [np.array([value]) for value in values]
            return tuple(float(result[0]) for result in self._over_arrays((True,) * len(arrays), arrays))

    def missing(self) -> dict[Named, list[Named]]:
        """For each output that cannot be computed, the symbols that it needs and has no value for."""
        return self._lowered((False,) * len(self.arguments))[2]

    def ignored(self) -> list[Named]:
        """The arguments that no output responds to, once zeros have been folded away."""
        leaves, results, _ = self._lowered((False,) * len(self.arguments))
        used = set(schedule(results))
        return [argument for argument, leaf in zip(self.arguments, leaves, strict=True) if leaf not in used]

    def _over_arrays(self, arrays: tuple[bool, ...], values: Sequence[Any]) -> tuple[Any, ...]:
        if arrays not in self._kernels:
            self._kernels[arrays] = array_kernel(*self._complete(arrays))
        return blocks.run(self._kernels[arrays], values, len(self.outputs))

    @cached_property
    def _scalar(self) -> Callable[..., tuple[float, ...]]:
        return scalar_kernel(*self._complete((False,) * len(self.arguments)))

    def _complete(self, arrays: tuple[bool, ...]) -> tuple[list[Node], list[Operand]]:
        arguments, results, missing = self._lowered(arrays)
        if missing:
            raise lacking(missing, self.withheld)
        return arguments, results

    def _lowered(self, arrays: tuple[bool, ...]) -> tuple[list[Node], list[Operand], dict[Named, list[Named]]]:
        graph = Graph()
        leaves = [graph.leaf("argument", is_array=is_array) for is_array in arrays]
        given = {symbol: Value(float(value)) for symbol, value in self.constants.items()}
        given |= {symbol: Value(*pair) for symbol, *pair in zip(self.arguments, self.scales, leaves, strict=True)}  # type: ignore[arg-type]
        lowering = Lowering(self.model, graph, given)
        with np.errstate(all="ignore"):
            # In order, so that recursion is never deeper than one equation.
            for equation in self.model.needed(self.outputs, given):
                lowering.value(equation.term)
            results = [graph.operand(lowering.value(output)) for output in self.outputs]
        missing = {}
        if lowering.missing:
            for output, result in zip(self.outputs, results, strict=True):
                if symbols := [lowering.missing[node] for node in schedule([result]) if node in lowering.missing]:
                    missing[output] = list(dict.fromkeys(symbols))
        return leaves, results, missing


def lacking(missing: Mapping[Named, Sequence[Named]], withheld: Mapping[Named, str]) -> ParameterError:
    """The error for outputs whose coefficients are absent, or are withheld for want of something else."""
    needs = {output: sorted(withheld.get(symbol, symbol.name) for symbol in missing[output]) for output in missing}
    lines = [f"\n  {output} needs {', '.join(names)}" for output, names in needs.items()]
    return ParameterError(f"The set lacks what mfref will not invent:{''.join(lines)}")
