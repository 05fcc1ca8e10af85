"""The names and units in which quantities are shown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mfref.errors import UnitError
from mfref.models.common import INPUTS, OUTPUTS
from mfref.symbolic import Named
from mfref.tyre import SiTyre
from mfref.units.text import powers, si_factor, si_unit, spelled
from mfref.words import quoted

_COMMON: dict[str, Named] = {**INPUTS, **{term.name: term for term in OUTPUTS}}
_LETTERS = {"kappa": "κ", "alpha": "α", "gamma": "γ", "mu": "μ", "phit": "φt"}
_SHORT_MEANINGS = {"Fz": "load", "mu": "relative grip", "p": "pressure", "Vx": "speed"}
_USUAL_FOR_KIND = {"rad": "deg", "Pa": "kPa", "N/rad": "N/deg", "N*m/rad": "N*m/deg", "1/rad": "1/deg"}
_KINDS = ("N", "N*m", "m", "m/s", "Pa", "rad", "1")
STIFFNESSES = {
    ("Fx0", "kappa"): "slip stiffness",
    ("Fy0", "alpha"): "cornering stiffness",
    ("Mz0", "alpha"): "aligning stiffness",
    ("Fy0", "gamma"): "camber stiffness",
}


class Scale(NamedTuple):
    """How one quantity is shown."""

    meaning: str
    letter: str
    unit: str
    si_factor: float

    @property
    def heading(self) -> str:
        return f"{self.meaning[:1].upper()}{self.meaning[1:]} {self.letter}"

    @property
    def short_label(self) -> str:
        return f"{self.letter} [{self.unit}]"

    @property
    def label(self) -> str:
        return f"{self.heading} [{self.unit}]"

    def value(self, si: float, digits: int = 3) -> str:
        rounded = float(f"{si / self.si_factor:.{digits}g}")
        if self.unit in ("kN", "deg", "%"):  # a rig's 0.0504 deg is 0.05 deg
            rounded = round(rounded, digits - 1) or rounded
        number = f"{rounded + 0.0:.12g}".replace("-", "−")
        return number if self.unit == "1" else f"{number}\N{NO-BREAK SPACE}{self.unit}"

    def distinct(self, values: Sequence[float]) -> list[str]:
        """The values, with as few digits as tell them apart."""
        tries = ([self.value(value, digits) for value in values] for digits in range(3, 13))
        return next((texts for texts in tries if len(set(texts)) == len(texts)), [*map(self.value, values)])


class Scales:
    """Each unit of `preferred` replaces the usual one of its kind."""

    def __init__(self, tyres: Iterable[SiTyre], preferred: Iterable[str]) -> None:
        self._tyres = list(tyres)
        self._preferred = {si_unit(unit): spelled(powers(unit)) for unit in preferred}
        for si, unit in self._preferred.items():
            if si not in _KINDS:
                raise UnitError(f"Nothing is shown in {quoted(unit)}. Give a unit such as lbf, lbf*ft, rad or psi.")

    def symbol(self, name: str) -> Named:
        """An unknown name is refused in the first tyre's words."""
        if name in _COMMON:
            return _COMMON[name]
        return next((tyre for tyre in self._tyres if name in tyre.model.symbols), self._tyres[0]).symbol(name)

    def __getitem__(self, name: str) -> Scale:
        symbol = self.symbol(name)
        # Other ratios, such as mu, are not spoken of in per cent.
        preferred = self._preferred.get(symbol.si) if symbol.si != "1" or name == "kappa" else None
        unit = preferred or (symbol.unit if name in INPUTS else _USUAL_FOR_KIND.get(symbol.si, symbol.si))
        meaning = _SHORT_MEANINGS.get(name, symbol.meaning)
        return Scale(meaning, _LETTERS.get(name, name), unit.replace("*", "·"), si_factor(unit, symbol.si))

    def of(self, output: str, slope_by: str | None) -> Scale:
        """An output, or its derivative by an input."""
        if slope_by is None:
            return self[output]
        above, below = self[output], self[slope_by]
        unit = above.unit if below.unit == "1" else f"{above.unit}/{below.unit}"
        return Scale(
            STIFFNESSES[output, slope_by], f"∂{above.letter}/∂{below.letter}", unit, above.si_factor / below.si_factor
        )
