"""The overturning moment, and what the versions share of rolling resistance. Each version adds My_rolling."""

from sympy import Abs, atan, cos, sin

from mfref.models.common import Fx, Fy, Fz, Mx, My, Vx, gamma
from mfref.models.mf import MANUAL, MFEVAL, book, paper
from mfref.models.mf import keys as k
from mfref.models.mf.state import R0, V0, Fz0, dpi, heading
from mfref.symbolic import Equation, Hook, Term, as_written

Mx_extra = Hook("Mx_extra", "N*m", "the manual's terms of Mx")
resistance = Term("resistance", "1", "rolling resistance coefficient without camber").typeset("f_{r}")
My_rolling = Term("My_rolling", "N*m", "My when rolling forwards")

with as_written():
    EQUATIONS = (
        Equation(
            Mx,
            R0
            * Fz
            * k.LMX
            * (
                k.QSX1 * k.LVMX
                - k.QSX2 * gamma * (1 + k.PPMX1 * dpi)
                + k.QSX3 * Fy / Fz0
                + k.QSX4
                * cos(k.QSX5 * atan((k.QSX6 * Fz / Fz0) ** 2))
                * sin(k.QSX7 * gamma + k.QSX8 * atan(k.QSX9 * Fy / Fz0))
                + k.QSX10 * atan(k.QSX11 * Fz / Fz0) * gamma
            )
            + Mx_extra,
            book("4.E69"),
        ),
        Equation(
            Mx_extra, R0 * k.LMX * (Fy * (k.QSX13 + k.QSX14 * Abs(gamma)) - Fz * k.QSX12 * gamma * Abs(gamma)), MANUAL
        ),
        Equation(My, heading * My_rolling, MFEVAL),
        Equation(
            resistance, k.QSY1 + k.QSY2 * Fx / Fz0 + k.QSY3 * Abs(Vx) / V0 + k.QSY4 * (Vx / V0) ** 4, paper("A48")
        ),
    )
