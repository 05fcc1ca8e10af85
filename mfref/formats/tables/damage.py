"""The one answer to a binary file that a library cannot unpack."""

from collections.abc import Iterator
from contextlib import contextmanager
from warnings import catch_warnings

from mfref.errors import FileError, MfrefError, quoted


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
