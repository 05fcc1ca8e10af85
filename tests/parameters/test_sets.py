"""Parameter sets and their TOML files."""

import contextlib
import dataclasses

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, ROOT, si

import mfref
from mfref import Q
from mfref.formats import toml
from mfref.formats.parameter_files import bundled_names
from mfref.tyre import load_si
from mfref.units.gate import quantity

BAKKER = (ROOT / "mfref" / "parameters" / "bundled" / "bakker1987.toml").read_text()
POINT = {"Fz": Q(5, "kN"), "kappa": Q(7, "percent"), "alpha": Q(4, "deg"), "gamma": Q(2, "deg")}


def forces(tyre):
    return [
        si(value) for value in tyre.evaluate(**{name: POINT[name] for name in POINT if name in tyre.inputs}).values()
    ]


def loaded(tmp_path, text, encoding="utf-8"):
    (tmp_path / "tyre.toml").write_bytes(text.encode(encoding))
    return mfref.load(tmp_path / "tyre.toml")


@pytest.mark.parametrize("name", bundled_names())
def test_a_bundled_set_survives_saving_and_has_a_source(name, tmp_path):
    tyre = mfref.load(name)
    tyre.save(tmp_path / "copy.toml")
    assert mfref.load(tmp_path / "copy.toml").parameters == tyre.parameters
    assert all(tyre.provenance.values())
    assert [remark.terms for remark in tyre.audit() if remark.level == "problem"] == [("Ex",)] * (
        name == "pac89-example"
    )


@pytest.mark.parametrize("path", sorted((DATA / "stored").glob("format1.*")), ids=lambda path: path.name)
def test_files_stored_in_format_1_open_whole(path):
    tyre = mfref.load(path)
    assert (tyre.variants, tyre.parameters.side) == (("similarity",), "right")
    assert load_si(tyre).ranges["Fz"] == (0, 10_000)
    assert round(tyre.evaluate("Fy0", **POINT | {"Fz": Q(4, "kN"), "alpha": Q(3, "deg")}).Fy0.m, 3) == -3786.319
    assert "VENDOR" in [section.name for section in tyre.parameters.sections]


def test_a_set_in_pounds_inches_and_radians_is_the_same_tyre(tmp_path):
    tyre, changes = mfref.load("bakker1987"), {}
    for name, value in tyre.parameters.values.items():
        imperial = (
            value.unit.replace("kN", "lbf")
            .replace("N", "lbf")
            .replace("*m", "*in")
            .replace("deg", "rad")
            .replace("/%", "")
        )
        changes[name] = quantity(value.magnitude, value.unit).to(quantity(1, imperial).units)
    tyre.changed(changes).save(tmp_path / "imperial.toml")
    assert 'unit = "lbf/rad"' in (tmp_path / "imperial.toml").read_text()
    assert forces(mfref.load(tmp_path / "imperial.toml")) == pytest.approx(forces(tyre), rel=1e-13)


def test_a_set_is_immutable_and_a_copy_records_what_changed():
    tyre = mfref.load("mf61-example")
    with pytest.raises(TypeError):
        tyre.parameters.values["PDY1"] = 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        tyre.parameters.axes = "sae"
    wet = tyre.changed(LMUY=0.7, FNOMIN=Q(4, "kN"), why="wet")
    assert wet.parameters.changes == ("LMUY: absent -> 0.7 (wet)", "FNOMIN: 4200 N -> 4 kN (wet)")
    assert (wet.provenance["LMUY"], tyre.provenance["LMUY"]) == ("wet", "absent; neutral")


def test_b_may_be_per_radian_degree_unit_slip_or_per_cent_but_not_bare():
    D = Q(1, "kN"), Q(800, "N")
    for Bx, By in [(Q(10, ""), Q(8, "1/rad")), (Q(0.1, "1/percent"), Q(8, "1/rad").to("1/deg"))]:
        assert forces(mfref.basic(Fx=(Bx, 1.5, D[0], 0.5), Fy=(By, 1.2, D[1], 0.4))) == pytest.approx(
            forces(mfref.load("basic"))
        )
    for wrong in ({"Fy": (8, 1.2, D[1], 0.4)}, {"Fx": (10, 1.5, D[0], 0.5)}, {"Fy": (Q(8, ""), 1.2, D[1], 0.4)}):
        with pytest.raises(mfref.UnitError, match=r"B[xy]0"):
            mfref.basic(**wrong)
    assert mfref.basic(Fy=(Q(8, "1/rad"), 1.2, D[1], 0.4)).outputs == ("Fy", "Fy0")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_toml_as_people_save_it(tmp_path, encoding):
    text = BAKKER.replace("\n", "\r\n").replace("a3 =", "A3 =").replace('"deg"', '"°"').replace("[range]", "[Range]")
    assert forces(loaded(tmp_path, text, encoding)) == forces(mfref.load("bakker1987"))


def test_a_minus_pasted_from_a_paper(tmp_path):
    assert loaded(tmp_path, BAKKER.replace("-22.1", "−22.1")).parameters.values["a1"].magnitude == -22.1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "Upgrade mfref"),
        ("format = 2", "", "does not state format"),
        ('axes = "adapted-sae"', "", "does not state axes"),
        ('{ value = 1078.0, unit = "N/deg" }', "1078", "a3.*its unit matters"),
        ('1078.0, unit = "N/deg"', '1078.0, unit = "N"', "a3.*is a force"),
        ("a0 = 1.3", "a0 = 1,3", "line 15"),
        ("a0 = 1.3", "a0 = nan", "finite"),
        ("a0 = 1.3", 'a0 = "1.3"', "needs a number"),
        ("a0 = 1.3", "a00 = 1.3", "Did you mean a0"),
        ("min = 0.1, max = 8", "min = 8, max = 0", "lower end first"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(tmp_path, old, new, message):
    with pytest.raises(mfref.MfrefError, match=f"tyre.toml.*{message}"):
        loaded(tmp_path, BAKKER.replace(old, new))


@settings(max_examples=300)
@given(
    st.integers(0, BAKKER.count("\n") - 1),
    st.sampled_from(["=", "value =", "unit =", "min ="]),
    st.sampled_from(
        [
            "[]",
            "{}",
            "true",
            "[[1]]",
            '""',
            '"x"',
            "1e400",
            "9" * 400,
            "0",
            "-inf",
            "1979-05-27",
            '{ unit = 1, value = "" }',
        ]
    ),
)
def test_any_value_anywhere_gives_a_set_or_an_mfref_error(line, after, junk):
    lines = BAKKER.splitlines()
    head, found, tail = lines[line].partition(after)
    lines[line] = (
        head + found + f" {junk}" + ("" if after == "=" else "," + tail.partition(",")[2] if "," in tail else "}")
    )
    with contextlib.suppress(mfref.MfrefError):
        assert mfref.load(toml.parse("\n".join(lines), "fuzz")).audit() is not None
