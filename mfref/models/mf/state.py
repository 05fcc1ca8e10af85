"""The operating point as the force equations see it. Most of these are hooks for the three switches."""

from sympy import Abs, Expr, Rational, sqrt, tan

from mfref.models.common import Fz, Vx, alpha, gamma, kappa, mu, p
from mfref.models.mf import keys as k
from mfref.models.mf.sources import MFEVAL, OPENTIRE, OURS, book
from mfref.symbolic import Equation, Hook, Term, sgn, sgn_plus

R0, Fz0, V0 = k.UNLOADED_RADIUS, k.FNOMIN, k.LONGVL
GUARD = Rational(1, 10**6)

Fz_raw = Hook("Fz_raw", "N", "load, 0 when lifted off")
Fz_used = Hook("Fz_used", "N", "load, at most FZMAX")
Fz_radius = Hook("Fz_radius", "N", "load for the loaded radius")
Fz_moment = Hook("Fz_moment", "N", "load for the aligning moment")
kappa_used = Hook("kappa_used", "1", "slip ratio within its limits")
alpha_used = Hook("alpha_used", "rad", "slip angle within its limits")
gamma_used = Hook("gamma_used", "rad", "camber within its limits")
p_used = Hook("p_used", "Pa", "pressure within its limits")
fade = Hook("fade", "1", "fading of shifts at low speed")
Emax = Hook("Emax", "1", "the cap on every curvature factor")
alpha_star = Hook("alpha_star", "1", "lateral slip")
gamma_star = Hook("gamma_star", "1", "camber spin")
zeta = [Hook(f"zeta{index}", "1", f"turn-slip factor {index}") for index in range(8)]
Drp = Hook("Drp", "N*m", "peak residual torque from spin")

lgax, lgay, lgaz = (Hook(f"lga{axis}", "1", f"camber scaling for {axis}") for axis in "xyz")
gamma_x = Hook("gamma_x", "rad", "camber for Fx")
gamma_y = Hook("gamma_y", "1", "camber for Fy")
gamma_z = Hook("gamma_z", "rad", "camber for Mz")
gamma_z_star = Hook("gamma_z_star", "1", "camber spin for Mz")
lmux = Term("lmux", "1", "scaling of longitudinal friction")
lmuy = Term("lmuy", "1", "scaling of lateral friction")
lmux_shift = Hook("lmux_shift", "1", "friction scaling of SVx")
lmuy_shift = Hook("lmuy_shift", "1", "friction scaling of SVy")

Fz0_scaled = Term("Fz0_scaled", "N", "scaled nominal load")
dfz = Term("dfz", "1", "relative change of load")
dpi = Term("dpi", "1", "relative change of pressure")
Vcx = Term("Vcx", "m/s", "forward speed of the contact centre")
Vc = Term("Vc", "m/s", "speed of the contact centre")
cos_alpha = Term("cos_alpha", "1", "cosine of the slip angle, with the sign of Vx")
heading = Term("heading", "1", "sign of Vx")
direction_x = Hook("direction_x", "1", "sign of Fx0 when reversing")
direction_y = Hook("direction_y", "1", "sign of Fy0 when reversing")
eps_F = Term("eps_F", "N", "guard against division by zero")
eps_K = Term("eps_K", "N/rad", "guard against division by zero")
eps_V = Term("eps_V", "m/s", "guard against division by zero")


def cos_atan(x: Expr) -> Expr:
    return 1 / sqrt(1 + x**2)


EQUATIONS = (
    *(Equation(load, Fz, OURS) for load in (Fz_raw, Fz_used, Fz_radius, Fz_moment)),
    Equation(kappa_used, kappa, OURS),
    Equation(alpha_used, alpha, OURS),
    Equation(gamma_used, gamma, OURS),
    Equation(p_used, p, OURS),
    *(Equation(factor, 1, OURS) for factor in (fade, Emax, direction_y, *zeta)),
    Equation(Drp, 0, OURS),
    Equation(alpha_star, alpha_used, MFEVAL),
    Equation(gamma_star, gamma_used, MFEVAL),
    Equation(lgax, k.LGAX, OPENTIRE),
    Equation(lgay, k.LGAY, OPENTIRE),
    Equation(lgaz, k.LGAZ, OPENTIRE),
    Equation(gamma_x, gamma_used * lgax, OPENTIRE),
    Equation(gamma_y, gamma_star * lgay, OPENTIRE),
    Equation(gamma_z, gamma_used * lgaz, OPENTIRE),
    Equation(gamma_z_star, gamma_z, OPENTIRE),
    Equation(lmux, k.LMUX * mu, OURS),
    Equation(lmuy, k.LMUY * mu, OURS),
    Equation(lmux_shift, lmux, MFEVAL),
    Equation(lmuy_shift, lmuy, MFEVAL),
    *(Equation(guard, GUARD, MFEVAL) for guard in (eps_F, eps_K, eps_V)),
    Equation(Fz0_scaled, k.LFZO * Fz0, book("4.E1")),
    Equation(dfz, (Fz_used - Fz0_scaled) / Fz0_scaled, book("4.E2a")),
    Equation(dpi, (p_used - k.NOMPRES) / k.NOMPRES, book("4.E2b")),
    Equation(Vcx, Vx, OURS),
    Equation(Vc, Abs(Vcx) * sqrt(1 + tan(alpha_used) ** 2), book("4.E6a")),
    Equation(cos_alpha, Vcx / (Vc + eps_V), book("4.E6")),
    Equation(heading, sgn(Vcx), OURS),
    Equation(direction_x, sgn_plus(Vcx), MFEVAL),
)
