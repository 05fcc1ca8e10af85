"""The '94 form (Adams PAC94): what differs from '89. Its shift coefficients are in another order."""

from sympy import Abs

from mfref.models import classic, combined, pac89
from mfref.models.classic import in_contact
from mfref.models.common import Fz, gamma, mu
from mfref.models.curves import X, Y, Z, mux, muy
from mfref.models.pac89 import c7, c8, c9, c10
from mfref.models.recipe import Recipe
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation, as_written, sgn

SOURCE = "Adams PAC94 (second hand)"

a8 = Coefficient("a8", "deg/kN", "Fy: horizontal shift, by load", 0, one_sided=True)
a9 = Coefficient("a9", "deg", "Fy: horizontal shift", 0, one_sided=True)
a10 = Coefficient("a10", "1", "Fy: horizontal shift, by camber", 0)
a11 = Coefficient("a11", "N/kN", "Fy: vertical shift, by load", 0, one_sided=True)
a12 = Coefficient("a12", "N", "Fy: vertical shift", 0, one_sided=True)
a13 = Coefficient("a13", "N/kN^2/deg", "Fy: vertical shift, by camber and load squared", 0)
a14 = Coefficient("a14", "N/kN/deg", "Fy: vertical shift, by camber and load", 0)
a15 = Coefficient("a15", "1/deg^2", "Fy: loss of peak with camber squared", 0)
a16 = Coefficient("a16", "1/deg", "Fy: asymmetry of curvature, by camber", 0)
a17 = Coefficient("a17", "1", "Fy: asymmetry of curvature", 0, one_sided=True)

b11 = Coefficient("b11", "N/kN", "Fx: vertical shift, by load", 0)
b12 = Coefficient("b12", "N", "Fx: vertical shift", 0)
b13 = Coefficient("b13", "1", "Fx: asymmetry of curvature", 0)

c11 = Coefficient("c11", "deg/kN", "Mz: horizontal shift, by load", 0, one_sided=True)
c12 = Coefficient("c12", "deg", "Mz: horizontal shift", 0, one_sided=True)
c13 = Coefficient("c13", "1", "Mz: horizontal shift, by camber", 0)
c14 = Coefficient("c14", "N*m/kN", "Mz: vertical shift, by load", 0, one_sided=True)
c15 = Coefficient("c15", "N*m", "Mz: vertical shift", 0, one_sided=True)
c16 = Coefficient("c16", "N*m/kN^2/deg", "Mz: vertical shift, by camber and load squared", 0)
c17 = Coefficient("c17", "N*m/kN/deg", "Mz: vertical shift, by camber and load", 0)
c18 = Coefficient("c18", "1/deg^2", "Mz: loss of peak with camber squared", 0)
c19 = Coefficient("c19", "1/deg", "Mz: asymmetry of curvature, by camber", 0)
c20 = Coefficient("c20", "1", "Mz: asymmetry of curvature", 0, one_sided=True)

BCDLAT = Coefficient("BCDLAT", "1", "scale factor of the stiffness of Fy", 1)
BCDLON = Coefficient("BCDLON", "1", "scale factor of the stiffness of Fx", 1)
DLAT = Coefficient("DLAT", "1", "scale factor of the peak of Fy", 1)
DLON = Coefficient("DLON", "1", "scale factor of the peak of Fx", 1)

_IN_89 = {equation.term: equation.written for equation in pac89.EQUATIONS}

with as_written():
    EQUATIONS = (
        *pac89.EQUATIONS,
        Equation(mux, _IN_89[mux] * DLON, SOURCE),
        Equation(X.K, _IN_89[X.K] * BCDLON, SOURCE),
        Equation(X.E, _IN_89[X.E] * (1 - b13 * sgn(X.x)), SOURCE),
        Equation(X.SV, in_contact(mu * (b11 * Fz + b12)), SOURCE),
        Equation(muy, _IN_89[muy] * (1 - a15 * gamma**2) * DLAT, SOURCE),
        Equation(Y.K, _IN_89[Y.K] * BCDLAT, SOURCE),
        Equation(Y.E, _IN_89[Y.E] * (1 - (a16 * gamma + a17) * sgn(Y.x)), SOURCE),
        Equation(Y.SH, a8 * Fz + a9 + a10 * gamma, SOURCE),
        Equation(Y.SV, in_contact(mu * (a11 * Fz + a12 + (a13 * Fz + a14) * Fz * gamma)), SOURCE),
        Equation(Z.D, _IN_89[Z.D] * (1 - c18 * gamma**2), SOURCE),
        Equation(
            Z.E, ((c7 * Fz + c8) * Fz + c9) * (1 - (c19 * gamma + c20) * sgn(Z.x)) / (1 - c10 * Abs(gamma)), SOURCE
        ),
        Equation(Z.SH, c11 * Fz + c12 + c13 * gamma, SOURCE),
        Equation(Z.SV, in_contact(mu * (c14 * Fz + c15 + (c16 * Fz + c17) * Fz * gamma)), SOURCE),
    )

PAC94 = classic.as_adams_format(
    Version(
        "pac94",
        "the '94 form",
        EQUATIONS,
        combined.METHODS,
        default_variants=("ellipse",),
        axes="sae",
        recipes={
            "Fx": classic.decaying_recipe("b2 b4 b0 b8 b1 b3 b7 b5 b6 b10 b11 b9 b12 b13")._replace(
                neutral="DLON BCDLON"
            ),
            "Fy": Recipe(
                "a2 a3 a0 a7 a1 a4 a6 a9 a11 a8 a12 a17 a10 a14 a5 a15 a13 a16",
                pac89.lateral_starts,
                neutral="DLAT BCDLAT",
            ),
            "Mz": classic.decaying_recipe("c2 c4 c0 c9 c1 c3 c8 c5 c7 c12 c14 c11 c15 c20 c13 c17 c6 c18 c16 c10 c19"),
        },
    )
)
