"""MF 5.2, which is also Adams PAC2002: what it does not share with 6.x."""

from sympy import Abs, Expr, Rational, atan, atan2, exp, log, sin, sqrt

from mfref.models.common import Fy
from mfref.models.curves import Y
from mfref.models.mf import family, forces, moments, radii
from mfref.models.mf import keys as k
from mfref.models.mf import state as s
from mfref.models.mf.aligning import UPRIGHT, Fy_trail
from mfref.models.mf.sources import MFEVAL, OURS
from mfref.models.mf.state import R0, Fz0, Fz0_scaled, Fz_used, dfz
from mfref.symbolic import Again, Equation, Hook, if_zero

SOURCE = f"MF 5.2, as in {MFEVAL}"

Kya_upright = Hook("Kya_upright", "N/rad", "Kya without camber or spin")
qa1 = Hook("qa1", "1", "patch length, by root of load")
qa2 = Hook("qa2", "1", "patch length, by load")

_CAMBER_SHIFT = k.PHY3 * s.gamma_y * k.LKYC
_PATCH_LOAD = radii.Fz_patch / Fz0
_RELAXATION = sin(2 * atan2(Fz_used, k.PTY2 * Fz0_scaled)) * (1 - k.PKY3 * Abs(s.gamma_used * s.lgay))

_OWN = (
    Equation(Y.SH, forces.lateral_shift(_CAMBER_SHIFT), SOURCE),
    Again(Kya_upright, Y.K, OURS, at=UPRIGHT, suffix="_g0"),
    Equation(forces.Kyg0, k.PHY3 * Kya_upright * k.LKYC + forces.CAMBER_THRUST * s.lmuy_shift, f"{SOURCE}, mended"),
    Equation(Fy_trail, Fy - forces.SVyk, SOURCE),
    Equation(moments.My_rolling, -R0 * moments.Fz_My * k.LMY * moments.resistance, SOURCE),
    *radii.EXPLICIT_RADIUS,
    Equation(qa1, k.Q_A1, SOURCE),
    Equation(qa2, k.Q_A2, SOURCE),
    Equation(radii.patch_length, 2 * R0 * (qa2 * _PATCH_LOAD + qa1 * sqrt(_PATCH_LOAD)), SOURCE),
    Equation(radii.patch_width, k.WIDTH, SOURCE),
    Equation(radii.sigma_x, (k.PTX1 + k.PTX2 * dfz) * exp(-k.PTX3 * dfz) * k.LSGKP * R0 * Fz_used / Fz0, SOURCE),
    Equation(radii.sigma_y, k.PTY1 * _RELAXATION * R0 * k.LFZO * k.LSGAL, SOURCE),
)


def _unless_given(key: Expr, estimate: Expr) -> Expr:
    return if_zero(k.Q_A1**2 + k.Q_A2**2, estimate, key)


_STIFFNESS = log(R0 * k.VERTICAL_STIFFNESS / Fz0) / log(10)
_PATCH_FIT = sum(Rational(c) * _STIFFNESS**n for n, c in enumerate(("0.6279", "-0.6283", "0.2509", "-0.0388")))
_UNSCALED_KYA = k.PKY1 * Fz0_scaled * sin(k.PKY4 * atan(Fz_used / (k.PKY2 * Fz0_scaled)))

MF52 = family.version(
    "mf52",
    "MF 5.2",
    _OWN,
    in_mfeval=(
        Equation(Y.SH, (forces.LOAD_SHIFT + _CAMBER_SHIFT) * s.fade, MFEVAL),
        Equation(forces.Kyg0, k.PHY3 * _UNSCALED_KYA * k.LKYC**2 + forces.CAMBER_THRUST, MFEVAL),
        Equation(qa1, _unless_given(k.Q_A1, _PATCH_FIT), MFEVAL),
        Equation(qa2, _unless_given(k.Q_A2, Rational("1.693") * qa1**2), MFEVAL),
    ),
    in_mfeval_spin=(),
    in_book=(),
)
