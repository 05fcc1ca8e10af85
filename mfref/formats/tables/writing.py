"""CSV that reads back to the same doubles."""

import csv
import io
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

_BATCH_ROWS = 16_384


def write_table(file: BinaryIO, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> None:
    """Write the columns, broadcast and flattened, under `name [unit]` headers. NaN, for not given, is a blank cell."""
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(f"{name} [{units[name]}]" for name in columns)
    arrays = np.broadcast_arrays(*columns.values())
    file.write(header.getvalue().encode())
    for start in range(0, arrays[0].size if arrays else 0, _BATCH_ROWS):
        texts = [_texts(array.flat[start : start + _BATCH_ROWS].astype(float)) for array in arrays]
        file.write(("\n".join(map(",".join, zip(*texts, strict=True))) + "\n").encode())


def _texts(values: NDArray[np.float64]) -> list[str]:
    # Printing is the whole cost and sweeps repeat their inputs, so each value is printed once. Bits keep -0 from 0.
    bits, positions = np.unique(values.view(np.int64), return_inverse=True)
    distinct = bits.view(float)
    texts = np.array(list(map(repr, distinct.tolist())), object)
    texts[np.isnan(distinct)] = ""
    return texts[positions].tolist()
