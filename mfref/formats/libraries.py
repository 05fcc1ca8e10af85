"""The command that builds a shared library, as $CC and its kin give it."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mfref.errors import UsageError
from mfref.words import quoted

COMPILE_SECONDS = 120
CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".hpp", ".hh", ".hxx")
_ON_WINDOWS = sys.platform == "win32"


def split_words(text: str, what: str) -> list[str]:
    """A command line as words, by the rules of this system."""
    # On Windows a backslash escapes only before a double quote, and a single quote is a letter like any other.
    lexer = shlex.shlex(re.sub(r'\\+(?![\\"])', r"\g<0>\g<0>", text) if _ON_WINDOWS else text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.quotes = True, "", '"' if _ON_WINDOWS else "'\""
    try:
        return list(lexer)
    except ValueError as error:
        raise UsageError(f"Cannot split {what} {quoted(text)}: {error}.") from None


class Compiler(NamedTuple):
    program: list[str]
    flags: list[str]
    libraries: list[str]

    def command(self, sources: Iterable[str], library: Path, usual_flags: Iterable[str] = ()) -> list[str]:
        flags = ["-shared", "-fPIC", *usual_flags, *self.flags]
        return [*self.program, *flags, *sources, "-o", str(library), *self.libraries, "-lm"]


def find_compiler(*, cpp: bool = False) -> Compiler | None:
    variable, usual = ("CXX", ("c++", "g++", "clang++")) if cpp else ("CC", ("cc", "gcc", "clang"))
    options = "CXXFLAGS" if cpp and "CXXFLAGS" in os.environ else "CFLAGS"
    program, flags, libraries = (split_words(os.environ.get(name, ""), name) for name in (variable, options, "LDFLAGS"))
    # It may also be a path with spaces and no quotes.
    if path := shutil.which(os.environ.get(variable, "")):
        program = [path]
    program = program or [name for name in usual if shutil.which(name)][:1]
    return Compiler(program, flags, libraries) if program else None
