"""The overturning moment, and what the versions share of rolling resistance. Each version adds My_rolling."""

from sympy import Abs, Expr, atan, cos, pi, sin

from mfref.models.common import Fx, Fy, Mx, My, Vx, kappa
from mfref.models.mf import keys as k
from mfref.models.mf.sources import MANUAL, MFEVAL, book, paper
from mfref.models.mf.state import R0, V0, Fz0, Fz_raw, Fz_used, Vcx, dpi, gamma_used, heading
from mfref.symbolic import Equation, Hook, Term, cap, floor, if_negative, if_zero, nonzero

Fz_Mx = Hook("Fz_Mx", "N", "load for Mx, faded below FZMIN")
Fz_My = Hook("Fz_My", "N", "load for My, faded below FZMIN")
Mx_extra = Hook("Mx_extra", "N*m", "the manual's terms of Mx")
resistance = Term("resistance", "1", "rolling resistance coefficient without camber")
My_rolling = Term("My_rolling", "N*m", "My when rolling forwards")
rolling = Hook("rolling", "1", "rolling speed over VXLOW")
lock = Hook("lock", "1", "taper of My near wheel lock")


def _faded(load: Expr, power: int) -> Expr:
    return if_negative(load - k.FZMIN, load * (load / nonzero(k.FZMIN)) ** power, load)


_LOAD, _FORCE = Fz_Mx / Fz0, Fy / Fz0
_MIXED = cos(k.QSX5 * atan((k.QSX6 * _LOAD) ** 2)) * sin(k.QSX7 * gamma_used + k.QSX8 * atan(k.QSX9 * _FORCE))
_OVERTURNING = (
    k.QSX1 * k.LVMX
    - k.QSX2 * gamma_used * (1 + k.PPMX1 * dpi)
    + k.QSX3 * _FORCE
    + k.QSX4 * _MIXED
    + k.QSX10 * atan(k.QSX11 * _LOAD) * gamma_used
)
_EXTRA = Fy * (k.QSX13 + k.QSX14 * Abs(gamma_used)) - Fz_Mx * k.QSX12 * gamma_used * Abs(gamma_used)

EQUATIONS = (
    Equation(Fz_Mx, _faded(Fz_used, 2), MFEVAL),
    Equation(Mx_extra, R0 * k.LMX * _EXTRA, MANUAL),
    Equation(Mx, R0 * Fz_Mx * k.LMX * _OVERTURNING + Mx_extra, book("4.E69")),
    Equation(Fz_My, _faded(Fz_raw, 1), MFEVAL),
    Equation(resistance, k.QSY1 + k.QSY2 * Fx / Fz0 + k.QSY3 * Abs(Vx) / V0 + k.QSY4 * (Vx / V0) ** 4, paper("A48")),
    Equation(rolling, if_zero(k.VXLOW, 1, (1 + kappa) * Abs(Vcx) / nonzero(k.VXLOW)), MFEVAL),
    Equation(lock, sin(pi / 2 * floor(cap(rolling, 1), -1)), f"{MFEVAL}, made symmetric"),
    Equation(My, heading * lock * My_rolling, MFEVAL),
)
