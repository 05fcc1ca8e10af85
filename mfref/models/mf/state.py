"""The operating point as the force equations see it."""

from sympy import Abs, Rational, sqrt, tan

from mfref.models.common import Fz, Vx, alpha, gamma, kappa, mu, p
from mfref.models.mf import CHRONO, MFEVAL, OURS, book
from mfref.models.mf import keys as k
from mfref.symbolic import Equation, Guard, Hook, Term, as_written, sgn

R0, Fz0, V0 = k.UNLOADED_RADIUS, k.FNOMIN, k.LONGVL
SMALL = Rational(1, 10**6)

Fz0_scaled = Term("Fz0_scaled", "N", "scaled nominal load").typeset("F'_{z0}")
dfz = Term("dfz", "1", "relative change of load").typeset("df_{z}")
dpi = Term("dpi", "1", "relative change of pressure").typeset("dp_{i}")
alpha_star = Hook("alpha_star", "1", "lateral slip").typeset(r"\alpha^{*}")
gamma_star = Hook("gamma_star", "1", "camber spin").typeset(r"\gamma^{*}")
Vcx = Term("Vcx", "m/s", "forward speed of the contact centre")
heading = Term("heading", "1", "sign of Vx")
Vc = Term("Vc", "m/s", "speed of the contact centre")
cos_alpha = Term("cos_alpha", "1", "cosine of the slip angle, with the sign of Vx").typeset(r"\cos'\!\alpha")
Vs = Term("Vs", "m/s", "slip speed")
lmux = Term("lmux", "1", "scaling of longitudinal friction").typeset(r"\lambda_{\mu x}^{*}")
lmuy = Term("lmuy", "1", "scaling of lateral friction").typeset(r"\lambda_{\mu y}^{*}")
lmux_shift = Hook("lmux_shift", "1", "friction scaling of SVx").typeset(r"\lambda'_{\mu x}")
lmuy_shift = Hook("lmuy_shift", "1", "friction scaling of SVy").typeset(r"\lambda'_{\mu y}")
zeta = [Hook(f"zeta{index}", "1", f"turn-slip factor {index}") for index in range(8)]
Drp = Hook("Drp", "N*m", "peak residual torque from spin").typeset(r"D_{r\varphi}")
eps_F = Guard("eps_F", "N", "guard against division by zero").typeset(r"\varepsilon_{F}")
eps_K = Guard("eps_K", "N/rad", "guard against division by zero").typeset(r"\varepsilon_{K}")
eps_V = Guard("eps_V", "m/s", "guard against division by zero").typeset(r"\varepsilon_{V}")

with as_written():
    EQUATIONS = (
        Equation(Fz0_scaled, k.LFZO * Fz0, book("4.E1")),
        Equation(dfz, (Fz - Fz0_scaled) / Fz0_scaled, book("4.E2a")),
        Equation(dpi, (p - k.NOMPRES * k.LIP) / (k.NOMPRES * k.LIP), f"{book('4.E2b')}, with LIP as in {CHRONO}"),
        Equation(alpha_star, alpha, MFEVAL),
        Equation(gamma_star, gamma, MFEVAL),
        Equation(Vcx, Vx, OURS),
        Equation(heading, sgn(Vcx), OURS),
        Equation(Vc, Abs(Vcx) * sqrt(1 + tan(alpha) ** 2), book("4.E6a")),
        Equation(cos_alpha, Vcx / (Vc + eps_V), book("4.E6")),
        Equation(Vs, Abs(Vcx) * sqrt(kappa**2 + tan(alpha) ** 2), book("4.E7")),
        Equation(lmux, mu * k.LMUX / (1 + k.LMUV * Vs / V0), book("4.E7")),
        Equation(lmuy, mu * k.LMUY / (1 + k.LMUV * Vs / V0), book("4.E7")),
        Equation(lmux_shift, lmux, MFEVAL),
        Equation(lmuy_shift, lmuy, MFEVAL),
        *(Equation(factor, 1, "without turn slip") for factor in zeta),
        Equation(Drp, 0, "without turn slip"),
        *(Equation(guard, SMALL, MFEVAL) for guard in (eps_F, eps_K, eps_V)),
    )
