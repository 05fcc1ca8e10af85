"""Shapes, axes, threads and processes: the fast paths must all give the same numbers."""

import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
import sympy
from support import si

import mfref
from mfref import Q
from mfref.formats.parameter_files import bundled_names
from mfref.tyre import load_si

TYRE = mfref.load("mf62-example")
NAMES = ("Fx", "Fy", "Mz", "Re", "Rl")


def points(count):
    low, high = [1, -90, -25, -7], [8, 90, 25, 7]
    columns = np.random.default_rng(0).uniform(low, high, (count, 4)).T
    units = {"Fz": "kN", "kappa": "percent", "alpha": "deg", "gamma": "deg"}
    return {name: Q(column, unit) for (name, unit), column in zip(units.items(), columns, strict=True)}


def numbers(tyre, inputs):
    return np.array([si(value) for value in tyre.evaluate(*NAMES, **inputs).values()])


def test_a_point_has_one_value_alone_in_a_block_or_across_threads():
    inputs = points(250_001)
    whole = numbers(TYRE, inputs)
    for rows in (0, 16_383, 16_384, 125_000, 250_000, slice(7, 1007), slice(None, None, -997)):
        part = numbers(TYRE, {name: values[rows] for name, values in inputs.items()})
        assert np.all(1e-13 * abs(whole).max(axis=1) >= abs(part - whole[:, rows]).T)


@pytest.mark.parametrize(
    "shapes", [((3, 1), (4,)), ((), (2, 3)), ((300, 1), (1, 900)), ((0,), ()), ((2, 0), (1,)), ((1,), (1,))]
)
def test_inputs_broadcast(shapes):
    loads, angles = (np.linspace(1, 7, int(np.prod(shape))).reshape(shape) for shape in shapes)
    found = TYRE.evaluate("Fy", "Cy", Fz=Q(loads, "kN"), alpha=Q(angles, "deg"))
    flat = [np.ravel(each) for each in np.broadcast_arrays(loads, angles)]
    assert found.Fy.shape == found.Cy.shape == np.broadcast_shapes(*shapes)
    np.testing.assert_allclose(
        found.Fy.m.ravel(), TYRE.evaluate(Fz=Q(flat[0], "kN"), alpha=Q(flat[1], "deg")).Fy.m, rtol=1e-12
    )


def test_results_share_no_memory_with_inputs_or_each_other():
    load = Q(np.array([1000.0, 2000.0]), "N")
    found = mfref.load("road-dry").evaluate("Fz", "Fx", "Fx0", Fz=load, kappa=Q(0.1, ""))
    assert not np.shares_memory(found.Fz.m, load.m)
    assert not np.shares_memory(found.Fx.m, found.Fx0.m)


def test_memory_beyond_inputs_and_outputs_is_bounded():
    inputs = {name: Q(values.m.astype(np.float32), values.u) for name, values in points(2_000_000).items()}
    tracemalloc.start()
    found = TYRE.evaluate("Mz", **inputs).Mz.m
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - found.nbytes < 20e6


def test_threads_share_a_tyre():
    tyre, inputs = mfref.load("mf62-example"), points(5000)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(lambda _: numbers(tyre, inputs), range(12)):
            np.testing.assert_array_equal(found, numbers(TYRE, inputs))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_a_tyre_goes_to_worker_processes(method):
    tyre, inputs = mfref.load(TYRE, variant="star", side="right").changed(LMUY=0.8), points(210_000)
    expected = tyre.evaluate("Fy", **inputs).Fy.m
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        np.testing.assert_array_equal(pool.submit(tyre.evaluate, "Fy", **inputs).result(60).Fy.m, expected)
    assert pickle.loads(pickle.dumps(tyre)).parameters == tyre.parameters


def test_axes_are_turned_over_about_x():
    at = {name: values[0] for name, values in points(1).items()}
    names = ("Fx", "Fy", "Mx", "My", "Mz", "Kya")
    iso = np.array([si(value) for value in TYRE.evaluate(*names, **at).values()])
    adapted = mfref.load(TYRE, axes="adapted-sae").evaluate(*names, **at)
    sae = mfref.load(TYRE, axes="sae").evaluate(*names, **at | {"Fz": -at["Fz"], "alpha": -at["alpha"]})
    assert list(map(si, adapted.values())) == pytest.approx(iso * [1, -1, 1, -1, -1, -1], rel=1e-13)
    assert list(map(si, sae.values())) == pytest.approx(iso * [1, -1, 1, -1, -1, 1], rel=1e-13)


@pytest.mark.parametrize("name", bundled_names())
def test_an_expression_lambdifies_to_the_same_numbers(name):
    tyre = mfref.load(name)
    output = "Fy" if "Fy" in tyre.outputs else "Fx"
    inputs = {key: si(values) * 0.7 for key, values in points(20).items() if key in tyre.inputs}
    at = load_si(tyre).defaults | inputs
    function = sympy.lambdify([load_si(tyre).symbol(key) for key in at], tyre.expression(output), cse=True)
    np.testing.assert_allclose(function(*at.values()), load_si(tyre).evaluate_si([output], inputs)[output], rtol=1e-11)


def test_a_jacobian_as_a_plain_matrix():
    slopes = TYRE.jacobian(["Fx", "Fy"], ["Fz", "kappa", "alpha"])(**points(4))
    assert slopes.matrix().shape == (4, 2, 3)
    assert list(slopes.matrix()[:, 1, 2]) == list(slopes["Fy", "alpha"].m_as("N/rad"))
    with pytest.raises(mfref.UsageError, match="matrix"):
        np.array(slopes)
