"""The reference implementation of Pacejka's Magic Formula tyre model."""

# Lazy, since pytest imports this package for its plugin in every run, and `mfref --help` needs neither sympy nor pint.
lazy from mfref import plot, strategies
lazy from mfref.checking import check, identify
lazy from mfref.checking.candidates import CFunction, Fmu, OctaveFunction, Program, PythonFile
lazy from mfref.errors import (
    FileError,
    MfrefError,
    MfrefWarning,
    ParameterError,
    RangeError,
    RangeWarning,
    UnitError,
    UsageError,
)
lazy from mfref.exporting import export
lazy from mfref.fitting import convert, fit
lazy from mfref.parameters import ParameterSet
lazy from mfref.pytest_plugin import suite
lazy from mfref.tyre import Tyre, basic, load
lazy from mfref.units.quantities import Q, slip_angle, slip_ratio, weight

__version__ = "0.2.0"
__all__ = [
    "CFunction",
    "FileError",
    "Fmu",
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
    "convert",
    "export",
    "fit",
    "identify",
    "load",
    "plot",
    "slip_angle",
    "slip_ratio",
    "strategies",
    "suite",
    "weight",
]
