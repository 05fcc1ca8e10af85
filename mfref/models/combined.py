"""Combined slip from two pure-slip curves. Each method is written once, for every version that has it."""

from sympy import Abs, Expr, Rational, sin, sqrt, tan

from mfref.models.common import Fx, Fx0, Fy, Fy0, Mz, Mz0, alpha, kappa
from mfref.models.curves import Curve, Gxa, Gyk, X, Y, magic
from mfref.models.version import COMBINED_SLIP, Variant
from mfref.symbolic import Equation, Guard, Hook, Term, as_written, floor, if_negative, nonzero

TUTORIAL = "CSDN tutorial on plotting tyre characteristics"
ADAMS = "Adams friction ellipse, as Project Chrono implements it"
OURS = "mfref"

delta = Guard("delta", "1", "a slip too small to matter, which makes the origin of combined slip pure slip")
sigma = Term("sigma", "1", "resultant slip")
kappa_c = Hook("kappa_c", "1", "slip ratio from where Fx0 is zero")
alpha_c = Hook("alpha_c", "rad", "slip angle from where Fy0 is zero")
secant_x = Term("secant_x", "N", "Fx0 per unit slip").typeset("k_{x}")
secant_y = Term("secant_y", "N", "Fy0 per unit slip").typeset("k_{y}")
radian = Hook("radian", "rad", "one radian, which turns a slope per angle into one per sine")
nx = Term("nx", "1", "normalised longitudinal slip, Kxk kappa_x / Dx")
ny = Term("ny", "1", "normalised lateral slip, Kya alpha_y / Dy")
n = Term("n", "1", "resultant normalised slip")

# Small enough to vanish beside any slip, while 1/delta**2 in a derivative still fits single precision.
_DELTA = Equation(delta, Rational(1, 10**15), OURS)


def _per_slip(curve: Curve, slip: Expr, limit: Expr) -> Expr:
    # Not only at 0: the derivative divides by the slip's square, which underflows.
    return if_negative(Abs(slip) - delta, limit, magic(curve.B, curve.C, curve.D, curve.E, curve.x) / nonzero(slip))


def _secant(curve: Curve, slip: Expr) -> Expr:
    """Force over peak, per unit of normalised slip."""
    return magic(1 / curve.C, curve.C, 1, curve.E, slip) / slip


with as_written():
    WEIGHTED = (Equation(Fx, Gxa * Fx0, OURS), Equation(Fy, Gyk * Fy0, OURS))
    SAME_TRAIL = Equation(Mz, Gyk * Mz0, "the pneumatic trail of pure slip is kept")

    UNCOUPLED = Variant(
        "uncoupled",
        "each force ignores the other slip",
        (Equation(Gxa, 1, OURS), Equation(Gyk, 1, OURS)),
        COMBINED_SLIP,
    )

    # The tutorial divides both slips by 1 + |kappa|, which cancels in the weights.
    SLIP_WEIGHTED = Variant(
        "slip-weighted",
        "each pure force times its slip's share of the resultant slip, which loses stiffness even at small slip "
        "and makes camber thrust jump to zero",
        (
            _DELTA,
            Equation(sigma, sqrt(kappa**2 + tan(alpha) ** 2 + delta**2), TUTORIAL),
            Equation(Gxa, floor(Abs(kappa), delta) / sigma, TUTORIAL),
            Equation(Gyk, floor(Abs(tan(alpha)), delta) / sigma, TUTORIAL),
        ),
        COMBINED_SLIP,
    )

    # The source's tan(beta) is written as two secants, which have limits where one slip is zero.
    ELLIPSE = Variant(
        "ellipse",
        "the Adams friction ellipse",
        (
            _DELTA,
            Equation(kappa_c, X.x + X.SV / nonzero(X.K), ADAMS),
            Equation(alpha_c, Y.x + Y.SV / nonzero(Y.K), ADAMS),
            Equation(secant_x, _per_slip(X, kappa_c, X.K), ADAMS),
            Equation(secant_y, _per_slip(Y, sin(alpha_c), Y.K * radian), ADAMS),
            Equation(Gxa, 1 / sqrt(1 + (secant_x * sin(alpha_c) / nonzero(Y.D)) ** 2), ADAMS),
            Equation(Gyk, 1 / sqrt(1 + (secant_y * kappa_c / nonzero(X.D)) ** 2), ADAMS),
            Equation(radian, 1, OURS),
        ),
        COMBINED_SLIP,
    )

    SIMILARITY = Variant(
        "similarity",
        "each pure curve at the resultant normalised slip, so that stiffness survives at small slip",
        (
            _DELTA,
            Equation(nx, X.B * X.C * X.x, OURS),
            Equation(ny, Y.B * Y.C * Y.x, OURS),
            Equation(n, sqrt(nx**2 + ny**2 + delta**2), OURS),
            Equation(Gxa, _secant(X, n) / _secant(X, sqrt(nx**2 + delta**2)), OURS),
            Equation(Gyk, _secant(Y, n) / _secant(Y, sqrt(ny**2 + delta**2)), OURS),
            Equation(Fx, Gxa * (Fx0 - X.SV) + X.SV, OURS),
            Equation(Fy, Gyk * (Fy0 - Y.SV) + Y.SV, OURS),
        ),
        COMBINED_SLIP,
    )

METHODS = (SLIP_WEIGHTED, ELLIPSE, SIMILARITY, UNCOUPLED)
