"""A version of the Magic Formula, with all that is known of it, and the variants that change its equations."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from sympy import Expr, nsimplify

from mfref.errors import UsageError
from mfref.models import transient
from mfref.models.common import INPUTS, Condition
from mfref.models.recipe import Recipe
from mfref.symbolic import Coefficient, Edit, Equation, Model, Named, Term
from mfref.words import quoted, suggestion

Changes = tuple[Equation | Edit, ...]
COMBINED_SLIP = "combined slip"
"""The group of the variants that are methods of combined slip."""


@dataclass(frozen=True, eq=False)
class Variant:
    """Equations that replace or add to a version's, and edits of them. Variants of one `group` exclude each other."""

    name: str
    meaning: str
    changes: Changes = ()
    group: str = ""
    together: Mapping[str, Changes] = field(default_factory=dict)
    """Further changes that hold where the variant of that name is in force too."""
    ignores: tuple[Coefficient, ...] = ()
    """These count as neutral, whatever the set says."""
    parts: tuple[Variant, ...] = ()
    """The single departures that it is made of. Each can be chosen alone."""
    defaults: Mapping[str, float] | None = None
    """If given, the variant reads a set as another program does: these fill gaps, and settings are ignored."""


TRANSIENT = Variant(transient.NAME, transient.MEANING)
"""Every version has it. It changes the inputs, so it is in no catalogue of the ways to compute the same thing."""


class TirFormat(NamedTuple):
    """How a .tir file names the version and its modes. Of each list, the first is what is written."""

    formats: tuple[str, ...]
    """PROPERTY_FILE_FORMAT. Reading ignores all but letters and digits."""
    fittyps: tuple[int, ...]
    use_modes: Mapping[int, tuple[str, ...]]
    """The variants that the last digit of USE_MODE asks for."""
    sections: Mapping[str, str]
    """The section of each coefficient, in the order of a file."""
    follows_units: bool = True
    """False if the coefficients keep the units of their source, whatever [UNITS] says."""


class UnmodelledKey(NamedTuple):
    """Keys that other solvers obey and that mfref has no equation for. They act where the coefficient `beside` does."""

    pattern: str
    neutral: float
    beside: Coefficient


@dataclass(frozen=True, eq=False)
class Version:
    name: str
    title: str
    equations: tuple[Equation, ...]
    """The physics. A later equation of a term replaces an earlier one."""
    variants: tuple[Variant, ...] = ()
    """In the order in which they are applied."""
    default_variants: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ("Fz", "kappa", "alpha", "gamma", "mu")
    axes: str = "iso"
    """Those in which its sets are usually stated."""
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """How to fit each force or moment."""
    unfitted_inputs: tuple[str, ...] = ()
    """Those whose effect the recipes leave out."""
    safeguarded: Callable[[Equation], Equation] = lambda equation: equation
    """Adds limits, fading and guards to an equation of the physics."""
    in_transient: Changes = ()
    """What changes in its own equations under transient slip."""
    angles: bool = True
    """Whether the dimension check tells angles from numbers. MF 5.2 and later add tan(alpha) to angles."""
    has_fixed_units: bool = True
    """Whether all sources state its coefficients in the same units, so that a bare number is certain."""
    nominal_load: Coefficient | None = None
    radius: Coefficient | None = None
    """The length that the moments scale by."""
    weights: tuple[Coefficient, ...] = ()
    """The default method of combined slip needs these. A set with none of them gets the friction ellipse."""
    weight_shifts: tuple[Coefficient, ...] = ()
    """With these, one slip can raise the other's force."""
    rare_factors: tuple[Coefficient, ...] = ()
    """Scaling factors that few sets use. A printed formula leaves out those that are neutral."""
    special_values: Mapping[str, tuple[Expr, ...]] = field(default_factory=dict)
    """Where the equations have a branch or a 0/0 in an input, besides its default and the ends of its range."""
    default_inputs: Mapping[str, tuple[Coefficient, ...]] = field(default_factory=dict)
    """An input that is left out takes the first of these that the set has. The last is its nominal value."""
    stand_ins: Mapping[str, Mapping[Term, float]] = field(default_factory=dict)
    """If the set has none of those, these terms take neutral values, and only what needs the input itself fails."""
    range_keys: Mapping[str, tuple[Coefficient, Coefficient]] = field(default_factory=dict)
    """The coefficients that state the valid range of an input."""
    tir: TirFormat | None = None
    unused: tuple[Coefficient, ...] = ()
    """Keys that describe the set although no equation uses them."""
    foreign: frozenset[str] = frozenset()
    """Coefficients that mfref obeys, but that most programs do not read for this version."""
    spellings: Mapping[str, str] = field(default_factory=dict)
    """Another name that a set may use for a coefficient."""
    unmodelled: tuple[UnmodelledKey, ...] = ()

    @cached_property
    def catalogue(self) -> Mapping[str, Variant]:
        """Every variant by name: the version's own, and then their parts."""
        parts = [part for variant in self.variants for part in _with_parts(variant)]
        return {variant.name: variant for variant in (*self.variants, *parts)}

    @cached_property
    def coefficients(self) -> Mapping[str, Coefficient]:
        """Those of every variant too."""
        layers = [layer for each in self.catalogue.values() for layer in (each.changes, *each.together.values())]
        current = {equation.term: equation for equation in self.equations}.values()
        formulas = [formula for layer in (current, *layers) for change in layer for formula in _formulas(change)]
        used = set(self.unused).union(*(formula.free_symbols for formula in formulas))
        found = sorted((symbol for symbol in used if isinstance(symbol, Coefficient)), key=_natural)
        return {symbol.name: symbol for symbol in found}

    @cached_property
    def keys(self) -> Mapping[str, Coefficient]:
        """The coefficients under every spelling, and the settings of transient slip."""
        others = {other: self.coefficients[name] for name, other in self.spellings.items()}
        return {**self.coefficients, **others, **transient.KEYS}

    @cached_property
    def scaling_factors(self) -> list[Coefficient]:
        sections = self.tir.sections if self.tir else {}
        return [key for name, key in self.coefficients.items() if sections.get(name) == "SCALING_COEFFICIENTS"]

    @property
    def input_symbols(self) -> tuple[Condition, ...]:
        return tuple(INPUTS[name] for name in self.inputs)

    @property
    def methods(self) -> tuple[str, ...]:
        """The methods of combined slip."""
        return tuple(variant.name for variant in self.variants if variant.group == COMBINED_SLIP)

    @property
    def weighted_method(self) -> str | None:
        """The one that uses the `weights`."""
        return next((name for name in self.methods if self.weights and name in self.default_variants), None)

    def variant(self, name: str) -> Variant:
        if name == TRANSIENT.name:
            return TRANSIENT
        if name not in self.catalogue:
            advice = suggestion(name, [TRANSIENT.name, *self.catalogue], most=len(self.variants) + 1)
            raise UsageError(f"{self.title} has no variant {quoted(name)}. {advice}")
        return self.catalogue[name]

    def merged(self, wanted: Iterable[str], implied: Iterable[str] = ()) -> tuple[str, ...]:
        """The wanted variants, and those implied ones whose group is still free, in order."""
        chosen: dict[str, Variant] = {}
        for variant in map(self.variant, wanted):
            rival = chosen.setdefault(variant.group or variant.name, variant)
            if rival is not variant:
                raise UsageError(f"The variants {rival.name} and {variant.name} exclude each other. Choose one.")
        for variant in map(self.variant, implied):
            chosen.setdefault(variant.group or variant.name, variant)
        return tuple(each.name for each in (*self.catalogue.values(), TRANSIENT) if each in chosen.values())

    def choose(self, wanted: Iterable[str], implied: Iterable[str] = ()) -> tuple[str, ...]:
        """`merged`, with the default variants implied too."""
        return self.merged(wanted, (*implied, *self.default_variants))

    def in_force(self, variants: Iterable[str]) -> tuple[Variant, ...]:
        """These variants and their parts. One that is chosen by name takes the place of a rival part."""
        chosen = list(map(self.variant, variants))
        taken = {variant.group for variant in chosen} - {""}
        every = [part for variant in chosen for part in _with_parts(variant)]
        return tuple(dict.fromkeys(each for each in every if each in chosen or each.group not in taken))

    def physics(self, variants: Iterable[str] = ()) -> dict[Term, Equation]:
        """The equations as their sources write them, with the changes of exactly these variants."""
        active = self.in_force(variants)
        joint = [variant.together.get(other.name, ()) for variant in active for other in active]
        changes = [change for layer in (*(variant.changes for variant in active), *joint) for change in layer]
        changes += self.in_transient if TRANSIENT in active else ()
        equations = {item.term: item for item in (*self.equations, *changes) if isinstance(item, Equation)}
        for edit in changes:
            if isinstance(edit, Edit):
                equations[edit.term] = edit.applied_to(equations[edit.term])
        if TRANSIENT in active:
            return transient.applied(equations, self.inputs, [variant.name for variant in active])
        return equations

    def ignored(self, variants: Iterable[str]) -> dict[Coefficient, Expr]:
        """The coefficients that these variants do not read, each with its neutral value."""
        return {key: nsimplify(key.neutral or 0) for variant in self.in_force(variants) for key in variant.ignores}

    def replaced(self, variants: Collection[str]) -> dict[Named, Expr]:
        """What these variants put in the place of a symbol in every equation, once it is safeguarded."""
        slips = transient.replaced(self.physics()) if TRANSIENT.name in variants else {}
        return slips | dict(self.ignored(variants).items())

    def model(self, variants: Iterable[str] = ()) -> Model:
        return _model(self, self.choose(variants))


def with_symmetric(version: Version) -> Version:
    """The version with the variant that TYRESIDE = 'SYMMETRIC' asks for."""
    symmetric = Variant(
        "symmetric",
        "no ply steer or conicity: the coefficients that make one side differ from the other are 0",
        ignores=tuple(key for key in version.coefficients.values() if key.one_sided),
    )
    return replace(version, variants=(*version.variants, symmetric))


@cache
def _model(version: Version, variants: tuple[str, ...]) -> Model:
    equations, replaced = version.physics(variants).values(), version.replaced(variants)
    if version.angles:  # transient slip, like MF 5.2, takes a tangent for an angle
        for equation in version.physics(name for name in variants if name != TRANSIENT.name).values():
            equation.check(angles=True)
    return Model(version.title, (version.safeguarded(equation).substituted(replaced) for equation in equations))


def _with_parts(variant: Variant) -> list[Variant]:
    return [*(inner for part in variant.parts for inner in _with_parts(part)), variant]


def _formulas(change: Equation | Edit) -> list[Expr]:
    formulas = [change.written] if isinstance(change, Equation) else change.replacements.values()
    return [formula for formula in formulas if isinstance(formula, Expr)]


def _natural(coefficient: Coefficient) -> tuple[str, int]:
    stem = coefficient.name.rstrip("0123456789")
    return stem, int(coefficient.name[len(stem) :] or 0)
