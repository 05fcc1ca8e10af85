"""Turn slip: spin from path curvature and camber."""

from sympy import Abs, Expr, acos, atan, cos, pi, sin, sqrt, tan

from mfref.models.common import Fz, alpha, gamma, kappa, phit
from mfref.models.curves import Gyk, magic, muy
from mfref.models.mf import MANUAL, MATHWORKS, OURS, book
from mfref.models.mf import keys as k
from mfref.models.mf.forces import Kya_safe, Kyg0, SVyg
from mfref.models.mf.radii import omega
from mfref.models.mf.state import R0, SMALL, Drp, Fz0_scaled, Vc, Vcx, dfz, gamma_star, heading, zeta
from mfref.models.version import Variant
from mfref.symbolic import Again, Equation, Guard, Hook, Term, as_written, cap, floor, if_negative, nonzero, sgn_plus

eps_gamma = Term("eps_gamma", "1", "camber reduction factor").typeset(r"\varepsilon_{\gamma}")
V_spin = Term("V_spin", "m/s", "speed that spin is measured against")
phi_gamma = Term("phi_gamma", "1/m", "spin from camber")
phi = Term("phi", "1/m", "spin")
phi_r = Hook("phi_r", "1/m", "spin of the residual torque")
Kya0_safe = Hook("Kya0_safe", "N/rad", "Kya_safe without camber").typeset(r"K'_{y\alpha 0}")
DHyp = Term("DHyp", "1", "peak of SHyp").typeset(r"D_{Hy\varphi}")
BHyp = Term("BHyp", "1", "stiffness factor of SHyp").typeset(r"B_{Hy\varphi}")
EHyp = Term("EHyp", "1", "curvature factor of SHyp").typeset(r"E_{Hy\varphi}")
SHyp = Term("SHyp", "1", "horizontal shift of Fy0 from spin").typeset(r"S_{Hy\varphi}")
Mzp_inf = Term("Mzp_inf", "N*m", "turning moment at a standstill").typeset(r"M_{z\varphi\infty}")
Mzp90 = Term("Mzp90", "N*m", "turning moment at 90 degrees of slip").typeset(r"M_{z\varphi 90}")
DDrp = Term("DDrp", "N*m", "peak of Drp").typeset(r"D_{Dr\varphi}")
BDrp = Term("BDrp", "1", "stiffness factor of Drp").typeset(r"B_{Dr\varphi}")
Kzgr0 = Term("Kzgr0", "N*m/rad", "camber stiffness of the residual torque").typeset(r"K_{z\gamma r0}")
eps_M = Guard("eps_M", "N*m", "guard against division by zero").typeset(r"\varepsilon_{M}")


def not_below_vxlow(speed: Expr) -> Expr:
    return if_negative(Abs(Vcx) - k.VXLOW, k.VXLOW * sgn_plus(Vcx), speed)


with as_written():
    _STANDSTILL = k.QCRP1 * Abs(muy) * R0 * Fz * sqrt(Fz / Fz0_scaled) * k.LMP

    TURN_SLIP = Variant(
        "turn-slip",
        "turn slip phit acts, and camber acts through spin",
        (
            Equation(V_spin, not_below_vxlow(Vc), MANUAL),
            Equation(phi_gamma, (1 - eps_gamma) * omega * sin(gamma) / nonzero(V_spin), book("4.76")),
            Equation(phi, phi_gamma - phit, f"{book('4.76')}, with the signs of {MATHWORKS}"),
            Equation(zeta[0], 0, MANUAL),
            Equation(
                zeta[2],
                cos(
                    atan(
                        k.PDYP1
                        * (1 + k.PDYP2 * dfz)
                        * cos(atan(k.PDYP3 * tan(alpha)))
                        * (R0 * Abs(phi) + k.PDYP4 * sqrt(R0 * Abs(phi)))
                    )
                ),
                book("4.77-78"),
            ),
            Equation(zeta[3], cos(atan(k.PKYP1 * R0**2 * phi**2)), book("4.79")),
            Equation(SHyp, magic(BHyp, k.PHYP1, DHyp, EHyp, R0 * phi) * heading, book("4.80")),
            Equation(zeta[4], 1 + SHyp - SVyg / Kya_safe, book("4.84")),
            Equation(DHyp, (k.PHYP2 + k.PHYP3 * dfz) * heading, book("4.86")),
            Equation(EHyp, k.PHYP4, book("4.87")),
            Equation(BHyp, Kyg0 / ((1 - eps_gamma) * nonzero(k.PHYP1 * DHyp) * Kya0_safe), book("4.88-89")),
            Again(Kya0_safe, Kya_safe, book("4.89"), at={gamma_star: 0}, suffix="_spin", subscript=r"\gamma=0"),
            Equation(eps_gamma, k.PECP1 * (1 + k.PECP2 * dfz), book("4.90")),
            Equation(zeta[5], cos(atan(k.QDTP1 * R0 * phi)), book("4.91")),
            Equation(Drp, magic(BDrp, k.QDRP1, DDrp, k.QDRP2, R0 * phi_r), book("4.93")),
            Equation(phi_r, phit + phi_gamma, f"{MANUAL} for phit; camber keeps the torque that it has without spin"),
            Equation(DDrp, Mzp_inf / nonzero(sin(pi * k.QDRP1 / 2)), book("4.94")),
            Equation(Mzp_inf, if_negative(_STANDSTILL, eps_M, _STANDSTILL), book("4.95")),
            Equation(BDrp, Kzgr0 / (nonzero(k.QDRP1 * DDrp) * (1 - eps_gamma)), MANUAL),
            Equation(
                Kzgr0, Fz * R0 * (k.QDZ8 + k.QDZ9 * dfz + (k.QDZ10 + k.QDZ11 * dfz) * Abs(gamma)) * k.LKZC, book("4.99")
            ),
            Equation(zeta[6], cos(atan(k.QBRP1 * R0 * phi)), book("4.102")),
            Equation(Mzp90, Mzp_inf * (2 / pi) * atan(k.QCRP2 * R0 * Abs(phit)) * Gyk, book("4.103")),
            Equation(
                zeta[7],
                (2 / pi) * acos(floor(cap(Mzp90 / (Abs(Drp) + eps_M), 1), -1)),
                f"{MANUAL}, guarded and clipped",
            ),
            Equation(
                zeta[1],
                cos(atan(k.PDXP1 * (1 + k.PDXP2 * dfz) * cos(atan(k.PDXP3 * kappa)) * R0 * phi)),
                book("4.105-106"),
            ),
            Equation(eps_M, SMALL, OURS),
        ),
    )
