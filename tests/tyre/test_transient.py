"""Transient slip against closed forms, scipy's solver and the steady state."""

import json
import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from support import needs_package, si
from sympy import atan, sin

import mfref
from mfref import Q
from mfref.models.common import Fy, Fz, alpha
from mfref.models.version import Version
from mfref.symbolic import Coefficient, Equation
from mfref.tyre import load_si

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
UNITS = {"t": "s", "Fz": "N", "Vx": "m/s", "Vy": "m/s", "omega": "rad/s", "kappa": "", "alpha": "rad", "gamma": "rad"}
UNITS |= dict.fromkeys(("u", "v", "u0", "v0"), "m")
CONSTANTS = {"SIGMA_X": Q(0.2, "m"), "SIGMA_Y": Q(0.5, "m"), "ROLLING_RADIUS": Q(0.3, "m")}
MF61 = mfref.load("mf61-example")
UNDAMPED = MF61.changed(LOW_SPEED_DAMPING=Q(0, "N*s/m"))
OLDER = ["basic", "road-dry", "bakker1987", "pac89-example", "pac94-example"]


def quantities(values):
    return {name: Q(np.asarray(value, float), UNITS[name]) for name, value in values.items()}


def run(tyre, *names, **history):
    return {name: si(value) for name, value in tyre.simulate(*names, **quantities(history)).items()}


def at(tyre, *names, **point):
    return {name: si(value) for name, value in tyre.evaluate(*names, **quantities(point)).items()}


def lengths(load=4000):
    return at(MF61, "sigma_x", "sigma_y", Fz=load).values()


@pytest.mark.parametrize(
    ("name", "sigma", "forces"),
    [
        ("mf61-example", 0.577210, [-44.362, -763.152, -1112.992, -1166.640]),
        ("mf52-example", 0.557304, [-47.105, -789.551, -1150.070, -1205.276]),
    ],
)
def test_the_forces_of_a_step_are_those_published(name, sigma, forces):
    out = run(
        mfref.load(name), "Fy", "sigma_y", t=np.array([0, 1, 3, 100]) * sigma / 10, Fz=4000, Vx=10, alpha=np.pi / 180
    )
    assert out["sigma_y"] == pytest.approx(sigma, abs=5e-7)
    assert out["Fy"] == pytest.approx(forces, abs=1e-3)


@pytest.mark.parametrize("speed", [0.5, 30, -8])
def test_a_step_in_slip_closes_by_the_distance_rolled(speed):
    t, (sigma_x, sigma_y) = np.array([0, 0.001, 0.02, 0.021, 0.3, 5]), lengths()
    size = 0.05 if abs(speed) < 2.5 else 0.8  # at low speed the limit ends a large slip
    out = run(UNDAMPED, "kappa_prime", "alpha_prime", t=t, Fz=4000, Vx=speed, kappa=size, alpha=size)
    assert out["kappa_prime"] == pytest.approx(-size * np.expm1(-abs(speed) * t / sigma_x), rel=1e-12)
    assert np.tan(out["alpha_prime"]) == pytest.approx(-np.tan(size) * np.expm1(-abs(speed) * t / sigma_y), rel=1e-12)


@pytest.mark.parametrize(
    "case",
    [
        *OLDER,
        *(
            "mf52-example",
            "mf62-example",
            "mf61-example book",
            "mf61-example mfeval limits star",
            "mf61-example ellipse",
        ),
        *("mf61-example sae right", "pac89-example sae", "pac94-example adapted-sae", "bakker1987 adapted-sae right"),
    ],
)
@pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")
def test_it_settles_to_the_steady_state_in_any_axes(case):
    name, *words = case.split()
    axes = next((word for word in words if word.endswith("sae")), "iso")
    variants = [word for word in words if word not in (axes, "right")]
    tyre = mfref.load(name, variant=variants, axes=axes, side="right" if "right" in words else None)
    tyre = tyre.changed(CONSTANTS) if name in OLDER else tyre
    point = {"Fz": -5000 if axes == "sae" else 5000, "kappa": -0.04, "alpha": 0.06, "gamma": 0.05, "Vx": 12}
    point = {name: value for name, value in point.items() if name in tyre.inputs}
    steady, by_slips = at(tyre, **point), run(tyre, t=[0, 9], **point | {"Vx": 12})
    speeds = {name: value for name, value in point.items() if name not in ("kappa", "alpha")} | {"Vx": 12}
    speeds["omega"] = 12 * 0.96 / 0.3 if name in OLDER else at(tyre, "omega", **point)["omega"]
    if "alpha" in point:  # Vy lies along y, which points the other way in adapted SAE axes while alpha does not
        speeds["Vy"] = 12 * np.tan(0.06) * (-1 if axes == "adapted-sae" else 1)
        assert by_slips["v"][-1] * by_slips["Fy"][-1] > 0
    by_speeds = run(tyre, t=[0, 9], **speeds)
    for output, value in steady.items():
        assert (by_slips[output][-1], by_speeds[output][-1]) == pytest.approx((value, value), rel=1e-8), output


@pytest.mark.parametrize("wavelength", [1.0, 3.6, 30.0])
def test_a_sine_has_the_gain_and_lag_of_a_first_order_filter(wavelength):
    s, (_, sigma) = np.linspace(0, 20 + wavelength, 20_001), lengths()
    out = run(MF61, "tan_alpha_prime", t=s / 10, Fz=4000, Vx=10, Vy=0.2 * np.sin(2 * np.pi * s / wavelength))
    ratio = 2 * np.pi * sigma / wavelength
    wanted = 0.02 * np.sin(2 * np.pi * s / wavelength - np.arctan(ratio)) / np.hypot(1, ratio)
    assert out["tan_alpha_prime"][s > 20] == pytest.approx(wanted[s > 20], abs=1e-7)


def test_at_rest_it_is_a_spring_and_a_damper():
    force = run(UNDAMPED, "Fy", t=[0, 1], Fz=4000, Vx=0, Vy=1e-8, omega=0)["Fy"]
    assert np.diff(force)[0] / 1e-8 == pytest.approx(-114_028, abs=1)
    assert at(MF61, "cy", Fz=4000)["cy"] == pytest.approx(114_061, abs=1)
    damping = mfref.load(MF61, variant=["symmetric", "transient"]).jacobian(["Fx", "Fy"], ["Vx", "Vy"])
    for speed, expected in ((0, 770), (1.25, 385), (2.6, 0)):
        slopes = damping(
            **quantities({"Fz": 4000, "Vx": speed, "omega": speed / at(MF61, "Re", Fz=4000, Vx=speed)["Re"]})
        )
        assert (-si(slopes["Fx", "Vx"]), -si(slopes["Fy", "Vy"])) == pytest.approx((expected, expected), rel=2e-3)


@pytest.mark.parametrize(("h", "speed"), [(1e-9, 20), (0.01, 20), (1e6, 20), (0.01, 0), (0.3, -5)])
def test_one_step_is_exact_at_any_length(h, speed):
    z, tyre = abs(speed) * h / 0.2, MF61.changed(CONSTANTS)
    found = run(tyre, "Fx", t=[0, h], Fz=4000, Vx=speed, omega=(speed + 0.1) / 0.3, u0=0.004)["u"][-1]
    assert found == pytest.approx(0.004 * np.exp(-z) + 0.1 * h * (-np.expm1(-z) / z if z else 1), rel=1e-12)


def test_a_step_in_load_keeps_the_deflection_and_so_moves_the_slip():
    out = run(MF61, "kappa_prime", t=[0, 1, 1], Fz=[4000, 4000, 6000], Vx=10, kappa=0.02)
    assert out["u"][2] == out["u"][1]
    assert out["kappa_prime"][2] == pytest.approx(0.02 * next(iter(lengths())) / next(iter(lengths(6000))))


@pytest.mark.parametrize("variant", [(), ("limits",), ("star",), ("book",), ("mfeval", "star", "limits")])
def test_the_forces_ignore_the_direction_of_travel_and_the_moments_follow_it(variant):
    tyre, (sigma_x, sigma_y) = mfref.load(UNDAMPED, variant=["transient", *variant]), lengths()
    speeds = np.array([10, 0, -10])
    out = at(
        tyre,
        "Fx",
        "Fy",
        "My",
        "t",
        Fz=4000,
        u=0.05 * sigma_x,
        v=-np.tan(np.radians(2)) * sigma_y,
        Vx=speeds,
        omega=speeds / 0.3,
    )
    assert (out["Fx"], out["Fy"]) == (pytest.approx(3305, abs=1), pytest.approx(-1855, abs=1))
    for name in ("My", "t"):
        assert out[name][0] != 0
        assert out[name] == pytest.approx(out[name][0] * np.sign(speeds))


@pytest.mark.parametrize("step", [1e-3, 0.3, 1e4])
def test_a_sliding_tyre_stops_at_the_limit_at_any_step_and_then_unloads(step):
    tyre, t = mfref.load(UNDAMPED, variant="symmetric"), np.arange(0, max(0.6, step) + step / 2, step)
    known = at(tyre, "Dy", "cy", Fz=4000)
    v = run(tyre, "Fy", t=[*t, t[-1], t[-1] + 0.01], Fz=4000, Vx=0, omega=0, Vy=[*np.ones(len(t)), -1, -1])["v"]
    assert v[-3:] == pytest.approx(-3 * known["Dy"] / known["cy"] + np.array([0, 0, 0.01]))


CORNERS = {
    "t": [0, 0.3, 0.5, 1, 1.5, 2, 2.21, 2.4, 3, 4],
    "Fz": [4000, 4000, 6000, 3000, 4000, 4000, -1000, 4000, 4000, 2000],
    "Vx": [10, 10, 8, 2, 0, 0, 0, 0, -3, 5],
    "Vy": [0, 0.5, -0.5, 0.3, 0.2, -0.3, 0, 0.1, 0.2, 0],
    "omega": [33, 30, 20, 0, 0, 2, 1, -1, -11, 17],
}


def sampled(t):
    return {name: np.interp(t, CORNERS["t"], values) for name, values in CORNERS.items()}


@pytest.mark.slow
@pytest.mark.parametrize("variant", [(), ("uncoupled",)])
def test_through_standstill_lift_off_and_reverse_it_converges_to_scipy_on_the_export(variant):
    tyre, code = mfref.load(MF61, variant=["transient", *variant]), {}
    exec(mfref.export(tyre, "python", inputs=["Fz", "Vx", "Vy", "omega", "u", "v"], outputs=["du_dt", "dv_dt"]), code)
    solution = solve_ivp(
        lambda t, x: code["tyre"](*list(sampled(t).values())[1:], *x),
        (0, 4),
        [0, 0],
        rtol=1e-6,
        atol=1e-9,
        max_step=2e-3,
        dense_output=True,
    )
    # The deflections reach 147 mm. The limit switches on inside a step, so there the error falls as the step does.
    for count, allowed in ((0, 1.5e-3), (4001, 5e-4), (40_001, 2e-5)):
        t = np.union1d(CORNERS["t"], np.linspace(0, 4, count))
        out, is_calm = (
            run(tyre, **sampled(t)),
            abs(t - 2.21) > 0.055,
        )  # in the air the export takes a moment to spring back
        assert abs(np.array([out["u"], out["v"]]) - solution.sol(t))[:, is_calm].max() < allowed
        assert not np.any([values[sampled(t)["Fz"] <= 0] for name, values in out.items() if name != "t"])


@pytest.mark.slow
@needs_package("numba")
def test_numba_gives_the_same_history():
    history = sampled(np.linspace(0, 4, 20_001))
    compiled, plain = run(mfref.load(MF61, backend="numba"), **history), run(MF61, **history)
    for name, values in plain.items():
        assert compiled[name] == pytest.approx(values, abs=1e-9 * abs(values).max()), name


def test_any_history_gives_bounded_forces():
    random = np.random.default_rng(0)
    history = {
        name: random.choice([0, 1e-9, 0.01, 1], 2000) * random.uniform(-40, 40, 2000) for name in ("Vx", "Vy", "omega")
    }
    loads = random.choice([-100, 0, 1e-6, 10, 4000], 2000)
    out = run(MF61, t=np.cumsum(random.choice([0, 1e-9, 1e-3, 1, 1e4], 2000)), Fz=loads, **history)
    assert np.all(np.hypot(out["Fx"], out["Fy"]) <= 2.5 * np.maximum(loads, 0))


def test_what_a_set_lacks_is_named_with_the_way_to_give_it():
    history = {"t": [0, 1], "Fz": 4000, "Vx": 10, "Vy": 0.1}
    with pytest.raises(mfref.ParameterError, match=r"(?s)Fy needs SIGMA_Y\n.*tyre.changed\(SIGMA_Y"):
        run(mfref.load("pac89-example"), **history)
    unknown = mfref.load("mf52-example").changed(PTY1=0)
    with pytest.raises(mfref.ParameterError, match=r"PTY1 \(or SIGMA_Y\)"):
        run(unknown, **history)
    for tyre in (unknown, mfref.load("pac89-example")):
        assert run(tyre.changed(SIGMA_Y=Q(50, "cm")), **history)["v"][-1] == pytest.approx(-0.005)
    with pytest.raises(mfref.ParameterError, match="negative"):
        MF61.changed(SIGMA_X=Q(-1, "m"))
    with pytest.raises(mfref.UsageError, match="turn slip"):
        mfref.load(MF61, variant=["transient", "turn-slip"])
    with pytest.raises(mfref.UsageError, match=r"omega .*not given"):
        at(mfref.load(MF61, variant="transient"), Fz=4000, Vx=1)


def test_a_set_with_one_curve_needs_nothing_of_the_other():
    tyre = mfref.basic(Fy=(Q(8, "1/rad"), 1.2, Q(800, "N"), 0.4)).changed(SIGMA_Y=Q(0.5, "m"))
    limit, damping, stiffness = 3 * 800, 770, 8 * 1.2 * 800 / 0.5
    assert run(tyre, t=[0, 1], Vx=0, Vy=1)["v"][-1] == pytest.approx(-(limit - damping) / stiffness)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"t": [0, 2, 1]}, "backwards at index 2"),
        ({"t": [0, np.nan, 1]}, "t is nan at index 1"),
        ({"t": 1}, "list of times"),
        ({"Vy": [0, np.nan, 0]}, "Vy .* nan at index 1"),
        ({"Fz": [4000, -np.inf, 0]}, "Fz .* -inf at index 1"),
        ({"Vy": [0, 1]}, "needs one value, or 3"),
        ({"Fz": -4000}, "a load is positive"),
        ({"alpha": 0.1}, "Vy or alpha, not both"),
        ({"v": 0.1}, "as v0"),
        ({"v0": [0, 1]}, "one finite length"),
    ],
)
def test_a_bad_history_is_refused(change, words):
    with pytest.raises(mfref.MfrefError, match=words):
        run(MF61, **{"t": [0, 1, 2], "Fz": 4000, "Vx": 10, "Vy": 0.1} | change)


@pytest.mark.parametrize(
    ("name", "suffix"), [("mf61-example", "tir"), ("pac89-example", "tir"), ("bakker1987", "toml")]
)
@pytest.mark.filterwarnings("ignore:A .tir file cannot tell")
def test_a_transient_tyre_is_saved_and_pickled_whole(name, suffix, tmp_path):
    tyre = mfref.load(name, variant="transient").changed(CONSTANTS, LOW_SPEED=Q(3.6, "km/h"))
    tyre.save(tmp_path / f"tyre.{suffix}")
    point = {"Fz": 4000, "u": 0.003, "v": 0.01, "Vx": 0.7, "Vy": 0.1, "omega": 2}
    for copy in (mfref.load(tmp_path / f"tyre.{suffix}"), pickle.loads(pickle.dumps(tyre))):
        assert at(copy, **point) == pytest.approx(at(tyre, **point))
    assert tyre.cornering_stiffness(Fz=Q(4, "kN")) == mfref.load(name).cornering_stiffness(Fz=Q(4, "kN"))


@pytest.mark.slow
def test_a_conversion_keeps_the_lengths():
    converted = mfref.load("pac89-example", variant="transient").changed(CONSTANTS).converted("pac94")
    assert converted.parameters.in_si("SIGMA_Y") == 0.5


def test_a_model_from_outside_needs_no_named_factors(monkeypatch):
    grip = Coefficient("grip", "1", "friction coefficient")
    monkeypatch.setattr(mfref.models, "NAMES", [*mfref.models.NAMES])
    law = Equation(Fy, -grip * Fz * sin(1.3 * atan(10 * alpha)), "made up")
    mfref.models.register(Version("bare", "a bare form", (law,), inputs=("Fz", "alpha"), angles=False))
    tyre = mfref.load(mfref.ParameterSet("bare", "bare", {})).changed(grip=1.0, SIGMA_Y=Q(0.4, "m"))
    assert load_si(tyre).transient.inputs == ("Fz", "v", "Vx", "Vy")
    rolled = run(tyre, t=[0, 0.04], Fz=1000, Vx=10, alpha=0.1)["Fy"][-1]
    assert rolled == pytest.approx(-1000 * np.sin(1.3 * np.arctan(10 * np.arctan(np.tan(0.1) * (1 - 1 / np.e)))))
    assert run(tyre, t=[0, 100], Fz=1000, Vx=0, Vy=0.001)["v"][-1] == pytest.approx(-0.4 * 3 / 13, rel=0.01)


@pytest.mark.slow
def test_the_command_reads_a_table_and_writes_results_and_a_picture(command, tmp_path):
    (table := tmp_path / "run.csv").write_text("Time [ms];v [km/h];Lateral speed [m/s]\n0;36;0,1\n50;36;0,1\n")
    words = ["simulate", "bakker1987", "--points", table, "--Fz", "4kN", "--set", "sigma_y=50cm", "--v0", "2mm"]
    assert command(*words, "--out", tmp_path / "out.json", "--plot", tmp_path / "out.svg")[:2] == (0, "")
    values = json.loads((tmp_path / "out.json").read_text())["values"]
    assert values["t"] == [0, 0.05]
    assert values["v"] == pytest.approx([0.002, -0.005 + 0.007 / np.e])
    assert "Fy [N]" in (tmp_path / "out.svg").read_text("utf-8")
    assert command(*words, "--out", table)[0] == 2
    (unknown := tmp_path / "other.csv").write_text("t [s],Vx [m/s],w [rpm]\n0,10,300\n")
    assert "'w' may give omega" in command("simulate", "mf61-example", "--points", unknown, "--Fz", "4kN")[2]
    assert command(*words, "--out", tmp_path / "out.csv")[0] == 0
    status, out, _ = command(
        "eval", MF61.name, "--variant", "transient", "--points", tmp_path / "out.csv", "--omega", "0rpm"
    )
    assert (status, "dv_dt [m/s]" in out) == (0, True)
