"""Puts a version together from the shared equations and its own."""

from collections.abc import Iterable
from dataclasses import replace

from mfref.models.common import INPUTS
from mfref.models.mf import aligning, book, forces, mfeval, moments, radii, state, switches, turn_slip
from mfref.models.mf import keys as k
from mfref.models.version import Version
from mfref.symbolic import Equation

Equations = Iterable[Equation]
SHARED = (*state.EQUATIONS, *forces.EQUATIONS, *aligning.EQUATIONS, *moments.EQUATIONS, *radii.EQUATIONS)


def version(
    name: str, title: str, own: Equations, *, in_mfeval: Equations, in_mfeval_spin: Equations, in_book: Equations
) -> Version:
    """`in_mfeval_spin` holds where both `mfeval` and `turn-slip` are chosen."""
    as_mfeval = replace(
        mfeval.VARIANT,
        equations=(*mfeval.VARIANT.equations, *in_mfeval),
        together={"turn-slip": (*mfeval.VARIANT.together["turn-slip"], *in_mfeval_spin)},
    )
    as_book = replace(book.VARIANT, equations=(*book.VARIANT.equations, *in_book))
    return Version(
        name,
        title,
        (*SHARED, *own),
        (switches.STAR, turn_slip.TURN_SLIP, as_mfeval, switches.LIMITS, as_book, *switches.MODES),
        default_variants=("cosine",),
        angles=False,
        inputs=tuple(INPUTS),
        unused=(k.INFLPRES, k.WIDTH, k.ASPECT_RATIO),
        spellings=k.ADAMS_SPELLINGS,
        default_inputs={"Vx": (k.LONGVL,), "p": (k.INFLPRES, k.NOMPRES)},
        # Forces feel the size of the speed only through eps_V, so any speed well above that will do.
        stand_ins={"Vx": {state.Vcx: 1e3}, "p": {state.dpi: 0.0}},
        range_keys={
            "Fz": (k.FZMIN, k.FZMAX),
            "kappa": (k.KPUMIN, k.KPUMAX),
            "alpha": (k.ALPMIN, k.ALPMAX),
            "gamma": (k.CAMMIN, k.CAMMAX),
            "p": (k.PRESMIN, k.PRESMAX),
        },
    )
