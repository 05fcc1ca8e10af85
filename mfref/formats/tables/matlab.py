"""MATLAB files with a vector for each channel, as the Tire Test Consortium saves them."""

import io
import struct
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from mfref.errors import FileError
from mfref.formats.tables import limits
from mfref.formats.tables.assembly import assemble
from mfref.formats.tables.headings import Request, identify
from mfref.formats.tables.limits import unpacking
from mfref.formats.tables.objects import block_of_arrays
from mfref.formats.tables.table import Table

_NEGATED_IN_SAE = ("Fz", "alpha", "Fy", "My", "Mz", "Fy0", "Mz0")
_HEADER_BYTES = 128
_COMPRESSED = 15


def is_mat_file(data: bytes) -> bool:
    return data.startswith(b"MATLAB ") and data[_HEADER_BYTES - 2 : _HEADER_BYTES] in (b"IM", b"MI")


def read(data: bytes, name: str, request: Request) -> Table:
    from scipy.io import loadmat

    if data.startswith(b"MATLAB 7.3"):
        raise FileError(f"{name} is in MATLAB's HDF5 format. Save it again with save(..., '-v7').")
    with unpacking(name, "a MATLAB file"):
        limits.enforce(_unpacked_size(data), limits.UNPACKED_BYTES, "bytes unpacked", name)
        variables = loadmat(io.BytesIO(data), simplify_cells=True)
        units = _channel_units(variables.pop("channel")) if "channel" in variables else None
    labels = [label for label, value in variables.items() if label[:2] != "__" and not isinstance(value, str)]
    headings, notes = identify(labels, [(units or {}).get(label.upper()) for label in labels], request, name)
    block = block_of_arrays(name, [(heading, variables[labels[i]]) for i, heading in headings.items()], notes, request)
    if units is None:  # not the consortium's, so nothing defines its signs
        return assemble(name, [block], request)

    negated = [column for column in _NEGATED_IN_SAE if column in block.columns]
    columns = {**block.columns, **{column: block.columns[column]._replace(gain=-1) for column in negated}}
    note = f"{name} is in SAE axes; negated {', '.join(negated) or 'nothing'} to give ISO axes."
    return replace(assemble(name, [replace(block, columns=columns)], request, [note]), axes="iso")


def _channel_units(channel: Any) -> dict[str, str]:
    names, units = ([str(text).strip() for text in np.atleast_1d(channel[part])] for part in ("name", "units"))
    # The consortium's files in US units write lb for a force.
    return {name.upper(): {"lb": "lbf", "[]": ""}.get(unit, unit) for name, unit in zip(names, units, strict=True)}


def _unpacked_size(data: bytes) -> int:
    """The sum of the sizes that the variables declare, found without unpacking them."""
    tag = struct.Struct("<II" if data[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">II")
    position, total = _HEADER_BYTES, 0
    while position + tag.size <= len(data):
        kind, size = tag.unpack_from(data, position)
        if not size or position + tag.size + size > len(data):
            raise ValueError("a variable is cut short")
        position += tag.size
        start = data[position : position + min(size, 1024)]
        total += tag.unpack(zlib.decompressobj().decompress(start, tag.size))[1] if kind == _COMPRESSED else size
        position += size
    return total
