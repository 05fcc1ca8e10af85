"""Any program that reads CSV points on standard input and writes CSV results."""

import json
import math
import re
import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from mfref.arrays import Array
from mfref.checking.candidates.processes import Child
from mfref.checking.candidates.runner import Breakdown, Call, Code, Reply
from mfref.checking.signature import COEFFICIENTS, TIR, Constant, Constants, Signature
from mfref.errors import MfrefError, UsageError
from mfref.formats.libraries import split_words
from mfref.formats.tables import read_table, write_table
from mfref.units.text import si_factor, si_unit

_NUMBERS_ONLY = re.compile(rb"\s*[-+]?(?:[\d.]|nan|inf)", re.IGNORECASE)


class Program(Code):
    """A command line, split into words as a shell would, but never given to one.

    It reads a header and a row for each point. It writes a row for each point: under a header that names the results,
    or with no header and the results in the order of the signature.

    In the command, {tir} stands for the path of a .tir file, {coefficients} for that of a JSON file of SI values, and
    {name} for the signature's constant of that name.
    """

    def __init__(self, command: str | Sequence[str]) -> None:
        self.words = split_words(command, "the command") if isinstance(command, str) else list(map(str, command))
        if not self.words:
            raise UsageError("The command is empty.")
        self.name = shlex.join(self.words)

    def completed(self, signature: Signature) -> Signature:
        asked = [name for name in (TIR, COEFFICIENTS, *signature.constants) if f"{{{name}}}" in " ".join(self.words)]
        for name in set(signature.arguments) - {*signature.inputs, *asked}:
            raise UsageError(f"The signature has {name}, so the command needs {{{name}}} where it is to go.")
        return replace(signature, arguments=(*(x for x in asked if x not in signature.arguments), *signature.arguments))

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        def call(batch: Array, timeout: float, other_units: bool, constants: Constants) -> Reply:
            texts = {name: _as_word(value, folder / f"{name}.json") for name, value in constants.items()}
            words = [re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), word) for word in self.words]
            with (folder / "request").open("wb") as request:
                write_table(request, dict(zip(signature.inputs, batch, strict=True)), signature.inputs)
            with (folder / "request").open("rb") as request:
                child = Child(words, folder, request)
            try:
                child.wait(lambda: child.process.returncode == 0, timeout)
            finally:
                child.end()
            values = _results(child.stdout.read_bytes(), signature)
            if values.shape[1] != batch.shape[1]:
                raise Breakdown("shape", f"writes {values.shape[1]} rows of results for {batch.shape[1]} points.")
            return Reply(values)

        return call


def _as_word(value: Constant, path: Path) -> str:
    """A mapping goes in a file. JSON has no infinity, which is the neutral value of a limit."""
    if isinstance(value, dict):
        path.write_text(json.dumps({key: x for key, x in value.items() if x not in (-math.inf, math.inf)}), "utf-8")
        return str(path)
    return value if isinstance(value, str) else json.dumps(value)


def _results(printed: bytes, signature: Signature) -> Array:
    if not printed.strip():
        raise Breakdown("shape", "writes no results.")
    units = dict(signature.outputs)
    if _NUMBERS_ONLY.match(printed):
        first = printed.strip().splitlines()[0].strip()
        echoes = len(re.split(rb"[,;\s]+", first)) == len(units) + len(signature.inputs)
        delimiter = re.search(rb"[,;\t ]|$", first)[0] or b","  # type: ignore[index]
        printed = (
            delimiter.join(name.encode() for name in (*signature.inputs, *units)[0 if echoes else -len(units) :])
            + b"\n"
            + printed
        )
    terms = {name: si_unit(unit) for name, unit in units.items()}
    has_units = re.match(rb"\s*[^\n]*[\[(]", printed)
    try:
        table = read_table(
            printed, units={} if has_units else {**signature.inputs, **units}, terms=terms, allow_not_finite=True
        )
    except MfrefError as error:
        raise Breakdown("shape", f"writes what is not a table of results: {error}") from None
    if absent := [name for name in units if name not in table.columns]:
        raise Breakdown("shape", f"writes no column {absent[0]}.")
    return np.array([table.columns[name] / si_factor(unit, terms[name]) for name, unit in units.items()])
