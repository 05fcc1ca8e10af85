"""Prints the figures of docs/fitting.md: python tests/benchmarks/fitting.py [carsim] [mfpy] [ttc] [held-out] [sizes]

All but `sizes` need the third-party files in ../shared/data/measurements.
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

from fitting.fit_cases import (
    CARSIM_FILES,
    MFPY_RMSE,
    MFPY_UNITS,
    TTC_FILES,
    WORKBOOK_UNITS,
    mfpy_files,
    mfpy_pooled,
    mfpy_rmse,
    random_rows,
    rmse_on,
)

import mfref
from mfref.formats.tables import read_table, write_table
from mfref.measured.levels import levelled
from mfref.tyre import load_si


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - began


def command_seconds(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "mfref", "fit", *map(str, arguments), "--out", f"{folder}/fit.toml"]
        return timed(subprocess.run, line, check=True, capture_output=True)[1]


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
    for table, outputs in zip(tables, (("Fy", "Mz", "Mx"), ("Fx", "Fy", "Mz", "Mx")), strict=True):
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

    def part(table, rows):
        return replace(table, columns={name: values[rows] for name, values in table.columns.items()})

    squares = {}
    for fold in range(folds):
        tyre = mfref.fit([part(table, share != fold) for table, share in zip(tables, shares, strict=True)]).tyre
        for table, share in zip(tables, shares, strict=True):
            for name in ("Fx", "Fy", "Mz"):
                error = rmse_on(tyre, name, part(table, share == fold)) ** 2 * np.mean(share == fold)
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


if __name__ == "__main__":
    parts = {"carsim": carsim, "mfpy": mfpy, "ttc": ttc, "held-out": held_out, "sizes": sizes}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
