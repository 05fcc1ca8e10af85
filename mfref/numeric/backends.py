"""A function in the terms of another library, which can then compile, map and differentiate it."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from importlib.util import find_spec
from numbers import Real
from typing import Any

import numpy as np

from mfref.errors import UnitError, UsageError
from mfref.numeric.function import Function
from mfref.numeric.kernels import traceable_kernel, with_parameters
from mfref.words import quoted, suggestion

Tensor = Any
"""An array, a tracer or a symbol of the library."""
Step = Callable[..., tuple[Tensor]]
Operations = Mapping[str, Callable[..., Tensor]]

# A traced loop cannot stop early. The radii settle in 3 to 8 steps, and a last step this small, which single
# precision can still reach, leaves an error far below it.
_ROOT_STEPS = 12
_ROOT_TOLERANCE = 1e-5
_SAME_NAME = ("exp", "log", "sin", "cos", "tan", "tanh", "atan", "atan2", "acos", "sqrt", "sign")


def require(backend: str, choices: tuple[str, ...]) -> None:
    if backend not in choices:
        raise UsageError(f"There is no back end {quoted(backend)} here. {suggestion(str(backend), choices)}")
    if find_spec(backend) is None:
        raise UsageError(f"The back end {backend} is not installed. Install it with: pip install {backend}")


def function_class(backend: str) -> type[Function]:
    if backend != "numba":
        return Function
    from mfref.numeric.compiled import CompiledFunction

    return CompiledFunction


def lambdified(function: Function, backend: str) -> Callable[..., Any]:
    """It takes the arguments by position or by name, and gives a single result alone."""
    function.equations  # noqa: B018 - what the set lacks is refused now, and not at the first call
    if backend == "numba":
        return function.jitted()  # type: ignore[attr-defined]
    if backend == "casadi":
        return _casadi(function)
    names = [argument.name for argument in function.arguments]
    evaluate = {"math": _math, "numpy": _numpy, "jax": _jax, "torch": _torch}[backend](function)
    return with_parameters(names, evaluate, single=len(function.outputs) == 1)


def _bare(value: Tensor) -> Tensor:
    """Converting a quantity would drop its unit, or turn degrees into radians."""
    if hasattr(value, "units") or hasattr(value, "unit"):
        raise UnitError("This function takes bare numbers, in the units of its signature. Give quantities to evaluate.")
    return [_bare(item) for item in value] if isinstance(value, list | tuple) else value


def _math(function: Function) -> Callable[..., tuple[float, ...]]:
    return lambda values: function.at_point(*[x if type(x) is float else float(_bare(x)) for x in values])


def _numpy(function: Function) -> Callable[..., tuple[Tensor, ...]]:
    def numbers(value: Tensor) -> Tensor:
        if isinstance(value, Real):
            return float(value)
        return np.ma.filled(value.astype(float), np.nan) if np.ma.isMaskedArray(value) else np.asarray(_bare(value))

    return lambda values: function(*map(numbers, values))


def _jax(function: Function) -> Callable[..., tuple[Tensor, ...]]:
    import jax
    import jax.numpy as jnp

    # Unrolled steps would take minutes to compile, so the root is a loop with a derivative of its own.
    def looped(step: Step, start: Tensor, *captured: Tensor) -> Tensor:
        x = jnp.broadcast_to(start, jnp.broadcast_shapes(*map(jnp.shape, (start, *captured))))
        return jax.lax.fori_loop(0, _ROOT_STEPS, lambda _, x: x - step(x, *captured)[0], x)

    def implicitly(step: Step, given: tuple[Tensor, ...], changes: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        x = root(step, *given)
        _, by_root = jax.jvp(lambda x: step(x, *given[1:])[0], [x], [jnp.ones_like(x)])
        _, by_others = jax.jvp(lambda *captured: step(x, *captured)[0], given[1:], changes[1:])
        return x, -by_others / by_root

    # JAX's own rule squares the divisor, which overflows single precision at the origin of combined slip.
    def divided(given: tuple[Tensor, Tensor], changes: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        quotient = divide(*given)
        return quotient, (changes[0] - quotient * changes[1]) / given[1]

    divide = jax.custom_jvp(lambda x, y: x / y)
    divide.defjvp(divided)
    root = jax.custom_jvp(looped, nondiff_argnums=(0,))
    root.defjvp(implicitly)
    operations = {name: getattr(jnp, name) for name in (*_SAME_NAME, "pow", "where")}
    kernel = _kernel(function, {**operations, "root": root, "divide": divide})

    @jax.jit  # type: ignore[untyped-decorator]
    def traced(*arrays: Tensor) -> tuple[Tensor, ...]:
        dtype, shape = jnp.result_type(float, *arrays), jnp.broadcast_shapes(*(array.shape for array in arrays))
        results = kernel(*(array.astype(dtype) for array in arrays))
        return tuple(jnp.broadcast_to(jnp.asarray(result, dtype), shape) for result in results)

    return lambda values: traced(*(jnp.asarray(_bare(value)) for value in values))


def _torch(function: Function) -> Callable[..., tuple[Tensor, ...]]:
    import torch

    def tensor(value: Tensor, like: Tensor) -> Tensor:
        return torch.as_tensor(value, dtype=like.dtype, device=like.device)

    # Torch would make a constant in its default precision, or not take it at all.
    operations = {name: getattr(torch, name) for name in _SAME_NAME} | {
        "pow": torch.pow,
        "where": torch.where,
        "like": tensor,
    }
    kernel = _kernel(function, operations)

    def evaluate(values: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        given = [torch.as_tensor(x) for x in values if isinstance(x, torch.Tensor | np.ndarray)]
        dtypes = [x.dtype for x in given if x.is_floating_point()] or [torch.get_default_dtype()]
        like = torch.zeros((), dtype=reduce(torch.promote_types, dtypes), device=given[0].device if given else None)
        tensors = [x.to(like) if isinstance(x, torch.Tensor) else tensor(_bare(x), like) for x in values]
        blank = like.expand(torch.broadcast_shapes(*[x.shape for x in tensors]))
        return tuple([result + blank for result in kernel(*tensors)])

    return evaluate


def _casadi(function: Function) -> Callable[..., Any]:
    import casadi

    operations = {name: getattr(casadi, name) for name in _SAME_NAME} | {"pow": casadi.power, "where": casadi.if_else}
    inputs, outputs = ([symbol.name for symbol in side] for side in (function.arguments, function.outputs))
    symbols = [casadi.SX.sym(name) for name in inputs]
    results = [casadi.densify(casadi.SX(result)) for result in _kernel(function, operations)(*symbols)]
    return casadi.Function("tyre", symbols, results, inputs, outputs)


def _unrolled(step: Step, x: Tensor, *captured: Tensor) -> Tensor:
    for _ in range(_ROOT_STEPS):
        x = x - step(x, *captured)[0]
    return x


def _kernel(function: Function, library: Operations) -> Callable[..., tuple[Tensor, ...]]:
    # Merged factors could leave the range of single precision.
    lowered = function.lowered((False,) * len(function.arguments), "none", merge_factors=False)
    return traceable_kernel(*lowered, _operations(library))


def _operations(library: Operations) -> Operations:
    """The graph's operations, written so that the library's own differentiation follows mfref's rule at kinks.

    Where a slope would be infinite the function is given a harmless argument, since 0 times infinity is NaN even in
    a branch that is not taken.
    """
    sign, choose = library["sign"], library["where"]
    like: Callable[..., Tensor] = library.get("like", lambda value, other: value)

    def where(test: Tensor, then: Tensor, otherwise: Tensor, x: Tensor) -> Tensor:
        return choose(test, *[like(y, x) if isinstance(y, float) else y for y in (then, otherwise)])

    def if_zero(x: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
        return where(x == 0, then, otherwise, x)

    def if_negative(x: Tensor, then: Tensor, otherwise: Tensor) -> Tensor:
        return where(x < 0, then, otherwise, x)

    def lesser(x: Tensor, y: Tensor) -> Tensor:
        return if_negative(x - y, x, if_negative(y - x, y, (x + y) / 2))

    def power(x: Tensor, y: Tensor) -> Tensor:
        if isinstance(x, float):
            return library["pow"](like(x, y), y)
        fixed = isinstance(y, float)
        at_zero = (0.0 if y > 0 else math.inf) if fixed else if_zero(y, 1.0, if_negative(y, math.inf, 0.0))
        return if_zero(x, at_zero, library["pow"](if_zero(x, 1.0, x), y))

    def acos(x: Tensor) -> Tensor:
        return if_zero(1 - x * x, (1 - sign(x)) * (math.pi / 2), library["acos"](if_zero(1 - x * x, 0.0, x)))

    def atan2(y: Tensor, x: Tensor) -> Tensor:
        size = x * x + y * y
        return library["atan2"](like(y, size) if isinstance(y, float) else y, if_zero(size, 1.0, x))

    def newton(step: Step, start: Tensor, *captured: Tensor) -> Tensor:
        x = library.get("root", _unrolled)(
            step, like(start, captured[0]) if isinstance(start, float) and captured else start, *captured
        )
        (change,) = step(x, *captured)
        return if_negative(_ROOT_TOLERANCE * x * sign(x) - change * sign(change), math.nan, x)

    return {
        **library,
        "Abs": lambda x: x * sign(x),
        "sgn": sign,
        "Min": lesser,
        "Max": lambda x, y: -lesser(-x, -y),
        "sqrt": lambda x: if_zero(x, 0.0, library["sqrt"](if_zero(x, 1.0, x))),
        "cbrt": lambda x: sign(x) * power(x * sign(x), 1 / 3),
        **{function.__name__: function for function in (if_zero, if_negative, power, acos, atan2, newton)},
    }
