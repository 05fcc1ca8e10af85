"""A MATLAB function, run in GNU Octave."""

import re
import shutil
from contextlib import ExitStack
from pathlib import Path

from mfref.checking.candidates.matlab import write_for_octave
from mfref.checking.candidates.processes import Server
from mfref.checking.candidates.runner import Call, Code, shown_path, source_of, split_target
from mfref.checking.candidates.stated import stated_in_matlab
from mfref.checking.signature import Signature
from mfref.errors import UsageError
from mfref.formats.files import PathLike


class OctaveFunction(Code):
    """The function of FILE.m. It is called a point at a time, since an `if` on an array is silently wrong."""

    def __init__(self, path: PathLike) -> None:
        self.path, self.function = split_target(path, None)
        self.name = shown_path(self.path)
        self.source = source_of(self.path)
        if not re.search(r"^\s*function\b", self.source, re.MULTILINE):
            raise UsageError(
                f"{self.name} is a script. Make it a function of the inputs, or check a table of its results."
            )
        if self.function != self.path.stem:
            raise UsageError(f"Octave can call only the function that is named like its file, {self.path.stem}.")

    def stated_signature(self) -> str | None:
        return stated_in_matlab(self.source, self.function)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        if (octave := shutil.which("octave-cli") or shutil.which("octave")) is None:
            raise UsageError("GNU Octave was not found. Install it, or use `mfref vectors` and check the table.")
        write_for_octave(self.path.resolve().with_name(self.path.name), folder / "matlab")
        # Paths travel in the environment, so none of them is ever read as code.
        environment = {
            "MFREF_PATH": str(self.path.resolve().parent),
            "MFREF_FUNCTION": self.function,
            "MFREF_INPUTS": str(len(signature.inputs)),
            "MFREF_OUTPUTS": " ".join(signature.outputs),
        }
        command = [octave, "--norc", "--quiet", "--no-history", str(Path(__file__).with_name("octave_server.m"))]
        server = Server(command, folder, len(signature.outputs), environment)
        cleanup.callback(server.end)
        return server
