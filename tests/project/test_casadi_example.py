"""The example that drives CasADi with mfref's equations."""

import re
import runpy

import pytest
from support import ROOT

pytest.importorskip("casadi")
EXAMPLE = runpy.run_path(str(ROOT / "docs" / "examples" / "casadi_mpc.py"))


def test_the_car_changes_lane_at_the_limit_that_the_tyre_sets(capsys):
    EXAMPLE["main"]()
    limit, used, offset, lane = map(float, re.findall(r"\d+\.\d+", capsys.readouterr().out))
    assert used == limit
    assert offset == pytest.approx(lane, abs=0.05)
