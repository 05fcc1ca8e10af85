"""Constant B, C, D and E: for both forces, or for a road surface with D as a friction coefficient."""

from math import inf

from mfref.models import combined
from mfref.models.common import Fx, Fx0, Fz, mu
from mfref.models.curves import X, Y, mux
from mfref.models.recipe import FORCE_SHAPES, FirstLook, Recipe, Values
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation, as_written

SOURCE = "the Magic Formula with constant factors"

Bx0 = Coefficient("Bx0", "1/%", "stiffness factor of Fx at mu = 1", bounds=(0, inf))
Cx0 = Coefficient("Cx0", "1", "shape factor of Fx", bounds=(1, 2.5))
Dx0 = Coefficient("Dx0", "N", "peak of Fx at mu = 1", bounds=(0, inf))
Ex0 = Coefficient("Ex0", "1", "curvature factor of Fx", bounds=(-20, 1))
By0 = Coefficient("By0", "1/deg", "stiffness factor of Fy at mu = 1", bounds=(0, inf))
Cy0 = Coefficient("Cy0", "1", "shape factor of Fy", bounds=(1, 2))
Dy0 = Coefficient("Dy0", "N", "peak of Fy at mu = 1", bounds=(0, inf))
Ey0 = Coefficient("Ey0", "1", "curvature factor of Fy", bounds=(-20, 1))
SHx0 = Coefficient("SHx0", "%", "horizontal shift of Fx", 0)
SVx0 = Coefficient("SVx0", "N", "vertical shift of Fx at mu = 1", 0)
SHy0 = Coefficient("SHy0", "deg", "horizontal shift of Fy", 0, one_sided=True)
SVy0 = Coefficient("SVy0", "N", "vertical shift of Fy at mu = 1", 0, one_sided=True)
mux0 = Coefficient("mux0", "1", "peak of Fx/Fz at mu = 1", bounds=(0, inf))


def _recipe(axis: str, peak: str) -> Recipe:
    """Without the shifts, since most code that takes B, C, D and E has no place for them."""

    def starts(look: FirstLook) -> list[Values]:
        return [
            {peak: look.peak, f"B{axis}0": look.slope / (C * look.peak), f"C{axis}0": C, f"E{axis}0": E}
            for C, E in FORCE_SHAPES
        ]

    return Recipe(f"{peak} B{axis}0 C{axis}0 E{axis}0", starts)


with as_written():
    BASIC = Version(
        "basic",
        "the basic form",
        (
            *X.equations(SOURCE, C=Cx0, D=mu * Dx0, K=Bx0 * Cx0 * Dx0, E=Ex0, SH=SHx0, SV=mu * SVx0),
            *Y.equations(SOURCE, C=Cy0, D=mu * Dy0, K=By0 * Cy0 * Dy0, E=Ey0, SH=SHy0, SV=mu * SVy0),
            *combined.WEIGHTED,
        ),
        combined.METHODS,
        default_variants=("uncoupled",),
        inputs=("kappa", "alpha", "mu"),
        axes="adapted-sae",
        has_fixed_units=False,
        recipes={"Fx": _recipe("x", "Dx0"), "Fy": _recipe("y", "Dy0")},
    )

    ROAD = Version(
        "road",
        "the road-surface form",
        (
            Equation(mux, mu * mux0, SOURCE),
            *X.equations(SOURCE, C=Cx0, D=mux * Fz, K=Bx0 * Cx0 * mux0 * Fz, E=Ex0),
            Equation(Fx, Fx0, SOURCE),
        ),
        inputs=("Fz", "kappa", "mu"),
        has_fixed_units=False,
        recipes={"Fx": _recipe("x", "mux0")},
    )
