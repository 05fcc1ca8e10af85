"""Guards against a file that is too large or damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from warnings import catch_warnings

from mfref.errors import FileError, MfrefError, quoted

FILE_BYTES = 4_000_000_000
UNPACKED_BYTES = 2_000_000_000
ROWS = 20_000_000
COLUMNS = 2_000
SHEET_CELLS = 50_000_000
LINE_LENGTH = 1_000_000


def enforce(count: int, limit: int, what: str, where: str) -> None:
    if count > limit:
        raise FileError(f"{where} has more than {limit:,} {what}, which is the limit. Split it or leave some out.")


@contextmanager
def unpacking(name: str, kind: str) -> Iterator[None]:
    """Damaged bytes make the libraries raise almost anything, even a Rust panic, which is no Exception."""
    try:
        with catch_warnings(action="ignore"):
            yield
    except (MfrefError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise FileError(
            f"{name} cannot be read as {kind} ({quoted(error)}). If it is damaged or has a password, save it again."
        ) from error
