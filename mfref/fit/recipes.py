"""What the fit knows of each model besides its equations: which coefficients to fit, their bounds, where to start.

Coefficients are listed by priority. Where the data cannot tell two apart, the earlier is fitted. Numbers are in SI.
"""

from collections.abc import Callable, Mapping, Sequence
from math import copysign, inf
from typing import NamedTuple

from mfref.models.version import Version

Values = dict[str, float]


class Look(NamedTuple):
    """What a start is made from. `peak` and `slope` are per unit load, and `slope` is in the set's own axes."""

    peak: float
    slope: float
    load: float
    known: Mapping[str, float]


class Recipe(NamedTuple):
    pure: str
    starts: Callable[[Look], list[Values]]
    combined: str = ""
    combined_starts: tuple[Values, ...] = ({},)


NATIVE_AXES = {"basic": "adapted-sae", "bakker1987": "adapted-sae", "pac89": "adapted-sae", "pac94": "sae"}
NO_COUPLING = {"RBX1": 0.0, "RCX1": 1.0, "RBY1": 0.0, "RCY1": 1.0}
# At their neutral value of 0 these would switch off, or distort, what other coefficients do.
TYPICAL = frozenset(["RBX2", "RBY2", "RVY4", "RVY5", "RVY6", "QBZ9", "QSX5", "QSX6", "QSX8", "QSX9", "QSX11"])

# Other programs do not read these from an MF 5.2 file.
_SINCE_MF61 = """PPX1 PPX2 PPX3 PPX4 RBX3 PEY5 PKY4 PKY5 PPY1 PPY2 PPY3 PPY4 PPY5 RBY4 QDZ10 QDZ11 PPZ1 PPZ2 PPMX1
    QSX4 QSX5 QSX6 QSX7 QSX8 QSX9 QSX10 QSX11 QSX12 QSX13 QSX14 QSY5 QSY6 QSY7 QSY8"""

# Pairs of shape factor C and curvature E. The two trade against each other, and the best pair may lie on either side.
_FORCE_SHAPES = ((1.5, 0.3), (1.25, -1.0), (1.8, 0.8))
_FX_SHAPES = (*_FORCE_SHAPES, (2.3, 0.95))
_MOMENT_SHAPES = ((2.4, -1.0), (2.2, -4.0), (2.8, 0.3))


def _with_decays(shapes: Sequence[tuple[float, float]]) -> list[tuple[float, float, float]]:
    """Where stiffness is a line in load times an exponential, there is a minimum on each side of no decay."""
    return [(*shapes[0], -0.3), *((*shape, 0.3) for shape in shapes)]


def _constant_factors(axis: str, peak: str) -> Recipe:
    def starts(look: Look) -> list[Values]:
        return [
            {peak: look.peak, f"B{axis}0": look.slope / (C * look.peak), f"C{axis}0": C, f"E{axis}0": E}
            for C, E in _FORCE_SHAPES
        ]

    return Recipe(f"{peak} B{axis}0 C{axis}0 E{axis}0", starts)


def _decaying(letter: str, curvature: int, others: str) -> Recipe:
    """Fx or Mz of a classic form. `curvature` is the number of the constant part of E."""
    numbers = (2, 4, 0, curvature, 1, 3, curvature - 1, 5, curvature - 2, *others.split())

    def starts(look: Look) -> list[Values]:
        return [
            {
                f"{letter}0": C,
                f"{letter}2": copysign(look.peak, look.slope),
                f"{letter}3": look.slope * decay / look.load,
                f"{letter}4": look.slope,
                f"{letter}5": decay / look.load,
                f"{letter}{curvature}": E,
            }
            for C, E, decay in _with_decays(_MOMENT_SHAPES if letter == "c" else _FX_SHAPES)
        ]

    return Recipe(" ".join(f"{letter}{number}" for number in numbers), starts)


# With the greatest stiffness at twice the usual load, the stiffness at that load is 0.8 of it.
def _lateral_1987(look: Look) -> list[Values]:
    stiffness = {"a3": look.slope * look.load / 0.8, "a4": 2.0, "a5": 0.5 / look.load}
    return [{"a0": C, "a2": look.peak, "a8": E, **stiffness} for C, E in _FORCE_SHAPES]


def _lateral_1989(look: Look) -> list[Values]:
    stiffness = {"a3": look.slope * look.load / 0.8, "a4": 2 * look.load}
    return [{"a0": C, "a2": look.peak, "a7": E, **stiffness} for C, E in _FORCE_SHAPES]


def _lateral(look: Look) -> list[Values]:
    stiffness = {"PKY1": look.slope * look.load / look.known["FNOMIN"] / 0.8, "PKY2": 2.0}
    return [{"PCY1": C, "PDY1": look.peak, "PEY1": E, **stiffness} for C, E in _FORCE_SHAPES]


def _longitudinal(look: Look) -> list[Values]:
    return [
        {"PCX1": C, "PDX1": look.peak, "PEX1": E, "PKX1": look.slope, "PKX2": look.slope * decay, "PKX3": -decay}
        for C, E, decay in _with_decays(_FORCE_SHAPES)
    ]


def _aligning(look: Look) -> list[Values]:
    shapes = ((10.0, 1.2, -1.0, 10.0), (5.0, 1.5, -3.0, 2.0), (20.0, 1.1, 0.3, 30.0))
    return [{"QDZ1": 0.1, "QBZ1": B, "QCZ1": C, "QEZ1": E, "QBZ9": Br} for B, C, E, Br in shapes]


_MF = {
    "Fx": Recipe(
        "PDX1 PKX1 PCX1 PEX1 PHX1 PVX1 PDX2 PKX2 PEX2 PHX2 PVX2 PEX4 PDX3 PPX1 PPX3 PKX3 PEX3 PPX2 PPX4",
        _longitudinal,
        "RBX1 RBX2 RCX1 RHX1 REX1 REX2 RBX3",
        ({"RBX1": 12.0, "RBX2": 10.0, "RCX1": 1.0}, {"RBX1": 5.0, "RBX2": 5.0, "RCX1": 1.0}),
    ),
    "Fy": Recipe(
        "PDY1 PKY1 PCY1 PEY1 PHY1 PVY1 PDY2 PKY2 PEY2 PHY2 PVY2 PEY3 PKY6 PHY3 PVY3 PDY3 PKY3 PKY7 PVY4 PEY4 "
        "PPY1 PPY3 PPY2 PPY5 PPY4 PKY4 PKY5 PEY5",
        _lateral,
        "RBY1 RBY2 RCY1 RHY1 RBY3 REY1 RVY1 RHY2 REY2 RVY2 RVY3 RBY4 RVY4 RVY6 RVY5",
        tuple({"RBY1": B, "RBY2": B, "RCY1": 1.0, "RVY4": B, "RVY5": 1.9, "RVY6": 10.0} for B in (10.0, 3.0)),
    ),
    "Mz": Recipe(
        "QDZ1 QBZ1 QCZ1 QEZ1 QDZ6 QHZ1 QDZ2 QBZ2 QEZ2 QDZ7 QHZ2 QDZ8 QHZ3 QBZ9 QEZ4 QDZ9 QHZ4 QDZ3 QBZ5 QEZ5 "
        "PPZ1 PPZ2 QBZ3 QEZ3 QDZ4 QBZ4 QBZ6 QDZ10 QDZ11 QBZ10",
        _aligning,
        "SSZ1 SSZ2 SSZ3 SSZ4",
    ),
    "Mx": Recipe(
        "QSX1 QSX3 QSX2 PPMX1 QSX13 QSX10 QSX4 QSX7 QSX14 QSX12 QSX11 QSX6 QSX5 QSX9",
        # QSX8 only repeats the scales of QSX4 and QSX9, so it keeps its start.
        lambda _: [{"QSX1": 0.0, "QSX5": 1.0, "QSX6": 1.0, "QSX8": 1.0, "QSX9": 0.5, "QSX11": 3.0}],
    ),
    "My": Recipe("QSY1 QSY2 QSY7 QSY3 QSY8 QSY5 QSY4 QSY6", lambda _: [{"QSY1": 0.01}]),
}
_RECIPES = {
    "basic": {"Fx": _constant_factors("x", "Dx0"), "Fy": _constant_factors("y", "Dy0")},
    "road": {"Fx": _constant_factors("x", "mux0")},
    "bakker1987": {
        "Fx": _decaying("b", 8, ""),
        "Fy": Recipe("a2 a3 a0 a8 a1 a5 a7 a4 a6 a9 a11 a12 a10 a13", _lateral_1987),
        "Mz": _decaying("c", 8, "9 11 12 10 13"),
    },
    "pac89": {
        "Fx": _decaying("b", 8, "10 9"),
        "Fy": Recipe("a2 a3 a0 a7 a1 a4 a6 a10 a12 a9 a13 a8 a11 a5", _lateral_1989),
        "Mz": _decaying("c", 9, "13 16 12 17 11 15 6 14 10"),
    },
    "pac94": {
        "Fx": _decaying("b", 8, "10 11 9 12 13"),
        "Fy": Recipe("a2 a3 a0 a7 a1 a4 a6 a9 a11 a8 a12 a17 a10 a14 a5 a15 a13 a16", _lateral_1989),
        "Mz": _decaying("c", 9, "12 14 11 15 20 13 17 6 18 16 10 19"),
    },
}

# Wide on purpose: they keep each coefficient in its role. What must hold over the whole range is in `constraints`.
_BOUNDS = {
    "Cx0 b0 PCX1": (1.0, 2.5),
    "Cy0 a0 PCY1": (1.0, 2.0),
    "c0": (1.0, 4.0),
    "QCZ1": (1.0, 3.0),
    "Ex0 Ey0": (-20.0, 1.0),
    "Bx0 By0 Dx0 Dy0 mux0 PDX1 PDY1 PKX1 QDZ1": (0.0, inf),
    "PKY2": (0.2, 20.0),
    "PKY4": (1.0, 2.5),
    "PKX3": (-3.0, 3.0),
    "PEX4 PEY3 QEZ4": (-5.0, 5.0),
    "PEY4 QEZ5": (-100.0, 100.0),
    "PEY5": (-500.0, 500.0),
    "RBX1 RBX2 RBY1 RBY2 RVY4 RVY6 QBZ1 QBZ9": (0.0, 100.0),
    "QBZ10": (-5.0, 5.0),
    "RCX1 RCY1": (0.5, 2.0),
    "RVY5": (0.5, 4.0),
    "RHX1 RHY1 RBY3": (-0.2, 0.2),
    "PPY5 PPZ2 PPMX1": (-10.0, 10.0),
    "QSX4 QSX7": (-20.0, 20.0),
    "QSX5": (0.0, 3.0),
    "QSX6 QSX9 QSX11": (0.1, 10.0),
    "QSY7 QSY8": (-3.0, 3.0),
}


def recipes_of(version: Version) -> Mapping[str, Recipe]:
    """By force or moment, in the order in which they are fitted."""
    return _RECIPES.get(version.name, _MF)


def left_alone(version: Version) -> list[str]:
    """Coefficients that the equations have, but that this version's files do not."""
    return _SINCE_MF61.split() if version.name == "mf52" else []


def inputs_of(version: Version) -> list[str]:
    """The inputs that a fitted set feels."""
    return [name for name in version.inputs if name != "phit" and (name, version.name) != ("p", "mf52")]


def bounds_of(version: Version, name: str) -> tuple[float, float]:
    if (version.name, name) == ("bakker1987", "a4"):
        return 0.5, 4.0
    return next((ends for names, ends in _BOUNDS.items() if name in names.split()), (-inf, inf))
