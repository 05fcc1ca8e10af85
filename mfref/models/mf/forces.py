"""Fx and Fy, in pure and combined slip. Each version adds SHy and Kyg0."""

from sympy import Abs, Expr, atan, cos, exp, sin

from mfref.models.common import Fx, Fx0, Fy, Fy0
from mfref.models.curves import Gxa, Gyk, X, Y, angle, mux, muy
from mfref.models.mf import keys as k
from mfref.models.mf import state as s
from mfref.models.mf.sources import OURS, book
from mfref.models.mf.state import Fz_used, alpha_star, cos_atan, dfz, dpi, fade, gamma_star, gamma_y, kappa_used, zeta
from mfref.symbolic import Equation, Hook, Term, cap, if_zero, sgn, sgn_plus

muy_signed = Hook("muy_signed", "1", "lateral friction coefficient, with its sign")
Kya_safe = Term("Kya_safe", "N/rad", "cornering stiffness, kept from zero")
Kyg0 = Term("Kyg0", "N/rad", "camber stiffness")
SVyg = Term("SVyg", "N", "vertical shift of Fy0 from camber")
Bxa = Term("Bxa", "1", "stiffness factor of Gxa")
Exa = Term("Exa", "1", "curvature factor of Gxa")
Byk = Term("Byk", "1", "stiffness factor of Gyk")
Eyk = Term("Eyk", "1", "curvature factor of Gyk")
SHyk = Term("SHyk", "1", "horizontal shift of Gyk")
DVyk = Term("DVyk", "N", "peak of SVyk")
SVyk = Term("SVyk", "N", "lateral force that longitudinal slip induces")

_FRICTION_X = (k.PDX1 + k.PDX2 * dfz) * (1 + k.PPX3 * dpi + k.PPX4 * dpi**2) * (1 - k.PDX3 * s.gamma_x**2) * s.lmux
_FRICTION_Y = (k.PDY1 + k.PDY2 * dfz) * (1 + k.PPY3 * dpi + k.PPY4 * dpi**2) * (1 - k.PDY3 * gamma_y**2) * s.lmuy
LATERAL_FRICTION = if_zero(Fz_used, 0, _FRICTION_Y)
LOAD_SHIFT = (k.PHY1 + k.PHY2 * dfz) * k.LHY
CAMBER_THRUST = Fz_used * (k.PVY3 + k.PVY4 * dfz) * k.LKYC

PURE_FX = (
    Equation(X.C, k.PCX1 * k.LCX, book("4.E11")),
    Equation(mux, if_zero(Fz_used, 0, _FRICTION_X), book("4.E13")),
    Equation(X.D, mux * Fz_used * zeta[1], book("4.E12")),
    Equation(
        X.K,
        Fz_used * (k.PKX1 + k.PKX2 * dfz) * exp(k.PKX3 * dfz) * (1 + k.PPX1 * dpi + k.PPX2 * dpi**2) * k.LKX,
        book("4.E15"),
    ),
    Equation(X.B, X.K / (X.C * X.D + s.eps_F * sgn_plus(X.D)), book("4.E16")),
    Equation(X.SH, (k.PHX1 + k.PHX2 * dfz) * k.LHX * fade, book("4.E17")),
    Equation(X.SV, Fz_used * (k.PVX1 + k.PVX2 * dfz) * k.LVX * s.lmux_shift * zeta[1] * fade, book("4.E18")),
    Equation(X.x, kappa_used + X.SH, book("4.E10")),
    Equation(
        X.E, cap((k.PEX1 + k.PEX2 * dfz + k.PEX3 * dfz**2) * (1 - k.PEX4 * sgn(X.x)) * k.LEX, s.Emax), book("4.E14")
    ),
    Equation(Fx0, s.direction_x * X.formula, book("4.E9")),
)

_RELATIVE_LOAD = Fz_used / (s.Fz0_scaled * (k.PKY2 + k.PKY5 * gamma_y**2) * (1 + k.PPY2 * dpi))
_GREATEST_STIFFNESS = k.PKY1 * s.Fz0_scaled * (1 + k.PPY1 * dpi) * (1 - k.PKY3 * Abs(gamma_y))
_ASYMMETRY = 1 + k.PEY5 * gamma_y**2 - (k.PEY3 + k.PEY4 * gamma_y) * sgn_plus(Y.x)

PURE_FY = (
    Equation(Y.C, k.PCY1 * k.LCY, book("4.E21")),
    Equation(muy, LATERAL_FRICTION, book("4.E23")),
    Equation(muy_signed, muy, OURS),
    Equation(Y.D, muy_signed * Fz_used * zeta[2], book("4.E22")),
    Equation(Y.K, _GREATEST_STIFFNESS * sin(k.PKY4 * atan(_RELATIVE_LOAD)) * zeta[3] * k.LKY, book("4.E25")),
    Equation(Kya_safe, Y.K + s.eps_K * sgn_plus(Y.K), book("4.E39")),
    Equation(Y.B, Y.K / (Y.C * Y.D + s.eps_F * sgn_plus(Y.D)), book("4.E26")),
    Equation(SVyg, CAMBER_THRUST * gamma_y * s.lmuy_shift * zeta[2], book("4.E28")),
    Equation(Y.SV, (Fz_used * (k.PVY1 + k.PVY2 * dfz) * k.LVY * s.lmuy_shift * zeta[2] + SVyg) * fade, book("4.E29")),
    Equation(Y.x, alpha_star + Y.SH, book("4.E20")),
    Equation(Y.E, cap((k.PEY1 + k.PEY2 * dfz) * _ASYMMETRY * k.LEY, s.Emax), book("4.E24")),
    Equation(Fy0, s.direction_y * Y.formula, book("4.E19")),
)


def lateral_shift(from_camber: Expr) -> Expr:
    """SHy. With turn slip on, spin takes the place of the version's camber part."""
    return (LOAD_SHIFT + zeta[0] * from_camber + zeta[4] - 1) * fade


def _weight(B: Expr, C: Expr, E: Expr, slip: Expr, shift: Expr) -> Expr:
    return cos(angle(B, C, E, slip + shift)) / cos(angle(B, C, E, shift))


_INDUCED = k.RVY1 + k.RVY2 * dfz + k.RVY3 * gamma_star

COMBINED = (
    Equation(Bxa, (k.RBX1 + k.RBX3 * gamma_star**2) * cos_atan(k.RBX2 * kappa_used) * k.LXAL, book("4.E54")),
    Equation(Exa, cap(k.REX1 + k.REX2 * dfz, s.Emax), book("4.E56")),
    Equation(Gxa, _weight(Bxa, k.RCX1, Exa, alpha_star, k.RHX1), book("4.E51-53")),
    Equation(Fx, Gxa * Fx0, book("4.E50")),
    Equation(Byk, (k.RBY1 + k.RBY4 * gamma_star**2) * cos_atan(k.RBY2 * (alpha_star - k.RBY3)) * k.LYKA, book("4.E62")),
    Equation(Eyk, cap(k.REY1 + k.REY2 * dfz, s.Emax), book("4.E64")),
    Equation(SHyk, k.RHY1 + k.RHY2 * dfz, book("4.E65")),
    Equation(Gyk, _weight(Byk, k.RCY1, Eyk, kappa_used, SHyk), book("4.E59-61")),
    Equation(DVyk, muy_signed * Fz_used * _INDUCED * cos_atan(k.RVY4 * alpha_star) * zeta[2], book("4.E67")),
    Equation(SVyk, DVyk * sin(k.RVY5 * atan(k.RVY6 * kappa_used)) * k.LVYKA * fade, book("4.E66")),
    Equation(Fy, Gyk * Fy0 + SVyk, book("4.E58")),
)

EQUATIONS = (*PURE_FX, *PURE_FY, *COMBINED)
