"""Puts a version together from the shared equations and its own."""

from collections.abc import Iterable, Mapping

from sympy import Expr

from mfref.models import combined
from mfref.models.common import INPUTS, Fx, Fx0, Fy, Fy0, Mx, My, Mz, Mz0
from mfref.models.mf import OURS, aligning, departures, forces, limits, moments, radii, state, turn_slip
from mfref.models.mf import keys as k
from mfref.models.recipe import Recipe
from mfref.models.version import COMBINED_SLIP, TirFormat, Variant, Version, with_symmetric
from mfref.symbolic import Equation, Term

_SHARED = tuple(equation for part in (state, forces, aligning, moments, radii) for equation in part.EQUATIONS)
_NO_INDUCED_FORCE = Equation(forces.SVyk, 0, OURS)


def _mode(name: str, meaning: str, outputs: Mapping[Term, Expr]) -> Variant:
    equations = (Equation(term, expr, "USE_MODE of the .tir format") for term, expr in outputs.items())
    return Variant(name, meaning, (*combined.UNCOUPLED.changes, _NO_INDUCED_FORCE, *equations), COMBINED_SLIP)


# Mz = -t Fy + Mzr, with the trail and residual torque of pure slip and the combined Fy.
_MZ_IN_THE_ELLIPSE = tuple(
    Equation(term, expr, combined.ADAMS)
    for term, expr in {
        aligning.t: aligning.t0,
        aligning.alpha_r_eq: aligning.alpha_r,
        aligning.Fy_trail: Fy,
        aligning.s: 0,
    }.items()
)

_METHODS = (
    Variant("cosine", "the Magic Formula's own weights for combined slip", group=COMBINED_SLIP),
    Variant(
        "ellipse",
        combined.ELLIPSE.meaning,
        (*combined.ELLIPSE.changes, _NO_INDUCED_FORCE, *_MZ_IN_THE_ELLIPSE),
        COMBINED_SLIP,
    ),
    _mode("uncoupled", "each force and Mz ignores the other slip", {Fx: Fx0, Fy: Fy0, Mz: Mz0}),
    _mode("longitudinal-only", "Fx and My; the rest is 0", {Fx: Fx0, Fy: 0, Mx: 0, Mz: 0}),
    _mode("lateral-only", "Fy, Mx and Mz; the rest is 0", {Fx: 0, Fy: Fy0, My: 0, Mz: Mz0}),
    _mode("load-only", "every force and moment is 0", dict.fromkeys((Fx, Fy, Mx, My, Mz), 0)),
)
_USE_MODES = {
    4: (),
    5: ("turn-slip",),
    3: ("uncoupled",),
    2: ("lateral-only",),
    1: ("longitudinal-only",),
    0: ("load-only",),
}


def version(
    name: str,
    title: str,
    own: tuple[Equation, ...],
    *,
    formats: tuple[str, ...],
    fittyps: tuple[int, ...],
    recipes: Mapping[str, Recipe],
    foreign: Iterable[str] = ("LGAX", "LGAY", "LGAZ"),
    unfitted_inputs: tuple[str, ...] = ("phit",),
    of_the_book: tuple[Variant, ...] = (),
    of_mfeval: tuple[Variant, ...] = (),
    profiles: tuple[Variant, ...] = (),
) -> Version:
    """`of_the_book` and `of_mfeval` are their departures in this version's own equations."""
    mfeval = Variant(
        "mfeval",
        "MFeval 4.3.1 as it is, with its faults and its defaults for missing keys",
        group="profile",
        parts=(*departures.OF_MFEVAL, *of_mfeval),
        defaults=departures.MFEVAL_DEFAULTS,
    )
    book = Variant(
        "book",
        "the equations of Pacejka's book, 3rd edition",
        group="profile",
        parts=(*departures.OF_THE_BOOK, *of_the_book),
    )
    return with_symmetric(
        Version(
            name,
            title,
            (*_SHARED, *own, *limits.EQUATIONS),
            (departures.STAR, turn_slip.TURN_SLIP, mfeval, limits.LIMITS, book, *profiles, *_METHODS),
            default_variants=("cosine",),
            inputs=tuple(INPUTS),
            recipes=recipes,
            unfitted_inputs=unfitted_inputs,
            safeguarded=limits.safeguarded,
            in_transient=limits.IN_TRANSIENT,
            angles=False,
            nominal_load=k.FNOMIN,
            radius=k.UNLOADED_RADIUS,
            weights=(k.RBX1, k.RCX1, k.RBY1, k.RCY1),
            weight_shifts=(k.RHX1, k.RHY1, k.RHY2, k.RVY1, k.RVY2),
            rare_factors=(k.LIP, k.LMUV, k.LKYG),
            special_values={"Fz": (k.FNOMIN, k.FNOMIN * k.LFZO), "Vx": (k.VXLOW,)},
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
            tir=TirFormat(formats, fittyps, _USE_MODES, k.SECTIONS),
            unused=(k.INFLPRES, k.WIDTH, k.ASPECT_RATIO),
            foreign=frozenset([*foreign, *(key.name for part in mfeval.parts for key in part.ignores)]),
            spellings=k.ADAMS_SPELLINGS,
            unmodelled=k.UNMODELLED,
        )
    )
