"""A C or C++ function, in a source file or a shared library."""

import re
from contextlib import ExitStack
from pathlib import Path

from mfref.checking.candidates import c_source
from mfref.checking.candidates.c_source import Parameter
from mfref.checking.candidates.processes import compiler_errors, compiles
from mfref.checking.candidates.python import in_worker
from mfref.checking.candidates.runner import Call, Code, shown_path, source_of, split_target
from mfref.checking.candidates.stated import stated_in_c
from mfref.checking.signature import TIR, Signature
from mfref.errors import FileError, UsageError
from mfref.formats.files import PathLike
from mfref.formats.libraries import CPP_SUFFIXES, find_compiler

_LOCAL_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"', re.MULTILINE)
# These make a variable that the code never set hold a value that can be recognised. The first that compiles is used:
# GCC's optimiser loses the value when it splits a struct, clang lacks that option, and older compilers lack both.
_MARKING_FLAGS: tuple[list[str], ...] = (
    ["-ftrivial-auto-var-init=pattern", "-fno-tree-sra"],
    ["-ftrivial-auto-var-init=pattern"],
    [],
)


class CFunction(Code):
    """The function NAME of FILE:NAME. A source file is compiled with $CC, $CFLAGS and $LDFLAGS.

    C++ is compiled with $CXX and $CXXFLAGS, and NAME may be a method, as in `Tyre::lateral`.

    A library does not know its own prototype. Unless one is given, it takes doubles, and returns one result or writes
    several through a pointer each.
    """

    def __init__(self, target: PathLike, name: str | None = None, *, prototype: str | None = None) -> None:
        self.path, function = split_target(target, name, dotted=True)
        self.function = function.replace(".", "::")
        self.name, self.prototype = f"{shown_path(self.path)}:{self.function}", prototype
        self.source = source_of(self.path) if self.path.suffix.lower() in (".c", ".h", *CPP_SUFFIXES) else None
        if not self.path.is_file():
            raise FileError(f"Cannot read {self.path}: there is no such file.")

    def stated_signature(self) -> str | None:
        return None if self.source is None else stated_in_c(self.source, self.function.split("::")[-1])

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        source = None if self.source is None else _with_headers(self.path, set())
        code = self.prototype or source or self._usual_prototype(signature)
        if not (found := c_source.declarations(code, self.function)):
            raise UsageError(f"Cannot find a function {self.function} in {self.prototype or self.path}.")
        if len(names := sorted({each.name for each in found})) > 1:
            found = [each for each in found if each.name == self.function]
            if not found:
                raise UsageError(f"{self.function} may be {' or '.join(names)}. Give its whole name.")
        binding = c_source.bound(found, signature)
        if source is None:
            c_source.require_plain(binding)
            job = {"path": str(self.path.resolve()), "name": self.function, "returns": binding.returns}
            return in_worker(job | {"parameters": binding.parameters}, self.name, signature, folder, cleanup)
        suffix = self.path.suffix.lower()
        cpp = suffix in CPP_SUFFIXES or (suffix == ".h" and c_source.is_cpp(source))
        library = self._compiled(c_source.adapter(binding, source, signature, cpp=cpp), folder, cpp=cpp)
        arrays = Parameter("double", "in", len(signature.inputs)), Parameter("double", "out", len(signature.outputs))
        job = {"path": str(library), "name": c_source.ENTRY, "set_up": c_source.SET_UP, "returns": "char"}
        return in_worker(
            job | {"parameters": [*arrays, Parameter("int", "fill")]}, self.name, signature, folder, cleanup
        )

    def _usual_prototype(self, signature: Signature) -> str:
        kinds: dict[type, str] = {str: "const char *", list: "const double *"}
        values = {TIR: "", **signature.constants}
        arguments = [kinds.get(type(values.get(name)), "double") for name in signature.arguments]
        pointers = ["double *"] * len(signature.outputs) * (len(signature.outputs) > 1)
        return f"{'void' if pointers else 'double'} {self.function}({', '.join(arguments + pointers)})"

    def _compiled(self, adapter: str, folder: Path, *, cpp: bool) -> Path:
        if not (compiler := find_compiler(cpp=cpp)):
            language, variable = ("C++", "CXX") if cpp else ("C", "CC")
            raise UsageError(
                f"No {language} compiler was found. Install one, set {variable}, or give a shared library."
            )
        (main := folder / f"adapter.c{'pp' * cpp}").write_text(adapter, "utf-8")
        library = folder / "candidate.so"
        # Including the file, rather than linking to it, reaches a static function and the file's own types.
        command = compiler.command(["-include", str(self.path.resolve()), str(main)], library)
        if not any(compiles([*command, *marking], folder) for marking in _MARKING_FLAGS):
            raise FileError(f"Cannot compile {self.path}:\n{compiler_errors(folder)}")
        return library


def _with_headers(path: Path, seen: set[Path]) -> str:
    """The source with the headers that lie beside it written out, for their types and declarations."""
    if not path.is_file() or path.resolve() in seen:
        return ""
    seen.add(path.resolve())
    return _LOCAL_INCLUDE.sub(lambda found: _with_headers(path.parent / found[1], seen), source_of(path))
