"""Whatever the file holds, the outcome is a sound Table or an MfrefError."""

from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from mfref.errors import MfrefError
from mfref.formats.tables import as_unsigned_carpet, read_table
from mfref.models.common import INPUTS

SAMPLES = [
    'Title\nFz [N],kappa [%],note,Fx [N]\n4000,1.5,"a,b",100\n3000,-2,c,\n',
    "FZ;SA;FY\nN;deg;N\n4000;1,5;-900,25\n3000;2;-1.200,5\n",
    "# Fz [N] slip angle [deg] Fy [N]\n4000 1 2\n3000 2 3\n",
    "Fy\n0,2000,4000\n1,500,900\n2,950,1700\n3,950,1700\n",
    "slip\tFz=2\tside slip\tFz=2 N\tFz=4\n0.1\t7\t1\t8\t9\n\t\t2\t10\t11\n",
    "IAXLE 1\nFY_TIRE_CARPET(1,1) 2D\n0, 2000, 4000\n1, 500, 900\n2, 9, 17\nENDTABLE\nFY_TIRE_GAIN(1,1) 2 ; -\n",
    "**HEADER\n**CONSTANTS\nFZW N 4000\nDSTGRWHC m 0.3\n**MEASURCHANNELS\nSLIPANGL deg 2 1\nFYH N\nMXH Nm\n**MEASURDATA\n1 2 3\n4 5 6",
]
PIECES = [
    *'\n\r\t ,;."#%=[]()-−°0\0\xa0',
    "",
    "Fz",
    "Mz",
    "SA",
    "nan",
    "1e999",
    "1e-320",
    "1e308",
    "sep=;\n",
    "kN",
    "**",
    "!",
]
EDITS = st.lists(st.tuples(st.integers(0, 120), st.integers(0, 6), st.sampled_from(PIECES) | st.text(max_size=3)))


@st.composite
def damaged(draw):
    text = draw(st.sampled_from(SAMPLES))
    for position, length, piece in draw(EDITS):
        position %= len(text) + 1
        text = text[:position] + piece + text[position + length :]
    return text.encode(draw(st.sampled_from(["utf-8", "utf-16", "cp1252"])), "replace")


def assert_reads_soundly(data):
    units = {"Fz": "N", "alpha": "deg", "Fx": "N", "Fy": "N", "Mz": "N*m"} | ({} if b"%" in data else {"kappa": "1"})
    table = read_table(data, units=units, allow_not_finite=True)
    table = as_unsigned_carpet(table) or table
    assert table.place(len(table) - 1)
    for label in table.labels:
        assert (channel := table.channel(label)) is None or len(channel.read()) == len(table)
    for name, values in table.columns.items():
        assert values.shape == table.rounding(name).shape == (len(table),)
        assert name not in INPUTS or np.isfinite(values).all()


@pytest.mark.parametrize("sample", SAMPLES)
def test_the_samples_are_sound(sample):
    assert_reads_soundly(sample.encode())


@seed(0)
@pytest.mark.slow
@settings(max_examples=600, deadline=None, database=None)
@given(damaged() | st.binary(max_size=60))
def test_only_a_table_or_an_error_comes_out(data):
    with suppress(MfrefError):
        assert_reads_soundly(data)
