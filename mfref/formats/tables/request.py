"""The options that go with a table."""

import math
from collections.abc import Mapping
from numbers import Real

from mfref.errors import UnitError, UsageError, quoted, suggestion
from mfref.formats.tables.names import COLUMNS, OUTPUTS, canonical
from mfref.units.text import powers


class Request:
    """The options of `read_table`, checked, and keyed by canonical names."""

    def __init__(
        self,
        units: Mapping[str, str],
        constants: Mapping[str, float],
        terms: Mapping[str, str],
        carpet: str | None,
        wheel: str | None,
        allow_not_finite: bool,
    ) -> None:
        self.terms = {name: si for name, si in terms.items() if name not in COLUMNS}
        self.si = {**COLUMNS, **self.terms}
        self.units = {self._known(label, self.si, "--unit"): str(unit) for label, unit in units.items()}
        self.constants = {self._known(label, self.si, "A constant"): value for label, value in constants.items()}
        self.carpets = [self._known(label, OUTPUTS, "--carpet") for label in carpet.split(",")] if carpet else []
        self.wheel = wheel.strip("() ").replace(" ", "") if wheel else None
        self.allow_not_finite = allow_not_finite
        for name, unit in self.units.items():
            try:
                powers(unit)
            except UnitError as error:
                raise UnitError(f"--unit {name}: {error}") from None
        for name, value in self.constants.items():
            if not isinstance(value, Real) or not math.isfinite(value):
                raise UsageError(f"The constant {name} is {quoted(value)}; it must be one finite number.")

    def name_of(self, label: str) -> str | None:
        """The canonical name for a label. A term must be spelled exactly."""
        return label if label in self.terms else canonical(label)

    def _known(self, label: str, among: Mapping[str, str], option: str) -> str:
        name = self.name_of(label)
        if name is None or name not in among:
            raise UsageError(f"{option} names {quoted(label)}, which is no such column. {suggestion(label, among)}")
        return name
