"""The catalogue of laws: those of any tyre, and those of the Magic Formula, which need a reference set."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mfref.checking.comparison import Comparison, described
from mfref.checking.laws import combined, general, pure
from mfref.checking.laws.behaviour import Behaviour
from mfref.checking.laws.law import LAWS, Law, Skip
from mfref.checking.laws.physical import PHYSICAL_LAWS, PhysicalLaw
from mfref.checking.report import LawResult

__all__ = ["LAWS", "PHYSICAL_LAWS", "combined", "general", "pure"]

# With a reference, the comparison itself reports what is not finite, and `neighbours` is stricter than `repeatable`.
_ONLY_WITHOUT_REFERENCE = ("finite", "repeatable")


def laws_of(outputs: Iterable[str]) -> list[tuple[Law, str]]:
    return [(law, output) for law in LAWS for output in outputs if law.outputs is None or output in law.outputs]


def physical_laws_of(outputs: Iterable[str], *, has_reference: bool) -> list[tuple[PhysicalLaw, str]]:
    laws = [law for law in PHYSICAL_LAWS if not (has_reference and law.id in _ONLY_WITHOUT_REFERENCE)]
    return [(law, output) for law in laws for output in outputs if output in law.outputs]


def law_ids(outputs: Iterable[str], *, has_reference: bool = True) -> list[str]:
    outputs = list(outputs)
    physical = [f"{law.id}-{output}" for law, output in physical_laws_of(outputs, has_reference=has_reference)]
    return physical + [f"{law.id}-{output}" for law, output in laws_of(outputs) if has_reference]


def physical_results(candidate: Behaviour, reference: Behaviour | None = None) -> tuple[LawResult, ...]:
    """A law that the reference breaks too, or nearly, is inherited."""
    results = []
    for law, output in physical_laws_of(candidate.outputs, has_reference=reference is not None):
        result = _result(law, candidate, output)
        if result.status == "failed" and reference and _result(law, reference, output).status == "failed":
            result = replace(result, status="inherited")
        results.append(result)
    return tuple(results)


def laws_of_table(comparison: Comparison) -> tuple[LawResult, ...]:
    """Those that its rows can support."""
    evidence, given = comparison.evidence, comparison.given & ~comparison.not_finite
    candidate, reference = (
        Behaviour(
            evidence.inputs,
            dict(zip(evidence.outputs, np.where(given, values, np.nan), strict=True)),
            stated_axes=comparison.tyre.axes,
            is_measured=True,
        )
        for values in (comparison.observed, comparison.expected)
    )
    results = physical_results(replace(candidate, allowed=allowance(comparison)), replace(reference, least_margin=0.0))
    reason = "a table cannot be run at new points"
    return (*results, *(LawResult(law.id, output, "skipped", reason) for law, output in laws_of(evidence.outputs)))


def allowance(comparison: Comparison) -> dict[str, tuple[float, float]]:
    """What the comparison lets each output be off by, twice over, since a law compares two values."""
    amounts = 2 * np.quantile(comparison.lenient, 0.9, axis=1)
    return {name: (0.0, float(amount)) for name, amount in zip(comparison.evidence.outputs, amounts, strict=True)}


def _result(law: PhysicalLaw, tyre: Behaviour, output: str) -> LawResult:
    try:
        breach = next(law.check(tyre, output), None)
    except Skip as skip:
        return LawResult(law.id, output, "skipped", str(skip) or f"it needs {law.needs}")
    if breach is None:
        return LawResult(law.id, output, "passed")
    message = f"{law.statement} At {described(breach.at)}: {breach.what}{'' if breach.what.endswith('?') else '.'}"
    return LawResult(law.id, output, "failed", message, breach.at)
