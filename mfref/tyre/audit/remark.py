"""One thing that an audit says."""

from typing import NamedTuple


class Remark(NamedTuple):
    """`level` is "problem" for what makes results doubtful, and "note" for what is only worth knowing."""

    level: str
    kind: str
    terms: tuple[str, ...]
    message: str
