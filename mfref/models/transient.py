"""Transient slip for any model: the linear relaxation model, with its limit and damping at low speed.

The deflections u and v take the place of the slips, and the model's own equations are evaluated at the transient slips.
Nothing divides by Vx. Here a positive Vy gives a positive slip angle and a negative v, whatever the set's axes.
The book's numbers are second hand, from Project Chrono's ChPacejkaTire.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from math import inf
from typing import NamedTuple

from sympy import Abs, Expr, Rational, S, atan, cos, pi, sqrt, tan

from mfref.models.common import Condition, Fz, Re, Vx, Vy, alpha, kappa, omega, sigma_x, sigma_y, u, v
from mfref.models.curves import Curve, X, Y
from mfref.symbolic import (
    Again,
    Coefficient,
    Equation,
    Hook,
    Implicit,
    Model,
    Named,
    Term,
    as_written,
    floor,
    if_negative,
    if_zero,
    nonzero,
)

NAME = "transient"
MEANING = "the deflections u and v and the speeds Vx, Vy and omega are inputs, in place of the slips"
BOOK, OURS = "Pacejka 2012, second hand", "mfref"
DAMPING = "Besselink's damping, in Pacejka 2012, second hand"


def _setting(name: str, unit: str, meaning: str, default: float, notation: str) -> Coefficient:
    return Coefficient(name, unit, meaning, default, bounds=(0, inf)).typeset(notation)


SIGMA_X = _setting("SIGMA_X", "m", "a constant longitudinal relaxation length", 0, r"\sigma_{x,\mathrm{set}}")
SIGMA_Y = _setting("SIGMA_Y", "m", "a constant lateral relaxation length", 0, r"\sigma_{y,\mathrm{set}}")
ROLLING_RADIUS = _setting("ROLLING_RADIUS", "m", "a constant effective rolling radius", 0, r"R_{e,\mathrm{set}}")
LOW_SPEED = _setting("LOW_SPEED", "m/s", "speed below which limit and damping act", 2.5, r"V_{\mathrm{slow}}")
LOW_SPEED_DAMPING = _setting("LOW_SPEED_DAMPING", "N*s/m", "damping at a standstill", 770, "k_{0}")
KEYS = {key.name: key for key in (SIGMA_X, SIGMA_Y, ROLLING_RADIUS, LOW_SPEED, LOW_SPEED_DAMPING)}
CONSTANT_FOR = {sigma_x: SIGMA_X, sigma_y: SIGMA_Y, Re: ROLLING_RADIUS}
"""Above 0, each takes the place of the model's own law. A model that has no law needs it."""

Vsx = Term("Vsx", "m/s", "longitudinal slip speed")
Vsy = Term("Vsy", "m/s", "lateral slip speed")
k_low = Term("k_low", "N*s/m", "damping at this speed")
kappa_prime = Term("kappa_prime", "1", "transient slip ratio").typeset(r"\kappa'")
tan_alpha_prime = Term("tan_alpha_prime", "1", "transient lateral slip").typeset(r"\tan\alpha'")
alpha_prime = Term("alpha_prime", "rad", "transient slip angle").typeset(r"\alpha'")
du_free = Term("du_free", "m/s", "rate of u without the limit").typeset(r"\dot{u}_{\mathrm{free}}")
dv_free = Term("dv_free", "m/s", "rate of v without the limit").typeset(r"\dot{v}_{\mathrm{free}}")
du_dt = Term("du_dt", "m/s", "rate of u").typeset(r"\dot{u}")
dv_dt = Term("dv_dt", "m/s", "rate of v").typeset(r"\dot{v}")
Fx_linear = Term("Fx_linear", "N", "Fx of a tyre that does not slide")
Fy_linear = Term("Fy_linear", "N", "Fy of a tyre that does not slide")
Fx_limit = Term("Fx_limit", "N", "linear force past which u does not grow at low speed")
Fy_limit = Term("Fy_limit", "N", "linear force past which v does not grow at low speed")
coupling = Term("coupling", "1", "1 if each force feels the other slip, otherwise 0")
room_x = Term("room_x", "N", "what is left before u is limited")
room_y = Term("room_y", "N", "what is left before v is limited")
sigma_least = Hook("sigma_least", "m", "the least relaxation length; the laws give 0 at zero load")
t_air = Hook("t_air", "s", "time in which a lifted tyre springs back")


class Direction(NamedTuple):
    """Along the wheel or across it. With Vx, the deflection and the speed take the place of the slip."""

    slip: Condition
    state: Condition
    speed: Condition
    length: Term
    transient_slip: Term
    rate: Term
    free_rate: Term
    force: Term
    limit: Term

    @property
    def stepping(self) -> tuple[Term, Term, Term]:
        """What an exact step needs. Each is linear in the deflection."""
        return self.free_rate, self.force, self.limit


DIRECTIONS = (
    Direction(kappa, u, omega, sigma_x, kappa_prime, du_dt, du_free, Fx_linear, Fx_limit),
    Direction(alpha, v, Vy, sigma_y, alpha_prime, dv_dt, dv_free, Fy_linear, Fy_limit),
)
STATES, RATES = tuple(each.state.name for each in DIRECTIONS), tuple(each.rate for each in DIRECTIONS)
OF_SLIP = {each.slip.name: (each.state.name, each.speed.name) for each in DIRECTIONS}
_UNCOUPLED = {"uncoupled", "longitudinal-only", "lateral-only"}


def inputs(steady: Collection[str]) -> tuple[str, ...]:
    """Those of the transient form of a model with these inputs."""
    wanted = {"Vx", *(each for name in steady for each in OF_SLIP.get(name, (name,)))}
    return tuple(name for name in dict.fromkeys(("Fz", "u", "v", "Vx", "Vy", "omega", *steady)) if name in wanted)


def replaced(steady: Mapping[Term, Equation]) -> dict[Named, Expr]:
    """What stands for these symbols in all the model's equations. A wheel speed that was a term is now given."""
    return {kappa: kappa_prime, alpha: alpha_prime, **{term: omega for term in steady if term.name == omega.name}}


def applied(steady: Mapping[Term, Equation], given: Collection[str], variants: Collection[str]) -> dict[Term, Equation]:
    """The equations of a model with these inputs and variants, and after them those of transient slip."""
    curves = [curve for curve in (X, Y) if curve.slip.name in given]
    is_coupled = len(curves) == 2 and _UNCOUPLED.isdisjoint(variants)
    factors = [equation for curve in curves for equation in _missing_factors(curve, steady)]
    with as_written():
        own = {each.term: each for each in _equations(steady, curves, is_coupled=is_coupled, can_lift="Fz" in given)}
    new = replaced(steady)
    # A force without camber, say, is still taken at the same slips, although their lengths depend on camber.
    held = {slip: slip for slip in (kappa_prime, alpha_prime) if slip in own}
    kept = {
        term: replace(each, at=held | {new.get(x, x): each.at[x] for x in each.at}) if isinstance(each, Again) else each
        for term, each in steady.items()
        if term not in new and term not in own
    }
    return kept | {each.term: each for each in factors} | own


def driven_by(model: Model, given: Collection[str], lateral_sign: int) -> Model:
    """A transient model that takes the given slips in place of speeds. With neither, the wheel rolls freely.

    Each slip is over |Vx|, so it keeps the sign of its force in reverse. `lateral_sign` is that of Vy over alpha.
    """
    equations = dict(model.equations)
    if alpha.name in given:
        equations[Vsy] = Equation(Vsy, lateral_sign * Abs(Vx) * tan(alpha), BOOK)
    if Vsx in equations and omega.name not in given:
        spin = Term(omega.name, omega.unit, omega.meaning)
        equations = {term: equation.substituted({omega: spin}) for term, equation in equations.items()}
        equations[Vsx] = Equation(Vsx, -kappa * Abs(Vx) if kappa.name in given else 0, BOOK)
        # It comes first, since other roots may use it.
        equations = {spin: Implicit(spin, Vx - Vsx - spin * Re, BOOK, start=S.Zero), **equations}
    return Model(model.name, equations.values())


def _equations(
    steady: Mapping[Term, Equation], curves: Collection[Curve], *, is_coupled: bool, can_lift: bool
) -> Iterator[Equation]:
    def settable(term: Term, least: Expr | None = None) -> Equation:
        key, law = CONSTANT_FOR[term], steady.get(term)
        if law is None:
            return Equation(term, key, "the user")
        return Equation(term, if_zero(key, floor(law.written, least) if least else law.written, key), law.source)

    def at_low_speed(then: Expr, otherwise: Expr) -> Expr:
        return if_negative(Abs(Vx) - LOW_SPEED, then, otherwise)

    def limited(deflection: Expr, free: Expr, room: Expr) -> Expr:
        """Past the limit a deflection may shrink, but not grow."""
        rate = at_low_speed(if_negative(room, if_negative(-free * deflection, 0, free), free), free)
        return if_zero(Fz, -deflection / t_air, rate) if can_lift else rate

    yield Equation(sigma_least, Rational(1, 1000), OURS)
    yield Equation(t_air, Rational(1, 1000), OURS)
    yield Equation(coupling, int(is_coupled), OURS)
    fading = (1 + cos(pi * Abs(Vx) / nonzero(LOW_SPEED))) / 2
    yield Equation(k_low, at_low_speed(LOW_SPEED_DAMPING * fading, 0), DAMPING)

    # (7.25) compares the equivalent slip angle (4.E78) with 3 Dy / Kya. Here both are multiplied by Kya.
    if X in curves:
        yield settable(Re)
        yield settable(sigma_x, sigma_least)
        yield Equation(Vsx, Vx - omega * Re, BOOK)
        yield Equation(du_free, -Vsx - Abs(Vx) * u / sigma_x, f"{BOOK} (7.9)")
        yield Equation(kappa_prime, u / sigma_x - k_low * Vsx / nonzero(Abs(X.K)), DAMPING)
        yield Equation(Fx_linear, X.K * kappa_prime, f"{BOOK} (7.25)")
        yield Equation(Fx_limit, 3 * Abs(Y.D if is_coupled else X.D), f"{BOOK} (7.25)")
        demand = sqrt(Fx_linear**2 + Fy_linear**2) if is_coupled else Abs(Fx_linear)
        yield Equation(room_x, Fx_limit - demand, f"{BOOK} (7.25)")
        yield Equation(du_dt, limited(u, du_free, room_x), f"{BOOK} (7.25)")
    if Y in curves:
        yield settable(sigma_y, sigma_least)
        yield Equation(Vsy, Vy, BOOK)
        yield Equation(dv_free, -Vsy - Abs(Vx) * v / sigma_y, f"{BOOK} (7.7)")
        yield Equation(tan_alpha_prime, -v / sigma_y + k_low * Vsy / nonzero(Abs(Y.K)), DAMPING)
        yield Equation(alpha_prime, atan(tan_alpha_prime), BOOK)
        yield Equation(Fy_linear, Y.K * (tan_alpha_prime + Y.SH) + Y.SV, f"{BOOK} (7.25)")
        yield Equation(Fy_limit, 3 * Abs(Y.D), f"{BOOK} (7.25)")
        yield Equation(room_y, room_x if is_coupled else Fy_limit - Abs(Fy_linear), f"{BOOK} (7.25)")
        yield Equation(dv_dt, limited(v, dv_free, room_y), f"{BOOK} (7.25)")


def _missing_factors(curve: Curve, steady: Mapping[Term, Equation]) -> Iterator[Equation]:
    """For a model that does not name its stiffness, peak and shifts: they are read off its force."""
    if missing := [term for term in (curve.K, curve.D, curve.SH, curve.SV) if term not in steady]:
        model, step = Model("", steady.values()), Rational(1, 10**5)
        force = next((term for term in (curve.output, curve.combined) if term in steady), None)
        before, after, sliding = (
            model.expanded(force, {kappa: S.Zero, alpha: S.Zero, curve.slip: slip}) if force else S.Zero
            for slip in (-step, step, Rational(1, 4))
        )
        laws = {curve.K: (after - before) / (2 * step), curve.D: sliding}
        yield from (Equation(term, laws.get(term, S.Zero), OURS, generated=True) for term in missing)
