"""The search within one stage: from a promising account, try what a scan of all faults suggests, until one holds."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from mfref.arrays import Array
from mfref.checking.diagnosis import pursuit
from mfref.checking.diagnosis.case import Sample, spread
from mfref.checking.diagnosis.conventions import KINDS
from mfref.checking.diagnosis.effects import effects, fitted, misses_of_pairs, slopes
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.standing import Move, Standing
from mfref.checking.diagnosis.trees import Node

FEW_LOOKS = 3
"""The scans that a stage gets even when patience has run out."""
_PLAINLY_RIGHT, _FEW_FAULTS = 1.5, 6.0
_SECOND_THOUGHTS = 3
_CLEAR_GAIN = 1.0
# Many small faults can mimic a large one. So the second look is from the best single fault, and then every other one is
# from an account that has few.
_THRIFT = (20, 4, 1)
_ENOUGH_ACCOUNTS = 4
_ALMOST = 30.0
_GUESSES = 5
_LOOKS_PER_PAIRING = 4
# Faults that move values by this share of the peak are tried in pairs. So many take about two scans' time.
_GROSS, _MOST_PAIRED, _ROWS_OF_PAIRS, _PAIRS = 0.03, 700, 6, 30
# Or else the many ways to mistake one symbol for another would crowd out a lost decimal point.
_HEAD_START = 0.15


def nearest(standing: Standing, sample: Sample, starts: Sequence[Account], looks: int) -> Account:
    """The likeliest account that holds, or else the nearest. `looks` is how many scans it may make."""
    tried: dict[frozenset[Fault], tuple[float, Account]] = {}
    looked = {frozenset((account := starts[0]).faults)}
    through: list[Array] = []
    holding: list[Account] = []
    doubts = _SECOND_THOUGHTS
    for look in range(looks):
        scan = _Scan(standing, sample, account, last_resorts=look % 2 == 1)
        if not (through := through or scan.lenses):
            break
        paired = scan.pairs() if look < looks // _LOOKS_PER_PAIRING and not holding else ()
        for proposal in itertools.chain(() if look else starts, scan.proposals(), paired):
            if (key := frozenset(proposal.faults)) in tried:
                continue
            proposal = fitted(sample, proposal, _new_unknowns(standing, proposal))
            if 1 < np.max(abs(residuals := sample.residuals(proposal))) < _ALMOST:
                residuals = sample.residuals(proposal := standing.refitted(sample, proposal))
            tried[key] = pursuit.badness(residuals, through), proposal
            if np.all(abs(residuals) <= 1):
                tried[key] = np.inf, proposal
                if standing.keeps(proposal := standing.pruned(sample, proposal), *sample.outputs, closed_only=True):
                    holding.append(proposal)
                    is_plain = proposal.cost <= standing.account.cost + _PLAINLY_RIGHT
                    if is_plain or len(holding) % _ENOUGH_ACCOUNTS == 0:
                        break
        # Fitted numbers can stand in for plainer faults, so an account that needs several is not taken at once.
        if holding and (not (doubts := doubts - 1) or any(_is_plain(standing, each) for each in holding)):
            break
        if standing.patience < 0 and look + 1 >= FEW_LOOKS:
            break
        if not (waiting := {key: each for key, each in tried.items() if key not in looked}):
            break
        if not look:  # a unit or sign that clearly helps is mended before anything else is judged
            enough = tried[frozenset(account.faults)][0] - _CLEAR_GAIN
            waiting = {k: x for k, x in waiting.items() if x[0] < enough and _is_reading(standing, x[1])} or waiting
        price = pursuit.PRICE * (_THRIFT[0] if not look else _THRIFT[1 + look % 2 * (not holding)])
        account = min(waiting.values(), key=lambda each: each[0] + price * each[1].cost)[1]
        looked.add(frozenset(account.faults))
    if holding:
        return min(holding, key=lambda each: standing.unlikeliness(sample, each))
    return min(tried.values(), key=lambda each: each[0] + 2 * pursuit.PRICE * each[1].cost, default=(0, starts[0]))[1]


def _is_plain(standing: Standing, account: Account) -> bool:
    return len(standing.new(account)) == 1 or account.cost - standing.account.cost < _FEW_FAULTS


def _is_reading(standing: Standing, account: Account) -> bool:
    return all(fault.kind in KINDS for fault in standing.new(account))


def _new_unknowns(standing: Standing, account: Account) -> list[Node]:
    return [node for fault in standing.new(account) for node in fault.unknowns]


class _Scan:
    """What every possible move would do from one account."""

    def __init__(self, standing: Standing, sample: Sample, account: Account, *, last_resorts: bool) -> None:
        self.sample, self.account, (name,) = sample, account, sample.outputs
        self.new = standing.new(account)
        self.faults = faults = standing.possible(account, name, last_resorts=last_resorts)
        standing.patience -= len(faults)
        rows, self.residuals = effects(sample, account, faults), sample.residuals(account)
        self.undoing = [Move(dropped=(fault,)) for fault in standing.loose(account)]
        self.undoing += [move for fault in account.faults for move in standing.equivalents.get(fault, ())]
        self.undoing += standing.turns(name)
        undone = [account.but(*move) for move in self.undoing]
        self.every = pursuit.Effects(
            np.vstack([rows, *(sample.residuals(each) - self.residuals for each in undone)]),
            np.array([*(fault.cost for fault in faults), *(each.cost - account.cost for each in undone)]),
            np.array([*(bool(fault.nudge) for fault in faults), *[False] * len(undone)], dtype=bool),
        )
        self.kept = self.every.distinct()
        self.distinct, unknowns = self.every.taken(self.kept), _new_unknowns(standing, account)
        self.fitted = slopes(sample, account, unknowns)[1] if unknowns else np.zeros((0, len(sample)))
        self.lenses = pursuit.lenses(self.distinct, self.residuals) if len(self.kept) else []

    def proposals(self) -> Iterator[Account]:
        first = np.flatnonzero(self.kept >= len(self.faults))
        for amounts in pursuit.combinations(self.distinct, self.residuals, self.fitted, self.lenses, first):
            proposal = self.account
            for index, amount in amounts.items():
                proposal = proposal.but(*self._move(self.kept[index], amount))
            yield proposal
        yield from (self.account.but(*move) for move in self.undoing)
        # A number that starts from a rough guess shows its worth only once it is fitted.
        guessed = [index for index in self.kept if index < len(self.faults) and self.faults[index].is_guess]
        left = np.mean(np.log(abs(self.residuals + self.every.rows[guessed]) + 0.5), axis=1)
        best: dict[tuple[str | None, str], Fault] = {}
        for fault in (self.faults[guessed[index]] for index in np.argsort(left)):
            best.setdefault((fault.term, fault.why), fault)
        yield from (self.account.but([fault]) for fault in list(best.values())[:_GUESSES])
        # One that came near shows the place, where another shape may be exact, or one round the whole term.
        for old in (fault for fault in self.new if fault.is_guess and fault.kind == "equation"):
            rivals = (self.faults[index] for index in guessed if self.faults[index].term == old.term)
            places = old.old_parts, [self.account.graph.trees.get(old.term or "")]
            yield from (self.account.but([fault], [old]) for fault in rivals if fault.old_parts in places)

    def pairs(self) -> Iterator[Account]:
        """Gross faults do not add up, and hide each other. So each pair of them is computed, at a few points."""
        sample, (name,) = self.sample, self.sample.outputs
        gross = _GROSS * sample.taken(sample.case.scale) / sample.tolerance
        is_gross = np.mean(abs(self.every.rows[: len(self.faults)]) > gross, axis=1) > 0.2
        faults = [self.faults[index] for index in self.kept if index < len(self.faults) and is_gross[index]]
        faults.sort(key=lambda fault: fault.cost - _HEAD_START * (fault.kind == "coefficient"))
        faults = [fault for fault in faults if not fault.unknowns][:_MOST_PAIRED]
        wrong = np.zeros_like(sample.case.usable[name])
        wrong[sample.rows] = abs(self.residuals) > gross
        if faults and wrong.sum() >= _ROWS_OF_PAIRS:
            few = Sample(sample.case, {name: spread(wrong, _ROWS_OF_PAIRS)})
            costs = np.array([fault.cost for fault in faults])
            scores = misses_of_pairs(few, self.account, faults) + 3 * pursuit.PRICE * (costs + costs[:, None])
            for pair in zip(*np.unravel_index(np.argsort(scores, axis=None)[:_PAIRS], scores.shape), strict=True):
                yield self.account.but(faults[index] for index in pair)

    def _move(self, index: int, amount: float) -> Move:
        if index >= len(self.faults):
            return self.undoing[index - len(self.faults)]
        return Move((self.faults[index],), (), self.faults[index].moved(amount))
