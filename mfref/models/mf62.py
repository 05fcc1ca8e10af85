"""MF 6.2, which differs from 6.1 only in its loaded radius: the load is a function of it."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Abs, Expr, Rational, tan

from mfref.models import mf61
from mfref.models.common import Fy, Fz, gamma
from mfref.models.mf import MANUAL, MFEVAL, family
from mfref.models.mf import keys as k
from mfref.models.mf.limits import Fz_used, safeguarded
from mfref.models.mf.radii import Cz, R_omega, Rl, cz, deflection, qFz1, rho, rho_lifted, stiffening, stiffening_with
from mfref.models.mf.recipes import RECIPES
from mfref.models.mf.state import R0, Fz0
from mfref.models.version import Variant
from mfref.symbolic import Equation, Hook, Implicit, Term, as_written, floor, if_negative, if_zero, nonzero
from mfref.symbolic.substitution import substitute

rho_free = Term("rho_free", "m", "deflection without camber")
rho_camber = Term("rho_camber", "m", "deflection from camber")
rho_least = Term("rho_least", "m", "the least deflection")
SFyg = Term("SFyg", "N", "lateral force of least deflection").typeset(r"S_{Fy\gamma}")

with as_written():
    _EXCESS_LOAD = stiffening * Fz0 * (qFz1 * (deflection / R0) + k.Q_FZ2 * (deflection / R0) ** 2) - Fz

    _AT_RADIUS = (
        Equation(rho_free, floor(R_omega - Rl, 0), MANUAL),
        Equation(
            rho_camber,
            if_zero(
                k.Q_CAM1**2 + (k.Q_CAM2 * R0) ** 2,
                0,
                ((k.Q_CAM1 * Rl + k.Q_CAM2 * Rl**2) / (k.Q_CAM1 * R_omega + k.Q_CAM2 * R_omega**2)) ** 2
                * ((Rational("1.075") - k.ASPECT_RATIO / 2) * k.WIDTH / 8)
                * Abs(tan(gamma))
                - k.Q_CAM3 * rho_free * Abs(gamma),
            ),
            MANUAL,
        ),
        Equation(deflection, floor(rho_free + rho_camber, rho_least), MANUAL),
        Equation(SFyg, (k.Q_FYS1 + k.Q_FYS2 * (Rl / R_omega) + k.Q_FYS3 * (Rl / R_omega) ** 2) * gamma, MANUAL),
        Equation(stiffening, stiffening_with((deflection / R0) ** k.Q_FCY2 * k.Q_FCY * (Fy - SFyg) / Fz0), MANUAL),
    )
    # The load is convex in the deflection, so Newton's method is safe from the deep side. A lifted wheel stays round.
    _ROOT = Implicit(Rl, if_zero(Fz, (R_omega - Rl) * Cz, _EXCESS_LOAD), MANUAL, start=R_omega - Fz / Cz - R0 / 50)

    EQUATIONS = (
        *_AT_RADIUS,
        _ROOT,
        Equation(rho_least, Rational(1, 10**12), MFEVAL),
        Equation(rho, if_zero(Fz_used, rho_lifted, deflection), MFEVAL),
        Equation(cz, Fz_used / rho, MFEVAL),
    )

_SECANT_STEPS = 18


def _mfeval_root() -> Iterator[Equation]:
    """With camber there can be a second root, above the free radius. MFeval's secant steps decide which it reports."""
    excess = safeguarded(replace(_ROOT, written=_EXCESS_LOAD)).expr
    for equation in map(safeguarded, reversed(_AT_RADIUS)):
        excess = substitute(excess, {equation.term: equation.expr})
    steps: list[Equation] = []

    def named(name: str, unit: str, expr: Expr) -> Term:
        steps.append(Equation(Hook(f"{name}_{len(steps)}", unit, "secant step"), expr, MFEVAL, generated=True))
        return steps[-1].term

    def trial(radius: Expr) -> tuple[Term, Term]:
        radius = named("Rl", "m", radius)
        return radius, named("excess", "N", substitute(excess, {Rl: radius}))

    (a, ya), (b, yb) = trial(R0 * Rational("0.95")), trial(R0)
    for _ in range(_SECANT_STEPS):
        c, yc = trial(if_negative(Abs(yb) - Fz0 / 10**6, b, b - yb * (b - a) / nonzero(yb - ya)))
        gain = Abs(yb) - Abs(ya)
        a, ya = named("Rl", "m", if_negative(gain, b, a)), named("excess", "N", if_negative(gain, yb, ya))
        b, yb = c, yc
    yield from steps
    yield replace(_ROOT, start=if_negative(Abs(yb) - Fz0 / 1000, b, _ROOT.start))


_SECANT_ROOT = Variant("secant-root", "the loaded radius is the root that secant steps reach", tuple(_mfeval_root()))

MF62 = family.version(
    "mf62",
    "MF 6.2",
    (*mf61.EQUATIONS, *EQUATIONS),
    formats=("USER", "MF_62", "MF-TYRE 6.2"),
    fittyps=(62,),
    recipes=RECIPES,
    of_the_book=mf61.OF_THE_BOOK,
    of_mfeval=(*mf61.OF_MFEVAL, _SECANT_ROOT),
    profiles=(mf61.MATHWORKS,),
)
