"""Planted faults are caught and named; correct code is left alone."""

import handwritten
import numpy as np
import pytest
from fault_gallery import FAULTS, MODELS
from mutants import changes_an_output, count_named, is_named, mutant, several, table_of
from support import DATA

import mfref
from mfref import Q
from mfref.tyre import load_si

LATERAL = "Fz [kN], alpha [deg] -> Fy [N]"


def lateral(Fz, alpha, **options):
    return handwritten.bakker(Fz, 0 * alpha, alpha, **options)[1]


def correct(function):
    tyre, signature, *_ = MODELS[function]
    return FAULTS[0]._replace(tyre=tyre, signature=signature, function=getattr(handwritten, function))


def causes(report):
    return [(finding.kind, finding.terms[0]) for finding in report.findings if not finding.alternative]


@pytest.mark.parametrize(
    "fault",
    [
        pytest.param(each, id=each.name, marks=[pytest.mark.slow] * bool(index % 16 != 1))
        for index, each in enumerate(FAULTS)
    ],
)
def test_each_kind_of_fault_is_caught_and_named(fault):
    report = mfref.check(fault.function, fault.tyre, signature=fault.signature)
    assert not report.passed
    assert is_named(fault, report), report


@pytest.mark.slow
@pytest.mark.parametrize(("function", "count"), [("bakker", 20), ("mf61", 10)])
def test_random_mutants_are_all_caught_and_nine_in_ten_named(function, count, tmp_path):
    faults = (mutant(function, seed) for seed in range(1000, 2000))
    named = []
    for fault in (fault for fault in faults if changes_an_output(fault, function, tmp_path / "table.csv")):
        if len(named) % 2:
            report = mfref.check(table_of(fault, tmp_path / "table.csv", digits=6), fault.tyre)
        else:
            report = mfref.check(fault.function, fault.tyre, signature=fault.signature)
        assert not report.passed, fault.name
        named.append(is_named(fault, report))
        if len(named) == count:
            break
    assert np.mean(named) >= 0.9


@pytest.mark.slow
def test_five_faults_at_once_are_named_from_a_table(tmp_path):
    faults = [several("mf61", 5, seed, tmp_path / "t.csv") for seed in range(4)]
    named = [count_named(each, mfref.check(table_of(each, tmp_path / "t.csv"), each.tyre))[0] for each in faults]
    assert sum(named) >= 0.85 * 20


def test_the_tutorial_listing_is_diagnosed_in_full():
    k = type(handwritten.BAKKER)(**vars(handwritten.BAKKER) | {"a1": -22.3, "a6": 0.001})
    report = mfref.check(lambda Fz, alpha: -lateral(Fz, np.radians(alpha), k=k), "bakker1987", signature=LATERAL)
    assert causes(report) == [("angle-unit", "alpha"), ("axes", "Fy"), ("coefficient", "a6"), ("coefficient", "a1")]
    assert [finding.values for finding in report.findings[2:]] == [{"a6": 0.001}, {"a1": -22.3}]


def test_one_point_is_enough_for_a_unit_but_not_for_a_coefficient():
    at = {"Fz": Q(4, "kN"), "alpha": Q(5, "deg")}
    assert causes(mfref.check(at | {"Fy": Q(90, "N")}, "bakker1987")) == [("angle-unit", "alpha"), ("axes", "Fy")]
    assert [finding.kind for finding in mfref.check(at | {"Fy": Q(-3100, "N")}, "bakker1987").findings] == [
        "unexplained"
    ]
    assert mfref.check(at | {"Fy": Q(-3390, "N")}, "bakker1987").passed


@pytest.mark.slow
def test_several_units_and_signs_at_once():
    def candidate(Fz, kappa, alpha, gamma, mu):
        Fx, Fy, Mz = handwritten.bakker(Fz * 1000, kappa / 100, alpha, -np.radians(gamma), mu)
        return Fx / 1000, -Fy, Mz

    report = mfref.check(candidate, "bakker1987", signature=handwritten.BAKKER_SIGNATURE)
    assert sorted(finding.kind for finding in report.findings) == [
        "angle-unit",
        "axes",
        "load-unit",
        "output-unit",
        "slip-unit",
    ]


@pytest.mark.slow
def test_arguments_in_another_order():
    report = mfref.check(
        lambda Fz, a, k, *rest: handwritten.bakker(Fz, k, a, *rest),
        "bakker1987",
        signature=handwritten.BAKKER_SIGNATURE,
    )
    assert causes(report) == [("argument-order", "kappa")]


@pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
@pytest.mark.parametrize(
    ("source", "variant"),
    [
        ("bakker1987", "slip-weighted"),
        (DATA / "mfeval" / "dense52.tir", "mfeval"),
        ("mf61-example", "book"),
        ("mf61-example", "star"),
    ],
)
@pytest.mark.slow
def test_another_variant_is_named(source, variant):
    assert causes(mfref.check(mfref.load(source, variant=variant), source)) == [("variant", variant)]


@pytest.mark.slow
def test_another_version_is_named():
    parameters = mfref.load("mf61-example").parameters
    shared = {
        key: value
        for key, value in parameters.values.items()
        if key in load_si(mfref.load("mf52-example")).version.keys
    }
    older = mfref.load(mfref.ParameterSet("older", "mf52", shared))
    assert causes(mfref.check(older, "mf61-example")) == [("variant", "mf52")]


@pytest.mark.parametrize("digits", [17, 6])
@pytest.mark.parametrize(("function", "name"), [("bakker", "a7"), ("bakker", "b5"), ("mf61", "PKY2"), ("mf61", "PEX1")])
@pytest.mark.slow
def test_a_typo_of_a_tenth_of_a_per_cent_is_found_in_a_table(function, name, digits, tmp_path):
    right = handwritten.BAKKER if function == "bakker" else handwritten.DENSE61
    k = type(right)(**vars(right) | {name: getattr(right, name) * 1.001})
    fault = correct(function)._replace(function=lambda *inputs: getattr(handwritten, function)(*inputs, k=k))
    report = mfref.check(table_of(fault, tmp_path / "table.csv", digits=digits), fault.tyre)
    assert report.findings[0].values == {name: pytest.approx(getattr(k, name), rel=2e-5)}


@pytest.mark.parametrize("digits", [17, 9, 6, 4])
@pytest.mark.parametrize("function", MODELS)
def test_no_false_alarm_on_rounded_tables(function, digits, tmp_path):
    assert (
        mfref.check(table_of(correct(function), tmp_path / "table.csv", digits=digits), MODELS[function][0]).findings
        == ()
    )


@pytest.mark.parametrize("formats", [["%.3f"] * 3, ["%.4g", "%.4g", "%.17g"], ["%.17g", "%.17g", "%.0f"]])
def test_no_false_alarm_where_columns_are_printed_differently(formats, tmp_path):
    Fz, alpha = np.random.default_rng(0).uniform([1, -15], [8, 15], (200, 2)).T
    header = "Fz [kN],alpha [deg],Fy [N]"
    np.savetxt(
        tmp_path / "t.csv", np.transpose([Fz, alpha, lateral(Fz, alpha)]), formats, ",", header=header, comments=""
    )
    assert mfref.check(tmp_path / "t.csv", "bakker1987").passed


def test_round_inputs_do_not_loosen_the_tolerance():
    Fz, alpha = np.meshgrid([2.0, 4, 6], np.arange(-10.0, 11))
    table = {"Fz": Q(Fz, "kN"), "alpha": Q(alpha, "deg"), "Fy": Q(np.round(lateral(Fz, alpha) * 1.002, 1), "N")}
    assert not mfref.check(table, "bakker1987").passed


@pytest.mark.parametrize("widened", [False, True])
@pytest.mark.parametrize("function", MODELS)
def test_no_false_alarm_in_single_precision(function, widened):
    def candidate(*inputs):
        results = np.array(getattr(handwritten, function)(*(np.float32(values) for values in inputs)), dtype=np.float32)
        return results.astype(float) * (1 + 1e-12) if widened else results

    assert mfref.check(candidate, MODELS[function][0], signature=MODELS[function][1]).findings == ()


@pytest.mark.parametrize("kind", ["noise", "lookup", "clipped"])
@pytest.mark.slow
def test_what_has_no_single_cause_is_unexplained_with_its_region(kind):
    def candidate(Fz, alpha):
        force = lateral(Fz, alpha)
        if kind == "noise":
            return force + 5 * np.sin(1e4 * Fz * alpha)
        if kind == "clipped":
            return np.where((Fz > 6) & (alpha > 3), 0.9 * force, force)
        low = 2 * np.floor(alpha / 2)
        return lateral(Fz, low) + (alpha - low) / 2 * (lateral(Fz, low + 2) - lateral(Fz, low))

    report = mfref.check(candidate, "bakker1987", signature=LATERAL)
    assert report.findings[0].kind == "unexplained"
    assert kind != "clipped" or (
        "Fz >= 6." in report.findings[0].message and "alpha >= 3." in report.findings[0].message
    )
    assert mfref.check(candidate, "bakker1987", signature=LATERAL, tolerance="12%").passed
    assert not mfref.check(candidate, "bakker1987", signature=LATERAL, tolerance=Q(1, "N")).passed


def test_code_with_no_combined_slip_may_call_the_pure_force_fy():
    tyre = mfref.load("pac89-example")

    def pure(Fz, alpha):
        return tyre.evaluate("Fy0", Fz=Fz, alpha=alpha).Fy0

    assert mfref.check(pure, tyre, signature=LATERAL).passed
    assert not mfref.check(pure, mfref.load(tyre, variant="ellipse"), signature=LATERAL).passed


def test_no_false_alarm_on_a_constant_written_as_a_float():
    k = type(handwritten.BAKKER)(**{name: float(np.float32(value)) for name, value in vars(handwritten.BAKKER).items()})
    assert mfref.check(lambda Fz, alpha: lateral(Fz, alpha, k=k), "bakker1987", signature=LATERAL).passed


@pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
@pytest.mark.parametrize("version", [52, 61, 62])
@pytest.mark.slow
def test_mfevals_own_results_pass_under_its_variant(version):
    tyre = mfref.load(DATA / "mfeval" / f"dense{version}.tir", variant="mfeval")
    for ranges in ({}, {"Vx": (Q(-100, "m/s"), Q(0, "m/s"))}):
        assert mfref.check(DATA / "mfeval" / f"dense{version}.reverse.csv", tyre, ranges=ranges).findings == ()


def test_an_output_that_is_always_zero_gets_no_far_fetched_unit():
    kinds = {
        finding.kind for finding in mfref.check(lambda Fz, alpha: 0 * Fz, "bakker1987", signature=LATERAL).findings
    }
    assert kinds
    assert kinds <= {"equation", "coefficient", "input-ignored"}


def test_rows_without_results_are_refused_and_round_numbers_are_not_coarse_ones(tmp_path):
    (tmp_path / "t.csv").write_text("Fz [kN],alpha [deg],Fy [N]\n4,5,-3389.6\n4,6,\n")
    with pytest.raises(mfref.UsageError, match="line 3 has no result"):
        mfref.check(tmp_path / "t.csv", "bakker1987")
    assert not mfref.check({"Fz": Q(4, "kN"), "alpha": Q(5, "deg"), "Fy": Q(-3000, "N")}, "bakker1987").passed
