"""A fault is a value. Any number of them, applied to the reference, make an account of the candidate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from mfref.checking.diagnosis.graph import Graph
from mfref.checking.diagnosis.trees import Node, users
from mfref.tyre.setup import Setup


@dataclass(frozen=True, eq=False)
class Fault:
    kind: str
    """That of its finding."""
    cost: float
    """The lower it is, the likelier somebody made this fault. A common mistake costs 1."""
    changes: Mapping[str, Mapping[Node, Node]] = field(default_factory=dict)
    """For each symbol, what stands in the place of parts of its tree."""
    why: str = ""
    nudge: float = 0.0
    """If its unknown starts where it changes nothing: a small step from there."""
    unit: float = 1.0
    """In SI, the unit in which its unknown was typed."""
    is_last_resort: bool = False
    """Whether it is both rare and slow to try."""
    terms: tuple[str, ...] = ()
    """The names that it concerns, if `why` tells all of it."""
    switches: frozenset[str] = frozenset()
    """The variants that it turns on, or off if they are on."""
    tyre: Setup | None = None
    """The set as another version or program reads it."""

    @cached_property
    def unknowns(self) -> tuple[Node, ...]:
        if not any(isinstance(used, Node) for used in self.uses):
            return ()
        new = (part for places in self.changes.values() for node in places.values() for part in node.parts())
        return tuple(dict.fromkeys(part for part in new if part.op == "unknown"))

    @cached_property
    def uses(self) -> frozenset[Any]:
        """What it brings into its equations."""
        return frozenset().union(
            *(new.uses - old.uses for places in self.changes.values() for old, new in places.items())
        )

    @cached_property
    def nudged(self) -> dict[Node, Any]:
        return self.moved(1.0)

    def moved(self, nudges: float) -> dict[Node, Any]:
        return {node: node.value + nudges * self.nudge for node in self.unknowns}

    @property
    def is_guess(self) -> bool:
        return bool(self.unknowns) and not self.nudge

    @property
    def old_parts(self) -> list[Node]:
        return [part for places in self.changes.values() for part in places]

    @cached_property
    def term(self) -> str | None:
        """The symbol that it changes, if there is just one."""
        return next(iter(self.changes)) if len(self.changes) == 1 else None


def unknown(start: float) -> Node:
    return Node("unknown", value=np.float64(start))


class Account:
    """The reference with these faults. `numbers` holds the fitted value of each unknown."""

    def __init__(self, reference: Graph, faults: Iterable[Fault] = (), numbers: Mapping[Node, Any] = {}) -> None:
        self.reference, self.faults = reference, tuple(dict.fromkeys(faults))
        self.numbers = {node: numbers.get(node, node.value) for fault in self.faults for node in fault.unknowns}

    def but(
        self, added: Iterable[Fault] = (), dropped: Iterable[Fault] = (), numbers: Mapping[Node, Any] = {}
    ) -> Account:
        dropped = set(dropped)
        kept = [fault for fault in self.faults if fault not in dropped]
        return Account(self.reference, [*kept, *added], {**self.numbers, **numbers})

    @property
    def cost(self) -> float:
        return sum(fault.cost for fault in self.faults)

    @cached_property
    def graph(self) -> Graph:
        """The equations that the faults' changes are made in."""
        tyre = next((fault.tyre for fault in self.faults if fault.tyre), self.reference.tyre)
        return _switched(self.reference, tyre, frozenset().union(*(fault.switches for fault in self.faults)))

    @cached_property
    def places(self) -> dict[str, dict[Node, Node]]:
        """For each changed symbol, what has become of every part of its tree."""
        trees, changes = self.graph.trees, dict[str, list[Fault]]()
        for fault in self.faults:
            for name in fault.changes.keys() & trees.keys():
                changes.setdefault(name, []).append(fault)
        return {name: _rebuilt(name, trees[name], tuple(faults)) for name, faults in changes.items()}

    @cached_property
    def trees(self) -> Mapping[str, Node]:
        trees = self.graph.trees
        return trees | {name: places[trees[name]] for name, places in self.places.items()}

    @cached_property
    def users(self) -> dict[str, set[str]]:
        """For each symbol, all that depends on it."""
        return users(self.trees)


def single_variants(tyre: Setup) -> list[str]:
    """Those in force, with each that is made of parts taken apart."""
    return [variant.name for variant in tyre.version.in_force(tyre.variants) if not variant.parts]


@lru_cache(maxsize=512)
def _switched(reference: Graph, tyre: Setup, switches: frozenset[str]) -> Graph:
    if tyre is reference.tyre and not switches:
        return reference
    catalogue, own = tyre.version.catalogue, single_variants(tyre)
    added = [name for name in catalogue if name in switches and name not in own]
    taken = {catalogue[name].group for name in added} - {""}
    kept = [name for name in own if name not in switches and catalogue[name].group not in taken]
    return Graph(tyre, [name for name in catalogue if name in (*kept, *added)], reference.given, reference.outputs)


@lru_cache(maxsize=4096)
def _rebuilt(name: str, tree: Node, faults: tuple[Fault, ...]) -> dict[Node, Node]:
    """From the leaves up, so that changes in different places do not depend on their order."""
    places: dict[Node, Node] = {}
    for node in reversed(list(tree.parts())):
        places[node] = node.with_args(tuple(places.get(argument, argument) for argument in node.args))
        for fault in faults:
            if new := fault.changes[name].get(node):
                places[node] = new.replaced(places)
    return places
