"""What a check found, as data. `reports` puts it in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mfref.arrays import Array, Points
from mfref.checking.comparison import Comparison
from mfref.checking.coverage import Coverage

MANY_COEFFICIENTS = 3
"""So many wrong ones may be those of another tyre."""


@dataclass(frozen=True)
class Finding:
    kind: str
    terms: tuple[str, ...]
    """At most four inputs, coefficients, terms or variants, the likeliest first; possibly none."""
    message: str
    values: Mapping[str, float] = field(default_factory=dict)
    """What the candidate seems to use for a coefficient, in the set's unit; or an input that it failed at, in SI."""
    alternative: bool = False
    """Whether this explains the same error as the finding before it, equally well."""
    outputs: tuple[str, ...] = ()
    """Those that it acts on."""
    effect: float = 0.0
    """The most that it moves one of them, as a share of that output's peak."""
    nature: str = "fault"
    """fault; choice, where a named source does the same; or negligible."""


@dataclass(frozen=True)
class Step:
    """The size of an output's error at some points, before and after a finding is added to those above it."""

    finding: Finding
    output: str
    at: Points
    before: Array
    after: Array
    tolerance: Array


@dataclass(frozen=True)
class Diagnosis:
    findings: tuple[Finding, ...] = ()
    left: Mapping[str, float] = field(default_factory=dict)
    """The share of each output's peak that they leave unexplained."""
    options: str = ""
    """If they are all choices: the options with which the check passes."""
    steps: tuple[Step, ...] = ()
    has_own_numbers: bool = False
    """Whether some force shows that the candidate has the set's own coefficients, and so is not another tyre."""


@dataclass(frozen=True)
class Agreement:
    """How one output compares. `error`, `expected` and `observed` belong to the worst point, and are in SI."""

    output: str
    unit: str
    passed: bool
    points: int
    wrong: int
    error: float
    tolerance: float
    expected: float
    observed: float
    at: Mapping[str, float]
    left: float
    """The share of its peak that the findings leave unexplained."""


@dataclass(frozen=True)
class LawResult:
    """`status` is passed, failed, skipped, or inherited: the reference breaks the law too."""

    law: str
    output: str
    status: str
    message: str = ""
    example: Mapping[str, float] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return f"{self.law}-{self.output}"


@dataclass(frozen=True)
class Report:
    candidate: str
    reference: str
    findings: tuple[Finding, ...]
    """The largest effect first. If the candidate passed, any that there are are negligible."""
    outputs: tuple[Agreement, ...] = ()
    laws: tuple[LawResult, ...] = ()
    notes: tuple[str, ...] = ()
    signature: str | None = None
    """The one by which code was called. A table has none."""
    axes: str | None = None
    """Those that the candidate shows or is stated to have, if there is no reference."""
    coverage: Coverage = field(default_factory=Coverage)
    comparison: Comparison | None = field(default=None, repr=False, compare=False)
    sweeps: Mapping[str, Points] = field(default_factory=dict, repr=False, compare=False)
    """For pictures: the candidate along each slip, with the reference's values under 'expected NAME'."""
    steps: tuple[Step, ...] = field(default=(), repr=False, compare=False)
    options: str = ""
    """If the findings are all choices: the options with which the check passes."""

    @property
    def passed(self) -> bool:
        return all(finding.nature == "negligible" for finding in self.findings)

    @property
    def verdict(self) -> str:
        return "pass" if self.passed else "fail"

    @property
    def untested(self) -> list[str]:
        """The coefficients, by name, and the regions, in words, about which the check says nothing."""
        left = self.coverage
        return [*left.neutral, *left.hidden, *left.regions, *(f"the output {name}" for name in left.refused)]

    def __bool__(self) -> bool:
        return self.passed
