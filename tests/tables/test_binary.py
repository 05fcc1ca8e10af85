"""Workbooks and MATLAB files."""

import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from mfref.errors import FileError
from mfref.formats.tables import limits, read_table


def test_sheets_of_points_are_stacked(book):
    lateral = [["Run 1"], [], [None, "Fz [kN]", "SA [deg]", "Fy [N]"], [None, 4, "2,5", -2000.5]]
    table = read_table(book({"one": lateral, "two": [["Fz", "SL", "Fx"], ["N", 1, "N"], [3000, 0.1, 2900]]}))
    assert_allclose(
        list(table.columns.values()), [[4000, 3000], [0, 0.1], [np.radians(2.5), 0], [np.nan, 2900], [-2000.5, np.nan]]
    )
    assert table.place(0) == "book.xlsx sheet one row 4"


@pytest.mark.parametrize(("unit", "expected"), [("%", [0.1, 0.001, 0.001]), ("1", [0.1, 0.1, 0.1])])
def test_a_cell_that_shows_per_cent_means_what_it_shows(book, unit, expected):
    path = book({"data": [[f"kappa [{unit}]"], [0.1], [0.1], [0.1]]}, formats={"A2": "0%", "A3": '0.0"%"'})
    assert_allclose(read_table(path).columns["kappa"], expected)


@pytest.mark.parametrize(("cell", "message"), [("#DIV/0!", "B3: Fy is not a finite"), (True, "B3, Fy: 'True' is not")])
def test_a_fault_is_named_with_its_cell(book, cell, message):
    with pytest.raises(FileError, match=f"book.xlsx sheet data cell {message}"):
        read_table(book({"data": [["Fz [N]", "Fy [N]"], [1, 2], [3, cell]]}))


def test_a_far_cell_is_refused_before_memory_is_set_aside(book):
    with pytest.raises(FileError, match="cells from A1 to the last of a sheet"):
        read_table(book({"data": [["Fz [N]"], [1]]}, formats={"XFD20000": "0.0"}))


def test_the_unpacked_size_of_a_workbook_is_limited(book, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(FileError, match="bytes unpacked"):
        read_table(book({"data": [["Fz [N]"], [1]]}))


def test_a_damaged_workbook(book, saved):
    with pytest.raises(FileError, match="cannot be read as an Excel workbook"):
        read_table(saved(book({"data": [["Fz [N]"], [1]]}).read_bytes()[:900], "cut.xlsx"))


def test_consortium_files_go_from_sae_to_iso(tmp_path):
    channels = {"FZ": "lb", "SA": "deg", "IA": "deg", "SL": "none", "SR": "none", "FX": "N", "FY": "N", "MZ": "ft-lb"}
    channel = {"name": np.array([*channels], object), "units": np.array([*channels.values()], object)}
    values = dict(zip(channels, [-100, 2, 3, 0.1, -1, 50, -400, 10], strict=True))
    savemat(tmp_path / "run.mat", {"channel": channel, "tireid": "x", **{k: [v, v] for k, v in values.items()}})
    table = read_table(tmp_path / "run.mat")
    assert (len(table), table.axes, table.place(1)) == (2, "iso", "run.mat row 2")
    assert {name: column[0] for name, column in table.columns.items()} == pytest.approx(
        {"Fz": 444.82216, "kappa": 0.1, "alpha": -0.03490659, "gamma": 0.05235988, "Fx": 50, "Fy": 400, "Mz": -13.55818}
    )


def test_other_matlab_files_keep_their_signs(tmp_path):
    savemat(tmp_path / "mine.mat", {"Fz": 4, "Fy": [1.5, -2]}, do_compression=True)
    table = read_table(tmp_path / "mine.mat", units={"Fz": "kN", "Fy": "N"})
    assert (table.axes, [*table.columns["Fz"]], [*table.columns["Fy"]]) == (None, [4000, 4000], [1.5, -2])


def test_the_unpacked_size_of_a_matlab_file_is_limited(saved):
    packed = zlib.compress(struct.pack("<II", 14, 3_000_000_000))
    data = b"MATLAB 5.0".ljust(124) + b"\0\1IM" + struct.pack("<II", 15, len(packed)) + packed
    with pytest.raises(FileError, match="bytes unpacked"):
        read_table(saved(data, "vast.mat"))
