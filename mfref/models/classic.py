"""What the 1987, '89 and '94 forms share. Their coefficients are a for Fy, b for Fx and c for Mz."""

from collections.abc import Mapping

from sympy import Expr, exp

from mfref.models import combined
from mfref.models.common import Fz, mu
from mfref.models.curves import X, Y, Z, mux, muy
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation, if_zero

Laws = Mapping[str, Expr]
_CURVE_OF = {"a": "Fy", "b": "Fx", "c": "Mz"}


def coefficients(letter: str, essential: set[int], *rows: tuple[str, str]) -> list[Coefficient]:
    """a0, a1, ... from rows of unit and role. Those that are not essential are neutral at 0."""
    return [
        Coefficient(f"{letter}{index}", unit, f"{_CURVE_OF[letter]}: {role}", None if index in essential else 0.0)
        for index, (unit, role) in enumerate(rows)
    ]


def peak_rows(unit: str) -> tuple[tuple[str, str], ...]:
    """Coefficients 0 to 2, for an output in `unit`."""
    return ("1", "shape factor C"), (f"{unit}/kN^2", "peak D, by load squared"), (f"{unit}/kN", "peak D, by load")


def decaying_rows(unit: str, slip: str) -> tuple[tuple[str, str], ...]:
    """Coefficients 3 to 5 of `decaying_stiffness`."""
    return (
        (f"{unit}/kN^2/{slip}", "stiffness, by load squared"),
        (f"{unit}/kN/{slip}", "stiffness, by load"),
        ("1/kN", "decay of stiffness with load"),
    )


CURVATURE_ROWS = ("1/kN^2", "curvature E, by load squared"), ("1/kN", "curvature E, by load"), ("1", "curvature E")


def decaying_stiffness(k: list[Coefficient]) -> Expr:
    return (k[3] * Fz + k[4]) * Fz * exp(-k[5] * Fz)


def quadratic(k: list[Coefficient]) -> Expr:
    """A parabola in load, with the highest power first."""
    return (k[0] * Fz + k[1]) * Fz + k[2]


def in_contact(shift: Expr) -> Expr:
    """A vertical shift with a constant part would push a wheel that is off the ground."""
    return if_zero(Fz, 0, shift)


def version(name: str, title: str, source: str, method: str, *, x: Laws, y: Laws, z: Laws) -> Version:
    """A form from each curve's laws. `peak` is D per unit load on the test surface; `mu` scales D and keeps K."""

    def factors(laws: Laws) -> Laws:
        return {factor: law for factor, law in laws.items() if factor != "peak"}

    equations = (
        Equation(mux, mu * x["peak"], source),
        Equation(muy, mu * y["peak"], source),
        *X.equations(source, D=mux * Fz, **factors(x)),
        *Y.equations(source, D=muy * Fz, **factors(y)),
        *Z.equations(source, D=mu * z["peak"] * Fz, **factors(z)),
        *combined.WEIGHTED,
        combined.SAME_TRAIL,
    )
    return Version(name, title, equations, combined.METHODS, default_variants=(method,))
