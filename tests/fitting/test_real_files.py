"""The figures that others reached on real files."""

import numpy as np
import pytest
from fitting.fit_cases import (
    CARSIM_FILES,
    MEASUREMENTS,
    MFPY_RMSE,
    MFPY_UNITS,
    PUBLISHED,
    TTC_FILES,
    WORKBOOK_UNITS,
    beyond_the_rig,
    mfpy_files,
    mfpy_pooled,
    mfpy_rmse,
    rmse_on,
)
from support import needs_shared

import mfref
from mfref import Q
from mfref.formats.tables import read_table
from mfref.tyre import load_si

pytestmark = [needs_shared, pytest.mark.slow]

# Its invented tyre really does peak at kappa = -0.7, and push against its camber.
MFPY_PROBLEMS = ("peak-slip", "camber")
CARSIM_RMSE = {"Fx": Q(3.0, "N"), "Fy": Q(5.5, "N"), "Mz": Q(0.29, "N*m")}


def fitted(*arguments, problems=(), **options):
    result = mfref.fit(*arguments, **options)
    assert [remark.kind for remark in result.tyre.audit() if remark.level == "problem"] == [*problems]
    return result


def test_one_fit_of_the_rig_data_beats_the_published_one(tmp_path):
    fitted(TTC_FILES, "mf61").save(tmp_path / "rig.tir")
    tyre = mfref.load(tmp_path / "rig.tir")
    limits = ({"Fy": 70.5, "Mz": 6.0}, {"Fx": 110, "Fy": 72, "Mz": 42})
    for table, most in zip(map(read_table, TTC_FILES), limits, strict=True):
        for output, limit in most.items():
            assert rmse_on(tyre, output, table) <= limit, (table.name, output)

    loads = Q(np.linspace(0.7, 2.75, 42), "kN")
    with pytest.warns(mfref.RangeWarning):
        peak = tyre.peak("Fx", direction=-1, Fz=loads)
        locked = tyre.evaluate(Fz=loads, kappa=Q(-1, "")).Fx
    assert np.all((peak.slip.m > -0.35) & (peak.slip.m < -0.05))
    assert np.all(locked / peak.value < 0.92)
    assert "Mx" not in tyre.outputs  # the two files disagree by an offset
    with pytest.warns(mfref.RangeWarning, match="gamma"):
        free = tyre.evaluate(Fz=Q(1.7, "kN"), gamma=Q(-3, "deg")).Fy
    assert mfref.load(tyre, variant="limits").evaluate(Fz=Q(1.7, "kN"), gamma=Q(-3, "deg")).Fy.m == pytest.approx(
        free.m, rel=1e-12
    )


@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.stem)
@pytest.mark.filterwarnings("ignore:.*NORMPRES")
def test_a_published_tyre_is_sane_beyond_a_rigs_sweeps(path):
    assert max(beyond_the_rig(path)) < 0.2


def test_the_published_fit_of_the_rig_data_has_reversed_camber_thrust():
    problems = [
        each.kind for each in mfref.load(TTC_FILES[0].with_name("obfuscated.tir")).audit() if each.level == "problem"
    ]
    assert "camber" in problems


@pytest.mark.parametrize("path", CARSIM_FILES, ids=lambda path: path.suffix)
def test_carsim_tables(path):
    result = fitted(path, "bakker1987", units=WORKBOOK_UNITS if path.suffix == ".xlsx" else {})
    assert all(result.rmse[output] <= limit for output, limit in CARSIM_RMSE.items())
    assert load_si(result.tyre).ranges["kappa"] == (-1.02, 1.02)


def test_mfpy_pure_slip():
    folders = [folder for folder in MFPY_RMSE if folder.endswith("pure")]
    tyre = fitted(mfpy_files(*folders), "mf52", units=MFPY_UNITS, problems=MFPY_PROBLEMS).tyre
    for folder in folders:  # MFPy's figures are known to four digits
        assert float(f"{mfpy_rmse(tyre, folder):.4g}") <= MFPY_RMSE[folder]


def test_mfpy_all_at_once():
    tyre = fitted(mfpy_files(*MFPY_RMSE), "mf52", units=MFPY_UNITS, problems=MFPY_PROBLEMS).tyre
    for output in ("Fx", "Fy", "Mz"):
        assert mfpy_rmse(tyre, f"{output}_combined") <= MFPY_RMSE[f"{output}_combined"]
        assert mfpy_rmse(tyre, f"{output}_pure", f"{output}_combined") <= mfpy_pooled(output)


def test_the_spreadsheet_gives_its_known_coefficients():
    path = MEASUREMENTS / "spreadsheet" / "Project2_TireCharacteristics.xls"
    options = {"units": WORKBOOK_UNITS | {"Fz": "kN"}, "carpet": "Fx,Fy,Mz", "variant": "uncoupled", "bounded": False}
    with pytest.warns(mfref.MfrefWarning, match="negated Fy"):
        result = mfref.fit(path, "pac89", **options)
    known = mfref.load("pac89-example").parameters
    for name in ("a0", "a2", "a3", "a4", "b0", "b2", "b4", "c0"):
        assert result.tyre.parameters.in_si(name) == pytest.approx(known.in_si(name), rel=0.002), name
