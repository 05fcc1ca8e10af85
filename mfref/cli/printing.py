"""Text for a terminal."""

import logging
import time

import click

from mfref.words import printable

_QUIET_SECONDS = 2.0


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    """A remark that must not get into piped results."""
    click.echo(f"Note: {printable(text)}", err=True)


class _EveryFewSeconds(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._latest = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if (now := time.monotonic()) > self._latest + _QUIET_SECONDS:
            self._latest = now
            click.echo(f"... {record.getMessage()}", err=True)


def show_progress() -> logging.Logger:
    """Until the command ends, what is logged there goes to standard error."""
    logger, handler = logging.getLogger("mfref.progress"), _EveryFewSeconds()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    click.get_current_context().call_on_close(lambda: logger.removeHandler(handler))
    return logger
