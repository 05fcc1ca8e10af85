"""The TeimOrbit syntax: sections, KEY = value lines, table rows and comments."""

import re
from dataclasses import dataclass, field

from mfref.errors import FileError, quoted
from mfref.units.text import plain

_CONTENT = re.compile(r"""(?:'[^']*'|"[^"]*"|[^$!])*""")
_SECTION = re.compile(r"\[([^\[\]]+)\]")
_ENTRY = re.compile(r"([A-Za-z_][\w.]*)\s*=(.*)")
_ROW = re.compile(r"[{(].*[})]|['\"].*|[-+.\d][-+.,;\dEeDd\s]*")
_LONGEST_LINE = 10_000
_OTHER_FORMAT = "is not in the TeimOrbit format of .tir files, which has [SECTION] headings over KEY = value lines"


@dataclass(frozen=True)
class Entry:
    key: str
    text: str
    line: int

    @property
    def word(self) -> str:
        """The value in upper case, without quotes."""
        return self.text.strip("'\" ").upper()


@dataclass
class Block:
    name: str
    entries: list[Entry] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)


def split(text: str) -> tuple[list[Block], list[str]]:
    """The sections, and the '!' comments above the data, which say where a file came from."""
    if not text.strip():
        raise FileError("it is empty.")
    if not re.search(r"[\[［][ \t]*\w+[ \t]*[\]］]", text):
        raise FileError(f"it {_OTHER_FORMAT}.")
    blocks, comments = [Block("")], []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        if len(line) > _LONGEST_LINE:
            raise FileError(f"line {number} is longer than {_LONGEST_LINE} characters.")
        line = line.strip(" \t\x1a\ufeff\xa0\u3000")
        content = _CONTENT.match(line).group().strip()  # type: ignore[union-attr]
        if not content or content.startswith("#"):
            if line.startswith("!") and blocks[-1].name in ("", "MDI_HEADER"):
                comments.append(line[1:].strip())
        elif section := _SECTION.fullmatch(plain(content)):
            blocks.append(Block(section[1].strip().upper()))
        elif entry := _ENTRY.fullmatch(content.replace("＝", "=", 1)):
            blocks[-1].entries.append(Entry(entry[1], entry[2].strip(), number))
        elif _ROW.fullmatch(plain(content)) and blocks[-1].name:
            blocks[-1].rows.append(content)
        elif not blocks[-1].name:  # a title
            comments.append(content)
        else:
            raise FileError(f"line {number}, {quoted(line)}, {_OTHER_FORMAT}. A comment starts with $ or !.")
    return blocks, comments
