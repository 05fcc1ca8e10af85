"""Runs an array kernel block by block, so that its working set stays in cache and its memory stays bounded."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np

from mfref.arrays import Array, Magnitude
from mfref.numeric.kernels import ArrayKernel

BLOCK = 16_384
_POINTS_PER_THREAD = 100_000
_DOUBLES_PER_THREAD = 1_150_000
_CACHE_LINE = 8
_LARGEST_KEPT = 4096
_DOUBLES = {np.dtype(float)}


def run(kernel: ArrayKernel, values: Sequence[Magnitude], results: int) -> tuple[Array, ...]:
    """The kernel's results at every point that the values broadcast to."""
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    shapes = {array.shape for array in arrays}
    shape = next(iter(shapes)) if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    outputs = tuple([np.empty(shape) for _ in range(results)])
    size = outputs[0].size

    if len(shapes) == len(shape) == 1 and size <= BLOCK and {array.dtype for array in arrays} == _DOUBLES:
        rows = kernel.spare.pop(size, None) or list(_scratch(kernel.scratch, size))
        with np.errstate(all="ignore"):
            kernel.run(*values, *outputs, *rows)
        if size <= _LARGEST_KEPT:
            kernel.spare.clear()
            kernel.spare[size] = rows
        return outputs

    places = [index for index, value in enumerate(values) if isinstance(value, np.ndarray)]
    threads = min(kernel.threads, size // _POINTS_PER_THREAD, cores())
    # Longer calls hand the interpreter lock over less often, which threads gain more from than from the cache.
    block_size = (
        BLOCK if threads < 2 else min(max(_DOUBLES_PER_THREAD // (kernel.scratch + len(arrays)), BLOCK), 4 * BLOCK)
    )

    def run_range(limits: tuple[int, int]) -> None:
        arguments, scratch = list(values), _scratch(kernel.scratch, min(size, block_size))
        blocks = np.nditer(  # type: ignore[call-overload]
            [*arrays, *outputs],
            flags=["external_loop", "buffered", "ranged", "zerosize_ok"],
            op_flags=[["readonly"]] * len(arrays) + [["writeonly", "contig"]] * results,
            op_dtypes=[float] * (len(arrays) + results),
            casting="same_kind",
            buffersize=block_size,
        )
        blocks.iterrange = limits
        with blocks, np.errstate(all="ignore"):
            for block in blocks:
                block = block if isinstance(block, tuple) else (block,)
                for place, part in zip(places, block, strict=False):
                    arguments[place] = part
                kernel.run(*arguments, *block[len(arrays) :], *scratch[:, : len(block[0])])

    if threads > 1:
        # A pool that lives only for the call is safe across a fork.
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run_range, pairwise(size * share // threads for share in range(threads + 1))))
    elif size:
        run_range((0, size))
    return outputs


def ends(array: Array) -> tuple[float, float]:
    """The least and greatest value, which are NaN if any is; 0 for an empty array."""
    if not array.size:
        return 0.0, 0.0
    if array.size <= BLOCK:  # several times less overhead than a reduction, but it may copy
        return array.item(array.argmin()), array.item(array.argmax())
    return float(array.min()), float(array.max())


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _scratch(rows: int, size: int) -> Array:
    """Rows that start on cache lines, which vector loads and stores need for full speed."""
    width = -(-size // _CACHE_LINE) * _CACHE_LINE
    memory = np.empty(rows * width + _CACHE_LINE)
    start = -(memory.ctypes.data // 8) % _CACHE_LINE
    return memory[start : start + rows * width].reshape(rows, width)[:, :size]
