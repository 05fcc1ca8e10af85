"""Runs exported code in its own language. Each runner gives the outputs by point, and the Jacobian by point."""

import ctypes
import os
import runpy
import shutil
import subprocess

import numpy as np
import pytest

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wshadow", "-Wconversion"]
SUFFIXES = {"c": ".c", "matlab": ".m", "python": ".py", "numpy": ".py"}
_PROGRAMS = {"c": "gcc", "matlab": "octave"}


def require(target):
    program = _PROGRAMS.get(target)
    if program and not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")


def run(target, code, folder, columns, outputs, by=0):
    """`columns` are the arguments; `outputs` and `by` count the Jacobian's rows and columns."""
    require(target)
    path = folder / f"tyre{SUFFIXES[target]}"
    path.write_text(code)
    return _RUNNERS[target](path, np.array(list(columns)).T, outputs, by)


def _succeed(command, folder):
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0, result.stderr
    assert "warning" not in result.stderr


def _c(path, points, outputs, by):
    _succeed(["gcc", *STRICT, "-shared", "-fPIC", path.name, "-o", "tyre.so", "-lm"], path.parent)
    library = ctypes.CDLL(str(path.with_suffix(".so")))
    values, again = np.empty((2, len(points), outputs, 1))
    slopes = np.empty((len(points), outputs, by))
    for point, value, value_again, slope in zip(points, values, again, slopes, strict=True):
        library.tyre(*map(ctypes.c_double, point), *(cell.ctypes for cell in value))
        if by:
            library.tyre_jacobian(*map(ctypes.c_double, point), *(cell.ctypes for cell in value_again), slope.ctypes)
            np.testing.assert_array_equal(value_again, value)
    return values[..., 0], slopes


def _matlab(path, points, outputs, by):
    points.tofile(path.with_name("in.bin"))
    script = f"""
        warning('error', 'Octave:language-extension', 'local'); nargin('tyre');
        warning('off', 'Octave:language-extension');
        x = reshape(fread(fopen('in.bin'), 'double'), {points.shape[1]}, [])';
        every = num2cell(x, 1); last = num2cell(x(end, :));
        [y{{1:{outputs + bool(by)}}}] = tyre(every{{:}});
        [alone{{1:{outputs}}}] = tyre(last{{:}});
        assert(all(cellfun(@isreal, y)));
        assert([alone{{:}}], [y{{1:{outputs}}}](end, :), -1e-12);
        file = fopen('out.bin', 'w'); cellfun(@(part) fwrite(file, part, 'double'), y); fclose(file);
    """
    _succeed(["octave", "--no-gui", "--no-window-system", "--norc", "--quiet", "--eval", script], path.parent)
    values, slopes = np.split(np.fromfile(path.with_name("out.bin")), [outputs * len(points)])
    return values.reshape(outputs, -1).T, slopes.reshape(len(points), by, outputs).transpose(0, 2, 1)


def _python(path, points, outputs, by):
    functions = runpy.run_path(str(path))
    values = [functions["tyre"](*point) for point in points.tolist()]
    slopes = [functions["tyre_jacobian"](*point)[-1] for point in points.tolist() if by]
    return np.reshape(values, (len(points), outputs)), np.reshape(slopes, (len(points), outputs, by))


def _numpy(path, points, outputs, by):
    functions = runpy.run_path(str(path))
    slopes = functions["tyre_jacobian"](*points.T)[-1] if by else np.empty((len(points), outputs, 0))
    return np.reshape(functions["tyre"](*points.T), (outputs, len(points))).T, slopes


_RUNNERS = {"c": _c, "matlab": _matlab, "python": _python, "numpy": _numpy}
