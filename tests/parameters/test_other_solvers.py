"""A file means to mfref what it means to other solvers, whether it is read or written."""

import re
import warnings

import pytest
from support import DATA, si

import mfref
from mfref import Q

CASES = DATA / "cases"
BASE = (CASES / "base.tir").read_text()
AT = {"Fz": Q(5, "kN"), "kappa": Q(6, "percent"), "alpha": Q(3, "deg"), "gamma": Q(2, "deg")}


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "tyre.tir").write_text(text)
        return mfref.load(tmp_path / "tyre.tir", **options)

    return load


def values(tyre, *names, **at):
    return [si(value) for value in tyre.evaluate(*names, **at or AT).values()]


def setting(text, key):
    (found,) = re.findall(rf"(?m)^{key} *= *'?([^\s']+)", text)
    return found


def test_friction_falls_with_slip_speed():
    locked = {"Fz": Q(4, "kN"), "kappa": Q(-1, ""), "Vx": Q(15, "m/s")}
    tyre = mfref.load(CASES / "lmuv.tir")
    assert values(tyre, "mux", "Fx", **locked) == [pytest.approx(1.1 / 2), pytest.approx(-1460, abs=15)]
    assert values(mfref.load(tyre, variant="mfeval"), "mux", **locked) == pytest.approx([1.1])


@pytest.mark.parametrize("line", ["TYRESIDE = 'SYMMETRIC'", "TYRESIDE = 'Symmetric'", "PLYSTEER = 'false'"])
def test_a_symmetric_tyre_rolls_straight(load, line):
    assert values(load(BASE), "Fy", Fz=Q(4, "kN")) == pytest.approx([-87.7], abs=0.05)
    assert values(load(f"{BASE}{line}\n"), "Fy", "Mz", Fz=Q(4, "kN")) == [0, 0]


def test_the_keys_of_recent_adams_files():
    found = values(mfref.load(CASES / "adams_keys.tir"), "Mx", "My", "Rl", Fz=Q(6, "kN"), gamma=Q(5, "deg"))
    assert found == [pytest.approx(-175.7, abs=0.05), pytest.approx(-32.1, abs=0.05), pytest.approx(0.2858, abs=5e-5)]


@pytest.mark.parametrize(
    ("line", "same", "output"),
    [
        ("LKYG = 0.7", "LKYC = 0.7", "Fy"),
        ("LIP = 1.1\nIP_NOM = 2e5\nIP = 18e4\nPPY1 = 0.5", "IP_NOM = 22e4\nIP = 18e4\nPPY1 = 0.5", "Fy"),
        ("QFZ1 = 20\nQFZ2 = 10\nLCZ = 1.5", "Q_FZ1 = 30\nQ_FZ2 = 15", "Rl"),
        ("QFZ1 = 20\nQFZ3 = 820.7015875", "QFZ1 = 21", "Rl"),  # 1 over (2 deg) squared
        ("QPFZ1 = 0.7\nIP_NOM = 2e5\nIP = 3e5", "PFZ1 = 0.7\nIP_NOM = 2e5\nIP = 3e5", "Rl"),
        ("QBZ6 = 820.7015875", "QBZ5 = 28.64788976", "Mz"),
    ],
)
def test_a_key_acts_as_its_like(load, line, same, output):
    found, expected, without = (values(load(f"{BASE}{text}\n"), output) for text in (line, same, ""))
    assert found == pytest.approx(expected, rel=1e-8)
    assert found != pytest.approx(without, rel=1e-4)


@pytest.mark.parametrize(
    ("line", "refused", "kept"),
    [
        ("LKG = 0.8", "Fy", "Fx"),
        ("QFCG = 0.001", "Rl", "Fy"),
        ("PDX4 = 0.1", "Fx", "Fy"),
        ("QDZ12 = 0.1", "Mz", "Fy"),
        ("QRE0 = 0.98\nQ_RE0 = 0.99", "Rl", "Fy"),
    ],
)
def test_a_key_without_an_equation_refuses_what_it_affects(load, line, refused, kept):
    tyre, key = load(f"{BASE}{line}\n"), line.split()[0]
    with pytest.raises(mfref.ParameterError, match=rf"{refused} needs .*{key}"):
        values(tyre, refused)
    with pytest.raises(mfref.ParameterError, match=key):
        mfref.export(tyre, "c", outputs=[refused])
    assert values(tyre, kept) == values(load(BASE), kept)
    assert any(key in remark.message for remark in tyre.audit() if remark.level == "problem")


def test_refused_outputs_are_named_where_none_was_asked_for(load):
    with pytest.warns(mfref.MfrefWarning, match=r"Fy needs .*LKG = 0.8"):
        assert list(load(f"{BASE}LKG = 0.8\n").evaluate(Fz=Q(4, "kN"))) == ["Fx", "Fx0"]
    assert values(load(f"{BASE}LKG = 1\nPDX4 = 0\n")) == values(load(BASE))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ((CASES / "negative_fnomin.tir").read_text(), "FNOMIN .* is negative"),
        (BASE.replace("= 0.31", "= -0.31"), "UNLOADED_RADIUS .* is negative"),
        (BASE.replace("= 0.31", "= 0"), "Mz needs a value of UNLOADED_RADIUS above 0"),
        (BASE.replace("= 15", "= -15"), "LONGVL .* is negative"),
        (BASE + "LFZO = -1\n", "LFZO .* is negative"),
        ((CASES / "motorcycle_fittyp52.tir").read_text(), "motorcycle"),
        ((CASES / "motorcycle_fittyp52.tir").read_text().replace("PCY2 = 0.6", ""), "PKY6.* motorcycle"),
        (BASE.replace("PAC2002", "PAC_MC"), r"model 'PAC_MC', which mfref does not have\.$"),
        ("[MODEL]\nPROPERTY_FILE_FORMAT = 'FIALA'\n[PARAMETER]\nCSLIP = 1000\n", r"'FIALA', .* not have\.$"),
        ("[MODEL]\nPROPERTY_FILE_FORMAT = '5.2.1'\n[DIMENSION]\nWIDTH = 1\n", r"'5.2.1', .* not have\.$"),
    ],
)
def test_a_file_that_would_give_wrong_numbers_is_refused_with_the_cause(load, text, cause):
    with pytest.raises(mfref.MfrefError, match=cause):
        values(load(text), "Mz")


@pytest.mark.parametrize(
    "text",
    [
        *(BASE.replace("PAC2002", name) for name in ("MF_05", "MF52", "mf-52", "MF-Tyre 5.2")),
        BASE.replace("'second'", "'MILLI'").replace("LONGVL = 15", "LONGVL = 0.015"),
        BASE.replace("'second'", "'second'\nPRESSURE = 'ksi'"),
        BASE.replace("'newton'", "'ounce_force'").replace("= 4000", "= 14387.7724"),
        BASE + "[A]\nNOTE = 1\n[B]\nNOTE = 2\n",
    ],
    ids=range(8),
)
def test_a_file_of_another_tool_is_read(load, text):
    assert values(load(text), "Fy", Fz=Q(4, "kN"), alpha=Q(3, "deg")) == pytest.approx([-2591.56], abs=0.005)


@pytest.mark.parametrize("encoding", ["shift_jis", "cp1250", "cp1251"])
def test_a_comment_in_any_encoding_is_no_obstacle(load, tmp_path, encoding):
    comment = {"shift_jis": "タイヤの性能表", "cp1250": "Měření, žlutý ťuk", "cp1251": "Шина передняя"}[encoding]
    (tmp_path / "old.tir").write_bytes(BASE.replace("PDY1 = 1.0", f"PDY1 = 1.0 $ {comment}").encode(encoding))
    assert values(mfref.load(tmp_path / "old.tir")) == values(load(BASE))


@pytest.mark.parametrize(("mode", "method"), [(1, "uncoupled"), (2, "uncoupled"), (12, "uncoupled"), (13, "ellipse")])
def test_the_use_modes_of_89(load, tmp_path, mode, method):
    mfref.load("pac89-example").save(tmp_path / "89.tir")
    text = re.sub(r"USE_MODE.*", f"USE_MODE = {mode}", (tmp_path / "89.tir").read_text())
    assert load(text).variants == (method,)


@pytest.mark.parametrize(
    ("source", "variant", "expected"),
    [
        ("mf61-example", (), "4 NO USER LEFT"),
        ("mf61-example", "uncoupled", "3 NO USER LEFT"),
        ("mf62-example", "turn-slip", "5 NO USER LEFT"),
        ("mf52-example", ["ellipse", "symmetric"], "4 YES PAC2002 SYMMETRIC"),
        ("mf52-example", "lateral-only", "2 NO PAC2002 LEFT"),
        (CASES / "mf05_no_fittyp.tir", "ellipse", "4 YES MF_05 UNKNOWN"),
    ],
)
def test_a_written_file_tells_other_solvers_what_mfref_computes(tmp_path, source, variant, expected):
    tyre = mfref.load(source, variant=variant)
    with warnings.catch_warnings(action="error"):
        tyre.save(tmp_path / "out.tir")
    text = (tmp_path / "out.tir").read_text()
    assert [
        setting(text, key) for key in ("USE_MODE", "FE_METHOD", "PROPERTY_FILE_FORMAT", "TYRESIDE")
    ] == expected.split()
    assert "VARIANTS" not in text
    assert mfref.load(tmp_path / "out.tir").variants == tyre.variants


def test_writing_keeps_the_rest_of_the_use_mode_and_mends_what_is_ambiguous(load, tmp_path):
    text = BASE.replace("USE_MODE = 3", "USE_MODE = -113\nFITTYP = 52\nTURNSLIP = 'true'")
    load(text, variant="ellipse").save(tmp_path / "out.tir")
    written = (tmp_path / "out.tir").read_text()
    assert [setting(written, key) for key in ("USE_MODE", "FITTYP", "FE_METHOD")] == ["-115", "6", "YES"]


@pytest.mark.parametrize(
    ("source", "variant", "named"),
    [
        ("mf61-example", "star", "star"),
        ("mf61-example", "mfeval uncoupled", "mfeval"),
        ("mf61-example", "mathworks limits", "limits or mathworks"),
        ("pac89-example", "similarity", "similarity"),
    ],
)
def test_writing_names_a_variant_that_the_format_cannot_hold(tmp_path, source, variant, named):
    tyre = mfref.load(source, variant=variant.split())
    with pytest.warns(mfref.MfrefWarning, match=f"variant {named},"):
        tyre.save(tmp_path / "out.tir")
    assert mfref.load(tmp_path / "out.tir").variants == tyre.variants


@pytest.mark.parametrize("options", [{"axes": "adapted-sae"}, {"axes": "sae"}, {"side": "right"}])
def test_a_tyre_that_would_not_load_as_itself_is_not_saved(tmp_path, options):
    with pytest.raises(mfref.UsageError, match="would not load as this tyre"):
        mfref.load("mf61-example", **options).save(tmp_path / "out.toml")
    assert not list(tmp_path.iterdir())


def test_loading_a_tyre_again_keeps_its_variants_but_for_rivals():
    tyre = mfref.load("mf61-example", variant=["star", "book", "ellipse"])
    assert mfref.load(tyre, variant=["limits", "mfeval"]).variants == ("star", "mfeval", "limits", "ellipse")


def test_comments_survive_conversion_and_stay_at_their_lines(load, tmp_path):
    text = "$ draft\n" + BASE.replace("PDY1 = 1.0", "$ DO NOT USE above 6 kN\nPDY1 = 1.0 ! guessed") + "# the end\n"
    load(text.replace("MASS = 'kg'", "MASS = 'kg' $ unused")).save(tmp_path / "a.toml")
    mfref.load(tmp_path / "a.toml").save(tmp_path / "b.tir")
    mfref.load(tmp_path / "b.tir").save(tmp_path / "c.tir")
    written = (tmp_path / "c.tir").read_text()
    assert re.search(
        r"(?s)\$ draft\n.*'kg' +\$ unused\n.*\n\$ DO NOT USE above 6 kN\nPDY1[^\n]*\$ guessed\n.*the end", written
    )
    assert written == (tmp_path / "b.tir").read_text()


@pytest.mark.parametrize(("stated", "method"), [("", "slip-weighted"), ('variants = ["ellipse"]\n', "ellipse")])
def test_a_1987_set_of_format_1_keeps_its_method(tmp_path, stated, method):
    (tmp_path / "old.toml").write_text(stated + (DATA / "stored" / "format1-1987.toml").read_text())
    mfref.load(tmp_path / "old.toml").save(tmp_path / "new.toml")
    assert "format = 2" in (tmp_path / "new.toml").read_text()
    for name in ("old.toml", "new.toml"):
        assert values(mfref.load(tmp_path / name)) == values(mfref.load("bakker1987", variant=method))


def test_keys_that_format_1_kept_as_text_become_coefficients(tmp_path):
    stored, original = mfref.load(DATA / "stored" / "format1-adams.toml"), mfref.load(CASES / "adams_keys.tir")
    assert stored.parameters.values == original.parameters.values
    stored.save(tmp_path / "again.tir")
    assert values(mfref.load(tmp_path / "again.tir"), "Mx", "My", "Rl") == values(original, "Mx", "My", "Rl")


@pytest.mark.parametrize(
    ("source", "given"),
    [("mf52-example", {"p": Q([1, 4], "bar")}), (CASES / "lmuv.tir", {"p": Q(2, "bar")})],
)
def test_an_input_that_the_set_cannot_respond_to_is_outside_its_range(source, given):
    with pytest.warns(mfref.RangeWarning, match="the set has no terms for it"):
        mfref.load(source).evaluate("Fy", Fz=Q(4, "kN"), **given)


def test_that_holds_for_camber_and_not_at_the_nominal_value(load):
    tyre = load(re.sub(r"P[HV]Y3.*\n", "", BASE) + "IP = 2e5\n")
    with pytest.warns(mfref.RangeWarning, match="gamma reaches 2 deg, but the set has no terms"):
        values(tyre)
    with warnings.catch_warnings(action="error"):
        values(tyre, Fz=Q(4, "kN"), gamma=Q(0, "deg"), p=Q(2, "bar"), Vx=Q(30, "m/s"))
        values(load(BASE), "Fx")  # Fy responds, so the set does
