"""The '94 form (Adams PAC94): what differs from '89. Its shift coefficients are in another order."""

from sympy import Abs

from mfref.models import classic
from mfref.models.classic import in_contact
from mfref.models.common import Fz, gamma
from mfref.models.curves import X, Y, Z
from mfref.models.pac89 import (
    A_ROWS,
    B_ROWS,
    C_ROWS,
    SHIFT_BY_CAMBER,
    SHIFT_ROWS,
    X_LAWS,
    Y_LAWS,
    Z_LAWS,
    offset_rows,
    thrust_rows,
)
from mfref.symbolic import Coefficient, sgn

SOURCE = "Adams PAC94 (second hand)"
_ASYMMETRY = ("1", "asymmetry of curvature")


def _later_rows(unit: str) -> tuple[tuple[str, str], ...]:
    return (
        *SHIFT_ROWS,
        SHIFT_BY_CAMBER,
        *offset_rows(unit),
        *thrust_rows(unit),
        ("1/deg^2", "loss of peak with camber squared"),
        ("1/deg", "asymmetry of curvature, by camber"),
        _ASYMMETRY,
    )


a = classic.coefficients("a", {0, 2, 3, 4}, *A_ROWS, *_later_rows("N"))
b = classic.coefficients("b", {0, 2, 4}, *B_ROWS, *offset_rows("N"), _ASYMMETRY)
c = classic.coefficients("c", {0, 2, 4}, *C_ROWS, *_later_rows("N*m"))
DLON = Coefficient("DLON", "1", "scale factor of the peak of Fx", 1.0)
DLAT = Coefficient("DLAT", "1", "scale factor of the peak of Fy", 1.0)
BCDLON = Coefficient("BCDLON", "1", "scale factor of the stiffness of Fx", 1.0)
BCDLAT = Coefficient("BCDLAT", "1", "scale factor of the stiffness of Fy", 1.0)

PAC94 = classic.version(
    "pac94",
    "the '94 form",
    SOURCE,
    "ellipse",
    x=X_LAWS
    | {
        "peak": X_LAWS["peak"] * DLON,
        "K": X_LAWS["K"] * BCDLON,
        "E": X_LAWS["E"] * (1 - b[13] * sgn(X.x)),
        "SV": in_contact(b[11] * Fz + b[12]),
    },
    y=Y_LAWS
    | {
        "peak": Y_LAWS["peak"] * (1 - a[15] * gamma**2) * DLAT,
        "K": Y_LAWS["K"] * BCDLAT,
        "E": Y_LAWS["E"] * (1 - (a[16] * gamma + a[17]) * sgn(Y.x)),
        "SH": a[8] * Fz + a[9] + a[10] * gamma,
        "SV": in_contact(a[11] * Fz + a[12] + (a[13] * Fz + a[14]) * Fz * gamma),
    },
    z=Z_LAWS
    | {
        "peak": Z_LAWS["peak"] * (1 - c[18] * gamma**2),
        "E": Z_LAWS["E"] * (1 - (c[19] * gamma + c[20]) * sgn(Z.x)) / (1 - c[10] * Abs(gamma)),
        "SH": c[11] * Fz + c[12] + c[13] * gamma,
        "SV": in_contact(c[14] * Fz + c[15] + (c[16] * Fz + c[17]) * Fz * gamma),
    },
)
