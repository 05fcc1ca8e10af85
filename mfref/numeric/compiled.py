"""Machine code from the graph, through numba.

The graph goes to LLVM directly, as operations on whole vectors of points. Numba's own reading of a tyre's Python
source takes several times as long, and LLVM would vectorise neither a root nor a call of the C library.
"""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from mfref.arrays import Array, Magnitude
from mfref.numeric import blocks
from mfref.numeric.function import Function
from mfref.numeric.graph import Node, Operand, inputs_of, schedule
from mfref.numeric.kernels import ArrayKernel, with_parameters
from mfref.symbolic.equations import NEWTON_STEPS, NEWTON_TOLERANCE

# More than one register holds, so that the processor has other work while it waits for a long chain of results.
_LANES = 16
_DOUBLE, _INDEX, _LANE = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_ARITHMETIC = {"add": "fadd", "subtract": "fsub", "multiply": "fmul", "divide": "fdiv"}
_INTRINSICS = {"sqrt": "sqrt", "Abs": "fabs", "copysign": "copysign", "rint": "rint"}
_READ, _WRITTEN = (types.Array(types.float64, 1, "C", readonly=flag) for flag in (True, False))

# A child that was forked in the middle of a compilation would wait for ever for numba's lock.
_compiling = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire, after_in_parent=_compiling.release, after_in_child=_compiling.release
    )


class CompiledFunction(Function):
    """The same function, compiled at its first use with each mix of numbers and arrays."""

    def jitted(self) -> Callable[..., Any]:
        """For Python and for other numba code. It takes numbers or arrays, and gives a single result alone."""
        point = self._point

        def evaluate(values: tuple[Magnitude, ...]) -> None:
            raise NotImplementedError("only compiled code calls this")

        @overload(evaluate)
        def _(values):  # type: ignore[no-untyped-def]
            if not all(isinstance(getattr(kind, "dtype", kind), types.Integer | types.Float) for kind in values):
                return None
            if not any(isinstance(kind, types.Array) for kind in values):
                return lambda values: point(values)
            return self._broadcasting()

        names = [argument.name for argument in self.arguments]
        return numba.njit(with_parameters(names, evaluate, single=len(self.outputs) == 1))

    def _broadcasting(self) -> Callable[..., Any]:
        """Python for numba, which cannot build a tuple in a loop."""

        def each(form: str, symbols: Sequence[object]) -> str:
            return "".join(f"{form.format(index)}, " for index in range(len(symbols)))

        source = f"""def broadcasting(values):
            shape = np.broadcast_shapes({each("np.shape(values[{}])", self.arguments)})
            size = np.broadcast_to(np.zeros(()), shape).size
            out = np.empty(({len(self.outputs)}, max(size, {_LANES})))
            loop(({each("flat(values[{}], shape)", self.arguments)}), ({each("out[{}]", self.outputs)}))
            return ({each("out[{}][:size].reshape(shape)", self.outputs)})"""
        namespace: dict[str, Any] = {"np": np, "flat": _flat, "loop": self._loop((True,) * len(self.arguments))}
        exec(source, namespace)
        return namespace["broadcasting"]

    @cached_property
    def _point(self) -> Callable[..., Any]:
        arguments, results = self.lowered((True,) * len(self.arguments), "compiled")

        def typed(_, values):  # type: ignore[no-untyped-def]
            def emit(context, builder, signature, given):  # type: ignore[no-untyped-def]
                numbers = zip(cgutils.unpack_tuple(builder, given[0]), values, strict=True)
                doubles = [context.cast(builder, number, kind, types.float64) for number, kind in numbers]
                emitter = _Emitter(builder, 1)
                emitter.values |= zip(arguments, map(emitter.spread, doubles), strict=True)
                found = [builder.extract_element(vector, _LANE(0)) for vector in emitter.computed(results)]
                return context.make_tuple(builder, signature.return_type, found)

            return types.UniTuple(types.float64, len(results))(values), emit

        return intrinsic(typed)

    def _loop(self, arrays: tuple[bool, ...]) -> Callable[..., Any]:
        """Fills contiguous arrays that are at least `_LANES` long."""
        arguments, results = self.lowered(arrays, "compiled")

        def emit(context, builder, signature, given):  # type: ignore[no-untyped-def]
            inputs, outputs = (
                [
                    context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else value
                    for kind, value in zip(kinds, cgutils.unpack_tuple(builder, values), strict=True)
                ]
                for kinds, values in zip(signature.args, given, strict=True)
            )
            emitter, size = _Emitter(builder, _LANES), outputs[0].nitems
            emitter.values |= {n: emitter.spread(x) for n, x in zip(arguments, inputs, strict=True) if not n.is_array}
            emitter.computed([node for node in schedule(results) if not node.is_array])
            last = builder.sub(size, _INDEX(_LANES))
            with cgutils.for_range_slice(builder, _INDEX(0), size, _INDEX(_LANES)) as (index, _):
                # The last vector overlaps the one before, so none reaches past the end.
                start = builder.select(builder.icmp_signed("<", index, last), index, last)

                def place(array: cgutils.Structure) -> ir.Value:
                    return builder.bitcast(builder.gep(array.data, [start]), emitter.type.as_pointer())

                for node, array in zip(arguments, inputs, strict=True):
                    if node.is_array:
                        emitter.values[node] = builder.load(place(array), align=1)
                for vector, array in zip(emitter.computed(results), outputs, strict=True):
                    builder.store(vector, place(array), align=1)
            return context.get_dummy_value()

        return intrinsic(lambda _, inputs, outputs: (types.void(inputs, outputs), emit))

    def _scalar_kernel(self) -> Callable[..., tuple[float, ...]]:
        point = self._point
        with _compiling:
            kernel = numba.njit([(types.Tuple([types.float64] * len(self.arguments)),)])(lambda values: point(values))
        return lambda *values: kernel(values)

    def _rewrites(self, values: Sequence[Magnitude]) -> str:
        return "compiled"

    def _array_kernel(self, arrays: tuple[bool, ...], rewrites: str) -> ArrayKernel:
        loop, count = self._loop(arrays), len(arrays)
        kinds = (
            types.Tuple([_READ if x else types.float64 for x in arrays]),
            types.Tuple([_WRITTEN] * len(self.outputs)),
        )
        with _compiling:
            kernel = numba.njit([kinds], nogil=True)(lambda inputs, outputs: loop(inputs, outputs))

        def run(*values: Any) -> None:
            outputs, size = values[count:], len(values[-1])
            if size >= _LANES:
                kernel(tuple(map(_readable, values[:count], arrays, strict=True)), outputs)
            elif size:
                longer = [np.resize(value, _LANES) if np.ndim(value) else value for value in values]
                run(*longer)
                for output, found in zip(outputs, longer[count:], strict=True):
                    output[...] = found[:size]

        return ArrayKernel(run, 0, {}, threads=blocks.cores())


def _readable(value: Magnitude, is_array: bool) -> Magnitude:
    if not is_array:
        return float(value)
    # One type for every array, or numba would want a kernel for each mix of those that can be written and cannot.
    view = np.ascontiguousarray(value).view()
    view.setflags(write=False)
    return view


@numba.njit  # type: ignore[untyped-decorator]
def _flat(value: Magnitude, shape: tuple[int, ...]) -> Array:
    points = np.broadcast_to(np.asarray(value), shape)
    flat = np.ones(max(points.size, _LANES))
    for index, number in enumerate(points.flat):
        flat[index] = number
    return flat


class _Emitter:
    """Writes nodes as LLVM instructions on vectors of doubles."""

    def __init__(self, builder: ir.IRBuilder, lanes: int) -> None:
        self.builder, self.lanes, self.type = builder, lanes, ir.VectorType(_DOUBLE, lanes)
        self.values: dict[Node, ir.Value] = {}

    def computed(self, results: Sequence[Operand]) -> list[ir.Value]:
        for node in schedule(results, known=self.values):
            operands = [self.value(operand) for operand in inputs_of(node)]
            self.values[node] = (
                self._root(node, operands[0]) if node.operation == "root" else self._applied(node, *operands)
            )
        return [self.value(result) for result in results]

    def value(self, operand: Operand) -> ir.Value:
        return self.values[operand] if isinstance(operand, Node) else self.type([_DOUBLE(operand)] * self.lanes)

    def spread(self, number: ir.Value) -> ir.Value:
        first = self.builder.insert_element(self.type(ir.Undefined), number, _LANE(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(_LANE, self.lanes)(None))

    def _applied(self, node: Node, x: ir.Value, *others: ir.Value) -> ir.Value:
        builder, name, zero = self.builder, node.operation, self.value(0.0)
        if name in _ARITHMETIC:
            return getattr(builder, _ARITHMETIC[name])(x, *others, flags=["contract"])
        if name in _INTRINSICS:
            return self._called(f"llvm.{_INTRINSICS[name]}.v{self.lanes}f64", x, *others)
        if name in ("if_zero", "if_negative"):
            return builder.select(builder.fcmp_ordered("==" if name == "if_zero" else "<", x, zero), *others)
        if name in ("Min", "Max"):  # a NaN on either side comes through
            (y,) = others
            kept = builder.select(builder.fcmp_ordered(">" if name == "Min" else "<", x, y), y, x)
            return builder.select(builder.fcmp_unordered("uno", y, y), y, kept)
        if name == "sgn":
            unit = self._called(f"llvm.copysign.v{self.lanes}f64", self.value(1.0), x)
            return builder.select(builder.fcmp_ordered("!=", x, zero), unit, x)
        if name == "doubled":  # 2**x for a whole x, written straight into the bits of the exponent
            whole = ir.VectorType(_INDEX, self.lanes)
            bits = builder.bitcast(builder.fadd(x, self.value(2.0**52 + 1023)), whole)
            return builder.bitcast(builder.shl(bits, whole([_INDEX(52)] * self.lanes)), self.type)
        return self._by_lane("pow" if name == "power" else name, x, *others)

    def _called(self, name: str, *operands: ir.Value) -> ir.Value:
        kind = ir.FunctionType(operands[0].type, [operand.type for operand in operands])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, kind, name), operands)

    def _by_lane(self, name: str, *operands: ir.Value) -> ir.Value:
        """A function that tyres seldom need, from the C library."""
        result = self.type(ir.Undefined)
        for lane in map(_LANE, range(self.lanes)):
            found = self._called(name, *(self.builder.extract_element(operand, lane) for operand in operands))
            result = self.builder.insert_element(result, found, lane)
        return result

    def _root(self, node: Node, start: ir.Value) -> ir.Value:
        """As `newton`: steps until every lane has settled, and NaN in those that do not."""
        builder, (unknown, step, *_) = self.builder, node.operands
        assert isinstance(unknown, Node)
        before, outside = builder.block, dict(self.values)
        loop, after = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(loop)
        builder.position_at_end(loop)
        x, count = builder.phi(self.type), builder.phi(_INDEX)
        self.values[unknown] = x
        (change,) = self.computed([step])
        self.values = outside
        root, counted = builder.fsub(x, change), builder.add(count, _INDEX(1))
        sizes = [self._called(f"llvm.fabs.v{self.lanes}f64", value) for value in (change, root)]
        moving = builder.fcmp_ordered(">", sizes[0], builder.fmul(sizes[1], self.value(NEWTON_TOLERANCE)))
        lanes = builder.bitcast(moving, ir.IntType(self.lanes))
        again = builder.and_(
            cgutils.is_not_null(builder, lanes), builder.icmp_signed("<", counted, _INDEX(NEWTON_STEPS))
        )
        for variable, first, later in ((x, start, root), (count, _INDEX(0), counted)):
            variable.add_incoming(first, before)
            variable.add_incoming(later, builder.block)
        builder.cbranch(again, loop, after)
        builder.position_at_end(after)
        return builder.select(moving, self.value(np.nan), root)
