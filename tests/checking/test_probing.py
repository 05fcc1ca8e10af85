"""Code that takes its coefficients is run with other sets too."""

import re
from pathlib import Path
from types import SimpleNamespace

import handwritten
import numpy as np
import pytest
from click.testing import CliRunner
from fault_gallery import planted

import mfref
from mfref.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")

FORCES = "Fz [N], kappa [1], alpha [rad], gamma [rad], Vx [m/s], p [Pa] -> Fx [N], Fy [N]"


def checked(*edits):
    code = planted("edited", "mf61", "", "", *edits).function

    def candidate(coefficients, *inputs):
        return code(*inputs, k=SimpleNamespace(**coefficients))[:2]

    return mfref.check(candidate, "mf61-example", signature=f"coefficients, {FORCES}")


def test_correct_code_passes_and_its_neutral_coefficients_count_as_tested():
    report = checked()
    assert report.findings == ()
    assert "LMUY" not in report.untested
    assert "LMUV" in report.untested


@pytest.mark.parametrize(
    ("edits", "terms"),
    [
        (("Dy = muy * Fz", "Dy = muy * Fz * k.LMUY"), {"LMUY"}),
        pytest.param(("* k.LVX *", "* k.LCX *"), {"LVX", "LCX"}, marks=pytest.mark.slow),
    ],
)
def test_a_scaling_factor_of_one_hides_no_fault(edits, terms):
    assert mfref.load("mf61-example").parameters.values.get("LMUY", (1,))[0] == 1
    report = checked(*edits)
    assert terms <= set(report.findings[0].terms)
    assert sum(not finding.alternative for finding in report.findings) == 1
    assert not all(output.passed for output in report.outputs)


@pytest.mark.slow
def test_where_no_edit_fits_the_coefficient_that_breaks_the_match_is_named():
    report = checked("kappa_x = kappa + SHx", "kappa_x = kappa + SHx + 0.02 * (k.LEX - 1) * sin(1e3 * Fz)")
    assert [(finding.kind, finding.terms) for finding in report.findings] == [("unexplained", ("LEX",))]


@pytest.mark.slow
def test_a_reader_that_drops_a_key_is_found():
    def candidate(tir, *inputs):
        pairs = re.findall(r"^(\w+) *= *([-+\d.e]+)\s", Path(tir).read_text(), re.MULTILINE)
        keys = vars(handwritten.DENSE61) | {key: float(value) for key, value in pairs} | {"LKYC": 1.0}
        return handwritten.mf61(*inputs, k=SimpleNamespace(**keys))[:2]

    report = mfref.check(candidate, handwritten.DENSE61_PATH, signature=f"tir, {FORCES}")
    assert report.findings[0].values == {"LKYC": 1}


def test_vectors_writes_sets_in_which_the_usual_coefficients_all_act(tmp_path):
    arguments = ["vectors", "mf61-example", "--out", str(tmp_path / "points.csv"), "--sets", str(tmp_path / "sets")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    sets = [mfref.load(path).parameters for path in sorted((tmp_path / "sets").glob("*.tir"))]
    values = np.array([[each.in_si(key) for key in ("LMUY", "LKY", "LFZO", "PKY1")] for each in sets])
    assert len(np.unique(values)) == 12
    assert not np.any(values == 1)
