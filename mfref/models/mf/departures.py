"""Where the book, MFeval and MathWorks depart from the default. Each departure is a variant of its own.

specs/discrepancies.md is the register of these. A version's file adds those that concern only its own equations.
"""

from sympy import Abs, Expr, Rational, cos, oo, pi, sin, sqrt, tan, tanh

from mfref.models.common import Fy, Fz, alpha, gamma, kappa, phit
from mfref.models.curves import X
from mfref.models.mf import BOOK, MANUAL, MATHWORKS, MFEVAL, book, forces, moments
from mfref.models.mf import aligning as z
from mfref.models.mf import keys as k
from mfref.models.mf import limits as lim
from mfref.models.mf import state as s
from mfref.models.mf import turn_slip as spin
from mfref.models.version import Variant
from mfref.symbolic import Edit, Equation, Hook, as_written, cap, if_negative, nonzero, sgn, sgn_plus

TRAIL_FORCE = "force on the trail"
_DEGRESSION = 10
_EQUIVALENT_SLIPS = {z.alpha_t_eq: z.alpha_t, z.alpha_r_eq: z.alpha_r}

unit_speed = Hook("unit_speed", "m/s", "1 m/s: MFeval adds a speed to a slip")


def _row(name: str, meaning: str, *changes: Equation | Edit) -> Variant:
    return Variant(name, meaning, changes)


def _with(other: Variant, name: str, meaning: str, *changes: Equation | Edit) -> Variant:
    """A departure that acts only where the other variant is in force."""
    return Variant(name, meaning, together={other.name: changes})


def _degressive(friction: Expr) -> Expr:
    return _DEGRESSION * friction / (1 + (_DEGRESSION - 1) * friction)


with as_written():
    TAN_SLIP = _row("tan-slip", "tan(alpha) in place of the angle", Equation(s.alpha_star, tan(alpha), book("4.E3")))
    SIN_CAMBER = _row(
        "sin-camber", "sin(gamma) in place of the angle", Equation(s.gamma_star, sin(gamma), book("4.E4"))
    )
    DEGRESSIVE_SHIFTS = _row(
        "degressive-shifts",
        "friction scales the vertical shifts degressively, with A_mu = 10",
        Equation(s.lmux_shift, _degressive(s.lmux), book("4.E8")),
        Equation(s.lmuy_shift, _degressive(s.lmuy), book("4.E8")),
    )
    STARRED_ARM = _row("starred-arm", "the arm s takes gamma_star", Edit(z.s, {gamma: s.gamma_star}, BOOK))

    STAR = Variant("star", "tan(alpha) and sin(gamma) in place of the angles", parts=(TAN_SLIP, SIN_CAMBER))

    OF_THE_BOOK = (
        STAR,
        DEGRESSIVE_SHIFTS,
        _row("wide-speed-guard", "the guard on speed is 0.1 m/s", Equation(s.eps_V, Rational(1, 10), book("4.E6a"))),
        _row(
            "reversed-slip",
            "when reversing, the slip ratio changes sign, not the force",
            Edit(lim.kappa_used, {kappa: kappa * sgn_plus(s.Vcx)}, BOOK),
            Equation(lim.direction_x, 1, book("4.E9")),
        ),
        _row(
            "even-trail-stiffness",
            "Bt takes gamma_star, and has no QBZ4",
            Edit(z.Bt, {k.QBZ4: 0, gamma: s.gamma_star}, BOOK),
        ),
        _row(
            "even-peak-trail",
            "Dt takes the size of gamma_star, and the sign of Vx",
            Edit(
                z.Dt, {k.QDZ3 * gamma: k.QDZ3 * Abs(s.gamma_star), gamma: s.gamma_star, k.LTR: k.LTR * s.heading}, BOOK
            ),
        ),
        _row(
            "residual-cosines",
            "cos_alpha stands in Dr, and again in Mzr",
            Equation(z.cos_Dr, s.cos_alpha, book("4.E47")),
            Edit(z.Mzr, {z.Dr: z.Dr * s.cos_alpha}, book("4.E75")),
        ),
        _row(
            "plain-equivalent-slip",
            "the equivalent slip angles combine the angles, not their tangents",
            *(
                Equation(term, sqrt(slip**2 + (X.K / forces.Kya_safe) ** 2 * kappa**2) * sgn(slip), BOOK)
                for term, slip in _EQUIVALENT_SLIPS.items()
            ),
        ),
        _row("unscaled-trail", "the trail t has no factor LFZO", Edit(z.t, {k.LFZO: 1}, book("4.E73"))),
        _row("scaled-arm", "the arm s divides Fy by the scaled nominal load", Edit(z.s, {s.Fz0: s.Fz0_scaled}, BOOK)),
        STARRED_ARM,
        _row("short-overturning", "Mx has no QSX12 to QSX14", Equation(moments.Mx_extra, 0, book("4.E69"))),
        _row(
            "unfaded-moments",
            "Mx and My take the same load as the forces, also below FZMIN",
            *(Equation(load, lim.Fz_used, BOOK) for load in (lim.Fz_Mx, lim.Fz_My)),
        ),
        _row("no-lock-taper", "My neither tapers nor reverses near wheel lock", Equation(lim.lock, 1, BOOK)),
        _with(
            spin.TURN_SLIP,
            "spin-over-forward-speed",
            "spin is measured against Vx, not Vc",
            Equation(spin.V_spin, spin.not_below_vxlow(s.Vcx), book("4.76")),
        ),
        _with(
            spin.TURN_SLIP,
            "torque-of-whole-spin",
            "the residual torque takes the same spin as the forces",
            Equation(spin.phi_r, spin.phi, book("4.93")),
            Equation(spin.BDrp, spin.Kzgr0 / (k.QDRP1 * spin.DDrp * (1 - spin.eps_gamma) + spin.eps_M), book("4.98")),
        ),
        _with(
            lim.LIMITS,
            "plain-turn-slip",
            "the limits only fade phit",
            Equation(lim.phit_used, phit * lim.creep, book("4.76")),
        ),
    )

    OF_MFEVAL = (
        _row("uncapped", "no curvature factor is capped at 1", Equation(lim.Emax, oo, MFEVAL)),
        _row(
            "no-camber-scaling",
            "LGAX, LGAY and LGAZ are ignored",
            *(Equation(scaling, 1, MFEVAL) for scaling in (lim.lgax, lim.lgay, lim.lgaz)),
        ),
        Variant("constant-friction", "LMUV is ignored", ignores=(k.LMUV,)),
        Variant(
            "fewer-keys",
            "LIP, LCZ, Q_FZ1, Q_FZ3, QBZ6 and QDRP2 are ignored",
            ignores=(k.LIP, k.LCZ, k.Q_FZ1, k.Q_FZ3, k.QBZ6, k.QDRP2),
        ),
        _row("starred-cosine", "Dr takes the cosine of alpha_star", Equation(z.cos_Dr, cos(s.alpha_star), MFEVAL)),
        _row(
            "lopsided-lock-taper",
            "the far end of My's taper adds a speed to a slip",
            Equation(unit_speed, 1, MFEVAL),
            Equation(
                lim.lock,
                if_negative(
                    kappa + k.VXLOW / unit_speed + k.VXLOW / nonzero(Abs(s.Vcx)), -1, sin(pi / 2 * cap(lim.rolling, 1))
                ),
                MFEVAL,
            ),
        ),
        _with(
            TAN_SLIP,
            "reversed-lateral",
            "when reversing, both tan(alpha) and Fy0 change sign, which turns camber thrust round",
            Equation(s.alpha_star, tan(alpha) * s.heading, book("4.E3")),
            Equation(lim.direction_y, sgn_plus(s.Vcx), MFEVAL),
        ),
        _with(
            spin.TURN_SLIP,
            "reversed-camber-spin",
            "camber spins the other way, which turns camber thrust round, and gives no residual torque",
            Equation(spin.phi, -phit - spin.phi_gamma, MFEVAL),
            Equation(spin.phi_r, phit, MANUAL),
        ),
        _with(
            spin.TURN_SLIP,
            "miscopied-camber-torque",
            "Kzgr0 has a product for a sum, and a misplaced bracket",
            Equation(
                spin.Kzgr0,
                Fz * s.R0 * (k.QDZ8 * k.QDZ9 * s.dfz + k.QDZ10 + k.QDZ11 * s.dfz * Abs(gamma)) * k.LKZC,
                MFEVAL,
            ),
            Equation(spin.eps_M, Rational(1, 10**30), f"{MFEVAL} has no guard, and gives NaN at phit = 0"),
        ),
    )

    OF_MATHWORKS = (
        Variant(
            "cambered-trail-force",
            "the force on the trail is Fy - SVyk at the actual camber, as in MF 5.2",
            (Equation(z.Fy_trail, Fy - forces.SVyk, MATHWORKS),),
            TRAIL_FORCE,
        ),
        SIN_CAMBER,
        STARRED_ARM,
        DEGRESSIVE_SHIFTS,
        _row(
            "smooth-curvature", "tanh(10 kappa_x) for the sign in Ex", Edit(X.E, {sgn(X.x): tanh(10 * X.x)}, MATHWORKS)
        ),
        _row(
            "smooth-equivalent-slip",
            "tanh(1000 alpha) for the signs of the equivalent slip angles",
            *(Edit(term, {sgn(slip): tanh(1000 * slip)}, MATHWORKS) for term, slip in _EQUIVALENT_SLIPS.items()),
        ),
    )

# A passenger-car tyre, not a neutral one. Every other key is 0, or 1 if it is a scaling factor.
# fmt: off
MFEVAL_DEFAULTS = {
    "UNLOADED_RADIUS": 0.3135, "WIDTH": 0.205, "ASPECT_RATIO": 0.6, "RIM_RADIUS": 0.1905, "FNOMIN": 4000,
    "VERTICAL_STIFFNESS": 200000, "BREFF": 8.4, "DREFF": 0.27, "FREFF": 0.07, "Q_FZ2": 0.0001, "BOTTOM_OFFST": 0.01,
    "LONGITUDINAL_STIFFNESS": 300000, "LATERAL_STIFFNESS": 100000, "Q_RA1": 0.5, "Q_RA2": 1, "Q_RB1": 1, "Q_RB2": -1,
    "LONGVL": 16.7, "VXLOW": 1, "INFLPRES": 220000, "NOMPRES": 220000, "PRESMIN": 10000, "PRESMAX": 1000000,
    "FZMIN": 100, "FZMAX": 10000, "KPUMIN": -1.5, "KPUMAX": 1.5, "ALPMIN": -1.5, "ALPMAX": 1.5,
    "CAMMIN": -0.175, "CAMMAX": 0.175,
    "PCX1": 1.65, "PDX1": 1.3, "PDX2": -0.15, "PKX1": 20, "RBX1": 20, "RBX2": 15, "RCX1": 1,
    "PCY1": 1.3, "PDY1": 1.1, "PDY2": -0.15, "PKY1": -20, "PKY2": 1, "PKY6": -1,
    "RBY1": 10, "RBY2": 10, "RCY1": 1, "RVY4": 20, "RVY5": 2, "RVY6": 10,
    "QSX4": 5, "QSX5": 1, "QSX6": 10, "QSX9": 0.4, "QSX11": 5,
    "QSY1": 0.01, "QSY3": 0.0004, "QSY4": 4e-05, "QSY7": 0.85, "QSY8": -0.4,
    "QBZ1": 10, "QBZ9": 10, "QCZ1": 1.1, "QDZ1": 0.12, "QDZ8": -0.05,
    "PDXP1": 0.4, "PKYP1": 1, "PDYP1": 0.4, "PHYP1": 1, "PHYP2": 0.15, "PHYP4": -4, "PECP1": 0.5,
    "QDTP1": 10, "QCRP1": 0.2, "QCRP2": 0.1, "QBRP1": 0.1, "QDRP1": 1,
    "QSX1": 0, "Q_A1": 0, "PTX1": 0, "PTY1": 0, "PTY2": 0,
}
# fmt: on
