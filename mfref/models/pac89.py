"""The '89 form (Adams PAC89)."""

from sympy import Abs, atan, exp, sin

from mfref.models import classic, combined
from mfref.models.classic import in_contact
from mfref.models.common import Fz, gamma, mu
from mfref.models.curves import X, Y, Z, mux, muy
from mfref.models.recipe import FORCE_SHAPES, STIFFNESS_AT_USUAL_LOAD, FirstLook, Recipe, Values
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation, as_written

SOURCE = "Adams PAC89, after SAE 890087 (second hand)"

a0 = Coefficient("a0", "1", "Fy: shape factor C", bounds=(1, 2))
a1 = Coefficient("a1", "N/kN^2", "Fy: peak D, by load squared", 0)
a2 = Coefficient("a2", "N/kN", "Fy: peak D, by load")
a3 = Coefficient("a3", "N/deg", "Fy: greatest cornering stiffness")
a4 = Coefficient("a4", "kN", "Fy: load of the greatest cornering stiffness")
a5 = Coefficient("a5", "1/deg", "Fy: loss of stiffness with camber", 0)
a6 = Coefficient("a6", "1/kN", "Fy: curvature E, by load", 0)
a7 = Coefficient("a7", "1", "Fy: curvature E", 0)
a8 = Coefficient("a8", "1", "Fy: horizontal shift, by camber", 0)
a9 = Coefficient("a9", "deg/kN", "Fy: horizontal shift, by load", 0, one_sided=True)
a10 = Coefficient("a10", "deg", "Fy: horizontal shift", 0, one_sided=True)
a11 = Coefficient("a11", "N/kN/deg", "Fy: vertical shift, by camber and load", 0)
a12 = Coefficient("a12", "N/kN", "Fy: vertical shift, by load", 0, one_sided=True)
a13 = Coefficient("a13", "N", "Fy: vertical shift", 0, one_sided=True)

b0 = Coefficient("b0", "1", "Fx: shape factor C", bounds=(1, 2.5))
b1 = Coefficient("b1", "N/kN^2", "Fx: peak D, by load squared", 0)
b2 = Coefficient("b2", "N/kN", "Fx: peak D, by load")
b3 = Coefficient("b3", "N/kN^2/%", "Fx: stiffness, by load squared", 0)
b4 = Coefficient("b4", "N/kN/%", "Fx: stiffness, by load")
b5 = Coefficient("b5", "1/kN", "Fx: decay of stiffness with load", 0)
b6 = Coefficient("b6", "1/kN^2", "Fx: curvature E, by load squared", 0)
b7 = Coefficient("b7", "1/kN", "Fx: curvature E, by load", 0)
b8 = Coefficient("b8", "1", "Fx: curvature E", 0)
b9 = Coefficient("b9", "%/kN", "Fx: horizontal shift, by load", 0)
b10 = Coefficient("b10", "%", "Fx: horizontal shift", 0)

c0 = Coefficient("c0", "1", "Mz: shape factor C", bounds=(1, 4))
c1 = Coefficient("c1", "N*m/kN^2", "Mz: peak D, by load squared", 0)
c2 = Coefficient("c2", "N*m/kN", "Mz: peak D, by load")
c3 = Coefficient("c3", "N*m/kN^2/deg", "Mz: stiffness, by load squared", 0)
c4 = Coefficient("c4", "N*m/kN/deg", "Mz: stiffness, by load")
c5 = Coefficient("c5", "1/kN", "Mz: decay of stiffness with load", 0)
c6 = Coefficient("c6", "1/deg", "Mz: loss of stiffness with camber", 0)
c7 = Coefficient("c7", "1/kN^2", "Mz: curvature E, by load squared", 0)
c8 = Coefficient("c8", "1/kN", "Mz: curvature E, by load", 0)
c9 = Coefficient("c9", "1", "Mz: curvature E", 0)
c10 = Coefficient("c10", "1/deg", "Mz: change of curvature with camber", 0)
c11 = Coefficient("c11", "1", "Mz: horizontal shift, by camber", 0)
c12 = Coefficient("c12", "deg/kN", "Mz: horizontal shift, by load", 0, one_sided=True)
c13 = Coefficient("c13", "deg", "Mz: horizontal shift", 0, one_sided=True)
c14 = Coefficient("c14", "N*m/kN^2/deg", "Mz: vertical shift, by camber and load squared", 0)
c15 = Coefficient("c15", "N*m/kN/deg", "Mz: vertical shift, by camber and load", 0)
c16 = Coefficient("c16", "N*m/kN", "Mz: vertical shift, by load", 0, one_sided=True)
c17 = Coefficient("c17", "N*m", "Mz: vertical shift", 0, one_sided=True)

with as_written():
    EQUATIONS = (
        Equation(mux, mu * (b1 * Fz + b2), SOURCE),
        *X.equations(
            SOURCE,
            C=b0,
            D=mux * Fz,
            K=(b3 * Fz + b4) * Fz * exp(-b5 * Fz),
            E=(b6 * Fz + b7) * Fz + b8,
            SH=b9 * Fz + b10,
        ),
        Equation(muy, mu * (a1 * Fz + a2), SOURCE),
        *Y.equations(
            SOURCE,
            C=a0,
            D=muy * Fz,
            K=a3 * sin(2 * atan(Fz / a4)) * (1 - a5 * Abs(gamma)),
            E=a6 * Fz + a7,
            SH=a8 * gamma + a9 * Fz + a10,
            SV=in_contact(mu * (a11 * Fz * gamma + a12 * Fz + a13)),
        ),
        *Z.equations(
            SOURCE,
            C=c0,
            D=mu * (c1 * Fz + c2) * Fz,
            K=(c3 * Fz + c4) * Fz * (1 - c6 * Abs(gamma)) * exp(-c5 * Fz),
            E=((c7 * Fz + c8) * Fz + c9) * (1 - c10 * Abs(gamma)),
            SH=c11 * gamma + c12 * Fz + c13,
            SV=in_contact(mu * ((c14 * Fz + c15) * Fz * gamma + c16 * Fz + c17)),
        ),
        *classic.COMBINED,
    )


def lateral_starts(look: FirstLook) -> list[Values]:
    stiffness = {"a3": look.slope * look.load / STIFFNESS_AT_USUAL_LOAD, "a4": 2 * look.load}
    return [{"a0": C, "a2": look.peak, "a7": E, **stiffness} for C, E in FORCE_SHAPES]


PAC89 = classic.as_adams_format(
    Version(
        "pac89",
        "the '89 form",
        EQUATIONS,
        combined.METHODS,
        default_variants=("ellipse",),
        axes="adapted-sae",
        recipes={
            "Fx": classic.decaying_recipe("b2 b4 b0 b8 b1 b3 b7 b5 b6 b10 b9"),
            "Fy": Recipe("a2 a3 a0 a7 a1 a4 a6 a10 a12 a9 a13 a8 a11 a5", lateral_starts),
            "Mz": classic.decaying_recipe("c2 c4 c0 c9 c1 c3 c8 c5 c7 c13 c16 c12 c17 c11 c15 c6 c14 c10"),
        },
    )
)
