"""The candidate follows another variant, or another version with the same numbers."""

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import replace

from mfref.checking.comparison import Comparison
from mfref.checking.diagnosis.case import Case
from mfref.checking.diagnosis.wording import listed, match
from mfref.checking.evidence import predictor
from mfref.checking.report import Finding
from mfref.errors import MfrefError
from mfref.models import version_named
from mfref.parameters import ParameterSet, Value
from mfref.tyre import SiTyre
from mfref.units.text import si_factor

_FAMILIES = (("bakker1987", "pac89", "pac94"), ("mf52", "mf61", "mf62"))
_PENALTY = 0.05


def best_variant(case: Case) -> tuple[Case, Finding] | None:
    """The case against the other equations that fit best, if they fit better."""
    best, least = None, float(case.loss(case.expected).sum())
    for other, changes in _alternatives(case.tyre):
        try:
            predicted = predictor(other, case.outputs, case.inputs)(case.inputs)
        except MfrefError:  # the set lacks what those equations need
            continue
        if (loss := float(case.loss(predicted).sum()) + _PENALTY * (changes - 1)) < 0.98 * least:
            best, least = other, loss
    if best is None:
        return None
    return Case(Comparison(best, case.whole.evidence), certain=case.certain), _finding(case, best)


def _alternatives(tyre: SiTyre) -> Iterator[tuple[SiTyre, int]]:
    groups: dict[str, list[str | None]] = {}
    for variant in tyre.version.variants:
        groups.setdefault(variant.group or variant.name, [] if variant.group == "combined slip" else [None]).append(
            variant.name
        )
    methods = groups.pop("combined slip", [None])
    groups.pop("turn-slip", None)
    kept = [name for name in tyre.variants if name in (*methods, "turn-slip")]
    switches = [(*kept, *filter(None, chosen)) for chosen in itertools.product(*groups.values())]
    others = [
        (*(name for name in tyre.variants if name not in methods), method) for method in filter(None, methods[::-1])
    ]
    trials = [(tyre.parameters, names) for names in (*switches, *others)]
    trials += [(sibling, tyre.variants) for sibling in _siblings(tyre.parameters)]
    for parameters, names in trials:
        with warnings.catch_warnings(action="ignore"):
            other = SiTyre(replace(parameters, variants=()), names, tyre.axes, tyre.side)
        if changes := len(set(other.variants) ^ set(tyre.variants)) + (other.version is not tyre.version):
            yield other, changes


def _siblings(parameters: ParameterSet) -> Iterator[ParameterSet]:
    """The set's numbers, as its source prints them, under the same names in each related version."""
    for name in next((family for family in _FAMILIES if parameters.model in family), ()):
        if name != parameters.model:
            keys, values = version_named(name).keys, {}
            for key in filter(keys.__contains__, parameters.values):
                own = parameters.coefficient(key)
                values[key] = Value(parameters.in_si(key) / si_factor(own.unit, own.si), keys[key].unit)
            yield replace(parameters, model=name, values=values)


def _finding(case: Case, other: SiTyre) -> Finding:
    tyre, lead = case.tyre, match(case.failing)
    if other.version is not tyre.version:
        message = f"{lead} {other.version.title} with these numbers, but the set is for {tyre.version.title}."
        return Finding("variant", (other.version.name,), message)
    added = [name for name in other.variants if name not in tyre.variants]
    if not added:
        dropped = [name for name in tyre.variants if name not in other.variants]
        return Finding("variant", tuple(dropped), f"{lead} the equations without the variant {listed(dropped)}.")
    meanings = "; ".join(tyre.version.variant(name).meaning for name in added)
    options = " ".join(f"--variant {name}" for name in added)
    return Finding(
        "variant", tuple(added), f"{lead} variant {listed(added)} ({meanings}). To check against that, add {options}."
    )
