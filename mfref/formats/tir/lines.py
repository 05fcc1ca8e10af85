"""The TeimOrbit syntax: sections, KEY = value lines, table rows and comments."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from mfref.errors import FileError
from mfref.formats.tir.conventions import place_of
from mfref.parameters import Comment
from mfref.units.text import plain
from mfref.words import quoted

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


class Document(NamedTuple):
    blocks: list[Block]
    heading: list[str]
    """The title and the '!' comments above the data, which say where a file came from."""
    comments: dict[str, Comment]


def split(text: str) -> Document:
    if not text.strip():
        raise FileError("it is empty.")
    if not re.search(r"[\[［][ \t]*\w+[ \t]*[\]］]", text):
        raise FileError(f"it {_OTHER_FORMAT}.")
    blocks, heading, comments, waiting = [Block("")], [], dict[str, Comment](), list[str]()

    def attach(place: str, beside: str) -> None:
        earlier = comments.get(place, Comment())
        if waiting or beside:
            above = (*earlier.above, *filter(None, [earlier.beside]), *waiting)
            comments[place] = Comment(above, beside)
            waiting.clear()

    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        if len(line) > _LONGEST_LINE:
            raise FileError(f"line {number} is longer than {_LONGEST_LINE} characters.")
        line = line.strip(" \t\x1a\ufeff\xa0\u3000")
        content = "" if line.startswith("#") else _CONTENT.match(line).group()  # type: ignore[union-attr]
        content, remark = content.strip(), line[len(content) + 1 :].strip()
        if not content and line.startswith("!") and blocks[-1].name in ("", "MDI_HEADER"):
            heading.append(remark)
        elif section := _SECTION.fullmatch(plain(content)):
            blocks.append(Block(section[1].strip().upper()))
            attach(f"[{blocks[-1].name}]", remark)
        elif entry := _ENTRY.fullmatch(content.replace("＝", "=", 1)):
            blocks[-1].entries.append(Entry(entry[1], entry[2].strip(), number))
            attach(place_of(entry[1], blocks[-1].name), remark)
        elif content and not blocks[-1].name:  # a title
            heading.append(line)
        elif not content or _ROW.fullmatch(plain(content)):
            blocks[-1].rows += [content] if content else []
            waiting += [remark] if remark.strip("-=*_$!# ") else []  # a rule alone says nothing
        else:
            raise FileError(f"line {number}, {quoted(line)}, {_OTHER_FORMAT}. A comment starts with $ or !.")
    attach("", "")
    return Document(blocks, heading, comments)
