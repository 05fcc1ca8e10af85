"""Each fault in words, with the names that it concerns."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mfref.checking.diagnosis import narrowing
from mfref.checking.diagnosis.case import Case
from mfref.checking.diagnosis.edits import FACTORS, GUARD
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.trees import Node, number, text, tidied, upstream
from mfref.models.axes import AXES, MIRROR, sign
from mfref.models.common import INPUTS
from mfref.models.version import Variant
from mfref.symbolic import Coefficient, Guard, Hook
from mfref.units.text import si_factor
from mfref.words import listed

_LINE = 100


@dataclass(frozen=True)
class Told:
    kind: str
    terms: Sequence[str]
    message: str
    nature: str = "fault"
    options: str = ""
    """With these the check allows for it."""
    values: dict[str, float] = field(default_factory=dict)

    @property
    def equation(self) -> str:
        """Where the reader will look: a coefficient or variant is followed by the equation that it is in."""
        return self.terms[self.kind in ("coefficient", "variant") and len(self.terms) > 1]


class Teller:
    def __init__(self, case: Case, account: Account) -> None:
        self.case, self.account, self.graph = case, account, account.graph
        self._reached = upstream(account.trees, case.outputs)

    def told(self, fault: Fault) -> Told:
        if fault.tyre:
            return self._other_reading(fault)
        if fault.switches:
            return self.variant(self.graph.version.variant(min(fault.switches)), [fault])
        if fault.terms:
            return Told(fault.kind, fault.terms, f"{fault.why}.")
        if fault.kind == "axes":
            return self.signs([fault])
        names = [self._own_name(name) for name in fault.changes]
        if fault.kind == "coefficient":
            return self._coefficient(fault) if names[0] in self.graph.version.coefficients else self._swap(fault)
        if fault.kind == narrowing.KIND:
            message = f"The equation of {self._meant(names[0])} is wrong, in no way that mfref knows: {fault.why}."
            parts = [
                name
                for name in self._reached[::-1]
                if name in self.graph.trees[names[0]].uses and self.graph.trees[name].args
            ]
            return Told("equation", [names[0], *parts[:2], *self._users(names[0])], message)
        if fault.kind != "equation":
            return Told(fault.kind, names, f"{fault.why}.")
        return self._equation(fault, names[0])

    def _own_name(self, name: str) -> str:
        return name if name in self.graph.symbols else str(self.graph.trees[name].value)

    def _meant(self, name: str) -> str:
        return f"{name} ({self.graph.symbols[name].meaning})"

    def _users(self, name: str) -> list[str]:
        """The equations in which it stands, if they are few."""
        users = [other for other in self._reached if name in self.account.trees[other].uses]
        return users if len(users) <= 3 else []

    def signs(self, faults: Iterable[Fault]) -> Told:
        case, tyre = self.case, self.case.tyre
        flipped = [self._own_name(name) for fault in faults for name in fault.changes]
        lead = ("The signs of {} are" if len(flipped) > 1 else "The sign of {} is").format(listed(flipped))
        present = [*(name for name, values in case.inputs.items() if np.any(values)), *case.outputs]
        other_side = "right" if (tyre.side or tyre.parameters.side or "left") == "left" else "left"
        # Codes differ on the signs of Fz and My, whatever their axes.
        for kept, mirrored, axes in itertools.product(((), ("Fz",), ("My",), ("Fz", "My")), (False, True), AXES):
            turn = AXES[axes] ^ AXES[tyre.axes] ^ (MIRROR if mirrored else frozenset())
            if {name for name in present if name not in kept and sign(name, turn) < 0} == set(flipped):
                ways = {f"--axes {axes}": f"it uses {axes} axes"} if axes != tyre.axes else {}
                ways |= {f"--side {other_side}": "it is the tyre of the other side"} if mirrored else {}
                why = listed([f"{way} ({option})" for option, way in ways.items()])
                if kept:
                    return Told("axes", flipped, f"{lead} reversed: {why}, except for {listed(kept)}.")
                return Told("axes", flipped, f"{lead} reversed: {why}.", "choice", " ".join(ways))
        return Told("axes", flipped, f"{lead} reversed: it does not follow {tyre.axes} axes.")

    def variant(self, variant: Variant, faults: Sequence[Fault]) -> Told:
        """`faults` are the variant itself, or those of its parts that show."""
        without, name = self.account.but(dropped=faults), variant.name
        now, before = (self.case.everything.values(each) for each in (self.account, without))
        changed = [term for term in self._reached if self.graph.trees[term] is not without.graph.trees.get(term)]
        users = (user for user in self._reached if self.graph.trees[user].uses & set(changed))
        moved = [term for term in (*changed, *users) if not np.array_equal(now[term], before[term])]
        keys = [key for term in changed for key in self._coefficients_between(term, without)]
        terms = (
            [name, *(term for term in changed if term in moved)] + (keys if len(keys) == 1 else []) + moved + changed
        )
        if variant in self.case.tyre.version.in_force(self.case.tyre.variants):
            return Told("variant", terms, f"It does not follow the variant {name}: {variant.meaning}.")
        message = f"It follows the variant {name}{self._sources(variant)}: {variant.meaning}."
        return Told("variant", terms, message, "choice", f"--variant {name}")

    def _coefficients_between(self, term: str, other: Account) -> list[str]:
        uses = (each.graph.trees.get(term, number(0)).uses for each in (self.account, other))
        return sorted(frozenset.symmetric_difference(*uses) & self.graph.version.coefficients.keys())

    def _sources(self, variant: Variant) -> str:
        version = self.graph.version
        wholes = [
            each.name for each in version.variants if each is not variant and variant in version.in_force([each.name])
        ]
        return f", which is part of {listed(wholes)}" if wholes else ""

    def _other_reading(self, fault: Fault) -> Told:
        assert fault.tyre is not None
        version, own = fault.tyre.version, self.case.tyre.version
        if version is own:
            return self.variant(version.variant(fault.tyre.requested_variants[0]), [fault])
        return Told(
            "variant",
            [version.name],
            f"It computes {version.title} with these numbers, but the set is for {own.title}.",
        )

    def _coefficient(self, fault: Fault) -> Told:
        ((name, places),), coefficients = fault.changes.items(), self.graph.version.coefficients
        key = coefficients[name]
        unit = self.graph.unit_of(key)
        size, values = si_factor(unit, key.si), self.case.everything.values(self.account)
        right, used = (float(f"{np.ravel(x)[0] / size:.12g}") for x in (values.of(next(iter(places))), values[name]))
        terms, written = [name, *self._users(name)], "" if unit == "1" else f" {unit}"
        if not np.ndim(values[name]) and used == (key.neutral or 0.0):
            return Told(
                "coefficient", terms, f"{self._meant(name)} is ignored: it counts as {used:g}.", values={name: used}
            )
        ratio = float(np.mean(values[name]) / np.mean(values.of(next(iter(places)))))
        twins = [
            other
            for other, x in self.case.tyre.parameters.values.items()
            if math.isclose(x.magnitude, used, rel_tol=1e-9)
        ]
        if np.ndim(values[name]) or any(math.isclose(ratio, factor, rel_tol=1e-4) for factor in (-1, *FACTORS)):
            why = ": its sign is reversed" if math.isclose(ratio, -1) else f": {ratio:.4g} times the right value"
        elif name in self.graph.given:
            why = ", whatever the set says"
        else:
            why = f": that is the value of {twins[0]}" if twins and used not in (0, 1) else ""
        message = f"{self._meant(name)} is {used:.10g}{written}, not {right:.10g}{why}."
        return Told("coefficient", terms, message, values={name: used})

    def _swap(self, fault: Fault) -> Told:
        names = list(dict.fromkeys(part.value for part in fault.old_parts))
        stated = self.case.tyre.parameters.values
        values = {
            name: stated[other].magnitude for name, other in zip(names, names[::-1], strict=True) if other in stated
        }
        return Told(
            "coefficient", [*names, *fault.changes], f"{listed(names)} change places in {fault.term}.", values=values
        )

    def _equation(self, fault: Fault, name: str) -> Told:
        tree, places = self.graph.trees[name], fault.changes[name]
        if isinstance(self.graph.symbols[name], Guard):
            wrong, right = (self._text(each) for each in (places[tree], tree))
            return Told(
                "equation", [name, *self._users(name)], f"{self._meant(name)} is {wrong}, not {right}.", "negligible"
            )
        old, new = next(iter(places.items()))
        # The largest part of the equation that holds the change and fits a line.
        holders = (part for part in tree.parts() if len(places) == 1 and old in part.inside)
        shown = next((part for part in holders if len(self._text(part)) <= _LINE), old)
        wrong, right = (self._text(each) for each in (shown.replaced(places), shown))
        if shown is old and len(wrong + right) < _LINE and old is not tree:
            count, alike = len(places), sum(part.shape == old.shape for part in tree.parts())
            where = f", in {count} of its {alike} places" if count < alike else f", in all {count} places" * (count > 1)
            change = f"It has {wrong} for {right}{where}."
        else:
            start = f"{name} = " if shown is tree else "... "
            change = f"It has\n    {start}{wrong}\ninstead of\n    {start}{right}"
        units = "\nIts numbers are for SI units." if fault.unknowns and self.graph.version.angles else ""
        lead = f"The input {name} is changed" if name in INPUTS else f"The equation of {self._meant(name)} differs"
        message = f"{lead}{': ' * bool(fault.why)}{fault.why}. {change}{units}{self._by_chance(fault)}"
        return Told("equation", self._terms(name, old, new), message, "negligible" if fault.why == GUARD else "fault")

    def _by_chance(self, fault: Fault) -> str:
        """With one set, a coefficient in the wrong place looks like a wrong number that happens to equal it."""
        values = self.case.tyre.parameters.values
        keys = sorted(name for name in fault.uses & values.keys() if name not in self.graph.given)
        return f"\n{keys[0]} is {values[keys[0]]} in this set, so a wrong number could do the same." if keys else ""

    def _terms(self, name: str, old: Node, new: Node) -> list[str]:
        """The equation, the symbols that the change is about, and then where else one might look."""
        before, after = (sorted(part.uses & self.graph.symbols.keys()) for part in (old, new))
        differing = [used for used in (*before, *after) if (used in before) != (used in after)]
        keys = [used for used in before if isinstance(self.graph.symbols[used], Coefficient)]
        return [name, *before * (len(before) == 1), *differing * (len(differing) <= 2), *self._users(name), *keys]

    def _text(self, node: Node) -> str:
        """With fitted numbers put in, and hooks that do nothing left out."""
        numbers = {each: number(value) for each, value in self.account.numbers.items()}

        def shown(part: Node) -> Node:
            is_hook = part.op == "symbol" and isinstance(self.graph.symbols.get(part.value), Hook)
            if is_hook and not (tree := self.account.trees[part.value]).args:
                return tree
            return numbers.get(part) or part.with_args(tuple(map(shown, part.args)))

        return text(tidied(shown(node)))
