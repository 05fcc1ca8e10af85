"""A C function, in a source file or a shared library."""

import os
import re
import shlex
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from mfref.check.candidates.processes import Child
from mfref.check.candidates.python import in_worker
from mfref.check.candidates.runner import Breakdown, Call, Code, source_of, split_target
from mfref.check.signature import Signature, stated_in
from mfref.errors import FileError, UsageError
from mfref.formats.files import PathLike

_COMPILE_SECONDS = 120
_ENTRY = "mfref_entry"
_NOT_CODE = re.compile(r"/\*.*?\*/|//[^\n]*|^[ \t]*#[^\n]*", re.DOTALL | re.MULTILINE)
_QUALIFIERS = re.compile(r"\b(?:static|inline|extern|const|restrict|__restrict|volatile)\b")
_NUMBER_TYPE = re.compile(r"double|float|real", re.IGNORECASE)


class Parameter(NamedTuple):
    type: str
    role: str
    """value, in or out"""
    length: int


class CFunction(Code):
    """The function NAME of FILE:NAME. A source file is compiled with $CC, $CFLAGS and $LDFLAGS.

    A library does not know its own prototype. Unless one is given, it takes doubles, and returns one result or writes
    several through a pointer each.
    """

    def __init__(self, target: PathLike, name: str | None = None, *, prototype: str | None = None) -> None:
        self.path, self.function = split_target(target, name)
        self.name, self.prototype = f"{self.path.name}:{self.function}", prototype
        self.source = source_of(self.path) if self.path.suffix.lower() in (".c", ".h") else None
        if not self.path.is_file():
            raise FileError(f"Cannot read {self.path}: there is no such file.")

    def stated_signature(self) -> str | None:
        # One file may hold several functions, each with a signature in the comment above it.
        source = self.source or ""
        definition = re.search(rf"^\w[\w \t*]*\b{self.function}\s*\(", source, re.MULTILINE)
        above = source[: definition.start() if definition else None]
        return stated_in(above[max(above.rfind("mfref signature:"), 0) :]) or stated_in(source)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        inputs, outputs = len(signature.inputs), len(signature.outputs)
        plain = ["double"] * inputs + ["double *"] * (outputs if outputs > 1 else 0)
        usual = f"{'void' if outputs > 1 else 'double'} {self.function}({', '.join(plain)})"
        returns, parameters = self._parsed(self.prototype or self.source or usual, signature)
        job: dict[str, Any] = {"path": str(self.path.resolve()), "name": self.function}
        if self.source is not None:
            job = {
                "path": str(self._compiled(_adapter(self.function, returns, parameters, signature), folder)),
                "name": _ENTRY,
            }
            returns, parameters = None, [Parameter("double", "in", inputs), Parameter("double", "out", outputs)]
        elif unknown := {returns, *(parameter.type for parameter in parameters)} - {None, "double", "float"}:
            raise UsageError(f"The prototype of a library function takes double and float only, not {unknown.pop()}.")
        return in_worker(job | {"returns": returns, "parameters": parameters}, self.name, signature, folder, cleanup)

    def _parsed(self, code: str, signature: Signature) -> tuple[str | None, list[Parameter]]:
        """The type of the result that it returns, if it does, and its parameters."""
        pattern = rf"(?:^|[;}}])\s*((?:(?!return\b)\w+\s+)+){self.function}\s*\(([^()]*)\)\s*(?:[;{{]|\Z)"
        if (found := re.search(pattern, _NOT_CODE.sub(" ", code), re.MULTILINE)) is None:
            raise UsageError(f"Cannot find a function {self.function} in {self.prototype or self.path}.")
        returned = _QUALIFIERS.sub("", found[1]).split()[-2:]
        returns = " ".join(returned if returned[0] in ("struct", "long") else returned[-1:])
        inputs, outputs, parameters = len(signature.inputs), len(signature.outputs), []
        for text in found[2].split(","):
            words = re.sub(r"\[.*\]|\*", " ", _QUALIFIERS.sub("", text)).split() or ["void"]
            named = len(words) > 1 and words[-1] not in ("double", "float")
            pointer = "*" in text or "[" in text
            role = "value" if not pointer else "in" if "const" in text.split("*")[0].split() else "out"
            parameters.append(Parameter(" ".join(words[:-1] if named else words), role, 1))
        roles = [parameter.role for parameter in parameters]
        # Beside pointers, a returned int is a status, and a returned number is the first result.
        is_result = returns != "void" and ("out" not in roles or bool(_NUMBER_TYPE.search(returns)))
        lengths = {
            "value": 1,
            "in": inputs - roles.count("value"),
            "out": outputs - is_result if roles.count("out") == 1 else 1,
        }
        parameters = [parameter._replace(length=lengths[parameter.role]) for parameter in parameters]
        taken = sum(parameter.length for parameter in parameters if parameter.role != "out")
        given = sum(parameter.length for parameter in parameters if parameter.role == "out") + is_result
        is_struct = is_result and "out" not in roles and not _NUMBER_TYPE.search(returns)
        if taken != inputs or (given != outputs and not is_struct) or min(lengths[role] for role in roles) < 1:
            declared = " ".join(f"{returns} {self.function}({found[2]})".split())
            raise UsageError(
                f"The signature has {inputs} arguments and {outputs} results, which does not fit {declared}."
            )
        return returns if is_result else None, parameters

    def _compiled(self, adapter: str, folder: Path) -> Path:
        compiler = shlex.split(os.environ.get("CC", "")) or [next(filter(shutil.which, ("cc", "gcc", "clang")), "")]
        if not compiler[0]:
            raise UsageError("No C compiler was found. Install one, set CC, or give a shared library.")
        (folder / "adapter.c").write_text(adapter, "utf-8")
        library = folder / "candidate.so"
        flags, libraries = (shlex.split(os.environ.get(name, "")) for name in ("CFLAGS", "LDFLAGS"))
        # Including the file, rather than linking to it, reaches a static function and the file's own types.
        sources = ["-include", str(self.path.resolve()), str(folder / "adapter.c")]
        child = Child(
            [*compiler, "-shared", "-fPIC", *flags, *sources, "-o", str(library), *libraries, "-lm"],
            folder,
            subprocess.DEVNULL,
        )
        try:
            child.wait(lambda: child.process.returncode == 0, _COMPILE_SECONDS)
        except Breakdown:
            raise FileError(f"Cannot compile {self.path}:\n{child.stderr.read_text(errors='replace')[:2000]}") from None
        finally:
            child.end()
        return library


def _adapter(function: str, returns: str | None, parameters: list[Parameter], signature: Signature) -> str:
    """C that calls the function with one array in and one out. A struct's members go by the results' names."""
    names, lines, arguments, results = list(signature.outputs), [], [], []
    waiting = (f"mfref_in[{index}]" for index in range(len(signature.inputs)))
    if returns:
        results = (
            ["mfref_result"]
            if _NUMBER_TYPE.search(returns) or len(names) == 1
            else [f"mfref_result.{name}" for name in names]
        )
    for index, (kind, role, length) in enumerate(parameters):
        local = f"mfref_{index}"
        arguments.append(next(waiting) if role == "value" else local)
        if role == "in":
            lines.append(f"{kind} {local}[] = {{{', '.join(next(waiting) for _ in range(length))}}};")
        elif role == "out":
            # Room to spare, in case the function writes more results than the signature names.
            lines.append(f"{kind} {local}[{length + 256}] = {{0}};")
            is_struct = length > 1 and not _NUMBER_TYPE.search(kind)
            results += [f"{local}->{name}" for name in names] if is_struct else [f"{local}[{k}]" for k in range(length)]
    lines.append(f"{f'{returns} mfref_result = ' if returns else ''}{function}({', '.join(arguments)});")
    lines += [f"mfref_out[{index}] = {result};" for index, result in enumerate(results)]
    return "\n".join([f"void {_ENTRY}(const double *mfref_in, double *mfref_out) {{", *lines, "}\n"])
