"""What the user asked of a check."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from mfref.arrays import Span
from mfref.errors import UsageError


@dataclass(frozen=True)
class Options:
    """Those of `mfref.check`, in SI."""

    signature: str | None
    tolerance: object
    timeout: float
    fixed: Mapping[str, float]
    ranges: Mapping[str, Span]
    units: Mapping[str, str]
    carpet: str | None
    wheel: str | None
    where: str | Sequence[str] | None = None

    def __post_init__(self) -> None:
        if not 0 < self.timeout < inf:
            raise UsageError(f"The timeout is {self.timeout}; it needs a number of seconds above 0.")

    def require_fit_for_code(self, inputs: Iterable[str]) -> None:
        if self.where:
            raise UsageError("--where picks rows of a table. To keep the inputs of code in a range, use --range.")
        if both := [name for name in inputs if name in self.fixed]:
            raise UsageError(f"{both[0]} is an argument in the signature, so it cannot be held fixed as well.")
