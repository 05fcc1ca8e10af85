"""The variants that a solver offers as switches: star, limits and the use modes."""

from dataclasses import replace

from sympy import Abs, Expr, cos, pi, sin, tan

from mfref.models import combined
from mfref.models.common import Fx, Fx0, Fy, Fy0, Fz, Mx, My, Mz, Mz0, alpha, gamma, kappa, p, phit
from mfref.models.curves import muy
from mfref.models.mf import keys as k
from mfref.models.mf import state as s
from mfref.models.mf.forces import LATERAL_FRICTION, SVyk, muy_signed
from mfref.models.mf.sources import MFEVAL, OURS, book
from mfref.models.mf.turn_slip import phit_used
from mfref.models.version import Variant
from mfref.symbolic import Equation, Term, cap, floor, if_negative, if_zero, nonzero, sgn_plus

STARRED = (
    Equation(s.alpha_star, tan(s.alpha_used) * s.heading, book("4.E3")),
    Equation(s.gamma_star, sin(s.gamma_used), book("4.E4")),
    Equation(s.gamma_z_star, s.gamma_star * s.lgaz, OURS),
)
STAR = Variant(
    "star",
    "tan(alpha) and sin(gamma) in place of the angles",
    (*STARRED, Equation(s.direction_y, sgn_plus(s.Vcx), MFEVAL)),
)

creep = Term("creep", "1", "speed over VXLOW, at most 1")


def _share_of_vxlow(speed: Expr) -> Expr:
    return if_negative(speed - k.VXLOW, speed / nonzero(k.VXLOW), 1)


def _clipped(value: Expr, low: Expr, high: Expr) -> Expr:
    return cap(floor(value, low), high)


_SLIDING = Abs(s.Vcx) * (1 + Abs(tan(alpha), evaluate=False))
LIMITS = Variant(
    "limits",
    "inputs are clipped to the set's ranges and faded at low speed; a negative load is lift-off",
    (
        Equation(creep, _share_of_vxlow(Abs(s.Vcx)), MFEVAL),
        Equation(s.fade, (1 - cos(pi * creep)) / 2, MFEVAL),
        Equation(s.kappa_used, _clipped(kappa * creep, k.KPUMIN, k.KPUMAX), MFEVAL),
        Equation(s.alpha_used, _clipped(alpha * _share_of_vxlow(_SLIDING), k.ALPMIN, k.ALPMAX), MFEVAL),
        Equation(s.gamma_used, _clipped(gamma, k.CAMMIN, k.CAMMAX), MFEVAL),
        Equation(s.p_used, _clipped(p, k.PRESMIN, k.PRESMAX), MFEVAL),
        Equation(s.Fz_raw, floor(Fz, 0), MFEVAL),
        Equation(s.Fz_used, cap(s.Fz_raw, k.FZMAX), MFEVAL),
        Equation(s.Fz_radius, floor(s.Fz_used, k.FZMIN), MFEVAL),
        Equation(s.Fz_moment, if_zero(s.Fz_used, 0, s.Fz_radius), MFEVAL),
        Equation(s.Emax, 1, MFEVAL),
        Equation(muy_signed, LATERAL_FRICTION, book("4.E23")),
        Equation(muy, Abs(muy_signed), MFEVAL),
    ),
    together={"turn-slip": (Equation(phit_used, phit * cos(alpha) * sgn_plus(s.Vcx) * creep, MFEVAL),)},
)

_USE_MODE = "USE_MODE of the .tir format"
_NO_INDUCED_FORCE = Equation(SVyk, 0, OURS)


def _mode(name: str, meaning: str, outputs: dict[Term, Expr]) -> Variant:
    equations = tuple(Equation(term, expr, _USE_MODE) for term, expr in outputs.items())
    return Variant(name, meaning, (*combined.UNCOUPLED.equations, _NO_INDUCED_FORCE, *equations), group="combined slip")


MODES = (
    Variant("cosine", "the Magic Formula's own weights for combined slip", (), group="combined slip"),
    replace(combined.ELLIPSE, equations=(*combined.ELLIPSE.equations, _NO_INDUCED_FORCE)),
    _mode("uncoupled", "each force and Mz ignores the other slip", {Fx: Fx0, Fy: Fy0, Mz: Mz0}),
    _mode("longitudinal-only", "Fx and My; the rest is 0", {Fx: Fx0, Fy: 0, Mx: 0, Mz: 0}),
    _mode("lateral-only", "Fy, Mx and Mz; the rest is 0", {Fx: 0, Fy: Fy0, My: 0, Mz: Mz0}),
    _mode("load-only", "every force and moment is 0", dict.fromkeys((Fx, Fy, Mx, My, Mz), 0)),
)
