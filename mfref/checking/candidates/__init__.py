"""The ways to run someone's code at a batch of points."""

import os
from collections.abc import Mapping

from mfref.arrays import Span
from mfref.checking.candidates.c_function import CFunction
from mfref.checking.candidates.fmu import HeldFmu
from mfref.checking.candidates.fmu_archive import Fmu
from mfref.checking.candidates.octave import OctaveFunction
from mfref.checking.candidates.program import Program
from mfref.checking.candidates.python import InProcess, PythonFile, another_tyre
from mfref.checking.candidates.runner import CandidateError, Code, Runner
from mfref.errors import UsageError
from mfref.tyre import SiTyre, Tyre, load_si

__all__ = ["CFunction", "CandidateError", "Fmu", "OctaveFunction", "Program", "PythonFile", "Runner", "running"]


def running(
    candidate: object,
    tyre: SiTyre | None,
    signature: str | None,
    timeout: float,
    fixed: Mapping[str, float] = {},
    ranges: Mapping[str, Span] = {},
    axes: str | None = None,
) -> Runner | None:
    """A runner for the candidate, or None if it is not code. Nothing is started until it is first run."""
    if isinstance(candidate, str | os.PathLike) and str(candidate).lower().endswith(".fmu"):
        candidate = Fmu(candidate)
    if isinstance(candidate, Fmu):
        candidate = HeldFmu(candidate, tyre, signature, fixed, ranges, axes)
    elif isinstance(candidate, Tyre | SiTyre):
        candidate = another_tyre(load_si(candidate).steady, tyre, signature)
    elif callable(candidate):
        candidate = InProcess(candidate)
    if not isinstance(candidate, Code):
        return None
    parsed = candidate.parsed(signature, tyre)
    if parsed.takes_coefficients and tyre is None:
        raise UsageError("This code takes its coefficients. Name a tyre, or give them as a constant: tir='car.tir'.")
    return Runner(candidate, parsed, timeout, tyre.parameters if tyre else None)
