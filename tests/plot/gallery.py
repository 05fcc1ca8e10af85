"""Remakes docs/examples/rig.csv and the pictures of docs/plots.md: python tests/plot/gallery.py"""

import contextlib
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import mfref
from mfref.cli import main
from mfref.tyre import load_si

DOCS = Path(__file__).parents[2] / "docs"


def write_rig(path):
    """Noisy sweeps of mf61-example: slip angle at three loads, then slip ratio at those loads and three angles."""
    random = np.random.default_rng(1)
    sweep = np.linspace(-1, 1, 49)
    runs = [(load, 0 * sweep, 12 * sweep) for load in (2e3, 4e3, 6e3)]
    runs += [(load, 0.3 * sweep, angle + 0 * sweep) for load in (2e3, 4e3, 6e3) for angle in (0, 3, 6)]
    Fz, kappa, alpha = np.hstack([np.broadcast_arrays(*run) for run in runs])
    Fz, alpha = Fz + random.normal(0, 40, len(Fz)), alpha + random.normal(0, 0.02, len(Fz))
    inputs = {"Fz": Fz, "kappa": kappa, "alpha": np.radians(alpha)}
    exact = load_si(mfref.load("mf61-example")).evaluate_si(["Fx", "Fy", "Mz"], inputs)
    noisy = [exact[name] + random.normal(0, noise, len(Fz)) for name, noise in (("Fx", 60), ("Fy", 50), ("Mz", 2))]
    header = "time [s],Fz [N],kappa [1],alpha [deg],Fx [N],Fy [N],Mz [N*m]"
    rows = np.column_stack([np.arange(len(Fz)) / 5, Fz, kappa + 0.0, alpha, *noisy])
    np.savetxt(path, rows, "%.1f,%.0f,%.4f,%.2f,%.0f,%.0f,%.1f", header=header, comments="")


def write_pictures():
    commands = re.findall(r"^\$ mfref (plot .*)", (DOCS / "plots.md").read_text("utf-8"), re.MULTILINE)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shutil.copy(DOCS / "examples" / "rig.csv", folder)
        for command in commands:
            main([*shlex.split(command), "--dpi", "88"], standalone_mode=False)
        for path in Path().glob("*.png"):
            with Image.open(path) as picture:
                small = picture.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
                small.save(DOCS / "images" / path.name, optimize=True)


if __name__ == "__main__":
    write_rig(DOCS / "examples" / "rig.csv")
    write_pictures()
