"""Laws of any output."""

import numpy as np

from mfref.arrays import Points
from mfref.checking.laws.law import Claim, Skip, Subject, equal, law
from mfref.models.axes import MIRROR, sign
from mfref.models.common import SLIPS

_FORCES = "Fx Fy Mx My Mz Fx0 Fy0 Mz0"


@law("mirror", _FORCES, "the coefficients that make one side differ from the other are zero")
def mirror(subject: Subject, output: str, at: Points) -> Claim:
    """Reversing slip angle, camber and turn slip reverses Fy, Mx and Mz, and keeps Fx and My."""
    if not MIRROR & set(subject.inputs) or MIRROR & set(subject.fixed):
        raise Skip("the candidate cannot be given a mirrored point")
    subject.require_zero(output, [key for key in subject.tyre.version.coefficients.values() if key.one_sided])
    mirrored = {name: sign(name, MIRROR) * values + 0.0 for name, values in at.items()}
    inside = [
        (subject.spans[name][0] <= values) & (values <= subject.spans[name][1]) for name, values in mirrored.items()
    ]
    return equal(at, subject(at)[output], sign(output, MIRROR) * subject(mirrored)[output], np.all(inside, axis=0))


@law("neighbours", None)
def neighbours(subject: Subject, output: str, at: Points) -> list[Claim]:
    """A point gives the same result whatever other points are in the array, and in whatever order."""
    small = {name: at[name] / 100 for name in (*SLIPS, "gamma") if name in at}
    ends = {name: subject.spans[name][0] or subject.spans[name][1] for name in small}
    groups = [
        at,
        subject.moved(at, **small),
        *(subject.moved(at, **{name: 0.0}) for name in small),
        subject.moved(at, **ends),
    ]
    together = subject({name: np.concatenate([group[name] for group in groups])[::-1] for name in at})[output][::-1]
    parts = zip(groups, np.split(together, len(groups)), strict=True)
    return [equal(group, subject(group)[output], part) for group, part in parts]


@law("units", None, "the candidate takes pint quantities")
def units(subject: Subject, output: str, at: Points) -> Claim:
    """The result does not depend on the units in which the inputs are given."""
    if not subject.takes_quantities:
        raise Skip("the candidate takes plain numbers")
    return equal(at, subject(at, other_units=True)[output], subject(at)[output])
