"""Guards against a file that is too large or damaged."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from warnings import catch_warnings

from mfref.errors import FileError, MfrefError
from mfref.formats.tables import binary
from mfref.words import quoted

FILE_BYTES = 4_000_000_000
UNPACKED_BYTES = 2_000_000_000
ROWS = 20_000_000
COLUMNS = 2_000
BLOCKS = 10_000
SHEET_CELLS = 50_000_000
LINE_LENGTH = 1_000_000
UNPACKING_SECONDS = 20


def enforce(count: int, limit: int, what: str, where: str) -> None:
    if count > limit:
        raise FileError(f"{where} has more than {limit:,} {what}, which is the limit. Split it or leave some out.")


@contextmanager
def unpacking(name: str, kind: str) -> Iterator[None]:
    """Damaged bytes make the libraries raise almost anything, even a Rust panic, which is no Exception."""
    try:
        with catch_warnings(action="ignore"):
            yield
    except MfrefError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        raise FileError(
            f"{name} cannot be read as {kind} ({quoted(error)}). If it is damaged or has a password, save it again."
        ) from error


def isolated[T](function: Callable[[bytes], T], data: bytes, unpacked_size: int) -> T:
    """Calls a function of `binary` in a process of its own, with bounded time and memory."""
    # Each byte may become part of a Python object, and a slow machine unpacks a megabyte a second.
    memory, seconds = 1_000_000_000 + 100 * unpacked_size, UNPACKING_SECONDS + unpacked_size // 1_000_000
    command = [sys.executable, "-P", binary.__file__, function.__name__, str(memory)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(command, input=data, capture_output=True, timeout=seconds, env=environment)
    except subprocess.TimeoutExpired:
        raise ValueError(f"no end after {seconds} s") from None
    if done.returncode:
        raise ValueError("its content is not valid")
    return pickle.loads(done.stdout)
