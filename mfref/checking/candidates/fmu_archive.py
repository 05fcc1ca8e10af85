"""An FMU's file: what its model description says, and its binary, unpacked or built."""

import math
import os
import re
import zipfile
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from mfref.arrays import Span
from mfref.checking.candidates.processes import compiler_errors, compiles
from mfref.checking.candidates.runner import shown_path
from mfref.errors import FileError, UsageError
from mfref.formats import fmi
from mfref.formats.files import PathLike
from mfref.formats.libraries import CPP_SUFFIXES, find_compiler
from mfref.words import quoted

_DESCRIPTION = "modelDescription.xml"
_MOST_BYTES, _MOST_FILES, _LARGEST_DESCRIPTION = 10**9, 20_000, 50_000_000
_BASE_UNITS = ("kg", "m", "s", "A", "K", "mol", "cd", "rad")
_USUAL_STEP = 1e-3


class BaseUnit(NamedTuple):
    """The value in SI is factor * value + offset."""

    exponents: dict[str, int]
    factor: float
    offset: float


class Variable(NamedTuple):
    name: str
    type: str
    reference: int
    causality: str
    is_scalar: bool
    start: str | None
    unit: str | None
    base: BaseUnit | None
    span: Span
    """Its min and max, in its own unit."""

    @property
    def is_number(self) -> bool:
        return self.is_scalar and self.type in ("Real", "Float64", "Float32")

    @property
    def is_settable(self) -> bool:
        return self.is_scalar and self.causality in ("input", "parameter")

    @property
    def handle(self) -> tuple[str, int, bool]:
        """All that the worker needs to know of it. Aliases have the same."""
        return self.type, self.reference, self.causality == "parameter"


class Fmu:
    """A Functional Mock-up Unit of FMI 2 or 3, for co-simulation or model exchange. It needs FMPy."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.name = shown_path(self.path)
        if not fmi.headers():
            raise UsageError(f"To run an FMU, mfref needs FMPy. Install it with: {fmi.INSTALL}")
        from fmpy import read_model_description

        try:
            with zipfile.ZipFile(self.path) as archive:
                self._require_safe(archive)
            # An FMU that runs is worth checking, even if it breaks some rule of the schema.
            self._description = description = read_model_description(self.path, validate=False)
            if description.fmiVersion == "1.0":
                raise FileError(f"{self.path} is of FMI 1. Export it as FMI 2 or 3.")
            if not (interface := description.coSimulation or description.modelExchange):
                raise FileError(f"{self.path} offers neither co-simulation nor model exchange.")
            if not re.fullmatch(r"\w[\w. -]*", interface.modelIdentifier or ""):
                raise FileError(f"{self.path} has the modelIdentifier {quoted(interface.modelIdentifier)}: not a name.")
            units: dict[str | None, Any] = {unit.name: unit.baseUnit for unit in description.unitDefinitions}
            self.variables = [_variable(each, units) for each in description.modelVariables]
            steps = (
                getattr(interface, "fixedInternalStepSize", 0),
                getattr(description.defaultExperiment, "stepSize", 0),
            )
            step = next((float(each) for each in steps if 0 < float(each or 0) < math.inf), _USUAL_STEP)
        except FileError:
            raise
        except OSError as error:
            raise FileError(f"Cannot read {self.path}: {error.strerror or error}.") from None
        except zipfile.BadZipFile as error:
            raise FileError(f"{self.path} is damaged, or is no FMU: {error}.") from None
        except Exception as error:  # FMPy has no class for its errors
            raise FileError(f"Cannot read the {_DESCRIPTION} of {self.path}: {error}") from None
        self.facts = {
            "version": int(description.fmiVersion[0]),
            "has_solver": bool(description.coSimulation),
            "identifier": interface.modelIdentifier,
            "guid": description.guid or "",
            "step": step,
            "states": description.numberOfContinuousStates,
            "indicators": description.numberOfEventIndicators,
        }
        """What the worker needs to run it."""
        self.takes_any_step: bool = getattr(interface, "canHandleVariableCommunicationStepSize", True)

    def _require_safe(self, archive: zipfile.ZipFile) -> None:
        """Zipfile unpacks no more of a member than the size that it declares."""
        members = archive.infolist()
        if _DESCRIPTION not in archive.namelist():
            raise FileError(f"{self.path} has no {_DESCRIPTION} at its top level, so it is no FMU.")
        if len(members) > _MOST_FILES or sum(member.file_size for member in members) > _MOST_BYTES:
            raise FileError(f"{self.path} unpacks to more than {_MOST_BYTES / 1e9:g} GB or {_MOST_FILES} files.")
        for member in members:
            self._require_inside(member.filename)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FileError(f"{self.path} is packed by another method than deflate. Pack it again.")
            if member.filename.endswith("Description.xml") and member.file_size > _LARGEST_DESCRIPTION:
                raise FileError(f"{member.filename} of {self.path} is larger than {_LARGEST_DESCRIPTION / 1e6:g} MB.")

    def _require_inside(self, name: str) -> None:
        if (path := PureWindowsPath(name)).anchor or ".." in path.parts:
            raise FileError(f"{self.path} names {quoted(name)}, which lies outside its own folder.")

    def unpacked(self, folder: Path) -> Path:
        """A folder within this one that holds the unit, with a binary for this system."""
        import fmpy

        unit = folder / "unit"
        try:
            with zipfile.ZipFile(self.path) as archive:
                self._require_safe(archive)
                for member in archive.infolist():
                    member.filename = member.filename.replace("\\", "/")  # as some tools write it on Windows
                    archive.extract(member, unit)
        except FileError:
            raise
        except Exception as error:  # zipfile, zlib and the disk each have their own
            raise FileError(f"Cannot unpack {self.path}: {error}.") from None
        platform = fmpy.platform if self.facts["version"] == 2 else fmpy.platform_tuple
        library = unit / "binaries" / platform / f"{self.facts['identifier']}{fmpy.sharedLibraryExtension}"
        if not library.is_file():
            self._build(unit, library, folder)
        return unit

    def _build(self, unit: Path, library: Path, folder: Path) -> None:
        others = ", ".join(sorted(path.name for path in unit.glob("binaries/*") if path != library.parent))
        lack = f"{self.path} has no {library.relative_to(unit).as_posix()}" + f", only binaries for {others}" * bool(
            others
        )
        builds = self._description.buildConfigurations
        parts: list[Any] = next(
            (each.sourceFileSets for each in builds if each.modelIdentifier == self.facts["identifier"]), []
        )
        sources, flags = [], []
        for part in parts:
            for name in (*part.sourceFiles, *part.includeDirectories):
                self._require_inside(f"sources/{name}" if str(name).startswith(".") else str(name))
            sources += [unit / "sources" / str(name) for name in part.sourceFiles]
            flags += [f"-I{unit / 'sources' / str(name)}" for name in part.includeDirectories]
            flags += [f"-D{x.name}={x.value or 1}" for x in part.preprocessorDefinitions if not x.optional]
        if not sources:
            raise FileError(f"{lack}, and lists no sources to build it from. Check it on the system that it is for.")
        if not (compiler := find_compiler(cpp=any(path.suffix.lower() in CPP_SUFFIXES for path in sources))):
            raise UsageError(f"{lack}. To build it from its sources, install a C compiler or set CC.")
        # FMPy's header comes first, so that the unit's own copy cannot put a prefix on the functions.
        header = f"{fmi.headers()}{os.sep}fmi{self.facts['version']}Functions.h"
        flags += ["-O1", "-include", header, f"-I{unit / 'sources'}", f"-I{fmi.headers()}"]
        library.parent.mkdir(parents=True, exist_ok=True)
        if not compiles(compiler.command(map(str, sources), library, flags), folder):
            errors = compiler_errors(folder).replace(f"{unit}{os.sep}", "")
            raise FileError(f"{lack}, and its sources do not compile:\n{errors}")


def _variable(stated: Any, units: dict[str | None, Any]) -> Variable:
    """From FMPy's classes, which have no types."""
    unit, least, most = (
        getattr(stated, name) or getattr(stated.declaredType, name, None) for name in ("unit", "min", "max")
    )
    base = None
    if (defined := units.get(unit)) and 0 < abs(defined.factor) < math.inf and math.isfinite(defined.offset):
        exponents = {name: getattr(defined, name) for name in _BASE_UNITS if getattr(defined, name)}
        base = BaseUnit(exponents, defined.factor, defined.offset)
    span = float(least or "-inf"), float(most or "inf")
    facts = stated.name, stated.type, stated.valueReference, stated.causality, not stated.dimensions, stated.start
    return Variable(*facts, unit, base, span)
