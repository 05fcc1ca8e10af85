"""Axis systems and mirroring, as the symbols that each counts the other way from ISO."""

from mfref.errors import UsageError
from mfref.symbolic import Model
from mfref.words import quoted, suggestion

# Turning the axes over about x reverses every y and z component.
_TURNED = frozenset({"Fy", "My", "Mz", "phit", "Vy"})
AXES = {"iso": frozenset[str](), "adapted-sae": _TURNED, "sae": _TURNED | {"alpha", "Fz"}}
MIRROR = frozenset({"alpha", "gamma", "phit", "Fy", "Mx", "Mz", "Vy"})
SIDES = ("left", "right")

# Each of these is a force or moment, one per input, or a term of transient slip.
# Other terms keep the signs of the set's own axes.
_FOLLOWS = {
    "Fy0": ("Fy",),
    "Mz0": ("Mz",),
    "Mzr": ("Mz",),
    "Mzr0": ("Mz",),
    "Kya": ("Fy", "alpha"),
    "Kza": ("Mz", "alpha"),
    "Kyg0": ("Fy", "gamma"),
    "Fy_linear": ("Fy",),
    **dict.fromkeys(("v", "dv_dt", "dv_free", "Vsy"), ("Vy",)),
    **dict.fromkeys(("alpha_prime", "tan_alpha_prime"), ("alpha",)),
}


def reversed_in(axes: str) -> frozenset[str]:
    """The inputs and outputs that these axes count the other way from ISO."""
    if axes not in AXES:
        raise UsageError(f"There are no axes {quoted(axes)}. {suggestion(axes, AXES)}")
    return AXES[axes]


def reversed_in_equations(axes: str) -> frozenset[str]:
    """The same for the equations of a set in these axes. Their load is positive, and Vy has the sign of alpha."""
    stated = reversed_in(axes) - {"Fz", "Vy"}
    return stated | {"Vy"} if "alpha" in stated else stated


def sign(name: str, flipped: frozenset[str]) -> int:
    """-1 if the input or term changes sign along with those in `flipped`, otherwise 1."""
    return -1 if len(flipped.intersection(_FOLLOWS.get(name, (name,)))) == 1 else 1


def turned(model: Model, flipped: frozenset[str]) -> Model:
    return model.negated([symbol for name, symbol in model.symbols.items() if sign(name, flipped) < 0])
