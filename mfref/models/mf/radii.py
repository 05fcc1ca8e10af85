"""Wheel speed, radii and carcass stiffness. Each version adds the contact patch and the relaxation lengths."""

from sympy import Abs, Expr, Rational, atan, sqrt

from mfref.models.common import Fx, Fy, Fz, Re, Vx, gamma, kappa
from mfref.models.mf import CHRONO, MFEVAL, book, paper
from mfref.models.mf import keys as k
from mfref.models.mf.state import R0, V0, Fz0, dfz, dpi
from mfref.symbolic import Equation, Implicit, Term, as_written, cap, floor, if_zero

Cz = Term("Cz", "N/m", "vertical stiffness at this pressure").typeset("c'_{z}")
omega = Term("omega", "rad/s", "wheel speed").typeset(r"\Omega")
R_omega = Term("R_omega", "m", "free radius of the spinning tyre").typeset(r"R_{\Omega}")
sinking = Term("sinking", "m", "how far Re lies below the free radius").typeset(r"\rho_{e}")
qFz1 = Term("qFz1", "1", "load, by deflection").typeset("q'_{Fz1}")
stiffening = Term("stiffening", "1", "effect of speed, forces and pressure on vertical stiffness").typeset("f_{cz}")
deflection = Term("deflection", "m", "deflection, 0 at zero load").typeset(r"\rho_{z}")
rho_lifted = Term("rho_lifted", "m", "the deflection that is reported at zero load")
rho = Term("rho", "m", "vertical deflection")
Rl = Term("Rl", "m", "loaded radius")
Fz_patch = Term("Fz_patch", "N", "load, at most that at which the tyre bottoms")
patch_length = Term("patch_length", "m", "length of the contact patch").typeset(r"l_{\mathrm{patch}}")
patch_width = Term("patch_width", "m", "width of the contact patch").typeset(r"w_{\mathrm{patch}}")
cx = Term("cx", "N/m", "longitudinal carcass stiffness")
cy = Term("cy", "N/m", "lateral carcass stiffness")
cz = Term("cz", "N/m", "vertical secant stiffness")


def stiffening_with(lateral: Expr) -> Expr:
    """The factor on vertical stiffness, given the version's measure of lateral force."""
    return (1 + k.Q_V2 * Abs(omega) * R0 / V0 - (k.Q_FCX * Fx / Fz0) ** 2 - lateral**2) * (1 + k.PFZ1 * dpi) * k.LCZ


with as_written():
    _LOAD = Fz / (stiffening * Fz0)

    EQUATIONS = (
        Equation(omega, (1 + kappa) * Vx / Re, book("2.5")),
        Equation(R_omega, R0 * (k.Q_RE0 + k.Q_V1 * (omega * R0 / V0) ** 2), paper("1")),
        Equation(
            qFz1,
            if_zero(k.Q_FZ1, sqrt((k.VERTICAL_STIFFNESS * R0 / Fz0) ** 2 - 4 * k.Q_FZ2), k.Q_FZ1) + k.Q_FZ3 * gamma**2,
            f"{paper('4')}, with Q_FZ1 and Q_FZ3 as in {CHRONO}",
        ),
        Equation(Cz, k.VERTICAL_STIFFNESS * (1 + k.PFZ1 * dpi), paper("5")),
        Equation(sinking, Fz0 / Cz * (k.DREFF * atan(k.BREFF * Fz / Fz0) + k.FREFF * Fz / Fz0), paper("7")),
        Implicit(Re, Re - R_omega + sinking, paper("7"), start=R0 * k.Q_RE0 - sinking),
        Equation(stiffening, stiffening_with(k.Q_FCY * Fy / Fz0), book("A3.3")),
        # The root of (A3.3) in the form that also holds for a linear spring, Q_FZ2 = 0.
        Equation(deflection, 2 * R0 * _LOAD / (qFz1 + sqrt(qFz1**2 + 4 * k.Q_FZ2 * _LOAD)), book("A3.3")),
        Equation(Rl, floor(R_omega - floor(deflection, 0), 0), book("A3.2")),
        Equation(rho, if_zero(Fz, rho_lifted, floor(deflection, 0)), MFEVAL),
        Equation(rho_lifted, Rational(1, 10**6), MFEVAL),
        Equation(cz, Fz / rho, MFEVAL),
        Equation(Fz_patch, cap(Fz, (R0 - k.RIM_RADIUS - k.BOTTOM_OFFST) * Cz), MFEVAL),
        Equation(
            cx, k.LONGITUDINAL_STIFFNESS * (1 + k.PCFX1 * dfz + k.PCFX2 * dfz**2) * (1 + k.PCFX3 * dpi), paper("17")
        ),
        Equation(cy, k.LATERAL_STIFFNESS * (1 + k.PCFY1 * dfz + k.PCFY2 * dfz**2) * (1 + k.PCFY3 * dpi), paper("18")),
    )
