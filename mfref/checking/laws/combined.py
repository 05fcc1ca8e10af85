"""Laws of combined slip."""

import numpy as np

from mfref.arrays import Mask, Points
from mfref.checking.laws.law import Claim, Subject, law
from mfref.models.curves import CURVE_OF, X, Y

_UNSHIFTED = "neither curve nor weight is shifted"


def _unshifted(subject: Subject, at: Points) -> Mask:
    shifts = [term for curve in (X, Y) if curve.output.name in subject.tyre.outputs for term in (curve.SH, curve.SV)]
    return np.all(np.array(subject.reference(at, *shifts)) == 0, axis=0)


def _upright(subject: Subject, output: str, at: Points) -> Points:
    subject.require_zero(output, subject.tyre.version.weight_shifts)
    return subject.moved(at, gamma=0.0, phit=0.0)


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
