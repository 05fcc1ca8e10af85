"""Times every other feature in Python and as a command, at two sizes. From tests/: python -m benchmarks.features"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from benchmarks.speed import points, shown
from fault_gallery import FAULTS
from handwritten import DENSE61_PATH, MF61_SIGNATURE, mf61
from support import EXAMPLES, ROOT

import mfref
from mfref import Q
from mfref.formats.tables import read_table, write_table
from mfref.tyre import load_si


def timed(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1)
print(f"{time.perf_counter() - began:.1f} s, {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000:.0f} MB", end="")
"""


def command(*words):
    """The whole command's time and peak memory."""
    line = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "mfref", *map(str, words)]
    return subprocess.check_output(line, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, text=True)


def row(work, job=None, *words):
    seconds = timed(job) if job else None
    in_python = "" if seconds is None else f"{seconds:.1f} s" if seconds > 0.95 else shown(seconds)
    print(f"| {work} | {in_python} | {command(*words) if words else ''} |", flush=True)


def main(folder):
    tir, tyre = DENSE61_PATH, mfref.load(DENSE61_PATH)
    mfref.check(mf61, tyre, signature=MF61_SIGNATURE)  # imports are counted in the commands
    tyre.peak("Fx0", Fz=Q(4, "kN"))
    print("| Work, on MF 6.1 unless stated | Python | Command |\n|---|---|---|")
    row("Load and audit a .tir file", lambda: mfref.load(tir).audit(), "show", tir)
    row("Convert it to TOML", lambda: tyre.save(folder / "a.toml"), "convert", tir, folder / "b.toml")
    row("Derive dMz/dalpha", lambda: tyre.derivative("Mz", "alpha").expr, "derive", tir, "Mz", "--wrt", "alpha")
    row(
        "Export C with the Jacobian",
        lambda: mfref.export(tyre, "c", jacobian=True),
        "export",
        tir,
        "--to",
        "c",
        "--jacobian",
    )
    row("Export an FMU, with gcc", lambda: mfref.export(tyre, "fmu"), "export", tir, "--out", folder / "a.fmu")
    row("Check it", lambda: mfref.check(folder / "a.fmu", tyre), "check", tir, "--fmu", folder / "a.fmu")
    row("Plot the overview", None, "plot", tir, "--out", folder / "a.png")
    python = ("--python", f"{ROOT / 'tests' / 'handwritten.py'}:mf61", "--signature", MF61_SIGNATURE)
    row(
        "Check a correct vectorised function",
        lambda: mfref.check(mf61, tyre, signature=MF61_SIGNATURE),
        "check",
        tir,
        *python,
    )
    row("Check a correct C function, 1987", None, "check", "bakker1987", "--c", f"{EXAMPLES / 'tyre.c'}:tyre_forces")
    row(
        "Diagnose the tutorial's MATLAB function, 1987",
        None,
        "check",
        "bakker1987",
        "--octave",
        EXAMPLES / "tutorial_fy.m",
    )
    fault = next(fault for fault in FAULTS if fault.name == "stray-cosine")
    row("Diagnose a wrong equation of Mz", lambda: mfref.check(fault.function, tyre, signature=MF61_SIGNATURE))
    for count in (10_000, 100_000):
        row(f"Peak at {count:,} loads", lambda count=count: tyre.peak("Fy0", Fz=Q(np.linspace(1, 9, count), "kN")))
    for count in (100_000, 1_000_000):
        tables(tyre, count, folder / "table.csv")


def tables(tyre, count, path):
    plain, inputs = points(count, 6)
    columns = dict(zip([*inputs, "Fx", "Fy", "Mx", "My", "Mz"], [*plain, *mf61(*plain)], strict=True))
    with path.open("wb") as file:
        row(
            f"Write {count:,} rows of 11 columns, 17 digits",
            lambda: write_table(file, columns, {name: load_si(tyre).symbol(name).si for name in columns}),
        )
    row(
        "Read them; as a command, evaluate and write too",
        lambda: read_table(path),
        "eval",
        DENSE61_PATH,
        "--points",
        path,
        "--format",
        "csv",
    )
    row("Check them", lambda: mfref.check(path, tyre), "check", DENSE61_PATH, "--table", path)
    row("Diagnose them, against the variant `star`", None, "check", DENSE61_PATH, "--table", path, "--variant", "star")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
