"""Reading and writing whole files safely."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import BinaryIO

lazy from chardet import detect

from mfref.errors import FileError

PathLike = str | os.PathLike[str]
_PIECE = 1 << 20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
# Windows' own [°] and N·m, which GBK would read as Chinese characters, swallowing the ] and the m.
_SINGLE_BYTE_UNITS = re.compile(rb"\[\xb0]|N\xb7m")


def read_bytes(path: PathLike, limit: int) -> bytes:
    """The file's content, refused if it is larger than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe or device reports no size, so it is read in pieces, up to the limit.
            pieces = islice(iter(lambda: file.read(size or _PIECE), b""), limit // (size or _PIECE) + 1)
            data = None if size > limit else b"".join(pieces)
    except (OSError, ValueError) as error:
        raise FileError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
    if data is None or len(data) > limit:
        raise FileError(f"{path} is larger than {limit / 1e6:g} MB, the limit for this kind of file.")
    return data


def decode(data: bytes) -> str:
    """The text of a file saved as UTF-8, UTF-16, GBK or Windows-1252. Of other encodings, only ASCII is right."""
    # A table has too few letters to choose among all encodings.
    choices = ["cp1252"] if _SINGLE_BYTE_UNITS.search(data, 0, _PIECE) else _ENCODINGS
    encoding = detect(data, max_bytes=len(data) + 1, include_encodings=choices)["encoding"]
    return data.decode(encoding or "utf-8", "replace")


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once it is whole."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a device or pipe cannot be replaced
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        # Replacing asks only for the folder's permission, and root is never refused.
        if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            raise FileError(f"Cannot write {path}: it is read-only. Choose another name, or make it writable.")
        draft = target.with_name(f".mfref-{secrets.token_hex(6)}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, leaving any old file whole if that fails."""
    with replacing(path) as file:
        file.write(text.encode(errors="replace"))
