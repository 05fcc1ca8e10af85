"""What the candidate gave, in the set's own axes, and how far an account is from it."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from mfref.arrays import Array, Mask, Points, Rows
from mfref.checking.comparison import FLOAT_LITERALS, NEGLIGIBLE, Comparison, Probe
from mfref.checking.diagnosis.evaluation import Evaluation
from mfref.checking.diagnosis.faults import Account
from mfref.checking.diagnosis.graph import Graph, result
from mfref.checking.diagnosis.trees import Node, symbol, upstream

HOPELESS = 1e15
# Rounding errors reach their bound, and a fit lands near the truth, not on it.
_FITTING_ROOM = 1.5
_LEFT_BY_ROUNDING = 1e-4
_BLOCK = 8192
_WIDE_CHOICE = 1e-3


class Case:
    """Arrays hold the points of the user's own set, and then those of each probe."""

    def __init__(self, own: Comparison, probes: Sequence[Probe]) -> None:
        self.own, self.probes = own, probes
        self.comparisons = comparisons = [own, *(probe.comparison for probe in probes)]
        self.tyre = tyre = self.own.tyre
        self.set_of = np.concatenate([np.full(len(each.evidence), at) for at, each in enumerate(comparisons)])
        self.inputs: Points = {
            name: np.concatenate([each.evidence.inputs[name] for each in comparisons])
            for name in self.own.evidence.inputs
        }
        self.given = {name: tyre.sign(name) * values for name, values in self.inputs.items()} | self._coefficients()
        names = list(self.own.evidence.outputs)
        self.reference = Graph(tyre, tyre.variants, self.given, names)
        self.outputs = [name for name in upstream(self.reference.trees, names) if name in names]

        def joined[Kind: np.generic](parts: Sequence[NDArray[Kind]]) -> dict[str, NDArray[Kind]]:
            return dict(zip(names, np.concatenate(parts, axis=1), strict=True))

        self.usable = joined([_usable(each) for each in comparisons])
        observed = joined([np.where(_usable(each), each.observed, 0.0) for each in comparisons])
        self.observed = {name: tyre.sign(name) * values for name, values in observed.items()}
        self.scale = joined([np.where(each.scale > 0, each.scale, 1.0) for each in comparisons])
        self.tolerance = joined([_widened(each, each.negligible) for each in comparisons])
        self.lenient = joined([each.lenient for each in comparisons])
        self.negligible = joined([_negligible(each) for each in comparisons])
        self.near = joined([np.maximum(_widened(each, each.lenient), _negligible(each)) for each in comparisons])
        self.fed: dict[str, Array] = {}
        """The candidate's own values of outputs that are not understood, for the terms that use them."""
        self._latest: tuple[Account | None, Points] = None, {}

    def _coefficients(self) -> dict[str, Array]:
        """Those that differ between the sets, point by point."""
        sets = [each.tyre.constants() for each in self.comparisons]
        columns = {key.name: [each.get(key, value) for each in sets] for key, value in sets[0].items()}
        varied = {name: values for name, values in columns.items() if len(set(values)) > 1 and name not in self.inputs}
        return {name: np.array(values)[self.set_of] for name, values in varied.items()}

    def feed(self, name: str, account: Account) -> None:
        """Cut the graph at this output, so that what follows can be judged alone."""
        if name not in (*self.fed, *self._evaluated_again):
            values = self.everything.values(account)
            factor = Evaluation(account.trees, self.given, {name: np.float64(1)})[result(name)]
            self.fed[name] = np.where(self.usable[name], self.observed[name] / factor, values[name])
            self._latest = None, {}
            del self.everything

    @cached_property
    def _evaluated_again(self) -> list[str]:
        """The terms that the model also needs under other conditions, where the candidate has not given them."""
        trees = self.reference.trees
        repeats = [
            part
            for name in upstream(trees, self.outputs)
            for part in trees[name].parts()
            if part.op in ("again", "root")
        ]
        return upstream(trees, [name for part in repeats for name in part.uses])

    @cached_property
    def everything(self) -> Sample:
        return Sample(self, self.usable)

    def errors(self, account: Account) -> Points:
        """For each output and point, in SI."""
        if self._latest[0] is not account:
            values, observed = self.everything.values(account), self.observed
            errors = {name: np.nan_to_num(values[result(name)] - observed[name], nan=HOPELESS) for name in observed}
            self._latest = account, {name: np.where(self.usable[name], errors[name], 0.0) for name in observed}
        return self._latest[1]

    def worst_rows(self, account: Account, count: int) -> Rows:
        """So many for each output. Block by block, since an evaluation keeps every part of every equation."""
        misses = np.zeros((len(self.outputs), len(self.set_of)))
        for start in range(0, len(self.set_of), _BLOCK):
            rows = slice(start, start + _BLOCK)
            values = Evaluation(account.trees, {name: x[rows] for name, x in self.given.items()}, account.numbers)
            for miss, name in zip(misses, self.outputs, strict=True):
                error = np.nan_to_num(abs(values[result(name)] - self.observed[name][rows]), nan=HOPELESS)
                miss[rows] = self.usable[name][rows] * error / self.near[name][rows]
        return np.argpartition(-misses, count, axis=1)[:, :count].ravel()


class Sample:
    """Some values of some outputs. Residuals are in multiples of the tolerance, one output after the other."""

    def __init__(
        self, case: Case, chosen: Mapping[str, Mask], tolerance: Points | None = None, *, fed: bool = True
    ) -> None:
        self.case, self.outputs = case, list(chosen)
        self.rows = rows = np.flatnonzero(np.any([*chosen.values()], axis=0) | (chosen is case.usable))
        self.given = {name: values[rows] for name, values in case.given.items()}
        self.fed = {name: values[rows] for name, values in case.fed.items()} if fed else {}
        self._chosen = {name: np.flatnonzero(mask[rows]) for name, mask in chosen.items()}
        self._observed = self.taken(case.observed)
        self.tolerance = self.taken(tolerance or case.tolerance)
        self._latest: Evaluation | None = None

    def __len__(self) -> int:
        return len(self._observed)

    def taken(self, columns: Points) -> Array:
        return np.concatenate([columns[name][self.rows][at] for name, at in self._chosen.items()])

    def values(self, account: Account, *, keep: bool = False) -> Evaluation:
        """`keep` says that the accounts which follow will be much like this one."""
        trees = account.trees
        if self.fed:  # what uses such an output gets the candidate's value, and its own result stays the account's
            trees = _cut(trees, self.fed)
        if keep or (latest := self._latest) is None:
            self._latest = Evaluation(trees, {**self.given, **self.fed}, account.numbers)
            return self._latest
        numbers = {node: x for node, x in account.numbers.items() if latest.held.get(node) is not x}
        return latest.changed({name: x for name, x in trees.items() if latest.trees.get(name) is not x}, numbers)

    def residuals(self, of: Account | Evaluation) -> Array:
        values = self.values(of) if isinstance(of, Account) else of
        predicted = np.broadcast_arrays(np.empty(len(self.rows)), *(values[result(name)] for name in self.outputs))[1:]
        parts = [
            each if len(at) == len(self.rows) else each[..., at]
            for each, at in zip(predicted, self._chosen.values(), strict=True)
        ]
        scaled = ((parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)) - self._observed) / self.tolerance
        return np.asarray(np.fmin(np.maximum(scaled, -HOPELESS), HOPELESS))

    def holds(self, account: Account) -> bool:
        return bool(np.all(abs(self.residuals(account)) <= 1))


def _cut(trees: Mapping[str, Node], fed: Points) -> Mapping[str, Node]:
    cut = dict(trees)
    for name in fed:
        own = f"own {name}"
        cut |= {own: trees[name], name: _given(name), result(name): _renamed(trees[result(name)], name, own)}
    return cut


@lru_cache(maxsize=64)
def _given(name: str) -> Node:
    return Node("given", value=name)


@lru_cache(maxsize=256)
def _renamed(tree: Node, old: str, new: str) -> Node:
    return tree.replaced({part: symbol(new) for part in tree.parts() if part.op == "symbol" and part.value == old})


def spread(mask: Mask, count: int) -> Mask:
    """At most so many of the rows, always the same ones."""
    rows = np.flatnonzero(mask)
    chosen = np.zeros_like(mask)
    chosen[np.random.default_rng(0).permutation(rows[:: max(1, len(rows) // _BLOCK)])[:count]] = True
    return chosen


def _usable(comparison: Comparison) -> Mask:
    """The few numbers of an output that is mostly not finite could be explained by anything."""
    mostly_finite = comparison.not_finite.sum(axis=1) < 0.7 * comparison.given.sum(axis=1)
    usable = comparison.given & ~comparison.not_finite & mostly_finite[:, None]
    # Where code may choose between very different values, a fault elsewhere changes both of them.
    is_free = comparison.guards > _WIDE_CHOICE * abs(comparison.expected)
    is_wrong = np.any(usable & ~is_free & (comparison.error > comparison.negligible), axis=1, keepdims=True)
    return usable & ~(is_free & is_wrong)


def _sizes(comparison: Comparison) -> Array:
    """How large each output is against the reference's."""
    usable = _usable(comparison)
    found, right = (
        np.quantile(np.where(usable, abs(x), 0), 0.9, axis=1) for x in (comparison.observed, comparison.expected)
    )
    return np.asarray(np.nan_to_num(found / right, nan=1.0, posinf=1.0)[:, None])


def _widened(comparison: Comparison, tolerance: Array) -> Array:
    """Arithmetic and the rounding of inputs move an output that is too large by more, and one too small by less."""
    evidence, sizes = comparison.evidence, np.clip(_sizes(comparison), 1e-6, 1e3)
    arithmetic = (FLOAT_LITERALS + evidence.strict.share) * comparison.scale * (not evidence.allowed)
    wide = _FITTING_ROOM * (tolerance * np.maximum(sizes, 1) - arithmetic * np.maximum(1 - sizes, 0))
    if any(np.any(evidence.strict.rounding.get(name, 0) > 1e-9 * abs(x).max()) for name, x in evidence.inputs.items()):
        # A large fault also changes the slopes through which that rounding acts.
        rounding = max(
            np.max(evidence.strict.rounding.get(name, 0)) / (abs(x).max() or 1) for name, x in evidence.inputs.items()
        )
        errors = np.where(_usable(comparison), comparison.error, 0).max(axis=1, keepdims=True)
        wide += min(_LEFT_BY_ROUNDING, 10 * rounding) * errors
    return np.asarray(wide)


def _negligible(comparison: Comparison) -> Array:
    """The user's own tolerance takes its place."""
    return np.asarray(
        NEGLIGIBLE * (not comparison.evidence.allowed) * comparison.scale * np.minimum(_sizes(comparison), 1e3)
    )
