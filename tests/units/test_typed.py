"""Numbers and units as people type them."""

import contextlib

import pint
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mfref import MfrefError, UnitError
from mfref.cli.sweeps import typed_values
from mfref.units.table import UNITS
from mfref.units.text import parse_quantity


@pytest.mark.parametrize("entry", UNITS.values(), ids=UNITS)
def test_each_size_is_pints(entry):
    assert entry.si_factor == pytest.approx(
        pint.Quantity(1, entry.pint).m_as("" if entry.si == "1" else entry.si), rel=1e-15
    )


@pytest.mark.parametrize(
    ("text", "si", "expected"),
    [
        *((text, "N", 4000) for text in ("4kN", "4 kn", "4e3N", "4 KN", "４ｋＮ", "4000 Newton")),
        *((text, "rad", -0.08726646259971647) for text in ("−5 deg", "-05°", "-5˚", "-5º", "-5 度")),
        *((text, "N*m", 2) for text in ("2Nm", "2 N-m", "2 N·m", "2 N.m")),
        ("10 pct", "1", 0.1),
        ("72 kph", "m/s", 20),
        ("0.5/m", "1/m", 0.5),
        ("1 N/mm^2", "Pa", 1e6),
    ],
)
def test_usual_spellings(text, si, expected):
    assert parse_quantity(text, si) == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        "4,5 kN",
        "4 500 N",
        "9**9**9 N",
        "4",
        "4 kg",
        "4 lbs",
        "nan N",
        "1e999 N",
        "1_0 N",
        "10² N",
        "4 N^99999999",
        "-",
        "",
    ],
)
def test_doubtful_text_is_refused(text):
    with pytest.raises(UnitError):
        parse_quantity(text, "N")


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*"0159.,:-+e /*^()%°²", "kN", "deg", "m", "1e308", "\x00", "٣"]), max_size=10).map(
        "".join
    )
)
def test_any_text_gives_numbers_or_an_mfref_error(text):
    for name in ("Fz", "kappa", "alpha", "phit"):
        with contextlib.suppress(MfrefError):
            assert typed_values({name: [text]})[name].size
