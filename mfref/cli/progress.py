"""Tells what a long run is doing, on standard error."""

import logging
import time

import click

_QUIET_SECONDS = 2.0


class _EveryFewSeconds(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._latest = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if (now := time.monotonic()) > self._latest + _QUIET_SECONDS:
            self._latest = now
            click.echo(f"... {record.getMessage()}", err=True)


def show_progress() -> None:
    """Until the command ends."""
    logger, handler = logging.getLogger("mfref.progress"), _EveryFewSeconds()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    click.get_current_context().call_on_close(lambda: logger.removeHandler(handler))
