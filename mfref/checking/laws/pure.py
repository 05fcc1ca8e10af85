"""Laws of one Magic Formula curve, in pure slip."""

import numpy as np

from mfref.arrays import Array, Mask, Points
from mfref.checking.laws.law import Claim, Skip, Subject, equal, law
from mfref.models.curves import CURVE_OF

_CURVED = "Fx Fy Mz Fx0 Fy0 Mz0"
_PURE = "the output is one Magic Formula curve at that point"


class PureCurve:
    """The factors of an output's curve at some points, and the candidate's force along it."""

    def __init__(self, subject: Subject, output: str, at: Points) -> None:
        self.subject, self.output = subject, output
        self.curve = curve = CURVE_OF[output]
        if curve.x not in subject.tyre.model.equations:
            raise Skip(f"{output} of {subject.tyre.version.title} is not one Magic Formula curve")
        self.slip = curve.slip.name
        subject.require(self.slip)
        self.at = subject.moved(at, **{curve.other_slip.name: 0.0}, phit=0.0)
        self.B, self.C, D, self.E, self.SH, SV, self.x, *_ = self._terms(self.at)
        self.D, self.SV = (subject.tyre.sign(output) * factor for factor in (D, SV))  # in the candidate's axes

    def _terms(self, at: Points) -> tuple[Array, ...]:
        c = self.curve
        return self.subject.reference(at, c.B, c.C, c.D, c.E, c.SH, c.SV, c.x, c.output, self.output)

    def along(self, x: Array) -> tuple[Points, Array, Mask]:
        """The points at this shifted slip, the candidate's value there less SV, and where that is the pure curve."""
        tyre = self.subject.tyre
        slip = np.clip(np.nan_to_num(tyre.sign(self.slip) * (x - self.SH)), *self.subject.spans[self.slip])
        at = self.subject.moved(self.at, **{self.slip: slip})
        B, *_, reached, pure, combined = self._terms(at)
        is_pure = np.isclose(reached, x, rtol=1e-9, atol=1e-15) & np.isclose(pure, combined, rtol=1e-12) & (B == self.B)
        return at, self.subject(at)[self.output] - self.SV, is_pure & (self.D != 0)

    def peak(self) -> tuple[Array, Mask]:
        """The shifted slip of the peak on each point's side, and where there is one."""
        exists = (self.C > 1) & (self.E < 1) & (self.x != 0)
        goal, low, high = np.tan(np.pi / 2 / self.C), np.zeros_like(self.C), np.full_like(self.C, 1e3)
        for _ in range(64):
            u = (low + high) / 2
            short = u - self.E * (u - np.arctan(u)) < goal
            low, high = np.where(short, u, low), np.where(short, high, u)
        return np.sign(self.x) * low / abs(self.B), exists & (high < 1e3)


@law("odd-symmetry", _CURVED, f"{_PURE}, with no shifts and the same E on both sides")
def odd_symmetry(subject: Subject, output: str, at: Points) -> Claim:
    """Reversing the slip reverses the output."""
    curve = PureCurve(subject, output, subject.moved(at, gamma=0.0))
    (there, value, pure), (back, opposite, also_pure) = curve.along(curve.x), curve.along(-curve.x)
    even = (curve.SH == 0) & (curve.SV == 0) & (subject.reference(back, curve.curve.E)[0] == curve.E)
    return equal(there, value, -opposite, pure & also_pure & even)


@law("peak-value", _CURVED, f"{_PURE}, C > 1 and E < 1")
def peak_value(subject: Subject, output: str, at: Points) -> Claim:
    """The output is D from SV where u - E (u - atan u) = tan(pi / 2C), with u = B x."""
    curve = PureCurve(subject, output, at)
    x, exists = curve.peak()
    there, value, pure = curve.along(x)
    return equal(there, value, curve.D * np.sign(curve.B * x), pure & exists)


@law("peak-location", _CURVED, f"{_PURE}, C > 1 and E < 1")
def peak_location(subject: Subject, output: str, at: Points) -> list[Claim]:
    """The output is no larger 5 % to either side of that slip."""
    curve = PureCurve(subject, output, at)
    x, exists = curve.peak()
    _, top, pure = curve.along(x)
    sides = (curve.along(x * share) for share in (0.95, 1.05))
    return [Claim(there, abs(value), 0.0, abs(top), pure & also & exists) for there, value, also in sides]


@law("small-slip-slope", _CURVED, _PURE)
def small_slip_slope(subject: Subject, output: str, at: Points) -> Claim:
    """Across zero shifted slip, the output changes by B C D for each unit of slip."""
    curve = PureCurve(subject, output, at)
    u = 0.01
    (there, above, pure), (_, below, also) = (curve.along(side * u / curve.B) for side in (1, -1))
    rise = 2 * u * curve.C * curve.D
    # The cubic term of the series, with room for an E that differs between the sides.
    return equal(there, above - below, rise, pure & also, slack=abs(rise) * u**2 * (3 + 2 * abs(curve.E) + curve.C**2))


@law("asymptote", _CURVED, f"{_PURE}, and E < 1")
def asymptote(subject: Subject, output: str, at: Points) -> Claim:
    """At large slip the output is within C D / (min(1, 1 - E) B x) of D sin(C pi / 2)."""
    subject.require(slip := CURVE_OF[output].slip.name)
    far = np.where(at[slip] < 0, *subject.spans[slip])
    curve = PureCurve(subject, output, subject.moved(at, **{slip: far}))
    there, value, pure = curve.along(curve.x)
    u = curve.B * curve.x
    distance = abs(curve.C * curve.D / (np.minimum(1, 1 - curve.E) * u))
    return equal(
        there, value, curve.D * np.sin(curve.C * np.pi / 2) * np.sign(u), pure & (curve.E < 1) & (u != 0), distance
    )


@law("bounds", _CURVED, _PURE)
def bounds(subject: Subject, output: str, at: Points) -> Claim:
    """The output is never more than D from SV."""
    curve = PureCurve(subject, output, at)
    there, value, pure = curve.along(curve.x)
    return Claim(there, value, -abs(curve.D), abs(curve.D), pure)


@law("grip", _CURVED, f"{_PURE}, and D is in proportion to mu")
def grip(subject: Subject, output: str, at: Points) -> Claim:
    """mu scales the peak and keeps the slope: mu times the slip gives mu times the output."""
    subject.require("mu")
    full, slippery = PureCurve(subject, output, subject.moved(at, mu=1.0)), PureCurve(subject, output, at)
    (_, value, pure), (there, reduced, also) = full.along(slippery.x / at["mu"]), slippery.along(slippery.x)
    return equal(there, reduced, at["mu"] * value, pure & also & np.isclose(slippery.D, at["mu"] * full.D, rtol=1e-12))
