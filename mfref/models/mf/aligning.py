"""The aligning moment: a lateral force on the pneumatic trail, a residual torque, and Fx on an arm.

Each version adds the force that acts on the trail.
"""

from sympy import Abs, Expr, atan, cos, pi, sqrt, tan

from mfref.models.common import Fx, Fy, Fy0, Mz, Mz0
from mfref.models.curves import X, Y, angle
from mfref.models.mf import keys as k
from mfref.models.mf import state
from mfref.models.mf.forces import Kya_safe
from mfref.models.mf.sources import MFEVAL, book, paper
from mfref.models.mf.state import R0, Fz_moment, alpha_star, cos_alpha, dfz, dpi, fade, gamma_z, gamma_z_star, zeta
from mfref.symbolic import Again, Equation, Hook, Term, cap, nonzero, sgn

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
Fy0_upright = Hook("Fy0_upright", "N", "Fy0 without camber or spin")
Fy_trail = Hook("Fy_trail", "N", "the lateral force that acts on the trail")

UPRIGHT = {state.gamma_y: 0, zeta[0]: 1, zeta[2]: 1, zeta[3]: 1, zeta[4]: 1}
KAPPA_AS_ANGLE = X.K / Kya_safe * state.kappa_used
CAMBER_TORQUE = (k.QDZ8 + k.QDZ9 * dfz) * (1 + k.PPZ2 * dpi) + (k.QDZ10 + k.QDZ11 * dfz) * Abs(gamma_z_star)
_STEEPNESS = k.LKY / nonzero(state.lmuy)


def trail_stiffness(by_camber: Expr) -> Expr:
    return (k.QBZ1 + k.QBZ2 * dfz + k.QBZ3 * dfz**2) * by_camber * _STEEPNESS


def peak_trail(by_camber: Expr) -> Expr:
    at_nominal = (k.QDZ1 + k.QDZ2 * dfz) * (1 - k.PPZ1 * dpi)
    return at_nominal * by_camber * Fz_moment * R0 / state.Fz0_scaled * k.LTR * zeta[5]


def trail(slip: Expr) -> Expr:
    return Dt * cos(angle(Bt, Ct, Et, slip)) * cos_alpha


def residual_torque(slip: Expr) -> Expr:
    return Dr * cos(zeta[7] * atan(Br * slip))


def arm(nominal_load: Expr, camber: Expr) -> Expr:
    return R0 * (k.SSZ1 + k.SSZ2 * Fy / nominal_load + (k.SSZ3 + k.SSZ4 * dfz) * camber) * k.LS


def _equivalent(slip: Expr) -> Expr:
    return atan(sqrt(tan(slip) ** 2 + KAPPA_AS_ANGLE**2)) * sgn(slip)


_TORQUE = (k.QDZ6 + k.QDZ7 * dfz) * k.LRES * zeta[2] + CAMBER_TORQUE * gamma_z_star * k.LKZC * zeta[0]
_ASYMMETRY = 1 + (k.QEZ4 + k.QEZ5 * gamma_z_star) * (2 / pi) * atan(Bt * Ct * alpha_t)

EQUATIONS = (
    Equation(SHt, k.QHZ1 + k.QHZ2 * dfz + (k.QHZ3 + k.QHZ4 * dfz) * gamma_z_star, book("4.E35")),
    Equation(alpha_t, alpha_star + SHt, book("4.E34")),
    Equation(alpha_r, alpha_star + Y.SH + Y.SV / Kya_safe, book("4.E37-38")),
    Equation(Bt, trail_stiffness(1 + k.QBZ4 * gamma_z + k.QBZ5 * Abs(gamma_z)), paper("A58")),
    Equation(Ct, k.QCZ1, book("4.E41")),
    Equation(Dt, peak_trail(1 + k.QDZ3 * gamma_z + k.QDZ4 * gamma_z**2), paper("A60")),
    Equation(Et, cap((k.QEZ1 + k.QEZ2 * dfz + k.QEZ3 * dfz**2) * _ASYMMETRY, state.Emax), book("4.E44")),
    Equation(Br, (k.QBZ9 * _STEEPNESS + k.QBZ10 * Y.B * Y.C) * zeta[6], book("4.E45")),
    Equation(cos_Dr, cos(state.alpha_used), MFEVAL),
    Equation(Dr, Fz_moment * R0 * _TORQUE * state.lmuy * state.heading * cos_Dr + state.Drp, book("4.E47")),
    Again(Fy0_upright, Fy0, book("4.E32"), at=UPRIGHT, suffix="_g0"),
    Equation(t0, trail(alpha_t), book("4.E33")),
    Equation(Mzr0, residual_torque(alpha_r) * cos_alpha, book("4.E36")),
    Equation(Mz0, -t0 * Fy0_upright + Mzr0, book("4.E31")),
    Equation(alpha_t_eq, _equivalent(alpha_t), paper("A55")),
    Equation(alpha_r_eq, _equivalent(alpha_r), paper("A54")),
    Equation(t, trail(alpha_t_eq) * k.LFZO * fade, f"{book('4.E73')}, times LFZO as in {MFEVAL}"),
    Equation(Mzr, residual_torque(alpha_r_eq) * fade, book("4.E75")),
    Equation(s, arm(state.Fz0, state.gamma_used), paper("A56")),
    Equation(Mz, -t * Fy_trail + Mzr + s * Fx, book("4.E71")),
)
