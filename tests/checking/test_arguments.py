"""Code that takes its coefficients or constants, C++, and MATLAB scripts."""

import subprocess
import sys

import numpy as np
import pytest
from support import DATA, EXAMPLES, needs_program

import mfref
from mfref import Q
from mfref.checking.candidates import running
from mfref.checking.signature import parse_signature
from mfref.tyre import load_si

CASES = DATA / "verdicts"
needs_c, needs_cpp, needs_octave = needs_program("cc"), needs_program("c++"), needs_program("octave-cli")
WAYS = {".py": mfref.PythonFile, ".m": mfref.OctaveFunction}
NEEDS = {"py": [], "m": [needs_octave], "c": [needs_c], "so": [needs_c], "cpp": [needs_cpp, pytest.mark.slow]}


def cases(*rows):
    return [pytest.param(*row, marks=NEEDS[row[0].split(":")[0].split(".")[-1]], id=row[0]) for row in rows]


@pytest.fixture
def code(tmp_path):
    def written(target, source):
        path = tmp_path / target.split(":")[0]
        if path.suffix == ".so":
            subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", path], input=source.encode(), check=True)
        else:
            path.write_text(source)
        return WAYS.get(path.suffix, mfref.CFunction)(tmp_path / target)

    return written


def results(candidate, signature, **points):
    with running(candidate, None, signature, 20) as runner:
        found = runner.run({name: np.array(values, float) for name, values in points.items()})
        assert not runner.errors
    return [list(values) for values in found.values()]


READS_PDY1 = "next(float(line.split()[2]) for line in open(path) if line.startswith('PDY1 '))"
C_READS_PDY1 = """#include <stdio.h>
double f(const char *path, double Fz) { char line[999]; double x = 0; FILE *file = fopen(path, "r");
while (fgets(line, 999, file)) sscanf(line, "PDY1 = %lf", &x); fclose(file); return x * Fz; }"""


def assert_follows_the_set(candidate, signature):
    """The candidate is PDY1 Fz, times LMUY if it reads that. The other set has no LMUY."""
    tyre = load_si("mf61-example")
    other = tyre.parameters.changed(PDY1=0.25)
    other = mfref.ParameterSet("other", "mf61", {key: value for key, value in other.values.items() if key != "LMUY"})
    with running(candidate, tyre, signature, 20) as runner:
        assert runner.signature.takes_coefficients
        found = [runner.run({"Fz": np.array([8.0])}, parameters=each)["Fy"][0] for each in (None, other, None)]
    own = 8 * tyre.parameters.in_si("PDY1")
    assert found == [own, 2, own]


@pytest.mark.parametrize(
    ("target", "argument", "source"),
    cases(
        ("cached.py:f", "tir", f"from functools import cache\n@cache\ndef read(path): return {READS_PDY1}\ndef f(path, Fz): return read(path) * Fz"),
        ("class.py:T.f", "tir", f"class T:\n def __init__(self, path): self.mu = {READS_PDY1}\n def f(self, Fz): return self.mu * Fz"),
        ("spoils.py:f", "coefficients", "def f(c, Fz): return c.pop('PDY1') * c['LMUY'] * Fz"),
        ("path.c:f", "tir", C_READS_PDY1),
        ("path.so:f", "tir", C_READS_PDY1),
        ("struct.c:f", "coefficients", "typedef struct { char name[9]; double own, pdy1; float LMUY; } P;\ndouble f(P *p, double z) { return p->pdy1 * p->LMUY * z; }"),
        ("map.cpp:f", "coefficients", '#include <map>\n#include <string>\ndouble f(const std::map<std::string, double> &c, double z) { return c.at("PDY1") * c.at("LMUY") * z; }'),
        ("object.cpp:T::f", "coefficients", "struct P { double PDY1 = 9, LMUY{9}; double own = 1; };\nclass T { P p; public: T(const P &p) : p(p) {} double f(double z) const { return p.PDY1 * p.LMUY * p.own * z; } };"),
        ("f.m", "coefficients", "function y = f(c, z)\ny = c.PDY1 * c.LMUY * z;"),
        ("g.m", "tir", "function y = g(path, z)\ny = str2double(regexp(fileread(path), '\\nPDY1 += (\\S+)', 'tokens'){1}{1}) * z;"),
    ),
)  # fmt: skip
def test_code_gets_each_set_that_it_is_run_with(code, target, argument, source):
    assert_follows_the_set(code(target, source), f"{argument}, Fz [N] -> Fy [N]")


def test_a_callable_and_a_command_get_them_too():
    assert_follows_the_set(lambda Fz, coefficients: coefficients["PDY1"] * Fz, "Fz [N], coefficients -> Fy [N]")
    for word, value in (("{tir}", READS_PDY1), ("{coefficients}", "json.load(open(path))['PDY1']")):
        program = f"import json, sys; path = sys.argv[1][5:]; input(); print({value} * float(input()))"
        assert_follows_the_set(mfref.Program([sys.executable, "-Sc", program, f"--in={word}"]), "Fz [N] -> Fy [N]")


@pytest.mark.parametrize(
    ("candidate", "tyre", "signature", "message"),
    [
        (mfref.Program("tyre"), "mf61-example", "tir, Fz [N] -> Fy [N]", "needs {tir}"),
        (max, "bakker1987", "tir, Fz [N] -> Fy [N]", "no place for the 1987 form"),
        (max, "bakker1987", "Fz [N], c=4 kN -> Fy [N]", "a number with no unit"),
        (max, "bakker1987", "Fz [N], c=__import__('os') -> Fy [N]", "a number with no unit"),
        (max, "bakker1987", "Fz [N], c=1, c=2 -> Fy [N]", "names c twice"),
        (max, "bakker1987", "c=1 -> Fy [N]", "needs an input"),
        (lambda Fz, params: 0, "bakker1987", "Fz [N] -> Fy [N]", "name=VALUE"),
    ],
)
def test_arguments_that_cannot_be_given_are_refused(candidate, tyre, signature, message):
    with pytest.raises(mfref.MfrefError, match=message):
        mfref.check(candidate, tyre, signature=signature)


def test_a_signature_is_read_back_from_its_own_text():
    text = (
        """tir, fz [kN], alpha [deg] as x, p1=[10 -1.9 .5], on=true, road='dry, -> "ｗet"', c={'B': 1} -> Fy [N] as y"""
    )
    signature = parse_signature(text, None)
    assert signature.constants == {"p1": [10, -1.9, 0.5], "on": True, "road": 'dry, -> "ｗet"', "c": {"B": 1}}
    again = parse_signature(str(signature), None)
    assert (again.arguments, again.constants, again.variable("Fy")) == (signature.arguments, signature.constants, "y")


@pytest.mark.parametrize(
    ("target", "source"),
    cases(
        ("f.py", "def f(slip, params, n, road): return params[1] * slip / n + len(road)"),
        ("named.py:f", "def f(slip, params, other=0, road='', n=1): return params[1] * slip / n + len(road) + other"),
        ("f.c", "#include <string.h>\ndouble f(double k, double *p, int n, char *road) { return p[1] * k / n + strlen(road); }"),
        ("f.cpp", "#include <string>\n#include <vector>\ndouble f(double k, std::vector<double> p, int n, const std::string& road, double more = 0) { return p[1] * k / n + road.size() + more; }"),
        ("f.m", "function y = f(k, p, n, road)\ny = p * [0; 1] * k / n + numel(road);"),
        ("a script.m", "params = [1 1]; n = 9; road = ''; kappa = 0:0.1:1;\nFx = params(2) * kappa / n + numel(road);"),
    ),
)  # fmt: skip
def test_constants_are_passed_as_they_are_written(code, target, source):
    signature = """kappa [1], params=[10, 3], n=2, road='"); x(' -> Fx [N]"""
    assert results(code(target, source), signature, kappa=[1, 3]) == [[7.5, 10.5]]


@pytest.mark.parametrize(
    ("target", "source"),
    cases(
        ("references.cpp:f", "void f(const double& z, double& x, float &y) { x = z; y = 2 * z; }\nint main() {}"),
        ("pair.cpp:f", "#include <utility>\nnamespace a { namespace b { std::pair<double, double> f(double z) noexcept { return {z, 2 * z}; } } }"),
        ("array.cpp:f", "#include <array>\ntemplate <typename T> auto f(T z) -> std::array<T, 2> { return {z, 2 * z}; }"),
        ("overloads.cpp:T::f", "namespace car { struct F { double Fy, Fx; };\nclass T final { double k = 2; public:\n double f(double, double) { return 0; }\n F f(double z) const; };\nF T::f(double z) const { return {k * z, z}; } }"),
        ("static.cpp:f", "struct T { T() = delete;\n // mfref signature: Fz [N] -> Fx [N], Fy [N]\n static void f(double z, double *out) { out[0] = z; out[1] = 2 * z; } };"),
    ),
)  # fmt: skip
def test_cpp_as_it_is_written(code, target, source):
    signature = None if "signature" in source else "Fz [N] -> Fx [N], Fy [N]"
    assert results(code(target, source), signature, Fz=[1, 3]) == [[1, 3], [2, 6]]


@needs_cpp
@pytest.mark.slow
def test_a_cpp_exception_is_reported_at_its_point(code):
    candidate = code(
        "f.cpp", '#include <stdexcept>\ndouble f(double z) { if (!z) throw std::domain_error("no load"); return z; }'
    )
    with running(candidate, None, "Fz [N] -> Fy [N]", 20) as runner:
        assert runner.run({"Fz": np.array([2.0, 0.0])})["Fy"][0] == 2
        assert runner.errors == {1: "an exception: no load"}


@needs_cpp
@pytest.mark.slow
@pytest.mark.parametrize(("flags", "terms"), [("", set()), ("-DBUG", {"Ey"}), ("-DBUG2", {"Dy", "LMUY"})])
def test_a_cpp_class_with_its_own_reader(monkeypatch, flags, terms):
    monkeypatch.setenv("CXXFLAGS", flags)
    candidate = mfref.CFunction(f"{EXAMPLES / 'tyre.hpp'}:Tyre::fy0")
    report = mfref.check(candidate, "mf61-example", signature="tir, Fz [N], alpha [rad], gamma [rad] -> Fy0 [N]")
    causes = [finding for finding in report.findings if not finding.alternative]
    assert [terms <= set(cause.terms) for cause in causes] == [True] * bool(flags)


@needs_octave
def test_a_pasted_script_gives_what_its_formula_does():
    (found,) = results(
        mfref.OctaveFunction(CASES / "script.m"), "Fz [kN], alpha [deg] -> Fy [N]", Fz=[3e3], alpha=[0.1]
    )
    D, E = -34 * 9 + 1250 * 3, -0.02103 * 3 + 0.77394
    u = 3036 * np.sin(2 * np.arctan(3 / 12.8)) / (1.65 * D) * np.degrees(0.1)
    assert found == [pytest.approx(D * np.sin(1.65 * np.arctan(u - E * (u - np.arctan(u)))), rel=1e-12)]


@needs_octave
@pytest.mark.parametrize(
    "script",
    [
        "clear all, close all\nx = linspace(-1, 1, 9); figure; hold on\nfor Fz = [2 4 6]\n y = Fz * ... load\n x'; h = plot(x, y', 'r--'); h.LineWidth = 2;\nend\nxlabel('x, 100%; \"deg\"'); grid on; saveas(gcf, 'y.png')",
        "loads = 1:3; x = -4:4; y = zeros(3, 9);\nfor i = 1:3\n Fz = loads(i);\n for j = 1:9, y(i, j) = Fz * x(j); end\nend\nslope = y(1, 6) - y(1, 5)\ncsvwrite('y.csv', y)",
        "[x, Fz] = meshgrid(1:4, 1:3); x = x * 4; Fz = Fz / 4;\nif Fz < 0, Fz = 0; end\ny = product(x, Fz);\nsurf(x, Fz, y)\nfunction z = product(a, b)\n z = a .* b;\nend",
        "%{\nx = 'a comment\n%}\nFz = input('Load? '); % 载荷\nx = 2; y = Fz * x;\nFz = 7; y = (y + Fz * x) / 2; fprintf('%g\\n', y)",
    ],
    ids=["plots", "loops", "converts", "asks"],
)  # fmt: skip
def test_scripts_as_students_write_them(code, tmp_path, script):
    found = results(code("hw 1.m", script), "Fz [N], alpha [rad] as x -> Fy [N] as y", Fz=[2, 3], alpha=[5, -7])
    assert (found, [path.name for path in tmp_path.iterdir()]) == ([[10, -21]], ["hw 1.m"])


@needs_octave
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("slip = 1:3; Fy = slip;", "no variable alpha"),
        ("alpha = 1:3; x = 1:3; Fy = x;", "not depend on alpha"),
        ("alpha = 1:3; Fy = alpha .* [2; 4];", "sweeps a variable"),
    ],
)
def test_a_script_that_does_not_fit_its_signature_is_refused(code, script, message):
    with pytest.raises(mfref.UsageError, match=message):
        mfref.check(code("s.m", script), "bakker1987", signature="alpha [deg] -> Fy [N]", at={"Fz": Q(4, "kN")})
