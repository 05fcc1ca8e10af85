"""The comment at the top of an exported file."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from mfref.exporting.routine import Routine
from mfref.symbolic import Named

_WIDTH = 110
AXES_IN_WORDS = {
    "iso": "ISO (x forward, y left, z up); positive alpha gives negative Fy",
    "adapted-sae": "adapted SAE (x forward, y right, z down); Fz is positive, and positive alpha gives positive Fy",
    "sae": "SAE (x forward, y right, z down); Fz is negative, and positive alpha gives negative Fy",
}


def header(routine: Routine, jacobian_usage: str) -> list[str]:
    """Lines that are safe after any language's comment mark. Python reads an encoding from the first two."""
    tyre = routine.tyre
    facts = {
        "Tyre": " - ".join(filter(None, (tyre.name, tyre.parameters.description))),
        "Source": tyre.parameters.source or "not stated",
        "Changes": "; ".join(tyre.parameters.changes),
        "Model": ", ".join((tyre.version.title, *tyre.variants)),
        "Axes": AXES_IN_WORDS[tyre.axes],
        "Side": "the mirror image of the tyre as measured" if tyre.mirrored else "as measured",
    }
    lines = [
        "Magic Formula tyre, exported by mfref. This code is yours to use freely.",
        f"mfref signature: {_with_units(routine.arguments)} -> {_with_units(routine.outputs)}",
        "",
        *(line for label, text in facts.items() for line in _as_text(label, text)),
        "",
        "Inputs, in SI units. Nothing checks them here. A wheel in the air has no force.",
        *(
            f"  {symbol} [{symbol.si}]: {symbol.meaning}{''.join(_hints(routine, symbol))}"
            for symbol in routine.arguments
        ),
        "Outputs",
        *(f"  {term} [{term.si}]: {term.meaning}" for term in routine.outputs),
    ]
    if routine.by:
        rows = [f"  {_with_units(row)}" for row in routine.slopes]
        lines += [
            jacobian_usage,
            *(line for row in rows for line in textwrap.wrap(row, _WIDTH, subsequent_indent="    ")),
        ]
    return [*lines, "", "Terms that this set switches off are left out, so export again after changing a coefficient."]


def _with_units(symbols: Sequence[Named]) -> str:
    return ", ".join(f"{symbol} [{symbol.si}]" for symbol in symbols)


def _hints(routine: Routine, symbol: Named) -> Iterator[str]:
    if (default := routine.tyre.defaults.get(symbol.name)) is not None:
        yield f"; by default {default:.15g}"
    if ends := routine.tyre.ranges.get(symbol.name):
        yield f"; fitted from {ends[0] + 0.0:.6g} to {ends[1] + 0.0:.6g}"


def _as_text(label: str, text: str) -> list[str]:
    """Text from a parameter file, as ASCII lines that cannot end, extend or reopen a comment, or pose as ours."""
    text = "".join(character if character.isprintable() else " " for character in text).replace("\\", "/")
    text = re.sub(r"(?<=\?)(?=\?)|(?<=\*)(?=/)|(?<=/)(?=\*)", " ", text)
    text = re.sub(r"(?i)(signature)\s*:", r"\1", text)
    lines = textwrap.wrap(text, _WIDTH, initial_indent=f"{label + ':':9}", subsequent_indent=" " * 9)
    return [line.encode("ascii", "backslashreplace").decode() for line in lines]
