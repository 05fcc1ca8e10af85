"""Histories from a transient tyre that is written by hand, and integrated as its authors would."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from handwritten import DENSE61, DENSE61_PATH, mf61
from scipy.integrate import solve_ivp

import mfref
from mfref import Q

k = DENSE61
UNITS = {"t": "s", "Fz": "N", "Vx": "m/s", "Vy": "m/s", "omega": "rad/s", "kappa": "1", "alpha": "rad"}
UNITS |= {"u": "m", "v": "m", "Fx": "N", "Fy": "N", "Mz": "N*m"}
SPEEDS, SLIPS = "t Fz Vx Vy omega Fx Fy Mz", "t Fz Vx kappa alpha Fx Fy Mz"
pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")


def weaving(t):
    """Load, forward speed, and the two slip speeds."""
    return 4000 + 1500 * np.sin(9 * t), 15 + 0 * t, 0.6 * np.sin(17 * t), 0.7 * np.sin(11 * t + 0.4)


def steps(t):
    return 4000 + 2000 * (t >= 0.6), 10 + 0 * t, -0.3 * (t >= 0.2), 0.3 * (t >= 0.1) - 0.5 * (t >= 0.845)


def level(t):
    return 4000 + 0 * t, *weaving(t)[1:]


def parking(t):
    """It brakes to rest, is pushed sideways until it slides, and reverses."""
    Vx = np.interp(t, [0, 0.3, 0.8, 1.2], [4, 0, 0, -3])
    return 4000 + 0 * t, Vx, 0.03 * Vx, np.interp(t, [0.3, 0.4, 0.6, 0.7, 0.9], [0, 0.6, 0.6, -0.3, 0])


def history(drive, solver="ivp", dt=0.002, lengths=lambda x, y: (x, y), *, settled=False, filtered=False, **more):
    """The columns of a run of 1.2 s."""
    more = SimpleNamespace(**{"damping": 770, "limit": 3, "k": k} | more)
    loads = np.linspace(1000, 7000, 601)
    known = mf61(loads, 0.0, 0.0, 0.0, 10.0, k.INFLPRES, everything=True)

    def state(t, x):
        Fz, Vx, Vsx, Vy = drive(np.asarray(t))
        Kx, Ky, muy, *sigma = (np.interp(Fz, loads, known[x]) for x in ("Kxk", "Kya", "muy", "sigma_x", "sigma_y"))
        sigma = np.array(lengths(*sigma))
        damping = more.damping * (1 + np.cos(np.pi * np.minimum(abs(Vx) / 2.5, 1))) / 2
        deflections = x * sigma if filtered else x
        kappa, slip = deflections[0] / sigma[0] - damping * Vsx / Kx, -deflections[1] / sigma[1] - damping * Vy / Ky
        rates = -np.array([Vsx, Vy]) - abs(Vx) * deflections / sigma
        is_limited = (abs(Vx) < 2.5) & (np.hypot(slip, kappa * Kx / Ky) > more.limit * abs(muy * Fz / Ky))
        rates = np.where(is_limited & (rates * x > 0), 0.0, rates)
        return rates / sigma if filtered else rates, deflections, kappa, np.arctan(slip), sigma

    t = np.arange(round(1.2 / dt) + 1) * dt
    Fz, Vx, Vsx, Vy = drive(t)
    x = -np.array([Vsx[0], Vy[0]]) / Vx[0] * state(0.0, np.zeros(2))[4] * settled
    if solver == "ivp":
        states = solve_ivp(lambda t, x: state(t, x)[0], t[[0, -1]], x, t_eval=t, max_step=0.05).y
    else:
        method, h = solver
        states = []
        for now in np.arange(round(1.2 / h) + 1) * h:
            states.append(x)
            a = state(now, x)[0]
            if method == "rk4":
                b = state(now + h / 2, x + a * h / 2)[0]
                c = state(now + h / 2, x + b * h / 2)[0]
                a = (a + 2 * b + 2 * c + state(now + h, x + c * h)[0]) / 6
            x = x + a * h
        states = np.transpose(states[:: round(dt / h)])
    _, (u, v), kappa, alpha, _ = state(t, states)
    if more.__dict__.get("steady"):
        kappa, alpha = -Vsx / Vx, np.arctan(Vy / Vx)
    Fx, Fy, _, _, Mz = mf61(Fz, kappa, alpha, 0.0, np.maximum(abs(Vx), 1), k.INFLPRES, more.k)
    with np.errstate(all="ignore"):
        slips = {"kappa": -Vsx / abs(Vx), "alpha": np.arctan(Vy / abs(Vx))}
    omega = mf61(Fz, 0.0, 0.0, 0.0, Vx - Vsx, k.INFLPRES, everything=True)["omega"]
    return {"t": t, "Fz": Fz, "Vx": Vx, "Vy": Vy, "omega": omega, "u": u, "v": v, "Fx": Fx, "Fy": Fy, "Mz": Mz, **slips}


def written(path, columns, names=SPEEDS, digits="%.6g"):
    header = ",".join(f"{name} [{UNITS[name]}]" for name in names.split())
    np.savetxt(path, np.transpose([columns[name] for name in names.split()]), digits, ",", header=header, comments="")
    return path


@pytest.fixture
def checked(tmp_path):
    def check(columns, names=SPEEDS, digits="%.6g", tyre=DENSE61_PATH, **options):
        return mfref.check(written(tmp_path / "run.csv", columns, names, digits), tyre, **options)

    return check


def causes(report):
    return [(finding.kind, *finding.terms) for finding in report.findings if not finding.alternative]


@pytest.mark.slow
@pytest.mark.parametrize("drive", [weaving, steps])
@pytest.mark.parametrize(
    ("solver", "dt"),
    [
        ("ivp", 0.001),
        ("ivp", 0.02),
        (("rk4", 0.005), 0.01),
        *((("euler", h), dt) for h, dt in [(1e-3, 1e-3), (1e-3, 1e-2), (5e-3, 5e-3)]),
    ],
)
def test_a_correct_tyre_passes_whatever_its_solver(checked, drive, solver, dt):
    columns = history(drive, solver, dt)
    for names, digits in ((SPEEDS, "%.6g"), (SPEEDS + " u v", "%.4f"), (SLIPS, "%.4g")):
        assert (report := checked(columns, names, digits)).passed, str(report)
        assert "Compared as a history" in str(report)


@pytest.mark.slow
def test_a_pass_says_what_it_could_not_have_seen(checked):
    report = checked(history(level, settled=True))
    assert report.passed, str(report)
    assert "starts settled" in str(report)
    assert "in sigma_y would have shown" in str(report)
    assert any("filtered" in words for words in report.untested)
    straight = checked(history(lambda t: (*weaving(t)[:3], 0 * t)))
    assert "sigma_y" in straight.untested
    assert not any("filtered" in words for words in straight.untested)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("drive", "dt", "names"), [(weaving, 0.002, SPEEDS), (weaving, 0.01, SLIPS), (steps, 0.01, SPEEDS)]
)
@pytest.mark.parametrize("factors", [(1, 1.3), (0.5, 1), (2, 0.7)])
def test_a_wrong_length_is_named_with_its_factor(checked, drive, dt, names, factors):
    solver = ("euler", 0.0005) if drive is steps else "ivp"
    report = checked(history(drive, solver, dt, lambda x, y: (factors[0] * x, factors[1] * y)), names)
    wanted = {name: factor for name, factor in zip(("sigma_x", "sigma_y"), factors, strict=True) if factor != 1}
    found = {finding.terms[0]: finding.values.get("factor") for finding in report.findings}
    assert found == pytest.approx(wanted, rel=0.05), str(report)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected", "words"),
    [
        ({"lengths": lambda x, y: (y, x)}, [("relaxation", "sigma_x", "sigma_y")], "swapped"),
        ({"lengths": lambda x, y: (x, 0.5 + 0 * y)}, [("relaxation", "sigma_y")], "a constant 0.5 m"),
        ({"steady": True}, [("relaxation", "sigma_x", "sigma_y")], "no relaxation"),
        ({"filtered": True}, [("filtered-slips", "kappa_prime", "alpha_prime")], "Choice"),
    ],
)
@pytest.mark.parametrize("drive", [weaving, steps])
def test_other_lags_are_named(checked, drive, options, expected, words):
    report = checked(history(drive, ("rk4", 0.002), **options))
    assert causes(report) == expected, str(report)
    assert words in str(report)
    assert not any(finding.alternative for finding in report.findings), str(report)


@pytest.mark.slow
def test_a_small_error_of_a_length_counts_where_the_solver_is_good(checked):
    def sine(t):
        return 4000 + 0 * t, 20 + 0 * t, 0 * t, 0.7 * np.sin(2 * np.pi * t)

    report = checked(history(sine, dt=0.001, lengths=lambda x, y: (x, 1.1 * y)), "t Fz Vx alpha Fy")
    assert report.findings[0].values == pytest.approx({"factor": 1.1}, rel=0.01)
    assert (report.outputs[0].passed, report.findings[1].alternative) == (False, True)
    columns = history(sine)
    assert checked(columns | {"v": -columns["v"]}, "t Fz Vx Vy v Fy").passed


@pytest.mark.slow
def test_at_one_load_a_factor_cannot_be_told_from_a_constant(checked):
    report = checked(history(level, lengths=lambda x, y: (x, 2 * y)))
    assert [finding.alternative for finding in report.findings] == [False, True], str(report)
    assert "Vary the load" in str(report)
    assert checked(history(level, filtered=True)).passed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, []),
        ({"solver": ("euler", 0.001)}, []),
        ({"damping": 0}, [("low-speed", "LOW_SPEED_DAMPING")]),
        ({"limit": 1e9}, [("low-speed", "du_dt", "dv_dt")]),
    ],
)
def test_a_tyre_that_parks_and_reverses(checked, options, expected):
    report = checked(history(parking, **options), "t Fz Vx Vy omega Fx Fy")
    assert causes(report) == expected, str(report)


@pytest.mark.slow
def test_a_force_that_turns_round_in_reverse_is_located(checked):
    columns = history(parking)
    report = checked(columns | {"Fx": np.where(columns["Vx"] < 0, -1, 1) * columns["Fx"]}, "t Fz Vx Vy omega Fx Fy")
    assert causes(report) == [("unexplained", "Fx")]
    assert "Vx < 0" in report.findings[0].message


@pytest.mark.slow
def test_a_fault_of_the_steady_state_is_found_at_the_transient_slips(checked):
    wrong = SimpleNamespace(**vars(k) | {"PDY2": -k.PDY2})
    report = checked(history(lambda t: (*weaving(t)[:3], 3 * weaving(t)[3]), k=wrong))
    assert "PDY2" in report.findings[0].terms, str(report)
    assert not any(finding.kind == "relaxation" for finding in report.findings)


@pytest.mark.slow
def test_the_other_sign_of_ptx3_is_a_choice(checked):
    tyre, t = mfref.load("mf52-example"), np.arange(401) / 500
    dfz, load = lambda t: 0.6 * np.sin(8 * t) + 0.3, tyre.parameters.in_si("FNOMIN")

    def sigma(t):
        return (2.1 + 0.6 * dfz(t)) * np.exp(0.25 * dfz(t)) * tyre.parameters.in_si("UNLOADED_RADIUS") * (1 + dfz(t))

    (u,) = solve_ivp(lambda t, u: 0.5 * np.sin(20 * t) - 15 * u / sigma(t), (0, 0.8), [0], t_eval=t, rtol=1e-6).y
    columns = {"t": t, "Fz": load * (1 + dfz(t)), "Vx": 15 + 0 * t, "kappa": np.sin(20 * t) / 30, "u": u}
    (finding,) = checked(columns, "t Fz Vx kappa u", tyre=tyre).findings
    assert (finding.terms[0], finding.nature) == ("PTX3", "choice")


@pytest.mark.slow
def test_a_log_of_slips_is_steady_unless_it_lags_or_the_tyre_is_transient(checked):
    columns = history(weaving, steady=True)
    assert (report := checked(columns, SLIPS)).passed
    assert "history" not in str(report)
    assert "no relaxation" in str(checked(columns, SLIPS, tyre=mfref.load(DENSE61_PATH, variant="transient")))
    wrong = checked(columns | {"Fy": -columns["Fy"]}, "t Fz Vx kappa alpha Fy")
    assert causes(wrong)[0][0] == "axes", str(wrong)


@pytest.mark.slow
def test_the_command_writes_every_format(command, tmp_path):
    columns = history(weaving, lengths=lambda x, y: (x, 2 * y))
    columns["Mz"][7] = np.nan
    page, junit = tmp_path / "page.html", tmp_path / "junit.xml"
    table = written(tmp_path / "run.csv", columns)
    status, out, _ = command(
        "check", DENSE61_PATH, "--table", table, "--format", "json", "--html", page, "--junit", junit
    )
    findings = json.loads(out)["findings"]
    assert (status, [finding["kind"] for finding in findings]) == (1, ["relaxation", "not-finite"])
    assert "sigma_y is 2" in page.read_text("utf-8")
    assert "sigma_y is 2" in junit.read_text("utf-8")


@pytest.mark.slow
def test_chosen_rows_may_start_in_mid_run(checked):
    columns = history(weaving)
    columns["Fy"][:100] = 0
    assert (report := checked(columns, where="time>0.3s")).passed, str(report)
    data = {name: Q(columns[name][200:], UNITS[name].strip("1")) for name in SPEEDS.split()}
    assert mfref.check(data, DENSE61_PATH).passed


def test_a_history_that_cannot_be_run_says_why(checked):
    columns = history(level, dt=0.1)
    with pytest.raises(mfref.FileError, match=r"line 5.*backwards"):
        checked(columns | {"t": columns["t"] * (np.arange(13) != 3)})
    with pytest.raises(mfref.ParameterError, match="SIGMA_Y"):
        checked(columns, tyre="pac89-example")
    with pytest.raises(mfref.UsageError, match="needs Vx"):
        checked(columns, "t Fz Vy Fy")
