"""CSV that reads back to the same doubles."""

import csv
import io
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

_BATCH_ROWS = 16_384


def write_table(file: BinaryIO, columns: Mapping[str, NDArray[Any]], units: Mapping[str, str]) -> None:
    """Write the columns, broadcast and flattened, under `name [unit]` headers. What is not finite is left blank."""
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(f"{name} [{units[name]}]" for name in columns)
    arrays = np.broadcast_arrays(*columns.values())
    file.write(header.getvalue().encode())
    for start in range(0, arrays[0].size if arrays else 0, _BATCH_ROWS):
        rows = np.column_stack([array.flat[start : start + _BATCH_ROWS] for array in arrays]).astype(float)
        # Printing is the whole cost, and orjson prints the shortest exact digits ten times faster than repr.
        nested = orjson.dumps(rows, option=orjson.OPT_SERIALIZE_NUMPY)
        file.write(nested[2:-2].replace(b"],[", b"\n").replace(b"null", b"") + b"\n")
