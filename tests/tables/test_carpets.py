"""Carpets in text, workbooks and CarSim files."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import as_unsigned_carpet, read_table

UNITS = {"Fz": "N", "kappa": "1", "alpha": "deg", "Fx": "N", "Fy": "N", "Mz": "N*m"}
BODY = "1,500,900\n2,950.5,1700\n"
SHEETS = {
    "Fx": [[0, 2000, 4000], [0.1, 1900, 3700], [0.2, 1800, 3500], [0.3, 1800, 3500]],
    "Fy": [[0, 2000, 4000], [1, 500, 900], [2, 950.5, 1700]],
    "Mz": [[0, 2000, 4000], [1, 10, 25], [12, -1, -2]],
}


def par(output, wheel="", extra=""):
    rows = "\n".join(", ".join(map(str, row)) for row in SHEETS[output])
    return f"{output.upper()}_TIRE_CARPET{wheel} 2D_FROM_ZERO ! a remark\n{rows}\nENDTABLE\n{extra}\n"


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        ("0,2000,4000\n" + BODY, "tyre_Fy.csv", {"units": UNITS}),
        (",2000,4000\n" + BODY, "a.csv", {"units": UNITS, "carpet": "Fy"}),
        ("Lateral force [N]\nalpha [deg] \\ Fz [kN],2,4\n" + BODY, "Fx.csv", {}),
        ("# Fy (N)\nslip angle (°),Fz=2 kN,Fz = 4 [kN]\n" + BODY, "a.csv", {}),
        ("Fy [N];2,0 kN;4,0 kN\n1;500;900\n2;950,5;1700\n", "a.csv", {"units": {"alpha": "deg"}}),
        ("Fy [N],Fz [N],\nslip [deg],2000,4000\n" + BODY, "a.csv", {}),
    ],
)
def test_a_carpet_becomes_a_row_for_each_cell(saved, text, name, options):
    table = read_table(saved(text, name), **options)
    assert list(table.columns) == ["Fz", "alpha", "Fy"]
    assert_allclose(list(table.columns.values()), [[2e3, 4e3] * 2, np.radians([1, 1, 2, 2]), [500, 900, 950.5, 1700]])
    assert table.axes is None


@pytest.mark.parametrize(
    ("text", "name", "error", "message"),
    [
        ("0,2000,4000\n" + BODY, "a.csv", UsageError, "add --carpet Fy"),
        ("0,2000,4000\n" + BODY + "0,2000,4000\n" + BODY, "Fy.csv", FileError, "line 4 repeats the loads"),
        ("SA,2000,,6000,8000\n1,2,3,4,5\n", "Fy.csv", FileError, "stands among the loads"),
        ("SA [grad],2000,4000\n" + BODY, "Fy.csv", UnitError, "'grad' is not a unit"),
        ("SA,2 kN,4000 N\n" + BODY, "Fy.csv", UnitError, "'kN' in the table but 'N'"),
        ("a,b,c\n0,2000,4000\n" + BODY, "Fy.csv", FileError, "no header that mfref knows"),
    ],
)
def test_doubtful_carpets_are_refused(saved, text, name, error, message):
    with pytest.raises(error, match=message):
        read_table(saved(text, name), units=UNITS)


def test_carpets_side_by_side():
    text = b"slip,Fz=2,,side slip,Fz=2,side slip,Fz=4\n0.1,7,,1,8,1,9\n,,,2,10,,\n"
    table = read_table(text, units=UNITS | {"Fz": "kN"})
    nan = np.nan
    assert_array_equal(
        [table.columns[name] for name in ("Fz", "kappa", "Fx", "Fy", "Mz")],
        [[2000, 2000, 2000, 4000], [0.1, 0, 0, 0], [7, nan, nan, nan], [nan, 8, 10, nan], [nan, nan, nan, 9]],
    )
    assert read_table(text, units=UNITS, carpet="Fx,Mz,Fy").columns["Fy"][3] == 9


def test_a_workbook_keeps_its_signs_until_asked_and_then_equals_the_par_file(book, saved):
    written = read_table(book({"Notes": [["Measured in May"]], **SHEETS}), units=UNITS)
    assert (len(written), written.axes, written.columns["Fy"][6]) == (14, None, 500)
    assert written.place(9) == "book.xlsx sheet Fy cell C3"
    assert "Ignored book.xlsx sheet Notes" in written.notes[0]

    mapped = as_unsigned_carpet(written)
    carsim = read_table(saved(par("Mz") + par("Fy") + par("Fx"), "tyre.par"))
    for table in mapped, carsim:
        assert (len(table), table.axes) == (14, "iso")
        assert_array_equal(table.columns["Fx"][:4], [1900, 3700, 1800, 3500])
        assert_array_equal(table.columns["Fy"][6:10], [-500, -900, -950.5, -1700])
        assert_array_equal(table.columns["Mz"][10:], [10, 25, -1, -2])
        assert_allclose(table.columns["alpha"], np.radians([0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 1, 1, 12, 12]))
        assert any("carries no signs" in note for note in table.notes)
        assert as_unsigned_carpet(table) is None
    assert (mapped.place(6), carsim.place(6)) == ("book.xlsx sheet Fy cell B2", "tyre.par line 9")


@pytest.mark.parametrize(
    "text", ["Fy,2000\n1,-500\n", "Fy,2000\n-1,500\n1,500\n", "Mz,2000\n1,-5\n9,1\n", "Fz,alpha,Fy\n2000,1,500\n"]
)
def test_signed_data_is_no_unsigned_carpet(text):
    assert as_unsigned_carpet(read_table(text.encode(), units=UNITS)) is None


def test_carsim_keywords_change_the_table(saved):
    keywords = """FX_TIRE_GAIN(1,1) 2 ! Gain
        FX_TIRE_OFFSET(1,1) 0.01 ; kN
        KAPPA_START_FX_TIRE(1,1) 0.05 ; -
        KAPPA_SCALE_FX_TIRE(1,1) 0.5
        FZ_START_FX_TIRE(1,1) 100 ; N
        FZ_SCALE_FX_TIRE(1,1) 3"""
    table = read_table(saved(par("Fx", "(1,1)", keywords), "tyre.par"))
    assert [table.columns[name][0] for name in ("Fz", "kappa", "Fx")] == pytest.approx([6100, 0.1, 3810])


def test_an_offset_does_not_hide_that_a_carsim_table_is_unsigned(saved):
    table = read_table(saved(par("Fy", extra="FY_TIRE_OFFSET -600"), "tyre.par"))
    assert (table.axes, table.columns["Fy"][0]) == ("iso", 100)


@pytest.mark.parametrize(
    "rear", [par("Fy", "(2,1)", "FY_TIRE_GAIN(2,1) 1.1"), "IAXLE 2\nISIDE 1\n" + par("Fy", "", "FY_TIRE_GAIN 1.1")]
)
def test_different_wheels_need_a_choice(saved, rear):
    path = saved(par("Fy", "(1,1)") + par("Fy", "(1,2)") + rear, "car.par")
    with pytest.raises(UsageError, match=r"different Fy carpets for wheels \(1,1\) at line 2 and \(2,1\).*--wheel 2,1"):
        read_table(path)
    assert read_table(path, wheel="2,1").columns["Fy"][0] == pytest.approx(-550)
    with pytest.raises(UsageError, match="no Fy carpet for wheel 3,1"):
        read_table(path, wheel="3,1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (par("Fy").replace("ENDTABLE", ""), "line 1: the carpet has no ENDTABLE"),
        (par("Fy").replace(", 900", ""), "line 3: .* has 2 numbers, but the row of loads has 3"),
        (par("Fy").replace("900", "x"), "line 3: 'x' is not a finite number"),
        ("MU_REF_Y 1\n", "has no FX_TIRE_CARPET"),
    ],
)
def test_faults_in_a_par_file(saved, text, message):
    with pytest.raises(FileError, match=message):
        read_table(saved(text, "tyre.par"))
