"""Turn slip: spin from path curvature and camber."""

from sympy import Abs, Expr, acos, atan, pi, sin, sqrt, tan

from mfref.models.common import phit
from mfref.models.curves import Gyk, magic, muy
from mfref.models.mf import keys as k
from mfref.models.mf import state as s
from mfref.models.mf.forces import Kya_safe, Kyg0, SVyg
from mfref.models.mf.radii import omega
from mfref.models.mf.sources import MANUAL, OURS, book
from mfref.models.mf.state import R0, Fz_moment, cos_atan, dfz, heading, zeta
from mfref.models.version import Variant
from mfref.symbolic import Again, Equation, Hook, Term, cap, floor, if_negative, nonzero, sgn_plus

phit_used = Hook("phit_used", "1/m", "turn slip, faded at low speed")
eps_gamma = Term("eps_gamma", "1", "camber reduction factor")
V_spin = Term("V_spin", "m/s", "speed that spin is measured against")
phi = Term("phi", "1/m", "spin")
Kya0_safe = Hook("Kya0_safe", "N/rad", "Kya_safe without camber")
DHyp = Term("DHyp", "1", "peak of SHyp")
BHyp = Term("BHyp", "1", "stiffness factor of SHyp")
SHyp = Term("SHyp", "1", "horizontal shift of Fy0 from spin")
Mzp_inf = Term("Mzp_inf", "N*m", "turning moment at a standstill")
Mzp90 = Term("Mzp90", "N*m", "turning moment at 90 degrees of slip")
DDrp = Term("DDrp", "N*m", "peak of Drp")
BDrp = Term("BDrp", "1", "stiffness factor of Drp")
Kzgr0 = Term("Kzgr0", "N*m/rad", "camber stiffness of the residual torque")
eps_M = Term("eps_M", "N*m", "guard against division by zero")


def not_below_vxlow(speed: Expr) -> Expr:
    return if_negative(Abs(s.Vcx) - k.VXLOW, k.VXLOW * sgn_plus(s.Vcx), speed)


_SPIN = R0 * Abs(phi)
_STANDSTILL = k.QCRP1 * Abs(muy) * R0 * Fz_moment * sqrt(Fz_moment / s.Fz0_scaled) * k.LMP
_CAMBER_TORQUE = k.QDZ8 + k.QDZ9 * dfz + (k.QDZ10 + k.QDZ11 * dfz) * Abs(s.gamma_z)

TURN_SLIP = Variant(
    "turn-slip",
    "turn slip phit acts, and camber acts through spin",
    (
        Equation(phit_used, phit, OURS),
        Equation(eps_gamma, k.PECP1 * (1 + k.PECP2 * dfz), book("4.90")),
        Equation(V_spin, not_below_vxlow(s.Vc), MANUAL),
        Equation(phi, -phit_used - (1 - eps_gamma) * omega * sin(s.gamma_used) / nonzero(V_spin), book("4.76")),
        Equation(zeta[0], 0, MANUAL),
        Equation(
            zeta[1],
            cos_atan(k.PDXP1 * (1 + k.PDXP2 * dfz) * cos_atan(k.PDXP3 * s.kappa_used) * R0 * phi),
            book("4.105-106"),
        ),
        Equation(
            zeta[2],
            cos_atan(
                k.PDYP1 * (1 + k.PDYP2 * dfz) * cos_atan(k.PDYP3 * tan(s.alpha_used)) * (_SPIN + k.PDYP4 * sqrt(_SPIN))
            ),
            book("4.77-78"),
        ),
        Equation(zeta[3], cos_atan(k.PKYP1 * R0**2 * phi**2), book("4.79")),
        Again(Kya0_safe, Kya_safe, book("4.89"), at={s.gamma_y: 0}, suffix="_spin"),
        Equation(DHyp, (k.PHYP2 + k.PHYP3 * dfz) * heading, book("4.86")),
        Equation(BHyp, Kyg0 / ((1 - eps_gamma) * nonzero(k.PHYP1 * DHyp) * Kya0_safe), book("4.88-89")),
        Equation(SHyp, magic(BHyp, k.PHYP1, DHyp, cap(k.PHYP4, s.Emax), R0 * phi) * heading, book("4.80")),
        Equation(zeta[4], 1 + SHyp - SVyg / Kya_safe, book("4.84")),
        Equation(zeta[5], cos_atan(k.QDTP1 * R0 * phi), book("4.91")),
        Equation(zeta[6], cos_atan(k.QBRP1 * R0 * phi), book("4.102")),
        Equation(eps_M, s.GUARD, OURS),
        Equation(Mzp_inf, if_negative(_STANDSTILL, eps_M, _STANDSTILL), book("4.95")),
        Equation(DDrp, Mzp_inf / nonzero(sin(pi * k.QDRP1 / 2)), book("4.94")),
        Equation(Kzgr0, Fz_moment * R0 * _CAMBER_TORQUE * k.LKZC, book("4.99")),
        Equation(BDrp, Kzgr0 / (nonzero(k.QDRP1 * DDrp) * (1 - eps_gamma)), MANUAL),
        Equation(s.Drp, DDrp * sin(k.QDRP1 * atan(BDrp * R0 * phit_used)), MANUAL),
        Equation(Mzp90, Mzp_inf * (2 / pi) * atan(k.QCRP2 * R0 * Abs(phit_used)) * Gyk, book("4.103")),
        Equation(
            zeta[7], (2 / pi) * acos(floor(cap(Mzp90 / (Abs(s.Drp) + eps_M), 1), -1)), f"{MANUAL}, guarded and clipped"
        ),
    ),
)
