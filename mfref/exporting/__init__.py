"""A tyre as stand-alone source code, generated from its model's named equations."""

from collections.abc import Sequence

from mfref.errors import UsageError, quoted, suggestion
from mfref.exporting.c import C
from mfref.exporting.language import Language
from mfref.exporting.matlab import Matlab
from mfref.exporting.python import Numpy, Python
from mfref.exporting.routine import routine
from mfref.tyre import TyreLike, load_si

TARGETS: dict[str, type[Language]] = {"c": C, "matlab": Matlab, "python": Python, "numpy": Numpy}
DEFAULT_NAME = "tyre"


def export(
    tyre: TyreLike,
    to: str,
    *,
    outputs: Sequence[str] | None = None,
    inputs: Sequence[str] | None = None,
    jacobian: bool | Sequence[str] = False,
    name: str = DEFAULT_NAME,
) -> str:
    """The source of a function that computes the tyre's outputs in SI units and needs nothing of mfref.

    to: "c" (C99), "matlab", "python" (only `math`) or "numpy".
    outputs: any terms; by default the forces and moments.
    inputs: the arguments, in order; the others are fixed at their defaults. By default all that the outputs use.
    jacobian: True for the derivatives by every argument, or the inputs and coefficients to differentiate by.
    """
    language = language_named(to)
    if not language.can_name_a_function(name):
        raise UsageError(
            f"{quoted(name)} cannot name a function in {language.title}. "
            "Use a letter, then letters, digits and _, and no word that the language keeps for itself."
        )
    return language(routine(load_si(tyre), outputs, inputs, jacobian), name).source()


def language_named(target: str) -> type[Language]:
    if str(target) not in TARGETS:
        raise UsageError(f"There is no export to {quoted(target)}. {suggestion(str(target), TARGETS)}")
    return TARGETS[target]
