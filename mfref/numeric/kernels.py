"""Python source from the graph. It holds only generated names and numbers, never a user's text."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from mfref.arrays import Array
from mfref.numeric.graph import Node, Operand, inputs_of, schedule
from mfref.numeric.operations import OPERATIONS, newton


class ArrayKernel(NamedTuple):
    run: Callable[..., None]
    """Takes the arguments, then an array for each result, then `scratch` more arrays of the same size."""
    scratch: int
    spare: dict[int, list[Array]]
    """The scratch arrays of the last small call, by their size. A caller takes them out while it uses them."""
    threads: int = 2
    """The most that gain. Each numpy call takes the interpreter lock again, so more would only queue for it."""


class _Dialect(NamedTuple):
    forms: Mapping[str, str]
    """How operations are written. Any other is a call of the function of its name."""
    functions: Mapping[str, object]


_FLOATS = _Dialect({name: each.scalar for name, each in OPERATIONS.items()}, {**vars(math), "newton": newton})
_ARRAYS = _Dialect({}, {**{name: each.array for name, each in OPERATIONS.items()}, "newton": newton})


def scalar_kernel(arguments: Sequence[Node], results: Sequence[Operand]) -> Callable[..., tuple[float, ...]]:
    """A function of floats. It raises ArithmeticError or ValueError where numpy would give inf or NaN."""
    return _Source(arguments, results, _FLOATS).returning()


def traceable_kernel(
    arguments: Sequence[Node], results: Sequence[Operand], functions: Mapping[str, object]
) -> Callable[..., tuple[Any, ...]]:
    """A function of whatever has arithmetic. It calls these functions for every other operation."""
    arithmetic = {
        name: _FLOATS.forms[name] for name in ("add", "subtract", "multiply", "divide") if name not in functions
    }
    return _Source(
        arguments, results, _Dialect(arithmetic, {"inf": math.inf, "nan": math.nan, **functions})
    ).returning()


def with_parameters(names: Sequence[str], evaluate: Callable[..., Any], *, single: bool) -> Callable[..., Any]:
    """A function with the model's names as its parameters, which it hands to `evaluate` as a tuple."""
    listed = "".join(f"{name}, " for name in names)
    namespace: dict[str, Any] = {"_evaluate": evaluate, "__name__": __name__}
    exec(f"def tyre({listed}):\n    return _evaluate(({listed})){'[0]' * single}", namespace)
    return namespace["tyre"]


def array_kernel(arguments: Sequence[Node], results: Sequence[Operand]) -> ArrayKernel:
    """A function that works in the arrays it is given, reusing each as soon as its value is no longer needed."""
    source = _Source(arguments, results, _ARRAYS)
    outputs = [f"out{index}" for index in range(len(results))]
    homes = dict(zip(results, outputs, strict=True))
    last_use = {operand: node for node in source.nodes for operand in inputs_of(node)}
    scratch: list[str] = []
    free: list[str] = []
    for node in source.nodes:
        # Numpy's fast loops allow the output to be an input exactly, so operands are released first.
        spent = [source.names[x] for x in dict.fromkeys(inputs_of(node)) if isinstance(x, Node) and last_use[x] is node]
        free += [name for name in spent if name.startswith("tmp")]
        if not node.is_array or node.operation == "root":
            source.assign(node)
            continue
        if node not in homes and not free:
            scratch.append(f"tmp{len(scratch)}")
            free.append(scratch[-1])
        source.assign(node, into=homes[node] if node in homes else free.pop())
    for output, result in zip(outputs, results, strict=True):
        if source.name(result) != output:
            source.lines.append(f"{output}[...] = {source.name(result)}")
    return ArrayKernel(source.compiled([*outputs, *scratch]), len(scratch), {})


class _Source:
    def __init__(self, arguments: Sequence[Node], results: Sequence[Operand], dialect: _Dialect) -> None:
        self.arguments, self.results, self.dialect = arguments, results, dialect
        self.nodes = schedule(results, known=arguments)
        self.names: dict[Operand, str] = {node: f"v{node.index}" for node in arguments}
        self.lines: list[str] = []
        self.namespace: dict[str, Any] = dict(dialect.functions)

    def name(self, operand: Operand) -> str:
        if isinstance(operand, Node):
            return self.names[operand]
        if self.dialect is not _ARRAYS:
            return f"({operand!r})"
        # A ufunc takes a 0-d array faster than a float.
        self.namespace[name := f"c{len(self.namespace)}"] = np.array(operand)
        return name

    def assign(self, node: Node, into: str | None = None) -> None:
        operands = [self.name(operand) for operand in inputs_of(node)]
        self.names[node] = into or f"v{node.index}"
        if node.operation == "root":
            unknown, step, _, *captured = node.operands
            inner = [operand for operand in (unknown, *captured) if isinstance(operand, Node)]
            self.namespace[f"step{node.index}"] = _Source(inner, [step], self.dialect).returning()
            value = f"newton(step{node.index}, {', '.join(operands)})"
        elif node.operation in self.dialect.forms:
            value = self.dialect.forms[node.operation].format(*operands)
        else:
            value = f"{node.operation}({', '.join([*operands, into] if into else operands)})"
        self.lines.append(value if into else f"{self.names[node]} = {value}")

    def returning(self) -> Callable[..., Any]:
        for node in self.nodes:
            self.assign(node)
        self.lines.append(f"return ({''.join(self.name(result) + ', ' for result in self.results)})")
        return self.compiled([])

    def compiled(self, extra: list[str]) -> Callable[..., Any]:
        parameters = ", ".join([*(self.names[node] for node in self.arguments), *extra])
        exec("\n    ".join([f"def kernel({parameters}):", *self.lines, "return None"]), self.namespace)
        return self.namespace["kernel"]
