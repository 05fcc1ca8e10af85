"""Estimation on a model that is no tyre."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit
from sympy import exp

from mfref.estimation import Effort, Objective, Observations, Slopes, solve
from mfref.symbolic import Coefficient, Equation, Input, Model, Term


def test_estimates_and_their_errors_agree_with_scipys():
    t, y = Input("t", "1", "time"), Term("y", "1", "height")
    a, b, c = (Coefficient(name, "1", name) for name in "abc")
    slopes = Slopes(Model("decay", [Equation(y, a * exp(-b * t) + c, "")]), [y], [a, b], [t], {c: 0.5})
    times = np.linspace(0, 4, 50)
    heights = 2 * np.exp(-1.3 * times) + 0.5 + np.random.default_rng(0).normal(0, 0.02, 50)
    objective = Objective([Observations("y", {"t": times}, heights, np.zeros(50, int))], {"y": slopes})
    free, bounds = np.ones(2, bool), np.array([[-np.inf] * 2, [np.inf] * 2])
    found = solve([objective], np.ones(2), free, bounds, Effort(1e-12))
    expected, covariance = curve_fit(lambda t, a, b: a * np.exp(-b * t) + 0.5, times, heights)
    assert_allclose(found, expected, rtol=1e-6)
    assert_allclose(objective.standard_errors(found, free), np.sqrt(np.diag(covariance)), rtol=1e-4)


def test_a_coefficient_whose_slope_underflows_does_not_stop_the_fit():
    t, y = Input("t", "1", "time"), Term("y", "1", "height")
    a, b, tiny = (Coefficient(name, "1", name) for name in ("a", "b", "tiny"))
    model, times = Model("line", [Equation(y, (a + tiny * b) * t, "")]), np.linspace(0, 4, 50)
    free, bounds = np.ones(2, bool), np.array([[-10.0] * 2, [10.0] * 2])
    for size in np.logspace(-162, -158, 9):
        slopes = Slopes(model, [y], [a, b], [t], {tiny: size})
        objective = Objective([Observations("y", {"t": times}, 3 * times, np.zeros(50, int))], {"y": slopes})
        assert_allclose(solve([objective], np.ones(2), free, bounds, Effort(1e-12))[0], 3, rtol=1e-6)
