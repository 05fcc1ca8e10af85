"""Tries each edit of a suspect term's equation, and words the one that reproduces the candidate."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from sympy import Expr, Float, S, sstr

from mfref.checking.diagnosis.case import Explanation
from mfref.checking.diagnosis.coefficients import SLIPS
from mfref.checking.diagnosis.edits import Edit, K, edits_of, put
from mfref.checking.diagnosis.terms import FreeTerm
from mfref.checking.diagnosis.unknowns import digits, minimise, shortest
from mfref.checking.diagnosis.wording import match
from mfref.checking.points import Array
from mfref.checking.report import Finding
from mfref.numeric.walking import walk
from mfref.symbolic import if_zero, nonzero

_TRIALS = np.array([*SLIPS, 2.0, 0.5, 3.0])
# Code for the older forms works in kN, degrees and per cent, and often in other axes.
_SIZES = (1, *(size**power for power in (1, -1, 2, -2) for size in (math.pi / 180, 0.01, 1000.0)))
_UNIT_SIZES = (*_SIZES, *(-size for size in _SIZES))


def explanations(suspect: FreeTerm) -> list[Explanation]:
    case, known = suspect.case, dict(suspect.values)
    walk(suspect.expr, known, remember=True)
    edits = list({edit.expr: edit for edit in reversed(list(edits_of(suspect)))}.values())
    fixed = [edit for edit in edits if edit.neutral is None]
    zeros = np.zeros_like(suspect.own)
    found: list[Edit] = []
    for size in _UNIT_SIZES if case.tyre.version.angles else _UNIT_SIZES[:1]:
        known[K] = size
        if not found and (tried := [edit for edit in fixed if edit.mixes_units or size == 1]):
            fitting = case.fits(suspect.predicted(np.array([walk(edit.expr, known) + zeros for edit in tried])))
            found = [
                edit._replace(expr=put(edit.expr, K, S(size)))
                for edit, fits in zip(tried, fitting, strict=True)
                if fits
            ]
    if not found and case.supports(2):
        found = list(_fitted(suspect, [edit for edit in edits if edit.neutral is not None], known))
    for edit in sorted(found, key=lambda edit: edit.cost):
        finding = Finding("equation", (suspect.name,), _message(suspect, edit.expr))
        if confirmed := case.confirmed(lambda at: suspect.with_equation(edit.expr, at), edit.cost, finding):  # noqa: B023
            return confirmed
    return []


def _fitted(suspect: FreeTerm, edits: list[Edit], known: dict[Any, Any]) -> Iterator[Edit]:
    case, zeros = suspect.case, np.zeros_like(suspect.own)

    def values(edit: Edit, k: Any) -> Array:
        known[K] = k
        return walk(edit.expr, known) + zeros

    def residuals(x: Array, rows: Any) -> Array:
        predicted = suspect.predicted(
            np.array([values(edits[row % len(edits)], k) for row, k in zip(rows, x, strict=True)])
        )
        return case.residuals(predicted).reshape(len(rows), -1)

    jumps = case.loss(
        suspect.predicted(np.array([values(edit, _TRIALS[:, None]) + 0 * _TRIALS[:, None] for edit in edits]))
    )
    starts = np.concatenate([[edit.neutral or 0.0 for edit in edits], _TRIALS[np.argmin(jumps.sum(axis=-1), axis=1)]])
    fitted, costs = minimise(residuals, starts, 1e-2)
    for row in np.flatnonzero(costs <= case.given.sum()):
        edit = edits[row % len(edits)]

        worst = max(1.2 * case.misfit(suspect.predicted(values(edit, fitted[row]))), 1.0)

        def holds(k: float, edit: Edit = edit, worst: float = worst) -> bool:
            predicted = suspect.predicted(values(edit, k))
            return case.misfit(predicted) <= worst and case.fits(predicted)

        if holds(fitted[row]):
            k = shortest(fitted[row], holds)
            yield Edit(put(edit.expr, K, S(int(k) if k == round(k) else k)), edit.cost + digits(k) / 8)


def _tidy(expr: Expr) -> Expr:
    """Simplified, and without the guards for zero load."""
    if isinstance(expr, nonzero) or (isinstance(expr, if_zero) and expr.args[1] == 0):
        return _tidy(expr.args[-1])
    return expr.func(*map(_tidy, expr.args)) if expr.args else expr


def _message(suspect: FreeTerm, expr: Expr) -> str:
    wrong, right = (f"    {suspect.name} = {sstr(_tidy(each), full_prec=False)}" for each in (expr, suspect.expr))
    lead = f"{match(suspect.case.failing)} if the equation of {suspect.name} ({suspect.term.meaning}) reads"
    units = "\nIts numbers are for SI units." if expr.has(Float) and suspect.case.tyre.version.angles else ""
    return f"{lead}\n{wrong}\ninstead of\n{right}{units}"
