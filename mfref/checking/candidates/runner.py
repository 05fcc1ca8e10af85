"""What all candidates share: units on the way in and out, a time limit, and finding the input that broke one."""

import re
import tempfile
import threading
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mfref.arrays import Array, Points, Span
from mfref.checking.comparison import described, point_of
from mfref.checking.report import Finding
from mfref.checking.signature import COEFFICIENTS, TIR, Constant, Constants, Signature, parse_signature
from mfref.errors import MfrefError, MfrefWarning, UsageError
from mfref.formats.files import PathLike, decode, read_bytes
from mfref.formats.parameter_files import write_parameters
from mfref.parameters import ParameterSet
from mfref.tyre import SiTyre
from mfref.words import quoted

_LARGEST_SOURCE = 20_000_000
_SHORTEST_TRIAL = 0.5
# A check borrows what the whole process shares: the warning filters, and hypothesis's home and random seed.
# Two that overlapped would each put back what the other had set.
_ONE_AT_A_TIME = threading.RLock()


class Breakdown(Exception):
    """A batch gave no results. `kind` is crash, timeout, shape or unsettled; `index` the point, if it is known."""

    def __init__(self, kind: str, what: str, index: int | None = None) -> None:
        super().__init__(kind, what)
        self.kind, self.what, self.index = kind, what, index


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


Call = Callable[[Array, float, bool, Constants], Reply]
"""Takes one row for each input, a time limit, whether to pass quantities in other units, and the other arguments."""


class Code(ABC):
    """Someone's implementation."""

    name: str
    limits: Mapping[str, Span] = {}
    """Once it is prepared: the values, in SI, beyond which an input is not tried unless the user gives a range."""
    notes: Sequence[str] = ()
    """Once it is prepared: what the report should say of how it was run."""

    def stated_signature(self) -> str | None:
        return None

    def completed(self, signature: Signature) -> Signature:
        """With the arguments that the code asks for in some other way."""
        return signature

    def parsed(self, signature: str | None, tyre: SiTyre | None) -> Signature:
        """The signature that is given, or else its own."""
        return self.completed(parse_signature(signature or self.stated_signature(), tyre))

    @abstractmethod
    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        """Make it ready to be called. `folder` is for scratch files, and `cleanup` runs when the check ends."""


class Runner:
    def __init__(
        self, code: Code, signature: Signature, timeout: float, parameters: ParameterSet | None = None
    ) -> None:
        self.name, self.signature, self.timeout = code.name, signature, timeout
        self.errors: Mapping[int, str] = {}
        self._arithmetic: Collection[int] = ()
        self.takes_quantities = False
        self._code, self._own_set = code, parameters
        self._constants: dict[ParameterSet | None, Constants] = {}

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(_ONE_AT_A_TIME)
            folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="mfref-", ignore_cleanup_errors=True))
            self._folder, self._constants = Path(folder), {}
            self._constants_for(self._own_set)  # refuses a set that has no .tir form
            self._call = self._code.prepare(self.signature, self._folder, cleanup)
            self.limits, self.notes = self._code.limits, self._code.notes
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def run(self, points: Points, parameters: ParameterSet | None = None, *, other_units: bool = False) -> Points:
        """The outputs in SI, finite or not. Code that takes its coefficients gets these, or else the reference's."""
        if parameters and not self.signature.takes_coefficients:
            raise UsageError(f"{self.name} does not take its coefficients.")
        constants = self._constants_for(parameters or self._own_set)
        si_factors = self.signature.si_factors
        batch = np.array([points[name] / si_factors[name] for name in self.signature.inputs])
        # Dividing by the unit's size again can leave 4.999999999999999 where 5 was meant.
        short = np.array([float(f"{value:.14g}") for value in batch.flat]).reshape(batch.shape)
        try:
            reply = self._call(short, self.timeout, other_units, constants)
        except Breakdown as breakdown:
            raise CandidateError(self._traced(breakdown, short, points, constants)) from None
        values, self.errors, self.takes_quantities, self._arithmetic = reply
        with np.errstate(over="ignore"):
            return {name: row * si_factors[name] for name, row in zip(self.signature.outputs, values, strict=True)}

    def _constants_for(self, parameters: ParameterSet | None) -> Constants:
        """The arguments that are not inputs."""
        if parameters not in self._constants:
            found = dict(self.signature.constants)
            wanted = set(self.signature.arguments) - found.keys()
            if parameters and TIR in wanted:
                # A new name for each set, since code may remember what it read from a path.
                found[TIR] = str(path := self._folder / f"{self._folder.name}-{len(self._constants)}.tir")
                with warnings.catch_warnings(action="ignore", category=MfrefWarning):
                    write_parameters(parameters, path)
            if parameters and COEFFICIENTS in wanted:
                found[COEFFICIENTS] = _si_values(parameters)
            self._constants[parameters] = found
        return self._constants[parameters]

    def raised(self) -> dict[int, Raised]:
        """The errors of the last run, by point."""
        return {index: Raised(text, index in self._arithmetic) for index, text in self.errors.items()}

    def _traced(self, breakdown: Breakdown, batch: Array, points: Points, constants: Constants) -> Finding:
        """Halve the batch until one point is left that breaks the candidate in the same way."""

        def breaks(start: int, stop: int, limit: float) -> bool:
            try:
                self._call(batch[:, start:stop], limit, False, constants)
            except Breakdown as again:
                return again.kind == breakdown.kind
            return False

        start, stop, began = 0, batch.shape[1], time.monotonic()
        if breakdown.index is not None:
            start, stop = breakdown.index, breakdown.index + 1
        elif breaks(0, 1, min(self.timeout, 5.0)):
            stop = 1
        limit = min(self.timeout, _SHORTEST_TRIAL + 3 * (time.monotonic() - began))
        while stop - start > 1:
            middle = (start + stop) // 2
            start, stop = (start, middle) if breaks(start, middle, limit) else (middle, stop)
        point = point_of({name: points[name] for name in self.signature.inputs}, start)
        if stop == 1 or breakdown.index is not None or breaks(start, stop, limit):
            return Finding(breakdown.kind, (), f"At {described(point)}, the candidate {breakdown.what}", point)
        hint = " If it is only slow, raise the timeout." if breakdown.kind == "timeout" else ""
        where = f"On a batch of {batch.shape[1]} points, such as {described(point)}, but on no single point,"
        return Finding(breakdown.kind, (), f"{where} the candidate {breakdown.what}{hint}", point)


def _si_values(parameters: ParameterSet) -> dict[str, Constant]:
    """By the set's own keys, with the coefficients that it lacks at their neutral values."""
    stated = set(map(parameters.coefficient, parameters.values))
    absent = {name: key.neutral for name, key in parameters.version.coefficients.items() if key not in stated}
    neutral: dict[str, Constant] = {name: value for name, value in absent.items() if value is not None}
    return neutral | {name: parameters.in_si(name) for name in parameters.values}


def split_target(target: PathLike, name: str | None, *, dotted: bool = False) -> tuple[Path, str]:
    """FILE:NAME as its two parts. Without a name, the function is named like the file."""

    def is_name(text: str) -> bool:
        return all(map(str.isidentifier, text.split(".") if dotted else [text]))

    path, colon, tail = (re.sub(r"(?<=\w)::(?=[\w:]+$)", ".", str(target)) if dotted else str(target)).rpartition(":")
    if name is None and colon and len(path) > 1 and is_name(tail):  # one letter is a Windows drive
        target, name = path, tail
    name = name.replace("::", ".") if name else Path(target).stem
    if not (is_name(name) and name.isascii()):
        raise UsageError(f"{quoted(name)} is not the name of a function. Write FILE:NAME.")
    return Path(target), name


def shown_path(path: Path) -> str:
    """From the working folder, which tells front/tyre.c from rear/tyre.c. A file elsewhere goes by its name."""
    whole, here = path.parent.resolve() / path.name, Path.cwd().resolve()
    return whole.relative_to(here).as_posix() if whole.is_relative_to(here) else path.name


def source_of(path: Path) -> str:
    return decode(read_bytes(path, _LARGEST_SOURCE)).replace("\r\n", "\n").replace("\r", "\n")
