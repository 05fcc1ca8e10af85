"""Laws with no reference: sound models of every kind pass, and each law catches a broken one."""

import json

import handwritten
import numpy as np
import pytest
from support import DATA, EXAMPLES, SHARED, needs_program

import mfref
from mfref import Q
from mfref.checking.laws import PHYSICAL_LAWS
from mfref.formats.parameter_files import bundled_names

pytestmark = pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")

ALL = "Fz [N], kappa [1], alpha [rad] -> Fx [N], Fy [N], Mz [N*m]"
FORCES = ALL.rpartition(",")[0]
LATERAL = "Fz [N], alpha [rad] -> Fy [N]"
LEARNED = DATA / "verdicts" / "learned.py"


def brush(Fz, kappa, alpha, mu=1.0, stiffness=lambda Fz: 18 * Fz):
    """With a parabolic pressure, in theoretical slips."""
    sx, sy = np.array([kappa, np.tan(alpha)]) / np.maximum(1 + kappa, 1e-9)
    s = np.hypot(sx, sy) + 1e-30
    sliding = np.minimum(stiffness(Fz) * s / (3 * mu * Fz + 1e-30), 1)
    force = mu * Fz * (1 - (1 - sliding) ** 3)
    return force * sx / s, -force * sy / s, 0.08 * mu * Fz * sliding * (1 - sliding) ** 3 * sy / s


def fiala(Fz, alpha, C=80e3, mu=0.9):
    t = np.tan(alpha)
    if Fz <= 0:
        return 0.0
    if abs(t) >= 3 * mu * Fz / C:
        return -mu * Fz * np.sign(alpha)
    return -C * t + C**2 / (3 * mu * Fz) * abs(t) * t - C**3 / (27 * mu**2 * Fz**2) * t**3


def dugoff(Fz, kappa, alpha, fading=0.0):
    x, y = 90e3 * kappa, 60e3 * np.tan(alpha)
    grip = 0.95 * Fz * (1 - fading * np.hypot(kappa, np.tan(alpha)))
    reach = grip / (2 * np.hypot(x, y) + 1e-30)
    share = np.where(reach * (1 + kappa) < 1, reach * (2 - reach * (1 + kappa)), 1 / np.maximum(1 + kappa, 1e-30))
    return x * share, -y * share


def tanh(Fz, kappa, alpha):
    sx, sy = 18 * kappa, 12 * np.tan(alpha)
    s = np.hypot(sx, sy) + 1e-30
    Fx, Fy = 1.1 * Fz * np.tanh(s) / s * np.array([sx, -sy])
    return Fx, Fy, -0.03 * Fy * np.exp(-s)


def failed(report):
    return {law.id for law in report.laws if law.status == "failed"}


SOUND = {
    "brush": (brush, ALL),
    "brush of fixed length": (lambda *at: brush(*at, stiffness=lambda _: 7e4), ALL),
    "brush on ice": (lambda *at: brush(*at, mu=0.1), ALL),
    "brush of a racing car": (lambda *at: brush(*at, mu=2.4, stiffness=lambda Fz: 55 * Fz), ALL),
    "Fiala": (fiala, LATERAL),
    "Fiala of a truck": (lambda *at: fiala(*at, C=250e3, mu=0.7), LATERAL),
    "Dugoff": (dugoff, FORCES),
    "Dugoff with fading grip": (lambda *at: dugoff(*at, fading=0.3), FORCES),
    "tanh": (tanh, ALL),
    "tanh in single precision": (lambda *at: np.float32(tanh(*at)), ALL),
    "tanh in whole numbers": (lambda *at: np.rint(tanh(*at)), ALL),
    "clipped line": (lambda Fz, alpha: np.clip(-6e4 * alpha, -Fz, Fz), LATERAL),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_passes(name):
    model, signature = SOUND[name]
    report = mfref.check(model, signature=signature)
    assert (report.findings, report.axes) == ((), "iso")


SETS = [*bundled_names(), *(DATA / "mfeval").glob("*.tir"), *sorted(SHARED.glob("tir/*.tir"))]


@pytest.mark.parametrize("source", [each for each in SETS if "not_" not in str(each)], ids=lambda x: str(x)[-24:])
def test_a_set_that_passes_its_audit_raises_no_alarm(source):
    tyre = mfref.load(source)
    if not tyre.outputs or any(remark.level == "problem" for remark in tyre.audit()):
        pytest.skip("the set fails its audit")
    is_uncoupled = "uncoupled" in tyre.variants or tyre.parameters.values.get("RBY1", (1,))[0] == 0
    assert failed(mfref.check(tyre)) == ({"friction-ellipse-Fy"} if is_uncoupled else set())


def changed(change):
    """The tanh model with its lateral force changed."""

    def model(Fz, kappa, alpha):
        Fx, Fy, Mz = tanh(Fz, kappa, alpha)
        return Fx, change(Fy=Fy, Fz=Fz, kappa=kappa, alpha=alpha), Mz

    return model


BROKEN = {
    "finite": changed(lambda Fy, kappa, **_: Fy * (1 + kappa) / (1 + kappa)),
    "magnitude": changed(lambda Fy, **_: 6 * Fy),
    "zero-load": changed(lambda Fy, **_: Fy + 20),
    "opposes-sliding": changed(lambda Fy, alpha, **_: Fy * np.cos(5 * alpha)),
    "near-symmetry": changed(lambda Fy, alpha, **_: Fy * np.where(alpha < 0, 0.8, 1)),
    "one-peak": changed(lambda Fy, alpha, **_: Fy * (1 + 0.04 * np.cos(50 * alpha))),
    "stiffness-with-load": changed(lambda Fz, kappa, alpha, **_: tanh(Fz, kappa, alpha * (4e3 / (Fz + 1)) ** 2)[1]),
    "grip-with-load": changed(lambda Fy, Fz, **_: Fy * (Fz / 8000) ** 0.5),
    "trail": lambda *at: np.array(tanh(*at)) * [[1], [1], [-1]],
    "reduces-to-pure": changed(lambda Fy, kappa, **_: Fy * np.where(kappa == 0, 1, 0.97)),
    "friction-ellipse": changed(lambda Fz, kappa, alpha, **_: tanh(Fz, 0 * kappa, alpha)[1] * 1.0),
    "continuity": changed(lambda Fy, alpha, **_: Fy * np.where(abs(alpha) > 0.0713, 0.99, 1)),
    "repeatable": changed(lambda Fy, kappa, **_: Fy * (1 - 0.1 * np.std(kappa))),
}


@pytest.mark.parametrize("law", PHYSICAL_LAWS, ids=lambda law: law.id)
def test_each_law_catches_a_broken_model(law):
    report = mfref.check(BROKEN[law.id], signature=ALL)
    assert f"{law.id}-{'Mz' if law.id == 'trail' else 'Fy'}" in failed(report)
    assert not report.passed


@pytest.mark.parametrize(
    "model",
    [
        changed(lambda Fy, Fz, **_: Fy * np.where(Fz > 5300, 0.98, 1)),
        changed(lambda Fy, kappa, **_: Fy + 0.01 * Fy * (kappa < -0.03)),
        changed(lambda Fy, Fz, alpha, **_: Fy - 0.01 * Fz * np.sign(alpha)),
    ],
    ids=["in load", "in the other slip", "at zero"],
)
def test_a_small_jump_is_found_anywhere(model):
    assert "continuity-Fy" in failed(mfref.check(model, signature=ALL))


def test_a_straight_line_passes_only_in_its_own_range():
    line = {"candidate": lambda Fz, alpha: -14 * Fz * alpha, "signature": LATERAL}
    assert "magnitude-Fy" in failed(mfref.check(**line))
    assert mfref.check(**line, ranges={"alpha": (Q(-3, "deg"), Q(3, "deg"))}).passed


def bakker(Fz, kappa, alpha):
    """In kN, per cent and degrees. It is far from linear in load."""
    return handwritten.bakker(Fz, kappa, alpha)


@pytest.mark.parametrize(
    ("model", "signature", "kind", "words"),
    [
        (bakker, "Fz [kN], kappa [%], alpha [rad]", "angle-unit", "about 57 times too small, so probably radians"),
        (tanh, "Fz [N], kappa [1], alpha [deg]", "angle-unit", "about 57 times too large, so probably degrees"),
        (bakker, "Fz [kN], kappa [1], alpha [deg]", "slip-unit", "100 times too small, so probably a ratio"),
        (brush, "Fz [N], kappa [%], alpha [rad]", "slip-unit", "100 times too large, so probably per cent"),
        (bakker, "Fz [N], kappa [%], alpha [deg]", "load-unit", "a load in N is taken as kN"),
        (tanh, "Fz [kN], kappa [1], alpha [rad]", "load-unit", "a load in kN is taken as N"),
        (tanh, "Fz [kgf], kappa [1], alpha [rad]", "load-unit", "a mass in kg is taken as a load in N"),
        (lambda m, *at: tanh(9.81 * m, *at), "Fz [N], kappa [1], alpha [rad]", "load-unit", "taken as a mass in kg"),
    ],
)
def test_a_mistake_in_units_is_named_with_no_coefficients(model, signature, kind, words):
    report = mfref.check(model, signature=f"{signature} -> {ALL.partition('->')[2]}")
    assert report.findings[0].kind == kind
    assert words in report.findings[0].message
    assert all(finding.alternative for finding in report.findings[1:]), report


def test_several_mistakes_in_units_are_named_together():
    report = mfref.check(bakker, signature="Fz [kN], kappa [1], alpha [rad] -> Fx [N], Fy [N], Mz [kN*m]")
    assert report.findings[0].terms == ("kappa", "alpha", "Mz")


def test_one_row_shows_the_mistake_of_the_guide(command):
    status, out, _ = command("check", "--table", EXAMPLES / "one_point.csv", "--format", "json")
    report = json.loads(out)
    assert (status, report["axes"], report["findings"][0]["kind"]) == (1, "adapted-sae", "angle-unit")


@needs_program("octave-cli")
def test_a_pasted_script_that_gives_90_newtons(command, tmp_path):
    script = (DATA / "verdicts" / "script.m").read_text().replace("C=a0;", "alpha=alpha*pi/180; C=a0;")
    (tmp_path / "hw.m").write_text(script)
    status, out, _ = command("check", "--octave", tmp_path / "hw.m", "--signature", "Fz [kN], alpha [deg] -> Fy [N]")
    assert status == 1
    assert "57 times too small, so probably radians" in " ".join(out.split())


@pytest.mark.parametrize("axes", ["iso", "adapted-sae", "sae"])
def test_the_axes_are_noticed_and_can_be_demanded(axes):
    tyre = mfref.load("mf61-example", axes=axes)

    def model(Fz, kappa, alpha):
        return tyre.evaluate("Fx", "Fy", "Mz", Fz=Fz, kappa=kappa, alpha=alpha)

    report = mfref.check(model, signature=ALL)
    assert (report.passed, report.axes) == (True, axes)
    assert f"Axes: {axes}" in str(report)
    assert mfref.check(model, signature=ALL, axes="iso").passed == (axes == "iso")


def test_no_point_leaves_a_range_even_to_try_another_unit():
    seen = []

    def model(Fz, alpha):
        seen.append((np.min(Fz), np.max(Fz), np.max(abs(alpha))))
        return tanh(Fz, 0 * alpha, np.radians(alpha))[1]

    ranges = {"Fz": (Q(300, "N"), Q(1200, "N")), "alpha": (Q(-0.25, "rad"), Q(0.25, "rad"))}
    assert mfref.check(model, signature=LATERAL, ranges=ranges).findings[0].kind == "angle-unit"
    assert (np.min(seen, axis=0)[0], *np.max(seen, axis=0)[1:]) == pytest.approx((300, 1200, 0.25))


def table_of(model, noise=0.0, angles=41):
    Fz, alpha = (grid.ravel() for grid in np.meshgrid([2e3, 4e3, 6e3], np.linspace(-0.25, 0.25, angles)))
    jitter = 1 + noise * np.random.default_rng(1).normal(size=(2, len(Fz)))
    Fy = model(Fz, 0 * alpha, alpha)[1] + 4000 * (jitter[1] - 1)
    return {"Fz": Q(Fz * jitter[0], "N"), "alpha": Q(alpha, "rad"), "Fy": Q(Fy, "N")}


@pytest.mark.parametrize("rig", [{}, {"noise": 0.01, "angles": 600}], ids=["computed", "measured"])
def test_a_table_gets_the_laws_that_its_rows_support(rig):
    report = mfref.check(table_of(brush, **rig))
    passed = {law.law for law in report.laws if law.status == "passed"}
    assert report.passed, report
    assert passed == {"finite", "magnitude", "opposes-sliding", "near-symmetry", "one-peak"} | {
        "stiffness-with-load",
        "grip-with-load",
    }
    assert "the law continuity" in report.untested
    lopsided = changed(lambda Fy, alpha, **_: Fy * np.where(alpha < 0, 0.6, 1))
    assert "near-symmetry-Fy" in failed(mfref.check(table_of(lopsided, **rig)))


def test_a_coarse_and_uneven_grid_is_not_taken_for_asymmetry():
    assert mfref.check(DATA / "octave" / "combined.csv").passed


def test_a_slip_that_a_rig_holds_near_zero_is_no_sweep():
    kappa, (alpha, noise) = np.linspace(-0.3, 0.3, 300), np.random.default_rng(2).normal(size=(2, 300))
    Fx, _, Mz = brush(4000.0, kappa, 0 * alpha)
    table = {"kappa": Q(kappa, ""), "alpha": Q(0.02 * alpha, "deg"), "Fx": Q(Fx, "N"), "Mz": Q(Mz + 9 * noise, "N*m")}
    laws = {law.id: law.status for law in mfref.check(table, at={"Fz": Q(4, "kN")}).laws}
    assert (laws["magnitude-Fx"], laws["magnitude-Mz"]) == ("passed", "skipped")


@pytest.mark.slow
@pytest.mark.parametrize("tyre", ["bakker1987", "mf61-example"])
def test_with_a_reference_a_law_still_compares_the_candidate_with_itself(tyre):
    laws = {law.id: law.status for law in mfref.check(tanh, tyre, signature=ALL).laws}
    assert {laws[f"{law.id}-Fy"] for law in PHYSICAL_LAWS if f"{law.id}-Fy" in laws} == {"passed"}


def test_the_command_writes_its_files(command, tmp_path):
    files = "--html", tmp_path / "r.html", "--junit", tmp_path / "r.xml"
    assert command("check", "--python", f"{LEARNED}:bad", *files)[0] == 1
    assert all("zero-load-Fx" in (tmp_path / name).read_text() for name in ("r.html", "r.xml"))
    assert command("check", "--python", f"{LEARNED}:good", "--variant", "star")[0] == 2


@pytest.mark.slow
def test_a_suite_needs_no_tyre(pytester):
    pytester.makepyfile(
        learned=LEARNED.read_text(),
        test_it="import mfref, learned\ntest_good = mfref.suite(learned.good)\ntest_bad = mfref.suite(learned.bad)",
    )
    pytester.syspathinsert()
    pytester.runpytest_inprocess("test_it.py").assert_outcomes(passed=46, failed=2)
