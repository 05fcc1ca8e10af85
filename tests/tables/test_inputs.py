"""No input is lost or misread: in names of files and sheets, in foreign headers, or in the consortium's data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook
from scipy.io import savemat

from mfref.errors import FileError, UnitError
from mfref.formats.tables import read_table

DATA = Path(__file__).parent / "data"
ROWS = [["alpha [deg]", "Fy [N]"], [1, -1000]]
TEXT = "alpha [deg],Fy [N]\n1,-1000\n"
DEG = np.pi / 180


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_hidden_sheets_are_left_out(book, state):
    path = book({"data": ROWS, "old": [ROWS[0], [2, -7]]})
    workbook = load_workbook(path)
    workbook["old"].sheet_state = state
    workbook.save(path)
    table = read_table(path)
    assert list(table.columns["Fy"]) == [-1000]
    assert table.notes == ("Left out book.xlsx sheet old, which is hidden.",)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Fz4kN_mu0p8", {"Fz": 4000, "mu": 0.8}),
        ("mu0,8", {"mu": 0.8}),
        ("mu_0.8", {"mu": 0.8}),
        ("mu80%", {"mu": 0.8}),
        ("gamma=-2,5deg", {"gamma": -2.5 * DEG}),
        ("gamma-2deg", {"gamma": -2 * DEG}),
        ("IA_m2deg", {"gamma": -2 * DEG}),
        ("camber_neg2_deg", {"gamma": -2 * DEG}),
        ("Run 4 (camber = 3°, Fz 4 kN)", {"gamma": 3 * DEG, "Fz": 4000}),
        ("run_v2_load_2_camber_2024", {}),
    ],
)
def test_constants_in_names(saved, book, name, expected):
    for path in saved(TEXT, f"{name}.csv"), book({name: ROWS}):
        found = {name: values[0] for name, values in read_table(path).columns.items()}
        assert found == pytest.approx({"alpha": DEG, "Fy": -1000, **expected})


@pytest.mark.parametrize(
    "name", ["mu08", "mu8", "mu0_8", "gamma05deg", "gamma2_5deg", "gamma2Grad", "Fz4,000N", "Fz-4kN", "run-camber-2deg"]
)
def test_a_doubtful_constant_is_refused_unless_an_option_gives_it(saved, book, name):
    for path in saved(TEXT, f"{name}.csv"), book({name: ROWS}):
        with pytest.raises(FileError, match="is not clear about"):
            read_table(path)
        assert read_table(path, constants={"mu": 0.8, "gamma": 0.0, "Fz": 1.0}).columns["mu"] == [0.8]


def test_each_sheet_has_its_own_constants(book):
    path = book({"gamma=0deg": ROWS, "gamma=3deg": ROWS, "rest": ROWS})
    path = path.rename(path.with_name("gamma6deg_Fz4kN.xlsx"))
    assert_allclose([read_table(path).columns[name] for name in ("gamma", "Fz")], [[0, 3 * DEG, 6 * DEG], [4000] * 3])
    with pytest.raises(UnitError, match="no unit for gamma"):
        read_table(book({"camber 0": ROWS, "camber 3": ROWS}))
    with pytest.raises(FileError, match="the name '0 deg' may give gamma"):
        read_table(book({"0 deg": ROWS, "3 deg": ROWS}))


def test_gbk_beyond_its_everyday_part():
    assert read_table(DATA / "gbk_camber.csv").columns["gamma"] == pytest.approx([2 * DEG])
    assert read_table(DATA / "gbk_Nm.csv").columns["Mz"] == [30]
    assert read_table("alpha [°],Mz [N·m]\n5,30\n".encode("cp1252")).columns["Mz"] == [30]


@pytest.mark.parametrize(
    ("label", "encoding", "name"),
    [
        ("キャンバー角 [deg]", "cp932", "gamma"),
        ("Развал [град]", "cp1251", "gamma"),
        ("Carrossage [deg]", "ascii", "gamma"),
        ("camber_FL", "ascii", "gamma"),
        ("Druck_bar", "ascii", "p"),
        ("Скорость [km/h]", "utf-8", "Vx"),
    ],
)
def test_an_unknown_column_that_may_be_an_input_is_refused(label, encoding, name):
    data = f"alpha [deg],{label},Fy [N]\n1,2,3\n".encode(encoding)
    with pytest.raises(FileError, match=f"may give {name},"):
        read_table(data)
    assert read_table(data, constants={name: 2.0}).columns[name] == [2]


@pytest.mark.parametrize("label", ["SA_cmd [deg]", "steer [deg]", "温度 [℃]", "备注", "Vy [m/s]", "p_value"])
def test_other_columns_are_only_noted(label):
    assert label in read_table(f"alpha [deg],{label},Fy [N]\n1,2,3\n".encode()).notes[0]


@pytest.mark.parametrize("name", ["rig_si.dat", "rig_uscs.dat"])
def test_the_consortiums_text_files(name):
    table = read_table(DATA / name)
    first = {name: table.columns[name][0] for name in ("Fz", "kappa", "alpha", "p", "Fy", "Mz")}
    assert first == pytest.approx(
        {"Fz": 2000, "kappa": 0, "alpha": -10 * DEG, "p": 220e3, "Fy": 2176.6, "Mz": 1.296}, 1e-3
    )
    assert table.axes == "iso"


@pytest.mark.parametrize("container", ["text", "workbook", "frame", "struct"])
def test_the_consortiums_names_mean_the_same_in_any_container(container, saved, book):
    frame = pd.DataFrame({"SA": 2.0, "IA": 1.0, "FZ": [-900.0, -800.0], "FY": -500.0, "SR": -1.0})
    savemat(struct := saved(b"", "run.mat"), {"run": {"data": {name: frame[name].to_numpy() for name in frame}}})
    source = {
        "text": frame.to_csv(index=False).encode(),
        "workbook": book({"data": [list(frame), *frame.to_numpy().tolist()]}),
        "frame": frame,
        "struct": struct,
    }[container]
    units = {"Fz": "N", "Fy": "N", "alpha": "deg", "gamma": "deg", "kappa": "1"}
    with pytest.raises(FileError, match="'SR' is based on the loaded radius"):
        read_table(source, units=units)
    table = read_table(source, units=units, constants={"kappa": 0.0})
    assert_allclose([values[0] for values in table.columns.values()], [900, 0, -2 * DEG, DEG, 500])


def test_a_copy_with_positive_load_keeps_its_signs_and_sr_alone_is_kappa():
    table = read_table(b"SA [deg],IA [deg],FZ [N],FY [N]\n2,0,900,-500\n")
    assert (table.axes, table.columns["Fy"]) == (None, [-500])
    assert read_table(b"SR [1],FZ [N],FX [N]\n0.1,900,500\n").columns["kappa"] == [0.1]


def test_two_structs_are_not_pooled(saved):
    savemat(path := saved(b"", "two.mat"), {"front": {"Fz": [1, 2]}, "rear": {"Fz": [3, 4]}})
    with pytest.raises(FileError, match="columns in 'front' and in 'rear'"):
        read_table(path)
