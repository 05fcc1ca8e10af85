"""The `book` variant: Pacejka's Tire and Vehicle Dynamics, 3rd edition, where it differs. All second hand."""

from sympy import Abs, Expr, Rational, sqrt, tan

from mfref.models.common import mu, phit
from mfref.models.curves import magic
from mfref.models.mf import aligning as z
from mfref.models.mf import keys as k
from mfref.models.mf import moments, turn_slip
from mfref.models.mf import state as s
from mfref.models.mf.sources import BOOK, book
from mfref.models.mf.switches import STARRED, creep
from mfref.models.version import Variant
from mfref.symbolic import Equation, Term, sgn

Vs = Term("Vs", "m/s", "slip speed")
_DEGRESSION = 10


def _degressive(friction: Expr) -> Expr:
    return _DEGRESSION * friction / (1 + (_DEGRESSION - 1) * friction)


def _equivalent(slip: Expr) -> Expr:
    return sqrt(slip**2 + z.KAPPA_AS_ANGLE**2) * sgn(slip)


_CAMBER, _DECAY = s.gamma_z_star, 1 + k.LMUV * Vs / s.V0
_SPIN_STIFFNESS = turn_slip.Kzgr0 / (k.QDRP1 * turn_slip.DDrp * (1 - turn_slip.eps_gamma) + turn_slip.eps_M)

VARIANT = Variant(
    "book",
    "the equations of Pacejka's book, 3rd edition",
    (
        *STARRED,
        Equation(s.direction_x, 1, book("4.E9")),
        Equation(s.direction_y, 1, book("4.E19")),
        Equation(s.eps_V, Rational(1, 10), book("4.E6a")),
        Equation(Vs, Abs(s.Vcx) * sqrt(s.kappa_used**2 + tan(s.alpha_used) ** 2), book("4.E7")),
        Equation(s.lmux, k.LMUX * mu / _DECAY, book("4.E7")),
        Equation(s.lmuy, k.LMUY * mu / _DECAY, book("4.E7")),
        Equation(s.lmux_shift, _degressive(s.lmux), book("4.E8")),
        Equation(s.lmuy_shift, _degressive(s.lmuy), book("4.E8")),
        Equation(z.Bt, z.trail_stiffness(1 + k.QBZ5 * Abs(_CAMBER) + k.QBZ6 * _CAMBER**2), BOOK),
        Equation(z.Dt, z.peak_trail(1 + k.QDZ3 * Abs(_CAMBER) + k.QDZ4 * _CAMBER**2) * s.heading, BOOK),
        Equation(z.cos_Dr, s.cos_alpha, book("4.E47")),
        Equation(z.alpha_t_eq, _equivalent(z.alpha_t), BOOK),
        Equation(z.alpha_r_eq, _equivalent(z.alpha_r), BOOK),
        Equation(z.t, z.trail(z.alpha_t_eq) * s.fade, book("4.E73")),
        Equation(z.Mzr, z.residual_torque(z.alpha_r_eq) * s.cos_alpha * s.fade, book("4.E75")),
        Equation(z.s, z.arm(s.Fz0_scaled, s.gamma_star), BOOK),
        Equation(moments.Fz_Mx, s.Fz_used, book("4.E69")),
        Equation(moments.Mx_extra, 0, book("4.E69")),
        Equation(moments.Fz_My, s.Fz_used, BOOK),
        Equation(moments.lock, 1, BOOK),
    ),
    group="profile",
    together={
        "turn-slip": (
            Equation(turn_slip.V_spin, turn_slip.not_below_vxlow(s.Vcx), book("4.76")),
            Equation(turn_slip.BDrp, _SPIN_STIFFNESS, book("4.98")),
            Equation(
                s.Drp, magic(turn_slip.BDrp, k.QDRP1, turn_slip.DDrp, k.QDRP2, s.R0 * turn_slip.phi), book("4.93")
            ),
        ),
        "limits": (Equation(turn_slip.phit_used, phit * creep, book("4.76")),),
    },
)
