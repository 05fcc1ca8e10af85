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


def test_constants_and_inputs_that_are_off_have_no_rounding():
    table = read_table(b"gamma [deg],Fy [N]\n0,1.5\n0,\n", constants={"Fz": 4000.0})
    assert_array_equal([table.rounding(name) for name in table.columns], [[0, 0], [0, 0], [0.05, 0]])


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
