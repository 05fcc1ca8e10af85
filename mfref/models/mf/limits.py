"""What solvers add to the physics: clipped inputs, scaled camber, capped curvatures, and fading at low speed and load.

The physics is written in plain Fz, kappa, alpha, gamma and p. `safeguarded` puts these hooks in their place. Most are
idle until the variant `limits` gives them work.
"""

from sympy import Abs, Expr, Rational, cos, pi, sin, sqrt, tan

from mfref.models.common import Fx0, Fy0, Fz, Mx, My, Re, Vx, alpha, gamma, kappa, p, phit, sigma_y
from mfref.models.curves import X, Y, mux, muy
from mfref.models.mf import MFEVAL, OPENTIRE, OURS, book, forces, moments, paper, radii, turn_slip
from mfref.models.mf import aligning as z
from mfref.models.mf import keys as k
from mfref.models.mf.state import Vc, Vcx, Vs, cos_alpha, eps_V, gamma_star, heading
from mfref.models.transient import Vsx, Vsy
from mfref.models.version import Changes, Variant
from mfref.symbolic import (
    Edit,
    Equation,
    Hook,
    Named,
    Term,
    as_written,
    cap,
    floor,
    if_negative,
    if_zero,
    nonzero,
    sgn,
    sgn_plus,
)

Fz_raw = Hook("Fz_raw", "N", "load, 0 when lifted off")
Fz_used = Hook("Fz_used", "N", "load, at most FZMAX")
Fz_radius = Hook("Fz_radius", "N", "load for the loaded radius")
Fz_moment = Hook("Fz_moment", "N", "load for the aligning moment")
Fz_Mx = Hook("Fz_Mx", "N", "load for Mx, faded below FZMIN")
Fz_My = Hook("Fz_My", "N", "load for My, faded below FZMIN")
kappa_used = Hook("kappa_used", "1", "slip ratio within its limits")
alpha_used = Hook("alpha_used", "rad", "slip angle within its limits")
gamma_used = Hook("gamma_used", "rad", "camber within its limits")
p_used = Hook("p_used", "Pa", "pressure within its limits")
phit_used = Hook("phit_used", "1/m", "turn slip, faded at low speed")
lgax, lgay, lgaz = (Hook(f"lga{axis}", "1", f"camber scaling for {axis}") for axis in "xyz")
gamma_x = Hook("gamma_x", "rad", "camber for Fx")
gamma_y = Hook("gamma_y", "1", "camber for Fy")
gamma_z = Hook("gamma_z", "rad", "camber for Mz")
gamma_z_star = Hook("gamma_z_star", "1", "camber spin for Mz").typeset(r"\gamma_{z}^{*}")
Emax = Hook("Emax", "1", "the cap on every curvature factor")
creep = Term("creep", "1", "speed over VXLOW, at most 1")
fade = Hook("fade", "1", "fading of shifts at low speed")
rolling = Hook("rolling", "1", "rolling speed over VXLOW")
lock = Hook("lock", "1", "taper of My near wheel lock")
direction_x = Hook("direction_x", "1", "sign of Fx0 when reversing")
direction_y = Hook("direction_y", "1", "sign of Fy0 when reversing")
muy_signed = Hook("muy_signed", "1", "lateral friction coefficient, with its sign")
travel = Term("travel", "1", "direction of travel")
V_least = Hook("V_least", "m/s", "a speed that counts as rolling")


def _faded(load: Expr, power: int) -> Expr:
    return if_negative(load - k.FZMIN, load * (load / nonzero(k.FZMIN)) ** power, load)


def _share_of_vxlow(speed: Expr) -> Expr:
    return if_negative(speed - k.VXLOW, speed / nonzero(k.VXLOW), 1)


def _clipped(value: Expr, low: Expr, high: Expr) -> Expr:
    return cap(floor(value, low), high)


with as_written():
    EQUATIONS = (
        *(Equation(load, Fz, OURS) for load in (Fz_raw, Fz_used, Fz_radius, Fz_moment)),
        Equation(Fz_Mx, _faded(Fz_used, 2), MFEVAL),
        Equation(Fz_My, _faded(Fz_raw, 1), MFEVAL),
        Equation(kappa_used, kappa, OURS),
        Equation(alpha_used, alpha, OURS),
        Equation(gamma_used, gamma, OURS),
        Equation(p_used, p, OURS),
        Equation(phit_used, phit, OURS),
        Equation(lgax, k.LGAX, OPENTIRE),
        Equation(lgay, k.LGAY, OPENTIRE),
        Equation(lgaz, k.LGAZ, OPENTIRE),
        Equation(gamma_x, gamma_used * lgax, OPENTIRE),
        Equation(gamma_y, gamma_star * lgay, OPENTIRE),
        Equation(gamma_z, gamma_used * lgaz, OPENTIRE),
        Equation(gamma_z_star, gamma_star * lgaz, OPENTIRE),
        *(Equation(factor, 1, OURS) for factor in (Emax, fade, direction_y)),
        Equation(direction_x, sgn_plus(Vcx), MFEVAL),
        Equation(rolling, if_zero(k.VXLOW, 1, (1 + kappa) * Abs(Vcx) / nonzero(k.VXLOW)), MFEVAL),
        Equation(lock, sin(pi / 2 * _clipped(rolling, -1, 1)), f"{MFEVAL}, made symmetric"),
    )

    LIMITS = Variant(
        "limits",
        "inputs are clipped to the set's ranges and faded at low speed; a negative load is lift-off",
        (
            Equation(creep, _share_of_vxlow(Abs(Vcx)), MFEVAL),
            Equation(fade, (1 - cos(pi * creep)) / 2, MFEVAL),
            Equation(kappa_used, _clipped(kappa * creep, k.KPUMIN, k.KPUMAX), MFEVAL),
            Equation(
                alpha_used,
                _clipped(alpha * _share_of_vxlow(Abs(Vcx) * (1 + Abs(tan(alpha)))), k.ALPMIN, k.ALPMAX),
                MFEVAL,
            ),
            Equation(gamma_used, _clipped(gamma, k.CAMMIN, k.CAMMAX), MFEVAL),
            Equation(p_used, _clipped(p, k.PRESMIN, k.PRESMAX), MFEVAL),
            Equation(phit_used, phit * cos(alpha) * sgn_plus(Vcx) * creep, MFEVAL),
            Equation(Fz_raw, floor(Fz, 0), MFEVAL),
            Equation(Fz_used, cap(Fz_raw, k.FZMAX), MFEVAL),
            Equation(Fz_radius, floor(Fz_used, k.FZMIN), MFEVAL),
            Equation(Fz_moment, if_zero(Fz_used, 0, Fz_radius), MFEVAL),
            Equation(muy_signed, forces.EQUATION_OF[muy].written, forces.EQUATION_OF[muy].source),
            Equation(muy, Abs(muy_signed), MFEVAL),
            *(Edit(term, {muy: muy_signed}, MFEVAL) for term in (Y.D, forces.DVyk)),
        ),
        together={"uncapped": (Equation(Emax, 1, MFEVAL),)},
    )

    # Transient slips have the signs of their forces already. So the forces see a tyre that rolls forwards, above
    # VXLOW; otherwise a parked tyre would hold nothing, and a reversing one would gain energy.
    IN_TRANSIENT: Changes = (
        Equation(V_least, Rational(1, 10), OURS),
        Equation(Vcx, floor(Abs(Vx), floor(k.VXLOW, V_least)), OURS),
        Equation(travel, sgn(Vx), OURS),
        Equation(cos_alpha, travel * Vcx / (Vc + eps_V), book("4.E6")),
        *(Edit(term, {heading: travel}, "transient slip") for term in (z.Dr, My)),
        Equation(Vs, sqrt(Vsx**2 + Vsy**2), book("4.E7")),
        Equation(rolling, if_zero(k.VXLOW, 1, travel * (Vx - Vsx) / nonzero(k.VXLOW)), MFEVAL),
        Equation(Re, radii.R_omega - radii.sinking, paper("7")),
    )

_OWN = {equation.term for equation in EQUATIONS} | {creep}
_CLIPPED = {Fz: Fz_used, kappa: kappa_used, alpha: alpha_used, gamma: gamma_used, p: p_used, phit: phit_used}
# The terms that see an input otherwise than just clipped.
_SEEN_AS: tuple[tuple[Named, Expr, tuple[Term, ...]], ...] = (
    (Fz, Fz_moment, (z.Dt, z.Dr, turn_slip.Mzp_inf, turn_slip.Kzgr0)),
    (Fz, Fz_Mx, (Mx, moments.Mx_extra)),
    (Fz, Fz_My, (moments.My_rolling,)),
    (Fz, Fz_raw, (radii.sinking, radii.Rl, radii.Fz_patch)),
    (Fz, Fz_radius, (radii.deflection, radii.rho, radii.cz)),
    (kappa, kappa, (radii.omega,)),
    (gamma, gamma_x, (mux,)),
    (gamma, gamma_used * lgay, (turn_slip.phi_gamma, sigma_y)),
    (gamma, gamma_z, (z.Bt, z.Dt, turn_slip.Kzgr0)),
    (gamma_star, gamma_y, (muy, muy_signed, Y.E, Y.K, Y.SH, forces.SVyg)),
    (gamma_star, gamma_z_star, (z.SHt, z.Bt, z.Dt, z.Et, z.Dr)),
)
_FACTORS = {
    **dict.fromkeys((X.SH, X.SV, Y.SH, Y.SV, forces.SVyk, z.t, z.Mzr), fade),
    Fx0: direction_x,
    Fy0: direction_y,
    My: lock,
}
_CAPPED = {X.E, Y.E, forces.Exa, forces.Eyk, z.Et, turn_slip.EHyp}
_ZERO_WITHOUT = {mux: Fz_used, muy: Fz_used, muy_signed: Fz_used, moments.My_rolling: Fz_My}


def safeguarded(equation: Equation) -> Equation:
    if (term := equation.term) in _OWN:
        return equation
    equation = equation.substituted(_CLIPPED | {given: seen for given, seen, terms in _SEEN_AS if term in terms})
    if term in _FACTORS:
        return equation.with_expr(_FACTORS[term] * equation.expr)
    if term in _CAPPED:
        return equation.with_expr(cap(equation.expr, Emax))
    if term in _ZERO_WITHOUT:
        return equation.with_expr(if_zero(_ZERO_WITHOUT[term], 0, equation.expr))
    return equation
