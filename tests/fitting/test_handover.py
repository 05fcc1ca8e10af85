"""A fitted file is sane beyond its data, and complete."""

from dataclasses import replace

import numpy as np
import pytest
from fitting.fit_cases import predicted, random_rows, swept, table_of, thin_cornering

import mfref
from mfref import Q

TRUTH = mfref.load("mf61-example")


def noted(result, text):
    return any(text in note for note in result.notes)


@pytest.fixture(scope="module")
def rig():
    rows = random_rows(TRUTH, 900, np.random.default_rng(0), noise=0.01, gamma=[0, 0.03, 0.06], Vx=[15])
    return mfref.fit(rows)


@pytest.mark.parametrize("model", ["mf61", "pac89"])
@pytest.mark.parametrize("seed", range(3))
def test_two_degrees_of_data_give_a_tyre_at_twelve(model, seed):
    result = mfref.fit(thin_cornering(TRUTH, [4e3], seed), model)
    far = table_of({"Fz": np.array([4e3]), "alpha": np.radians([12.0])})
    assert predicted(result.tyre, "Fy", far) == pytest.approx(predicted(TRUTH, "Fy", far), rel=0.2)
    assert noted(result, "its peak and sliding level rest on what real tyres do")
    with pytest.warns(mfref.RangeWarning, match="The peak of Fy lies outside"):
        result.tyre.peak("Fy", Fz=Q(4, "kN"))


@pytest.mark.parametrize(("reach", "noise"), [(1.0, 0.01), (0.15, 1e-5)])
def test_data_that_shows_a_tyre_with_no_peak_is_believed(reach, noise):
    gravel = mfref.load("road-dry").changed(Cx0=1.05, Ex0=0.8, mux0=0.6)
    rows = swept(gravel, ["Fx"], np.random.default_rng(0), noise, Fz=[4e3], kappa=np.linspace(-reach, reach, 201))
    result = mfref.fit(rows, "road")
    locked = table_of({"Fz": np.array([4e3]), "kappa": np.array([-1.0])})
    assert predicted(result.tyre, "Fx", locked) == pytest.approx(predicted(gravel, "Fx", locked), rel=0.01)
    assert noted(result, "Audit: Fx0")
    assert not noted(result, "what real tyres do")


def test_the_summary_agrees_with_the_exact_peak(rig):
    braking = next(grip for grip in rig.grips if grip.force == "Fx")
    peak = rig.tyre.peak("Fx0", direction=-1, Fz=Q(braking.load, "N"))
    with pytest.warns(mfref.RangeWarning):
        locked = rig.tyre.evaluate(Fz=Q(braking.load, "N"), kappa=Q(-1, "")).Fx0
    assert braking.peak_slip == pytest.approx(peak.slip.m, rel=2e-3)
    assert (braking.friction, braking.sliding) == pytest.approx((-peak.value.m / braking.load, (locked / peak.value).m))
    assert (braking.peak_is_measured, braking.sliding_is_measured) == (True, False)


def test_a_solver_can_clip_to_the_ranges_and_mfref_still_warns(rig, tmp_path):
    rig.save(tmp_path / "a.tir")
    at = {"Fz": Q([0.5, 9], "kN"), "kappa": Q(-1, ""), "alpha": Q(25, "deg"), "gamma": Q(-5, "deg")}
    with pytest.warns(mfref.RangeWarning, match="Fz.*kappa.*alpha.*gamma"):
        free = mfref.load(tmp_path / "a.tir").evaluate(**at)
    assert mfref.load(tmp_path / "a.tir", variant="limits").evaluate(**at).Fy.m == pytest.approx(free.Fy.m)


def test_the_file_has_every_scaling_factor_and_says_what_it_lacks(rig, tmp_path):
    rig.save(tmp_path / "a.tir")
    text, values = (tmp_path / "a.tir").read_text(), mfref.load(tmp_path / "a.tir").parameters.values
    scales = "LFZO LCX LMUX LEX LKX LHX LVX LCY LMUY LEY LKY LHY LVY LTR LRES LXAL LYKA LVYKA LS LKYC LKZC LVMX LMX LMY"
    assert {values[key].magnitude for key in scales.split()} == {1}
    assert values["QSY3"].magnitude == values["QSY4"].magnitude == 0
    assert {"WIDTH", "VERTICAL_STIFFNESS", "VERTICAL_DAMPING", "QSY1"} <= set(rig.missing) - values.keys()
    assert "! A solver also needs WIDTH" in text
    assert "! UNLOADED_RADIUS = 0.3 m is assumed." in text


def test_an_output_that_fits_worse_than_its_mean_is_not_written():
    columns = dict(random_rows(TRUTH, 600, np.random.default_rng(0), outputs=["Fy", "Mz"], kappa=[0]).columns)
    result = mfref.fit([table_of(columns | {"Mz": columns["Mz"] + offset}) for offset in (300, 500)])
    assert noted(result, "Mz was not fitted: its mean alone")
    assert "Mz" not in result.tyre.outputs
    assert "QDZ1" not in result.tyre.parameters.values
    assert list(result.rmse) == ["Fy"]


def test_outputs_chooses_what_is_fitted():
    rows = random_rows(TRUTH, 300, np.random.default_rng(0))
    assert list(mfref.fit(rows, outputs="Fy").rmse) == ["Fy"]
    for name, message in (("Mx", "data has no Mx"), ("Fz", "not an output")):
        with pytest.raises(mfref.UsageError, match=message):
            mfref.fit(rows, outputs=[name])


def with_radii(free):
    """A linear spring of 250 kN/m. As on the consortium's rig, RE is speed over wheel speed, so it varies with slip."""
    rows = random_rows(TRUTH, 600, np.random.default_rng(0), outputs=["Fx"], p=[2.3e5], alpha=[0], gamma=[0]).columns
    rolling = free - 4250 / 250e3 * (0.3 * np.arctan(8 * rows["Fz"] / 4250) + 0.05 * rows["Fz"] / 4250)
    radii = {"RL [cm]": 100 * (free - rows["Fz"] / 250e3), "RE [cm]": 100 * rolling / (1 + rows["kappa"])}
    return {"Fz [N]": rows["Fz"], "kappa [1]": rows["kappa"], "Fx [N]": rows["Fx"], **radii}


@pytest.mark.parametrize(("model", "fix"), [("mf52", {}), ("mf62", {}), ("mf61", {"UNLOADED_RADIUS": Q(0.3, "m")})])
def test_radii_give_the_vertical_stiffness(model, fix):
    result = mfref.fit([with_radii(0.31), with_radii(0.35)], model, fix=fix, constants={"Vx": Q(10, "m/s")})
    assert result.tyre.parameters.in_si("VERTICAL_STIFFNESS") == pytest.approx(250e3, rel=1e-4)
    out = result.tyre.evaluate("Rl", "Re", Fz=Q(4250, "N"))
    assert (out.Rl.m, out.Re.m) == pytest.approx((0.293, 0.31 - 0.017 * (0.3 * np.arctan(8) + 0.05)), abs=5e-5)
    assert noted(result, "Are they the same tyre?")
    assert not noted(result, "assumed")


def test_a_start_keeps_its_radius_and_gets_a_stiffness():
    values = {key: value for key, value in TRUTH.parameters.values.items() if key != "VERTICAL_STIFFNESS"}
    start = mfref.load(replace(TRUTH.parameters, values=values)).changed(
        Q_RE0=0, Q_V1=0, Q_V2=0, Q_FZ2=0, Q_FCX=0, Q_FCY=0
    )
    fitted = mfref.fit(with_radii(0.31), start=start, outputs="Rl").tyre
    assert fitted.parameters.in_si("UNLOADED_RADIUS") == TRUTH.parameters.in_si("UNLOADED_RADIUS")
    assert fitted.evaluate("Rl", Fz=Q([2, 6], "kN")).Rl.m == pytest.approx([0.302, 0.286], abs=1e-6)


@pytest.mark.parametrize(("change", "kind"), [({"PCX1": 1.02}, "peak-slip"), ({"PKY6": 0.9}, "camber")])
@pytest.mark.parametrize("options", [{}, {"axes": "sae"}, {"side": "right"}])
def test_the_audit_notices(change, kind, options):
    def problems(tyre):
        return [remark.kind for remark in mfref.load(tyre, **options).audit() if remark.level == "problem"]

    assert (problems(TRUTH), problems(TRUTH.changed(change))) == ([], [kind])
