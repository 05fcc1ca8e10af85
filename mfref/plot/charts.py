"""What a panel is to show, and the numbers that it ends up showing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mfref.arrays import Array, Mask


class Chart(NamedTuple):
    """An output while one input is swept."""

    output: str
    swept: str
    family: str | None = None
    """The input that gets a curve for each of several values, even if none are given."""
    pinned: tuple[str, ...] = ()
    """Inputs that take one value here, though several were given for another chart."""
    across: str | None = None
    """An output for the horizontal axis, in place of the swept input."""
    slope_by: str | None = None
    """Show the output's derivative by this input."""
    form: Literal["lines", "surface", "residuals"] = "lines"
    both_signs: bool = False
    """Whether a family of slips includes negative ones by default."""

    @property
    def terms(self) -> tuple[str, str]:
        """What is on the horizontal and vertical axes."""
        return self.across or self.swept, self.output


class Trace(NamedTuple):
    """Numbers in SI, of a tyre or a table, at one value of each input that varies in the panel."""

    source: str
    condition: Mapping[str, float]
    x: Array
    y: Array
    mark: Literal["line", "points", "joined points", "background"]
    beyond: Mask | None = None
    """Which points of a tyre's line lie outside its fitted range, if any do."""


@dataclass
class Panel:
    chart: Chart
    traces: list[Trace] = field(default_factory=list)
    held: dict[str, float | None] = field(default_factory=dict)
    """The inputs that have one value throughout. None if the rows have any."""
    rows: tuple[int, int] | None = None
    """How many rows of data are shown, of how many."""
    tables: tuple[str, ...] = ()
    """Those that the rows are from, shown or not."""
    errors: dict[str, float] = field(default_factory=dict)
    """Each tyre's RMSE over all those rows."""
    named: str = ""
    """An input that is named even at 0, since the panels beside this one have other values of it."""
    banded: bool = False
    """Whether the conditions are only the middles of bands."""

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(name for trace in self.traces for name in trace.condition))
