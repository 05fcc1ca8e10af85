"""A MATLAB function or script, run in GNU Octave."""

import shutil
from contextlib import ExitStack
from pathlib import Path

lazy from scipy.io import savemat  # slow to import, and most code takes no constants

from mfref.checking.candidates.matlab import write_for_octave
from mfref.checking.candidates.matlab_script import as_function, is_script
from mfref.checking.candidates.processes import Server
from mfref.checking.candidates.runner import Call, Code, shown_path, source_of, split_target
from mfref.checking.candidates.stated import stated_in_matlab
from mfref.checking.signature import Constant, Constants, Signature
from mfref.errors import UsageError
from mfref.formats.files import PathLike


class OctaveFunction(Code):
    """The function or script of FILE.m. It is called a point at a time, since an `if` on an array is silently wrong."""

    def __init__(self, path: PathLike) -> None:
        # A script may have any name, such as "my tyre (2).m".
        is_whole = Path(path).is_file()
        self.path, self.function = (Path(path), Path(path).stem) if is_whole else split_target(path, None)
        self.name = shown_path(self.path)
        self.source = source_of(self.path)
        if self.path.suffix.lower() != ".m":
            raise UsageError(f"{self.name} is not a MATLAB file, whose name ends in .m.")
        self.is_script = is_script(self.source)
        if not self.is_script:
            split_target(self.path, self.function)  # refuses a name that no function can have
        if self.function != self.path.stem:
            raise UsageError(f"Octave can call only the function that is named like its file, {self.path.stem}.")

    def stated_signature(self) -> str | None:
        return stated_in_matlab(self.source, self.function)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        if (octave := shutil.which("octave-cli") or shutil.which("octave")) is None:
            raise UsageError("GNU Octave was not found. Install it, or use `mfref vectors` and check the table.")
        path = self.path.resolve().with_name(self.path.name)
        beside = [other.stem for other in path.parent.glob("*.m")]
        write_for_octave(
            path, folder / "matlab", as_function(self.source, signature, beside) if self.is_script else None
        )
        # Paths travel in the environment, so none of them is ever read as code.
        environment = {
            "MFREF_PATH": str(self.path.resolve().parent),
            "MFREF_FUNCTION": self.function,
            "MFREF_IS_INPUT": "".join(str(int(name in signature.inputs)) for name in signature.arguments),
            "MFREF_CONSTANTS": " ".join(name for name in signature.arguments if name not in signature.inputs),
            "MFREF_OUTPUTS": " ".join(map(signature.variable, signature.outputs)),
        }
        command = [octave, "--norc", "--quiet", "--no-history", str(Path(__file__).with_name("octave_server.m"))]
        server = _OctaveServer(command, folder, len(signature.outputs), environment)
        cleanup.callback(server.end)
        return server


class _OctaveServer(Server):
    def send(self, constants: Constants) -> None:
        if constants:
            savemat(self.folder / "constants.mat", {"constants": _for_matlab(dict(constants))}, long_field_names=True)


def _for_matlab(value: Constant) -> object:
    """Whole numbers become doubles, as they do when they are typed in MATLAB."""
    if isinstance(value, dict):
        return {key: _for_matlab(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_for_matlab(part) for part in value]
    return value if isinstance(value, str | bool) else float(value)
