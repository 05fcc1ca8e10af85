"""A MATLAB function, run in GNU Octave."""

import shutil
from contextlib import ExitStack
from pathlib import Path

from mfref.check.candidates.processes import Server
from mfref.check.candidates.runner import Call, Code, source_of, split_target
from mfref.check.signature import Signature, stated_in
from mfref.errors import UsageError
from mfref.formats.files import PathLike


class OctaveFunction(Code):
    """The function of FILE.m. It is called a point at a time, since an `if` on an array is silently wrong."""

    def __init__(self, path: PathLike) -> None:
        self.path, self.function = split_target(path, None)
        self.name = self.path.name
        self.source = source_of(self.path)
        if self.function != self.path.stem:
            raise UsageError(f"Octave can call only the function that is named like its file, {self.path.stem}.")

    def stated_signature(self) -> str | None:
        return stated_in(self.source)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        if (octave := shutil.which("octave-cli") or shutil.which("octave")) is None:
            raise UsageError("GNU Octave was not found. Install it, or use `mfref vectors` and check the table.")
        # Names and paths travel in the environment, so none of them is ever read as code.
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
