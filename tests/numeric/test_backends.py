"""`lambdify` gives the reference's values in every library, and by that library's own differentiation our slopes."""

import contextlib
import sys

import numpy as np
import pytest
from benchmarks.precision import quantities, spread
from support import needs_package
from tyres import edges, tyre_of

import mfref
from mfref import Q
from mfref.tyre import load_si

slow = pytest.mark.slow
TRACERS = [pytest.param(name, marks=[needs_package(name), slow]) for name in ("jax", "torch")]
DIFFERENTIATING = [*TRACERS, pytest.param("casadi", marks=needs_package("casadi"))]
BACKENDS = ["math", "numpy", pytest.param("numba", marks=[needs_package("numba"), slow]), *DIFFERENTIATING]
CASES = {
    "road-dry": "Fx",
    "bakker1987": "Fx Fy Mz",
    "bakker1987 slip-weighted": "Fx Fy",
    "dense94 sae": "Fx Fy Mz",
    "dense61": "Fx Fy Mx My Mz",
    "dense52 turn-slip limits right": "Fx Fy Mz Re sigma_y",
    "dense62": "Re Rl patch_width",
}


def made(tyre, outputs, inputs, backend):
    sides = (", ".join(f"{name} [{load_si(tyre).symbol(name).si}]" for name in side) for side in (inputs, outputs))
    return tyre.lambdify(" -> ".join(sides), backend=backend)


def in_precision(backend, dtype):
    return __import__("jax").enable_x64(dtype is np.float64) if backend == "jax" else contextlib.nullcontext()


def tupled(function):
    return lambda *values: found if isinstance(found := function(*values), tuple) else (found,)


def values_of(function, backend, columns):
    """As [output, point]."""
    if backend == "math":
        return np.transpose([tupled(function)(*row) for row in zip(*columns, strict=True)])
    with in_precision(backend, np.float64):
        return np.array(
            [
                np.ravel(x.full() if backend == "casadi" else x.tolist())
                for x in tupled(function)(*(row(backend, x) for x in columns))
            ]
        )


def row(backend, column):
    return column[None] if backend == "casadi" else column


def slopes_of(function, backend, columns, dtype=np.float64):
    """As [output, input, point], by reverse differentiation of one point, mapped over all."""
    everything, columns = tuple(range(len(columns))), [column.astype(dtype) for column in columns]
    if backend == "casadi":
        found = function.jacobian()(*(column[None] for column in columns), *[0] * function.n_out())
        return np.array([np.ravel(slope.full()) for slope in found]).reshape(function.n_out(), len(columns), -1)
    library = __import__(backend)
    if backend == "torch":
        found = library.vmap(library.func.jacrev(tupled(function), everything))(*map(library.tensor, columns))
        return np.array([[slope.numpy() for slope in slopes] for slopes in found])
    with in_precision(backend, dtype):
        return np.array(library.jit(library.vmap(library.jacrev(tupled(function), everything)))(*columns))


def points_of(tyre, count=40):
    inside, edge = spread(tyre, count), edges(tyre)
    names = [name for name in inside if name != "phit" or "turn-slip" in tyre.variants]
    return {name: np.append(inside[name], edge[name]) for name in names}


def assert_near(found, wanted, share):
    np.testing.assert_array_equal(np.isnan(found), np.isnan(wanted))
    peaks = np.nanmax(abs(wanted), axis=-1)
    assert (np.nanmax(abs(found - wanted), axis=-1) <= share * peaks).all()


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("case", CASES)
def test_values(case, backend):
    tyre, outputs = tyre_of(case), CASES[case].split()
    points = points_of(tyre)
    wanted = np.array(load_si(tyre).function(outputs, points)(*points.values()))
    assert_near(values_of(made(tyre, outputs, points, backend), backend, list(points.values())), wanted, 1e-13)


@pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
@pytest.mark.parametrize("backend", DIFFERENTIATING)
@pytest.mark.parametrize("case", CASES)
def test_gradients_are_ours_also_at_kinks(case, backend):
    tyre, outputs = tyre_of(case), CASES[case].split()
    points = points_of(tyre)
    # A square that underflows is a kink to one side and not to the other; and some points have no loaded radius.
    kept = ~np.any([abs(column) == 1e-170 for column in points.values()], axis=0)
    kept &= np.isfinite(load_si(tyre).function(outputs, points)(*points.values())).all(axis=0)
    columns = [column[kept] for column in points.values()]
    jacobian = tyre.jacobian(outputs, list(points))
    wanted = np.array(load_si(tyre).function(jacobian.terms.values(), points, jacobian.model)(*columns))
    found = slopes_of(made(tyre, outputs, points, backend), backend, columns).reshape(wanted.shape)
    # A slope whose parts cancel, such as dFx/dVx, is held to the rounding of the output.
    sizes = np.outer(abs(np.array(load_si(tyre).function(outputs, points)(*columns))).max(axis=1), np.ones(len(points)))
    rounding = 1e-13 * (sizes / [abs(column).max() for column in columns]).ravel()
    assert (abs(found - wanted).max(axis=1) <= 1e-10 * abs(wanted).max(axis=1) + rounding).all()


@pytest.mark.parametrize("backend", TRACERS)
@pytest.mark.parametrize("case", [*list(CASES)[:-1], "basic similarity", "pac89-example", "mf61-example ellipse"])
def test_single_precision_has_our_gradient_at_zero_slip_and_zero_load(case, backend):
    tyre = tyre_of(case)
    outputs = [name for name in ("Fx", "Fy", "Mz") if name in tyre.outputs]
    grid = np.meshgrid([0, 4000.0 * load_si(tyre).sign("Fz")], [0, 0.1], [0, -0.05], [0, 0.03])
    points = {name: x.ravel() for name, x in zip(("Fz", "kappa", "alpha", "gamma"), grid, strict=True)}
    points = {name: column for name, column in points.items() if name in tyre.inputs}
    found = slopes_of(made(tyre, outputs, points, backend), backend, list(points.values()), np.float32)
    assert found.dtype == np.float32
    assert np.isfinite(found).all()
    jacobian = tyre.jacobian(outputs, list(points))
    wanted = np.array(load_si(tyre).function(jacobian.terms.values(), points, jacobian.model)(*points.values()))
    assert_near(found.reshape(wanted.shape), wanted, 1e-3)


@pytest.mark.parametrize("backend", BACKENDS)
def test_units_and_coefficients_are_those_of_the_signature(backend):
    f = tyre_of("bakker1987").lambdify("Fz [kN], alpha [deg], a3 [kN/deg] -> Fy0 [kN]", backend=backend)
    C, D, E = 1.3, (-22.1 * 4 + 1011) * 4, 0.707 - 0.354 * 4
    x = 5 * 900 * np.sin(1.82 * np.arctan(0.208 * 4)) / (C * D)
    by_hand = -D * np.sin(C * np.arctan(x - E * (x - np.arctan(x)))) / 1000
    assert float(f(4, 5.0, 0.9)) == pytest.approx(by_hand, rel=1e-6)
    assert float(f(-1, 5.0, 0.9)) == 0


@pytest.mark.parametrize("backend", [*BACKENDS[1:-1]])
def test_arrays_broadcast_and_so_do_constant_results(backend):
    f = tyre_of("road-dry").lambdify("Fz [N], kappa [%] -> Fx [N], Cx", backend=backend)
    Fx, Cx = f(kappa=np.array([0, 10, 100]), Fz=np.array([[1000.0], [2000.0]]))
    assert tuple(Fx.shape) == tuple(Cx.shape) == (2, 3)
    assert float(f(np.array(2000.0), 10)[0]) == pytest.approx(1911.684, rel=1e-6)
    assert (float(Fx[1, 1]), float(Cx[1, 2])) == pytest.approx((1911.684, 1.9), rel=1e-6)


@pytest.mark.parametrize("backend", DIFFERENTIATING)
def test_the_gradient_by_a_coefficient_that_the_set_leaves_out(backend):
    tyre, point = tyre_of("mf61-example"), {"Fz": 5000.0, "alpha": 0.1, "gamma": 0.05}
    assert load_si(tyre).binding.values[tyre.symbols.LMUV] == 0
    f = made(tyre, ["Fy"], [*point, "LMUV"], backend)
    found = slopes_of(f, backend, [np.array([x]) for x in (*point.values(), 0.0)])[0, -1, 0]
    assert found == pytest.approx(tyre.derivative("Fy", "LMUV")(**quantities(point)).m, rel=1e-12)


@pytest.mark.parametrize("backend", ["math", "numpy", *TRACERS])
@pytest.mark.parametrize("alpha", [Q(5, "deg"), [Q(5, "deg")]])
def test_a_quantity_is_refused_and_not_stripped(backend, alpha):
    with pytest.raises(mfref.UnitError, match="bare numbers"):
        tyre_of("bakker1987").lambdify("Fz [kN], alpha [deg] -> Fy [N]", backend=backend)(4.0, alpha)


@pytest.mark.parametrize(
    ("signature", "message"),
    [
        ("Fz [kN], alpha [%] -> Fy [N]", "needs an angle"),
        ("Fz [kN], alpha -> Fy [N]", "no unit"),
        ("Fz [kN] -> Fy [N*m]", "needs a force"),
        ("alpha [deg] -> Fy [N]", "Fz has no default"),
        ("Fz [N], phit [1/m] -> Fy [N]", "turn-slip"),
        ("Fz [N], PKY9 -> Fy [N]", "cannot stand there"),
        ("Fz [N], Fy [N]", "an arrow"),
    ],
)
def test_a_wrong_signature_is_refused(signature, message):
    with pytest.raises(mfref.MfrefError, match=message):
        tyre_of("mf61-example").lambdify(signature)


def test_a_back_end_that_is_absent_or_unknown_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(mfref.UsageError, match="pip install numba"):
        mfref.load("basic", backend="numba")
    with pytest.raises(mfref.UsageError, match="Did you mean torch"):
        tyre_of("basic").lambdify("kappa [1] -> Fx [N]", backend="pytorch")
