"""The figures that others reached on real files."""

import pytest
from fitting.fit_cases import (
    CARSIM_FILES,
    MEASUREMENTS,
    MFPY_RMSE,
    MFPY_UNITS,
    TTC_FILES,
    WORKBOOK_UNITS,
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

CARSIM_RMSE = {"Fx": Q(3.0, "N"), "Fy": Q(5.5, "N"), "Mz": Q(0.29, "N*m")}


def fitted(*arguments, **options):
    result = mfref.fit(*arguments, **options)
    assert [remark.message for remark in result.tyre.audit() if remark.level == "problem"] == []
    return result


def test_one_fit_of_the_rig_data_beats_the_published_one(tmp_path):
    fitted(TTC_FILES, "mf61").save(tmp_path / "rig.tir")
    tyre = mfref.load(tmp_path / "rig.tir")
    limits = ({"Fy": 70.5, "Mz": 6.0}, {"Fx": 110, "Fy": 72, "Mz": 42})
    for table, most in zip(map(read_table, TTC_FILES), limits, strict=True):
        for output, limit in most.items():
            assert rmse_on(tyre, output, table) <= limit, (table.name, output)


@pytest.mark.parametrize("path", CARSIM_FILES, ids=lambda path: path.suffix)
def test_carsim_tables(path):
    result = fitted(path, "bakker1987", units=WORKBOOK_UNITS if path.suffix == ".xlsx" else {})
    assert all(result.rmse[output] <= limit for output, limit in CARSIM_RMSE.items())
    assert load_si(result.tyre).ranges["kappa"] == (-1.02, 1.02)


def test_mfpy_pure_slip():
    folders = [folder for folder in MFPY_RMSE if folder.endswith("pure")]
    tyre = fitted(mfpy_files(*folders), "mf52", units=MFPY_UNITS).tyre
    for folder in folders:  # MFPy's figures are known to four digits
        assert float(f"{mfpy_rmse(tyre, folder):.4g}") <= MFPY_RMSE[folder]


def test_mfpy_all_at_once():
    tyre = fitted(mfpy_files(*MFPY_RMSE), "mf52", units=MFPY_UNITS).tyre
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
