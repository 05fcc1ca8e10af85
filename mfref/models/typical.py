"""What real tyres do, in SI and ISO axes. A fit keeps to this, and an audit says where a set does not."""

from math import asin, log, pi, radians
from typing import NamedTuple

from mfref.models.curves import CURVES, Gxa, Gyk, X, Y, Z, mux, muy

RADIUS, RADIUS_RANGE = 0.3, (0.03, 3.0)
"""A car's, and the least and greatest of any tyre."""
SLIP_LEVELS = {"alpha": tuple(map(radians, (0, 2, 4, 8, 16))), "kappa": (0.0, 0.02, 0.05, 0.1, 0.2)}
"""At which one slip is held while the other is swept."""

PEAKS = (*(curve.D.name for curve in CURVES), "Dt")
SIGNS = {**{curve.K.name: curve.iso_sign for curve in CURVES}, "Dt": 1}
WEIGHTS = (Gxa.name, Gyk.name)
SIGNED = tuple(dict.fromkeys((*PEAKS, *SIGNS, "Bt")))
"""Terms that keep one sign at every load, camber and pressure."""

FRICTIONS = {mux.name: (0.02, 5.0), muy.name: (0.02, 5.0)}
STIFFNESSES = {X.K.name: (0.5, 400.0), Y.K.name: (1.0, 200.0)}
"""Per unit load. Like `FRICTIONS`, far wider than real tyres, but narrower than a mistake in the unit."""
PER_LOAD = {X.K.name: 20.0, Y.K.name: 15.0, Z.K.name: 0.4, X.D.name: 1.1, Y.D.name: 1.0, Z.D.name: 0.015}
"""A car's stiffnesses and peaks on a dry road, per unit load."""
PER_LOAD_RANGES = {
    **STIFFNESSES,
    Z.K.name: (0.015, 10.0),
    X.D.name: FRICTIONS[mux.name],
    Y.D.name: FRICTIONS[muy.name],
    Z.D.name: (2e-4, 0.3),
}

CAMBER_THRUST = -1
"""The sign of Fy against camber: a tyre pushes towards the side to which it leans."""
SLIDING_SLIP = {X.slip.name: -1.0, Y.slip.name: pi / 4}
"""Where the sliding force is read: with the wheel locked, and at 45 deg."""
PEAK_SLIPS = {X.slip.name: (0.01, 0.5), Y.slip.name: (radians(0.5), pi / 4)}
"""Far wider than real tyres, whose peaks lie at 0.09 to 0.23 and at 5 to 21 deg."""


class Spread(NamedTuple):
    """A usual value, with standard deviations: between tyres, and over one tyre's loads, cambers and pressures."""

    centre: float
    between: float
    within: float = 1.0


# From nine published .tir files of car, van, bus and truck tyres: tests/benchmarks/fitting.py typical.
SHAPES = {
    X.C.name: Spread(1.55, 0.12),
    X.E.name: Spread(0.3, 0.4, 0.2),
    Y.C.name: Spread(1.45, 0.15),
    Y.E.name: Spread(0.0, 0.5, 0.45),
    "Ct": Spread(1.3, 0.2),
    "Et": Spread(-1.5, 1.5, 0.7),
    "Bt": Spread(9.5, 3.0, 2.0),
    "RCX1": Spread(1.05, 0.1),
    "RCY1": Spread(1.03, 0.05),
    "Exa": Spread(-0.2, 0.8, 0.2),
    "Eyk": Spread(0.0, 0.4, 0.15),
    "BREFF": Spread(7.5, 2.0),
    "DREFF": Spread(0.26, 0.1),
    "FREFF": Spread(0.04, 0.04),
}
LOGARITHMS_PER_LOAD = {
    X.D.name: Spread(log(1.05), 0.18, 0.06),
    Y.D.name: Spread(log(0.95), 0.18, 0.08),
    X.K.name: Spread(log(18), 0.6, 0.2),
    Y.K.name: Spread(log(13), 0.6, 0.3),
}


class Passage(NamedTuple):
    """Bounds on the argument of a curve's sine at one slip, which is counted in units of D/K.

    In those units the shape is the same on any surface and at any load. The peak is where the argument is pi/2.
    """

    slip: float
    least: float
    most: float = pi


WHOLE_CURVE = 10
"""Data that reaches this far, in those units, shows a curve's shape without help."""
# Those tyres peak at 1.1 to 4.3 in these units. A locked wheel is near 20, and keeps 64 to 89 % at nominal load.
PASSAGES = {
    X.output.name: (Passage(4.5, pi / 2), Passage(20, pi - asin(0.89), pi - asin(0.55))),
    Y.output.name: (Passage(4.5, pi / 2), Passage(12, 0, pi - asin(0.65))),
}
