"""Data made from a known tyre gives that tyre's curves back."""

import numpy as np
import pytest
from fitting.fit_cases import random_rows, rmse_on, table_of
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import mfref
from mfref.models import NAMES, version_named
from mfref.tyre import load_si

ALL = ("Fx", "Fy", "Mz", "Mx", "My")
ONE_CURVE = "slip-weighted"  # its combined slip needs no other curve
# Real tyres differ less in their shape factors than in the rest.
SHAPES = ("a0", "b0", "c0", "PCX1", "PCY1", "QCZ1", "RCX1", "RCY1")


def problems(tyre):
    return [remark.message for remark in tyre.audit() if remark.level == "problem"]


def misses(result, truth, outputs=ALL):
    """The error of each output at points that the fit never saw, as a share of the output's RMS."""
    fresh = random_rows(truth, 900, np.random.default_rng(99), outputs=outputs)
    shown = [name for name in outputs if name in fresh.columns]
    return {name: rmse_on(result.tyre, name, fresh) / np.sqrt(np.mean(fresh.columns[name] ** 2)) for name in shown}


@pytest.mark.parametrize(
    "source", ["basic", "road-wet", "bakker1987", "pac89-example", "pac94-example", "mf52-example", "mf62-example"]
)
def test_every_model_is_recovered_from_noisy_rows(source):
    truth = mfref.load(source)
    if source == "pac89-example":  # its Ex is above 1, which a fit does not allow
        truth = truth.changed(b8=0.6)
    result = mfref.fit(
        random_rows(truth, 1500, np.random.default_rng(0), noise=0.02, outputs=ALL), load_si(truth).version.name
    )
    assert max(misses(result, truth).values()) < 0.006
    assert problems(result.tyre) == []


@pytest.mark.slow
@pytest.mark.parametrize("source", ["bakker1987", "mf61-example"])
@settings(max_examples=8, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 2**32), spread=st.floats(0.05, 0.35), noise=st.floats(0.002, 0.04))
def test_drawn_coefficients_are_recovered(source, seed, spread, noise):
    rng, base = np.random.default_rng(seed), mfref.load(source)
    recipes = load_si(base).version.recipes.values()
    fitted = {name for recipe in recipes for name in f"{recipe.pure} {recipe.combined}".split()}
    drawn = {
        name: value._replace(
            magnitude=value.magnitude * (1 + rng.uniform(-spread, spread) / (4 if name in SHAPES else 1))
        )
        for name, value in base.parameters.values.items()
        if name in fitted
    }
    truth = base.changed(drawn)
    assume(not problems(truth))
    result = mfref.fit(random_rows(truth, 1500, rng, noise=noise), load_si(truth).version.name)
    # Fitting n coefficients to N rows leaves sqrt(n/N) of the noise: at most 0.16 here.
    assert max(misses(result, truth, ALL[:3]).values()) < 0.35 * noise
    assert problems(result.tyre) == []


def test_exact_rows_give_the_coefficients_back():
    truth = mfref.load("bakker1987")
    fitted = mfref.fit(random_rows(truth, 900, np.random.default_rng(0)), "bakker1987").tyre.parameters.values
    for name, value in truth.parameters.values.items():
        assert fitted[name].unit == value.unit
        assert fitted[name].magnitude == pytest.approx(value.magnitude, rel=1e-6, abs=1e-7), name


@pytest.mark.slow
def test_standard_errors_match_the_scatter_of_repeated_fits():
    truth = mfref.load("road-dry").changed(Ex0=0.5)
    fits = [mfref.fit(random_rows(truth, 300, np.random.default_rng(i), noise=0.001), "road") for i in range(40)]
    for name in ("Bx0", "Cx0", "mux0", "Ex0"):
        scatter = np.std([result.tyre.parameters.values[name].magnitude for result in fits], ddof=1)
        claimed = np.mean([result.standard_errors[name].magnitude for result in fits])
        assert 0.7 < claimed / scatter < 1.4, name


@pytest.mark.parametrize("loss", ["soft_l1", "huber", "cauchy"])
def test_a_robust_loss_shrugs_off_spikes(loss):
    truth = mfref.load("bakker1987", variant=ONE_CURVE)
    rows = random_rows(truth, 900, np.random.default_rng(0), noise=0.005, outputs=["Fy"])
    rows.columns["Fy"][::29] += 4000
    plain, robust = (
        misses(mfref.fit(rows, "bakker1987", variant=ONE_CURVE, loss=name), truth, ["Fy"])["Fy"]
        for name in ("linear", loss)
    )
    assert robust < 0.003 < 0.02 < plain


def test_a_noisy_kind_of_test_does_not_spoil_a_quiet_one():
    truth, rng = mfref.load("bakker1987", variant=ONE_CURVE), np.random.default_rng(0)
    quiet = random_rows(truth, 600, rng, noise=0.001, outputs=["Mz"], kappa=[0])
    loud = random_rows(truth, 600, rng, noise=1.0, outputs=["Mz"])
    assert (
        misses(mfref.fit([quiet, loud], "bakker1987", variant=ONE_CURVE), truth, ["Mz"])["Mz"] < 0.01
    )  # equal weights would leave 0.07


def test_rows_beyond_those_of_the_search_count():
    truth = mfref.load("road-dry").changed(Ex0=0.5)
    result = mfref.fit(random_rows(truth, 200_000, np.random.default_rng(0), noise=0.05), "road")
    assert misses(result, truth)["Fx"] < 0.0006  # the 2000 rows of the search would leave 0.002


def test_pure_slip_columns_are_fitted_as_such():
    truth = mfref.load("pac94-example")
    rows = random_rows(truth, 900, np.random.default_rng(0), outputs=["Fx0", "Fy0"])
    assert max(misses(mfref.fit(rows, "pac94"), truth, ["Fx0", "Fy0", "Fx", "Fy"]).values()) < 1e-6


def test_a_blank_cell_is_not_given():
    columns = dict(random_rows(mfref.load("basic"), 300, np.random.default_rng(0)).columns)
    columns["Fx"][:100] = np.nan
    result = mfref.fit(table_of(columns), "basic")
    assert {score.output: score.rows for score in result.scores} == {"Fx": 200, "Fy": 300}
    assert result.rmse["Fx"].m_as("N") < 1e-6


def test_bounds_keep_the_audit_and_can_be_lifted():
    truth = mfref.load("pac89-example")
    rows = random_rows(truth, 900, np.random.default_rng(0))
    bounded, free = mfref.fit(rows, "pac89"), mfref.fit(rows, "pac89", bounded=False)
    assert problems(bounded.tyre) == []
    assert any("physical bound" in note and "Ex" in note for note in bounded.notes)
    assert misses(free, truth)["Fx"] < 1e-6
    assert any(note.startswith("Audit: Ex is above 1") for note in free.notes)


@pytest.mark.parametrize("model", [name for name in NAMES if not name.startswith("mf")])
def test_a_classic_recipe_lists_every_coefficient_but_scale_factors_and_basic_shifts(model):
    version = version_named(model)
    listed = {name for recipe in version.recipes.values() for name in recipe.pure.split()}
    assert listed == {name for name, key in version.coefficients.items() if key.neutral != 1} - {
        "SHx0",
        "SVx0",
        "SHy0",
        "SVy0",
    }
