"""HTML for notebooks. Whatever goes in stays text."""

from collections.abc import Iterable, Sequence
from html import escape


def html_table(rows: Iterable[Sequence[object]], *, head: Sequence[object] = (), caption: str = "") -> str:
    """The first cell of each row is its heading."""

    def cells(tag: str, values: Sequence[object]) -> str:
        return "".join(f'<{tag} style="text-align: left">{escape(str(value))}</{tag}>' for value in values)

    lines = [cells("th", head)] * bool(head) + [cells("th", row[:1]) + cells("td", row[1:]) for row in rows]
    body = f"<caption>{escape(caption)}</caption>" * bool(caption) + "".join(f"<tr>{line}</tr>" for line in lines)
    return _without_mathematics(f"<table>{body}</table>")


def html_text(text: str) -> str:
    """Text with its lines and columns as they are."""
    return _without_mathematics(f'<pre style="white-space: pre-wrap">{escape(text)}</pre>')


def _without_mathematics(html: str) -> str:
    """A notebook would typeset whatever lies between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'
