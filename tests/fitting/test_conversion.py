"""One model to another, and the basic form from what a curve looks like."""

import numpy as np
import pytest
from fitting.fit_cases import random_rows, rmse_on
from support import EXAMPLES

import mfref
from mfref import Q

TYRE = mfref.load("mf61-example")
FEATURES = {"stiffness": Q(1200, "N/deg"), "peak": Q(4, "kN"), "peak_slip": Q(9, "deg"), "sliding": Q(3.4, "kN")}


@pytest.mark.parametrize(("source", "model"), [("pac94-example", "pac89"), ("road-dry", "mf61"), ("basic", "mf52")])
def test_a_tyre_that_the_new_model_can_be_is_reproduced(source, model):
    old = mfref.load(source)
    rows = random_rows(old, 300, np.random.default_rng(0), gamma=[0], **({} if "Fz" in old.inputs else {"Fz": [4e3]}))
    rows.columns.setdefault("Fz", np.full(300, 4e3))
    new = old.converted(model)
    assert new.parameters.model == model
    assert max(rmse_on(new, name, rows) for name in ("Fx", "Fy", "Mz") if name in rows.columns) < 1e-3


def test_the_error_that_is_reported_is_that_at_other_points():
    result = mfref.convert(TYRE, "pac89")
    reported = {(score.output, score.table): score.rmse for score in result.scores}
    rows = random_rows(TYRE, 900, np.random.default_rng(0), kappa=[0], p=[TYRE.defaults["p"]])
    assert 0.5 < rmse_on(result.tyre, "Fy", rows) / reported["Fy", "alpha alone"] < 2
    assert reported["Fy", "combined slip"] > 2 * reported["Fy", "alpha alone"]
    assert "RMSE in combined slip" in result.tyre.parameters.description


def test_the_factors_of_a_controller_hold_at_the_given_load():
    at = {"Fz": Q(3, "kN")}
    values = TYRE.converted("basic", **at).parameters.values
    assert values.keys() == {f"{letter}{axis}0" for letter in "BCDE" for axis in "xy"}
    assert values["Dy0"].magnitude == pytest.approx(TYRE.evaluate("Dy", **at).Dy.m, rel=0.01)
    with pytest.raises(mfref.UsageError, match="one value"):
        TYRE.converted("basic", Fz=Q([2, 4], "kN"))
    with pytest.raises(mfref.UnitError, match="Fz"):
        TYRE.converted("basic", Fz=3000)


@pytest.mark.slow
def test_a_newer_file_to_an_older_keeps_the_rest(command, tmp_path):
    status, out, _ = command("convert", "mf61-example", tmp_path / "a.tir", "--model", "mf52", "--set", "lmuy=0.66")
    new = mfref.load(tmp_path / "a.tir").parameters
    assert (status, new.model, new.side, new.in_si("LMUY")) == (0, "mf52", "left", 0.66)
    assert all(new.in_si(key) == TYRE.parameters.in_si(key) for key in ("FNOMIN", "VERTICAL_STIFFNESS", "KPUMIN"))
    assert "PPY1" not in new.values
    assert "combined slip" in out


def test_sizes_go_to_the_89_form_and_back():
    old = mfref.load(EXAMPLES / "paper.toml").converted("mf61").changed(WIDTH=Q(205, "mm"))
    assert old.converted("pac89").converted("mf52").parameters.in_si("WIDTH") == pytest.approx(0.205)


def test_set_scales_grip(command, tmp_path):
    assert command("convert", "mf61-example", tmp_path / "a.tir", "--set", "LMUY=0.5")[0] == 0
    old, new = (tyre.evaluate("Dy", Fz=Q(4, "kN")).Dy for tyre in (TYRE, mfref.load(tmp_path / "a.tir")))
    assert new == old / 2
    assert "Did you mean LMUY" in command("convert", "mf61-example", tmp_path / "b.tir", "--set", "LMUYY=0.5")[2]
    assert "--model" in command("convert", "mf61-example", tmp_path / "b.tir", "--Fz", "3kN")[2]


def test_a_basic_curve_has_the_features_that_were_asked_for():
    tyre = mfref.basic(Fy=FEATURES, axes="adapted-sae")
    peak = tyre.peak("Fy")
    assert (peak.slip.m_as("deg"), peak.value.m_as("N")) == pytest.approx((9, 4000))
    assert tyre.cornering_stiffness().m_as("N/deg") == pytest.approx(1200)
    assert tyre.asymptote("Fy0").m_as("N") == pytest.approx(3400)


def test_shifts():
    tyre = mfref.basic(Fx=(Q(10, ""), 1.6, Q(4, "kN"), 0.3, Q(1, "percent"), Q(50, "N")))
    assert tyre.evaluate(kappa=Q(-1, "percent")).Fx.m == pytest.approx(50)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sliding": Q(4, "kN")}, "less than its peak"),
        ({"stiffness": Q(1200, "N/rad")}, "per degree"),
        ({"peak_slip": Q(9, "percent")}, "peak_slip of Fy"),
        ({"peak_slip": Q(40, "deg"), "sliding": Q(1, "kN")}, "peaks so late"),
        ({"peek": 1}, "Did you mean peak"),
        ({"B": 1}, "needs four factors"),
    ],
)
def test_features_that_make_no_curve(change, message):
    with pytest.raises(mfref.MfrefError, match=message):
        mfref.basic(Fy=FEATURES | change)
