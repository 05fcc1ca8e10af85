"""Files from other people's tools."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import SHARED, needs_shared

from mfref.formats.tables import as_unsigned_carpet, read_table

pytestmark = needs_shared

FOLDER = SHARED / "measurements"
UNITS = {"Fz": "N", "kappa": "1", "alpha": "deg", "Fx": "N", "Fy": "N", "Mz": "N*m"}


def test_carsim_gives_the_same_data_in_every_form():
    run = read_table(FOLDER / "carsim" / "185-65R15_run_excerpt.par")
    echo = read_table(FOLDER / "carsim" / "185-65R15_echo_excerpt.par")
    book = as_unsigned_carpet(read_table(FOLDER / "carsim" / "derived_Fx_Fy_Mz.xlsx", units=UNITS))
    assert len(run) == 3 * 51 * 8
    for other in echo, book:
        assert_array_equal(list(other.columns.values()), list(run.columns.values()))
    for start, output in (0, "Fx"), (408, "Fy"), (816, "Mz"):
        text = as_unsigned_carpet(read_table(FOLDER / "carsim" / f"derived_{output}.csv", units=UNITS))
        assert_array_equal(text.columns[output], run.columns[output][start : start + 408])


def test_the_spreadsheet_with_three_carpets_side_by_side():
    table = read_table(FOLDER / "spreadsheet" / "Project2_TireCharacteristics.xls", units=UNITS | {"Fz": "kN"})
    assert [np.isfinite(table.columns[name]).argmax() for name in ("Fx", "Fy", "Mz")] == [0, 1005, 2010]
    assert (len(table), table.columns["Fz"][-1], table.columns["alpha"][-1]) == (3015, 10_000, np.radians(20))
    assert table.place(3014).endswith("sheet Foglio1 cell R202")
    assert np.median(table.rounding("Fy")[1005:2010]) == pytest.approx(0.05)
    assert as_unsigned_carpet(table) is None


def test_consortium_data_is_in_iso_axes():
    table = read_table(FOLDER / "ttc-deidentified" / "cornering.mat")
    columns = table.columns
    assert (len(table), table.axes) == (59_965, "iso")
    assert columns["Fz"].min() > 0
    assert not columns["kappa"].any()
    assert columns["alpha"] @ columns["Fy"] < 0 < columns["alpha"] @ columns["Mz"]
    assert np.median(columns["Vx"]) == pytest.approx(40 / 3.6, 0.01)


def test_mfpy_files_carry_inputs_in_their_names():
    path = FOLDER / "mfpy" / "Fy_combined" / "FZ3000_kappa0.1_gamma0.05.csv"
    table = read_table(path, units=UNITS | {"alpha": "rad", "gamma": "rad"})
    assert (len(table), *(table.columns[name][-1] for name in ("Fz", "kappa", "gamma"))) == (100, 3000, 0.1, 0.05)
