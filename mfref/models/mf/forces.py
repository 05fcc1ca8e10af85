"""Fx and Fy, in pure and combined slip. Each version adds SHy and Kyg0."""

from sympy import Abs, atan, cos, exp, sin

from mfref.models.common import Fx, Fx0, Fy, Fy0, Fz, gamma, kappa
from mfref.models.curves import Gxa, Gyk, X, Y, angle, mux, muy
from mfref.models.mf import book
from mfref.models.mf import keys as k
from mfref.models.mf.state import (
    Fz0_scaled,
    alpha_star,
    dfz,
    dpi,
    eps_F,
    eps_K,
    gamma_star,
    lmux,
    lmux_shift,
    lmuy,
    lmuy_shift,
    zeta,
)
from mfref.symbolic import Equation, Term, as_written, sgn, sgn_plus

Kya_safe = Term("Kya_safe", "N/rad", "cornering stiffness, kept from zero").typeset(r"K'_{y\alpha}")
Kyg0 = Term("Kyg0", "N/rad", "camber stiffness").typeset(r"K_{y\gamma 0}")
SVyg = Term("SVyg", "N", "vertical shift of Fy0 from camber").typeset(r"S_{Vy\gamma}")
Bxa = Term("Bxa", "1", "stiffness factor of Gxa").typeset(r"B_{x\alpha}")
Exa = Term("Exa", "1", "curvature factor of Gxa").typeset(r"E_{x\alpha}")
Byk = Term("Byk", "1", "stiffness factor of Gyk").typeset(r"B_{y\kappa}")
Eyk = Term("Eyk", "1", "curvature factor of Gyk").typeset(r"E_{y\kappa}")
SHyk = Term("SHyk", "1", "horizontal shift of Gyk").typeset(r"S_{Hy\kappa}")
DVyk = Term("DVyk", "N", "peak of SVyk").typeset(r"D_{Vy\kappa}")
SVyk = Term("SVyk", "N", "lateral force that longitudinal slip induces").typeset(r"S_{Vy\kappa}")

with as_written():
    PURE_FX = (
        Equation(Fx0, X.formula, book("4.E9")),
        Equation(X.x, kappa + X.SH, book("4.E10")),
        Equation(X.C, k.PCX1 * k.LCX, book("4.E11")),
        Equation(X.D, mux * Fz * zeta[1], book("4.E12")),
        Equation(
            mux,
            (k.PDX1 + k.PDX2 * dfz) * (1 + k.PPX3 * dpi + k.PPX4 * dpi**2) * (1 - k.PDX3 * gamma**2) * lmux,
            book("4.E13"),
        ),
        Equation(X.E, (k.PEX1 + k.PEX2 * dfz + k.PEX3 * dfz**2) * (1 - k.PEX4 * sgn(X.x)) * k.LEX, book("4.E14")),
        Equation(
            X.K,
            Fz * (k.PKX1 + k.PKX2 * dfz) * exp(k.PKX3 * dfz) * (1 + k.PPX1 * dpi + k.PPX2 * dpi**2) * k.LKX,
            book("4.E15"),
        ),
        Equation(X.B, X.K / (X.C * X.D + eps_F * sgn_plus(X.D)), book("4.E16")),
        Equation(X.SH, (k.PHX1 + k.PHX2 * dfz) * k.LHX, book("4.E17")),
        Equation(X.SV, Fz * (k.PVX1 + k.PVX2 * dfz) * k.LVX * lmux_shift * zeta[1], book("4.E18")),
    )

    PURE_FY = (
        Equation(Fy0, Y.formula, book("4.E19")),
        Equation(Y.x, alpha_star + Y.SH, book("4.E20")),
        Equation(Y.C, k.PCY1 * k.LCY, book("4.E21")),
        Equation(Y.D, muy * Fz * zeta[2], book("4.E22")),
        Equation(
            muy,
            (k.PDY1 + k.PDY2 * dfz) * (1 + k.PPY3 * dpi + k.PPY4 * dpi**2) * (1 - k.PDY3 * gamma_star**2) * lmuy,
            book("4.E23"),
        ),
        Equation(
            Y.E,
            (k.PEY1 + k.PEY2 * dfz)
            * (1 + k.PEY5 * gamma_star**2 - (k.PEY3 + k.PEY4 * gamma_star) * sgn_plus(Y.x))
            * k.LEY,
            book("4.E24"),
        ),
        Equation(
            Y.K,
            k.PKY1
            * Fz0_scaled
            * (1 + k.PPY1 * dpi)
            * (1 - k.PKY3 * Abs(gamma_star))
            * sin(k.PKY4 * atan(Fz / (Fz0_scaled * (k.PKY2 + k.PKY5 * gamma_star**2) * (1 + k.PPY2 * dpi))))
            * zeta[3]
            * k.LKY,
            book("4.E25"),
        ),
        Equation(Y.B, Y.K / (Y.C * Y.D + eps_F * sgn_plus(Y.D)), book("4.E26")),
        Equation(SVyg, Fz * (k.PVY3 + k.PVY4 * dfz) * gamma_star * k.LKYC * lmuy_shift * zeta[2], book("4.E28")),
        Equation(Y.SV, Fz * (k.PVY1 + k.PVY2 * dfz) * k.LVY * lmuy_shift * zeta[2] + SVyg, book("4.E29")),
        Equation(Kya_safe, Y.K + eps_K * sgn_plus(Y.K), book("4.E39")),
    )

    COMBINED = (
        Equation(Fx, Gxa * Fx0, book("4.E50")),
        Equation(
            Gxa,
            cos(angle(Bxa, k.RCX1, Exa, alpha_star + k.RHX1)) / cos(angle(Bxa, k.RCX1, Exa, k.RHX1)),
            book("4.E51-53"),
        ),
        Equation(Bxa, (k.RBX1 + k.RBX3 * gamma_star**2) * cos(atan(k.RBX2 * kappa)) * k.LXAL, book("4.E54")),
        Equation(Exa, k.REX1 + k.REX2 * dfz, book("4.E56")),
        Equation(Fy, Gyk * Fy0 + SVyk, book("4.E58")),
        Equation(
            Gyk, cos(angle(Byk, k.RCY1, Eyk, kappa + SHyk)) / cos(angle(Byk, k.RCY1, Eyk, SHyk)), book("4.E59-61")
        ),
        Equation(
            Byk, (k.RBY1 + k.RBY4 * gamma_star**2) * cos(atan(k.RBY2 * (alpha_star - k.RBY3))) * k.LYKA, book("4.E62")
        ),
        Equation(Eyk, k.REY1 + k.REY2 * dfz, book("4.E64")),
        Equation(SHyk, k.RHY1 + k.RHY2 * dfz, book("4.E65")),
        Equation(SVyk, DVyk * sin(k.RVY5 * atan(k.RVY6 * kappa)) * k.LVYKA, book("4.E66")),
        Equation(
            DVyk,
            muy * Fz * (k.RVY1 + k.RVY2 * dfz + k.RVY3 * gamma_star) * cos(atan(k.RVY4 * alpha_star)) * zeta[2],
            book("4.E67"),
        ),
    )

EQUATIONS = (*PURE_FX, *PURE_FY, *COMBINED)
EQUATION_OF = {equation.term: equation for equation in EQUATIONS}
