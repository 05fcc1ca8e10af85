"""Every way in, with correct code and with code that crashes, hangs or answers in the wrong shape."""

import json
import math
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import handwritten
import numpy as np
import pytest
from support import EXAMPLES, needs_program

import mfref
from mfref import Q
from mfref.checking.candidates import c_function, processes, running
from mfref.formats import libraries
from mfref.tyre import load_si

LATERAL = "Fz [kN], alpha [deg] -> Fy [N]"
BOTH = "Fz [N], kappa [1], alpha [rad] -> Fx [N], Fy [N]"
C_SOURCE = (EXAMPLES / "tyre.c").read_text()
C_SINGLE = re.sub(r"\b(sin|atan|tan|exp|fabs|hypot)\(", r"\1f(", C_SOURCE).replace("double", "float")
OCTAVE = (EXAMPLES / "tutorial_fy.m").read_text()
OCTAVE_CORRECT = OCTAVE.replace("alpha * pi / 180", "-alpha").replace("22.3", "22.1").replace("0.001 * Fz^2", "")
PROGRAM = """
import sys, math
rows = [[float(cell) for cell in line.split(",")] for line in sys.stdin.readlines()[1:]]
{start}
for Fz, alpha in rows:
    D, E = (-22.1 * Fz + 1011) * Fz, 0.707 - 0.354 * Fz
    u = 1078 * math.sin(1.82 * math.atan(0.208 * Fz)) / (1.3 * D) * alpha if Fz else 0
    Fy = -D * math.sin(1.3 * math.atan(u - E * (u - math.atan(u))))
    {each}
"""

needs_c, needs_octave = needs_program("cc", "gcc", "clang"), needs_program("octave-cli")


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def lateral(Fz, alpha):
    return handwritten.bakker(Fz, 0 * alpha, alpha)[1]


def forces(Fz, kappa, alpha):
    return handwritten.bakker(Fz / 1000, kappa * 100, np.degrees(alpha))[:2]


def only_finding(candidate, signature=LATERAL, **options):
    (finding,) = mfref.check(candidate, "bakker1987", signature=signature, **options).findings
    return finding


@pytest.mark.parametrize(
    "candidate",
    [
        forces,
        lambda *inputs: forces(*map(math.fsum, zip(inputs))),
        lambda *inputs: np.stack(forces(*inputs), axis=-1),
        lambda *inputs: dict(zip(("Fx", "Fy"), forces(*inputs), strict=True)),
        lambda *, Fz, kappa, alpha: forces(Fz, kappa, alpha),
        lambda Fz, kappa, alpha: [
            Q(force, "N").to("lbf") for force in forces(Fz.m_as("N"), kappa.m_as(""), alpha.m_as("rad"))
        ],
        lambda Fz, kappa, alpha: forces(Fz.__imul__(2) / 2, kappa, alpha),
    ],
    ids=["arrays", "scalars", "columns", "dict", "keywords", "pint", "writes-to-its-input"],
)
def test_python_callables(candidate):
    assert mfref.check(candidate, "bakker1987", signature=BOTH).findings == ()


def test_any_term_can_be_checked_and_an_input_held_fixed():
    stiffness = "Fz [kN] -> Kya [N/deg]"
    assert mfref.check(
        lambda Fz: -1078 * np.sin(1.82 * np.arctan(0.208 * Fz)), "bakker1987", signature=stiffness
    ).passed
    assert mfref.check(
        lambda alpha: lateral(3.0, alpha), "bakker1987", signature="alpha [deg] -> Fy [N]", at={"Fz": Q(3, "kN")}
    ).passed


def test_the_examples_pass_and_fail_through_the_command(command):
    assert command("check", "bakker1987", "--python", f"{EXAMPLES / 'my_tyre.py'}:lateral")[0] == 0
    status, out, _ = command(
        "check",
        "bakker1987",
        "--python",
        f"{EXAMPLES / 'my_tyre.py'}:lateral_in_radians",
        "--signature",
        LATERAL,
        "--format",
        "json",
    )
    report = json.loads(out)
    assert (status, report["verdict"], report["findings"][0]["kind"]) == (1, "fail", "angle-unit")


@needs_c
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("tyre_forces", C_SOURCE),
        ("tyre_forces", C_SINGLE),
        (
            "f",
            C_SOURCE
            + "typedef double real_T;\nstatic int f(const real_T u[3], real_T y[2]) { tyre_forces(u[0], u[1], u[2], y, y + 1); return 0; }",
        ),
        (
            "f",
            C_SOURCE
            + "typedef struct { double Fy, Fx; } Out;\nOut f(double z, double k, double a)\n{ Out o; tyre_forces(z, k, a, &o.Fx, &o.Fy); return o; }\nint main(void) { return 0; }",
        ),
    ],
    ids=["double", "float", "arrays", "struct"],
)
def test_c_source(written, name, source):
    assert mfref.check(mfref.CFunction(written("my tyre.c", source), name), "bakker1987", signature=BOTH).findings == ()


@needs_c
@pytest.mark.parametrize(
    ("source", "prototype"),
    [(C_SOURCE, None), (C_SINGLE, "void tyre_forces(float, float, float, float *, float *)")],
    ids=["double", "float"],
)
def test_a_shared_library(written, tmp_path, source, prototype):
    subprocess.run(["cc", "-shared", "-fPIC", written("tyre.c", source), "-o", tmp_path / "tyre.so", "-lm"], check=True)
    assert mfref.check(
        mfref.CFunction(f"{tmp_path / 'tyre.so'}:tyre_forces", prototype=prototype), "bakker1987", signature=BOTH
    ).passed


@pytest.mark.slow
@needs_c
@pytest.mark.parametrize(("fault", "kind"), [("*(volatile int *)0 = 1;", "crash"), ("for (;;);", "timeout")])
def test_c_that_breaks_down_at_lock(written, fault, kind):
    source = C_SOURCE.replace("    if (Fz <= 0", f"    if (kappa == -1) {fault}\n    if (Fz <= 0")
    finding = only_finding(mfref.CFunction(written("tyre.c", source), "tyre_forces"), BOTH, timeout=0.3)
    assert (finding.kind, finding.values["kappa"]) == (kind, -1)


def raw(code, signature, **points):
    """The values and errors of code at a few points, in SI."""
    with running(code, load_si("bakker1987"), signature, 20) as runner:
        return runner.run({name: np.array(values, float) for name, values in points.items()}), runner.errors


@needs_c
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("void f(double z, double *x, double *y) { *x = 1; if (z) *y = 2; }", ""),
        ("void f(double z, float out[2]) { out[0] = 1; if (z) out[1] = 2; }", "-O2 -Wall -Wextra -Werror"),
        ("void f(double z, int *x, unsigned short *y) { *x = 1; if (z) *y = 2; }", ""),
        ("void f(double z, int out[2]) { out[0] = 1; if (z) out[1] = 2; }", ""),
        ("void f(double z, double *x, double *y) { *x = 1; if (z) *y = 0; *y += 2; }", ""),
        ("void f(double z, double *x, double *y) { *x = 1; *y = z ? 2 : fmax(*y, -5); }", ""),
        ("void f(double z, Out *o) { o->Fx = 1; if (z) o->Fy = 2; }", ""),
        ("Out f(double z) { Out o; o.Fx = 1; if (z) o.Fy = 2; return o; }", ""),
        ("Out f(double z) { Out o; o.Fx = 1; if (z) o.Fy = 2; return o; }", "-O2"),
        ("Out f(double z) { Out o; o.Fx = 1; if (z) o.Fy = 2; return o; }", "old compiler"),
    ],
)
def test_c_that_leaves_an_output_unwritten(written, monkeypatch, source, flags):
    if flags == "old compiler":
        monkeypatch.setattr(c_function, "_MARKING_FLAGS", (["-fno-such-option"], []))
    else:
        monkeypatch.setenv("CFLAGS", flags)
    path = written("f.c", "#include <math.h>\ntypedef struct { double Fx; float Fy; } Out;\n" + source)
    values, errors = raw(mfref.CFunction(path), "Fz [N] -> Fx [N], Fy [N]", Fz=[1, 0, 1])
    assert (list(values["Fx"]), list(np.isfinite(values["Fy"])), values["Fy"][2]) == ([1, 1, 1], [True, False, True], 2)
    assert errors == {1: "no error, but leaves Fy unwritten"}


@needs_c
@pytest.mark.parametrize("name", ["tyre.c", "tyre.so"])
def test_outputs_that_are_left_alone_at_zero_load_fail(written, tmp_path, name):
    source = written("tyre.c", re.sub(r"(alpha == 0\)\) \{).*?(return;)", r"\1\2", C_SOURCE, flags=re.DOTALL))
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "tyre.so", "-lm"], check=True)
    report = mfref.check(mfref.CFunction(tmp_path / name, "tyre_forces"), "bakker1987", signature=BOTH)
    assert "leaves Fx, Fy unwritten" in report.findings[0].message


@needs_c
def test_c_with_a_state_is_not_said_to_leave_outputs_unwritten(written):
    path = written("f.c", "void f(double z, double *y) { static double sum; *y = sum += z; }")
    values, errors = raw(mfref.CFunction(path), "Fz [N] -> Fy [N]", Fz=[1, 2])
    assert (list(values["Fy"]), errors) == ([1, 3], {})


@pytest.mark.parametrize("each", ['print(Fy if Fz else "")', 'print(Fz, alpha, Fy if Fz else "", sep=",")'])
def test_a_program_that_writes_blanks_fails(written, each):
    program = mfref.Program([sys.executable, "-S", written("tyre.py", PROGRAM.format(start="", each=each))])
    assert only_finding(program).values["Fz"] == 0


def test_a_masked_result_is_no_result():
    assert only_finding(lambda Fz, alpha: np.ma.masked_where(Fz == 0, lateral(Fz, alpha))).kind == "not-finite"


@needs_c
@pytest.mark.parametrize("mark", ["__declspec(dllexport)", '__attribute__((visibility("default")))'])
def test_c_that_exports_only_its_own_names(written, monkeypatch, mark):
    monkeypatch.setenv("CFLAGS", "-fvisibility=hidden" + " -D__declspec(x)=" * (os.name != "nt"))
    path = written("f.c", f"{mark} double f(double z) {{ return 2 * z; }}")
    assert list(raw(mfref.CFunction(path), "Fz [N] -> Fy [N]", Fz=[3])[0]["Fy"]) == [6]


def test_words_are_split_by_the_rules_of_windows_there(monkeypatch):
    monkeypatch.setattr(libraries, "_ON_WINDOWS", True)
    words = [r"C:\mingw\bin\gcc.exe", r"-IC:\Program Files\O'Neil", r"\\host\a#b", '-DNAME="x"', "C:\\a b\\"]
    assert libraries.split_words(subprocess.list2cmdline(words), "CC") == words
    assert libraries.split_words(r'-I"C:\a b\c" -Ld\ -lm', "CFLAGS") == [r"-IC:\a b\c", "-Ld\\", "-lm"]


@pytest.mark.skipif(os.name == "nt", reason="stands in for taskkill with a shell script")
@pytest.mark.parametrize("taskkill", [None, "exit 1", "exec /bin/sleep 60"], ids=["absent", "fails", "hangs"])
def test_a_child_ends_though_taskkill_does_not_work(written, tmp_path, monkeypatch, taskkill):
    if taskkill:
        written("taskkill", f"#!/bin/sh\n{taskkill}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(processes, "_ON_WINDOWS", True)
    monkeypatch.setattr(processes, "_ENDING_SECONDS", 0.5)
    child = processes.Child([sys.executable, "-S", "-c", "import time; time.sleep(60)"], tmp_path, subprocess.DEVNULL)
    child.end()
    assert child.process.returncode < 0


@needs_octave
def test_matlab_directives_and_argument_blocks_run(written):
    written("twice.m", "function y = twice(x, k)\narguments\n x\n k = 2\nend\ny = k * x;\nend\n")
    source = """function y = f(z, gain, options) %#codegen
    arguments % inputs
        z (1,1) double {mustBeReal, mustBeInRange(z, 0, 5)}
        gain (1,:) int32 ...
            = [1.2, 10] % becomes [1, 10]
        options.label = '50%';
    end
    coder.inline('never'); coder.extrinsic('disp'); coder.gpu.kernelfun;
    coder.inline always
    y = coder.nullcopy(0);
    for k = coder.unroll(1:2)
        y = y + double(gain(k)) * coder.const(@twice, z);
    end
    y = y + coder.const(numel(options.label)) * coder.target('MATLAB');
end
""".replace("\n", "\r\n")
    values, errors = raw(mfref.OctaveFunction(written("f.m", source)), "Fz [N] -> Fy [N]", Fz=[1, 2, 6])
    assert (list(values["Fy"][:2]), list(errors)) == ([25, 47], [2])


@pytest.mark.slow
@needs_octave
@pytest.mark.parametrize(
    "line",
    [
        "if z > 7, y = fittype('a'); end",
        "if z > 7, y = coder.ceval('tyre', z); end",
        "if z > 7, y = Simulink.Parameter(z); end",
        "if z > 7, y = unreadable(z); end",
        "if z > 0, y = interp1([0 9], [0 1], z, 'makima'); end",
        "y = [1 (;",
    ],
)
def test_what_octave_cannot_do_is_not_blamed_on_the_tyre(written, command, line):
    written("unreadable.m", "function y = unreadable(z)\ny = [1 (;\nend\n")
    path = written("f.m", f"function y = f(z, a)\ny = 0;\n{line}\nend\n")
    status, _, errors = command("check", "bakker1987", "--octave", path, "--signature", LATERAL)
    assert (status, errors.startswith("Error: Octave cannot run f.m")) == (2, True)


@needs_octave
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("if z, y = 2; end", "leaves y unwritten"),
        ("if z, table = 2; end; y = table(1);", "'table' undefined"),
        ("if z, y = 2; else, y = mistyped; end", "'mistyped' undefined"),
        ("table = 2; y = table(z);", "(0)"),
        ("if ~z, error('not implemented'); end; y = 2;", "not implemented"),
    ],
)
def test_a_fault_in_matlab_code_stays_its_own(written, line, said):
    path = written("f.m", f"function [x, y] = f(z)\nx = 1;\n{line}\nend\n")
    values, errors = raw(mfref.OctaveFunction(path), "Fz [N] -> Fx [N], Fy [N]", Fz=[1, 0, 1])
    assert (list(np.isfinite(values["Fy"])), list(errors)) == ([True, False, True], [1])
    assert said in errors[1]


@needs_octave
def test_octave_is_started_once_and_passes_correct_code(written, tmp_path):
    counted = OCTAVE_CORRECT.replace(
        "  if Fz == 0",
        '  persistent seen; if isempty(seen), seen = 1; fclose(fopen(sprintf("pid%d", getpid()), "w")); end\n  if Fz == 0',
    )
    assert mfref.check(mfref.OctaveFunction(written("tutorial_fy.m", counted)), "bakker1987").findings == ()
    assert len(list(tmp_path.glob("pid*"))) == 1


@needs_octave
def test_an_error_in_octave_is_a_finding_with_its_input(written):
    source = OCTAVE_CORRECT.replace("  C = 1.30;", '  C = 1.30; if alpha > 19.9, error("too far"); end')
    finding = only_finding(mfref.OctaveFunction(written("tutorial_fy.m", source)))
    assert (finding.kind, finding.values["alpha"]) == ("crash", pytest.approx(np.radians(20)))
    assert "too far" in finding.message


@pytest.mark.parametrize(
    ("start", "each"),
    [("", "print(Fy)"), ('print("Fy [kN]")', 'print("%.6g" % (Fy / 1000))'), ("", 'print(Fz, alpha, Fy, sep=",")')],
    ids=["bare", "header", "echo"],
)
def test_a_program(written, start, each):
    program = mfref.Program([sys.executable, "-S", written("tyre.py", PROGRAM.format(start=start, each=each))])
    assert mfref.check(program, "bakker1987", signature=LATERAL).findings == ()


@pytest.mark.parametrize(
    ("each", "kind"),
    [
        ("print(1 / Fz)", "crash"),
        ("Fz and print(Fy)", "shape"),
        ('while not Fz: print("9" * 10**6)\n    print(Fy)', "shape"),
    ],
    ids=["raises", "skips", "floods"],
)
def test_a_program_that_breaks_down_at_zero_load(written, each, kind):
    finding = only_finding(
        mfref.Program([sys.executable, "-S", written("tyre.py", PROGRAM.format(start="", each=each))])
    )
    assert (finding.kind, finding.values["Fz"]) == (kind, 0)


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc").is_dir(), reason="looks for processes in /proc")
def test_a_hang_leaves_no_process_behind(written, tmp_path):
    source = f"""
import os, subprocess, sys, time
def f(Fz, alpha):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(99)"])
    print(os.getpid(), child.pid, file=open({str(tmp_path / "pids")!r}, "a"), flush=True)
    time.sleep(99)
"""
    assert only_finding(mfref.PythonFile(written("tyre.py", source), "f"), timeout=0.5).kind == "timeout"
    time.sleep(0.2)
    states = [Path(f"/proc/{pid}/stat") for pid in (tmp_path / "pids").read_text().split()]
    assert states
    assert all(not state.exists() or ") Z " in state.read_text() for state in states)


@pytest.mark.slow
def test_a_callable_that_hangs_raises_or_is_misshapen():
    def hangs(Fz, alpha):
        while np.any(Fz > 7.9):
            pass
        return lateral(Fz, alpha)

    def raises(Fz, alpha):
        assert np.all(alpha > -19), "out of table"
        return lateral(Fz, alpha)

    assert (finding := only_finding(hangs, timeout=0.2)).kind == "timeout"
    assert finding.values["Fz"] > 7900
    assert (finding := only_finding(raises)).kind == "crash"
    assert "out of table" in finding.message
    assert only_finding(lambda Fz, alpha: lateral(Fz, alpha) * (1 / float(Fz) and 1)).kind == "not-finite"
    for misshapen in (
        lambda Fz, alpha: np.zeros(3),
        lambda Fz, alpha: None,
        lambda Fz, alpha: (Fz, alpha),
        lambda Fz, alpha: Q(Fz, "m"),
    ):
        assert only_finding(misshapen).kind == "shape"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Give one of"),
        (("--python", "absent.py:f"), "Cannot read"),
        (("--python", "{py}:nothing"), "Cannot load"),
        (("--python", "{py}:lateral", "--signature", "Fz, alpha -> Fy"), "has no unit"),
        (("--python", "{py}:lateral", "--signature", "Fz [kg], alpha [deg] -> Fy [N]"), "is a mass"),
        (("--python", "{py}:lateral", "--signature", "Fz [N], alfa [deg] -> Fy [N]"), "alpha"),
        (("--python", "{py}:lateral", "--signature", "alpha [deg] -> Fy [N]"), "no Fz"),
        (("--python", "{py}:lateral", "--signature", "Fz [N] -> Fy [N]"), "takes"),
        (("--python", "{py}:lateral", "--tolerance", "5"), "tolerance"),
        (("--python", "{py}:lateral", "--html", "{py}"), "is an input"),
        (("--c", "{c}:tyre_forces", "--signature", LATERAL), "does not fit"),
        (("--c", "{c}:other"), "Cannot find"),
        (("--octave", "{py}"), "is not a MATLAB file"),
        (("--command", "no-such-program", "--signature", LATERAL), "Cannot start"),
    ],
)
def test_a_mistake_in_the_request_is_bad_input_not_a_finding(command, words, message):
    status, _, errors = command(
        "check", "bakker1987", *(word.format(py=EXAMPLES / "my_tyre.py", c=EXAMPLES / "tyre.c") for word in words)
    )
    assert status == 2
    assert message in errors


@pytest.mark.slow
def test_vectors_go_out_in_the_users_units_and_come_back_as_a_table(command, tmp_path):
    assert (
        command("vectors", "bakker1987", "--signature", "Fz [lbf], alpha [deg]", "--out", tmp_path / "points.csv")[0]
        == 0
    )
    header, *_ = (tmp_path / "points.csv").read_text().splitlines()
    Fz, alpha = np.loadtxt(tmp_path / "points.csv", delimiter=",", skiprows=1).T
    assert (header, Fz.min(), alpha.min(), alpha.max()) == ("Fz [lbf],alpha [deg]", 0, -20, 20)
    for scale, expected in [(1, 0), (1.001, 1)]:
        rows = np.transpose([Fz, alpha, scale * lateral(Q(Fz, "lbf").m_as("kN"), alpha)])
        np.savetxt(tmp_path / "results.csv", rows, "%.6g", ",", header=header + ",Fy [N]", comments="")
        assert command("check", "bakker1987", "--table", tmp_path / "results.csv")[0] == expected


def test_a_carpet(command, written):
    rows = [[0, 2000, 5000], *([alpha, *-lateral(np.array([2, 5]), alpha).round(2)] for alpha in range(1, 15))]
    carpet = written("Fy.csv", "\n".join(",".join(map(str, row)) for row in rows))
    words = ("check", "bakker1987", "--table", carpet, "--unit", "Fz=N", "--unit", "alpha=deg", "--unit", "Fy=N")
    assert "[axes]" in command(*words)[1]
    assert command(*words, "--axes", "adapted-sae")[0] == 0


def test_users_text_stays_text_in_every_report(tmp_path):
    def candidate(Fz, alpha):
        assert np.all(Fz > 0), "<script>alert(1)</script>\x1b[2J ]]>"
        return lateral(Fz, alpha)

    candidate.__name__ = '"><img src=x onerror=alert(1)>'
    report = mfref.check(candidate, "bakker1987", signature=LATERAL)
    report.write_html(tmp_path / "report.html")
    report.write_junit(tmp_path / "report.xml")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page
    assert re.findall(r"<(?:script|link|img src=.{5})", page) == ['<img src="data']
    suite = ElementTree.parse(tmp_path / "report.xml").getroot()[0]
    failed = [case.get("name") for case in suite if case.find("failure") is not None]
    assert (failed, suite.get("failures")) == (["matches-Fy"], "1")
    json.dumps(report.as_dict(), allow_nan=False)


@pytest.mark.slow
def test_the_pytest_plugin(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(EXAMPLES), prepend=os.pathsep)
    pytester.makepyfile(
        f"""
        import mfref, my_tyre

        def lifted(Fz, alpha):
            return my_tyre.lateral(Fz, alpha) + (Fz == 0)

        test_good = mfref.suite(my_tyre.lateral, "bakker1987", known_failures=["bounds-Fy"])
        test_lifted = mfref.suite(lifted, "bakker1987", signature={LATERAL!r}, known_failures={{"zero-load-Fy": "later"}})
        """
    )
    result = pytester.runpytest_subprocess("--mfref-html", "reports", "-p", "no:hypothesispytest")
    result.assert_outcomes(passed=33, failed=2, xfailed=1, skipped=10)
    result.stdout.fnmatch_lines(["FAILED*test_good?bounds-Fy*", "FAILED*test_lifted?matches-Fy*"])
    assert len(list(pytester.path.glob("reports/*.html"))) == 2
    assert not (pytester.path / ".hypothesis").exists()
