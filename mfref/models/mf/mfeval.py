"""The `mfeval` variant: MFeval 4.3.1 as it is, faults included, but for its radius iteration and complex numbers."""

from sympy import Abs, Rational, cos, oo, pi, sin

from mfref.models.common import kappa
from mfref.models.mf import keys as k
from mfref.models.mf import state as s
from mfref.models.mf.aligning import cos_Dr
from mfref.models.mf.moments import lock, rolling
from mfref.models.mf.sources import MFEVAL
from mfref.models.mf.turn_slip import Kzgr0, eps_M
from mfref.models.version import Variant
from mfref.symbolic import Equation, Hook, cap, if_negative, nonzero

# A passenger-car tyre, not a neutral one. Every other key is 0, or 1 if it is a scaling factor.
# fmt: off
DEFAULTS = {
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

unit_speed = Hook("unit_speed", "m/s", "1 m/s: MFeval adds a speed to a slip")
_LOCK_ENDS = -k.VXLOW / unit_speed - k.VXLOW / nonzero(Abs(s.Vcx))
_MISCOPIED = k.QDZ8 * k.QDZ9 * s.dfz + k.QDZ10 + k.QDZ11 * s.dfz * Abs(s.gamma_z)

VARIANT = Variant(
    "mfeval",
    "MFeval 4.3.1 as it is, with its faults and its defaults for missing keys",
    (
        Equation(s.Emax, oo, MFEVAL),
        *(Equation(scaling, 1, MFEVAL) for scaling in (s.lgax, s.lgay, s.lgaz)),
        Equation(cos_Dr, cos(s.alpha_star), MFEVAL),
        Equation(unit_speed, 1, MFEVAL),
        Equation(lock, if_negative(kappa - _LOCK_ENDS, -1, sin(pi / 2 * cap(rolling, 1))), MFEVAL),
    ),
    group="profile",
    together={
        "turn-slip": (
            Equation(Kzgr0, s.Fz_moment * s.R0 * _MISCOPIED * k.LKZC, MFEVAL),
            Equation(eps_M, Rational(1, 10**30), f"{MFEVAL} has no guard, and gives NaN at phit = 0"),
        )
    },
    defaults=DEFAULTS,
)
