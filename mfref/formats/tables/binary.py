"""The calls to the libraries that unpack binary files.

Damaged bytes can crash or stall them, so this also runs as a program: bytes in, a pickle out. It imports no part of
mfref, to start quickly.
"""

import io
import pickle
import sys
from contextlib import suppress

lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
lazy from scipy.io import loadmat


def sheets(data: bytes) -> dict[str, list[list[object]] | None]:
    """The rows of each worksheet by its title, or None if it is hidden."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    found: dict[str, list[list[object]] | None] = {}
    for sheet in book.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible:
            found[sheet.name] = None
        elif sheet.typ == SheetTypeEnum.WorkSheet:
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
            # An error cell has its text in `value`.
            found[sheet.name] = [[getattr(cell, "value", cell) for cell in row] for row in rows]
    return found


def variables(data: bytes) -> dict[str, object]:
    return loadmat(io.BytesIO(data), simplify_cells=True)


if __name__ == "__main__":
    function, memory = sys.argv[1:]
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
    pickle.dump({"sheets": sheets, "variables": variables}[function](sys.stdin.buffer.read()), sys.stdout.buffer)
