"""The process in which a Python file, a library or an FMU runs, so that a crash or a hang cannot take mfref with it.

It is run by its path and imports only numpy, to start quickly. `processes.Server` describes the exchange.
"""

import ctypes
import importlib.util
import inspect
import json
import os
import sys
import warnings
from collections.abc import Callable, Mapping
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

# Bytes of 0xFF are NaN in a float, and -1 in an integer. Zeros show what NaN hides, as in fmax(*Fy, 0).
_FILLS = (0xFF, 0x00)
# GCC's -ftrivial-auto-var-init=pattern fills a variable that was never set with 0xFE; clang's gives NaN.
_NEVER_SET = [np.frombuffer(b"\xfe" * 8, kind)[0].item() for kind in (np.float64, np.float32, np.int32, np.int64)]
_SPARE = 256
_TYPES: dict[str, Any] = {
    "double": ctypes.c_double,
    "float": ctypes.c_float,
    "int": ctypes.c_int,
    "char": ctypes.c_char_p,
}


def load_module(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a .py file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def python_function(job: dict[str, Any]) -> Callable[..., Any]:
    path = Path(job["path"])
    sys.path[0] = str(path.parent)  # as if it were run as a script
    module = load_module("mfref_candidate", path)
    function, (owner, _, method) = attrgetter(job["name"])(module), job["name"].rpartition(".")
    kind = attrgetter(owner)(module) if owner else None
    if inspect.isclass(kind) and inspect.isfunction(inspect.getattr_static(kind, method)):
        return _on_an_object(kind, method, job["signature"])
    if not callable(function):
        raise TypeError(f"{job['name']} is not a function")
    return function


def _on_an_object(kind: type, method: str, signature: list[Any]) -> Callable[..., Any]:
    """The arguments before the first input go to the constructor, which runs again only when they change."""
    inputs, _, arguments, _ = signature
    count = min(map(arguments.index, inputs))
    made: list[Any] = [None, None]

    def function(*values: object) -> Any:
        if made[0] != values[:count]:
            made[:] = values[:count], kind(*values[:count])
        return getattr(made[1], method)(*values[count:])

    return function


class Compiled:
    """`parameters` holds a C type, a role and a length for each, as `c_source.Parameter` says.

    The role `fill` is an adapter's, and takes the byte with which it fills the memory that it hands to the function.
    An adapter returns the text of a C++ exception, and gets the parameter set through its function `set_up`.
    """

    def __init__(self, job: dict[str, Any]) -> None:
        library = ctypes.CDLL(job["path"])
        self.function, self.set_up = library[job["name"]], library[job["set_up"]] if "set_up" in job else None
        self.function.restype = _TYPES.get(job["returns"])
        self.parameters = [(_TYPES[kind], role, length) for kind, role, length, _ in job["parameters"]]
        self.outputs = list(job["signature"][1])
        self.constants: Mapping[str, Any] = {}
        self.thrown: dict[tuple[float, ...], str] = {}

    def __call__(self, batch: np.ndarray, _: bool, constants: Mapping[str, Any]) -> tuple[np.ndarray, dict[int, str]]:
        """Each point is run on memory that is filled in two ways. A result that follows the filling is no result."""
        if constants is not self.constants and self.set_up:
            values = constants.get("coefficients")
            values = values if isinstance(values, dict) else {}
            keys = (ctypes.c_char_p * len(values))(*map(str.encode, values))
            numbers = (ctypes.c_double * len(values))(
                *(x if isinstance(x, int | float) else 0 for x in values.values())
            )
            # The adapter keeps pointers into these.
            self.held = os.fsencode(str(constants.get("tir", ""))), len(values), keys, numbers
            self.set_up(*self.held)
        self.constants, self.thrown = constants, {}
        points = batch.T.tolist()
        first, second = (np.array([self._once(point, fill) for point in points]) for fill in _FILLS)
        unwritten = np.isin(first, _NEVER_SET)
        if (differs := ~_same(first, second)).any():
            # Code that keeps a state differs from call to call as well, and that is for the laws to find.
            unwritten |= differs & _same(first, np.array([self._once(point, _FILLS[0]) for point in points]))
        errors = {
            int(index): f"no error, but leaves {', '.join(np.array(self.outputs)[unwritten[index]])} unwritten"
            for index in np.flatnonzero(unwritten.any(axis=1))
        }
        errors |= {index: self.thrown[key] for index, key in enumerate(map(tuple, points)) if key in self.thrown}
        return np.where(unwritten, np.nan, first).T, errors

    def _once(self, point: list[float], fill: int) -> list[float]:
        waiting, arguments, buffers = iter(point), [], []
        for kind, role, length in self.parameters:
            if role == "out":
                arguments.append((kind * (length + _SPARE))())
                ctypes.memset(arguments[-1], fill, ctypes.sizeof(arguments[-1]))
                buffers.append((arguments[-1], length))
            elif role == "in":
                arguments.append((kind * length)(*(next(waiting) for _ in range(length))))
            elif role.startswith("="):
                value = self.constants[role[1:]]
                is_list = isinstance(value, list)
                arguments.append(
                    (kind * len(value))(*value)
                    if is_list
                    else kind(os.fsencode(value) if isinstance(value, str) else value)
                )
            else:
                arguments.append(kind(fill if role == "fill" else next(waiting)))
        returned = self.function(*arguments)
        written = [value for buffer, length in buffers for value in buffer[:length]]
        if self.set_up and returned is not None:
            self.thrown[tuple(point)] = " ".join(f"an exception: {returned.decode(errors='replace')}".split())[:300]
            return [np.nan] * len(written)
        return [returned, *written] if self.function.restype and not self.set_up else written


def _same(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first == second) | (np.isnan(first) & np.isnan(second))


def serve(folder: Path) -> None:
    job = json.loads((folder / "job").read_text("utf-8"))
    requests = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    calling = load_module("mfref_calling", Path(__file__).with_name("calling.py"))
    try:
        if "fmu" in job:
            caller = load_module("mfref_stepping", Path(__file__).with_name("fmu_stepping.py")).Stepper(job)
        elif "parameters" in job:
            caller = Compiled(job)
        else:
            caller = calling.Caller(python_function(job), calling.Described(*job["signature"]))
    except (Exception, SystemExit) as error:
        (folder / "unusable").write_text(f"Cannot load {job['shown']}: {type(error).__name__}: {error}", "utf-8")
        return
    finally:
        (folder / "ready").touch()
    warnings.simplefilter("ignore")
    for line in requests:
        is_new, other_units = divmod(int(line), 2)
        if is_new:
            constants = json.loads((folder / "constants").read_text("utf-8"))
        try:
            batch = np.fromfile(folder / "request").reshape(-1, len(job["signature"][0])).T
            values, errors = caller(batch, bool(other_units), constants)
            values.T.tofile(folder / "values")
            (folder / "errors").write_text(
                "".join(f"{index} {text}\n" for index, text in errors.items()), "utf-8", "replace"
            )
            (folder / "arithmetic").write_text(" ".join(map(str, getattr(caller, "arithmetic", ()))), "utf-8")
            if getattr(caller, "quantities", False):
                (folder / "quantities").touch()
        except calling.WrongShape as error:
            (folder / "shape").write_text(str(error), "utf-8", "replace")
        except calling.Unusable as error:
            (folder / "unusable").write_text(str(error), "utf-8", "replace")
        (folder / "done").touch()


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    serve(Path(os.environ["MFREF_FOLDER"]))
