"""A C function, in a source file or a shared library."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from mfref.checking.candidates.processes import Child, split_words
from mfref.checking.candidates.python import in_worker
from mfref.checking.candidates.runner import Breakdown, Call, Code, shown_path, source_of, split_target
from mfref.checking.candidates.stated import stated_in_c
from mfref.checking.signature import Signature
from mfref.errors import FileError, UsageError
from mfref.formats.files import PathLike

_COMPILE_SECONDS = 120
_ENTRY = "mfref_entry"
_NOT_CODE = re.compile(
    r"/\*.*?\*/|//[^\n]*|^[ \t]*#[^\n]*|\b(?:__declspec|__attribute__)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
    r"|\b(?:__cdecl|__stdcall|WINAPI)\b",
    re.DOTALL | re.MULTILINE,
)
_QUALIFIERS = re.compile(r"\b(?:static|inline|extern|const|restrict|__restrict|volatile)\b")
_NUMBER_TYPE = re.compile(r"double|float|real", re.IGNORECASE)
_INTEGER_TYPE = re.compile(r"\b(?:u?int(?:\d*_[tT])?|long|short|unsigned)\b")
# These make a variable that the code never set hold a value that can be recognised. The first that compiles is used:
# GCC's optimiser loses the value when it splits a struct, clang lacks that option, and older compilers lack both.
_MARKING_FLAGS: tuple[list[str], ...] = (
    ["-ftrivial-auto-var-init=pattern", "-fno-tree-sra"],
    ["-ftrivial-auto-var-init=pattern"],
    [],
)
# Once the user's code exports one name, Windows exports no other unless it is marked too.
_PREAMBLE = """\
#if defined(_WIN32) || defined(__CYGWIN__)
#define MFREF_EXPORT __declspec(dllexport)
#else
#define MFREF_EXPORT __attribute__((visibility("default")))
#endif
static void mfref_set(volatile void *start, unsigned long size, int fill) {
while (size--) ((volatile unsigned char *)start)[size] = (unsigned char)fill;
}
/* For a compiler that cannot mark unset variables: fill the stack where the function's own will lie. */
static void mfref_set_stack(int fill) { unsigned char below[2048]; mfref_set(below, sizeof below, fill); }"""


class Parameter(NamedTuple):
    type: str
    role: str
    """value, in, out or fill"""
    length: int


class CFunction(Code):
    """The function NAME of FILE:NAME. A source file is compiled with $CC, $CFLAGS and $LDFLAGS.

    A library does not know its own prototype. Unless one is given, it takes doubles, and returns one result or writes
    several through a pointer each.
    """

    def __init__(self, target: PathLike, name: str | None = None, *, prototype: str | None = None) -> None:
        self.path, self.function = split_target(target, name)
        self.name, self.prototype = f"{shown_path(self.path)}:{self.function}", prototype
        self.source = source_of(self.path) if self.path.suffix.lower() in (".c", ".h") else None
        if not self.path.is_file():
            raise FileError(f"Cannot read {self.path}: there is no such file.")

    def stated_signature(self) -> str | None:
        return None if self.source is None else stated_in_c(self.source, self.function)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        inputs, outputs = len(signature.inputs), len(signature.outputs)
        plain = ["double"] * inputs + ["double *"] * (outputs if outputs > 1 else 0)
        usual = f"{'void' if outputs > 1 else 'double'} {self.function}({', '.join(plain)})"
        returns, parameters = self._parsed(self.prototype or self.source or usual, signature)
        job: dict[str, Any] = {"path": str(self.path.resolve()), "name": self.function}
        if self.source is not None:
            job = {
                "path": str(
                    self._compiled(_adapter(self.function, self.source, returns, parameters, signature), folder)
                ),
                "name": _ENTRY,
            }
            returns, parameters = (
                None,
                [Parameter("double", "in", inputs), Parameter("double", "out", outputs), Parameter("int", "fill", 1)],
            )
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
        compiler, flags, libraries = (
            split_words(os.environ.get(name, ""), name) for name in ("CC", "CFLAGS", "LDFLAGS")
        )
        # CC may also be a path with spaces and no quotes.
        if path := shutil.which(os.environ.get("CC", "")):
            compiler = [path]
        compiler = compiler or [name for name in ("cc", "gcc", "clang") if shutil.which(name)][:1]
        if not compiler:
            raise UsageError("No C compiler was found. Install one, set CC, or give a shared library.")
        (folder / "adapter.c").write_text(adapter, "utf-8")
        library = folder / "candidate.so"
        # Including the file, rather than linking to it, reaches a static function and the file's own types.
        sources = ["-include", str(self.path.resolve()), str(folder / "adapter.c")]
        command = [*compiler, "-shared", "-fPIC", *flags, *sources, "-o", str(library), *libraries, "-lm"]
        if not any(_succeeds([*command, *marking], folder) for marking in _MARKING_FLAGS):
            raise FileError(f"Cannot compile {self.path}:\n{(folder / 'stderr').read_text(errors='replace')[:2000]}")
        return library


def _succeeds(command: list[str], folder: Path) -> bool:
    child = Child(command, folder, subprocess.DEVNULL)
    try:
        child.wait(lambda: child.process.returncode == 0, _COMPILE_SECONDS)
    except Breakdown:
        return False
    finally:
        child.end()
    return True


def _adapter(function: str, source: str, returns: str | None, parameters: list[Parameter], signature: Signature) -> str:
    """C that calls the function with one array in and one out. A struct's members go by the results' names."""
    names, lines, arguments, results = list(signature.outputs), [], [], []
    waiting = (f"mfref_in[{index}]" for index in range(len(signature.inputs)))

    def is_struct(kind: str, length: int) -> bool:
        """A type from a header is not seen here; it is a struct if it has to hold several results."""
        if re.search(r"\bstruct\b", kind) or re.search(rf"(?:\}}|\bstruct\s+\w+)\s*\b{kind}\s*;", source):
            return True
        return length > 1 and not (_NUMBER_TYPE.search(kind) or _INTEGER_TYPE.search(kind))

    if returns:
        results = [f"mfref_result.{name}" for name in names] if is_struct(returns, len(names)) else ["mfref_result"]
    for index, (kind, role, length) in enumerate(parameters):
        local = f"mfref_{index}"
        arguments.append(next(waiting) if role == "value" else local)
        if role == "in":
            lines.append(f"{kind} {local}[] = {{{', '.join(next(waiting) for _ in range(length))}}};")
        elif role == "out":
            # Room to spare, in case the function writes more results than the signature names.
            spare = 0 if is_struct(kind, length) else 256
            lines.append(
                f"{kind} {local}[{length + spare}]; mfref_set({local}, {length} * sizeof *{local}, mfref_fill);"
            )
            results += [f"{local}[{k}]" for k in range(length)] if spare else [f"{local}->{name}" for name in names]
    lines.append("mfref_set_stack(mfref_fill);")
    lines.append(f"{f'{returns} mfref_result = ' if returns else ''}{function}({', '.join(arguments)});")
    lines += [f"mfref_out[{index}] = {result};" for index, result in enumerate(results)]
    entry = f"MFREF_EXPORT void {_ENTRY}(const double *mfref_in, double *mfref_out, int mfref_fill)"
    return "\n".join([_PREAMBLE, f"{entry};", entry, "{", *lines, "}\n"])
