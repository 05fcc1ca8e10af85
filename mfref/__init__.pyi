from . import plot as plot
from .checking import check as check
from .checking import identify as identify
from .checking.candidates import CFunction as CFunction
from .checking.candidates import OctaveFunction as OctaveFunction
from .checking.candidates import Program as Program
from .checking.candidates import PythonFile as PythonFile
from .errors import FileError as FileError
from .errors import MfrefError as MfrefError
from .errors import MfrefWarning as MfrefWarning
from .errors import ParameterError as ParameterError
from .errors import RangeError as RangeError
from .errors import RangeWarning as RangeWarning
from .errors import UnitError as UnitError
from .errors import UsageError as UsageError
from .exporting import export as export
from .fitting import fit as fit
from .parameters import ParameterSet as ParameterSet
from .pytest_plugin import suite as suite
from .tyre import Tyre as Tyre
from .tyre import basic as basic
from .tyre import load as load
from .units.quantities import Q as Q
from .units.quantities import slip_angle as slip_angle
from .units.quantities import slip_ratio as slip_ratio
from .units.quantities import weight as weight

__version__: str
