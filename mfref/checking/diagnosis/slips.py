"""The slips of unit and sign that people make with each input and output."""

import math
from typing import NamedTuple

import numpy as np

from mfref.checking.diagnosis.case import Case
from mfref.units.text import si_factor, si_unit


class Slip(NamedTuple):
    """The candidate behaves as if the value were multiplied by `factor`. 0 stands for its default."""

    factor: float = 1.0
    why: str = ""
    cost: float = 0.0


def _mixed(*pairs: tuple[str, str], cost: float = 1.0) -> list[Slip]:
    both = [ordered for pair in pairs for ordered in (pair, pair[::-1])]
    return [
        Slip(
            si_factor(wanted, si_unit(wanted)) / si_factor(given, si_unit(given)),
            f"a number in {given} is taken as {wanted}",
            cost,
        )
        for given, wanted in both
    ]


_ANGLES = [
    Slip(math.pi / 180, "radians are reaching coefficients that are per degree, or are converted twice", 1),
    Slip(180 / math.pi, "degrees are reaching coefficients that are per radian, or are converted twice", 1),
    Slip(2 / math.pi, "the angle over 90 degrees is used as radians", 2),
]
_FORCES = [*_mixed(("N", "kN")), *_mixed(("N", "lbf"), ("N", "kgf"), cost=2)]
INPUT_SLIPS = {
    "Fz": ("load-unit", [*_FORCES, *(Slip(0.981**way, "gravity is taken as 10 m/s^2", 2.5) for way in (1, -1))]),
    "kappa": (
        "slip-unit",
        [
            Slip(0.01, "a ratio is reaching coefficients that are per per cent", 1),
            Slip(100, "per cent is reaching coefficients that are per unit slip", 1),
        ],
    ),
    "alpha": ("angle-unit", _ANGLES),
    "gamma": ("angle-unit", _ANGLES[:2]),
    "mu": ("slip-unit", _mixed(("1", "%"), cost=2)),
    "Vx": ("speed-unit", _mixed(("m/s", "km/h"), ("m/s", "mi/h"))),
    "p": (
        "pressure-unit",
        _mixed(("Pa", "kPa"), ("Pa", "bar"), ("kPa", "bar"), ("Pa", "psi"), ("kPa", "psi"), ("bar", "psi")),
    ),
    "phit": ("slip-unit", _mixed(("1/m", "1/mm"))),
}
_OUTPUT_UNITS = {
    "N": [("N", "kN"), ("N", "daN"), ("N", "lbf"), ("N", "kgf")],
    "N*m": [("N*m", "kN*m"), ("N*m", "lbf*ft"), ("N*m", "lbf*in")],
    "m": [("m", "mm"), ("m", "in")],
    "N/rad": [("N/rad", "N/deg"), ("N/rad", "kN/rad")],
}


def _with_signs(slips: list[Slip], cost: float) -> list[Slip]:
    return [*slips, *(Slip(-slip.factor, slip.why, slip.cost + cost) for slip in slips)]


def input_choices(case: Case, name: str) -> list[Slip]:
    if not np.any(case.inputs[name]):
        return [Slip()]
    slips = [Slip(), *INPUT_SLIPS[name][1]]
    signed = (
        slips if name in ("mu", "p", "Vx") else [*slips, Slip(-1, "", 1.3)] if name == "Fz" else _with_signs(slips, 1.2)
    )
    return [*signed, *([Slip(0.0, "", 1.5)] if name in case.tyre.defaults else [])]


def output_choices(si: str) -> list[Slip]:
    mixed = _mixed(*_OUTPUT_UNITS.get(si, ()), cost=1.6)
    return _with_signs([Slip(), *(slip._replace(factor=1 / slip.factor) for slip in mixed)], 0.9)
