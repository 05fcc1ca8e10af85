"""The symbolic core, on models that have nothing to do with tyres."""

import pickle

import pytest
from sympy import Symbol, atan, sin, sqrt

from mfref.errors import ModelError
from mfref.numeric import Function
from mfref.symbolic import Again, Coefficient, Equation, Hook, Implicit, Input, Model, Term

x, angle = Input("x", "m", "stretch"), Input("angle", "rad", "angle")
k, B = Coefficient("k", "N/mm", "stiffness"), Coefficient("B", "1/deg", "factor")
F, G, y = Term("F", "N", "force"), Term("G", "N", "other force"), Term("y", "m", "length")


@pytest.mark.parametrize("expr", [k, k * x + x, sin(x) * k * x, k * sqrt(x), Symbol("x") * k])
def test_an_equation_of_the_wrong_dimension_is_refused(expr):
    with pytest.raises(ModelError, match="The equation of F"):
        Equation(F, expr, "")


def test_angles_count_where_a_model_asks_for_it():
    Equation(F, k * x * atan(B * angle), "").check(angles=True)
    with pytest.raises(ModelError, match="1/rad"):
        Equation(F, k * x * atan(B * sin(angle)), "").check(angles=True)


@pytest.mark.parametrize(
    ("equations", "message"),
    [
        ([Equation(F, G, "")], "G is used by F but never defined"),
        ([Equation(F, k * x, ""), Equation(F, 2 * k * x, "")], "defines F twice"),
        ([Equation(F, G, ""), Equation(G, F, "")], "circular: F -> G -> F"),
        ([Equation(F, k * x * Coefficient("x", "1", "clash"), "")], "two different symbols named x"),
    ],
)
def test_a_list_that_is_no_model_is_refused(equations, message):
    with pytest.raises(ModelError, match=message):
        Model("spring", equations)


def test_a_second_evaluation_follows_the_equation_that_is_in_force():
    again = Again(G, F, "", at={angle: 0}, suffix="_0")
    for law, expected in [(k * x * (1 + angle), 6.0), (5 * k * x * (1 + angle), 30.0)]:
        model = Model("spring", [Equation(F, law, ""), again])
        assert Function(model, [G], [x, angle], {k: 3.0})(2.0, 0.5) == (expected,)


def test_an_idle_hook_is_left_out():
    hook = Hook("hook", "1", "factor")
    assert Model("spring", [Equation(hook, 1, ""), Equation(F, hook * k * x, "")])[F] == k * x


def test_a_root_may_use_terms_that_depend_on_it():
    model = Model("spring", [Equation(F, k * y**3 / x**2, ""), Implicit(y, F - 8 * k * x, "", start=x)])
    assert Function(model, [y, F], [x], {k: 3.0})(1.5) == pytest.approx((3.0, 36.0), rel=1e-15)


def test_symbols_survive_pickling_and_differ_by_unit():
    assert pickle.loads(pickle.dumps(k * x)) == k * x
    assert k != Coefficient("k", "N/m", "stiffness")
