"""The example that drives CasADi with mfref's expressions."""

import re
import runpy

import pytest
from benchmarks.precision import quantities
from support import ROOT
from tyres import tyre_of

from mfref.tyre import load_si

casadi = pytest.importorskip("casadi")
EXAMPLE = runpy.run_path(str(ROOT / "docs" / "examples" / "casadi_mpc.py"))


@pytest.mark.parametrize("case", ["bakker1987", "dense94", "dense61"])
@pytest.mark.parametrize("output", ["Fy", "Mz"])
def test_casadi_gives_our_values_and_by_its_own_differentiation_our_slopes(case, output):
    tyre, point = tyre_of(case), {"Fz": 5200.0, "kappa": -0.06, "alpha": 0.07, "gamma": 0.04}
    function = EXAMPLE["casadi_function"](tyre, output, list(point))
    slopes = function.jacobian()(*point.values(), 0)
    ours = tyre.jacobian([output], list(point))(**quantities(point))
    assert float(function(*point.values())) == pytest.approx(
        load_si(tyre).evaluate_si([output], point)[output], rel=1e-13
    )
    assert list(map(float, slopes)) == pytest.approx([slope.m for slope in ours.values()], rel=1e-11)


def test_the_car_changes_lane_at_the_limit_that_the_tyre_sets(capsys):
    EXAMPLE["main"]()
    limit, used, offset, lane = map(float, re.findall(r"\d+\.\d+", capsys.readouterr().out))
    assert used == limit
    assert offset == pytest.approx(lane, abs=0.05)
