"""eval, show, derive and convert, and how any command ends."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from support import DATA

import mfref
from mfref import Q

MFREF = [sys.executable, "-m", "mfref"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


def test_a_sweep_covers_every_combination_with_round_trip_digits(command):
    status, out, _ = command(
        "eval", "bakker1987", "--Fz", "2kN,4kN", "--alpha", "-0.3:0.3:0.1deg", "--outputs", "Fy,Kya", "--format", "csv"
    )
    assert (status, out.splitlines()[0]) == (0, "Fz [N],alpha [rad],Fy [N],Kya [N/rad]")
    Fz, alpha, Fy, _ = np.loadtxt(io.StringIO(out), delimiter=",", skiprows=1).T
    assert (list(Fz), alpha[3]) == ([2000] * 7 + [4000] * 7, 0)
    assert list(Fy) == list(mfref.load("bakker1987").evaluate("Fy", "Kya", Fz=Q(Fz, "N"), alpha=Q(alpha, "rad")).Fy.m)


def test_json(command):
    found = json.loads(command("eval", "bakker1987", "--fz", "4 kN", "--kappa", "10%", "--format", "json")[1])
    assert (found["units"]["Fx"], found["values"]["Fx"]) == ("N", [pytest.approx(4234.44, abs=0.005)])


def test_points_from_a_table_that_holds_results_too(command):
    golden = DATA / "octave" / "combined.csv"
    out = command(
        "eval", "bakker1987", "--variant", "slip-weighted", "--points", golden, "--outputs", "Fx,Fy", "--format", "csv"
    )[1]
    found, expected = (np.loadtxt(source, delimiter=",", skiprows=1)[:, -2:] for source in (io.StringIO(out), golden))
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ["bakker1987", "mf52-example"])
def test_explain_prints_each_term_with_its_unit(command, name):
    out = command("eval", name, "--Fz", "4kN", "--alpha", "5deg", "--outputs", "Fy", "--explain")[1]
    rows = {line.split()[0]: line.split()[1:3] for line in out.splitlines()}
    assert [rows[term][1] for term in ("Dy", "By", "Kya", "Ey", "Fy")] == ["N", "1/rad", "N/rad", "1", "N"]
    assert float(rows["Dy"][0]) == pytest.approx(mfref.load(name).evaluate("Dy", Fz=Q(4, "kN")).Dy.m)


def test_show(command):
    assert len(command("show")[1].splitlines()) == 11
    out = command("show", "pac89-example")[1]
    assert all(text in out for text in ("3036  N/deg", "fitted in adapted-sae", "Fz 0.1 kN to 10 kN", "Ex is above 1"))


def test_convert(command, tmp_path):
    assert command("convert", DATA / "mfeval" / "dense62.tir", tmp_path / "a.toml", "--variant", "star")[0] == 0
    assert command("convert", tmp_path / "a.toml", tmp_path / "b.TIR")[0] == 0
    copy = mfref.load(tmp_path / "b.TIR")
    assert copy.parameters.values == mfref.load(DATA / "mfeval" / "dense62.tir").parameters.values
    assert "star" in copy.variants
    assert "is an input" in command("convert", tmp_path / "a.toml", tmp_path / "." / "a.toml")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval bakker1987 --Fz 4,5kN", "comma"),
        ("eval bakker1987 --Fz 400kg --alpha 5", "2 of the inputs"),
        ("eval bakker1987 --Fz 4kN --kappa 10", "10%"),
        ("eval bakker1987 --Fz 4kN --alpha 5rad", "Was 5 deg meant"),
        ("eval bakker1987 --Fz 4kN --alpha -20:0.5:20deg", "MATLAB"),
        ("eval bakker1987 --Fz 4kN --alpha 0:5:-1deg", "never gets there"),
        ("eval bakker1987 --Fz 4kN --alpha 0:5:1e-300deg", "at most 20,000,000"),
        ("eval bakker1987 --Fz 1:9000:1N --alpha 0:5:0.001deg", "at most 20,000,000"),
        ("eval bakker1987 --Fz 4kN --Vx 1m/s", "no such input"),
        ("eval bakker1987 --Fz 4kN --outputs Fq", "nothing named"),
        ("eval bakker1987 --Fz 2kN,4kN --explain", "one point"),
        ("eval bakker1987", "not given"),
        ("eval absent.tir --Fz 4kN", "Cannot read"),
        ("eval bakker1987 --points absent.csv", "Cannot read"),
        ("show bakker1987 --variant star", "no variant"),
        ("convert bakker1987 out.tir", "no place for"),
        ("convert bakker1987 no/such/folder.toml", "Cannot write"),
    ],
)
def test_bad_input_gets_a_short_message_and_status_2(command, line, message):
    status, out, errors = command(*line.split())
    assert (status, out) == (2, "")
    assert message in errors
    assert len(errors) < 400


def test_a_command_needs_no_pint_and_importing_mfref_no_sympy():
    code = "import sys, mfref; assert 'sympy' not in sys.modules; from mfref.cli import main\n"
    code += "main('eval mf61-example --Fz 4kN'.split(), standalone_mode=False); assert 'pint' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def long_sweep(**options):
    words = ["eval", "bakker1987", "--Fz", "4kN", "--alpha", "0:10:1e-5deg", "--format", "csv"]
    return subprocess.Popen([*MFREF, *words], **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)


@posix
@pytest.mark.parametrize(("how", "status"), [("closed pipe", 141), ("ctrl-c", 130)])
def test_being_cut_short_leaves_no_traceback(how, status):
    # A test run in the background ignores Ctrl-C, and the command would inherit that.
    with long_sweep(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        process.stdout.readline()
        if how == "ctrl-c":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error_not_a_traceback():
    with Path("/dev/full").open("wb") as full, long_sweep(stdout=full) as process:
        assert (process.stderr.read(), process.wait()) == (b"Error: [Errno 28] No space left on device\n", 2)


@posix
def test_termination_takes_the_candidate_along(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import os, time\ndef f(Fz):\n    open('pid', 'w').write(str(os.getpid()))\n    time.sleep(99)\n"
    )
    words = ["check", "bakker1987", "--python", "slow.py:f", "--signature", "Fz [N] -> Fy [N]"]
    with subprocess.Popen([*MFREF, *words], cwd=tmp_path) as process:
        while process.poll() is None and not ((tmp_path / "pid").exists() and (tmp_path / "pid").read_text()):
            time.sleep(0.05)
        process.terminate()
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show huge.tir", "larger than"),
        ("eval bakker1987 --points huge.csv", "larger than"),
        ("eval bakker1987 --Fz 0:8000:1e-6N", "at most"),
    ],
)
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time(tmp_path, line, message, monkeypatch):
    for name in ("huge.tir", "huge.csv"):
        with (tmp_path / name).open("wb") as file:
            file.truncate(50 * 10**9)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    capped = ["sh", "-c", 'ulimit -v 1000000; ulimit -t 20; exec "$@"', "sh", *MFREF, *line.split()]
    result = subprocess.run(capped, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert message in result.stderr
