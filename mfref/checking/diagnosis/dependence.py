"""Locates a fault that no small edit reproduces.

If a term is the wrong one, the value that it needs depends only on the inputs that the term may depend on. So the
value at each point is predicted from the other points, by those inputs alone, and put through the model. A simpler
story is tried beside it: that the term has a stray factor or addend that follows one input, whichever that is.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from mfref.checking.diagnosis.terms import FreeTerm
from mfref.checking.diagnosis.wording import listed, match
from mfref.checking.points import Array
from mfref.checking.report import Finding

SAMPLE = 320
_LEAST_POINTS = 40
_CLEAR = 4.0
# The share of the error that may be left for a term to be named, and how much worse than the best it may be.
_MOST_LEFT = 0.03
_RIVAL = 6.0
_NEARLY_EXACT = 1e-3
_DEGREE = 7
_ROUNDS = 3
_HOPELESS = 0.5


class Location(NamedTuple):
    suspect: FreeTerm
    inputs: tuple[str, ...]
    left: float
    """The share of the error that remains."""
    predicted: Array
    change: str


def locate(suspects: list[FreeTerm]) -> list[Finding]:
    """The terms that explain the error, those that may depend on least first."""
    suspects = [each for each in suspects if len(each.own) >= _LEAST_POINTS and _is_clear(each)]
    located = [place for place in map(_by_one_input, suspects) if place.left < _NEARLY_EXACT]
    located = located or [place for place in map(_by_own_inputs, suspects) if place and place.left < _MOST_LEFT]
    if not located:
        return []
    least = max(min(place.left for place in located), 1e-4)
    rivals = [place for place in located if place.left <= _RIVAL * least]
    ranked = sorted(rivals, key=lambda place: (len(place.inputs), round(np.log10(max(place.left, least) / least) * 2)))
    return [*map(_finding, ranked), *_sole_user(ranked[0].suspect)]


def _is_clear(suspect: FreeTerm) -> bool:
    """Whether enough errors stand well clear of the tolerance. A slight shift of anything hides those that do not."""
    case = suspect.case
    return bool(np.count_nonzero(abs(case.residuals(case.expected)) > _CLEAR) >= _LEAST_POINTS)


def _sole_user(suspect: FreeTerm) -> list[Finding]:
    """If one equation alone uses the term, a fault in the way that it does would look the same."""
    users = [term for term in suspect.terms.terms if suspect.term in suspect.case.tyre.model.equations[term].uses]
    users = [term for term in users if not term.original]
    message = f"The fault may be in how {users[0]} ({users[0].meaning}) uses {suspect.name}." if len(users) == 1 else ""
    return [Finding("equation", (users[0].name,), message)] if message else []


def _by_one_input(suspect: FreeTerm) -> Location:
    """The best fit of the term times, or plus, a polynomial in one input."""
    case, own = suspect.case, np.nan_to_num(suspect.own)
    stories = [
        (name, how) for name, values in case.inputs.items() if np.ptp(values) for how in ("multiplied by", "shifted by")
    ]
    bases = np.array(
        [
            chebvander(2 * (x - x.min()) / np.ptp(x) - 1, _DEGREE) * (own[:, None] if how == "multiplied by" else 1)
            for name, how in stories
            for x in [case.inputs[name]]
        ]
    )

    def stepped(values: Array, goals: Array | None = None) -> Array:
        """One Gauss-Newton step of every story from these values; or a fit to the goals, weighted as they pull."""
        residuals, step = case.residuals(suspect.predicted(values)), 1e-6 * suspect.scale
        slopes = (case.residuals(suspect.predicted(values + step)) - residuals) / step
        pull = np.linalg.norm(slopes, axis=-2)
        if goals is None:
            goals = values - np.sum(slopes * residuals, axis=-2) / np.where(pull > 0, pull**2, 1)
        weighted = np.nan_to_num(bases * pull[..., None], posinf=0.0, neginf=0.0)
        wanted = np.nan_to_num((goals - own) * pull, posinf=0.0, neginf=0.0)
        return own + (bases @ (np.linalg.pinv(weighted, rcond=1e-10) @ wanted[..., None]))[..., 0]

    def errors(values: Array) -> Array:
        return np.linalg.norm(case.residuals(suspect.predicted(values)), axis=-2)

    needed = np.broadcast_to(np.where(suspect.needed[1], suspect.needed[0], own), bases.shape[:2])
    near, far = stepped(np.broadcast_to(own, needed.shape)), stepped(needed, needed)
    values = np.where((errors(near).sum(axis=-1) < errors(far).sum(axis=-1))[:, None], near, far)
    before = np.linalg.norm(case.residuals(case.expected), axis=0)
    for _ in range(2 * _ROUNDS):
        if np.min(errors(values := stepped(values)).sum(axis=-1)) > _HOPELESS * before.sum():
            break
    left = np.sum(np.maximum(errors(values) - 1, 0), axis=-1) / before.sum()
    best = int(np.argmin(left))
    name, how = stories[best]
    stray = values[best] - own if how == "shifted by" else (values[best] / own)[own != 0]
    is_constant = stray.size and np.ptp(stray) < 1e-3 * abs(np.median(stray))
    what = f"{np.median(stray):.4g}" if is_constant else f"a function of {name}"
    return Location(suspect, (name,), float(left[best]), values[best], f"{how} {what}")


def _by_own_inputs(suspect: FreeTerm) -> Location | None:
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
    if len(witnesses) == 1 and inputs == reaching(tyre.symbol(witnesses[0])):
        return None
    before = np.linalg.norm(case.residuals(case.expected), axis=0)
    needed, solved = suspect.needed
    own, kernels = np.nan_to_num(suspect.own), _kernels(suspect, inputs)
    best = Location(
        suspect, inputs, np.inf, own, f"another function of {listed(inputs)}" if inputs else "another constant"
    )
    trust = solved.astype(float)
    for _ in range(_ROUNDS):
        step = 1e-6 * suspect.scale
        pull = np.linalg.norm(
            case.residuals(suspect.predicted(needed + step)) - case.residuals(suspect.predicted(needed)), axis=0
        )
        weights = trust * np.minimum(pull, np.quantile(pull, 0.8))
        if not np.any(weights):
            break
        guesses = own + np.array([guess for kernel in kernels for guess in _left_out(kernel, needed - own, weights)])
        errors = np.linalg.norm(case.residuals(suspect.predicted(guesses)), axis=-2)
        left = np.array([_share_left(error, before) for error in errors])
        chosen = int(np.argmin(left))
        if left[chosen] < best.left:
            best = best._replace(left=float(left[chosen]), predicted=guesses[chosen])
        if best.left > _HOPELESS:
            break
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
    columns = [
        np.arctan(x / 0.08) if name in ("kappa", "alpha") else x for name, x in zip(inputs, columns, strict=True)
    ]
    columns += [abs(suspect.case.inputs["gamma"])] if "gamma" in inputs else []
    features = np.array([(x - x.mean()) / x.std() for x in columns if x.std()]).reshape(-1, len(own))
    product = features.T @ features
    distance = (np.diag(product)[:, None] + np.diag(product) - 2 * product) / max(len(features), 1)
    scaling = np.outer(own, own)
    kernels = [
        np.exp(-distance / width) * factor for width, factor in ((40, 1 + scaling), (40, scaling), (3, 1 + scaling))
    ]
    kernels[-1] += 0.1 * (distance < 1e-10)  # points that share these inputs share the value, smooth or not
    return kernels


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
    message = (
        f"{match(suspect.case.failing)}, but for {max(100 * place.left, 0.01):.1g} % of the error, if {suspect.name} "
        f"({suspect.term.meaning}) is {place.change}.{size} Its equation is\n    {suspect.name} = {suspect.expr}"
    )
    return Finding("equation", (suspect.name,), message)
