"""What the 1987, '89 and '94 forms share. Their coefficients are a for Fy, b for Fx and c for Mz.

The sources have no road grip. Here `mu` scales D and the vertical shift, and keeps K.
"""

from dataclasses import replace
from math import copysign

from sympy import Expr

from mfref.models import combined
from mfref.models.common import Fz
from mfref.models.recipe import FORCE_SHAPES, FirstLook, Recipe, Values, with_decays
from mfref.models.version import TirFormat, Version, with_symmetric
from mfref.symbolic import if_zero

COMBINED = (*combined.WEIGHTED, combined.SAME_TRAIL)

_SHAPES = {"b": (*FORCE_SHAPES, (2.3, 0.95)), "c": ((2.4, -1.0), (2.2, -4.0), (2.8, 0.3))}
_SECTIONS = {"a": "LATERAL_COEFFICIENTS", "b": "LONGITUDINAL_COEFFICIENTS", "c": "ALIGNING_COEFFICIENTS"}


def in_contact(shift: Expr) -> Expr:
    """A vertical shift with a constant part would push a wheel that is off the ground."""
    return if_zero(Fz, 0, shift)


def decaying_recipe(names: str) -> Recipe:
    """For Fx or Mz, whose stiffness decays with load. The fourth name is the constant part of E."""
    letter, curvature = names[0], names.split()[3]

    def starts(look: FirstLook) -> list[Values]:
        return [
            {
                f"{letter}0": C,
                f"{letter}2": copysign(look.peak, look.slope),
                f"{letter}3": look.slope * decay / look.load,
                f"{letter}4": look.slope,
                f"{letter}5": decay / look.load,
                curvature: E,
            }
            for C, E, decay in with_decays(_SHAPES[letter])
        ]

    return Recipe(names, starts)


def as_adams_format(version: Version) -> Version:
    """The version with its .tir format, and the variant that TYRESIDE = 'SYMMETRIC' asks for."""
    # USE_MODE 1 and 2 are uncombined, and 3 and 4 combined. The even ones also smooth the start of a simulation.
    tir = TirFormat(
        formats=(version.name.upper(),),
        fittyps=(),
        use_modes={4: ("ellipse",), 3: ("ellipse",), 2: ("uncoupled",), 1: ("uncoupled",)},
        sections={key: _SECTIONS.get(key[0], "SCALING_COEFFICIENTS") for key in version.coefficients},
        follows_units=False,
    )
    return with_symmetric(replace(version, tir=tir))
