"""The `mfref` command. Each subcommand is a module with a `command`, imported only when it is run."""

import gc
import io
import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

import mfref
from mfref.errors import MfrefError
from mfref.words import printable

WRONG, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

_COMMANDS = {
    "eval": "Evaluate a tyre at points or over sweeps.",
    "simulate": "Run a tyre with transient slip through a history.",
    "check": "Check an implementation and say what is wrong with it.",
    "identify": "Say which formula code or a table is, with its coefficients.",
    "vectors": "Write test points to run through any tool.",
    "show": "List the bundled sets, show and audit one, or list what a table holds.",
    "derive": "Print a term or its derivative as a formula.",
    "export": "Write a tyre as C, MATLAB or Python code, or as an FMU.",
    "fit": "Fit coefficients to measured data.",
    "plot": "Draw tyres and data.",
    "convert": "Convert a set between .tir and TOML, or to another model.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"mfref.cli.{cmd_name}").command if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # Click would exit with 1 on Ctrl-C or a closed pipe, and 1 means that an implementation is wrong.
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: click.echo(printable(f"Warning: {message}"), err=True)
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except BrokenPipeError:
            ctx.exit(PIPE_CLOSED)
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except (MfrefError, OSError, MemoryError) as error:
            click.echo(printable(f"Error: {str(error) or 'out of memory'}"), err=True)
            ctx.exit(BAD_INPUT)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower})
@click.version_option(mfref.__version__, prog_name="mfref")
def main() -> None:
    """The reference Magic Formula tyre model, with units checked.

    TYRE is a bundled name (see `mfref show`), a .toml file or a .tir file.

    Exit status: 0 fine, 1 the checked implementation is wrong, 2 bad input.
    """


def run() -> None:
    # Importing sympy makes a great many objects and no garbage.
    gc.set_threshold(100_000)
    # A CI server or a closed terminal ends a job by a signal; unwinding ends the candidate and removes drafts.
    for name in ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"):
        # Each system has only some of them, and one that is ignored, as by nohup, stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        main(prog_name="mfref")
    finally:
        gc.freeze()
        try:
            sys.stdout.flush()
        except OSError:  # already reported; Python would report it again on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
