"""A check leaves its caller's process as it was, and nothing running, however it ends."""

import os
import random
import signal
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import handwritten
import numpy as np
import pytest
from hypothesis import configuration, given, settings
from hypothesis import strategies as st
from support import EXAMPLES

import mfref

LATERAL = "Fz [kN], alpha [deg] -> Fy [N]"
HANGS = """
import os, pathlib, subprocess, sys, time
def f(Fz, alpha):
    child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
    pathlib.Path("draft").write_text(f"{os.getpid()} {child.pid}")
    os.rename("draft", "pids")
    time.sleep(60)
"""
COMMAND = [sys.executable, "-m", "mfref", "check", "bakker1987", "--python", "tyre.py:f", "--signature", LATERAL]
SCRIPT = [
    sys.executable,
    "-c",
    f"import mfref; mfref.check(mfref.PythonFile('tyre.py:f'), 'bakker1987', signature={LATERAL!r})",
]


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.slow
@pytest.mark.skipif(not Path("/proc").is_dir(), reason="looks for processes in /proc")
@pytest.mark.parametrize(
    ("words", "name", "status"),
    [
        (COMMAND, "SIGHUP", 130),
        (COMMAND, "SIGQUIT", 130),
        (SCRIPT, "SIGKILL", -9),
        (["nohup", *COMMAND], "SIGTERM", 130),
    ],
    ids=["hangup", "quit", "killed", "nohup"],
)
def test_no_candidate_outlives_a_signal(tmp_path, words, name, status):
    def as_in_a_terminal():
        for number in (signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_DFL)

    (tmp_path / "tyre.py").write_text(HANGS)
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(words, cwd=tmp_path, env=environment, preexec_fn=as_in_a_terminal) as process:
        assert soon((tmp_path / "pids").exists)
        if words[0] == "nohup":
            process.send_signal(signal.SIGHUP)
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(1)
        process.send_signal(getattr(signal, name))
        assert process.wait(20) == status
    assert soon(lambda: not any(map(is_running, (tmp_path / "pids").read_text().split())))


def test_different_checks_have_different_junit_classes(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    classes = []
    for folder, signature in [("front", LATERAL), ("rear", LATERAL), ("rear", LATERAL.replace("Fy", "Fy0"))]:
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "tyre.py").write_text((EXAMPLES / "my_tyre.py").read_text())
        command(
            "check",
            "bakker1987",
            "--python",
            f"{folder}/tyre.py:lateral",
            "--signature",
            signature,
            "--junit",
            "report.xml",
        )
        classes += {case.get("classname") for case in ElementTree.parse("report.xml").iter("testcase")}
    assert len(classes) == len(set(classes)) == 3


def broken_laws(*_):
    """Of code that is wrong at zero load and to one side, so that a counter-example is shrunk too."""
    report = mfref.check(
        lambda Fz, alpha: handwritten.bakker(Fz, 0 * Fz, alpha)[1] + (Fz == 0) + (alpha > 0),
        "bakker1987",
        signature=LATERAL,
    )
    return [law.id for law in report.laws if law.status == "failed"]


@pytest.mark.slow
def test_checks_from_threads_leave_shared_state_alone(tmp_path, monkeypatch):
    def state():
        home = vars(configuration)["__hypothesis_home_directory"]
        return home, settings.default, random.getstate(), np.random.get_state()[1].tolist(), list(warnings.filters)

    alone = broken_laws()  # libraries add warning filters when they are first imported
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(vars(configuration), "__hypothesis_home_directory", tmp_path / "home")
    before = state()
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(broken_laws, range(3))) == [alone] * 3
    assert state() == before
    assert ("zero-load-Fy" in alone, list(tmp_path.iterdir())) == (True, [])


@pytest.mark.slow
@settings(max_examples=2, suppress_health_check=[])
@given(st.data())
def test_a_check_inside_a_property(data):
    assert "zero-load-Fy" in broken_laws()
    assert data.draw(st.integers(1, 9)) > 0
