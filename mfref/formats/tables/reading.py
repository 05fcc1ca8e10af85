"""Choosing the reader for a source."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from mfref.errors import FileError, UsageError
from mfref.formats.files import PathLike, decode, read_bytes
from mfref.formats.tables import carsim, limits, matlab, objects, tydex, workbook
from mfref.formats.tables.assembly import assemble
from mfref.formats.tables.delimited import Delimited
from mfref.formats.tables.headings import Request
from mfref.formats.tables.layout import read_grid
from mfref.formats.tables.table import Table

_UNNAMED = "the data"


class DataFrame(Protocol):
    @property
    def columns(self) -> Any: ...

    def items(self) -> Any: ...


Source = PathLike | bytes | DataFrame | Mapping[str, Any] | Table


def read_table(
    source: Source,
    *,
    units: Mapping[str, str] = {},
    constants: Mapping[str, float] = {},
    terms: Mapping[str, str] = {},
    carpet: str | None = None,
    wheel: str | None = None,
    allow_not_finite: bool = False,
) -> Table:
    """A table in SI from a path, the bytes of delimited text, a DataFrame or a dict of quantities.

    units: for columns that state none, such as {"Fz": "kN"}.
    constants: values in SI for columns that the table lacks.
    terms: further columns to read, by exact name, with their SI units.
    carpet: the output of a carpet that does not name it; "Fx,Fy,Mz" for several side by side.
    wheel: the axle and side, such as "2,1", if a CarSim file has different tyres.
    allow_not_finite: keep an output that reads nan or inf, as +inf.
    """
    if isinstance(source, Table):
        return source
    request = Request(units, constants, terms, carpet, wheel, allow_not_finite)
    name = Path(source).name if isinstance(source, str | os.PathLike) else _UNNAMED
    try:
        if isinstance(source, str | os.PathLike):
            return _from_file(source, name, request)
        if isinstance(source, bytes):
            limits.enforce(len(source), limits.FILE_BYTES, "bytes", name)
            return _from_text(decode(source), name, request)
        if isinstance(source, Mapping) or all(hasattr(source, part) for part in ("columns", "items", "index")):
            return assemble(name, [objects.read(source, name, request)], request)
    except MemoryError:
        raise FileError(f"There is not enough memory to read {name}. Split it or leave some rows out.") from None
    raise UsageError(f"A table is a path, a DataFrame or a dict of quantities, not a {type(source).__name__}.")


def _from_file(path: PathLike, name: str, request: Request) -> Table:
    # Content decides, since programs save text as .xls and workbooks as .csv.
    data = read_bytes(path, limits.FILE_BYTES)
    if data.startswith((workbook.XLSX_SIGNATURE, workbook.XLS_SIGNATURE)):
        blocks, notes = workbook.read(data, name, request)
        return assemble(name, blocks, request, notes)
    if matlab.is_mat_file(data):
        return assemble(name, [matlab.read(data, name, request)], request)
    text = decode(data)
    del data
    return _from_text(text, name, request)


def _from_text(text: str, name: str, request: Request) -> Table:
    if tydex.is_tydex(text):
        return tydex.read(text, name, request)
    if name.lower().endswith(".par") or carsim.has_carpets(text):
        return carsim.read(text, name, request)
    return assemble(name, read_grid(Delimited(text, name), request), request)
