"""Text for a figure. Names come from files, so none of it is taken for mathematics or markup."""

import re
import textwrap
from functools import cache
from typing import Any

from matplotlib.font_manager import fontManager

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


@cache
def _families() -> tuple[str, ...]:
    installed = {font.name for font in fontManager.ttflist}
    return "DejaVu Sans", *[name for name in _FALLBACKS if name in installed][:1]
