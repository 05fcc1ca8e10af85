"""Sympy proves the formula's properties from the models' own equations, for any coefficients."""

import pytest
from sympy import Dummy, atan, cancel, limit, oo, pi, sign, tan

from mfref.models import NAMES, version_named
from mfref.models.combined import delta
from mfref.models.common import Fx, Fx0, Fy, Fy0, Mz, alpha, kappa, p
from mfref.models.curves import CURVES, X, Y, Z, angle, far_angle, magic
from mfref.models.mf import keys as k
from mfref.symbolic import sgn
from mfref.symbolic.derivatives import partial
from mfref.symbolic.substitution import cancel_guards, substitute

B, C, D, x = (Dummy(name, positive=True) for name in "BCDx")
E = Dummy("E", real=True)
MF = ("mf52", "mf61", "mf62")
EVERY_CURVE = [
    pytest.param(model, curve, id=f"{name}-{curve.output}")
    for name in NAMES
    for model in [version_named(name).model()]
    for curve in CURVES
    if curve.x in model.equations
]


def bend(B, E, x):
    return B * x - E * (B * x - atan(B * x))


def forwards(model):
    """MF 5.2 and later reverse Fx0 with the speed."""
    return {model.symbols["Vcx"]: 1} if "Vcx" in model.symbols else {}


@pytest.mark.parametrize(("model", "curve"), EVERY_CURVE)
def test_each_curve_is_the_magic_formula(model, curve):
    """So what is proved of `magic` below holds for each."""
    factors = [curve.B, curve.C, curve.D, curve.E, curve.x]
    assert model.expanded(curve.output, forwards(model), [*factors, curve.SV]) == magic(*factors) + curve.SV


@pytest.mark.parametrize(("model", "curve"), EVERY_CURVE)
def test_without_shifts_and_asymmetry_each_curve_is_odd(model, curve):
    asymmetric = [s for s in model.coefficients if "asymmetry" in s.meaning or s in (k.PEX4, k.PEY3, k.PEY4)]
    even = dict.fromkeys((curve.SH, curve.SV, *asymmetric), 0)
    keep = [curve.B, curve.C, curve.D]
    ahead, back = (model.expanded(curve.output, {**even, curve.slip: slip}, keep) for slip in (x, -x))
    assert ahead.has(x)
    assert (ahead + back).replace(atan, lambda u: atan(u.expand())) == 0


@pytest.mark.parametrize(("model", "curve"), EVERY_CURVE)
def test_the_slope_at_the_origin_is_bcd_which_is_the_stiffness(model, curve):
    formula = substitute(
        model[curve.output], dict.fromkeys([s for s in model.symbols.values() if "direction" in s.name], 1)
    )
    slope = formula.diff(curve.x).subs(curve.x, 0)
    assert slope == partial(formula, curve.x).subs(curve.x, 0) == curve.B * curve.C * curve.D
    unguarded = {model.symbols["eps_F"]: 0} if "eps_F" in model.symbols else {}
    assert cancel_guards(substitute(slope, {curve.B: substitute(model[curve.B], unguarded)})) == curve.K


def test_the_peak_is_d_where_the_bent_slip_is_tan_of_pi_over_2c():
    u, narrow = Dummy("u"), Dummy("narrow", positive=True)
    curve = magic(B, C, D, E, x)
    # C > 1 is what keeps pi/(2 C) inside the range of atan; atan(narrow) is any angle there.
    at_peak = {C: pi / (2 * atan(narrow))}
    height = tan(pi / (2 * C)).subs(at_peak)
    value, slope = (expr.subs(bend(B, E, x), u).subs(at_peak).subs(u, height) for expr in (curve, curve.diff(x)))
    assert (value, slope) == (D, 0)


def test_the_curve_rises_all_the_way_to_its_peak_if_e_is_below_1():
    margin = Dummy(positive=True)
    assert cancel(angle(B, C, 1 - margin, x).diff(x) * (1 + bend(B, 1 - margin, x) ** 2)).factor().is_positive


@pytest.mark.parametrize("side", [-1, 0, 1])
def test_the_asymptote_for_e_below_at_and_above_1(side):
    margin = Dummy(positive=True)
    curvature = 1 + side * margin
    # The sine and arctangent are continuous, so the limit can be taken inside them.
    far = angle(B, C, curvature, x).subs(bent := bend(B, curvature, x), limit(bent.subs(x, x / B), x, oo))
    assert far == far_angle(C, curvature).replace(sgn, sign).subs(1 - curvature, -side)


@pytest.mark.parametrize("name", MF)
@pytest.mark.parametrize("variants", [(), ("mfeval",), ("book",), ("star",), ("limits",)])
def test_cosine_weights_reduce_to_pure_slip(name, variants):
    model = version_named(name).model(variants)
    slips = {slip: model.symbols.get(f"{slip}_used", slip) for slip in (kappa, alpha)}
    keep = [Fx0, Fy0, *(model.symbols[term] for term in ("Bxa", "Exa", "Byk", "Eyk", "SHyk", "DVyk"))]
    assert model.expanded(Fx, {slips[alpha]: 0}, keep) == Fx0
    assert model.expanded(Fy, {slips[kappa]: 0}, keep) == Fy0


@pytest.mark.parametrize("name", ["basic", "bakker1987", "pac89", "pac94"])
@pytest.mark.parametrize("method", ["slip-weighted", "ellipse", "similarity", "uncoupled"])
@pytest.mark.parametrize(("force", "own", "other"), [(Fx, X, Y), (Fy, Y, X), (Mz, Z, X)], ids=["Fx", "Fy", "Mz"])
def test_classic_methods_reduce_to_pure_slip_where_the_other_curve_has_no_slip_or_shift(
    name, method, force, own, other
):
    model = version_named(name).model([method])
    if force not in model.equations:
        assert (name, force) == ("basic", Mz)
        return
    at = dict.fromkeys((other.slip, other.SH, other.SV), 0)
    if method == "slip-weighted":  # delta only settles the origin
        at[delta] = 0
    keep = [term for curve in CURVES for term in (curve.output, curve.B, curve.C, curve.D, curve.E, curve.K)]
    reduced = model.expanded(force, at, keep).subs(tan(alpha), E).subs(kappa, E).doit()
    assert reduced == own.output


def test_mf61_at_nominal_pressure_does_not_depend_on_the_pressure_coefficients():
    model = version_named("mf61").model()
    by_pressure = {symbol for symbol in model.coefficients if "pressure" in symbol.meaning} - {k.NOMPRES, k.LIP}
    assert {k.PPX1, k.PPY5, k.PPZ2, k.PPMX1, k.QSY8, k.PFZ1, k.PCFX3} <= by_pressure
    nominal = {model.symbols["dpi"]: model.expanded(model.symbols["dpi"], {p: k.NOMPRES * k.LIP})}
    for equation in model.equations.values():
        assert by_pressure.isdisjoint(equation.substituted(nominal).uses), equation.term
