"""Data to fit, for the tests and the benchmark."""

import numpy as np
from support import SHARED

import mfref
from mfref.formats.tables import COLUMNS, Table, read_table
from mfref.tyre import load_si

MEASUREMENTS = SHARED / "measurements"
CARSIM_FILES = [MEASUREMENTS / "carsim" / name for name in ("185-65R15_run_excerpt.par", "derived_Fx_Fy_Mz.xlsx")]
TTC_FILES = [MEASUREMENTS / "ttc-deidentified" / name for name in ("cornering.mat", "drivebrake.mat")]
WORKBOOK_UNITS = {"Fz": "N", "kappa": "1", "alpha": "deg", "Fx": "N", "Fy": "N", "Mz": "N*m"}
MFPY_UNITS = WORKBOOK_UNITS | {"alpha": "rad", "gamma": "rad"}
MFPY_RMSE = {
    "Fx_pure": 20.38,
    "Fy_pure": 17.11,
    "Mz_pure": 1.001,
    "Fx_combined": 20.78,
    "Fy_combined": 22.39,
    "Mz_combined": 1.654,
}
PUBLISHED = [
    SHARED / "tir" / f"{name}.tir"
    for name in (
        "adams_235_60R16",
        "chrono_185_80R14",
        "chrono_335_65R22_40psi",
        "chrono_335_65R22_60psi",
        "chrono_citybus",
        "mfeval_mf52",
        "mfeval_mf61",
        "tno_205_60R15_mf62",
        "tum_road_fittyp52",
    )
]
"""One file for each tyre that is not a copy or a set of round defaults."""
LEVELS = {"Fz": (2000.0, 3500.0, 5000.0, 6500.0), "gamma": (-0.06, 0.0, 0.03, 0.07), "p": (2e5, 2.3e5, 2.6e5)}


def mfpy_files(*folders):
    return [path for folder in folders for path in sorted((MEASUREMENTS / "mfpy" / folder).glob("*.csv"))]


def mfpy_rmse(tyre, *folders):
    return rmse_on(tyre, folders[0][:2], *(read_table(path, units=MFPY_UNITS) for path in mfpy_files(*folders)))


def mfpy_pooled(output):
    """MFPy's RMSE over an output's two folders, whose files all have 100 rows."""
    folders = [f"{output}_pure", f"{output}_combined"]
    counts = [len(mfpy_files(folder)) for folder in folders]
    return np.average([MFPY_RMSE[folder] ** 2 for folder in folders], weights=counts) ** 0.5


def table_of(columns, name="rows"):
    return Table(name, columns, {key: COLUMNS[key] for key in columns})


def predicted(tyre, output, table):
    inputs = {name: values for name, values in table.columns.items() if name in tyre.inputs}
    return load_si(tyre).function([output], inputs)(*inputs.values())[0]


def rmse_on(tyre, output, *tables):
    errors = np.concatenate([predicted(tyre, output, table) - table.columns[output] for table in tables])
    return float(np.sqrt(np.nanmean(errors**2)))


def random_rows(tyre, count, rng, *, noise=0.0, outputs=("Fx", "Fy", "Mz"), **given):
    """A third each of driving, cornering and both. `noise` is a share of each output's RMS; `given` sets levels."""
    kind = np.arange(count) % 3
    inputs = {
        "kappa": rng.uniform(-0.3, 0.3, count) * (kind != 1),
        "alpha": rng.uniform(-0.25, 0.25, count) * (kind > 0),
    }
    levels = LEVELS if load_si(tyre).version.name in ("mf61", "mf62") else {key: LEVELS[key] for key in ("Fz", "gamma")}
    inputs |= {name: rng.choice(values, count).astype(float) for name, values in (levels | given).items()}
    table = table_of({name: values for name, values in inputs.items() if name in tyre.inputs})
    exact = {name: predicted(tyre, name, table) for name in outputs if name in tyre.outputs}
    noisy = {name: v + rng.normal(0, noise * np.sqrt(np.mean(v**2)), count) for name, v in exact.items()}
    return table_of({**table.columns, **noisy})


def swept(tyre, outputs, rng, noise, **levels):
    """Every combination of the levels, with noise as a share of the nominal load."""
    columns = dict(zip(levels, (each.ravel() for each in np.meshgrid(*levels.values(), indexing="ij")), strict=True))
    exact = {name: predicted(tyre, name, table_of(columns)) for name in outputs}
    return table_of(
        columns | {name: v + rng.normal(0, noise * load_si(tyre).nominal_load, len(v)) for name, v in exact.items()}
    )


def thin_cornering(tyre, loads, seed):
    return swept(tyre, ["Fy"], np.random.default_rng(seed), 0.01, Fz=loads, alpha=np.radians(np.linspace(-2, 2, 81)))


def beyond_the_rig(source, seed=0):
    """Errors of a fit to sweeps of 15 % and 10 deg, with noise of 1 % of the nominal load.

    They are shares of the true force: Fx at lock and Fy at 45 deg, at the nominal load; then the worst Fx and Fy over
    those sweeps at 1.5 times the highest load, as shares of the greatest force there.
    """
    truth, rng = load_si(source), np.random.default_rng(seed)
    load, kappa, alpha = truth.nominal_load, np.linspace(-0.15, 0.15, 61), np.radians(np.linspace(-10, 10, 61))
    held = {"Fz": load * np.array([0.4, 0.7, 1, 1.2]), "gamma": np.radians([0.0, 2, 4])}
    cornering = swept(truth, ["Fy"], rng, 0.01, **held, alpha=alpha)
    braking = swept(truth, ["Fx", "Fy"], rng, 0.01, **held, alpha=np.radians([0.0, 3, 6]), kappa=kappa)
    tyre = mfref.fit([cornering, braking], truth.version.name).tyre

    def error(output, share, **slip):
        rows = swept(truth, [output], rng, 0, Fz=[share * load], **slip)
        return np.abs(predicted(tyre, output, rows) - rows.columns[output]).max() / np.abs(rows.columns[output]).max()

    return (
        error("Fx", 1, kappa=[-1.0]),
        error("Fy", 1, alpha=[np.pi / 4]),
        error("Fx", 1.8, kappa=kappa),
        error("Fy", 1.8, alpha=alpha),
    )
