"""Text for a terminal."""

from collections.abc import Iterable, Sequence

import click

from mfref.errors import printable


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    """A remark that must not get into piped results."""
    click.echo(f"Note: {printable(text)}", err=True)


def say_columns(rows: Iterable[Sequence[str]], *, right: Sequence[int] = ()) -> None:
    """Rows as aligned columns, of which those in `right` are aligned to the right."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'>' if index in right else '<'}{widths[index]}}" for index, cell in enumerate(row))
        say("  ".join(cells).rstrip())
