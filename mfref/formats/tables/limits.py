"""How large a table may be."""

from mfref.errors import FileError

FILE_BYTES = 4_000_000_000
UNPACKED_BYTES = 2_000_000_000
ROWS = 20_000_000
COLUMNS = 2_000
SHEET_CELLS = 50_000_000
LINE_LENGTH = 1_000_000


def enforce(count: int, limit: int, what: str, where: str) -> None:
    if count > limit:
        raise FileError(f"{where} has more than {limit:,} {what}, which is the limit. Split it or leave some out.")
