"""Pieces of text that messages and reports share."""

from collections.abc import Container, Iterable, Sequence
from difflib import get_close_matches


def suggestion(name: str, known: Iterable[str], *, most: int = 12) -> str:
    """A sentence that offers the closest known names, or all of them if they are few."""
    names = list(known)
    folded = [candidate.casefold() for candidate in names]
    close = get_close_matches(name[:60].casefold(), set(folded), n=2, cutoff=0.7)
    if close:
        offered = [candidate for match in close for candidate in names if candidate.casefold() == match]
        return f"Did you mean {' or '.join(offered)}?"
    if not names:
        return "There are none."
    return f"Choose from {', '.join(names[:most])}{', ...' if len(names) > most else '.'}"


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


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def roughly(number: float) -> str:
    """To two digits, as 270 and not as 2.7e+02."""
    return f"{float(f'{number:.2g}'):g}"


def per_cent(share: float) -> str:
    return f"{roughly(100 * share)} %"
