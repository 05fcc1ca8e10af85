"""Where test data lies, and what tests share."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pint
import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
EXAMPLES = ROOT / "docs" / "examples"
SHARED = ROOT.parent / "shared" / "data"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs third-party files in ../shared/data")


def needs_program(*names):
    """Skips where the program is absent, except in CI, which installs it and must really run it."""
    found = any(map(shutil.which, names)) or os.environ.get("CI")
    return pytest.mark.skipif(not found, reason=f"needs {names[0]}")


def needs_package(name):
    """Skips where an optional back end is absent, except in the environment in which CI installs them all."""
    return pytest.mark.skipif(not (find_spec(name) or os.environ.get("MFREF_BACKENDS")), reason=f"needs {name}")


def read_columns(path):
    """A CSV file with `name [unit]` headers as quantities, read without mfref's own reader."""
    header = path.read_text().partition("\n")[0].split(",")
    values = np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2).T
    named = (cell.removesuffix("]").split(" [") for cell in header)
    return {
        name: pint.Quantity(column, "" if unit == "1" else unit)
        for (name, unit), column in zip(named, values, strict=True)
    }


def si(quantity):
    return quantity.to_base_units().magnitude
