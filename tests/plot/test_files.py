import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from click.testing import CliRunner

from mfref import plot
from mfref.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["plot", *map(str, arguments)])


def texts_in(path):
    return [" ".join((node.text or "").split()) for node in ElementTree.parse(path).findall(".//{*}text")]


@pytest.mark.parametrize(("suffix", "start"), [("PNG", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_name_chooses_the_format_and_the_file_is_repeatable(tmp_path, suffix, start):
    first, second = (tmp_path / f"{name}.{suffix}" for name in "ab")
    assert [run("road-dry", "--out", path).exit_code for path in (first, second)] == [0, 0]
    assert first.read_bytes().startswith(start)
    assert first.read_bytes() == second.read_bytes()


def test_options_reach_the_picture(tmp_path):
    options = (
        "--kind combined --outputs Fy --alpha 2deg,5deg --Fz 3kN --compare ellipse --show-in kN --axes adapted-sae"
    )
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert run("bakker1987", *options.split(), "--out", tmp_path / "a.svg").exit_code == 0
    expected = {"Lateral force Fy [kN]", "5 deg", "Fz = 3 kN", "bakker1987 (ellipse)", "bakker1987, adapted SAE axes"}
    assert expected <= set(texts_in(tmp_path / "a.svg"))


def test_names_stay_text(tmp_path):
    table = tmp_path / "_$x^^$ & co.csv"
    table.write_text("kappa [%],Fx [N]\n0,0\n5,600\n10,900\n")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        assert run("basic", table, "--title", "$\\bad$\x01<b>", "--out", tmp_path / "a.svg").exit_code == 0
    assert {table.name, "$\\bad$ <b>"} <= set(texts_in(tmp_path / "a.svg"))


def test_bad_input_writes_nothing(tmp_path):
    table, content = tmp_path / "table.svg", "kappa [%],Fx [N]\n0,0\n5,600\n"
    table.write_text(content)
    for arguments, message in [
        ((table, "--out", table), "is an input of this command"),
        (("basic", "--out", tmp_path / "a.jpg"), ".png, .svg or .pdf"),
        (("basic", "--out", tmp_path / "a.png", "--dpi", "1e6"), "Cannot draw at"),
        (("basic", "--out", tmp_path / "absent" / "a.png"), "Cannot write"),
    ]:
        result = run(*arguments)
        assert (result.exit_code, message in result.output) == (2, True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_a_notebook_can_show_a_figure():
    assert plot.curves("road-dry")._repr_png_().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_command_loads_neither_pyplot_nor_pint(tmp_path):
    program = (
        "import sys; from mfref.cli import main; main(['plot', 'basic', '--out', 'a.png'], standalone_mode=False);"
        "print({'matplotlib.figure', 'matplotlib.pyplot', 'pint'} & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert result.stdout.strip() == "{'matplotlib.figure'}"
