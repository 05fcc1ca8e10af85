"""`backend="numba"` is the same tyre behind the same gate."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from benchmarks.precision import SETS, errors, quantities, spread
from support import needs_package
from tyres import tyre_of

import mfref
from mfref import Q

pytestmark = [needs_package("numba"), pytest.mark.slow, pytest.mark.filterwarnings("ignore::mfref.RangeWarning")]


@cache
def compiled(case="mf61-example"):
    return mfref.load(tyre_of(case), backend="numba")


def lateral(size=300_000, output="Fy"):
    return compiled().evaluate(output, Fz=Q(4, "kN"), alpha=Q(np.linspace(-9, 9, size), "deg"))[output].m


@pytest.mark.parametrize("source", SETS, ids=lambda source: getattr(source, "stem", source))
def test_it_is_within_1e_14_of_the_peak_of_50_digits(source):
    assert 0 < max(errors(mfref.load(source, backend="numba"), 25).values()) < 1e-14


@pytest.mark.parametrize("size", [0, 1, 15, 16, 17, 1000, 200_003])
def test_any_length_stride_and_type_of_array(size):
    alpha = np.linspace(-9, 9, 2 * size)[::-2]
    alpha.flags.writeable = False
    for Fz in (np.arange(size) % 5 + 2, np.full(size, 3, np.float32), np.array([[2.0], [5.0]]), np.full(size, 4.0)):
        found, wanted = (
            tyre.evaluate("Fy", "Cy", Fz=Q(Fz, "kN"), alpha=Q(alpha, "deg"), gamma=Q(1, "deg"))
            for tyre in (compiled(), tyre_of("mf61-example"))
        )
        np.testing.assert_allclose([found.Fy.m, found.Cy.m], [wanted.Fy.m, wanted.Cy.m], atol=1e-10, rtol=0)


def test_a_jacobian_through_a_root():
    at = quantities(spread(tyre_of("dense61 turn-slip"), 50))
    found, wanted = (
        tyre.jacobian(["Fy", "Re"], ["Fz", "Vx"])(**at).matrix()
        for tyre in (compiled("dense61 turn-slip"), tyre_of("dense61 turn-slip"))
    )
    assert (abs(found - wanted) <= 1e-12 * abs(wanted).max(axis=0)).all()


def test_the_gate_and_the_ranges_hold():
    with pytest.raises(mfref.UnitError):
        compiled().evaluate(Fz=4000)
    with pytest.raises(mfref.RangeError, match="finite"):
        compiled().evaluate(Fz=Q([4, np.nan], "kN"))
    with pytest.warns(mfref.RangeWarning):
        compiled().evaluate("Fx", Fz=Q(4, "kN"), gamma=Q(60, "deg"))
    with pytest.raises(mfref.RangeError, match="no solution"):
        compiled("dense62").evaluate("Rl", Fz=Q([4000] * 19 + [10], "N"), gamma=Q(10, "deg"))


def test_copies_stay_compiled():
    copies = pickle.loads(pickle.dumps(compiled())), compiled().changed(LMUY=0.9), mfref.load(compiled(), axes="sae")
    assert [copy.backend for copy in copies] == ["numba"] * 3


def test_threads_compile_and_run_together():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: lateral(output="Mz0"), range(8)))
    assert all(np.array_equal(each, lateral(output="Mz0")) for each in found)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_child_runs_and_compiles_though_it_was_forked_during_a_compilation():
    before = lateral()
    with ThreadPoolExecutor(1) as threads:
        threads.submit(lateral, output="Mx")
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert np.array_equal(pool.apply_async(lateral).get(60), before)
            assert np.array_equal(pool.apply_async(lateral, (50, "Fy0")).get(60), lateral(50, "Fy0"))


def test_other_numba_code_can_call_it():
    import numba

    Fy = tyre_of("bakker1987").lambdify("Fz [kN], alpha [deg] -> Fy [N]", backend="numba")
    assert numba.njit(lambda load: Fy(load, 5) + Fy(load, 0.0))(4.0) == pytest.approx(-3389.600985)
