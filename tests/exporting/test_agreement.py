"""Exported code gives the reference's numbers, in every language."""

import numpy as np
import pytest
from benchmarks.precision import OUTPUTS, spread
from exporting.runners import run
from support import SHARED, needs_shared
from tyres import edges, tyre_of

import mfref
from mfref.exporting import TARGETS
from mfref.models.common import INPUTS
from mfref.tyre import load_si

SLIPS = ["Fz", "kappa", "alpha", "gamma"]
RADII = ["omega", "Re", "Rl", "rho", "patch_length", "patch_width", "sigma_y"]


def assert_agrees(tyre, target, folder, outputs=None, by=(), rootless=False):
    """`rootless` says that some points have no loaded radius: a light wheel with much camber."""
    outputs = outputs or [name for name in OUTPUTS if name in tyre.outputs]
    inside, edge = spread(tyre, 60), edges(tyre)
    inputs = [name for name in inside if name == "Fz" or name in load_si(tyre).defaults]
    by = [name for name in by if name in inputs or name not in INPUTS]
    code = mfref.export(tyre, target, outputs=outputs, inputs=inputs, jacobian=by)
    columns = [np.append(edge[name], inside[name]) for name in inputs]
    values, slopes = run(target, code, folder, columns, len(outputs), len(by))
    found, wanted = values.T, np.array(load_si(tyre).function(outputs, inputs)(*columns))
    if by:
        jacobian = tyre.jacobian(outputs, by)
        found = np.vstack([found, slopes.reshape(len(slopes), -1).T])
        wanted = np.vstack([wanted, load_si(tyre).function(jacobian.terms.values(), inputs, jacobian.model)(*columns)])
    solved = np.isfinite(wanted).all(axis=0)
    assert solved.all() != rootless
    np.testing.assert_array_equal(np.isnan(values), np.isnan(wanted[: len(outputs)].T))
    peaks = np.abs(wanted[:, solved]).max(axis=1)
    errors = np.abs(found - wanted)[:, solved].max(axis=1)
    assert (errors <= 1e-12 * peaks).all(), errors / peaks


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("case", ["road-dry", "bakker1987", "pac94-example", "dense61"])
def test_forces_and_jacobian(case, target, tmp_path):
    assert_agrees(tyre_of(case), target, tmp_path, by=SLIPS)


@pytest.mark.parametrize("target", TARGETS)
def test_roots_and_their_derivatives(target, tmp_path):
    assert_agrees(tyre_of("dense62"), target, tmp_path, RADII, by=["Q_V1"], rootless=True)


@pytest.mark.parametrize("target", TARGETS)
def test_every_switch_at_once(target, tmp_path):
    assert_agrees(tyre_of("dense52 star turn-slip limits sae right"), target, tmp_path, [*OUTPUTS, *RADII])


@pytest.mark.parametrize(
    "case",
    ["basic similarity", "pac89-example adapted-sae", "dense94", "dense61 book", "dense52 mfeval", "dense61 load-only"],
)
def test_other_models_and_variants(case, tmp_path):
    assert_agrees(tyre_of(case), "python", tmp_path)


@pytest.mark.parametrize("target", ["c", "matlab"])
def test_a_set_with_only_the_essentials_and_no_limits(target, tmp_path):
    path = tmp_path / "bare.tir"
    path.write_text("[MODEL]\nFITTYP = 61\n[VERTICAL]\nFNOMIN = 4000\n[X]\nPCX1 = 1.6\nPDX1 = 1.1\nPKX1 = 20\n")
    assert_agrees(mfref.load(path, variant=["limits", "uncoupled"]), target, tmp_path, ["Fx0", "Cx"], by=SLIPS)


def test_a_division_by_a_zero_coefficient_that_has_a_limit(tmp_path):
    assert_agrees(tyre_of("dense52").changed(PTY2=0, LFZO=1), "c", tmp_path, ["sigma_y"])


@needs_shared
@pytest.mark.parametrize("name", ["adams_235_60R16", "chrono_citybus", "mfeval_fsae_defaults"])
def test_files_of_other_programs(name, tmp_path):
    assert_agrees(mfref.load(SHARED / "tir" / f"{name}.tir"), "python", tmp_path)
