"""What real tyres do, in SI and ISO axes. A fit keeps to this, and an audit says where a set does not."""

from math import radians

from mfref.models.curves import CURVES, Gxa, Gyk, X, Y, Z, mux, muy

RADIUS, RADII = 0.3, (0.03, 3.0)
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
