"""What an exported file says, how it is named, and what is refused."""

import ast
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from exporting.runners import run
from tyres import tyre_of

import mfref
from mfref.cli import main
from mfref.exporting import TARGETS
from mfref.tyre import load_si

HOSTILE = (
    "coding: rot13 */ oops /* \"\"\" ''' \n#error oops\r\nraise SystemExit(1)\n%{\n%}\x00\x1a\u2028\u202e 轮胎 "
    "mfref signature: Fz [kN] -> Fx [kN] " + "x" * 95 + "??/ " + "\\" * 250 + "é" * 150 + " ??/\n\\"
)


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


@pytest.mark.parametrize("target", TARGETS)
def test_the_header_states_units_axes_and_source_and_the_code_keeps_term_names(target):
    code = mfref.export(tyre_of("bakker1987 sae"), target, outputs=["Fy"], inputs=["Fz", "alpha"])
    for text in (
        "mfref signature: Fz [N], alpha [rad] -> Fy [N]",
        "SAE (",
        "SAE 870421",
        "from -8000 to -100",
        "Kya = ",
    ):
        assert text in code
    assert "Kxk" not in code


@pytest.mark.parametrize("target", TARGETS)
def test_text_from_a_parameter_file_stays_text(target, tmp_path):
    plain = tyre_of("basic")
    hostile = replace(plain.parameters, name=HOSTILE, source=HOSTILE, description=HOSTILE, changes=(HOSTILE,))
    code = mfref.export(hostile, target, inputs=["kappa"], outputs=["Fx"])
    assert code.isascii()
    assert code.count("mfref signature:") == 1
    values, _ = run(target, code, tmp_path, [np.array([0.1])], 1)
    assert values[0, 0] == pytest.approx(load_si(plain).evaluate_si(["Fx"], {"kappa": 0.1})["Fx"], rel=1e-14)


@pytest.mark.parametrize(("target", "module"), [("python", "math"), ("numpy", "numpy")])
def test_python_imports_one_module(target, module):
    tree = ast.parse(mfref.export("mf62-example", target, outputs=["Mz", "Rl"]))
    assert [node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom | ast.Import)] == [module]


def test_numpy_broadcasts_lists_integers_and_constant_outputs():
    functions = {}
    exec(mfref.export("road-dry", "numpy", outputs=["Fx", "Cx"], inputs=["Fz", "kappa"], jacobian=True), functions)
    Fx, Cx, J = functions["tyre_jacobian"]([[1000], [2000]], [0, 0.1, 1])
    assert (Fx.shape, Cx.shape, J.shape) == ((2, 3), (2, 3), (2, 3, 2, 2))
    assert J[1, 0, 0, 1] == pytest.approx(2000 * 10 * 1.9)


def test_a_function_may_take_the_name_of_a_coefficient():
    functions = {}
    exec(mfref.export("road-dry", "python", name="mux0"), functions)
    assert functions["mux0"](1.0, 0.1, 1.0) == pytest.approx(0.955842, abs=1e-6)


def test_the_arguments_do_not_depend_on_which_coefficients_are_zero():
    assert "gamma [rad], mu [1] -> Fy [N]" in mfref.export("pac94-example", "c", outputs="Fy")


def test_a_coefficient_that_is_needed_but_absent_is_named():
    parameters = tyre_of("dense61").parameters
    values = {key: value for key, value in parameters.values.items() if key != "QCZ1"}
    without = replace(parameters, values=values)
    assert "Mz [N*m]" not in mfref.export(without, "c")
    with pytest.raises(mfref.ParameterError, match="Mz needs QCZ1"):
        mfref.export(without, "c", outputs=["Fy", "Mz"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"to": "rust"}, "no export to 'rust'"),
        ({"name": "sinf"}, "cannot name a function in C"),
        ({"name": "f(){}"}, "cannot name a function"),
        ({"to": "python", "name": "lambda"}, "cannot name a function in Python"),
        ({"to": "matlab", "name": "end"}, "cannot name a function in MATLAB"),
        ({"outputs": ["alpha"]}, "alpha is an input"),
        ({"outputs": ["fy"]}, "Did you mean Fy"),
        ({"inputs": ["alpha"]}, "Fz has no default"),
        ({"inputs": ["Fz", "Vx"]}, "no input 'Vx'"),
        ({"jacobian": ["slip"]}, "nothing named 'slip'"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(mfref.UsageError, match=message):
        mfref.export("bakker1987", **{"to": "c", **options})


@pytest.mark.parametrize(
    ("file", "opening", "note"),
    [
        ("front.c", "void front(", ""),
        ("front.m", "] = front(", ""),
        ("front.py", "def front(", ""),
        ("log.c", "void tyre(", "is named tyre"),
        ("205 55.m", "] = tyre(", "only in a file named tyre.m"),
    ],
)
def test_the_file_gives_the_language_and_the_name(file, opening, note, tmp_path):
    result = export("basic", "--out", tmp_path / file)
    assert result.exit_code == 0
    assert opening in (tmp_path / file).read_text()
    assert note in result.stderr if note else not result.stderr


def test_the_command_prints_what_the_function_returns():
    result = export("bakker1987", "--to", "numpy", "--outputs", "Fy,Kya", "--wrt", "alpha,a3", "--axes", "sae")
    options = {"outputs": ["Fy", "Kya"], "jacobian": ["alpha", "a3"]}
    assert result.stdout == mfref.export(tyre_of("bakker1987 sae"), "numpy", **options)


def test_the_command_keeps_its_input_and_needs_a_language(tmp_path):
    tyre_of("basic").save(path := tmp_path / "tyre.toml")
    before = path.read_text()
    assert export(path, "--to", "c", "--out", path).exit_code == 2
    assert path.read_text() == before
    assert "--to" in export(path).stderr


def test_the_package_costs_no_import_and_its_functions_hide_no_module():
    code = (
        "import sys, mfref; slow = 'sympy' in sys.modules; import mfref.exporting.c, mfref.checking.laws; "
        "sys.exit(slow or not all(map(callable, (mfref.export, mfref.check, mfref.fit))))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
