"""What all candidates share: units on the way in and out, a time limit, and finding the input that broke one."""

import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mfref.checking.comparison import described, point_of
from mfref.checking.points import Array, Points
from mfref.checking.report import Finding
from mfref.checking.signature import Signature
from mfref.errors import MfrefError, UsageError, quoted
from mfref.formats.files import PathLike, decode, read_bytes

_LARGEST_SOURCE = 20_000_000
_SHORTEST_TRIAL = 0.5
# A check borrows what the whole process shares: the warning filters, and hypothesis's home and random seed.
# Two that overlapped would each put back what the other had set.
_ONE_AT_A_TIME = threading.RLock()


class Breakdown(Exception):
    """A batch gave no results. `kind` is crash, timeout or shape."""

    def __init__(self, kind: str, what: str) -> None:
        super().__init__(kind, what)
        self.kind, self.what = kind, what


class CandidateError(MfrefError):
    """A breakdown, with the input that caused it."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding


class Reply(NamedTuple):
    """One row for each output, in the signature's units, and what was raised at which points."""

    values: Array
    errors: Mapping[int, str] = {}
    takes_quantities: bool = False
    arithmetic: Collection[int] = ()
    """The points whose error is one such as a division by zero, where other languages give NaN."""


class Raised(NamedTuple):
    text: str
    is_arithmetic: bool


Call = Callable[[Array, float, bool], Reply]
"""Takes one row for each input, a time limit, and whether to pass quantities in other units."""


class Code(ABC):
    """Someone's implementation."""

    name: str

    def stated_signature(self) -> str | None:
        return None

    @abstractmethod
    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        """Make it ready to be called. `folder` is for scratch files, and `cleanup` runs when the check ends."""


class Runner:
    def __init__(self, code: Code, signature: Signature, timeout: float) -> None:
        self.name, self.signature, self.timeout = code.name, signature, timeout
        self.errors: Mapping[int, str] = {}
        self._arithmetic: Collection[int] = ()
        self.takes_quantities = False
        self._code = code

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(_ONE_AT_A_TIME)
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mfref-", ignore_cleanup_errors=True))
            self._call = self._code.prepare(self.signature, Path(folder), cleanup)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, points: Points, *, other_units: bool = False) -> Points:
        """The outputs in SI, finite or not."""
        si_factors = self.signature.si_factors
        batch = np.array([points[name] / si_factors[name] for name in self.signature.inputs])
        # Dividing by the unit's size again can leave 4.999999999999999 where 5 was meant.
        short = np.array([float(f"{value:.14g}") for value in batch.flat]).reshape(batch.shape)
        try:
            values, self.errors, self.takes_quantities, self._arithmetic = self._call(short, self.timeout, other_units)
        except Breakdown as breakdown:
            raise CandidateError(self._traced(breakdown, short, points)) from None
        with np.errstate(over="ignore"):
            return {name: row * si_factors[name] for name, row in zip(self.signature.outputs, values, strict=True)}

    def raised(self) -> dict[int, Raised]:
        """The errors of the last run, by point."""
        return {index: Raised(text, index in self._arithmetic) for index, text in self.errors.items()}

    def _traced(self, breakdown: Breakdown, batch: Array, points: Points) -> Finding:
        """Halve the batch until one point is left that breaks the candidate in the same way."""

        def breaks(start: int, stop: int, limit: float) -> bool:
            try:
                self._call(batch[:, start:stop], limit, False)
            except Breakdown as again:
                return again.kind == breakdown.kind
            return False

        start, stop, began = 0, batch.shape[1], time.monotonic()
        if breaks(0, 1, min(self.timeout, 5.0)):
            stop = 1
        limit = min(self.timeout, _SHORTEST_TRIAL + 3 * (time.monotonic() - began))
        while stop - start > 1:
            middle = (start + stop) // 2
            start, stop = (start, middle) if breaks(start, middle, limit) else (middle, stop)
        point = point_of({name: points[name] for name in self.signature.inputs}, start)
        if stop == 1 or breaks(start, stop, limit):
            return Finding(breakdown.kind, (), f"At {described(point)}, the candidate {breakdown.what}", point)
        hint = " If it is only slow, raise the timeout." if breakdown.kind == "timeout" else ""
        where = f"On a batch of {batch.shape[1]} points, such as {described(point)}, but on no single point,"
        return Finding(breakdown.kind, (), f"{where} the candidate {breakdown.what}{hint}", point)


def split_target(target: PathLike, name: str | None, *, dotted: bool = False) -> tuple[Path, str]:
    """FILE:NAME as its two parts. Without a name, the function is named like the file."""

    def is_name(text: str) -> bool:
        return all(map(str.isidentifier, text.split(".") if dotted else [text]))

    path, colon, tail = str(target).rpartition(":")
    if name is None and colon and len(path) > 1 and is_name(tail):  # one letter is a Windows drive
        target, name = path, tail
    name = name or Path(target).stem
    if not (is_name(name) and name.isascii()):
        raise UsageError(f"{quoted(name)} is not the name of a function. Write FILE:NAME.")
    return Path(target), name


def shown_path(path: Path) -> str:
    """From the working folder, which tells front/tyre.c from rear/tyre.c. A file elsewhere goes by its name."""
    whole, here = path.parent.resolve() / path.name, Path.cwd().resolve()
    return whole.relative_to(here).as_posix() if whole.is_relative_to(here) else path.name


def source_of(path: Path) -> str:
    return decode(read_bytes(path, _LARGEST_SOURCE), path).replace("\r\n", "\n").replace("\r", "\n")
