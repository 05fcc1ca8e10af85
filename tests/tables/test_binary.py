"""Workbooks and MATLAB files."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.io import savemat

from mfref.errors import FileError
from mfref.formats.tables import limits, read_table

XLS = Path(__file__).parent / "data" / "small.xls"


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


def test_an_old_workbook_with_a_hidden_sheet():
    assert read_table(XLS).columns == {"Fz": [4000], "Fy": [-1000.5]}


def test_an_old_workbook_whose_sectors_form_a_loop(saved):
    data = bytearray(XLS.read_bytes())
    (directory,), (allocation,) = struct.unpack_from("<I", data, 48), struct.unpack_from("<I", data, 76)
    struct.pack_into("<I", data, 512 * (allocation + 1) + 4 * directory, directory)
    with pytest.raises(FileError, match="cannot be read as an Excel workbook"):
        read_table(saved(bytes(data), "loop.xls"))


def test_unpacking_has_a_time_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKING_SECONDS", 0)
    with pytest.raises(FileError, match="no end after 0 s"):
        read_table(XLS)


@pytest.mark.parametrize("kind", [0, 200])
def test_a_matlab_file_with_an_unknown_type_of_number(saved, kind):
    savemat(path := saved(b"", "run.mat"), {"Fz": [1.0, 2.0]})
    data = path.read_bytes().replace(struct.pack("<II", 9, 16), struct.pack("<II", kind, 16))
    with pytest.raises(FileError, match="cannot be read as a MATLAB file"):
        read_table(saved(data, "run.mat"), units={"Fz": "N"})


def test_any_changed_byte_in_compressed_numbers_is_noticed(saved):
    savemat(path := saved(b"", "run.mat"), {"Fz": np.sqrt([2.0, 3.0, 5.0])}, do_compression=True)
    data = path.read_bytes()
    for i in range(len(data) - 24, len(data) - 8):
        with pytest.raises(FileError, match="cannot be read as a MATLAB file"):
            read_table(saved(data[:i] + bytes([data[i] ^ 16]) + data[i + 1 :], "run.mat"), units={"Fz": "N"})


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
