"""`mfref check` passes each export, given nothing but the file."""

import pytest
from click.testing import CliRunner
from exporting.runners import SUFFIXES, require
from tyres import SOURCES

from mfref.cli import main
from mfref.exporting import TARGETS

OPTIONS = {"c": "--c", "matlab": "--octave", "python": "--python", "numpy": "--python"}


def exported(tyre, target, folder, *options):
    require(target)
    path = folder / f"front{SUFFIXES[target]}"
    assert CliRunner().invoke(main, ["export", tyre, "--to", target, "--out", str(path), *options]).exit_code == 0
    return path


def checked(tyre, target, path):
    return CliRunner().invoke(main, ["check", tyre, OPTIONS[target], str(path) + ":front" * (target != "matlab")])


pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("tyre", "options", "target"),
    [
        *(("bakker1987", ["--jacobian"], target) for target in TARGETS),
        pytest.param(str(SOURCES["dense61"]), [], "c", id="dense61"),
        pytest.param("road-wet", [], "python", id="one output"),
    ],
)
def test_an_export_passes(tyre, options, target, tmp_path):
    result = checked(tyre, target, exported(tyre, target, tmp_path, *options))
    assert result.exit_code == 0, result.output


def test_an_export_with_a_mistyped_coefficient_fails(tmp_path):
    path = exported("bakker1987", "c", tmp_path)
    path.write_text(path.read_text().replace("a4 = 1.82", "a4 = 1.28"))
    assert checked("bakker1987", "c", path).exit_code == 1
