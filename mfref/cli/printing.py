"""Text for a terminal."""

import click

from mfref.errors import printable


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    """A remark that must not get into piped results."""
    click.echo(f"Note: {printable(text)}", err=True)
