"""MF 6.1: what it adds to the equations that it shares with 5.2. MF 6.2 has all of this too."""

from sympy import Abs, cbrt, sqrt

from mfref.models.common import Fy0, Fz, gamma, sigma_x, sigma_y
from mfref.models.curves import Gyk, X, Y
from mfref.models.mf import BOOK, MFEVAL, book, departures, family, paper, radii
from mfref.models.mf import keys as k
from mfref.models.mf.aligning import UPRIGHT, Fy0_upright, Fy_trail
from mfref.models.mf.forces import Kya_safe, Kyg0, SVyg
from mfref.models.mf.moments import My_rolling, resistance
from mfref.models.mf.recipes import RECIPES
from mfref.models.mf.state import R0, Fz0, dfz, dpi, gamma_star, zeta
from mfref.models.version import Variant
from mfref.symbolic import Again, Edit, Equation, Hook, as_written

Fy0_spun = Hook("Fy0_spun", "N", "Fy0 without camber, but with spin").typeset(r"F_{y0,\gamma=0}")

with as_written():
    _PATCH_LOAD = radii.Fz_patch / (radii.Cz * R0)

    EQUATIONS = (
        Equation(
            Y.SH,
            (k.PHY1 + k.PHY2 * dfz) * k.LHY + (Kyg0 * gamma_star - SVyg) / Kya_safe * zeta[0] + zeta[4] - 1,
            book("4.E27"),
        ),
        Equation(Kyg0, Fz * (k.PKY6 + k.PKY7 * dfz) * (1 + k.PPY5 * dpi) * k.LKYC, book("4.E30")),
        Equation(Fy_trail, Gyk * Fy0_upright, f"{book('4.E74')}, with Gyk at the actual camber as in {MFEVAL}"),
        Equation(
            My_rolling,
            -R0
            * Fz0
            * k.LMY
            * (resistance + (k.QSY5 + k.QSY6 * Fz / Fz0) * gamma**2)
            * (Fz / Fz0) ** k.QSY7
            * (1 + dpi) ** k.QSY8,
            paper("A48"),
        ),
        Equation(radii.patch_length, 2 * R0 * (k.Q_RA2 * _PATCH_LOAD + k.Q_RA1 * sqrt(_PATCH_LOAD)), paper("9")),
        Equation(radii.patch_width, 2 * k.WIDTH * (k.Q_RB2 * _PATCH_LOAD + k.Q_RB1 * cbrt(_PATCH_LOAD)), paper("10")),
        Equation(sigma_x, Abs(X.K / radii.cx), paper("19")),
        Equation(sigma_y, Abs(Y.K / radii.cy), paper("19")),
    )

    OF_THE_BOOK = (
        Variant(
            "upright-trail-force",
            "the force on the trail takes Gyk without camber too",
            (Again(Fy_trail, Gyk * Fy0, book("4.E74"), at=UPRIGHT, suffix="_g0", subscript=r"\gamma=\varphi=0"),),
            departures.TRAIL_FORCE,
        ),
        Variant("rolling-by-load", "My scales by Fz, not FNOMIN", (Edit(My_rolling, {-R0 * Fz0: -R0 * Fz}, BOOK),)),
        Variant("positive-rolling", "My is positive when rolling forwards", (Edit(My_rolling, {k.LMY: -k.LMY}, BOOK),)),
    )

    OF_MFEVAL = (
        Variant(
            "spun-trail-force",
            "with turn slip, the force on the trail keeps its spin",
            group=departures.TRAIL_FORCE,
            together={
                "turn-slip": (
                    Again(Fy0_spun, Fy0, MFEVAL, at={gamma_star: 0}, suffix="_spin", subscript=r"\gamma=0"),
                    Equation(Fy_trail, Gyk * Fy0_spun, MFEVAL),
                )
            },
        ),
    )

MATHWORKS = Variant(
    "mathworks",
    "the tyre block of MathWorks' Vehicle Dynamics Blockset R2022b",
    group="profile",
    parts=departures.OF_MATHWORKS,
)

MF61 = family.version(
    "mf61",
    "MF 6.1",
    EQUATIONS,
    formats=("USER", "MF_61", "MF-TYRE 6.1"),
    fittyps=(61,),
    recipes=RECIPES,
    of_the_book=OF_THE_BOOK,
    of_mfeval=OF_MFEVAL,
    profiles=(MATHWORKS,),
)
