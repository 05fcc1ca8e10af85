"""Locates a fault that no small edit reproduces.

If a term is the wrong one, the value that it needs depends only on the inputs that the term may depend on. So the
value at each point is predicted from the other points, by those inputs alone, and put through the model.
"""

from typing import Any, NamedTuple

import numpy as np

from mfref.check.diagnosis.case import listed, match
from mfref.check.diagnosis.terms import FreeTerm
from mfref.check.points import Array
from mfref.check.report import Finding

SAMPLE = 420
_LEAST_POINTS = 40
# The share of the error that may be left for a term to be named, and how much worse than the best it may be.
_MOST_LEFT = 0.03
_RIVAL = 6.0
_ROUNDS = 3


class Location(NamedTuple):
    suspect: FreeTerm
    inputs: tuple[str, ...]
    left: float
    """The share of the error that remains."""
    predicted: Array


def locate(suspects: list[FreeTerm]) -> list[Finding]:
    """The terms that explain the error, those that may depend on least first."""
    located = [place for suspect in suspects if (place := _located(suspect)) and place.left < _MOST_LEFT]
    if not located:
        return []
    least = max(min(place.left for place in located), 1e-4)
    rivals = [place for place in located if place.left <= _RIVAL * least]
    ranked = sorted(rivals, key=lambda place: (len(place.inputs), round(np.log10(max(place.left, least) / least) * 2)))
    return [_finding(place) for place in ranked]


def _located(suspect: FreeTerm) -> Location | None:
    case, tyre = suspect.case, suspect.case.tyre

    def reaching(term: Any) -> tuple[str, ...]:
        """The inputs that vary, and really move the term: speed reaches a force only through its sign."""
        function = tyre.function([term], case.inputs)
        (value,) = function(*case.inputs.values())
        shuffled = ({**case.inputs, name: np.roll(values, 37)} for name, values in case.inputs.items())
        moved = (np.nanmax(abs(function(*at.values())[0] - value)) > 1e-5 * np.nanmax(abs(value)) for at in shuffled)
        return tuple(name for name, moves in zip(case.inputs, moved, strict=True) if moves)

    inputs = reaching(suspect.term)
    witnesses = [name for name in case.outputs if suspect.term in suspect.terms.upstream[name]]
    # A term that may depend on everything can explain any one output, so that alone would prove nothing.
    if len(suspect.own) < _LEAST_POINTS or (len(witnesses) == 1 and inputs == reaching(tyre.symbol(witnesses[0]))):
        return None
    before = np.linalg.norm(case.residuals(case.expected), axis=0)
    needed, solved = suspect.needed
    own, kernels = np.nan_to_num(suspect.own), _kernels(suspect, inputs)
    best = Location(suspect, inputs, np.inf, own)
    trust = solved.astype(float)
    for _ in range(_ROUNDS):
        step = 1e-6 * suspect.scale
        pull = np.linalg.norm(case.residuals(suspect.predicted(needed + step)) - case.residuals(suspect.predicted(needed)), axis=0)
        weights = trust * np.minimum(pull, np.quantile(pull, 0.8))
        if not np.any(weights):
            break
        guesses = own + np.array([guess for kernel in kernels for guess in _left_out(kernel, needed - own, weights)])
        errors = np.linalg.norm(case.residuals(suspect.predicted(guesses)), axis=-2)
        left = np.array([_share_left(error, before) for error in errors])
        chosen = int(np.argmin(left))
        if left[chosen] < best.left:
            best = Location(suspect, inputs, float(left[chosen]), guesses[chosen])
        # A point may have been solved on the wrong side of a peak: solve it again from its prediction.
        (again,), (matches,) = suspect.solved(guesses[chosen][None])
        needed, solved = np.where(matches, again, needed), solved | matches
        trust = solved * np.minimum(1, 5 * np.quantile(errors[chosen], 0.8) / np.maximum(errors[chosen], 1e-9)) ** 2
    return best


def _share_left(after: Array, before: Array) -> float:
    """The mean error after over that before, but for the few points that lie too far from others to be predicted."""
    kept = np.argsort(after)[: len(after) - int(0.05 * np.count_nonzero(before > 1))]
    return float(np.sum(np.maximum(after[kept] - 1, 0)) / max(np.sum(before[kept]), 1.0))


def _kernels(suspect: FreeTerm, inputs: tuple[str, ...]) -> list[Array]:
    """Smooth functions of the inputs, added to the term or multiplying it."""
    own = np.nan_to_num(suspect.own) / suspect.scale
    columns = [suspect.case.inputs[name] for name in inputs]
    # Slips act mostly near zero, and camber through its size too.
    columns = [np.arctan(x / 0.08) if name in ("kappa", "alpha") else x for name, x in zip(inputs, columns, strict=True)]
    columns += [abs(suspect.case.inputs["gamma"])] if "gamma" in inputs else []
    features = np.array([(x - x.mean()) / x.std() for x in columns if x.std()]).reshape(-1, len(own))
    product = features.T @ features
    distance = (np.diag(product)[:, None] + np.diag(product) - 2 * product) / max(len(features), 1)
    scaling = np.outer(own, own)
    return [np.exp(-distance / width) * factor for width, factor in ((40, 1 + scaling), (40, scaling), (3, 1 + scaling))]


def _left_out(kernel: Array, values: Array, weights: Array) -> list[Array]:
    """Kernel ridge regression's prediction of each value from all the others, for several strengths of the ridge."""
    weights = np.maximum(weights / weights.max(), 1e-7)
    sizes, vectors = np.linalg.eigh(kernel * np.outer(weights, weights))
    projected, guesses = vectors.T @ (weights * values), []
    for ridge in sizes.max() * np.array([1e-13, 1e-10, 1e-7, 1e-4]):
        inverse = 1 / (np.maximum(sizes, 0) + ridge)
        guesses.append(values - vectors @ (inverse * projected) / (vectors**2 @ inverse) / weights)
    return guesses


def _finding(place: Location) -> Finding:
    suspect = place.suspect
    large = abs(suspect.own) > 0.3 * suspect.scale
    ratios = np.quantile((place.predicted / suspect.own)[large], [0.02, 0.98]) if large.any() else None
    size = f" It is {ratios[0]:.4g} to {ratios[1]:.4g} times the right value." if ratios is not None else ""
    function = f"another function of {listed(place.inputs)}" if place.inputs else "another constant"
    message = (
        f"{match(suspect.case.failing)}, but for {max(100 * place.left, 0.01):.1g} % of the error, if {suspect.name} "
        f"({suspect.term.meaning}) is {function}.{size} Its equation is\n    {suspect.name} = {suspect.expr}"
    )
    return Finding("equation", (suspect.name,), message)
