"""The unit gate and the range gate, through `evaluate`."""

import warnings

import numpy as np
import pint
import pytest

import mfref
from mfref import Q

TYRE, MF = mfref.load("bakker1987"), mfref.load("mf61-example")
LOAD, ANGLE = Q(4, "kN"), Q(5, "deg")
RIGHT = pytest.approx(-3389.600985092467, rel=1e-14)


def lateral(**inputs):
    return TYRE.evaluate("Fy", **{"Fz": LOAD, "alpha": ANGLE} | inputs).Fy


@pytest.mark.parametrize("load", ["N", "lbf", "kgf", "kg*m/s**2", "dyne"])
@pytest.mark.parametrize("angle", ["rad", "arcmin", "turn"])
def test_any_unit_of_the_right_kind_converts(load, angle):
    assert lateral(Fz=LOAD.to(load), alpha=ANGLE.to(angle)).m_as("N") == RIGHT


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"Fz": 4000}, 'Fz .vertical load.: got the bare number 4000; needs a force. Write Q.4000, "N"'),
        ({"Fz": Q(400, "kg")}, "a mass; needs a force.*mfref.weight"),
        ({"Fz": Q(900, "lb")}, "mfref.weight"),
        ({"kappa": Q(5, "deg")}, "an angle; needs a ratio.*slip_ratio"),
        ({"alpha": Q(5, "percent")}, "a ratio; needs an angle.*slip_angle"),
        ({"alpha": Q(0.1, "")}, "needs an angle"),
        ({"kappa": 0.1}, "bare number"),
        ({"kappa": Q(3, "dB")}, "needs a ratio"),
        ({"Fz": "4 kN"}, "the text"),
        ({"Fz": np.ones(3)}, "ndarray with no pint unit"),
        ({"alpha": [ANGLE, Q(5, "percent")]}, "needs an angle"),
        ({"alpha": Q(1j, "deg")}, "real numbers"),
    ],
)
def test_a_value_of_the_wrong_kind_is_refused_with_the_fix(inputs, message):
    with pytest.raises(mfref.UnitError, match=message):
        lateral(**inputs)


@pytest.mark.parametrize(
    ("tyre", "inputs", "message"),
    [
        (TYRE, {"Fz": Q(-4, "kN")}, 'axes="sae"'),
        (TYRE, {"Fz": Q(4000, "kN")}, "Was 4000 N meant"),
        (TYRE, {"Fz": Q(46, "kN")}, "stop making sense"),
        (TYRE, {"alpha": Q(5, "rad")}, "Was 5 deg meant"),
        (TYRE, {"alpha": Q([1, np.nan, np.nan], "deg")}, r"nan at index 1 \(2 in all\)"),
        (TYRE, {"alpha": Q(np.ma.masked_equal([1, 2], 2), "deg")}, "nan at index 1"),
        (TYRE, {"kappa": Q(np.inf, "")}, "finite"),
        (TYRE, {"mu": Q(80, "")}, "per cent"),
        (mfref.load("road-dry"), {"Fz": Q(4000, "kN")}, "Was 4000 N meant"),
        (mfref.load("bakker1987", axes="sae"), {}, "in SAE axes a load is negative"),
        (MF.changed(INFLPRES=Q(2.3, "Pa")), {}, "INFLPRES"),
        (MF.changed(FNOMIN=Q(4.2, "N")), {}, "audit the set"),
        (MF, {"p": Q(2.2, "Pa")}, "unit"),
        (MF, {"phit": Q(0.1, "1/m")}, "turn-slip"),
        (mfref.load(MF, variant="limits"), {"Fz": Q(4000, "kN")}, "Was 4000 N meant"),
    ],
)
def test_a_slip_of_the_unit_or_sign_is_refused_with_its_likely_cause(tyre, inputs, message):
    with pytest.raises(mfref.RangeError, match=message):
        tyre.evaluate(**{"Fz": LOAD} | inputs)


def test_every_bad_input_is_reported_at_once():
    with pytest.raises(mfref.UnitError, match=r"(?s)cannot use 4 of.*Fz.*kappa.*alpha.*Vx.*no such input"):
        TYRE.evaluate(Fz=Q(400, "kg"), kappa=ANGLE, alpha=Q(5, "rad"), Vx=Q(1, "m/s"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TYRE.evaluate(alpha=ANGLE), "Fz.*not given"),
        (lambda: mfref.load("basic").evaluate(Fz=LOAD), "no such input"),
        (lambda: TYRE.evaluate(LOAD), "by keyword"),
        (lambda: TYRE.evaluate(["Fy"], Fz=LOAD), "by keyword"),
        (lambda: TYRE.evaluate("fy", Fz=LOAD), "Did you mean Fy"),
        (lambda: TYRE.evaluate(Fz=LOAD).Mx, "not among these results"),
        (lambda: TYRE.evaluate(Fz=Q([1, 2], "kN"), alpha=Q([1, 2, 3], "deg")), "do not broadcast"),
        (lambda: TYRE.derivative("Fy", ["alpha"]), "one by one"),
        (lambda: mfref.load("baker1987"), "Did you mean bakker1987"),
        (lambda: mfref.load("bakker1987", variant=["ellipse", "similarity"]), "exclude each other"),
        (lambda: mfref.load("bakker1987", axes="sea"), "no axes"),
    ],
)
def test_misuse_is_explained(call, message):
    with pytest.raises(mfref.UsageError, match=message):
        call()


def test_values_outside_the_fitted_range_are_unclipped_and_warn_once():
    with pytest.warns(mfref.RangeWarning, match="Fz reaches 12 kN.*alpha reaches 30 deg") as caught:
        forces = lateral(Fz=Q([8, 12], "kN"), alpha=Q(30, "deg")).m
    assert [warning.filename for warning in caught] == [__file__]
    assert forces[1] < forces[0]


def test_the_ends_of_the_range_and_a_lifted_wheel_do_not_warn():
    with warnings.catch_warnings(action="error"):
        assert lateral(Fz=Q(8000, "N"), alpha=Q(20, "deg").to("rad")).m < 0
        assert MF.evaluate(Fz=Q([0, 4], "kN")).Fx.m[0] == 0


def test_limits_takes_a_negative_load_as_lift_off():
    assert not any(value.m for value in mfref.load(MF, variant="limits").evaluate(Fz=-LOAD, alpha=ANGLE).values())


def test_results_are_in_the_callers_registry():
    units = pint.UnitRegistry()
    assert (lateral(Fz=4 * units.kN, alpha=5 * units.deg) + 0 * units.N).m_as("N") == RIGHT


@pytest.mark.parametrize("dtype", [np.int16, np.uint32, np.float32, ">f8"])
def test_arrays_of_any_real_type_are_worked_in_double_precision(dtype):
    load = np.array([4000], dtype=dtype)
    assert lateral(Fz=Q(load, "N"), alpha=Q(np.array([5], dtype=dtype), "deg")).m[0] == RIGHT
    assert load[0] == 4000


def test_a_list_of_quantities_is_converted_item_by_item():
    assert list(lateral(alpha=[ANGLE, ANGLE.to("rad")]).m) == [RIGHT, RIGHT]


def test_inputs_from_masses_and_speeds():
    assert mfref.weight(Q(100, "lb")).m_as("lbf") == pytest.approx(100)
    assert mfref.slip_ratio(omega=Q(600, "rpm"), Re=Q(300, "mm"), Vx=Q(72, "km/h")).m == pytest.approx(0.3 * np.pi - 1)
    assert mfref.slip_angle(Vx=Q(-10, "m/s"), Vy=Q(36, "km/h")).m_as("deg") == pytest.approx(45)
    with pytest.raises(mfref.UnitError, match="omega"):
        mfref.slip_ratio(omega=Q(10, "Hz"), Re=Q(0.3, "m"), Vx=Q(20, "m/s"))
    with pytest.raises(mfref.RangeError, match="models differ"):
        mfref.slip_ratio(omega=Q(0, "rad/s"), Re=Q(0.3, "m"), Vx=Q(-5, "m/s"))
    with pytest.raises(mfref.RangeError, match="standstill"):
        mfref.slip_ratio(omega=Q(1, "rad/s"), Re=Q(0.3, "m"), Vx=Q(0, "m/s"))
