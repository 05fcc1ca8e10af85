"""A tyre as stand-alone source code, generated from its model's named equations."""

from collections.abc import Sequence
from typing import Literal, TypedDict, Unpack, overload

from mfref.errors import UsageError
from mfref.exporting.c import C
from mfref.exporting.fmu import FmuSource, fmu
from mfref.exporting.language import Language
from mfref.exporting.matlab import Matlab
from mfref.exporting.python import Numpy, Python
from mfref.exporting.routine import routine
from mfref.tyre import TyreLike, load_si
from mfref.words import quoted, suggestion

TARGETS: dict[str, type[Language]] = {"c": C, "matlab": Matlab, "python": Python, "numpy": Numpy}
FMU = "fmu"
DEFAULT_NAME = "tyre"


class _Options(TypedDict, total=False):
    outputs: Sequence[str] | None
    inputs: Sequence[str] | None
    jacobian: bool | Sequence[str]
    name: str


@overload
def export(tyre: TyreLike, to: Literal["fmu"], **options: Unpack[_Options]) -> bytes: ...  # type: ignore[overload-overlap]
@overload
def export(tyre: TyreLike, to: str, **options: Unpack[_Options]) -> str: ...
def export(
    tyre: TyreLike,
    to: str,
    *,
    outputs: Sequence[str] | None = None,
    inputs: Sequence[str] | None = None,
    jacobian: bool | Sequence[str] = False,
    name: str = DEFAULT_NAME,
) -> str | bytes:
    """The source of a function that computes the tyre's outputs in SI units and needs nothing of mfref.

    to: "c" (C99), "matlab", "python" (only `math`) or "numpy"; or "fmu" for the bytes of an FMI 2 unit.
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
    if to == FMU:
        if not isinstance(jacobian, bool):
            raise UsageError("An FMU has the derivatives by all of its inputs, and by nothing else.")
        return fmu(load_si(tyre), outputs, inputs, name)
    return language(routine(load_si(tyre), outputs, inputs, jacobian), name).source()


def language_named(target: str) -> type[Language]:
    languages: dict[str, type[Language]] = {**TARGETS, FMU: FmuSource}
    if str(target) not in languages:
        raise UsageError(f"There is no export to {quoted(target)}. {suggestion(str(target), languages)}")
    return languages[target]
