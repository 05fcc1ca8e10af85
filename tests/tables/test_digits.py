"""Writing with every digit, and judging numbers that were printed with few."""

import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mfref.formats.tables import read_table, write_table


def printed(values, style, unit="N"):
    return read_table("\n".join([f"Fy [{unit}]", *(style % value for value in values)]).encode())


@pytest.mark.parametrize(
    ("style", "expected"),
    [("%.2f", [0.005, 0.005, 0.005]), ("%.6g", [0.005, 5e-7, 0.005]), ("%.2e", [5, 5e-4, 5]), ("%.17g", [0, 0, 0])],
)
def test_rounding_is_half_the_last_digit(style, expected):
    values = [-1000 * np.pi, 2 / 3 + 0.1, 4000 + 1e-12]
    assert_allclose(printed(values, style).rounding("Fy"), expected)
    assert_allclose(printed(values, style, "kN").rounding("Fy"), np.multiply(expected, 1000))


@pytest.mark.parametrize("style", ["%.0f", "%.1f", "%.4f", "%.10f", "%.1g", "%.3g", "%g", "%.12g", "%.4e"])
@pytest.mark.parametrize("count", [1, 3, 200])
def test_rounding_covers_the_true_error(style, count):
    random = np.random.default_rng(count)
    values = random.normal(size=count) * 10.0 ** random.integers(-4, 5, count)
    table = printed(values, style)
    assert (abs(table.columns["Fy"] - values) <= table.rounding("Fy") + 1e-14 * abs(values)).all()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("0.000", [5e-4]),
        ("1", [0.5]),
        ("1.200e3", [0.5]),
        ("1.200D3", [0.5]),
        ("4000.00|-0.00", [0.005, 0.005]),
        ("4.000,50|-3,00", [0.005, 0.005]),
        ("4000|2000|0", [0.5, 0.5, 0.5]),
        ("4000.0|0.5|1.0", [0.05, 0.05, 0.05]),
        ("12.3457|90|0|1234.57", [5e-5, 5e-5, 5e-5, 0.005]),
        ("1.200e+03|5.000e-01|0.000e+00", [0.5, 5e-5, 0]),
        ("1.50|2.123450", [0.005, 5e-7]),
        ("4.00 kN|20.00", [5, 0.005]),
        ("1234.567891|0.001234568|1.23457E-12", [5e-7, 5e-10, 5e-18]),
        ("350.1281187496675|90.0|-0.0", [0, 0, 0]),
    ],
)
def test_rounding_comes_from_the_digits_as_written(cells, expected):
    text = "note\tFy [N]\n" + "".join(f'"a\nb"\t{cell}\n\n' for cell in cells.split("|"))
    assert_allclose(read_table(text.encode()).rounding("Fy"), expected)


@pytest.mark.parametrize("count", [100, 6000])
@pytest.mark.parametrize(
    ("first", "then"),
    [("%.3f", "%.3f"), ("%.4e", "%.4e"), ("%.3g", "%r"), ("%.0f", "%r"), ("%.2f", "%g"), ("%.2f", "%.18e")],
)
def test_rounding_is_neither_too_small_nor_too_large(first, then, count):
    values = 3000 * np.sin(np.arange(count) + 0.1)
    table = printed([float(first % value) for value in values], then)
    assert 0.9 < (abs(table.columns["Fy"] - values) / table.rounding("Fy")).max() < 1.0001


@pytest.mark.parametrize(
    "text",
    [
        "Fy [N]\nalpha [deg],2.00 kN,4.00 kN\n1.0,500.000,900.000\n",
        "FY_TIRE_CARPET\n0, 2.00e3, 4.00e3\n1.0, 500.000, 900.000\nENDTABLE",
    ],
)
def test_the_digits_of_a_carpet(text):
    table = read_table(text.encode())
    assert_allclose([table.rounding(name) for name in table.columns], [[5, 5], np.radians([0.05, 0.05]), [5e-4, 5e-4]])


def test_without_text_the_values_show_their_rounding(book):
    for source in {"Fy [N]": [1.25, 3.0]}, book({"data": [["Fy [N]"], [1.25], [3.0]]}):
        assert_allclose(read_table(source).rounding("Fy"), [0.005, 0.005])


def test_constants_and_blanks_have_no_rounding():
    table = read_table(b"gamma [rad],Fy [N]\n0,1.5\n0,\n", constants={"Fz": 4000.0})
    assert_array_equal([table.rounding(name) for name in table.columns], [[0, 0], [0.5, 0.5], [0.05, 0]])


def test_writing():
    file = io.BytesIO()
    columns = {"Fz": np.array([[4000], [1]]), "Mz": np.array([[-0.0, 0.1], [np.nan, 0.0]])}
    write_table(file, columns, {"Fz": "kN", "Mz": "N*m"})
    assert file.getvalue() == b"Fz [kN],Mz [N*m]\n4000.0,-0.0\n4000.0,0.1\n1.0,\n1.0,0.0\n"


def test_every_double_survives_the_round_trip():
    random = np.random.default_rng(0)
    values = random.normal(size=20_000) * 10.0 ** random.integers(-300, 300, 20_000)
    file = io.BytesIO()
    write_table(file, {"Fy": values}, {"Fy": "N"})
    assert_array_equal(read_table(file.getvalue()).columns["Fy"], values)
