"""Everything that mfref raises or warns of."""

from collections.abc import Container, Iterable, Sequence
from difflib import get_close_matches


class MfrefError(Exception):
    """The base of every error. The message is written for the user."""


class UnitError(MfrefError, ValueError):
    """A value has no unit, or a unit of the wrong kind."""


class RangeError(MfrefError, ValueError):
    """A value can only be a mistake of unit or sign, or the model has no answer there."""


class UsageError(MfrefError, ValueError):
    """A name or option is unknown, missing, or at odds with another."""


class NameLookupError(UsageError, AttributeError, KeyError):
    """A result or a model has nothing of that name."""

    def __str__(self) -> str:  # KeyError would put the message in quotes
        return str(self.args[0])


class ParameterError(MfrefError, ValueError):
    """A parameter set is invalid, or lacks a coefficient that the request needs."""


class FileError(MfrefError):
    """A file cannot be read, understood or written."""


class ModelError(MfrefError):
    """A list of equations does not make a model."""


class MfrefWarning(UserWarning):
    """The base of every warning."""


class RangeWarning(MfrefWarning):
    """An input lies outside the range that the set was fitted to."""


class Need(str):
    """Something that a set lacks, with advice that an error gives once, however many outputs need it."""

    advice: str

    def __new__(cls, text: str, advice: str = "") -> "Need":
        need = super().__new__(cls, text)
        need.advice = advice
        return need


def suggestion(name: str, known: Iterable[str], *, listed: int = 12) -> str:
    """A sentence that offers the closest known names, or all of them if they are few."""
    names = list(known)
    folded = [candidate.casefold() for candidate in names]
    close = get_close_matches(name[:60].casefold(), set(folded), n=2, cutoff=0.7)
    if close:
        offered = [candidate for match in close for candidate in names if candidate.casefold() == match]
        return f"Did you mean {' or '.join(offered)}?"
    if not names:
        return "There are none."
    return f"Choose from {', '.join(names[:listed])}{', ...' if len(names) > listed else '.'}"


def quoted(text: object, limit: int = 60) -> str:
    """Users' text for a message: shortened, with control characters escaped."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[:limit] + "...")


def printable(text: str) -> str:
    """Users' text without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def aligned(rows: Iterable[Sequence[str]], *, right: Container[int] = ()) -> str:
    """Rows as columns of text, of which those in `right` are aligned to the right."""
    rows = list(rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    layout = "  ".join(f"{{:{'>' if index in right else '<'}{width}}}" for index, width in enumerate(widths))
    return "\n".join(layout.format(*row).rstrip() for row in rows)
