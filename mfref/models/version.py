"""A version of the Magic Formula, and the named variants that replace some of its equations."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from mfref.errors import UsageError, quoted, suggestion
from mfref.models.common import INPUTS
from mfref.symbolic import Coefficient, Equation, Input, Model, Term


@dataclass(frozen=True, eq=False)
class Variant:
    """Equations that replace or add to a version's. Variants of one `group` exclude each other."""

    name: str
    meaning: str
    equations: tuple[Equation, ...]
    group: str = ""
    together: Mapping[str, tuple[Equation, ...]] = field(default_factory=dict)
    """Further equations that hold where the variant of that name is chosen too."""
    defaults: Mapping[str, float] | None = None
    """If given, the variant reads a set as another program does: these fill gaps, and settings are ignored."""


@dataclass(frozen=True, eq=False)
class Version:
    name: str
    title: str
    equations: tuple[Equation, ...]
    variants: tuple[Variant, ...] = ()
    """In the order in which they are applied."""
    default_variants: tuple[str, ...] = ()
    angles: bool = True
    """Whether the dimension check tells angles from numbers. MF 5.2 and later add tan(alpha) to angles."""
    inputs: tuple[str, ...] = ("Fz", "kappa", "alpha", "gamma", "mu")
    unused: tuple[Coefficient, ...] = ()
    """Keys that describe the set although no equation uses them."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Another name that a set may use for a coefficient."""
    default_inputs: Mapping[str, tuple[Coefficient, ...]] = field(default_factory=dict)
    """An input that is left out takes the first of these that the set has."""
    stand_ins: Mapping[str, Mapping[Term, float]] = field(default_factory=dict)
    """If the set has none of those, these terms take neutral values, and only what needs the input itself fails."""
    range_keys: Mapping[str, tuple[Coefficient, Coefficient]] = field(default_factory=dict)
    """The coefficients that state the valid range of an input."""

    @cached_property
    def coefficients(self) -> Mapping[str, Coefficient]:
        """Those of every variant too."""
        extra = [group for variant in self.variants for group in (variant.equations, *variant.together.values())]
        used = [symbol for group in (self.equations, *extra) for equation in group for symbol in equation.uses]
        found = {symbol.name: symbol for symbol in (*used, *self.unused) if isinstance(symbol, Coefficient)}
        return dict(sorted(found.items(), key=lambda item: _natural(item[0])))

    @cached_property
    def keys(self) -> Mapping[str, Coefficient]:
        """The coefficients under every spelling."""
        return {**self.coefficients, **{other: self.coefficients[name] for name, other in self.spellings.items()}}

    @property
    def input_symbols(self) -> tuple[Input, ...]:
        return tuple(INPUTS[name] for name in self.inputs)

    def variant(self, name: str) -> Variant:
        for variant in self.variants:
            if variant.name == name:
                return variant
        known = [variant.name for variant in self.variants]
        raise UsageError(f"{self.title} has no variant {quoted(name)}. {suggestion(name, known, listed=20)}")

    def choose(self, wanted: Iterable[str], implied: Iterable[str] = ()) -> tuple[str, ...]:
        """The wanted variants, and those implied or default ones whose group is still free, in order."""
        chosen: dict[str, Variant] = {}
        for variant in map(self.variant, wanted):
            rival = chosen.setdefault(variant.group or variant.name, variant)
            if rival is not variant:
                raise UsageError(f"The variants {rival.name} and {variant.name} exclude each other. Choose one.")
        for variant in map(self.variant, (*implied, *self.default_variants)):
            chosen.setdefault(variant.group or variant.name, variant)
        return tuple(variant.name for variant in self.variants if variant in chosen.values())

    def model(self, variants: Iterable[str] = ()) -> Model:
        return _model(self, self.choose(variants))


@cache
def _model(version: Version, names: tuple[str, ...]) -> Model:
    variants = [version.variant(name) for name in names]
    joint = [variant.together.get(name, ()) for variant in variants for name in names]
    layers = (*(variant.equations for variant in variants), *joint)
    replaced = {equation.term: equation for layer in layers for equation in layer}
    equations = [*(replaced.pop(item.term, item) for item in version.equations), *replaced.values()]
    if version.angles:
        for equation in equations:
            equation.check(angles=True)
    return Model(version.title, equations)


def _natural(name: str) -> tuple[str, int]:
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :] or 0)
