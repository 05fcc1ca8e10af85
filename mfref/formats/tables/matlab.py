"""MATLAB files with a vector for each channel, and the axes of the Tire Test Consortium, which saves them so."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mfref.errors import FileError
from mfref.formats.tables import binary, limits
from mfref.formats.tables.headings import Request, recognise
from mfref.formats.tables.names import COLUMNS
from mfref.formats.tables.objects import block_of_arrays
from mfref.formats.tables.table import Block, Note
from mfref.models.axes import reversed_in, sign
from mfref.words import quoted

_HEADER_BYTES = 128
_COMPRESSED = 15


def is_mat_file(data: bytes) -> bool:
    return data.startswith(b"MATLAB ") and data[_HEADER_BYTES - 2 : _HEADER_BYTES] in (b"IM", b"MI")


def variables_of(data: bytes, name: str) -> dict[str, object]:
    if data.startswith(b"MATLAB 7.3"):
        raise FileError(f"{name} is in MATLAB's HDF5 format. Save it again with save(..., '-v7').")
    with limits.unpacking(name, "a MATLAB file"):
        size, intact = _inspect(data, name)
        return binary.variables(data) if intact else limits.isolated(binary.variables, data, size)


def read(data: bytes, name: str, request: Request) -> Block:
    top = variables_of(data, name)
    with limits.unpacking(name, "a MATLAB file"):
        (path, variables), *others = list(_structs("", top, request)) or [("", top)]
        if others:
            raise FileError(
                f"{name} has columns in {quoted(path[1:]) if path else 'its top level'} and in "
                f"{quoted(others[0][0][1:])}. Save one table alone, as save(file, '-struct', 'S') does."
            )
        units = _channel_units(variables.pop("channel", top.get("channel")))
    labels = [label for label, value in variables.items() if label[:2] != "__" and not isinstance(value, str)]
    stated = [units.get(label.upper()) for label in labels]
    block = block_of_arrays(name, labels, stated, [variables[label] for label in labels], request)
    return replace(block, header=block.header._replace(sae=True)) if units else block


def _structs(path: str, value: object, request: Request) -> Iterator[tuple[str, dict[str, object]]]:
    """The structs that hold columns, at any depth, with the top level as one."""
    if isinstance(value, dict):
        kinds = (np.ndarray,) if path else (np.ndarray, int, float)  # lone numbers in a struct are likelier settings
        if any(isinstance(field, kinds) and recognise(label, request) for label, field in value.items()):
            yield path, value
        for label, field in value.items():
            yield from _structs(f"{path}.{label}", field, request)
    for i, item in enumerate(value, 1) if isinstance(value, list) else ():
        yield from _structs(f"{path}({i})", item, request)


def _channel_units(channel: object) -> dict[str, str]:
    if not isinstance(channel, dict) or not {"name", "units"} <= channel.keys():
        return {}
    names, units = ([str(text).strip() for text in np.atleast_1d(channel[part])] for part in ("name", "units"))
    return {name.upper(): {"lb": "lbf", "[]": ""}.get(unit, unit) for name, unit in zip(names, units, strict=True)}


def in_iso_axes(block: Block) -> Block | None:
    """The block converted from SAE axes, if it is the consortium's. A copy with a positive load has other signs."""
    if not (block.header.sae or (block.header.consortium and np.mean(block.columns["Fz"].values < 0) > 0.5)):
        return None
    names = [name for name in COLUMNS if name in block.columns and sign(name, reversed_in("sae")) < 0]
    negated = {name: block.columns[name]._replace(gain=-1) for name in names}
    note = f"{block.where} is in SAE axes; negated {', '.join(negated) or 'nothing'} to give ISO axes."
    return replace(block, columns={**block.columns, **negated}, notes=[Note(note, "axes"), *block.notes])


def _inspect(data: bytes, name: str) -> tuple[int, bool]:
    """The unpacked size, and whether checksums show every variable to be intact. Only compressed ones have them."""
    tag = struct.Struct("<II" if data[_HEADER_BYTES - 2 : _HEADER_BYTES] == b"IM" else ">II")
    position, total, intact = _HEADER_BYTES, 0, True
    while position + tag.size <= len(data):
        kind, size = tag.unpack_from(data, position)
        if not size or position + tag.size + size > len(data):
            raise ValueError("a variable is cut short")
        position += tag.size
        stream, packed = zlib.decompressobj(), data[position : position + size]
        unpacked = tag.unpack(stream.decompress(packed, tag.size))[1] if kind == _COMPRESSED else size
        position, total = position + size, total + unpacked
        limits.enforce(total, limits.UNPACKED_BYTES, "bytes unpacked", name)
        if kind == _COMPRESSED:
            stream.decompress(stream.unconsumed_tail, unpacked + 1)
        intact &= stream.eof
    return total, intact
