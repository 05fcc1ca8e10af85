"""Exact derivatives against differences at 50 digits, and the rule at kinks."""

import mpmath
import numpy as np
import pytest
import sympy
from benchmarks.precision import quantities, rows, spread
from tyres import COMBINED_METHODS, SOURCES, edges, tyre_of

import mfref
from mfref import Q
from mfref.numeric.precise import evaluate_precisely
from mfref.symbolic.derivatives import differentiated, slope_term
from mfref.tyre import load_si

CASES = [
    "road-wet",
    *(f"{name} {method}" for name in ("basic", "bakker1987", "dense94") for method in COMBINED_METHODS),
    "pac89-example sae right",
    "pac94-example",
    "dense52 turn-slip mfeval",
    "dense52 book",
    "dense61 ellipse",
    "dense61 star limits adapted-sae right",
    "dense61 turn-slip book limits",
    "dense62 turn-slip",
]
LOAD = Q(4, "kN")
FINE = mpmath.mp.clone()
FINE.dps = 70


def forces(tyre):
    return [name for name in ("Fx", "Fy", "Mz") if name in tyre.outputs]


def assert_matches_differences(tyre, model, outputs, by, point):
    """To 1e-10 of each derivative. Where the parts of one cancel, also allow one rounding of the output itself."""
    at = {**load_si(tyre).constants(), **{load_si(tyre).symbol(name): value for name, value in point.items()}}
    slopes = [slope_term(of, symbol) for symbol in by for of in outputs]
    found = iter(load_si(tyre).function(slopes, point, differentiated(model, outputs, by))(*point.values()))
    for symbol in by:
        size = abs(at.get(symbol, 0)) or 1
        step = FINE.mpf(size) / 10**18
        above, below = (
            evaluate_precisely(model, outputs, {**at, symbol: at.get(symbol, 0) + h}, 50) for h in (step, -step)
        )
        for of, high, low in zip(outputs, above, below, strict=True):
            exact = float((high - low) / (2 * step))
            assert next(found) == pytest.approx(exact, rel=1e-10, abs=1e-15 * abs(float(high)) / size), (of, symbol)


@pytest.mark.parametrize("case", [*SOURCES, *CASES])
@pytest.mark.slow
def test_first_derivatives_by_every_input(case):
    tyre = tyre_of(case)
    outputs = [load_si(tyre).symbol(name) for name in forces(tyre)]
    for point in rows(spread(tyre, 8 if case in SOURCES else 2)):
        assert_matches_differences(
            tyre, load_si(tyre).model, outputs, [load_si(tyre).symbol(name) for name in point], point
        )


@pytest.mark.parametrize("case", [*SOURCES, "bakker1987", "dense94"])
@pytest.mark.slow
def test_first_derivatives_by_every_coefficient(case):
    tyre = tyre_of(case)
    outputs = [load_si(tyre).symbol(name) for name in forces(tyre)]
    used = load_si(tyre).model.upstream(outputs)
    by = [symbol for symbol in load_si(tyre).model.coefficients if symbol in used]
    assert_matches_differences(
        tyre, load_si(tyre).model, outputs, by, {"Fz": 5200.0, "kappa": -0.06, "alpha": 0.07, "gamma": 0.04}
    )


@pytest.mark.parametrize(
    ("case", "outputs", "by"),
    [
        ("bakker1987", "Fx Fy Mz", "Fz kappa alpha"),
        ("dense94 similarity", "Fy", "alpha gamma a3"),
        ("dense52", "sigma_y", "Fz PTY2"),
        ("dense61", "Fy Mz", "Fz alpha"),
        ("dense62", "omega Re Rl cz", "Fz Vx Q_V1"),
    ],
)
def test_first_and_second_derivatives_also_through_roots(case, outputs, by):
    tyre = tyre_of(case)
    jacobian = tyre.jacobian(outputs.split(), by.split())
    point = {"Fz": 5200.0, "kappa": -0.06, "alpha": 0.07, "gamma": 0.04}
    assert_matches_differences(tyre, load_si(tyre).model, jacobian.outputs, jacobian.by, point)
    assert_matches_differences(tyre, jacobian.model, list(jacobian.terms.values()), jacobian.by, point)


@pytest.mark.parametrize("case", ["dense61", *CASES])
def test_no_derivative_is_nan_at_any_edge(case):
    tyre, points = tyre_of(case), edges(tyre_of(case))
    jacobian = tyre.jacobian(forces(tyre), list(points))
    first, slips = list(jacobian.terms.values()), [load_si(tyre).symbol("kappa")]
    second = [slope_term(slope, slip) for slope in first for slip in slips]
    function = load_si(tyre).function([*first, *second], points, differentiated(jacobian.model, first, slips))
    assert np.isfinite(function(*points.values())).all()


def test_at_a_corner_the_slope_is_the_mean_of_its_sides():
    slope = tyre_of("bakker1987").derivative("Fy0", "gamma")
    left, corner, right = slope(Fz=LOAD, alpha=Q(3, "deg"), gamma=Q([-1e-12, 0, 1e-12], "rad")).m
    assert abs(left - right) > 1000
    assert corner == pytest.approx((left + right) / 2, rel=1e-9)


def test_at_a_cap_the_slope_is_the_mean_of_its_sides():
    tyre = tyre_of("dense61 limits")
    end = load_si(tyre).ranges["kappa"][1]
    inside, corner, outside = tyre.slip_stiffness(Fz=LOAD, kappa=Q([end - 1e-12, end, end + 1e-12], "")).m
    assert (corner, outside) == (pytest.approx(inside / 2), 0)


@pytest.mark.parametrize("method", COMBINED_METHODS)
def test_at_the_origin_of_combined_slip_the_slopes_are_those_of_pure_slip(method):
    tyre = tyre_of(f"bakker1987 {method}")
    J = tyre.jacobian(["Fx", "Fy"], ["kappa", "alpha"])(Fz=LOAD)
    assert J["Fx", "kappa"].m_as("N/percent") == pytest.approx(1288.16, abs=0.005)
    assert J["Fy", "alpha"].m_as("N/deg") == pytest.approx(-1027.33, abs=0.005)
    assert J["Fx", "alpha"].m == J["Fy", "kappa"].m == 0


@pytest.mark.parametrize("case", ["bakker1987", "dense94", "dense61"])
def test_a_lifted_wheel_has_no_stiffness(case):
    tyre = tyre_of(case)
    J = tyre.jacobian(forces(tyre), ["kappa", "alpha", "gamma"])(Fz=Q(0, "N"), kappa=Q(0.1, ""), alpha=Q(3, "deg"))
    assert {slope.m for slope in J.values()} == {0}


@pytest.mark.parametrize(("axes", "load", "sign"), [("iso", 4, -1), ("adapted-sae", 4, 1), ("sae", -4, -1)])
def test_named_stiffnesses_follow_the_axes(axes, load, sign):
    tyre, Fz = mfref.load("bakker1987", axes=axes), Q(load, "kN")
    assert tyre.slip_stiffness(Fz=Fz).m_as("N/percent") == pytest.approx(1288.16, abs=0.005)
    assert tyre.cornering_stiffness(Fz=Fz).m_as("N/deg") == pytest.approx(sign * 1027.33, abs=0.005)
    assert tyre.aligning_stiffness(Fz=Fz).m_as("N*m/deg") == pytest.approx(-sign * 26.20, abs=0.005)
    assert tyre.pneumatic_trail(Fz=Fz).m_as("m") == pytest.approx(26.20 / 1027.33, rel=2e-4)
    thrust = 14.8 * 4 + 0.028 * 1027.33
    assert tyre.camber_stiffness(Fz=Fz).m_as("N/deg") == pytest.approx(-thrust if axes == "iso" else thrust, rel=1e-5)


def test_each_entry_of_a_jacobian_has_its_unit():
    J = tyre_of("dense61").jacobian(["Fy", "Mz"], ["Fz", "alpha", "p", "FNOMIN"])(
        Fz=Q([[3], [4]], "kN"), alpha=Q([1, 2], "deg")
    )
    units = {("Fy", "Fz"): "", ("Fy", "alpha"): "N/rad", ("Mz", "p"): "N*m/Pa", ("Mz", "FNOMIN"): "m"}
    for key, unit in units.items():
        assert (J[key].units, J[key].shape) == (Q(1, unit).units, (2, 2))


@pytest.mark.parametrize("case", ["bakker1987", "dense94", "mf52-example limits"])
@pytest.mark.parametrize("by", [("alpha",), ("gamma", "gamma")])
def test_an_expression_lambdifies_to_the_function(case, by):
    tyre = tyre_of(case)
    formula, point = tyre.derivative("Fy0", *by), rows(spread(tyre, 1))[0]
    assert not formula.expr.has(sympy.DiracDelta, sympy.Derivative, sympy.nan, sympy.oo, -sympy.oo)
    function = sympy.lambdify([load_si(tyre).symbol(name) for name in point], formula.expr, "numpy", cse=True)
    assert function(*point.values()) == pytest.approx(formula(**quantities(point)).m, rel=1e-11)


def test_the_forms_of_an_expression():
    tyre = tyre_of("bakker1987")
    s, slope = tyre.symbols, tyre.derivative("Fy0", "alpha")
    assert slope.expression(expand=False).free_symbols == {s.By, s.Cy, s.Dy, s.Ey, s.alpha_y}
    assert slope.expr.free_symbols == {s.Fz, s.alpha, s.gamma, s.mu}
    assert s.a3 in slope.expression(symbolic=True).free_symbols
    assert slope._repr_latex_().startswith("$") and r"\arctan" in slope._repr_latex_()
    upright = {"alpha": Q(0, "deg"), "gamma": Q(0, "deg")}
    matrix = tyre.jacobian(["Fy0"], ["kappa", "alpha"]).expression(symbolic=True, at=upright)
    assert matrix == sympy.Matrix([[0, -s.a3 * sympy.sin(s.a4 * sympy.atan(s.a5 * s.Fz))]])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda tyre: tyre.derivative("alpha", "Fz"), "alpha is an input"),
        (lambda tyre: tyre.derivative("Fy", "aplha"), "Did you mean alpha"),
        (lambda tyre: tyre.derivative("Fy", "alpha")(Fz=4000), "bare number"),
        (lambda tyre: tyre.jacobian(["Fy"], []), "at least one"),
        (lambda tyre: tyre.jacobian(["Fy"], ["alpha"])["Fx", "alpha"], "no entry"),
        (lambda tyre: tyre.expression("Fy", at={"alpha": Q([1, 2], "deg")}), "one finite value"),
        (lambda tyre: tyre.expression("Fy", at={"alpha": Q(5, "rad")}), "past 90 deg"),
        (lambda tyre: tyre.pneumatic_trail(Fz=Q(0, "N")), "no pneumatic trail"),
    ],
)
def test_bad_requests_are_refused(ask, message):
    with pytest.raises(mfref.MfrefError, match=message):
        ask(tyre_of("bakker1987"))
