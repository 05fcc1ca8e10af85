"""MF 5.2, which is also Adams PAC2002: what it does not share with 6.x."""

from sympy import Abs, Expr, Rational, atan, atan2, exp, log, sin, sqrt

from mfref.models.common import Fy, Fz, gamma, sigma_x, sigma_y
from mfref.models.curves import Y
from mfref.models.mf import CHRONO, MFEVAL, OURS, family, forces, moments, radii
from mfref.models.mf import keys as k
from mfref.models.mf.aligning import UPRIGHT, Fy_trail
from mfref.models.mf.recipes import RECIPES
from mfref.models.mf.state import R0, Fz0, Fz0_scaled, dfz, dpi, gamma_star, lmuy_shift, zeta
from mfref.models.version import Variant
from mfref.symbolic import Again, Coefficient, Edit, Equation, Hook, as_written, if_zero

SOURCE = f"MF 5.2, as in {MFEVAL}"

# Here the load stands before the bracket, so the exponent is one less than in 6.x.
QSY7 = Coefficient("QSY7", "1", "My, exponent of load beyond the first", 0, bounds=k.QSY7.bounds).typeset(
    k.QSY7.notation
)

Kya_upright = Hook("Kya_upright", "N/rad", "Kya without camber or spin").typeset(r"K_{y\alpha,\gamma=\varphi=0}")
qa1 = Hook("qa1", "1", "patch length, by root of load").typeset("q'_{a1}")
qa2 = Hook("qa2", "1", "patch length, by load").typeset("q'_{a2}")

# Most programs do not read these from an MF 5.2 file, so a fit leaves them alone.
_SINCE_MF61 = """PPX1 PPX2 PPX3 PPX4 RBX3 PEY5 PKY4 PKY5 PPY1 PPY2 PPY3 PPY4 PPY5 RBY4 QDZ10 QDZ11 PPZ1 PPZ2 PPMX1
    QSX4 QSX5 QSX6 QSX7 QSX8 QSX9 QSX10 QSX11 QSX12 QSX13 QSX14 QSY5 QSY6 QSY7 QSY8"""
_NOT_LISTED = f"{_SINCE_MF61} LKYC LKZC LMP PFZ1 Q_V1 Q_V2 Q_FZ2 Q_FCX Q_FCY"
_ONLY_IN_MF52 = {"Fx": " LGAX LSGKP", "Fy": " LGAY LSGAL", "Mz": " LGAZ"}


def _unless_given(key: Expr, estimate: Expr) -> Expr:
    return if_zero(k.Q_A1**2 + k.Q_A2**2, estimate, key)


with as_written():
    EQUATIONS = (
        Equation(
            Y.SH,
            (k.PHY1 + k.PHY2 * dfz) * k.LHY + k.PHY3 * gamma_star * k.LKYC * k.LKYG * zeta[0] + zeta[4] - 1,
            f"{SOURCE}, with LKYG as in {CHRONO}",
        ),
        Edit(forces.SVyg, {k.LKYC: k.LKYC * k.LKYG}, CHRONO).applied_to(forces.EQUATION_OF[forces.SVyg]),
        Equation(
            forces.Kyg0,
            (k.PHY3 * Kya_upright + Fz * (k.PVY3 + k.PVY4 * dfz) * lmuy_shift) * k.LKYC * k.LKYG,
            f"{SOURCE}, mended",
        ),
        Again(Kya_upright, Y.K, OURS, at=UPRIGHT, suffix="_g0", subscript=r"\gamma=\varphi=0"),
        Equation(Fy_trail, Fy - forces.SVyk, SOURCE),
        Equation(
            moments.My_rolling,
            -R0
            * Fz
            * k.LMY
            * (moments.resistance + (k.QSY5 + k.QSY6 * Fz / Fz0) * gamma**2)
            * (Fz / Fz0) ** QSY7
            * (1 + dpi) ** k.QSY8,
            f"{SOURCE}, with QSY5 to QSY8 as in {CHRONO}",
        ),
        Equation(qa1, k.Q_A1, SOURCE),
        Equation(qa2, k.Q_A2, SOURCE),
        Equation(radii.patch_length, 2 * R0 * (qa2 * radii.Fz_patch / Fz0 + qa1 * sqrt(radii.Fz_patch / Fz0)), SOURCE),
        Equation(radii.patch_width, k.WIDTH, SOURCE),
        Equation(sigma_x, (k.PTX1 + k.PTX2 * dfz) * exp(-k.PTX3 * dfz) * k.LSGKP * R0 * Fz / Fz0, SOURCE),
        Equation(
            sigma_y,
            k.PTY1 * sin(2 * atan2(Fz, k.PTY2 * Fz0_scaled)) * (1 - k.PKY3 * Abs(gamma)) * R0 * k.LFZO * k.LSGAL,
            SOURCE,
        ),
    )

    _STIFFNESS = log(R0 * k.VERTICAL_STIFFNESS / Fz0) / log(10)
    _PATCH_FIT = sum(Rational(c) * _STIFFNESS**n for n, c in enumerate(("0.6279", "-0.6283", "0.2509", "-0.0388")))

    _OF_MFEVAL = (
        Variant("no-adams-keys", "LKYG and QSY5 to QSY8 are ignored", ignores=(k.LKYG, k.QSY5, k.QSY6, QSY7, k.QSY8)),
        Variant(
            "no-spin-shift",
            "turn slip does not reach SHy, so spin gives almost no side force",
            (Edit(Y.SH, {zeta[0]: 1, zeta[4]: 1}, MFEVAL),),
        ),
        Variant(
            "misscaled-camber-stiffness",
            "Kyg0 has LKYC for LKY, and no LMUY",
            (
                Edit(
                    forces.Kyg0,
                    {
                        Kya_upright: k.PKY1 * Fz0_scaled * sin(k.PKY4 * atan(Fz / (k.PKY2 * Fz0_scaled))) * k.LKYC,
                        lmuy_shift: 1,
                    },
                    MFEVAL,
                ),
            ),
        ),
        Variant(
            "estimated-patch",
            "without Q_A1 and Q_A2 the contact patch comes from a fit to other tyres",
            (
                Equation(qa1, _unless_given(k.Q_A1, _PATCH_FIT), MFEVAL),
                Equation(qa2, _unless_given(k.Q_A2, Rational("1.693") * qa1**2), MFEVAL),
            ),
        ),
    )

MF52 = family.version(
    "mf52",
    "MF 5.2",
    EQUATIONS,
    formats=("PAC2002", "PAC02", "MF_05", "MF_50", "MF_51", "MF_52", "MF-TYRE 5.2"),
    fittyps=(6, 5, 21, 52),
    foreign=[*_SINCE_MF61.split(), "LKYC", "LKZC"],
    recipes={
        force: recipe._replace(neutral=recipe.neutral + _ONLY_IN_MF52.get(force, "")).without(_NOT_LISTED.split())
        for force, recipe in RECIPES.items()
    },
    unfitted_inputs=("p", "phit"),
    of_mfeval=_OF_MFEVAL,
)
