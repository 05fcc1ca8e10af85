"""Tyre property files."""

import contextlib
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, SHARED, needs_shared, si

import mfref
from mfref import Q
from mfref.formats import tir
from mfref.parameters import Section
from mfref.parameters.unread import SETTINGS
from mfref.tyre import load_si
from mfref.words import printable

DENSE = (DATA / "mfeval" / "dense61.tir").read_text()
POINT = {"Fz": Q(5, "kN"), "kappa": Q(7, "percent"), "alpha": Q(4, "deg"), "gamma": Q(2, "deg")}
TERMS = ("Fx", "Fy", "Mx", "My", "Mz", "Rl", "cx", "patch_width")
PUBLIC = sorted(path for path in SHARED.glob("**/*.tir") if "not_teimorbit" not in path.name)


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **options):
        (tmp_path / "tyre.tir").write_bytes(text.encode(encoding))
        return mfref.load(tmp_path / "tyre.tir", **options)

    return load


def values(tyre, names=TERMS, **changes):
    return [si(value) for value in tyre.evaluate(*names, **POINT | changes).values()]


def without(pattern, text=DENSE):
    return re.sub(rf"(?m)^({pattern}) .*\n", "", text)


def setting(line):
    return DENSE.replace("[MODEL]", f"[MODEL]\n{line}")


def kept(tyre):
    """All that is no coefficient, but for what a written file must state."""
    sections = [section for section in tyre.parameters.sections if section.name not in ("MDI_HEADER", "UNITS")]
    entries = {(section.name, entry) for section in sections for entry in section.entries if entry[0] not in SETTINGS}
    return entries, [section.rows for section in sections if section.rows]


@needs_shared
@pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")
@pytest.mark.parametrize("path", PUBLIC or [None], ids=lambda path: path and path.stem)
def test_a_public_file_loads_and_comes_back_bit_for_bit(path, tmp_path):
    original = mfref.load(path)
    original.save(tmp_path / "copy.toml")
    mfref.load(tmp_path / "copy.toml").save(tmp_path / "copy.tir")
    copy = mfref.load(tmp_path / "copy.tir")
    assert copy.parameters.values == original.parameters.values
    assert kept(copy) == kept(original)
    written = (tmp_path / "copy.tir").read_text()
    assert all(
        printable(text) in written
        for above, beside in original.parameters.comments.values()
        for text in (*above, beside)
    )
    assert (copy.variants, copy.parameters.side) == (original.variants, original.parameters.side)


@needs_shared
def test_the_file_in_another_format_is_refused_by_name():
    with pytest.raises(mfref.FileError, match=r"not_teimorbit_235_60R16.tir: it is not in the TeimOrbit format"):
        mfref.load(SHARED / "tir" / "not_teimorbit_235_60R16.tir")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DENSE.lower(), "ascii"),
        (DENSE.replace("\n", "\r\n"), "utf-8-sig"),
        (DENSE.replace("\n", "\r").replace(" ", "\t"), "utf-16"),
        (DENSE.replace("made for", "für 20 °C,"), "cp1252"),
        (DENSE.replace("made for", "轮胎参数文件").replace("[MODEL]", "[MODEL] $ 模型"), "gbk"),
        ("My tyre\n\n" + DENSE.replace("e-05", "D-005").replace("= -", "= −"), "utf-8"),
        (DENSE.replace(".", ","), "ascii"),
        (DENSE + "PCX1 = 1.68160\nLGAX =\nLGAY = $ blank\n", "ascii"),
        (
            re.sub(r"Q_(V[12]|FC[XY]|FZ2)\b", r"Q\1", DENSE)
            .replace("INFLPRES", "IP")
            .replace("NOMPRES", "IP_NOM")
            .replace("PPZ", "QPZ"),
            "ascii",
        ),
    ],
    ids=[
        "lower",
        "crlf-bom",
        "utf16-tabs",
        "cp1252",
        "gbk",
        "title-fortran-minus",
        "decimal-comma",
        "repeat-blank",
        "adams",
    ],
)
def test_a_file_as_people_save_it_is_the_same_tyre(load, text, encoding):
    assert values(load(text, encoding)) == values(load(DENSE))


@pytest.mark.parametrize(
    ("length", "metres", "force", "newtons", "pressure"),
    [("mm", 1e-3, "kN", 1e3, "PRESSURE = 'bar'"), ("inch", 0.0254, "pound_force", 4.4482216152605, "")],
)
def test_units_apply_to_dimensional_keys(load, tmp_path, length, metres, force, newtons, pressure):
    sizes = {
        "UNLOADED_RADIUS|WIDTH|RIM_RADIUS|BOTTOM_OFFST|LONGVL|VXLOW": metres,
        "FNOMIN|FZM..": newtons,
        r"\w+_STIFFNESS": newtons / metres,
        "ALPM..|CAMM..": 0.017453292519943295,
        "PRESM..|....PRES|NOMPRES": 1e5 if pressure else newtons / metres**2,
    }
    text = (
        DENSE.replace("'meter'", f"'{length}'\n{pressure}")
        .replace("'newton'", f"'{force}'")
        .replace("'radians'", "'degree'")
    )
    for keys, size in sizes.items():
        text = re.sub(
            rf"(?m)^({keys}) *= *(\S+)", lambda found, size=size: f"{found[1]} = {float(found[2]) / size!r}", text
        )
    tyre, plain = load(text), mfref.load(DATA / "mfeval" / "dense61.tir")
    at = {"p": Q(2, "bar"), "Vx": Q(30, "m/s")}
    assert values(tyre, **at) == pytest.approx(values(plain, **at), rel=1e-12)
    assert load_si(tyre).ranges["alpha"] == pytest.approx(load_si(plain).ranges["alpha"])
    tyre.save(tmp_path / "copy.tir")
    assert mfref.load(tmp_path / "copy.tir").parameters.values == tyre.parameters.values


@pytest.mark.parametrize("name", ["pac89-example", "pac94-example"])
def test_units_do_not_apply_to_89_and_94(load, tmp_path, name):
    mfref.load(name).save(tmp_path / "written.tir")
    tyre = load((tmp_path / "written.tir").read_text().replace("'meter'", "'mm'"))
    assert values(tyre, ()) == values(mfref.load(name), ())
    assert load_si(tyre).ranges == load_si(mfref.load(name)).ranges


def test_nothing_is_invented(load):
    tyre = load(without(r"L(?!ONG|ATERAL)\w+|PEX4|QSY\d|QDZ1"))
    assert tyre.outputs == ("Fx", "Fy", "Mx", "Fx0", "Fy0")
    assert tyre.provenance["LMUX"] == tyre.provenance["PEX4"] == "absent; neutral"
    filled = load(DENSE).changed(
        {key: 1 for key in load_si(tyre).version.coefficients if re.fullmatch("L(?!MUV|ONG|ATERAL).+", key)}, PEX4=0
    )
    assert values(tyre, ("Fx", "Fy", "Mx")) == values(filled, ("Fx", "Fy", "Mx"))
    with pytest.raises(mfref.ParameterError, match=r"(?s)My needs QSY1.*Mz needs QDZ1"):
        tyre.evaluate("My", "Mz", **POINT)
    assert len(mfref.load(tyre, variant="mfeval").outputs) == 8


def test_a_file_without_speed_or_pressure_gives_forces_at_nominal_pressure(load):
    tyre = load(without("LONGVL|INFLPRES|NOMPRES"))
    nominal = values(mfref.load(DATA / "mfeval" / "dense61.tir"), ("Fx", "Fy", "Mz"), p=Q(220180, "Pa"))
    assert values(tyre, ("Fx", "Fy", "Mz")) == pytest.approx(nominal, rel=1e-6)
    with pytest.raises(mfref.ParameterError, match="NOMPRES"):
        tyre.evaluate("Fx", p=Q(2, "bar"), **POINT)
    with pytest.raises(mfref.ParameterError, match="Vx"):
        tyre.evaluate("omega", **POINT)


@pytest.mark.parametrize(
    "text", [setting("FE_METHOD = 'YES'"), without(r"R[BCEHV][XY]\d")], ids=["asked", "no-weights"]
)
def test_the_friction_ellipse_is_used(load, text):
    assert values(load(text)) == values(load(DENSE, variant="ellipse")) != values(load(DENSE))
    assert "ellipse" not in load(text, variant="mfeval").variants


@pytest.mark.parametrize(
    ("mode", "expected"), [(0, "0 0 0"), (1, "Fx0 0 0"), (12, "0 Fy0 Mz0"), (3, "Fx0 Fy0 Mz0"), (114, "Fx Fy Mz")]
)
def test_use_mode(load, mode, expected):
    combined = load(DENSE).evaluate(**POINT)
    assert values(load(setting(f"USE_MODE = {mode}")), ("Fx", "Fy", "Mz")) == [
        0 if name == "0" else combined[name].m for name in expected.split()
    ]


def test_use_mode_mirrors_and_switches_on_turn_slip(load):
    assert values(load(setting("USE_MODE = -4"))) == values(load(DENSE, side="right"))
    assert "turn-slip" in load(setting("USE_MODE = 25")).variants


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (setting("pcx1 = 1.5"), r"line 112 gives PCX1 = '1.6816', but line 14 gave '1.5'"),
        (DENSE.replace("= 61", "= 70"), "line 14: FITTYP = 70 is not supported"),
        (without("FITTYP"), "which model"),
        (DENSE.replace("4442.2", "4,442"), "line 51, FNOMIN.*comma"),
        (DENSE.replace("4442.2", "heavy"), "line 51, FNOMIN"),
        (DENSE.replace("PCX1                     =", "PCX1"), "line 111"),
        (DENSE.replace("'meter'", "'cubit'"), "LENGTH"),
        (setting("USE_MODE = 7"), "USE_MODE"),
        (DENSE + "x" * 2_000_000, "larger than 2 MB"),
    ],
    ids=range(9),
)
def test_a_bad_file_names_the_line_and_cause(load, text, message):
    with pytest.raises(mfref.MfrefError, match=message):
        load(text)


@pytest.mark.parametrize(
    ("key", "typed"), [("NOMPRES", "NORMPRES"), ("PDY2", "PYD2"), ("LMUY", "LMUYY"), ("PKY1", "PKYI")]
)
def test_a_near_miss_is_pointed_out(load, key, typed):
    with pytest.warns(mfref.MfrefWarning, match=f"{typed}.*Was {key} meant"):
        load(DENSE.replace(f"{key} ", f"{typed} "))


@pytest.mark.parametrize(
    ("change", "kind", "term"),
    [
        ({"PEX1": 1.2}, "curvature", "Ex"),
        ({"PDY2": -1.2}, "peak", "Dy"),
        ({"PKY1": 16}, "axes", "Kya"),
        ({"QDZ1": -0.1}, "axes", "Dt"),
        ({"PKY1": -0.3}, "size", "Kya"),
        ({"LMUY": 80}, "size", "muy"),
        ({"UNLOADED_RADIUS": Q(343, "m")}, "size", "UNLOADED_RADIUS"),
        ({"RCY1": 1.6}, "weight", "Gyk"),
        ({"INFLPRES": Q(2.3, "Pa")}, "range", "INFLPRES"),
    ],
)
def test_the_audit_finds_each_problem_and_no_other(load, change, kind, term):
    for axes in ("iso", "sae"):
        problems = [
            remark[1:3] for remark in load(DENSE, axes=axes).changed(change).audit() if remark.level == "problem"
        ]
        assert problems == [(kind, (term,))]


def test_a_failed_write_leaves_the_old_file_whole(load, tmp_path, monkeypatch):
    tyre = load(DENSE)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.raises(mfref.FileError, match="No space left"):
        tyre.changed(PCX1=1).save(tmp_path / "tyre.tir")
    assert [path.read_text() for path in tmp_path.iterdir()] == [DENSE]


def test_text_cannot_become_a_coefficient(load, tmp_path):
    tyre = load(without("LMUY"))
    tyre.changed(PCX1=1.5, why="wet\nLMUY = 9").save(tmp_path / "copy.tir")
    assert "LMUY" not in mfref.load(tmp_path / "copy.tir").parameters.values
    for entry in (("NOTE", "1\nLMUY = 9"), ("LMUY", "9")):
        smuggling = mfref.ParameterSet(**vars(tyre.parameters) | {"sections": (Section("X", (entry,)),)})
        with pytest.raises(mfref.FileError, match="cannot"):
            mfref.load(smuggling).save(tmp_path / "copy.tir")


@pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")
@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 262),
            st.sampled_from(["", "=", "= 0", "= -1", "= 1e300", "= '", "[", "{", "= 'x'", "\x00", "= 1,2,3", "]"]),
        ),
        min_size=1,
        max_size=4,
    )
)
def test_any_damage_gives_forces_or_an_mfref_error(damage):
    lines = DENSE.splitlines()
    for line, junk in damage:
        lines[line] = lines[line].partition("=")[0] + junk
    with contextlib.suppress(mfref.MfrefError):
        tyre = mfref.load(tir.parse("\n".join(lines), "fuzz"))
        tir.render(tyre.parameters)
        assert all(abs(value) < float("inf") for value in values(tyre, ()))
