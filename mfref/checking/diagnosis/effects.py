"""What each of thousands of faults would do to the residuals, one array operation for all the edits of a term."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from mfref.arrays import Array
from mfref.checking.diagnosis.case import Sample
from mfref.checking.diagnosis.evaluation import Evaluation
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.trees import Node

# Each edit of a term in the loop of a root takes a solve of its own, so only those up to this cost are tried.
_COMMON = 1.7
_DAMPINGS = np.array([1e-13, 1e-8, 1e-5, 1e-3, 3e-2, 0.3, 3.0, 30.0])


def effects(sample: Sample, account: Account, faults: Sequence[Fault]) -> Array:
    """For each fault, the change of the residuals if it is added to the account."""
    values = sample.values(account, keep=True)
    residuals = sample.residuals(values)
    found = np.zeros((len(faults), len(sample)))
    of_terms, singly = _sorted(sample, account, faults)
    for index in singly:
        found[index] = sample.residuals(account.but([faults[index]], numbers=faults[index].nudged)) - residuals
    for trials in of_terms:
        found[trials.indices] = trials.residuals(sample, values, sample.rows.shape) - residuals
    return found


def misses_of_pairs(sample: Sample, account: Account, faults: Sequence[Fault]) -> Array:
    """The mean logarithm of the residuals with each two faults, if that of the row does not act on the other's term."""
    values, shape = sample.values(account, keep=True), (len(faults), len(sample.rows))
    of_terms, _ = _sorted(sample, account, faults)

    def with_own_trials(trials: _Trials) -> Node:
        is_own, own = np.zeros(shape, dtype=bool), np.zeros(shape)
        is_own[trials.indices], own[trials.indices] = True, trials.values(values, sample.rows.shape)
        return Node("computed", value=lambda values: np.where(is_own, own, values.of(trials.tree)))

    firsts = values.changed({trials.name: with_own_trials(trials) for trials in of_terms})
    found = np.full((len(faults), len(faults)), np.inf)
    for trials in of_terms:
        found[trials.indices] = np.mean(np.log(abs(trials.residuals(sample, firsts, shape)) + 0.5), axis=-1)
    return found


def _sorted(sample: Sample, account: Account, faults: Sequence[Fault]) -> tuple[list[_Trials], list[int]]:
    """The faults that can be tried together, term by term, and those that must be tried singly."""
    roots = [name for name, tree in account.trees.items() if tree.op == "root"]
    circling = {name for root in roots for name in account.users[root] if root in account.users[name]}
    by_term: dict[str, dict[tuple[Node, ...], list[int]]] = {}
    singly = []
    for index, fault in enumerate(faults):
        if not (name := fault.term) or name in sample.fed or (name in circling and fault.cost <= _COMMON):
            singly.append(index)
        elif name in account.trees and name not in circling and fault.uses.isdisjoint(account.users[name]):
            by_term.setdefault(name, {}).setdefault(tuple(fault.changes[name]), []).append(index)
    return [_Trials(name, list(groups.values()), faults, account) for name, groups in by_term.items()], singly


class _Trials:
    """A term under each of many faults. Those of one group change the same places."""

    def __init__(self, name: str, groups: list[list[int]], faults: Sequence[Fault], account: Account) -> None:
        self.name, self.tree, self.places = name, account.trees[name], account.places.get(name)
        self.indices = [index for group in groups for index in group]
        self.groups = [[faults[index] for index in group] for group in groups]

    def residuals(self, sample: Sample, values: Evaluation, shape: tuple[int, ...]) -> Array:
        held = {node: value for group in self.groups for fault in group for node, value in fault.nudged.items()}
        tried = values.changed({self.name: Node("computed", value=partial(self.values, shape=shape))}, held)
        return sample.residuals(tried)

    def values(self, values: Evaluation, shape: tuple[int, ...]) -> Array:
        """`shape` is that of the term's values without these faults."""
        found = np.empty((len(self.indices), *shape))
        start = 0
        for group in self.groups:
            stand_ins = {}
            for old in group[0].changes[self.name]:
                stacked = np.empty((len(group), *shape))
                for row, fault in zip(stacked, group, strict=True):
                    new = fault.changes[self.name][old]
                    row[:] = values.of(new.replaced(self.places) if self.places else new)
                stand_ins[self.places.get(old) if self.places else old] = stacked
            found[start : start + len(group)] = _with(values, self.tree, stand_ins)
            start += len(group)
        return found


def _with(values: Evaluation, node: Node, stand_ins: Mapping[Any, Array]) -> Any:
    if node in stand_ins:
        return stand_ins[node]
    if node.inside.isdisjoint(stand_ins):
        return values.of(node)
    return values.once(node, lambda argument: _with(values, argument, stand_ins))


def slopes(sample: Sample, account: Account, unknowns: Sequence[Node]) -> tuple[Array, Array]:
    """The residuals, and a row of their derivatives for each unknown."""
    at = np.array([account.numbers[node] for node in unknowns])
    nudges = {node: fault.nudge for fault in account.faults for node in fault.unknowns}
    steps = 1e-7 * abs(at) + 1e-3 * np.array([nudges[node] for node in unknowns]) + 1e-300
    found = _at(sample, account, unknowns, np.vstack([at, at + np.diag(steps)]))
    return found[0], (found[1:] - found[0]) / steps[:, None]


def fitted(sample: Sample, account: Account, unknowns: Sequence[Node], rounds: int = 12) -> Account:
    """Levenberg and Marquardt's steps. All dampings are tried in one evaluation, which a library would not do."""
    for _ in range(rounds if unknowns else 0):
        residuals, jacobian = slopes(sample, account, unknowns)
        lengths = np.linalg.norm(jacobian, axis=1) + 1e-300
        left, sizes, right = np.linalg.svd(np.nan_to_num(jacobian / lengths[:, None]), full_matrices=False)
        steps = (sizes / (sizes**2 + _DAMPINGS[:, None]) * (right @ residuals)) @ left.T / lengths
        trials = np.array([account.numbers[node] for node in unknowns]) - steps
        squares = np.sum(_at(sample, account, unknowns, trials) ** 2, axis=1)
        gain = 1 - squares.min() / (residuals @ residuals + 1e-300)
        if gain > 0:
            account = account.but(numbers=dict(zip(unknowns, trials[np.argmin(squares)], strict=True)))
        if gain < 0.01 or squares.min() < 1e-4:
            break
    return account


def _at(sample: Sample, account: Account, unknowns: Sequence[Node], trials: Array) -> Array:
    values = sample.values(account).changed(held=dict(zip(unknowns, trials.T[:, :, None], strict=True)))
    return np.broadcast_to(sample.residuals(values), (len(trials), len(sample)))
