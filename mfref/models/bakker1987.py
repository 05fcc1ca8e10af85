"""The 1987 form."""

from sympy import Abs, Expr, atan, sin

from mfref.models import classic
from mfref.models.classic import CURVATURE_ROWS, decaying_rows, decaying_stiffness, peak_rows, quadratic
from mfref.models.common import Fz, gamma
from mfref.symbolic import Coefficient

SOURCE = "Bakker, Nyborg and Pacejka, SAE 870421 (second hand)"


def _camber_rows(unit: str) -> tuple[tuple[str, str], ...]:
    return (
        ("1", "horizontal shift, by camber"),
        (f"{unit}/kN^2/deg", "vertical shift, by camber and load squared"),
        (f"{unit}/kN/deg", "vertical shift, by camber and load"),
        ("1/deg", "loss of stiffness with camber"),
        ("1/deg", "growth of curvature with camber"),
    )


a = classic.coefficients(
    "a",
    {0, 2, 3, 4, 5},
    *peak_rows("N"),
    ("N/deg", "greatest cornering stiffness"),
    ("1", "shape of stiffness against load"),
    ("1/kN", "load scale of stiffness"),
    *CURVATURE_ROWS,
    *_camber_rows("N"),
)
b = classic.coefficients("b", {0, 2, 4}, *peak_rows("N"), *decaying_rows("N", "%"), *CURVATURE_ROWS)
c = classic.coefficients(
    "c", {0, 2, 4}, *peak_rows("N*m"), *decaying_rows("N*m", "deg"), *CURVATURE_ROWS, *_camber_rows("N*m")
)


def _cambered(k: list[Coefficient], stiffness: Expr) -> classic.Laws:
    return {
        "C": k[0],
        "peak": k[1] * Fz + k[2],
        "K": stiffness * (1 - k[12] * Abs(gamma)),
        "E": quadratic(k[6:9]) / (1 - k[13] * Abs(gamma)),
        "SH": k[9] * gamma,
        "SV": (k[10] * Fz + k[11]) * Fz * gamma,
    }


BAKKER1987 = classic.version(
    "bakker1987",
    "the 1987 form",
    SOURCE,
    "slip-weighted",
    x={"C": b[0], "peak": b[1] * Fz + b[2], "K": decaying_stiffness(b), "E": quadratic(b[6:9])},
    y=_cambered(a, a[3] * sin(a[4] * atan(a[5] * Fz))),
    z=_cambered(c, decaying_stiffness(c)),
)
