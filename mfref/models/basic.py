"""Constant B, C, D and E: for both forces, or for a road surface with D as a friction coefficient."""

from mfref.models import combined
from mfref.models.common import Fx, Fx0, Fz, mu
from mfref.models.curves import X, Y, mux
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation

SOURCE = "the Magic Formula with constant factors"

Bx0 = Coefficient("Bx0", "1/%", "stiffness factor of Fx at mu = 1")
Cx0 = Coefficient("Cx0", "1", "shape factor of Fx")
Dx0 = Coefficient("Dx0", "N", "peak of Fx at mu = 1")
Ex0 = Coefficient("Ex0", "1", "curvature factor of Fx")
By0 = Coefficient("By0", "1/deg", "stiffness factor of Fy at mu = 1")
Cy0 = Coefficient("Cy0", "1", "shape factor of Fy")
Dy0 = Coefficient("Dy0", "N", "peak of Fy at mu = 1")
Ey0 = Coefficient("Ey0", "1", "curvature factor of Fy")
mux0 = Coefficient("mux0", "1", "peak of Fx/Fz at mu = 1")

BASIC = Version(
    "basic",
    "the basic form",
    (
        *X.equations(SOURCE, C=Cx0, D=mu * Dx0, E=Ex0, K=Bx0 * Cx0 * Dx0),
        *Y.equations(SOURCE, C=Cy0, D=mu * Dy0, E=Ey0, K=By0 * Cy0 * Dy0),
        *combined.WEIGHTED,
    ),
    combined.METHODS,
    default_variants=("uncoupled",),
    inputs=("kappa", "alpha", "mu"),
)

ROAD = Version(
    "road",
    "the road-surface form",
    (
        Equation(mux, mu * mux0, SOURCE),
        *X.equations(SOURCE, C=Cx0, D=mux * Fz, E=Ex0, K=Bx0 * Cx0 * mux0 * Fz),
        Equation(Fx, Fx0, SOURCE),
    ),
    inputs=("Fz", "kappa", "mu"),
)
