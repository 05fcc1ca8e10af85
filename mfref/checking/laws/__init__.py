"""The catalogue of laws."""

from collections.abc import Iterable

from mfref.checking.laws import combined, general, pure
from mfref.checking.laws.law import LAWS, Law
from mfref.checking.report import LawResult

__all__ = ["LAWS", "combined", "general", "laws_of", "pure", "skipped_laws"]


def laws_of(outputs: Iterable[str]) -> list[tuple[Law, str]]:
    return [(law, output) for law in LAWS for output in outputs if law.outputs is None or output in law.outputs]


def skipped_laws(outputs: Iterable[str], reason: str) -> tuple[LawResult, ...]:
    return tuple(LawResult(law.id, output, "skipped", reason) for law, output in laws_of(outputs))
