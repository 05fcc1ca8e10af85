"""The '89 form (Adams PAC89). The '94 form builds on its first coefficients and its laws without shifts."""

from sympy import Abs, atan, sin

from mfref.models import classic
from mfref.models.classic import CURVATURE_ROWS, decaying_rows, decaying_stiffness, in_contact, peak_rows, quadratic
from mfref.models.common import Fz, gamma

SOURCE = "Adams PAC89, after SAE 890087 (second hand)"

A_ROWS = (
    *peak_rows("N"),
    ("N/deg", "greatest cornering stiffness"),
    ("kN", "load of the greatest cornering stiffness"),
    ("1/deg", "loss of stiffness with camber"),
    *CURVATURE_ROWS[1:],
)
B_ROWS = (
    *peak_rows("N"),
    *decaying_rows("N", "%"),
    *CURVATURE_ROWS,
    ("%/kN", "horizontal shift, by load"),
    ("%", "horizontal shift"),
)
C_ROWS = (
    *peak_rows("N*m"),
    *decaying_rows("N*m", "deg"),
    ("1/deg", "loss of stiffness with camber"),
    *CURVATURE_ROWS,
    ("1/deg", "change of curvature with camber"),
)
SHIFT_BY_CAMBER = ("1", "horizontal shift, by camber")
SHIFT_ROWS = ("deg/kN", "horizontal shift, by load"), ("deg", "horizontal shift")


def offset_rows(unit: str) -> tuple[tuple[str, str], ...]:
    return (f"{unit}/kN", "vertical shift, by load"), (unit, "vertical shift")


def thrust_rows(unit: str) -> tuple[tuple[str, str], ...]:
    return (
        (f"{unit}/kN^2/deg", "vertical shift, by camber and load squared"),
        (f"{unit}/kN/deg", "vertical shift, by camber and load"),
    )


a = classic.coefficients(
    "a", {0, 2, 3, 4}, *A_ROWS, SHIFT_BY_CAMBER, *SHIFT_ROWS, thrust_rows("N")[1], *offset_rows("N")
)
b = classic.coefficients("b", {0, 2, 4}, *B_ROWS)
c = classic.coefficients(
    "c", {0, 2, 4}, *C_ROWS, SHIFT_BY_CAMBER, *SHIFT_ROWS, *thrust_rows("N*m"), *offset_rows("N*m")
)

X_LAWS = {
    "C": b[0],
    "peak": b[1] * Fz + b[2],
    "K": decaying_stiffness(b),
    "E": quadratic(b[6:9]),
    "SH": b[9] * Fz + b[10],
}
Y_LAWS = {
    "C": a[0],
    "peak": a[1] * Fz + a[2],
    "K": a[3] * sin(2 * atan(Fz / a[4])) * (1 - a[5] * Abs(gamma)),
    "E": a[6] * Fz + a[7],
}
Z_LAWS = {
    "C": c[0],
    "peak": c[1] * Fz + c[2],
    "K": decaying_stiffness(c) * (1 - c[6] * Abs(gamma)),
    "E": quadratic(c[7:10]),
}

PAC89 = classic.version(
    "pac89",
    "the '89 form",
    SOURCE,
    "ellipse",
    x=X_LAWS,
    y=Y_LAWS
    | {
        "SH": a[8] * gamma + a[9] * Fz + a[10],
        "SV": in_contact(a[11] * Fz * gamma + a[12] * Fz + a[13]),
    },
    z=Z_LAWS
    | {
        "E": Z_LAWS["E"] * (1 - c[10] * Abs(gamma)),
        "SH": c[11] * gamma + c[12] * Fz + c[13],
        "SV": in_contact((c[14] * Fz + c[15]) * Fz * gamma + c[16] * Fz + c[17]),
    },
)
