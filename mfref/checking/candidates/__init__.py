"""The ways to run someone's code at a batch of points."""

from mfref.checking.candidates.c_function import CFunction
from mfref.checking.candidates.octave import OctaveFunction
from mfref.checking.candidates.program import Program
from mfref.checking.candidates.python import InProcess, PythonFile, another_tyre
from mfref.checking.candidates.runner import CandidateError, Code, Runner
from mfref.checking.signature import parse_signature
from mfref.tyre import SiTyre, Tyre, load_si

__all__ = ["CFunction", "CandidateError", "OctaveFunction", "Program", "PythonFile", "Runner", "running"]


def running(candidate: object, tyre: SiTyre, signature: str | None, timeout: float) -> Runner | None:
    """A runner for the candidate, or None if it is not code. Nothing is started until it is first run."""
    if isinstance(candidate, Tyre | SiTyre):
        candidate = another_tyre(load_si(candidate), tyre, signature)
    elif callable(candidate):
        candidate = InProcess(candidate)
    if not isinstance(candidate, Code):
        return None
    return Runner(candidate, parse_signature(signature or candidate.stated_signature(), tyre), timeout)
