"""Peaks, asymptotes and the slip for a wanted force."""

import numpy as np
import pytest
from tyres import tyre_of

import mfref
from mfref import Q
from mfref.tyre import load_si

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
LOAD = Q(4, "kN")
SLIPS = {"Fx": "kappa", "Fy": "alpha", "Mz": "alpha"}
CURVES = [
    ("road-wet", "Fx0"),
    ("bakker1987 sae", "Fy0"),
    ("bakker1987", "Mz0"),
    ("pac89-example", "Fx0"),
    ("dense94", "Fy0"),
    ("dense52 mfeval", "Fx0"),
    ("dense61 right", "Fy0"),
    ("dense61 book", "Mz"),
    ("dense62 star turn-slip", "Fy"),
]


def setting(tyre):
    camber = {"gamma": Q([[-3], [2]], "deg")} if "gamma" in tyre.inputs else {}
    return {"Fz": Q([2.5, 4, 6], "kN") * load_si(tyre).sign("Fz"), **camber}


def along(tyre, output, slip, inputs):
    return tyre.evaluate(output, **{SLIPS[output[:2]]: slip}, **inputs)[output]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize(("case", "output"), CURVES)
def test_nothing_before_or_just_after_a_peak_is_higher(case, output, direction):
    tyre = tyre_of(case)
    peak = tyre.peak(output, direction=direction, **setting(tyre))
    assert peak.exists.all()
    assert (np.sign(peak.slip.m) == direction).all()
    shares = np.append(np.linspace(0, 1, 50), [1 - 1e-5, 1 + 1e-5, 1.02])[:, None, None]
    curve = along(tyre, output, shares * peak.slip, setting(tyre))
    np.testing.assert_allclose((curve.m / peak.value.m).max(axis=0), 1, rtol=1e-14)


@pytest.mark.parametrize(("case", "output"), CURVES)
def test_slip_for_inverts_the_curve_between_its_peaks(case, output):
    tyre = tyre_of(case)
    slip = np.array([-0.5, 0, 0.3, 0.9])[:, None, None] * tyre.peak(output, **setting(tyre)).slip
    found = tyre.slip_for(output, along(tyre, output, slip, setting(tyre)), **setting(tyre))
    np.testing.assert_allclose(found.m, slip.m, rtol=1e-10, atol=1e-13)


def test_published_peaks():
    peak = tyre_of("bakker1987").peak("Fy0", Fz=LOAD)
    assert (peak.slip.m_as("deg"), peak.value.m_as("N")) == pytest.approx((9.3509, -3690.4), abs=5e-5)
    for road, slip in {"dry": 0.1802, "wet": 0.0882, "snow": 0.3115, "ice": 0.3894}.items():
        assert tyre_of(f"road-{road}").peak("Fx", Fz=LOAD).slip.m == pytest.approx(slip, abs=5e-5)


def test_grip_moves_the_peak_in_proportion_however_small():
    grip = np.array([1, 0.5, 1e-4])
    slip = tyre_of("bakker1987").peak("Fy0", Fz=LOAD, mu=Q(grip, "")).slip.m
    np.testing.assert_allclose(slip, slip[0] * grip, rtol=1e-12)


def test_a_dip_from_camber_thrust_is_not_the_peak():
    peak = tyre_of("bakker1987").peak("Fy", Fz=LOAD, kappa=Q(0.1, ""), gamma=Q([-3, 3], "deg"))
    assert (peak.value.m < -3000).all()


@pytest.mark.parametrize("shape", [0.9, 1.0])
def test_without_a_peak_the_answer_is_what_the_curve_tends_to(shape):
    tyre = tyre_of("bakker1987").changed(a0=shape)
    slip, value, exists = tyre.peak("Fy0", direction=-1, Fz=LOAD)
    assert (slip.m, exists) == (-np.inf, False)
    assert value.m == pytest.approx(3690.4 * np.sin(shape * np.pi / 2))
    assert not tyre.peak("Fy", Fz=LOAD).exists


def test_a_lifted_wheel_has_no_peak_and_needs_no_slip():
    tyre, loads = tyre_of("bakker1987"), Q([0, 4], "kN")
    peak = tyre.peak("Fy0", Fz=loads)
    assert (peak.exists.tolist(), peak.value.m[0]) == ([False, True], 0)
    assert tyre.slip_for("Fy0", Q(0, "N"), Fz=loads).m.tolist() == [0, 0]


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("case", ["road-dry", "road-wet", "pac89-example", "dense94 sae", "dense61"])
def test_the_asymptote_is_the_force_at_a_huge_slip(case, direction):
    tyre = tyre_of(case)
    far = along(tyre, "Fx0", Q(direction * 1e6, ""), setting(tyre))
    np.testing.assert_allclose(tyre.asymptote("Fx0", direction=direction, **setting(tyre)).m, far.m, rtol=1e-4)


def test_friction_that_fades_with_slip_speed_leaves_no_force():
    tyre = tyre_of("dense61 book").changed(LMUV=0.3)
    assert [tyre.asymptote(output, Fz=LOAD).m for output in ("Fx0", "Fy0")] == pytest.approx([0, 0], abs=1e-3)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda tyre: tyre.peak("Kya", Fz=LOAD), "not a curve"),
        (lambda tyre: tyre.peak("Fy0", Fz=LOAD, alpha=Q(1, "deg")), "searched along"),
        (lambda tyre: tyre.peak("Fy0", Fz=LOAD, direction=0), "direction is 0"),
        (lambda tyre: tyre.asymptote("Fy", Fz=LOAD), "Only a pure-slip"),
        (lambda tyre: tyre.slip_for("Fy0", Q(5, "kN"), Fz=LOAD), "from -3690.4 to 3690.4 N"),
        (lambda tyre: tyre.slip_for("Fy0", Q([1, 2, 3], "kN"), Fz=Q([4, 5], "kN")), "do not broadcast"),
    ],
)
def test_bad_requests_are_refused(ask, message):
    with pytest.raises(mfref.MfrefError, match=message):
        ask(tyre_of("bakker1987"))
