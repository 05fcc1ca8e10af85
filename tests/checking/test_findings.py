"""What a report says of several deviations at once: each cause, its weight and nature, and what is left."""

import gc
import shlex

import handwritten
import numpy as np
import pytest
import real_code
from fault_gallery import planted
from mutants import table_of
from support import DATA, needs_shared

import mfref
from mfref.checking.diagnosis.catalogue import Catalogue
from mfref.checking.diagnosis.evaluation import Evaluation

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")

CASES = DATA / "cases"
UNSCALED_TRAIL = ("cos_alpha * k.LFZO", "cos_alpha")
WHOLE_PRESSURE = ("dpi = (p - k.NOMPRES) / k.NOMPRES", "dpi = p / k.NOMPRES")
SCALED_ARM = ("k.SSZ2 * Fy / Fz0 ", "k.SSZ2 * Fy / Fz0_scaled ")


def edited(*edits, after=""):
    return planted("edited", "mf61", "", "", *edits, after=after)


def checked(fault, folder, **options):
    return mfref.check(table_of(fault, folder / "t.csv", digits=12), mfref.load(fault.tyre, **options))


def causes(report):
    return [finding for finding in report.findings if not finding.alternative]


@needs_shared
@pytest.mark.slow
@pytest.mark.parametrize("name", real_code.names())
def test_real_code_has_its_deviations_named_and_no_others(name):
    score = real_code.score(name)
    assert (score.missed, score.wrong) == ([], [])
    assert score.report.passed == (name in ("mfeval_jl.csv", "vdrift_pac89.csv"))
    assert name != "js61.csv" or {finding.nature for finding in score.report.findings} == {"choice", "negligible"}


@pytest.fixture(scope="module")
def three_faults(tmp_path_factory):
    fault = edited("1 - k.PDY3", "1 + k.PDY3", "* k.LMY", "", *UNSCALED_TRAIL)
    return fault, checked(fault, tmp_path_factory.mktemp("three"))


def test_each_fault_has_its_outputs_and_nature_and_the_largest_comes_first(three_faults):
    _, report = three_faults
    assert {each.terms[0]: (each.outputs, each.nature) for each in causes(report)} == {
        "PDY3": (("Fy", "Mx", "Mz"), "fault"),
        "LMY": (("My",), "fault"),
        "unscaled-trail": (("Mz",), "choice"),
    }
    effects = [each.effect for each in report.findings]
    assert effects == sorted(effects, reverse=True)
    ignored = next(each for each in report.findings if each.terms[0] == "LMY")
    assert ignored.effect == pytest.approx(1 - 1 / handwritten.DENSE61.LMY, rel=1e-6)
    assert max(each["left"] for each in report.as_dict()["outputs"]) < 1e-8
    assert not report.options


def test_the_page_shows_the_error_before_and_after_each_finding(three_faults, tmp_path):
    _, report = three_faults
    assert [step.finding for step in report.steps] == causes(report)
    assert all(step.after.max() < step.before.max() for step in report.steps)
    report.write_html(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().count("The error before and after this finding") == 3


@pytest.mark.slow
def test_the_options_that_are_printed_for_choices_make_the_check_pass(tmp_path):
    fault = edited(*UNSCALED_TRAIL, *SCALED_ARM, after="Fy, My, Mz = -Fy, -My, -Mz")
    report = checked(fault, tmp_path)
    assert {finding.nature for finding in report.findings} == {"choice"}
    assert f"The check passes with: {report.options}" in " ".join(str(report).split())
    words = shlex.split(report.options)
    pairs = list(zip(words[::2], words[1::2], strict=True))
    variants = [value for option, value in pairs if option == "--variant"]
    assert checked(fault, tmp_path, variant=variants, axes=dict(pairs)["--axes"]).findings == ()


@pytest.mark.parametrize(
    "fault",
    [
        planted("guard", "bakker", "", "", "Cy * safe(Dy)", "Cy * Dy + 0.1"),
        planted("polynomial", "bakker", "", "", "Fx0 = Dx *", "Fx0 = Dx * (1 + 2e-5 * sin(9 * arctan(Bx * kappa))) *"),
    ],
    ids=lambda fault: fault.name,
)
def test_negligible_differences_pass_with_a_note(fault):
    report = mfref.check(fault.function, fault.tyre, signature=fault.signature)
    assert report.passed
    assert {finding.nature for finding in report.findings} == {"negligible"}
    assert all(output.passed for output in report.outputs)
    assert "The only differences are negligible." in report.notes


def test_a_large_guard_is_a_fault():
    fault = planted("guard", "bakker", "", "", "Cy * safe(Dy)", "Cy * Dy + 100")
    assert [each.nature for each in causes(mfref.check(fault.function, fault.tyre, signature=fault.signature))] == [
        "fault"
    ]


@pytest.mark.slow
def test_moments_are_judged_with_the_candidates_own_force_where_that_is_not_understood(tmp_path):
    rough = ("Fy = Gyk * Fy0 + SVyk", "Fy = Gyk * Fy0 + SVyk + 40 * sin(1e3 * Fz * alpha)")
    report = checked(edited(*rough, *SCALED_ARM, "k.QSX1 * k.LVMX", "k.QSX1"), tmp_path)
    assert {(each.kind, *each.terms[:1]) for each in causes(report)} == {
        ("unexplained",),
        ("variant", "scaled-arm"),
        ("coefficient", "LVMX"),
    }
    assert next(each.outputs for each in report.findings if each.kind == "unexplained") == ("Fy", "Mx", "Mz")
    assert {each.output for each in report.outputs if each.left > 1e-6} == {"Fy"}
    assert "lookup table" not in str(report)


@pytest.mark.slow
def test_a_law_that_no_edit_gives_is_narrowed_to_its_term(tmp_path):
    odd = ("k.QHZ3 + k.QHZ4 * dfz) * gamma", "k.QHZ3 * (1 - dfz**2) + k.QHZ4 * dfz**3) * gamma + gamma * abs(gamma)")
    found = causes(checked(edited(*odd, *SCALED_ARM), tmp_path))
    assert len(found) == 2
    assert all(any(name in each.terms for each in found) for name in ("SHt", "scaled-arm"))


def test_causes_that_the_points_cannot_tell_apart_are_called_equivalent():
    Fz, alpha = np.meshgrid(np.linspace(2, 7, 6), np.linspace(-10, 10, 15))
    k = type(handwritten.BAKKER)(**vars(handwritten.BAKKER) | {"a3": 1200.0})
    Fy = handwritten.bakker(Fz, 0 * Fz, alpha, k=k)[1]
    report = mfref.check(
        {"Fz": mfref.Q(Fz, "kN"), "alpha": mfref.Q(alpha, "deg"), "Fy": mfref.Q(Fy, "N")}, "bakker1987"
    )
    first, *others = report.findings
    assert first.values == {"a3": 1200}
    assert others
    assert all(each.alternative and "equivalent" in each.message for each in others)


@pytest.mark.slow
@pytest.mark.parametrize("catalogued", [True, False])
def test_the_force_on_the_trail_comes_first_and_every_wrong_output_has_a_finding(catalogued, monkeypatch):
    if not catalogued:
        own = Catalogue.variants.func
        monkeypatch.setattr(
            Catalogue,
            "variants",
            property(lambda self: [x for x in own(self) if "cambered-trail-force" not in x.switches]),
        )
    report = mfref.check(CASES / "trail_with_camber.csv", "mf61-example")
    assert "Fy_trail" in report.findings[0].terms
    assert (report.findings[0].kind == "variant") == catalogued
    assert {name for each in report.findings for name in each.outputs} == {"Fx", "Fy", "Mz"}


@pytest.mark.slow
def test_a_large_table_is_diagnosed_and_one_wrong_row_in_it_is_not_lost():
    rng, tyre = np.random.default_rng(0), mfref.load("mf61-example")
    at = {"Fz": mfref.Q(rng.uniform(2, 6, 30_000), "kN"), "alpha": mfref.Q(rng.uniform(-15, 15, 30_000), "deg")}
    Fy = tyre.evaluate("Fy", **at).Fy
    Fy[12_345] += mfref.Q(50, "N")
    found = causes(mfref.check(at | {"Fy": Fy}, mfref.load(tyre, variant="star")))
    assert sorted(each.kind for each in found) == ["unexplained", "variant"]
    assert any("does not follow the variant tan-slip" in each.message for each in found)


def test_slip_over_wheel_speed_is_named():
    (finding,) = causes(mfref.check(CASES / "slip_over_wheel_speed.csv", "mf61-example"))
    assert finding.terms[0] == "kappa"
    assert "slip is defined over wheel speed" in finding.message


def named(report):
    return {term for finding in report.findings if finding.kind != "unexplained" for term in finding.terms}


@pytest.mark.slow
def test_two_gross_faults_in_one_curve_are_both_named(tmp_path):
    edits = ("Cx = k.b0", "Cx = 2 * k.b0", "arctan(Bx * kappa - Ex", "arctan(-Bx * kappa - Ex")
    report = checked(planted("pair", "bakker", "", "", *edits), tmp_path)
    assert named(report) >= {"Cx", "Fx0"}
    assert len(causes(report)) == 2


@pytest.mark.slow
def test_a_fault_that_one_force_proves_is_named_though_it_takes_the_other_further_off(tmp_path):
    edits = ("(p - k.NOMPRES)", "(p + k.NOMPRES)", "1 + k.PPY1 * dpi", "1 - k.PPY1 * dpi", "k.PPY5 * dpi", "k.PPY5")
    assert named(checked(edited(*edits), tmp_path)) >= {"dpi", "Kya", "Kyg0"}


@pytest.mark.slow
def test_each_equation_that_could_hold_a_wrong_sign_is_named(tmp_path):
    report = checked(edited("Gyk * Fy0 + SVyk", "Gyk * Fy0 - SVyk"), tmp_path)
    assert len(causes(report)) == 1
    assert named(report) >= {"DVyk", "SVyk", "Fy"}


@pytest.mark.slow
def test_one_of_two_calls_of_the_formula_can_have_a_wrong_argument(tmp_path):
    report = checked(edited("theta(Byk, k.RCY1, Eyk, SHyk)", "theta(Byk, k.RCY1, Eyk, k.RHY1)"), tmp_path)
    assert [each.terms[:3] for each in causes(report)] == [("Gyk", "SHyk", "RHY1")]


@pytest.mark.slow
def test_a_smoothed_sign_and_a_rounded_corner_are_named_with_their_numbers(tmp_path):
    edits = ("sign(alpha_y)", "np.tanh(30 * alpha_y)", "k.PKY3 * abs(gamma)", "k.PKY3 * sqrt(gamma**2 + 0.02**2)")
    messages = " ".join(each.message for each in causes(checked(edited(*edits), tmp_path)))
    assert "tanh(30*alpha_y)" in messages
    assert "0.02^2)" in messages


@pytest.mark.slow
def test_a_force_that_is_not_understood_gives_mz_no_false_cause(tmp_path):
    report = checked(edited("Fy0 = Dy *", "Fy0 = Dy * (1 + 0.05 * sin(300 * alpha + Fz / 50)) *"), tmp_path)
    assert {finding.kind for finding in report.findings} == {"unexplained"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("k.PDY3 * gamma**2", "k.PDY3 * abs(gamma)", "a size stands for a square"),
        ("arctan(k.QSX11 * load) * gamma", "arctan(k.QSX11 * load * gamma)", "a bracket is misplaced"),
        ("sin(theta(By, Cy, Ey, alpha_y))", "sin(np.clip(theta(By, Cy, Ey, alpha_y), -1.5, 1.5))", "min(1.5, "),
        ("(2 / pi) * ", "", "a constant factor is left out"),
        (
            "theta(By, Cy, Ey, alpha_y)",
            "Cy * arctan(By * alpha_y - Ey * (By * alpha - arctan(By * alpha)))",
            "2 of its 3 places",
        ),
    ],
)
def test_what_real_code_does_to_one_equation_is_put_in_words(old, new, words, tmp_path):
    (cause,) = causes(checked(edited(old, new), tmp_path))
    assert words in " ".join(cause.message.split())


@pytest.mark.slow
def test_a_unit_can_be_wrong_in_one_curve_alone(tmp_path):
    edits = (
        "    Cy = k.a0",
        "    gamma = np.radians(gamma)\n    Cy = k.a0",
        "    Cz = k.c0",
        "    gamma = np.degrees(gamma)\n    Cz = k.c0",
    )
    (cause,) = causes(checked(planted("one", "bakker", "", "", *edits), tmp_path))
    assert (cause.kind, cause.terms[:2]) == ("angle-unit", ("gamma", "Fy0"))


@pytest.mark.slow
def test_a_force_that_has_shrunk_to_nothing_is_not_explained_by_whatever_shrinks_it(tmp_path):
    fault = planted("tiny", "bakker", "", "", "Dy = mu * (", "Dy = mu / (")
    report = mfref.check(table_of(fault, tmp_path / "t.csv", digits=6), fault.tyre)
    assert not {"a9", "alpha_y", "By"} & {each.terms[0] for each in causes(report) if each.terms}
    assert "unexplained" in {each.kind for each in report.findings}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tyre", "key", "value"),
    [
        ("mf61-example", "LMUY", 0.9),  # the file lacks it, and its QSY7 is 0.9 too
        ("pac89-example", "b8", 1.495),  # E passes 1, and the curve turns over
    ],
)
def test_one_changed_number_is_told_as_that_coefficient(tyre, key, value):
    (cause,) = causes(mfref.check(mfref.load(tyre).changed({key: value}), tyre))
    assert (cause.kind, cause.values) == ("coefficient", {key: value})


@pytest.mark.slow
def test_a_coefficient_in_the_wrong_place_may_be_a_number_that_equals_it():
    (cause,) = causes(mfref.check(mfref.load("mf61-example").changed(PKY5=1.9), "mf61-example"))
    assert "PKY4 is 1.9 in this set, so a wrong number could do the same." in cause.message


@pytest.mark.slow
def test_a_later_output_picks_among_equivalents_and_gets_no_fault_to_make_up_for_them(tmp_path):
    # The forces would also allow twice FNOMIN, which Mx rules out, or twice LFZO, which Mz does.
    fault = edited("Fz0_scaled = k.LFZO * Fz0", "Fz0_scaled = k.LFZO * Fz0 * 2", "Ct = k.QCZ1", "Ct = k.QCZ1 * 1.05")
    assert {each.terms[0] for each in causes(checked(fault, tmp_path))} == {"Fz0_scaled", "QCZ1"}


@pytest.mark.slow
def test_a_factor_that_is_left_out_is_not_told_as_a_symbol_that_equals_one(tmp_path):
    (cause,) = causes(checked(edited("Dx = mux * Fz", "Dx = Fz"), tmp_path))
    assert "a factor is left out" in cause.message


@pytest.mark.slow
def test_a_division_by_zero_is_no_effect():
    fault = edited(*WHOLE_PRESSURE, "k.PPMX1 * dpi", "k.PPMX1 / dpi")
    report = mfref.check(fault.function, fault.tyre, signature=fault.signature)
    assert named(report) >= {"dpi", "Mx"}
    assert 0.5 < max(each.effect for each in report.findings) < 1e3


@pytest.mark.slow
def test_a_wrong_dpi_gives_my_no_finding_of_its_own(tmp_path):
    assert [each.terms[0] for each in causes(checked(edited(*WHOLE_PRESSURE), tmp_path))] == ["dpi"]


@pytest.mark.slow
def test_the_search_ends_where_many_faults_are_equivalent(tmp_path):
    edits = ("Dy = muy * Fz", "Dy = muy / Fz", "By = Kya /", "By = Cy /", "Fy0 = Dy * sin", "Fy0 = sin")
    fault = edited(*edits, "Dx = mux * Fz", "Dx = Fz", "k.QSY5 + k.QSY6", "k.QSY5 - k.QSY6")
    assert named(mfref.check(table_of(fault, tmp_path / "t.csv", digits=10), fault.tyre)) >= {"Dx", "Dy", "By"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "old", "new", "term"),
    [
        ("bakker", "Cz = k.c0", "Cz = k.c0 * (1 + 0.1 * sin(Fz / 5))", "Cz"),
        ("mf61", "k.SSZ4 * dfz", "k.SSZ4 * Fz0", "s"),
        ("mf61", "Dy = muy * Fz", "Dy = muy * 3300", "Dy"),
        ("bakker", "k.c4 * Fz)", "k.c4)", "Kza"),
        ("bakker", "(1 - k.a12 * abs(gamma))", "(k.a12 * abs(gamma))", "Kya"),
    ],
    ids=["a shape factor that varies", "a neighbour in other units", "a fixed load", "a power of load", "zeros"],
)
def test_a_term_that_depends_on_the_wrong_thing_is_named(function, old, new, term, tmp_path):
    (cause,) = causes(checked(planted("edited", function, "", "", old, new), tmp_path))
    assert (cause.kind, cause.terms[0]) == ("equation", term)
    assert term == "Cz" or "in no way" not in cause.message


@pytest.mark.slow
def test_a_fault_in_a_shared_term_is_not_told_once_for_each_of_its_users(tmp_path):
    fault = edited("(Fz - Fz0_scaled) /", "(Fz0_scaled - Fz) /", "Dy = muy * Fz", "Dy = Fz")
    assert len(found := causes(report := checked(fault, tmp_path))) == 2, found
    assert named(report) >= {"dfz", "Dy"}


@pytest.mark.slow
def test_of_two_equivalents_the_one_that_spares_a_later_output_is_taken(tmp_path):
    fault = edited("R0 * k.LMX", "R0 * 0.1 * k.LMX", "Fz * k.LMX", "Fz * 0.1 * k.LMX", "* k.LMY", "* -k.LMY")
    assert [each.outputs for each in causes(checked(fault, tmp_path))] == [("My",), ("Mx",)]


@pytest.mark.slow
def test_a_stray_sign_may_as_well_be_in_an_equation(tmp_path):
    first = checked(edited("* k.LMY", "* -k.LMY"), tmp_path).findings[0]
    assert first.kind == "axes"
    assert {"My", "My_rolling"} <= set(first.terms)


@pytest.mark.slow
def test_unlikely_changes_that_only_mimic_one_stage_are_not_stated(tmp_path):
    edits = ("By = Kya / (Cy *", "By = Kya / (Dy *", "(By * alpha_y - arctan(By * alpha_y))", "(By * alpha_y)")
    report = checked(planted("edited", "bakker", "", "", *edits), tmp_path)
    stated = [each for each in causes(report) if each.kind != "unexplained"]
    assert report.findings
    assert all({"By", "Fy0"} & set(each.terms) for each in stated), stated


@pytest.mark.slow
def test_many_wrong_numbers_are_stated_once_a_later_stage_bears_them_out(tmp_path):
    keys = {"PDY2": 1.13, "PEY1": 0.87, "PKY2": 1.07, "PHY1": 1.3, "PDY3": 1.21}
    fault = edited(*(text for key, factor in keys.items() for text in (f"k.{key} ", f"{factor} * k.{key} ")))
    assert {each.terms[0] for each in causes(checked(fault, tmp_path))} == keys.keys()


@pytest.mark.slow
def test_a_floor_under_a_weight_is_named_beside_a_missing_part(tmp_path):
    fault = edited("    Fy = Gyk * Fy0 + SVyk", "    Gyk = np.maximum(Gyk, 0.55)\n    Fy = Gyk * Fy0")
    report = checked(fault, tmp_path)
    assert [each.kind == "unexplained" for each in causes(report)] == [False, False]
    assert any(each.terms[0] == "Gyk" and "0.55)" in each.message for each in report.findings)


@pytest.mark.slow
def test_a_force_with_the_sets_own_numbers_spares_the_fits_of_other_forms(tmp_path, monkeypatch):
    monkeypatch.setattr("mfref.checking.verdict.other_identity", lambda *_: pytest.fail("other forms are fitted"))
    edits = ("k.a0", "2 * k.a0", "k.b0", "0.5 * k.b0", "Mz = Gyk * Mz0", "Mz = Gyk * Mz0 + sin(40 * Fz * alpha)")
    report = checked(planted("edited", "bakker", "", "", *edits), tmp_path)
    assert sorted(each.kind for each in causes(report)) == ["coefficient", "coefficient", "unexplained"]


def test_the_arrays_of_an_evaluation_do_not_wait_for_the_collector(tmp_path):
    gc.collect()
    gc.disable()
    try:
        checked(edited("k.QDZ2 * dfz", "k.QDZ2"), tmp_path)
        assert sum(type(each) is Evaluation for each in gc.get_objects()) < 200
    finally:
        gc.enable()
