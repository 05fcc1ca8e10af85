"""The aligning moment: a lateral force on the pneumatic trail, a residual torque, and Fx on an arm.

Each version adds the force that acts on the trail.
"""

from sympy import Abs, atan, cos, pi, sqrt, tan

from mfref.models.common import Fx, Fy, Fy0, Fz, Mz, Mz0, alpha, gamma, kappa
from mfref.models.curves import X, Y, angle
from mfref.models.mf import MFEVAL, book, paper
from mfref.models.mf import keys as k
from mfref.models.mf.forces import Kya_safe
from mfref.models.mf.state import (
    R0,
    Drp,
    Fz0,
    Fz0_scaled,
    alpha_star,
    cos_alpha,
    dfz,
    dpi,
    gamma_star,
    heading,
    lmuy,
    zeta,
)
from mfref.symbolic import Again, Equation, Hook, Term, as_written, nonzero, sgn

SHt = Term("SHt", "rad", "horizontal shift of the trail")
alpha_t = Term("alpha_t", "rad", "shifted slip angle of the trail")
alpha_r = Term("alpha_r", "rad", "shifted slip angle of the residual torque")
alpha_t_eq = Term("alpha_t_eq", "rad", "alpha_t with longitudinal slip counted in")
alpha_r_eq = Term("alpha_r_eq", "rad", "alpha_r with longitudinal slip counted in")
Bt = Term("Bt", "1/rad", "stiffness factor of the trail")
Ct = Term("Ct", "1", "shape factor of the trail")
Dt = Term("Dt", "m", "peak trail")
Et = Term("Et", "1", "curvature factor of the trail")
Br = Term("Br", "1/rad", "stiffness factor of the residual torque")
Dr = Term("Dr", "N*m", "peak residual torque")
t0 = Term("t0", "m", "pneumatic trail in pure slip")
t = Term("t", "m", "pneumatic trail")
Mzr0 = Term("Mzr0", "N*m", "residual torque in pure slip")
Mzr = Term("Mzr", "N*m", "residual torque")
s = Term("s", "m", "arm of Fx")
cos_Dr = Hook("cos_Dr", "1", "the cosine of slip in Dr")
Fy0_upright = Hook("Fy0_upright", "N", "Fy0 without camber or spin").typeset(r"F_{y0,\gamma=\varphi=0}")
Fy_trail = Hook("Fy_trail", "N", "the lateral force that acts on the trail").typeset("F'_{y}")

UPRIGHT = {gamma_star: 0, zeta[0]: 1, zeta[2]: 1, zeta[3]: 1, zeta[4]: 1}

with as_written():
    PURE_MZ = (
        Equation(Mz0, -t0 * Fy0_upright + Mzr0, book("4.E31")),
        Again(Fy0_upright, Fy0, book("4.E32"), at=UPRIGHT, suffix="_g0", subscript=r"\gamma=\varphi=0"),
        Equation(t0, Dt * cos(angle(Bt, Ct, Et, alpha_t)) * cos_alpha, book("4.E33")),
        Equation(alpha_t, alpha_star + SHt, book("4.E34")),
        Equation(SHt, k.QHZ1 + k.QHZ2 * dfz + (k.QHZ3 + k.QHZ4 * dfz) * gamma_star, book("4.E35")),
        Equation(Mzr0, Dr * cos(zeta[7] * atan(Br * alpha_r)) * cos_alpha, book("4.E36")),
        Equation(alpha_r, alpha_star + Y.SH + Y.SV / Kya_safe, book("4.E37-38")),
        Equation(
            Bt,
            (k.QBZ1 + k.QBZ2 * dfz + k.QBZ3 * dfz**2)
            * (1 + k.QBZ4 * gamma + k.QBZ5 * Abs(gamma) + k.QBZ6 * gamma**2)
            * k.LKY
            / nonzero(lmuy),
            f"{paper('A58')}, with the book's QBZ6",
        ),
        Equation(Ct, k.QCZ1, book("4.E41")),
        Equation(
            Dt,
            (k.QDZ1 + k.QDZ2 * dfz)
            * (1 - k.PPZ1 * dpi)
            * (1 + k.QDZ3 * gamma + k.QDZ4 * gamma**2)
            * Fz
            * (R0 / Fz0_scaled)
            * k.LTR
            * zeta[5],
            paper("A60"),
        ),
        Equation(
            Et,
            (k.QEZ1 + k.QEZ2 * dfz + k.QEZ3 * dfz**2)
            * (1 + (k.QEZ4 + k.QEZ5 * gamma_star) * (2 / pi) * atan(Bt * Ct * alpha_t)),
            book("4.E44"),
        ),
        Equation(Br, (k.QBZ9 * k.LKY / nonzero(lmuy) + k.QBZ10 * Y.B * Y.C) * zeta[6], book("4.E45")),
        Equation(
            Dr,
            Fz
            * R0
            * (
                (k.QDZ6 + k.QDZ7 * dfz) * k.LRES * zeta[2]
                + ((k.QDZ8 + k.QDZ9 * dfz) * (1 + k.PPZ2 * dpi) + (k.QDZ10 + k.QDZ11 * dfz) * Abs(gamma_star))
                * gamma_star
                * k.LKZC
                * zeta[0]
            )
            * lmuy
            * heading
            * cos_Dr
            + Drp,
            book("4.E47"),
        ),
        Equation(cos_Dr, cos(alpha), MFEVAL),
    )

    COMBINED_MZ = (
        Equation(Mz, -t * Fy_trail + Mzr + s * Fx, book("4.E71")),
        Equation(
            t,
            Dt * cos(angle(Bt, Ct, Et, alpha_t_eq)) * cos_alpha * k.LFZO,
            f"{book('4.E73')}, times LFZO as in {MFEVAL}",
        ),
        Equation(Mzr, Dr * cos(zeta[7] * atan(Br * alpha_r_eq)), book("4.E75")),
        Equation(s, R0 * (k.SSZ1 + k.SSZ2 * Fy / Fz0 + (k.SSZ3 + k.SSZ4 * dfz) * gamma) * k.LS, paper("A56")),
        Equation(
            alpha_t_eq, atan(sqrt(tan(alpha_t) ** 2 + (X.K / Kya_safe) ** 2 * kappa**2)) * sgn(alpha_t), paper("A55")
        ),
        Equation(
            alpha_r_eq, atan(sqrt(tan(alpha_r) ** 2 + (X.K / Kya_safe) ** 2 * kappa**2)) * sgn(alpha_r), paper("A54")
        ),
    )

EQUATIONS = (*PURE_MZ, *COMBINED_MZ)
