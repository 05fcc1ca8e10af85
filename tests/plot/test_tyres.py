import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfref
from mfref import Q, RangeError, RangeWarning, UnitError, UsageError, plot

BAKKER = mfref.load("bakker1987")
LOAD = Q(4, "kN")


@pytest.mark.parametrize(
    ("name", "panels"), [("bakker1987", 9), ("pac94-example", 9), ("mf61-example", 9), ("basic", 2), ("road-ice", 1)]
)
def test_overview_suits_the_set_and_stays_in_its_range(name, panels):
    figure = plot.overview(name)
    assert len(figure.axes) == panels
    assert all(text.endswith("]") for axes in figure.axes for text in (axes.get_xlabel(), axes.get_ylabel()))


def test_nothing_overlaps_or_leaves_the_sheet():
    figure = plot.overview("bakker1987", "pac89-example", Fz=Q([3, 6], "kN"), labels=["long " * 30])
    boxes = [part.get_tightbbox() for part in (*figure.axes, *figure.legends, *figure.texts)]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_curves_hold_the_tyres_numbers_in_the_units_on_the_axes(curves_of, legends_of):
    figure = plot.curves(BAKKER, Fz=Q([2, 4], "kN"))
    assert [(axes.get_xlabel(), axes.get_ylabel()) for axes in figure.axes] == [
        ("Slip ratio κ [%]", "Longitudinal force Fx [N]"),
        ("Slip angle α [deg]", "Lateral force Fy [N]"),
        ("Slip angle α [deg]", "Aligning moment Mz [N·m]"),
    ]
    assert legends_of(figure) == {"Load Fz": ["2 kN", "4 kN"]}
    alpha, Fy = curves_of(figure.axes[1])["bakker1987, Fz = 4 kN"]
    assert_allclose([alpha[0], alpha[-1], np.interp(5, alpha, Fy)], [-20, 20, -3389.6], rtol=1e-4)
    colours = [handle.get_color() for handle in figure.legends[0].legend_handles]
    assert [line.get_color() for line in figure.axes[1].lines] == colours
    assert colours[0] != colours[1]


def test_other_units_and_axes(curves_of):
    (axes,) = plot.curves(BAKKER, outputs="Fy", Fz=-LOAD, axes="sae", show_in=["lbf", "rad"]).axes
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Slip angle α [rad]", "Lateral force Fy [lbf]")
    assert np.interp(np.radians(5), *curves_of(axes)["bakker1987"]) == pytest.approx(-762.0, rel=1e-3)


def test_another_family_replaces_the_loads_or_gets_panels_and_then_dashes(legends_of, caption_of):
    figure = plot.curves(BAKKER, outputs="Fx", mu=Q([0.5, 1], ""))
    assert legends_of(figure) == {"Relative grip μ": ["0.5", "1"]}
    assert caption_of(figure.axes[0]) == "Fz = 4 kN"
    figure = plot.curves(BAKKER, outputs="Fy", Fz=Q([2, 4], "kN"), gamma=Q([0, 3], "deg"), mu=Q([0.5, 1], ""))
    assert [caption_of(axes) for axes in figure.axes] == ["Fz = 2 kN", "Fz = 4 kN"]
    assert [line.get_linestyle() for line in figure.axes[0].lines] == ["-", "--", "-", "--"]
    assert legends_of(figure) == {"Camber γ": ["0 deg", "3 deg"], "Relative grip μ": ["0.5", "1"]}


def test_a_sweep_sets_one_axis_and_leaves_the_other_slip_at_zero(curves_of):
    along, across, _ = plot.curves(BAKKER, Fz=LOAD, alpha=Q(np.arange(2, 13), "deg")).axes
    kappa, Fx = curves_of(along)["bakker1987"]
    assert_allclose(Fx, BAKKER.evaluate("Fx0", Fz=LOAD, kappa=Q(kappa, "%")).Fx0.m, atol=1e-6)
    assert_allclose(curves_of(across)["bakker1987"][0][[0, -1]], [2, 12])


def test_the_ellipse_joins_the_combined_curves(curves_of):
    label, angles = "bakker1987, α = 6 deg", Q([2, 6], "deg")
    (kappa, Fx), (_, Fy) = (curves_of(axes)[label] for axes in plot.combined(BAKKER, alpha=angles).axes)
    assert_allclose(Fy, BAKKER.evaluate("Fy", Fz=LOAD, kappa=Q(kappa, "%"), alpha=angles[1]).Fy.m)
    (axes,) = plot.ellipse(BAKKER, alpha=angles).axes
    assert_allclose(curves_of(axes)[label], (Fx, Fy))
    assert axes.get_aspect() == 1


def test_stiffness_against_load(curves_of):
    slip, cornering, *_ = plot.stiffness(BAKKER).axes
    assert cornering.get_ylabel() == "Cornering stiffness ∂Fy0/∂α [N/deg]"
    assert np.interp(4, *curves_of(cornering)["bakker1987"]) == pytest.approx(-1027.33, rel=1e-4)
    assert np.interp(4, *curves_of(slip)["bakker1987"]) == pytest.approx(BAKKER.slip_stiffness(Fz=LOAD).m / 100, 1e-4)


def test_a_surface_over_both_slips():
    (axes,) = plot.surface(BAKKER, outputs="Fy", against=["kappa", "alpha"], Fz=LOAD).axes
    assert (axes.get_ylabel(), axes.get_zlabel()) == ("Slip angle α [deg]", "Fy [N]")
    assert_allclose(axes.xy_dataLim.get_points(), [[-100, -20], [100, 20]])
    assert_allclose(axes.zz_dataLim.intervalx, [-3690.4, 3690.4], rtol=1e-3)


def test_variants_are_overlaid_and_named(curves_of):
    options = {"outputs": "Fx", "alpha": Q(4, "deg"), "compare": ["ellipse", "similarity"]}
    found = curves_of(plot.combined(BAKKER, **options).axes[0])
    assert list(found) == ["bakker1987 (similarity)", "bakker1987 (ellipse)"]
    kappa, Fx = found["bakker1987 (ellipse)"]
    other = mfref.load(BAKKER, variant="ellipse")
    assert_allclose(Fx, other.evaluate("Fx", Fz=LOAD, kappa=Q(kappa, "%"), alpha=Q(4, "deg")).Fx.m)


def test_a_tyre_without_a_load_is_drawn_once_beside_one_that_has_it(curves_of):
    found = curves_of(plot.curves("basic", BAKKER, outputs="Fx", Fz=Q([2, 4], "kN")).axes[0])
    assert list(found) == ["basic", "bakker1987, Fz = 2 kN", "bakker1987, Fz = 4 kN"]


def test_one_range_warning_points_at_the_caller():
    with pytest.warns(RangeWarning, match="Fz reaches 9 kN") as caught:
        plot.curves(BAKKER, Fz=Q(9, "kN"), alpha=Q([0, 25], "deg"))
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("draw", "tyre", "options", "error", "message"),
    [
        (plot.curves, BAKKER, {"Fz": 4000}, UnitError, "bare number"),
        (plot.curves, BAKKER, {"kappa": Q(5, "deg")}, UnitError, "an angle"),
        (plot.curves, BAKKER, {"alpha": Q([0, 5], "rad")}, RangeError, "not rad"),
        (plot.curves, BAKKER, {"Fz": Q([], "N")}, RangeError, "at least one value"),
        (plot.curves, BAKKER, {"output": "Fy"}, UsageError, "Did you mean outputs"),
        (plot.curves, BAKKER, {"outputs": "Fyy"}, UsageError, "Did you mean Fy"),
        (plot.curves, BAKKER, {"outputs": "Fy", "alpha": Q(5, "deg")}, UsageError, "alpha is an axis"),
        (plot.curves, BAKKER, {"Fz": Q(np.arange(1, 300), "N")}, UsageError, "--against Fz"),
        (plot.curves, BAKKER, {"show_in": "kg"}, UnitError, "Nothing is shown in 'kg'"),
        (plot.curves, "basic", {"Fz": LOAD}, UsageError, "has the input Fz"),
        (plot.curves, "baker1987", {}, UsageError, "Did you mean bakker1987"),
        (plot.ellipse, "road-dry", {}, UsageError, "road-dry has Fx"),
        (plot.surface, BAKKER, {"mu": Q([0.5, 1], "")}, UsageError, "one value of mu"),
        (plot.residuals, BAKKER, {}, UsageError, "a tyre and a table"),
    ],
)
def test_refusals_name_the_cause(draw, tyre, options, error, message):
    with pytest.raises(error, match=message):
        draw(tyre, **options)


def test_compared_tyres_are_drawn_at_one_pressure(curves_of):
    tyre = mfref.load("mf61-example")
    figure = plot.curves(tyre, tyre.changed(INFLPRES=Q(180, "kPa")), outputs="Fy", Fz=Q(4, "kN"), labels=["a", "b"])
    found = curves_of(figure.axes[0])
    assert_allclose(found["a"], found["b"])
    assert figure.get_suptitle().replace("\xa0", " ").endswith("all at p = 230 kPa")


def test_what_lies_outside_the_fitted_range_is_pale(legends_of):
    with pytest.warns(mfref.RangeWarning, match="alpha"):
        figure = plot.curves("bakker1987", outputs="Fy", Fz=Q(4, "kN"), alpha=Q([0, 40], "deg"))
    pale, full = (line.get_xdata()[np.isfinite(line.get_ydata())] for line in figure.axes[0].lines[1:])
    assert (pale.min(), pale.max(), full.max()) == pytest.approx((20, 40, 20), abs=0.5)
    assert figure.axes[0].lines[1].get_alpha() < 0.5
    assert "outside the fitted range" in legends_of(figure)[""]


@pytest.mark.parametrize(
    ("tyres", "inputs"),
    [(["mf61-example", "mf52-example", "bakker1987"], {}), (["mf61-example"], {"gamma": Q([-4, 0, 4], "deg")})],
)
def test_three_tyres_or_cambers_get_a_panel_for_each_load(tyres, inputs, caption_of):
    figure = plot.curves(*tyres, outputs="Fy", Fz=Q([3, 6], "kN"), **inputs)
    assert [caption_of(axes) for axes in figure.axes] == ["Fz = 3 kN", "Fz = 6 kN"]
    assert all(len({str(line.get_color()) for line in axes.lines}) == len(axes.lines) == 3 for axes in figure.axes)
