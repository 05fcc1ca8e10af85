"""The series that stand in for the C library, against 40 digits."""

import mpmath
import numpy as np
import pytest
import sympy
from benchmarks.precision import spread
from support import needs_package
from tyres import tyre_of

from mfref.numeric import rewrites
from mfref.numeric.backends import function_class
from mfref.symbolic import Equation, Input, Model, Term
from mfref.tyre import load_si

BACKENDS = ["numpy", pytest.param("numba", marks=[needs_package("numba"), pytest.mark.slow])]
RANDOM = np.random.default_rng(3)
ANGLES = np.concatenate([RANDOM.uniform(-7, 7, 900), RANDOM.uniform(-1e5, 1e5, 50), np.arange(-8, 9) * np.pi / 4])
SIZES = 10 ** RANDOM.uniform(-300, 300, 200) * RANDOM.choice([-1, 1], 200)
ARGUMENTS = {
    "atan": [*ANGLES, *SIZES, np.tan(np.pi / 8), 1 / np.tan(np.pi / 8)],
    "sin": [*ANGLES[:-17], *SIZES[abs(SIZES) < 1]],
    "cos": ANGLES,
    "tan": [*ANGLES[:-17], 1.5708, -1.5707],
    "exp": [*ANGLES[:900], *RANDOM.uniform(-700, 709.7, 200)],
}


@pytest.fixture(autouse=True)
def without_avx512(monkeypatch):
    monkeypatch.setattr(rewrites, "_numpy_vectorises_tangents", lambda: False)
    monkeypatch.setattr(rewrites, "_SERIES_FROM", 1)


def applied(name, backend, values):
    x, y = Input("x", "1", ""), Term("y", "1", "")
    model = Model(name, [Equation(y, getattr(sympy, name)(x), "")])
    return function_class(backend)(model, [y], [x], {})(np.array(values))[0]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ARGUMENTS)
def test_a_few_units_in_the_last_place(name, backend):
    with mpmath.workdps(40):
        wanted = np.array([float(getattr(mpmath, name)(x)) for x in ARGUMENTS[name]])
    units = np.spacing(1.0 if name == "cos" else abs(wanted))
    assert (abs(applied(name, backend, ARGUMENTS[name]) - wanted) / units).max() <= 4


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_ends_are_those_of_the_library(name, backend):
    ends = [0.0, np.nan, np.inf, -np.inf, *([710.0, 1e300, -746.0, -1e300, -745.0] if name == "exp" else [])]
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(applied(name, backend, ends), getattr(np, name)(ends))


def test_a_whole_tyre_gives_what_the_library_gives():
    points = spread(tyre_of("dense61"), 200)
    function = load_si(tyre_of("dense61")).function(["Fx", "Fy", "Mx", "Mz"], points)
    wanted = np.transpose([function(*map(float, row)) for row in zip(*points.values(), strict=True)])
    assert 0 < (abs(function(*points.values()) - wanted).max(axis=1) / abs(wanted).max(axis=1)).max() < 1e-14
