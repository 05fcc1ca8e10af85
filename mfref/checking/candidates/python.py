"""Python candidates: a callable in this process, or a function in a file, run in a process of its own."""

import ctypes
import json
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mfref.arrays import Array
from mfref.checking.candidates.calling import Caller, Described, Unusable, WrongShape
from mfref.checking.candidates.processes import Server
from mfref.checking.candidates.runner import Breakdown, Call, Code, Reply, shown_path, source_of, split_target
from mfref.checking.candidates.stated import stated_by_callable, stated_in_python
from mfref.checking.signature import Constants, Signature, parse_signature
from mfref.errors import UsageError
from mfref.formats.files import PathLike
from mfref.tyre import SiTyre, Tyre


class _Stop(BaseException):
    """Raised inside a candidate that has run out of time."""


class InProcess(Code):
    def __init__(self, function: Callable[..., Any], name: str | None = None) -> None:
        self.function = function
        self.name = name or str(getattr(function, "__name__", type(function).__name__))

    def stated_signature(self) -> str | None:
        return stated_by_callable(self.function, self.name)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        caller = Caller(self.function, _described(signature))

        def call(batch: Array, timeout: float, other_units: bool, constants: Constants) -> Reply:
            outcome: list[Any] = []

            def work() -> None:
                try:
                    outcome.append(caller(batch, other_units, constants))
                except BaseException as error:
                    outcome.append(error)

            # A thread is the one way to wait with a limit that works on every system.
            thread = threading.Thread(target=work, daemon=True)
            try:
                # Here, since a thread that is abandoned would never put the filters back.
                with warnings.catch_warnings(action="ignore"):
                    thread.start()
                    thread.join(timeout)
            finally:
                if late := not outcome:
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(_Stop)
                    )
            if late:
                raise Breakdown("timeout", f"does not answer within {timeout:g} s.")
            if isinstance(outcome[0], WrongShape):
                raise Breakdown("shape", str(outcome[0]))
            if isinstance(outcome[0], Unusable):
                raise UsageError(str(outcome[0]))
            if isinstance(outcome[0], BaseException):
                raise outcome[0]
            values, errors = outcome[0]
            return Reply(values, errors, caller.quantities, caller.arithmetic)

        return call


def another_tyre(candidate: SiTyre, reference: SiTyre | None, signature: str | None) -> InProcess:
    """A tyre as a candidate: by default with the inputs and the forces and moments that both have."""
    reference = reference or candidate
    inputs = [name for name in reference.inputs if name in candidate.inputs and name in (*candidate.defaults, "Fz")]
    outputs = [name for name in reference.default_outputs() if name in candidate.outputs]
    sides = (", ".join(f"{name} [{reference.symbol(name).si}]" for name in side) for side in (inputs, outputs))
    parsed = parse_signature(signature or " -> ".join(sides), reference)

    def evaluate(*values: object) -> Any:
        return Tyre(candidate).evaluate(*parsed.outputs, **dict(zip(parsed.inputs, values, strict=True)))

    evaluate.__doc__ = f"mfref signature: {parsed}"
    return InProcess(evaluate, candidate.name)


class PythonFile(Code):
    """The function NAME of FILE.py:NAME. NAME may be a method, as in `tyre.lateral`."""

    def __init__(self, target: PathLike, name: str | None = None) -> None:
        self.path, self.function = split_target(target, name, dotted=True)
        self.name = f"{shown_path(self.path)}:{self.function}"
        self.source = source_of(self.path)

    def stated_signature(self) -> str | None:
        return stated_in_python(self.source, self.function)

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        return in_worker(
            {"path": str(self.path.resolve()), "name": self.function}, self.name, signature, folder, cleanup
        )


def _described(signature: Signature) -> Described:
    variables = {name: signature.variable(name) for name in (*signature.arguments, *signature.outputs)}
    return Described(dict(signature.inputs), dict(signature.outputs), list(signature.arguments), variables)


def in_worker(job: Mapping[str, Any], shown: str, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
    whole = {**job, "shown": shown, "signature": _described(signature)}
    (folder / "job").write_text(json.dumps(whole), "utf-8")
    server = Server([sys.executable, str(Path(__file__).with_name("worker.py"))], folder, len(signature.outputs))
    cleanup.callback(server.end)
    return server
