"""The ways to run someone's code at a batch of points."""

from typing import Any

from mfref.check.candidates.c_function import CFunction
from mfref.check.candidates.octave import OctaveFunction
from mfref.check.candidates.program import Program
from mfref.check.candidates.python import InProcess, PythonFile, another_tyre
from mfref.check.candidates.runner import CandidateError, Code, Runner
from mfref.check.signature import parse_signature
from mfref.tyre import Tyre

__all__ = ["CFunction", "CandidateError", "OctaveFunction", "Program", "PythonFile", "Runner", "running"]


def running(candidate: Any, tyre: Tyre, signature: str | None, timeout: float) -> Runner | None:
    """A runner for the candidate, or None if it is not code. Nothing is started until it is first run."""
    if isinstance(candidate, Tyre):
        candidate = another_tyre(candidate, tyre, signature)
    elif callable(candidate):
        candidate = InProcess(candidate)
    if not isinstance(candidate, Code):
        return None
    return Runner(candidate, parse_signature(signature or candidate.stated_signature(), tyre), timeout)
