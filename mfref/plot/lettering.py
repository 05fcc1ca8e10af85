"""Text for a figure. Names come from files, so none of it is taken for mathematics or markup."""

import re
import textwrap
from functools import cache
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

_LONGEST = 200
# Matplotlib's own font has no Chinese, Japanese or Korean.
_FALLBACKS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "WenQuanYi Zen Hei", "SimHei")


def literal(size: float) -> dict[str, Any]:
    """Properties for any matplotlib text."""
    return {"parse_math": False, "usetex": False, "fontsize": size, "fontfamily": list(_families())}


def fitted(text: str, inches: float, size: float) -> str:
    """The text in lines of about this width, without the characters that XML and PDF forbid."""
    text = re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
    return textwrap.fill(text if len(text) <= _LONGEST else text[:_LONGEST] + "…", int(inches * 72 / (0.58 * size)))


def is_printable(text: str) -> bool:
    """Whether the installed fonts have every letter."""
    fonts = [get_font(findfont(FontProperties(family=[name]))) for name in _families()]
    return all(any(font.get_char_index(ord(letter)) for font in fonts) for letter in set(text) - {"\n"})


@cache
def _families() -> tuple[str, ...]:
    installed = {font.name for font in fontManager.ttflist}
    return "DejaVu Sans", *[name for name in _FALLBACKS if name in installed][:1]
