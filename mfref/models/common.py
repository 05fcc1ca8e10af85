"""The inputs and results that all versions share, with what is known of each."""

from math import radians
from typing import Self

from mfref.symbolic import Input, Term

USUAL_LOAD = 4000.0
"""In N, for a set that states no nominal load."""


class Condition(Input):
    """An input of a tyre. Its `unit` is the one that people read it in; the facts below are in SI."""

    default: float | None
    """None if it is required, or if the set gives it."""
    usual: tuple[float, float]
    """What a car's tyre meets, for a set that states no range."""
    tested: tuple[float, float]
    """What a test or a chart usually covers. For an input with no default, as shares of its nominal value."""
    scatter: float
    """About how well a rig holds it at a level. For an input that is never 0, as a share of its size."""
    widest: tuple[float, float] | None = None
    """How far a simulation may take it, if no set states that."""

    def __new__(
        cls,
        name: str,
        unit: str,
        meaning: str,
        default: float | None = None,
        usual: tuple[float, float] = (0, 0),
        tested: tuple[float, float] = (0, 0),
        scatter: float = 0.015,
    ) -> Self:
        symbol = super().__new__(cls, name, unit, meaning)
        symbol.default, symbol.usual, symbol.tested, symbol.scatter = default, usual, tested, scatter
        return symbol


_DEG = radians(1)

Fz = Condition("Fz", "kN", "vertical load", usual=(0.0, 2 * USUAL_LOAD), tested=(0.0, 2.0))
kappa = Condition("kappa", "%", "slip ratio", 0.0, usual=(-1.0, 1.0), tested=(-1.0, 1.0), scatter=0.002)
alpha = Condition("alpha", "deg", "slip angle", 0.0, (-0.6, 0.6), tested=(-20 * _DEG, 20 * _DEG), scatter=_DEG / 10)
gamma = Condition("gamma", "deg", "camber", 0.0, usual=(-0.2, 0.2), tested=(-6 * _DEG, 6 * _DEG), scatter=_DEG / 10)
mu = Condition("mu", "1", "road grip relative to the test surface", 1.0, usual=(0.3, 1.2), tested=(0.1, 1.2))
Vx = Condition("Vx", "m/s", "forward speed", usual=(6.0, 45.0), tested=(0.2, 2.0))
p = Condition("p", "kPa", "inflation pressure", usual=(1.65e5, 2.75e5), tested=(0.6, 1.4)).typeset("p_{i}")
phit = Condition("phit", "1/m", "turn slip", 0.0, usual=(-2.0, 2.0), tested=(-1.0, 1.0), scatter=0.01)
mu.widest, Vx.widest = (0.0, 2.0), (-30.0, 100.0)

INPUTS = {symbol.name: symbol for symbol in (Fz, kappa, alpha, gamma, mu, Vx, p, phit)}
SLIPS = ("kappa", "alpha")

u = Condition("u", "mm", "longitudinal deflection", 0.0, usual=(-0.05, 0.05))
v = Condition("v", "mm", "lateral deflection", 0.0, usual=(-0.05, 0.05))
Vy = Condition("Vy", "m/s", "lateral speed", 0.0, usual=(-3.0, 3.0))
omega = Condition("omega", "rad/s", "wheel speed", usual=(20.0, 150.0)).typeset(r"\Omega")
TRANSIENT_INPUTS = {symbol.name: symbol for symbol in (u, v, Vy, omega)}
"""A transient tyre takes these in place of the slips."""
CONDITIONS = {**INPUTS, **TRANSIENT_INPUTS, "time": Condition("time", "s", "time")}
"""All that can say where a result was taken."""

Fx = Term("Fx", "N", "longitudinal force")
Fy = Term("Fy", "N", "lateral force")
Mx = Term("Mx", "N*m", "overturning moment")
My = Term("My", "N*m", "rolling resistance moment")
Mz = Term("Mz", "N*m", "aligning moment")
Fx0 = Term("Fx0", "N", "longitudinal force in pure slip")
Fy0 = Term("Fy0", "N", "lateral force in pure slip")
Mz0 = Term("Mz0", "N*m", "aligning moment in pure slip")
Re = Term("Re", "m", "effective rolling radius")
sigma_x = Term("sigma_x", "m", "longitudinal relaxation length")
sigma_y = Term("sigma_y", "m", "lateral relaxation length")

FORCES = (Fx, Fy, Mx, My, Mz)
OUTPUTS = (*FORCES, Fx0, Fy0, Mz0)
RADII = ("Rl", "Re")
"""The loaded radius and the effective rolling radius, in a model that has them."""
