"""The Magic Formula itself, and the factors of each pure-slip curve."""

from dataclasses import dataclass
from functools import lru_cache

from sympy import Expr, Min, atan, pi, sin

from mfref.models import common
from mfref.models.common import Condition
from mfref.symbolic import Equation, Model, Term, if_zero, nonzero, sgn

CURVATURES = ("Ex", "Ey", "Ez", "Et", "Exa", "Eyk")


def angle(B: Expr, C: Expr, E: Expr, x: Expr) -> Expr:
    """The argument of the formula's sine or cosine."""
    return C * atan(B * x - E * (B * x - atan(B * x)))


def magic(B: Expr, C: Expr, D: Expr, E: Expr, x: Expr) -> Expr:
    return D * sin(angle(B, C, E, x))


def far_angle(C: Expr, E: Expr) -> Expr:
    """The limit of `angle` as B x grows without bound."""
    return C * if_zero(1 - E, atan(pi / 2), sgn(1 - E) * pi / 2)


def is_shift(term: Term) -> bool:
    """Whether it is one of the book's horizontal or vertical shifts."""
    return term.name.startswith(("SH", "SV"))


def capped(model: Model) -> list[Term]:
    """The curvature factors that the model holds at 1."""
    return [term for term, equation in model.equations.items() if term.name in CURVATURES and equation.expr.func is Min]


@lru_cache(maxsize=32)
def uncapped(model: Model, names: tuple[str, ...] = CURVATURES) -> Model:
    """The model without those caps, which would hide how far past 1 a factor is."""
    laws = {term: next(part for part in model[term].args if part != 1) for term in capped(model) if term.name in names}
    return model.with_equations(Equation(term, law, "", generated=True) for term, law in laws.items())


@dataclass(frozen=True)
class Curve:
    """output = magic(B, C, D, E, x) + SV, with x = slip + SH and slope K = B C D at x = 0."""

    output: Term
    combined: Term
    """The same force or moment in combined slip."""
    slip: Condition
    iso_sign: int
    """The sign of its slope in ISO axes."""
    x: Term
    B: Term
    C: Term
    D: Term
    E: Term
    K: Term
    SH: Term
    SV: Term

    @property
    def other_slip(self) -> Condition:
        return common.alpha if self.slip == common.kappa else common.kappa

    @property
    def formula(self) -> Expr:
        return magic(self.B, self.C, self.D, self.E, self.x) + self.SV

    def equations(self, source: str, **laws: Expr) -> tuple[Equation, ...]:
        """A classic curve, from laws for C, D, K and E, and for SH and SV if it has shifts."""
        shifts = {name: laws.get(name, 0) for name in ("SH", "SV")}
        return (
            *(Equation(getattr(self, factor), law, source) for factor, law in (laws | shifts).items()),
            Equation(self.B, self.K / (self.C * nonzero(self.D)), source),
            Equation(self.x, self.slip + self.SH, source),
            Equation(self.output, self.formula, source),
        )


def _curve(output: Term, combined: Term, slip: Condition, iso_sign: int, stiffness: str, meaning: str) -> Curve:
    axis, per_slip = combined.name[1], "" if slip.si == "1" else f"/{slip.si}"
    return Curve(
        output,
        combined,
        slip,
        iso_sign,
        x=Term(f"{slip}_{axis}", slip.si, f"shifted {slip.meaning} of {output}"),
        B=Term(f"B{axis}", "1" + per_slip, f"stiffness factor of {output}"),
        C=Term(f"C{axis}", "1", f"shape factor of {output}"),
        D=Term(f"D{axis}", output.si, f"peak value of {output}"),
        E=Term(f"E{axis}", "1", f"curvature factor of {output}"),
        K=Term(stiffness, output.si + per_slip, meaning).typeset(f"K_{{{axis}{slip.notation}}}"),
        SH=Term(f"SH{axis}", slip.si, f"horizontal shift of {output}"),
        SV=Term(f"SV{axis}", output.si, f"vertical shift of {output}"),
    )


X = _curve(common.Fx0, common.Fx, common.kappa, 1, "Kxk", "longitudinal slip stiffness")
Y = _curve(common.Fy0, common.Fy, common.alpha, -1, "Kya", "cornering stiffness")
Z = _curve(common.Mz0, common.Mz, common.alpha, 1, "Kza", "aligning stiffness")
CURVES = (X, Y, Z)
CURVE_OF = {term.name: curve for curve in CURVES for term in (curve.combined, curve.output)}
"""By the name of a force or moment, pure or combined: its curve, and so its own slip and sign."""

mux = Term("mux", "1", "longitudinal friction coefficient")
muy = Term("muy", "1", "lateral friction coefficient")
Gxa = Term("Gxa", "1", "share of Fx0 that combined slip leaves").typeset(r"G_{x\alpha}")
Gyk = Term("Gyk", "1", "share of Fy0 that combined slip leaves").typeset(r"G_{y\kappa}")


def own_slip(name: str) -> str:
    """The slip against which a term is read: kappa for what acts along the wheel, and otherwise alpha."""
    return CURVE_OF.get(name, X if name in (common.My.name, Gxa.name) else Y).slip.name
