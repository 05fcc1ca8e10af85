"""Which formula is this? The candidates are written by hand, or computed by other people's code."""

import json

import handwritten
import numpy as np
import pytest
from support import DATA, EXAMPLES, needs_program

import mfref
from mfref import Q

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::mfref.RangeWarning")]
LATERAL = "Fz [kN], alpha [deg] -> Fy [N]"


def pac89(Fz, alpha):
    D, E = -34 * Fz**2 + 1250 * Fz, -0.02103 * Fz + 0.77394
    u = 3036 * np.sin(2 * np.arctan(Fz / 12.8)) / (1.65 * D + 1e-300) * alpha
    return D * np.sin(1.65 * np.arctan(u - E * (u - np.arctan(u))))


@needs_program("octave-cli")
def test_a_matlab_function_is_written_as_a_set(command, tmp_path):
    words = "--octave", DATA / "verdicts" / "own87.m", "--signature", LATERAL, "--out", tmp_path / "t.toml"
    found = json.loads(command("identify", *words, "--format", "json")[1])
    assert [found[key] for key in ("model", "axes", "variants", "exact")] == ["bakker1987", "iso", [], True]
    assert mfref.load(tmp_path / "t.toml").parameters.values["a4"].magnitude == 2.5212


def test_a_rounded_table_gets_the_simplest_form():
    Fz, alpha = (grid.ravel() for grid in np.meshgrid([2.0, 4, 6, 8], np.arange(-12.0, 13)))
    found = mfref.identify({"Fz": Q(Fz, "kN"), "alpha": Q(alpha, "deg"), "Fy": Q(pac89(Fz, alpha).round(3), "N")})
    assert (found.model, found.axes, found.exact) == ("pac89", "adapted-sae", True)
    assert list(found.coefficients) == ["a0", "a1", "a2", "a3", "a4", "a6", "a7"]


def test_the_method_of_combined_slip_is_named():
    found = mfref.identify(handwritten.bakker, signature=handwritten.BAKKER_SIGNATURE)
    assert (found.model, found.variants, found.bundled) == ("bakker1987", ("similarity",), "bakker1987")


def test_a_curve_whose_first_fit_is_at_a_wrong_minimum():
    def wet(Fz, kappa):
        return 0.82 * Fz * np.sin(2.3 * np.arctan(np.arctan(12 * kappa)))

    assert mfref.identify(wet, signature="Fz [N], kappa [1] -> Fx [N]").bundled == "road-wet"


def test_another_kind_of_model_is_said_to_be_none():
    found = mfref.identify(lambda Fz, alpha: -1000 * Fz * np.tanh(alpha / Fz**0.3 / 3), signature=LATERAL)
    assert not found.exact
    assert 1e-5 < found.error < 0.1
    assert "none of mfref's forms" in str(found)


@needs_program("octave-cli")
def test_a_check_says_that_it_is_another_form_and_invents_no_fault():
    report = mfref.check(mfref.OctaveFunction(EXAMPLES / "fy89.m"), "bakker1987", signature=LATERAL)
    assert [finding.kind for finding in report.findings if finding.kind != "not-finite"] == ["other-tyre"]
    assert "the '89 form" in report.findings[0].message
