"""The order in which explanations are tried. None is stated until it has reproduced the candidate."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mfref.checking.comparison import Comparison
from mfref.checking.diagnosis import dependence, equations
from mfref.checking.diagnosis.case import Case, Explanation, cured, relative_errors
from mfref.checking.diagnosis.coefficients import Coefficients
from mfref.checking.diagnosis.conventions import best_reading
from mfref.checking.diagnosis.readings import findings_of
from mfref.checking.diagnosis.region import region
from mfref.checking.diagnosis.terms import FreeTerm, Terms
from mfref.checking.diagnosis.variants import best_variant
from mfref.checking.diagnosis.wording import listed, per_cent
from mfref.checking.report import Finding
from mfref.symbolic import Named

_MOST_ALTERNATIVES = 3
_TYPED_NUMBER = 1.35
_EXACT = 1.5
_MOST_APART = 5
_FEW_SUSPECTS = 20


class Branch(NamedTuple):
    """The case once some conventions or variants are allowed for."""

    case: Case
    findings: tuple[Finding, ...] = ()
    convincing: bool = True


def diagnose(comparison: Comparison, *, certain: bool) -> list[Finding]:
    """The causes, likeliest first. Unless the error is `certain`, only one that explains it exactly counts."""
    # The matrices are small, so threads of linear algebra would only wait for each other.
    with np.errstate(all="ignore"), threadpool_limits(1):
        branches = _branches(plain := Case(comparison, certain=certain))
        for case, findings, _ in branches:
            if not case.failing:
                return _joined([*findings, *_ranked(_sharpened(case, []))], exact=True)
        for case, findings, convincing in branches[:2]:
            if causes := _exact(case):
                # A far-fetched reading can make room for a cause that would do alone.
                if not convincing and (alone := _exact(plain)):
                    case, findings, causes = plain, (), alone
                return _joined([*findings, *_ranked(_sharpened(case, causes))], exact=True)
        if not certain:
            return []
        case, findings, _ = next(branch for branch in branches if branch.convincing)
        return [*_joined(findings, exact=False), *_output_by_output(case)]


def _joined(findings: Sequence[Finding], *, exact: bool) -> list[Finding]:
    """Causes that reproduce the candidate only together, worded as one account."""
    if sum(not finding.alternative for finding in findings) < 2:
        return list(findings)
    joined = []
    for index, finding in enumerate(findings):
        lead, condition, rest = finding.message.partition(" if ")
        lead = lead.partition(" to ")[0] if exact else lead
        worded = f"Also, {rest}" if index else f"{lead}, with the findings below, if {rest}"
        joined.append(replace(finding, message=worded) if condition else finding)
    return joined


def _branches(case: Case) -> list[Branch]:
    """The case as it is, and under the best conventions and variant; those that fit best first."""
    if not np.any(case.observed[case.given]):  # any unit that shrinks an output far enough would match
        return [Branch(case)]
    branches = [Branch(case), *_reread(Branch(case))]
    if branches[1:] and branches[1].case.failing:  # one wrong unit can shrink an output until a second does not show
        branches += [again for again in _reread(branches[1]) if not again.case.failing]
    for branch in list(branches):
        if case.supports(1) and all(each.case.failing for each in branches) and (other := best_variant(branch.case)):
            varied = Branch(other[0], (*branch.findings, other[1]), convincing=False)
            branches += [varied, *(_reread(varied) if varied.case.failing and not branch.findings else ())]
    return sorted(
        branches, key=lambda each: float(each.case.loss(each.case.expected).sum()) + 0.05 * len(each.findings)
    )


def _reread(branch: Branch) -> list[Branch]:
    if (reading := best_reading(branch.case)) is None:
        return []
    case = reading.applied(branch.case)
    if case.usable.sum() < 0.9 * branch.case.usable.sum():  # the reference has no value at the inputs so read
        return []
    # A convention that leaves some error is named only if it cures an output and spoils none.
    convincing = branch.convincing and bool(cured(branch.case, case)) and set(case.failing) <= set(branch.case.failing)
    return [Branch(case, (*findings_of(reading, branch.case, case), *branch.findings), convincing)]


def _sharpened(case: Case, found: list[Explanation]) -> list[Explanation]:
    """What is left may be hidden rounding, or a further small fault. It is the latter if one explains it exactly."""
    strict = Case(case.whole, certain=False)
    if case.certain and strict.failing and all(each.misfit > _EXACT for each in found):
        return _exact(strict) or found
    return found


def _exact(case: Case) -> list[Explanation]:
    """Wrong coefficients or one wrong equation that reproduce every value."""
    if not case.supports(1):
        return []
    coefficients = Coefficients(case)
    found = coefficients.single()
    if not found or min(each.cost for each in found) > _TYPED_NUMBER:
        found += coefficients.swapped()
    suspects = Terms(case).suspects()
    if found:  # a slip in the coefficient's equation, or in one that uses its result, would look the same
        hosts = {name for each in found for finding in each.findings for name in finding.terms}
        suspects = [
            each
            for each in suspects
            if each.name in hosts or hosts & {symbol.name for symbol in each.expr.free_symbols}
        ]
    found += [
        each
        for suspect in suspects
        if len(suspects) < _FEW_SUSPECTS or suspect.could_explain
        for each in equations.explanations(suspect)
    ]
    return found or coefficients.together()


def _ranked(explanations: Iterable[Explanation]) -> list[Finding]:
    ranked = sorted(explanations, key=lambda each: each.cost)
    best_fit = max(min((each.misfit for each in ranked), default=1.0), 1.0)
    findings: list[Finding] = []
    for each in (each for each in ranked if each.misfit <= 3 * best_fit):
        if not findings:
            findings += each.findings
        elif not any(each.findings[0].terms[0] in finding.terms for finding in findings):
            findings += [replace(finding, alternative=True) for finding in each.findings]
    return findings[: max(_MOST_ALTERNATIVES, sum(not finding.alternative for finding in findings))]


def _output_by_output(case: Case) -> list[Finding]:
    """One term for all the wrong outputs if there is one; otherwise each output on its own, in the model's order."""
    if located := _located(case):
        return located
    tyre = case.tyre
    findings: list[Finding] = []
    wrong_terms: set[Named] = set()
    order = list(tyre.model.equations)
    for name in sorted(case.failing, key=lambda name: order.index(tyre.symbol(name))):
        if wrong_terms & tyre.model.upstream([tyre.symbol(name)]):  # it is wrong for a reason already given
            continue
        part = case.only([name])
        causes = (
            (_ranked(_exact(part)) or _located(part)) if len(case.failing) > 1 and len(findings) < _MOST_APART else []
        )
        findings += causes or [_unexplained(part)]
        named = [term for finding in causes if not finding.alternative for term in finding.terms]
        wrong_terms |= {tyre.symbol(term) for term in (name, *named)}
    return sorted(findings, key=lambda finding: finding.kind == "unexplained")


def _able(case: Case) -> list[FreeTerm]:
    return [suspect for suspect in Terms(case).suspects() if suspect.could_explain]


def _located(case: Case) -> list[Finding]:
    distinct: dict[tuple[str, ...], Finding] = {}
    for finding in dependence.locate(_able(case.only(case.outputs, dependence.SAMPLE))):
        distinct.setdefault(finding.terms, replace(finding, alternative=bool(distinct)))
    return list(distinct.values())[:_MOST_ALTERNATIVES]


def _unexplained(case: Case) -> Finding:
    where = region(case.whole.evidence.inputs, case.wrong[0], case.usable[0])
    share = relative_errors(case)[0]
    if case.wrong.sum() == 1 < case.usable.sum():
        advice = "One value alone is wrong."
    elif not case.supports(1):
        advice = "So few points cannot tell a wrong coefficient or equation; `mfref vectors` writes enough."
    else:
        advice = "No unit, sign, variant, coefficient or single equation explains that."
        advice += " If it is a lookup table or measured, give a tolerance." if share < 0.2 else ""
    return Finding(
        "unexplained",
        (),
        f"{listed(case.failing)} is wrong by up to {per_cent(share)} of its peak, {where}. {advice}",
    )
