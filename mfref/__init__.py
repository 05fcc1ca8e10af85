"""The reference implementation of Pacejka's Magic Formula tyre model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mfref.check import check
from mfref.errors import (
    FileError,
    MfrefError,
    MfrefWarning,
    ParameterError,
    RangeError,
    RangeWarning,
    UnitError,
    UsageError,
)
from mfref.export import export
from mfref.fit import fit

if TYPE_CHECKING:
    from mfref.check.candidates import CFunction, OctaveFunction, Program, PythonFile
    from mfref.parameters import ParameterSet
    from mfref.pytest_plugin import suite
    from mfref.tyre import Tyre, basic, load
    from mfref.units.quantities import Q, slip_angle, slip_ratio, weight

__version__ = "0.1.0"
__all__ = [
    "CFunction",
    "FileError",
    "MfrefError",
    "MfrefWarning",
    "OctaveFunction",
    "ParameterError",
    "ParameterSet",
    "Program",
    "PythonFile",
    "Q",
    "RangeError",
    "RangeWarning",
    "Tyre",
    "UnitError",
    "UsageError",
    "basic",
    "check",
    "export",
    "fit",
    "load",
    "slip_angle",
    "slip_ratio",
    "suite",
    "weight",
]

# Pytest imports this package for its plugin in every run, and `mfref --help` needs neither sympy nor pint.
_LAZY = {
    "ParameterSet": "parameters",
    "suite": "pytest_plugin",
    **dict.fromkeys(("CFunction", "OctaveFunction", "Program", "PythonFile"), "check.candidates"),
    **dict.fromkeys(("Tyre", "basic", "load"), "tyre"),
    **dict.fromkeys(("Q", "slip_angle", "slip_ratio", "weight"), "units.quantities"),
}


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("mfref.plot")
    if name not in _LAZY:
        raise AttributeError(f"module 'mfref' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"mfref.{_LAZY[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "plot"]
