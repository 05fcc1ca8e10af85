"""A printed formula equals the full one under what it states, and its LaTeX can be set."""

import re

import mpmath
import pytest
import sympy
from matplotlib.mathtext import MathTextParser
from tyres import tyre_of

import mfref
from mfref import Q
from mfref.models import NAMES, version_named
from mfref.parameters.sets import Value
from mfref.symbolic import Guard
from mfref.symbolic.substitution import simplified
from mfref.tyre import load_si
from mfref.tyre.derivation import STIFFNESSES

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
POINT = {"Fz": 5300.0, "kappa": -0.06, "alpha": 0.07, "gamma": -0.04, "mu": 0.8, "Vx": 23.0, "p": 2.4e5, "phit": 0.0}
NOTATION = {
    **{name: getattr(mpmath, name) for name in ("sin", "cos", "tan", "atan", "atan2", "acos", "exp", "sqrt", "pi")},
    "Abs": abs,
    "Min": min,
    "Max": max,
    "sgn": mpmath.sign,
    "nonzero": lambda x: x or 1,
    "if_zero": lambda x, a, b: a if x == 0 else b,
    "if_negative": lambda x, a, b: a if x < 0 else b,
}


def printed_value(tyre, text, point):
    """What a reader gets who has only the printed lines and the set's numbers."""
    lines = dict(re.findall(r"^ *(\w+) = (.*?)(?:   \[.*)?$", text, re.MULTILINE))

    class Known(dict):
        def __missing__(self, name):
            self[name] = eval(lines[name], dict(NOTATION), self)
            return self[name]

    coefficients = {key.name: value for key, value in load_si(tyre).binding.values.items()}
    return float(Known(coefficients | point)[next(iter(lines))])


def point_of(tyre, **changes):
    point = {name: POINT[name] for name in tyre.inputs if name in POINT} | changes
    return point | {"Fz": point["Fz"] * load_si(tyre).sign("Fz")}


def at(tyre, point):
    return {name: Q(value, "" if (si := load_si(tyre).symbol(name).si) == "1" else si) for name, value in point.items()}


def without_shifts(tyre):
    """No ply steer, conicity or offset of Fx, and with no camber there is then no shift."""
    if "symmetric" not in load_si(tyre).version.catalogue:
        return tyre
    offsets = [key for key in ("PHX1", "PHX2", "b9", "b10") if key in tyre.parameters.values]
    zeros = {key: Value(0, tyre.parameters.values[key].unit) for key in offsets}
    return mfref.load(tyre.changed(zeros), variant="symmetric")


@pytest.mark.parametrize("name", STIFFNESSES)
@pytest.mark.parametrize("case", ["bakker1987", "dense94 sae", "dense52", "dense61", "dense61 star adapted-sae right"])
def test_a_named_stiffness_is_the_method_of_that_name(case, name):
    tyre = tyre_of(case)
    formula, point = tyre.formula(name), point_of(tyre, kappa=0.0, alpha=0.0, gamma=0.0)
    point |= {symbol.name: float(value) for symbol, value in formula.assumptions.items() if symbol.name in point}
    centred = without_shifts(tyre)
    assert "are left out" in formula.remarks[0]
    assert len(formula.equations) <= 8
    wanted = getattr(centred, name)(**at(tyre, point)).m
    assert printed_value(centred, str(formula), point) == pytest.approx(wanted, rel=1e-6)


@pytest.mark.parametrize("case", ["mf52-example", "mf61-example"])
@pytest.mark.parametrize(
    ("name", "output", "slip"), [("slip_stiffness", "Fx0", "kappa"), ("cornering_stiffness", "Fy0", "alpha")]
)
def test_sympy_proves_the_one_line_form_for_any_coefficients(case, name, output, slip):
    """Against sympy's own derivative of the evaluated model, with its guards at 0 and a positive speed."""
    tyre = tyre_of(case)
    model, s = load_si(tyre).model, tyre.symbols
    short = tyre.formula(name, expand=True)
    stated = {symbol: value for symbol, value in short.assumptions.items() if symbol.name != slip}
    kept = {term: sympy.Dummy(positive=True) for term in (s.mux, s.muy, s.Ex, s.Ey)}
    zeros = {term: sympy.S.Zero for term in model.equations if isinstance(term, Guard) or term.name[:2] in ("SH", "SV")}
    full = model.expanded(getattr(s, output), stated | kept | zeros | {s.LGAY: sympy.S.One, s.Vcx: sympy.S(20)})
    slope = full.diff(getattr(s, slip)).subs(getattr(s, slip), 0)
    assert sympy.simplify(slope / simplified(short.equations[0].written)) == 1


@pytest.mark.parametrize(
    ("case", "name", "by"),
    [
        ("bakker1987", "Fy", ["alpha", "Fz"]),
        ("dense94 sae", "Mz", ["gamma"]),
        ("dense61 right", "Fy", ["kappa"]),
        ("dense61 star", "Mz", ["alpha"]),
        ("dense61 ellipse", "Fx", ["PDX1"]),
        ("dense52", "My", ["Vx"]),
        ("dense61", "Mx", []),
    ],
)
@pytest.mark.parametrize("options", [{}, {"guards": True}, {"numbers": True}], ids=str)
def test_the_steps_give_the_derivative(case, name, by, options):
    tyre = tyre_of(case)
    formula, point = tyre.formula(name, *by, **options), point_of(tyre)
    assert ("are left out" in formula.remarks[0]) != ("guards" in options)
    wanted = tyre.derivative(name, *by)(**at(tyre, point)).m
    assert printed_value(tyre, str(formula), point) == pytest.approx(wanted, rel=1e-12 if "guards" in options else 1e-6)


def test_the_options_give_the_tyre_that_they_describe():
    tyre = tyre_of("dense61")
    factors = {key.name: key.neutral for key in load_si(tyre).version.scaling_factors}
    unshifted = dict.fromkeys(["PHX1", "PHX2", "PVX1", "PVX2", "RHX1"], 0)
    text = str(tyre.formula("Fx", "Fz", unit_scaling=True, nominal_pressure=True, no_shifts=True))
    assert not re.search(r"\b(L[A-Z]+|dpi|p|S[HV]x|RHX1)\b", text.rpartition("\n")[0])
    point = point_of(tyre, p=tyre.parameters.in_si("NOMPRES"))
    wanted = tyre.changed(factors | unshifted).derivative("Fx", "Fz")(**at(tyre, point)).m
    assert printed_value(tyre, text, point) == pytest.approx(wanted, rel=1e-6)


def test_what_changes_the_numbers_is_not_left_out():
    assert "LGAY" in str(tyre_of("mf61-example").changed(LGAY=0.5).formula("muy"))
    assert "Min(" in str(tyre_of("mf61-example").changed(PEY1=3).formula("Ey"))
    origin = tyre_of("bakker1987").formula(
        "Fy", "alpha", at={"Fz": Q(4, "kN"), "alpha": Q(0, "deg"), "kappa": Q(0, ""), "gamma": Q(0, "deg")}
    )
    assert printed_value(tyre_of("bakker1987"), str(origin), {"mu": 1.0}) == pytest.approx(-58861.94)


def test_a_guard_is_left_out_even_where_a_variant_makes_it_large():
    assert "eps" not in str(tyre_of("dense61 book").formula("aligning_stiffness"))


def assert_can_be_set(latex):
    """Mathtext sets one line at a time, and has no command for the size of a bracket."""
    for line in latex.splitlines()[1:-1]:
        MathTextParser("path").parse("$" + re.sub(r"&|\\\\$|\\Big[lr]", "", line) + "$")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "asked"),
    [
        ("dense61", ["Mz", "alpha"]),
        ("dense61", ["pneumatic_trail"]),
        ("dense52 turn-slip", ["Mx"]),
        ("dense94", ["Fy"]),
    ],
)
def test_the_latex_can_be_set(case, asked):
    assert_can_be_set(tyre_of(case).formula(*asked, nominal_pressure=True, at={"Fz": Q(4, "kN")}).latex)


@pytest.mark.parametrize("name", NAMES)
def test_no_two_symbols_look_alike(name):
    version = version_named(name)
    for variants in [(), *[("star", "turn-slip", "limits")] * ("star" in version.catalogue)]:
        notations = [symbol.notation for symbol in version.model(variants).symbols.values()]
        assert len(set(notations)) == len(notations)


def test_sympy_prints_the_notation_too():
    s = tyre_of("mf61-example").symbols
    assert sympy.latex(s.PKY1 * s.Fz0_scaled**2) == r"p_{Ky1} {F'_{z0}}^{2}"


def test_a_notebook_shows_tyres_results_and_jacobians_and_text_stays_text():
    tyre = tyre_of("bakker1987").changed(a0=1.3, why="<script>x</script>")
    assert "&lt;script&gt;" in tyre._repr_html_()
    assert "<script>" not in tyre._repr_html_()
    jacobian = tyre.jacobian(["Fx", "Fy"], ["Fz", "alpha"])
    assert r"\frac{\partial F_{y}}{\partial \alpha}" in jacobian._repr_latex_()
    assert "-58861.9 N / rad" in jacobian(Fz=Q(4, "kN"))._repr_html_()
    assert "-3389.6 N" in tyre.evaluate(Fz=Q(4, "kN"), alpha=Q(5, "deg"))._repr_html_()
    assert r"K_{y\alpha}" in tyre.derivative("Fy0", "alpha")._repr_latex_()
