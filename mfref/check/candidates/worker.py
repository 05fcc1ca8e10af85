"""The process in which a Python file or a compiled library runs, so that a crash or a hang cannot take mfref with it.

It is run by its path and imports only numpy, to start quickly. `processes.Server` describes the exchange.
"""

import ctypes
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np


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
    function = getattr(load_module("mfref_candidate", path), job["name"])
    if not callable(function):
        raise TypeError(f"{job['name']} is not a function")
    return function


def c_function(job: dict[str, Any]) -> Callable[..., Any]:
    """`parameters` holds a C type, a role (value, in or out) and a length for each."""
    types: dict[str, Any] = {"double": ctypes.c_double, "float": ctypes.c_float}
    function = ctypes.CDLL(job["path"])[job["name"]]
    function.restype = types.get(job["returns"])

    def call(*values: float) -> tuple[float, ...]:
        waiting, arguments, results = iter(values), [], []
        for kind, role, length in job["parameters"]:
            numbers = [float("nan") if role == "out" else float(next(waiting)) for _ in range(length)]
            arguments.append(types[kind](*numbers) if role == "value" else (types[kind] * length)(*numbers))
            results += [arguments[-1]] if role == "out" else []
        returned = function(*arguments)
        return (*([returned] if function.restype else []), *(value for result in results for value in result))

    return call


def serve(folder: Path) -> None:
    job = json.loads((folder / "job").read_text("utf-8"))
    requests = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    calling = load_module("mfref_calling", Path(__file__).with_name("calling.py"))
    try:
        function = c_function(job) if "parameters" in job else python_function(job)
    except (Exception, SystemExit) as error:
        (folder / "unusable").write_text(f"Cannot load {job['shown']}: {type(error).__name__}: {error}", "utf-8")
        return
    finally:
        (folder / "ready").touch()
    caller = calling.Caller(function, job["inputs"], job["outputs"])
    if "parameters" in job:
        caller.vectorised = False
    for line in requests:
        try:
            values, errors = caller(np.fromfile(folder / "request").reshape(-1, len(job["inputs"])).T, bool(int(line)))
            values.T.tofile(folder / "values")
            (folder / "errors").write_text(
                "".join(f"{index} {text}\n" for index, text in errors.items()), "utf-8", "replace"
            )
            if caller.quantities:
                (folder / "quantities").touch()
        except calling.WrongShape as error:
            (folder / "shape").write_text(str(error), "utf-8", "replace")
        except calling.Unusable as error:
            (folder / "unusable").write_text(str(error), "utf-8", "replace")
        (folder / "done").touch()


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    serve(Path(os.environ["MFREF_FOLDER"]))
