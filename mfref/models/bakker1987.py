"""The 1987 form."""

from sympy import Abs, atan, exp, sin

from mfref.models import classic, combined
from mfref.models.common import Fz, gamma, mu
from mfref.models.curves import X, Y, Z, mux, muy
from mfref.models.recipe import FORCE_SHAPES, STIFFNESS_AT_USUAL_LOAD, FirstLook, Recipe, Values
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation, as_written

SOURCE = "Bakker, Nyborg and Pacejka, SAE 870421 (second hand)"

a0 = Coefficient("a0", "1", "Fy: shape factor C", bounds=(1, 2))
a1 = Coefficient("a1", "N/kN^2", "Fy: peak D, by load squared", 0)
a2 = Coefficient("a2", "N/kN", "Fy: peak D, by load")
a3 = Coefficient("a3", "N/deg", "Fy: greatest cornering stiffness")
a4 = Coefficient("a4", "1", "Fy: shape of stiffness against load", bounds=(0.5, 4))
a5 = Coefficient("a5", "1/kN", "Fy: load scale of stiffness")
a6 = Coefficient("a6", "1/kN^2", "Fy: curvature E, by load squared", 0)
a7 = Coefficient("a7", "1/kN", "Fy: curvature E, by load", 0)
a8 = Coefficient("a8", "1", "Fy: curvature E", 0)
a9 = Coefficient("a9", "1", "Fy: horizontal shift, by camber", 0)
a10 = Coefficient("a10", "N/kN^2/deg", "Fy: vertical shift, by camber and load squared", 0)
a11 = Coefficient("a11", "N/kN/deg", "Fy: vertical shift, by camber and load", 0)
a12 = Coefficient("a12", "1/deg", "Fy: loss of stiffness with camber", 0)
a13 = Coefficient("a13", "1/deg", "Fy: growth of curvature with camber", 0)

b0 = Coefficient("b0", "1", "Fx: shape factor C", bounds=(1, 2.5))
b1 = Coefficient("b1", "N/kN^2", "Fx: peak D, by load squared", 0)
b2 = Coefficient("b2", "N/kN", "Fx: peak D, by load")
b3 = Coefficient("b3", "N/kN^2/%", "Fx: stiffness, by load squared", 0)
b4 = Coefficient("b4", "N/kN/%", "Fx: stiffness, by load")
b5 = Coefficient("b5", "1/kN", "Fx: decay of stiffness with load", 0)
b6 = Coefficient("b6", "1/kN^2", "Fx: curvature E, by load squared", 0)
b7 = Coefficient("b7", "1/kN", "Fx: curvature E, by load", 0)
b8 = Coefficient("b8", "1", "Fx: curvature E", 0)

c0 = Coefficient("c0", "1", "Mz: shape factor C", bounds=(1, 4))
c1 = Coefficient("c1", "N*m/kN^2", "Mz: peak D, by load squared", 0)
c2 = Coefficient("c2", "N*m/kN", "Mz: peak D, by load")
c3 = Coefficient("c3", "N*m/kN^2/deg", "Mz: stiffness, by load squared", 0)
c4 = Coefficient("c4", "N*m/kN/deg", "Mz: stiffness, by load")
c5 = Coefficient("c5", "1/kN", "Mz: decay of stiffness with load", 0)
c6 = Coefficient("c6", "1/kN^2", "Mz: curvature E, by load squared", 0)
c7 = Coefficient("c7", "1/kN", "Mz: curvature E, by load", 0)
c8 = Coefficient("c8", "1", "Mz: curvature E", 0)
c9 = Coefficient("c9", "1", "Mz: horizontal shift, by camber", 0)
c10 = Coefficient("c10", "N*m/kN^2/deg", "Mz: vertical shift, by camber and load squared", 0)
c11 = Coefficient("c11", "N*m/kN/deg", "Mz: vertical shift, by camber and load", 0)
c12 = Coefficient("c12", "1/deg", "Mz: loss of stiffness with camber", 0)
c13 = Coefficient("c13", "1/deg", "Mz: growth of curvature with camber", 0)

with as_written():
    EQUATIONS = (
        Equation(mux, mu * (b1 * Fz + b2), SOURCE),
        *X.equations(
            SOURCE,
            C=b0,
            D=mux * Fz,
            K=(b3 * Fz + b4) * Fz * exp(-b5 * Fz),
            E=(b6 * Fz + b7) * Fz + b8,
        ),
        Equation(muy, mu * (a1 * Fz + a2), SOURCE),
        *Y.equations(
            SOURCE,
            C=a0,
            D=muy * Fz,
            K=a3 * sin(a4 * atan(a5 * Fz)) * (1 - a12 * Abs(gamma)),
            E=((a6 * Fz + a7) * Fz + a8) / (1 - a13 * Abs(gamma)),
            SH=a9 * gamma,
            SV=mu * (a10 * Fz + a11) * Fz * gamma,
        ),
        *Z.equations(
            SOURCE,
            C=c0,
            D=mu * (c1 * Fz + c2) * Fz,
            K=(c3 * Fz + c4) * Fz * exp(-c5 * Fz) * (1 - c12 * Abs(gamma)),
            E=((c6 * Fz + c7) * Fz + c8) / (1 - c13 * Abs(gamma)),
            SH=c9 * gamma,
            SV=mu * (c10 * Fz + c11) * Fz * gamma,
        ),
        *classic.COMBINED,
    )


def _lateral_starts(look: FirstLook) -> list[Values]:
    stiffness = {"a3": look.slope * look.load / STIFFNESS_AT_USUAL_LOAD, "a4": 2.0, "a5": 0.5 / look.load}
    return [{"a0": C, "a2": look.peak, "a8": E, **stiffness} for C, E in FORCE_SHAPES]


BAKKER1987 = Version(
    "bakker1987",
    "the 1987 form",
    EQUATIONS,
    combined.METHODS,
    default_variants=("similarity",),
    axes="adapted-sae",
    recipes={
        "Fx": classic.decaying_recipe("b2 b4 b0 b8 b1 b3 b7 b5 b6"),
        "Fy": Recipe("a2 a3 a0 a8 a1 a5 a7 a4 a6 a9 a11 a12 a10 a13", _lateral_starts),
        "Mz": classic.decaying_recipe("c2 c4 c0 c8 c1 c3 c7 c5 c6 c9 c11 c12 c10 c13"),
    },
)
