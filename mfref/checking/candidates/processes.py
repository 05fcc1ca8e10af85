"""Child processes with a time limit and an output limit, which leave nothing running."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, cast

import numpy as np

from mfref.arrays import Array
from mfref.checking.candidates.runner import Breakdown, Reply
from mfref.checking.signature import Constants
from mfref.errors import UsageError
from mfref.formats.libraries import COMPILE_SECONDS

MOST_OUTPUT = 50_000_000
_ON_WINDOWS = sys.platform == "win32"
_ENDING_SECONDS = 5


class Child:
    """Its output goes to files, so that it can never block on a full pipe."""

    def __init__(
        self, command: Sequence[str], folder: Path, stdin: IO[bytes] | int, environment: Mapping[str, str] = {}
    ) -> None:
        self.stdout, self.stderr = folder / "stdout", folder / "stderr"
        with self.stdout.open("wb") as stdout, self.stderr.open("wb") as stderr:
            try:
                self.process = subprocess.Popen(
                    command,
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    env={**os.environ, **environment},
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise UsageError(f"Cannot start {command[0]}: {getattr(error, 'strerror', error)}.") from None
        self._guard = None if _ON_WINDOWS else _guard_of(self.process.pid)

    def wait(self, finished: Callable[[], bool], timeout: float) -> None:
        began = time.monotonic()
        while True:
            ended = self.process.poll() is not None
            if self.stdout.stat().st_size + self.stderr.stat().st_size > MOST_OUTPUT:
                raise Breakdown("shape", f"prints more than {MOST_OUTPUT // 10**6} MB.")
            if finished():
                return
            if ended:
                raise Breakdown("crash", self._ending())
            if (elapsed := time.monotonic() - began) > timeout:
                raise Breakdown("timeout", f"does not answer within {timeout:g} s.")
            time.sleep(min(elapsed / 10 + 5e-5, 0.01))

    def _ending(self) -> str:
        status = self.process.returncode
        how = f"is killed by {signal.strsignal(-status)}" if status < 0 else f"exits with status {status}"
        said = self.stderr.read_bytes()[-300:].decode(errors="replace").strip()
        return f"{how}. It said: {said}" if said else f"{how}."

    def end(self) -> None:
        """Kill it and whatever it started."""
        if _ON_WINDOWS:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                command = ["taskkill", "/F", "/T", "/PID", str(self.process.pid)]
                quiet = subprocess.DEVNULL
                subprocess.run(command, stdout=quiet, stderr=quiet, timeout=_ENDING_SECONDS, check=False)
        else:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        for process in filter(None, (self._guard, self.process)):
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                process.kill()
                process.wait(_ENDING_SECONDS)
            if process.stdin:
                with contextlib.suppress(OSError):
                    process.stdin.close()


def _guard_of(group: int) -> subprocess.Popen[bytes]:
    """A shell that kills the group when its input closes, which it does however this process ends."""
    return subprocess.Popen(
        f"read line; kill -s KILL -- -{group}",
        shell=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def compiles(command: Sequence[str], folder: Path) -> bool:
    """If not, `compiler_errors` says why."""
    child = Child(command, folder, subprocess.DEVNULL)
    try:
        child.wait(lambda: child.process.returncode == 0, COMPILE_SECONDS)
    except Breakdown:
        return False
    finally:
        child.end()
    return True


def compiler_errors(folder: Path) -> str:
    return (folder / "stderr").read_text(errors="replace")[:2000]


class Server:
    """A child that is started once and answers batch after batch, and is started again only if it breaks down.

    For each line on its standard input it reads `request` (doubles, a point after another), writes `values` likewise
    and `errors` (lines of "index text"), and then makes `done`. If it cannot, it writes why to `shape` or `unusable`.
    The line is one digit: 1 asks for other units, and 2 more says that the file `constants` is new.
    """

    def __init__(self, command: Sequence[str], folder: Path, outputs: int, environment: Mapping[str, str] = {}) -> None:
        self.command, self.folder, self.outputs = command, folder, outputs
        self.environment = {**environment, "MFREF_FOLDER": str(folder)}
        self.child: Child | None = None
        self.longest = 10.0
        self._sent: Constants | None = None

    def send(self, constants: Constants) -> None:
        (self.folder / "constants").write_text(json.dumps(constants), "utf-8")

    def start(self, timeout: float) -> Child:
        """Starting gets its own time, so that a short trial is not taken for a hang."""
        if self.child is None:
            (self.folder / "ready").unlink(missing_ok=True)
            self.child = Child(self.command, self.folder, subprocess.PIPE, self.environment)
            self.child.wait((self.folder / "ready").exists, timeout)
        return self.child

    def __call__(self, batch: Array, timeout: float, other_units: bool, constants: Constants) -> Reply:
        if is_new := constants is not self._sent or self.child is None:
            self.send(constants)
            self._sent = constants
        for name in ("done", "shape", "errors"):
            (self.folder / name).unlink(missing_ok=True)
        batch.T.tofile(self.folder / "request")
        self.longest = max(timeout, self.longest)
        try:
            child = self.start(self.longest)
            self._refuse_unusable()
            stdin = cast(IO[bytes], child.process.stdin)
            with contextlib.suppress(OSError):  # if it has died, waiting says how
                stdin.write(b"%d\n" % (other_units + 2 * is_new))
                stdin.flush()
            child.wait((self.folder / "done").exists, timeout)
        except Breakdown:
            self.end()
            raise
        self._refuse_unusable()
        if (shape := self._text("shape")) is not None:
            raise Breakdown("shape", shape)
        lines = (line.partition(" ") for line in (self._text("errors") or "").splitlines())
        errors = {int(index): text for index, _, text in lines if index.isdecimal()}
        values = np.fromfile(self.folder / "values").reshape(-1, self.outputs).T
        arithmetic = [int(index) for index in (self._text("arithmetic") or "").split()]
        return Reply(values, errors, (self.folder / "quantities").exists(), arithmetic)

    def _refuse_unusable(self) -> None:
        if (reason := self._text("unusable")) is not None:
            raise UsageError(reason)

    def _text(self, name: str) -> str | None:
        path = self.folder / name
        return path.read_text("utf-8", errors="replace") if path.exists() else None

    def end(self) -> None:
        if self.child:
            self.child.end()
            self.child = None
