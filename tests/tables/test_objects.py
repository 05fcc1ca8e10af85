"""Data in memory."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import read_table
from mfref.units.quantities import Q


def test_quantities_broadcast():
    data = {"Fz": Q([[2], [4]], "kN"), "SA": Q([0, 90], "deg"), "mu": 0.5, "p": Q(1, "atm"), "t": Q(1, "s")}
    table = read_table(data, terms={"t": "m"})
    assert table.units == {"Fz": "kN", "alpha": "deg", "mu": "1", "p": "Pa"}
    assert_allclose(list(table.columns.values()), [[2e3, 2e3, 4e3, 4e3], [0, np.pi / 2] * 2, [0.5] * 4, [101325] * 4])
    assert read_table(table) is table


def test_a_data_frame():
    frame = pd.DataFrame({"Fz [kN]": [4, 5], "kappa": [1.0, 2.0], "Fx (N)": [1.0, None], "note": ["a", "b"]})
    table = read_table(frame.set_index("Fz [kN]"), units={"kappa": "%"})
    assert_array_equal(list(table.columns.values()), [[4000, 5000], [0.01, 0.02], [1, np.nan]])
    assert read_table(frame, units={"kappa": "%"}, allow_not_finite=True).columns["Fx"][1] == np.inf


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ({"Fz": [1, 2]}, UnitError, "no unit for Fz"),
        ({"kappa": Q(5, "deg")}, UnitError, "kappa: got 5 deg, an angle"),
        ({"Fz [N]": Q(5, "kN")}, UnitError, "'N' in the table but 'kN'"),
        ({"Fz [N]": [1, 2], "Fy [N]": [1, 2, 3]}, UsageError, r"Fz \(2,\), Fy \(3,\)"),
        ({"Fz [N]": ["a"]}, FileError, "real numbers only"),
        ({"Fz [N]": [1, np.nan]}, FileError, "the data row 2: Fz has no value"),
        ([1, 2], UsageError, "not a list"),
    ],
)
def test_faults(source, error, message):
    with pytest.raises(error, match=message):
        read_table(source)
