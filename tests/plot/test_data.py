import numpy as np
import pytest
from numpy.testing import assert_allclose
from support import ROOT, SHARED, needs_shared

import mfref
from mfref import MfrefWarning, Q, UsageError, plot

BAKKER = mfref.load("bakker1987")
RIG = ROOT / "docs" / "examples" / "rig.csv"


def sweeps(loads=(2, 4), cambers=(0,), points=41):
    Fz, gamma, alpha = (each.ravel() for each in np.meshgrid(loads, cambers, np.linspace(-10, 10, points)))
    inputs = {"Fz": Q(Fz, "kN"), "gamma": Q(gamma, "deg"), "alpha": Q(alpha, "deg")}
    return inputs | {"Fy": BAKKER.evaluate("Fy", **inputs).Fy}


def test_rows_are_split_by_load_and_held_at_zero_camber(curves_of, caption_of):
    data = sweeps(cambers=(-2, 0, 2))
    (axes,) = plot.curves(data).axes
    assert caption_of(axes) == "γ = 0 deg; 82 of 246 rows"
    rows = (data["Fz"].m == 4) & (data["gamma"].m == 0)
    assert_allclose(curves_of(axes)["the data, Fz = 4 kN"], (data["alpha"].m[rows], data["Fy"].m[rows]))


def test_the_overview_tells_two_kinds_of_run_in_one_table_apart(legends_of):
    figure = plot.overview(RIG)
    assert legends_of(figure) == {"Load Fz": ["2 kN", "4 kN", "6 kN"], "Slip angle α": ["0 deg", "3 deg", "6 deg"]}
    assert len(figure.axes) == 6


def test_inputs_pick_rows_or_stand_in_for_a_column(curves_of, caption_of):
    (axes,) = plot.curves(RIG, outputs="Fx", Fz=Q(6.1, "kN"), alpha=Q(3, "deg")).axes
    assert caption_of(axes) == "Fz = 6 kN, α = 3 deg"
    assert len(curves_of(axes)["rig.csv"][0]) == 50
    with pytest.raises(UsageError, match=r"no rows at Fz = 3 kN\. Choose from"):
        plot.curves(RIG, Fz=Q(3, "kN"))
    loadless = {name: column for name, column in sweeps(loads=[3]).items() if name != "Fz"}
    with pytest.raises(UsageError, match="Fz"):
        plot.residuals(BAKKER, loadless)
    assert_allclose(curves_of(plot.residuals(BAKKER, loadless, Fz=Q(3, "kN")).axes[1])["bakker1987"][1], 0, atol=1e-9)


def test_residuals_are_data_minus_tyre_and_skip_blank_cells(curves_of, caption_of):
    data = sweeps(cambers=(0, 2))
    data["Fy"] += Q(np.where(data["gamma"].m == 0, 30.0, 40.0), "N")
    data["Fy"][data["alpha"].m == 0] = Q(np.nan, "N")
    fit, errors = plot.overview(BAKKER, data).axes
    assert caption_of(errors) == "RMSE 35.4 N over all 160 rows"
    assert_allclose(curves_of(errors)["bakker1987, Fz = 2 kN"][1], np.full(40, 30))
    assert_allclose(curves_of(errors)["bakker1987"][1], np.full(80, 40))
    assert np.interp(5, *curves_of(fit)["bakker1987, Fz = 4 kN"]) == pytest.approx(-3389.6, rel=1e-4)


def test_data_in_other_axes_is_noticed():
    data = sweeps()
    data["Fy"] = -data["Fy"]
    with pytest.warns(MfrefWarning, match="opposite sign"):
        plot.residuals(BAKKER, data)
    plot.residuals(BAKKER, data, axes="adapted-sae")


def test_scattered_rows_are_banded_and_predicted_one_by_one(curves_of, legends_of, caption_of):
    random = np.random.default_rng(0)
    inputs = {"Fz": Q(random.uniform(1, 7, 2000), "kN"), "alpha": Q(random.uniform(-9, 9, 2000), "deg")}
    inputs["gamma"] = Q(random.uniform(-5, 5, 2000), "deg")
    figure = plot.curves(BAKKER, inputs | {"Fy": BAKKER.evaluate("Fy", **inputs).Fy})
    found = list(curves_of(figure.axes[0]).values())
    assert [len(x) for x, _ in found] == [500] * 8
    assert_allclose(found[:4], found[4:])
    assert legends_of(figure)["Load Fz"][0].startswith("about 1.")
    assert caption_of(figure.axes[0]) == "any γ"


def test_thinning_a_crowd_keeps_its_outlier(curves_of):
    data = sweeps(loads=[4], points=50_000)
    data["Fy"][12_345] = Q(9, "kN")
    _, Fy = curves_of(plot.residuals(BAKKER, data).axes[0])["the data"]
    assert len(Fy) < 5000
    assert Fy.max() == 9000


def test_an_unsigned_carpet_is_turned_to_the_pictures_axes(tmp_path, curves_of):
    path = tmp_path / "carpet.csv"
    path.write_text("0,2000,4000\n1,500,900\n2,900,1700\n4,1500,2900\n")
    options = {"carpet": "Fy", "units": {"Fz": "N", "alpha": "deg", "Fy": "N"}}
    for axes, sign in (("iso", -1), ("adapted-sae", 1)):
        found = curves_of(plot.curves(path, axes=axes, **options).axes[0])
        assert_allclose(found["carpet.csv, Fz = 4 kN"], ([1, 2, 4], np.multiply(sign, [900, 1700, 2900])))
    assert_allclose(plot.surface(path, **options).axes[0].zz_dataLim.intervalx, [-2900, -500])


@pytest.mark.slow
@needs_shared
def test_ttc_sweeps(legends_of, caption_of):
    folder = SHARED / "measurements" / "ttc-deidentified"
    figure = plot.overview(folder / "obfuscated.tir", folder / "cornering.mat", folder / "drivebrake.mat")
    legends = legends_of(figure)
    assert (len(legends["Load Fz"]), len(legends["Slip angle α"])) == (5 + 1, 3)
    # The published fit's errors in ISO axes, from another implementation.
    assert [caption_of(axes) for axes in figure.axes[3:5]] == [
        "RMSE 162 N over all 76,484 rows",
        "RMSE 166 N over all 59,965 rows",
    ]
