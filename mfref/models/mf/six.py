"""What MF 6.1 and 6.2 share, and 5.2 does not."""

from collections.abc import Iterable

from sympy import Abs, Expr, cbrt, sqrt

from mfref.models.common import Fy0
from mfref.models.curves import Gyk, X, Y
from mfref.models.mf import family, forces, moments, radii
from mfref.models.mf import keys as k
from mfref.models.mf import state as s
from mfref.models.mf.aligning import UPRIGHT, Fy0_upright, Fy_trail
from mfref.models.mf.sources import BOOK, MFEVAL, book, paper
from mfref.models.mf.state import R0, Fz0, dfz, dpi
from mfref.models.version import Version
from mfref.symbolic import Again, Equation, Hook, if_zero

Fy0_spun = Hook("Fy0_spun", "N", "Fy0 without camber, but with spin")

_LOAD = moments.Fz_My / Fz0
_PATCH_LOAD = radii.Fz_patch / (radii.Cz * R0)


def _rolling_moment(force: Expr) -> Expr:
    coefficient = moments.resistance + (k.QSY5 + k.QSY6 * _LOAD) * s.gamma_used**2
    return if_zero(moments.Fz_My, 0, R0 * force * k.LMY * coefficient * _LOAD**k.QSY7 * (1 + dpi) ** k.QSY8)


_OWN = (
    Equation(forces.Kyg0, s.Fz_used * (k.PKY6 + k.PKY7 * dfz) * (1 + k.PPY5 * dpi) * k.LKYC, book("4.E30")),
    Equation(Y.SH, forces.lateral_shift((forces.Kyg0 * s.gamma_y - forces.SVyg) / forces.Kya_safe), book("4.E27")),
    Equation(Fy_trail, Gyk * Fy0_upright, f"{book('4.E74')}, with Gyk at the actual camber as in {MFEVAL}"),
    Equation(moments.My_rolling, _rolling_moment(-Fz0), paper("A48")),
    Equation(radii.patch_length, 2 * R0 * (k.Q_RA2 * _PATCH_LOAD + k.Q_RA1 * sqrt(_PATCH_LOAD)), paper("9")),
    Equation(radii.patch_width, 2 * k.WIDTH * (k.Q_RB2 * _PATCH_LOAD + k.Q_RB1 * cbrt(_PATCH_LOAD)), paper("10")),
    Equation(radii.sigma_x, Abs(X.K / radii.cx, evaluate=False), paper("19")),
    Equation(radii.sigma_y, Abs(Y.K / radii.cy, evaluate=False), paper("19")),
)


def version(name: str, title: str, loaded_radius: Iterable[Equation], in_mfeval: Iterable[Equation] = ()) -> Version:
    return family.version(
        name,
        title,
        (*_OWN, *loaded_radius),
        in_mfeval=in_mfeval,
        in_mfeval_spin=(
            Again(Fy0_spun, Fy0, MFEVAL, at={s.gamma_y: 0}, suffix="_spin"),
            Equation(Fy_trail, Gyk * Fy0_spun, MFEVAL),
        ),
        in_book=(
            Again(Fy_trail, Gyk * Fy0, book("4.E74"), at={**UPRIGHT, s.gamma_star: 0}, suffix="_g0"),
            Equation(moments.My_rolling, _rolling_moment(moments.Fz_My), BOOK),
        ),
    )
