"""Coefficients as they lie in a program load as the tyre that the program computes."""

import json

import pytest
from scipy.io import savemat
from support import ROOT

import mfref
from mfref import Q

AT = {"Fz": Q(3, "kN"), "alpha": Q(4, "deg")}
PAC89 = {"a0": 1.65, "a1": -34, "a2": 1250, "a3": 3036, "a4": 12.8, "a6": -0.02103, "a7": 0.77394}


def Fy(*source, **options):
    return mfref.load(*source, **options).evaluate("Fy", **AT).Fy.m_as("N")


def test_bare_numbers_are_in_the_units_of_the_source():
    tyre = mfref.load(PAC89 | {"a4": Q(12800, "N")}, model="pac89")
    # a3 sin(2 atan(Fz / a4)), at Fz = a4.
    assert tyre.evaluate("Kya", Fz=Q(12.8, "kN")).Kya.m_as("N/deg") == pytest.approx(-3036)
    assert Fy({"model": "pac89", "A": [PAC89.get(f"a{n}", 0) for n in range(14)]}) == Fy(tyre)


def test_a_nested_struct_with_other_spellings(tmp_path, command):
    values = {key: value.magnitude for key, value in mfref.load("mf61-example").parameters.values.items()}
    nested = {key[0].lower() + "_" + key[1:].title(): values.pop(key) for key in list(values) if key[0] == "P"}
    struct = {"tyre": {"Fz0": values.pop("FNOMIN"), "pure": nested, **values, "mass": 9.0, "note": "a\nb", "PDY9": []}}
    savemat(tmp_path / "t.mat", struct)
    (tmp_path / "t.json").write_text(json.dumps(struct | {"FITTYP": 61}), "utf-8-sig")
    assert Fy(tmp_path / "t.mat", model="mf61") == Fy(tmp_path / "t.json") == Fy("mf61-example")
    assert command("eval", tmp_path / "t.mat", "--model", "mf61", "--Fz", "4kN")[0] == 0


def test_the_settings_of_a_tir_file_count():
    values = {"FITTYP": 61, "FNOMIN": 4, "FORCE": "kN", "USE_MODE": 3, "PCY1": 1.3, "PDY1": 1, "PKY1": -20, "PKY2": 2}
    tyre = mfref.load(values)
    assert (tyre.parameters.in_si("FNOMIN"), tyre.variants) == (4000, ("uncoupled",))


def test_the_sets_of_the_test_vectors_are_in_si():
    assert Fy(ROOT / "specs" / "vectors" / "sets" / "bakker1987.json") == pytest.approx(Fy("bakker1987"), rel=1e-12)


@pytest.mark.parametrize(
    ("values", "model", "message"),
    [
        (PAC89, None, "does not say which model"),
        (PAC89 | {"model": "pac94"}, "pac89", "not for pac89"),
        (PAC89 | {"a17": 1}, "pac89", "another model"),
        (PAC89 | {"a2": "1,250"}, "pac89", "needs a number"),
        ({"a": [1.3, -22.1, 1011]}, "bakker1987", "has 3 values"),
        ({"front": PAC89, "rear": PAC89 | {"a2": 1}}, "pac89", "front.a2 and rear.a2 differ"),
        ({"Bx0": 10, "Cx0": 1.9, "mux0": 1, "Ex0": 0.97}, "road", "its unit matters"),
        ({"x": "y"}, "mf61", "no coefficient"),
    ],
)
def test_what_is_ambiguous_is_refused(values, model, message):
    with pytest.raises(mfref.MfrefError, match=message):
        mfref.load(values, model=model)
