"""Prints the figures of docs/fitting.md: python tests/benchmarks/fitting.py [PART...]

The parts are carsim, mfpy, ttc, held-out, sizes, beyond, thin and typical. Most need the files in ../shared/data.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

sys.path.pop(0)  # this file would hide the package of its name
sys.path.insert(0, str(Path(__file__).parents[1]))

from fitting.fit_cases import (
    CARSIM_FILES,
    MFPY_RMSE,
    MFPY_UNITS,
    PUBLISHED,
    TTC_FILES,
    WORKBOOK_UNITS,
    beyond_the_rig,
    mfpy_files,
    mfpy_pooled,
    mfpy_rmse,
    predicted,
    random_rows,
    rmse_on,
    table_of,
    thin_cornering,
)

import mfref
from mfref.formats.tables import read_table, write_table
from mfref.measured.levels import levelled
from mfref.models.typical import LOGARITHMS_PER_LOAD, SHAPES
from mfref.tyre import load_si
from mfref.tyre.grips import grip_table, grips


def timed(function, *arguments, clock=time.process_time, **options):
    began = clock()
    return function(*arguments, **options), clock() - began


def command_seconds(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "mfref", "fit", *map(str, arguments), "--out", f"{folder}/fit.toml"]
        return timed(subprocess.run, line, check=True, capture_output=True, clock=time.perf_counter)[1]


def unit_options(units):
    return [f"--unit={name}={unit}" for name, unit in units.items()]


def carsim():
    for path in CARSIM_FILES:
        units = WORKBOOK_UNITS if path.suffix == ".xlsx" else {}
        result, seconds = timed(mfref.fit, path, "bakker1987", units=units)
        whole = command_seconds(path, "--model", "bakker1987", *unit_options(units))
        print(f"{path.name}: {result!r}; Python {seconds:.2f} s, command {whole:.2f} s")


def mfpy():
    for folders in ([folder for folder in MFPY_RMSE if folder.endswith("pure")], list(MFPY_RMSE)):
        result, seconds = timed(mfref.fit, mfpy_files(*folders), "mf52", units=MFPY_UNITS)
        print(f"One fit of MF 5.2 to {len(folders)} of MFPy's folders: {seconds:.1f} s")
        for folder in folders:
            print(f"  {folder}: {mfpy_rmse(result.tyre, folder):#.4g} (MFPy {MFPY_RMSE[folder]})")
    for output, rmse in result.rmse.items():
        print(f"  {output}, both folders: {rmse.magnitude:#.4g} (MFPy {mfpy_pooled(output):#.4g})")


def print_rig_errors(tyre, tables):
    for table, outputs in zip(tables, (("Fy", "Mz"), ("Fx", "Fy", "Mz")), strict=True):
        print(f"  {table.name}:", ", ".join(f"{name} {rmse_on(tyre, name, table):.2f}" for name in outputs))


def ttc():
    result, seconds = timed(mfref.fit, TTC_FILES, "mf61")
    print(f"Rig data, MF 6.1, every row: Python {seconds:.1f} s, command {command_seconds(*TTC_FILES):.1f} s")
    print_rig_errors(result.tyre, [read_table(path) for path in TTC_FILES])


def sweep_numbers(table):
    """A sweep is all the rows at one level of load, camber, pressure and, in drivebrake.mat, slip angle."""
    levels = [levelled(name, table.columns[name]) for name in ("Fz", "gamma", "p")]
    if table.columns["kappa"].any():
        levels.append(np.round(np.degrees(table.columns["alpha"]) / 2.4))
    return np.unique(np.column_stack(levels), axis=0, return_inverse=True)[1]


def held_out(folds=5):
    """Each sweep is left out of one of five fits, and judged by that one."""
    tables = [read_table(path) for path in TTC_FILES]
    sweeps = [sweep_numbers(table) for table in tables]
    shares = [(np.random.default_rng(0).permutation(numbers.max() + 1) % folds)[numbers] for numbers in sweeps]

    squares = {}
    for fold in range(folds):
        tyre = mfref.fit([table.cut(share != fold) for table, share in zip(tables, shares, strict=True)]).tyre
        for table, share in zip(tables, shares, strict=True):
            for name in ("Fx", "Fy", "Mz"):
                error = rmse_on(tyre, name, table.cut(share == fold)) ** 2 * np.mean(share == fold)
                squares[table.name, name] = squares.get((table.name, name), 0) + error
    print(f"Rig data, sweeps left out ({' and '.join(str(numbers.max() + 1) for numbers in sweeps)} sweeps):")
    for (table, name), square in squares.items():
        print(f"  {table} {name}: {square**0.5:.2f}")


def sizes():
    for source, counts in (("bakker1987", (300, 1_000_000)), ("mf61-example", (1000, 1_000_000))):
        tyre = mfref.load(source)
        for count in counts:
            table = random_rows(tyre, count, np.random.default_rng(0), noise=0.01)
            seconds = timed(mfref.fit, table, load_si(tyre).version.name)[1]
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder) / "rows.csv"
                with path.open("wb") as file:
                    write_table(file, table.columns, table.units)
                whole = command_seconds(path, "--model", load_si(tyre).version.name)
            print(f"{load_si(tyre).version.title}, {count:,} rows: Python {seconds:.1f} s, command {whole:.1f} s")


def beyond():
    print("Errors in % of the true force: Fx at lock, Fy at 45 deg; then the worst Fx and Fy at 1.5 times the load")
    for path in sorted(PUBLISHED[0].parent.glob("*.tir")):
        with suppress(mfref.FileError, mfref.ParameterError):  # one is in another format, and one has no forces
            print(f"| `{path.stem}` |", " | ".join(f"{100 * error:.1f}" for error in beyond_the_rig(path)), "|")


def thin():
    truth, far = mfref.load("mf61-example"), table_of({"Fz": np.array([4e3]), "alpha": np.radians([12.0])})
    for loads in ([4e3], [2e3, 4e3, 6e3]):
        found = [predicted(mfref.fit(thin_cornering(truth, loads, seed)).tyre, "Fy", far)[0] for seed in range(20)]
        print(
            f"{len(loads)} loads: Fy at 12 deg is {min(found):.0f} to {max(found):.0f} N", predicted(truth, "Fy", far)
        )


def typical():
    """The figures behind mfref/models/typical.py: each term's mean and standard deviation over each tyre."""
    tyres = list(map(load_si, PUBLISHED))
    shares, *rest = (each.ravel() for each in np.meshgrid(np.linspace(0.25, 1.75, 7), *[np.linspace(-0.1, 0.1, 4)] * 3))
    for name in (*SHAPES, *LOGARITHMS_PER_LOAD):
        figures = []
        for tyre in tyres:
            with suppress(mfref.ParameterError):
                loads = shares * tyre.nominal_load
                (values,) = tyre.function([name], ["Fz", "kappa", "alpha", "gamma"])(loads, *rest)
                values = values if name in SHAPES else np.log(abs(values / loads))
                figures.append(f"{np.mean(values):.2f}±{np.std(values):.2f}")
        print(name, *figures)
    for tyre in tyres:
        print(tyre.name, grip_table(grips(tyre)), sep="\n")


if __name__ == "__main__":
    parts = {"carsim": carsim, "mfpy": mfpy, "ttc": ttc, "held-out": held_out, "sizes": sizes}
    parts |= {"beyond": beyond, "thin": thin, "typical": typical}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
