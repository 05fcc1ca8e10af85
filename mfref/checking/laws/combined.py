"""Laws of combined slip."""

import numpy as np

from mfref.checking.laws.law import Claim, Skip, Subject, equal, law
from mfref.checking.points import Mask, Points
from mfref.models.axes import reversed_in, sign
from mfref.models.curves import CURVE_OF, X, Y

_UNSHIFTED = "neither curve nor weight is shifted"


def _unshifted(subject: Subject, at: Points) -> Mask:
    shifts = [term for curve in (X, Y) if curve.output.name in subject.tyre.outputs for term in (curve.SH, curve.SV)]
    return np.all(np.array(subject.reference(at, *shifts)) == 0, axis=0)


def _upright(subject: Subject, output: str, at: Points) -> Points:
    subject.require_zero(output, subject.tyre.version.weight_shifts)
    return subject.moved(at, gamma=0.0, phit=0.0)


@law("reduces-to-pure", "Fx Fy Mz", "the method weighs by the slips as given, or no curve is shifted")
def reduces_to_pure(subject: Subject, output: str, at: Points) -> Claim:
    """Where the other slip is zero, the output is its pure-slip value."""
    subject.require(other := CURVE_OF[output].other_slip.name)
    tyre, pure = subject.tyre, CURVE_OF[output].output.name
    if output == "Mz" and "s" in tyre.model.symbols:
        raise Skip("in this version Mz also holds Fx on an arm, and differs from Mz0")
    if any(variant.endswith("-only") for variant in tyre.variants):
        raise Skip("the use mode switches outputs off")
    by_shifted_slips = {"ellipse", "similarity"} & set(tyre.variants)
    at = subject.moved(at, **{other: 0.0}, **({"gamma": 0.0} if by_shifted_slips else {}))
    expected = subject(at)[pure] if pure in subject.outputs else subject.reference(at, pure)[0]
    return equal(at, subject(at)[output], expected, _unshifted(subject, at) if by_shifted_slips else True)


@law("never-exceeds-pure", "Fx Fy", f"{_UNSHIFTED}, C <= 2 and -1 <= E <= 1")
def never_exceeds_pure(subject: Subject, output: str, at: Points) -> Claim:
    """Adding the other slip never increases a force."""
    subject.require(other := CURVE_OF[output].other_slip.name)
    at, curve = _upright(subject, output, at), CURVE_OF[output]
    C, E = subject.reference(at, curve.C, curve.E)
    # Only the similarity method moves along the curve, so only it needs the curve to be concave.
    concave = (C <= 2) & (abs(E) <= 1) if "similarity" in subject.tyre.variants else True
    pure = subject(subject.moved(at, **{other: 0.0}))[output]
    return Claim(at, abs(subject(at)[output]), 0.0, abs(pure), _unshifted(subject, at) & concave)


@law("friction-ellipse", "Fy", _UNSHIFTED)
def friction_ellipse(subject: Subject, output: str, at: Points) -> Claim:
    """(Fx / Dx)^2 + (Fy / Dy)^2 is at most 1."""
    subject.require("Fx", "kappa", "alpha")
    at = _upright(subject, output, at)
    Dx, Dy = subject.reference(at, X.D, Y.D)
    forces = subject(at)
    return Claim(at, np.hypot(forces["Fx"] * Dy / Dx, forces["Fy"]), 0.0, abs(Dy), _unshifted(subject, at) & (Dx != 0))


@law("opposes-sliding", "Fx Fy Fx0 Fy0", f"{_UNSHIFTED}, C <= 2 and E <= 1")
def opposes_sliding(subject: Subject, output: str, at: Points) -> Claim:
    """No force acts along the direction of sliding: in ISO axes, Fx kappa >= 0 and Fy alpha <= 0."""
    curve = CURVE_OF[output]
    subject.require(slip := curve.slip.name)
    at, axes = _upright(subject, output, at), reversed_in(subject.tyre.axes)
    C, E = subject.reference(at, curve.C, curve.E)
    resisting = sign(output, axes) * sign(slip, axes) * curve.iso_sign * np.sign(at[slip])
    low, high = np.where(resisting > 0, 0.0, -np.inf), np.where(resisting < 0, 0.0, np.inf)
    return Claim(at, subject(at)[output], low, high, _unshifted(subject, at) & (C <= 2) & (E <= 1))
