"""A verdict says what was shown: no pass for wrong values anywhere in range, and no alarm for right ones."""

import json
import os
import subprocess
import sys
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import handwritten
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, EXAMPLES

import mfref
from mfref import Q
from mfref.checking import diagnosis
from mfref.checking.laws import running
from mfref.checking.report import Diagnosis, Finding
from mfref.tyre import load_si

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning", "error::RuntimeWarning")

LATERAL = "Fz [kN], alpha [deg] -> Fy [N]"
NAMES = ("Fz", "kappa", "alpha", "gamma", "Vx", "p")
K = handwritten.DENSE61


@pytest.fixture(scope="class")
def no_diagnosis():
    """For tests of the verdict alone. Naming the cause takes seconds."""

    def unexplained(comparison, _):
        wrong = np.any((comparison.error > comparison.lenient) & ~comparison.not_finite, axis=1)
        outputs = tuple(np.array(list(comparison.evidence.outputs))[wrong])
        return Diagnosis((Finding("unexplained", (), "", outputs=outputs),) * bool(outputs))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(diagnosis, "diagnose", unexplained)
        patch.setattr(running, "_SHRINKING_SECONDS", -1)
        yield


@pytest.fixture(scope="module")
def dense():
    return mfref.load(handwritten.DENSE61_PATH)


def lateral(Fz, alpha):
    return handwritten.bakker(Fz, 0 * alpha, alpha)[1]


def spoilt(where, factor):
    """The hand-written MF 6.1, with its results multiplied at some points."""

    def candidate(*inputs):
        scale = np.where(where(**dict(zip(NAMES, inputs, strict=True))), factor, 1.0)
        return tuple(scale * values for values in handwritten.mf61(*inputs))

    return candidate


def checked(candidate, tyre, **options):
    return mfref.check(candidate, tyre, signature=handwritten.MF61_SIGNATURE, **options)


@pytest.mark.slow
@pytest.mark.parametrize("source", ["uneven_4pct", "one_kN", "nan_by_pandas"])
def test_wrong_tables_fail(source):
    assert not mfref.check(DATA / "verdicts" / f"{source}.csv", "bakker1987").passed


@pytest.mark.slow
@pytest.mark.parametrize("source", ["alarm_sine", "alarm_zero"])
def test_right_tables_with_fixed_decimals_pass(source):
    assert mfref.check(DATA / "verdicts" / f"{source}.csv", "bakker1987").findings == ()


@pytest.mark.slow
def test_no_warning_leaks_from_a_diagnosis():
    with warnings.catch_warnings(action="error"):
        for wrong in (lambda Fz, alpha: np.nan * Fz, lambda Fz, alpha: 0 * Fz, lambda Fz, alpha: 1e300 * Fz * alpha):
            assert not mfref.check(wrong, "bakker1987", signature=LATERAL).passed


REGIONS = {
    "greatest load": lambda Fz, **_: Fz > 0.999 * K.FZMAX,
    "least load": lambda Fz, **_: Fz == K.FZMIN,
    "below the least load": lambda Fz, **_: Fz < K.FZMIN / 10,
    "nominal load": lambda Fz, **_: Fz == K.FNOMIN,
    "scaled nominal load": lambda Fz, **_: abs(Fz - K.FNOMIN * K.LFZO) < 1e-8,
    "low speed": lambda Vx, **_: (Vx > 0) & (Vx < 0.2),
    "high speed": lambda Vx, **_: Vx > 70,
    "nominal pressure": lambda p, **_: p == K.NOMPRES,
    "greatest pressure": lambda p, **_: p > 0.999 * K.PRESMAX,
    "least pressure": lambda p, **_: p < 1.001 * K.PRESMIN,
    "past lock": lambda kappa, **_: kappa < 0.999 * K.KPUMIN,
    "greatest slip angle": lambda alpha, **_: alpha > 0.999 * K.ALPMAX,
    "least camber": lambda gamma, **_: gamma < 0.999 * K.CAMMIN,
    "three ends at once": lambda Fz, gamma, p, **_: (Fz == K.FZMAX) & (gamma == K.CAMMAX) & (p == K.PRESMIN),
}


@pytest.mark.usefixtures("no_diagnosis")
class TestPoints:
    @pytest.mark.parametrize("region", REGIONS)
    def test_an_error_at_an_end_or_a_special_value_fails(self, dense, region):
        assert not checked(spoilt(REGIONS[region], 1.01), dense).passed

    def test_a_load_clamped_far_above_the_nominal_one_fails(self, dense):
        def clamped(Fz, *rest):
            return handwritten.mf61(np.minimum(Fz, 19e3), *rest)

        assert checked(handwritten.mf61, dense.changed(FZMAX=Q(20, "kN"))).passed
        assert not checked(clamped, dense.changed(FZMAX=Q(20, "kN"))).passed

    @pytest.mark.parametrize("where", [lambda Vx, **_: Vx == 0, lambda Vx, **_: Vx < 0], ids=["standstill", "reverse"])
    def test_where_conventions_differ_a_result_only_has_to_be_finite(self, dense, where):
        assert checked(spoilt(where, -0.5), dense).passed
        assert [finding.kind for finding in checked(spoilt(where, np.nan), dense).findings] == ["not-finite"]

    def test_reversing_is_compared_if_nothing_else_is_asked_for(self, dense):
        backwards = {"Vx": (Q(-20, "m/s"), Q(-1, "m/s"))}
        assert mfref.check(dense, dense, ranges=backwards).passed
        assert not mfref.check(dense.changed(LMUY=0.9), dense, ranges=backwards).passed

    def test_moments_need_not_fade_below_the_least_load_unless_a_variant_says_so(self, dense):
        light = {"Fz": (Q(0, "N"), Q(K.FZMIN, "N"))}
        assert checked(handwritten.mf61, dense, ranges=light).passed
        limited = mfref.load(dense, variant="limits")
        assert not mfref.check(limited.changed(FZMIN=Q(0, "N")), limited, signature="Fz [N] -> My [N*m]").passed

    def test_nan_without_grip_fails(self):
        def candidate(Fz, alpha, mu):
            return handwritten.bakker(Fz, 0 * Fz, alpha, 0.0, mu)[1] * mu / mu

        (finding,) = mfref.check(candidate, "bakker1987", signature="Fz [kN], alpha [deg], mu [1] -> Fy [N]").findings
        assert (finding.kind, finding.values["mu"]) == ("not-finite", 0)

    def test_ranges_keep_every_point_and_law_inside(self, dense):
        ends = {"Fz": (1e3, 8e3), "kappa": (0.02, 0.3), "alpha": np.radians([-7, 11]), "Vx": (1, 5)}
        outside = []

        def guarded(*inputs):
            at = dict(zip(NAMES, inputs, strict=True))
            outside.extend(name for name, (low, high) in ends.items() if np.any((at[name] < low) | (at[name] > high)))
            return handwritten.mf61(*inputs)

        ranges = {name: Q(np.array(span), load_si(dense).symbol(name).si) for name, span in ends.items()}
        report = checked(guarded, dense, ranges=ranges)
        assert (report.findings, outside) == ((), [])
        assert {name: report.coverage.ranges[name] for name in ends} == {n: pytest.approx(e) for n, e in ends.items()}
        assert {"Fz below 1 kN", "Fz above 8 kN", "Vx above 5 m/s"} <= set(report.untested)
        assert {law.status for law in report.laws if law.law == "zero-load"} == {"skipped"}
        assert not checked(spoilt(lambda Fz, **_: Fz == 8e3, 1.01), dense, ranges=ranges).passed

    def test_an_input_with_a_range_of_one_value_stays_there(self):
        tyre = mfref.load("bakker1987")
        upright = mfref.load(replace(tyre.parameters, ranges={**tyre.parameters.ranges, "gamma": (0.0, 0.0, "deg")}))
        signature = "Fz [kN], alpha [deg], gamma [deg] -> Fy [N]"
        report = mfref.check(lambda Fz, alpha, gamma: lateral(Fz, alpha) + gamma, upright, signature=signature)
        assert report.passed
        assert "gamma other than 0 deg" in report.untested


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Fz=8kN:1kN", "lower first"),
        ("Fz=9kN:12kN", "leaves no value"),
        ("Fz=1kN", "two ends"),
        ("Fz=1:8", "unit"),
        ("Fz=1deg:8deg", "angle"),
        ("load=1kN:8kN", "not an input"),
        ("Vx=1:8m/s", "no input"),
        ("gamma=1:2deg", "held at 0 deg"),
    ],
)
def test_a_bad_range_is_refused(command, text, message):
    status, _, errors = command("check", "bakker1987", "--python", f"{EXAMPLES}/my_tyre.py:lateral", "--range", text)
    assert (status, message in errors) == (2, True), errors


def test_a_range_narrows_vectors_and_tables(command, tmp_path):
    words = ("vectors", "bakker1987", "--signature", LATERAL, "--range", "Fz=1:6kN", "--range", "alpha=0deg:8deg")
    Fz, alpha = np.loadtxt(command(*words)[1].splitlines(), delimiter=",", skiprows=1).T
    assert (Fz.min(), Fz.max(), alpha.min(), alpha.max()) == (1, 6, 0, 8)
    table = saved(tmp_path / "t.csv", {"Fz [kN]": Fz, "alpha [deg]": alpha, "Fy [N]": lateral(Fz, alpha) * (Fz <= 5)})
    statuses = [
        command("check", "bakker1987", "--table", table, "--range", f"Fz={ends}kN")[0] for ends in ("1:5", "7:8")
    ]
    assert statuses == [0, 2]


def test_a_pass_ends_with_what_it_covered_and_could_not_test(tmp_path):
    tyre = mfref.load("mf61-example")
    report = mfref.check(tyre, tyre, signature="Fz [N], alpha [rad] -> Fy [N]")
    untested = set(report.as_dict()["untested"])
    assert untested >= {"LMUY", "PDY3", "PPY1", "gamma other than 0 deg", "the output Mz"}
    assert not untested & {"PDY1", "PKY2", "PCY1"}
    assert ("LMUY" in report.coverage.neutral, "PDY3" in report.coverage.hidden) == (True, True)
    other = tyre.changed(LMUY=0.9)
    assert not {"LMUY", "PDY3", "PPY1"} & set(mfref.check(other, other).untested)
    report.write_html(tmp_path / "report.html")
    for text in (str(report), (tmp_path / "report.html").read_text()):
        assert "Signature: Fz [N], alpha [rad] -" in text
        assert all(words in text.partition("Covered")[2] for words in ("Fz 0 kN to 9 kN", "LMUY", "gamma other than"))


@pytest.mark.parametrize(("value", "shown"), [(np.nan, "NaN"), (-np.inf, "-inf")])
def test_no_number_at_the_origin_is_one_finding_and_breaks_no_law(dense, value, shown, tmp_path):
    def candidate(*inputs):
        return np.where((inputs[1] == 0) & (inputs[2] == 0), value, handwritten.mf61(*inputs)[1])

    signature = handwritten.MF61_SIGNATURE.partition("->")[0] + "-> Fy [N]"
    report = mfref.check(candidate, dense, signature=signature)
    assert [finding.kind for finding in report.findings] == ["not-finite"]
    assert f"got {shown}," in str(report)
    report.write_junit(tmp_path / "r.xml")
    cases = ElementTree.parse(tmp_path / "r.xml").iter("testcase")
    assert [case.get("name") for case in cases if case.find("failure") is not None] == ["matches-Fy"]
    report.write_html(tmp_path / "r.html")
    assert f": {shown} where" in (tmp_path / "r.html").read_text()
    json.dumps(report.as_dict(), allow_nan=False)


def test_a_nan_that_only_a_law_meets_is_reported():
    report = mfref.check(
        lambda Fz, alpha: np.where((alpha != 0) & (abs(alpha) < 1e-7), np.nan, lateral(Fz, alpha)),
        "bakker1987",
        signature=LATERAL,
    )
    assert [finding.kind for finding in report.findings] == ["not-finite"]
    assert not report.outputs[0].passed


@pytest.mark.usefixtures("no_diagnosis")
def test_an_output_that_the_set_cannot_give_leaves_the_others_checked(dense, tmp_path):
    values = {key: value for key, value in dense.parameters.values.items() if key != "QSY1"}
    tyre = mfref.load(replace(dense.parameters, values=values))
    report = checked(handwritten.mf61, tyre)
    assert (report.passed, [each.output for each in report.outputs]) == (True, ["Fx", "Fy", "Mx", "Mz"])
    assert "the output My" in report.untested
    assert "My: not checked" in str(report)
    report.write_junit(tmp_path / "r.xml")
    assert "QSY1" in ElementTree.parse(tmp_path / "r.xml").find(".//*[@name='matches-My']/skipped").text
    assert not checked(spoilt(lambda Fz, **_: Fz > 0, 1.01), tyre).passed
    row = {"Fz": Q(4, "kN"), "My": Q(-10, "N*m")}
    assert not mfref.check(row | {"Fy": Q(1234.5, "N")}, tyre).passed
    with pytest.raises(mfref.ParameterError, match="QSY1"):
        mfref.check(row, tyre)


@pytest.mark.slow
def test_files_are_written_though_the_pipe_is_closed(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    files = ["--junit", tmp_path / "r.xml", "--html", tmp_path / "r.html"]
    words = ["check", "bakker1987", "--table", DATA / "verdicts" / "alarm_zero.csv", *files]
    subprocess.run([sys.executable, "-m", "mfref", *words], stdout=writing, check=False)
    os.close(writing)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.html", "r.xml"]


def saved(path, columns, styles=None):
    """NaN is saved as a blank, as pandas does."""
    cells = [
        ["" if np.isnan(value) else STYLES[style](value) for value in values.tolist()]
        for values, style in zip(columns.values(), styles or ["repr"] * len(columns), strict=True)
    ]
    path.write_text("\n".join(",".join(row) for row in (columns, *zip(*cells, strict=True))))
    return path


@pytest.mark.usefixtures("no_diagnosis")
def test_outputs_may_have_rows_of_their_own_but_no_gaps(tmp_path):
    line, zeros = np.arange(-5.0, 6), np.zeros(11)
    kappa, alpha = np.r_[line, zeros], np.r_[zeros, line]
    Fx, Fy, Mz = handwritten.bakker(4.0, kappa, alpha)
    Fx[11:] = Fy[:11] = Mz[:11] = np.nan
    table = {
        "Fz [kN]": np.full(22, 4.0),
        "kappa [%]": kappa,
        "alpha [deg]": alpha,
        "Fx [N]": Fx,
        "Fy [N]": Fy,
        "Mz [N*m]": Mz,
    }
    report = mfref.check(saved(tmp_path / "t.csv", table), "bakker1987")
    assert report.passed
    assert "combined slip" in report.untested
    Mz[16] = np.nan
    report = mfref.check(saved(tmp_path / "t.csv", table), "bakker1987")
    assert [(each.output, each.wrong) for each in report.outputs] == [("Fx", 0), ("Fy", 0), ("Mz", 1)]


@pytest.mark.usefixtures("no_diagnosis")
@pytest.mark.parametrize("style", ["%f", "%.4f", "%g"])
def test_vectors_pass_when_saved_with_fewer_digits(command, dense, style, tmp_path):
    words = ("vectors", handwritten.DENSE61_PATH, "--signature", handwritten.MF61_SIGNATURE)
    header, *rows = command(*words)[1].splitlines()
    inputs = np.loadtxt(rows, delimiter=",").T
    table = dict(zip(header.split(","), inputs, strict=True)) | {"Fx [N]": handwritten.mf61(*inputs)[0]}
    assert mfref.check(saved(tmp_path / "t.csv", table, [style] * len(table)), dense).passed


STYLES = {
    "repr": repr,
    "float32": lambda value: str(np.float32(value)),
    "widened": lambda value: repr(float(np.float32(value))),
    "round3": lambda value: repr(round(value, 3)),
    **{style: style.__mod__ for style in ("%.2f", "%.3f", "%.4f", "%f", "%.3g", "%.4g", "%g", "%.3e", "%e", "%.18e")},
}
UNITS = st.tuples(st.sampled_from([("N", 1e3), ("kN", 1.0)]), st.sampled_from([("deg", 1.0), ("rad", np.pi / 180)]))


@st.composite
def layouts(draw):
    """Loads in kN and slip angles in degrees, and whether they are round values that someone chose."""
    rng, kind = np.random.default_rng(draw(st.integers(0, 10**6))), draw(st.integers(0, 5))
    count = draw(st.integers(5, 200))
    if kind == 0:
        return rng.uniform(1, 8, count), rng.uniform(-15, 15, count), False
    if kind == 1:
        time = np.linspace(0, rng.uniform(2, 9), 3 * count)
        return 4 + draw(st.sampled_from([0, 0.5])) * np.sin(0.7 * time), rng.uniform(3, 12) * np.sin(time), False
    angles = {
        2: np.linspace(-15, 15, count // 4 + 4),
        3: np.arange(-12, 13, draw(st.sampled_from([0.5, 1, 2, 3, 4]))),
        4: np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 10, 12.5, 15]),
        5: np.array([0, 1, 2, 3, 5, 7, 10, 15, 20]),
    }[kind]
    loads, angles = np.meshgrid(draw(st.sampled_from([[4], [2, 4, 6], [1.5, 3, 4.5, 8]])), angles, indexing="ij")
    return loads.ravel() + 0.0, angles.ravel() + 0.0, kind > 2


@pytest.mark.slow
@pytest.mark.usefixtures("no_diagnosis")
@settings(max_examples=150)
@given(layouts(), UNITS, st.tuples(*[st.sampled_from(list(STYLES))] * 2), st.data())
def test_a_table_is_held_to_its_rounding_no_less_and_no_more(tmp_path_factory, layout, units, styles, data):
    (Fz, alpha, is_round), ((load_unit, per_kN), (angle_unit, per_degree)) = layout, units
    Fy, path, (of_inputs, of_results) = lateral(Fz, alpha), tmp_path_factory.getbasetemp() / "t.csv", styles

    def passes(values):
        columns = {f"Fz [{load_unit}]": Fz * per_kN, f"alpha [{angle_unit}]": alpha * per_degree, "Fy [N]": values}
        return mfref.check(saved(path, columns, [of_inputs, of_inputs, of_results]), "bakker1987").passed

    def rounding(values, style):
        """Of the largest value, which no other exceeds."""
        trials = np.random.default_rng(0).uniform(0.99, 1, 200) * abs(values).max() * 1.01
        return max(abs(float(STYLES[style](value)) - value) for value in trials.tolist())

    assert passes(Fy)
    # At most 1100 N for each kN or degree. Round values that are printed exactly cause no error at all.
    moved = 1100 * (rounding(Fz * per_kN, of_inputs) / per_kN + rounding(alpha * per_degree, of_inputs) / per_degree)
    error = 5 * (rounding(Fy, of_results) + moved * (not is_round or angle_unit == "rad")) + 0.1
    row = data.draw(st.integers(0, len(Fy) - 1))
    assert not passes(Fy + error * (np.arange(len(Fy)) == row))
