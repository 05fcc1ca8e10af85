"""Where a search stands: the faults that are established, and the values that they reproduce."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mfref.arrays import Array, Mask, Points
from mfref.checking.diagnosis import pursuit
from mfref.checking.diagnosis.case import Case, Sample, spread
from mfref.checking.diagnosis.catalogue import Catalogue
from mfref.checking.diagnosis.conventions import KINDS
from mfref.checking.diagnosis.effects import effects, fitted
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.graph import result
from mfref.checking.diagnosis.trees import Node, upstream

ROWS = 120
FEWEST_VALUES = 6
"""Fewer can show a unit or a sign, but nothing else."""
_WITNESSES = 32
_PATIENCE, _PATIENCE_WITH_SETS = 380_000, 900_000
_PRICE_OF_HARM, _PRICE_OF_DISTANCE = 3.0, 0.25


class Move(NamedTuple):
    """The arguments of `Account.but`."""

    added: tuple[Fault, ...] = ()
    dropped: tuple[Fault, ...] = ()
    numbers: Mapping[Node, Any] = {}


class Standing:
    def __init__(self, case: Case) -> None:
        self.case, rows = case, spread(case.set_of >= 0, 200)
        sizes = {name: size * case.tyre.sign(name) for name, size in case.own.evidence.si_factors.items()}
        self.catalogue = Catalogue(case.reference, {name: x[rows] for name, x in case.given.items()}, sizes)
        self.account = Account(case.reference)
        self.closed = {name: np.zeros_like(rows) for name in case.outputs}
        """The values that the account reproduces."""
        self.allowed = dict(case.tolerance)
        """How closely. It widens where a negligible difference has no cause."""
        self.equivalents: dict[Fault, list[Move]] = {}
        self.patience = _PATIENCE_WITH_SETS if case.probes else _PATIENCE
        """How many more faults may be tried before the search hurries. Unlike time, it is the same on every machine."""
        self._seen = dict(self.closed)
        self._settled: set[Fault] = set()
        self._distances: dict[str, float] = {}
        self._harmful: dict[str, set[Fault]] = {name: set() for name in case.outputs}
        self._harmless: dict[tuple[str, int], set[Fault]] = {}

    def wrong(self, account: Account, name: str, rows: Mask, tolerance: Points | None = None) -> Mask:
        return rows & (abs(self.case.errors(account)[name]) > (tolerance or self.allowed)[name])

    def keeps(self, account: Account, but: str = "", *, closed_only: bool = False) -> bool:
        """Whether all that was reproduced still is, and what was not is no further off."""
        errors = self.case.errors(account)
        for name, rows in self._seen.items():
            if name != but and rows.any():
                off = abs(errors[name][rows]) / self.allowed[name][rows]
                is_further = not closed_only and _distance(off) > self._distances.get(name, np.inf)
                if is_further or np.any(off[self.closed[name][rows]] > 1):
                    return False
        return True

    def unlikeliness(self, sample: Sample, account: Account) -> float:
        """Of an account that holds. A true fault seldom takes another output further off, and often nearer."""
        is_harmful = bool(self._distances) and not self.keeps(account, *sample.outputs)
        errors, usable = self.case.errors(account), self.case.usable
        others = (name for name in self.case.outputs if name not in sample.outputs and usable[name].any())
        ahead = sum(_distance(abs(errors[name] / self.allowed[name])[usable[name]]) for name in others)
        return account.cost + misfit(sample, account) + _PRICE_OF_HARM * is_harmful + _PRICE_OF_DISTANCE * ahead

    def sample(
        self, name: str, rows: Mask, account: Account, count: int = ROWS, tolerance: Points | None = None
    ) -> Sample:
        """Some of these rows, some that are closed, and some that the account has wrong, however rare they are."""
        every = rows | self.closed[name]
        chosen = spread(rows, count - count // 4) | spread(self.closed[name], count // 4)
        chosen |= spread(self.wrong(account, name, every), count // 6)
        return Sample(
            self.case,
            {name: chosen | spread(every & ~chosen, max(count - int(chosen.sum()), 0))},
            tolerance or self.allowed,
        )

    def close(self, name: str, rows: Mask) -> None:
        self.closed[name], self._seen[name] = rows, self._seen[name] | rows

    def turn_to(self, name: str | None, rows: Mask | bool = False) -> None:
        """From now on, the faults that other outputs rest on stay, or give way only to their equivalents."""
        if name:
            self._seen[name] = self._seen[name] | rows
        self._settled, errors = set(), self.case.errors(self.account)
        self._distances = {
            other: 0.01 + _distance(abs(errors[other] / self.allowed[other])[seen])
            for other, seen in self._seen.items()
            if other != name and np.any(seen & ~self.closed[other])
        }
        for fault in self.account.faults:
            moves = self.equivalents.get(fault, ())
            self.equivalents[fault] = [move for move in moves if self.keeps(self.account.but(*move), name or "")]
            without = self.case.errors(self.account.but(dropped=[fault]))
            for other in self._seen.keys() - {name}:
                if np.any(self._seen[other] & (abs(without[other] - errors[other]) > self.allowed[other])):
                    self._settled |= {fault, *(move.added[0] for move in self.equivalents.get(fault, ()))}

    def hand_on_equivalents(self, before: Account) -> None:
        """Where a fault has given way to one of them, the others are still in the running."""
        for old in (fault for fault in before.faults if fault not in self.account.faults):
            moves = self.equivalents.get(old, [])
            for heir in (move.added for move in moves if move.added[0] in self.account.faults):
                own = self.equivalents.setdefault(heir[0], [])
                known = {heir, *(move.added for move in own)}
                own += [move._replace(dropped=heir) for move in moves if move.added not in known]

    def turns(self, name: str) -> list[Move]:
        """Other axes, as far as the other outputs allow."""
        return [Move(signs) for signs in self.catalogue.turns(name) if self.keeps(self.account.but(signs), name)]

    def loose(self, account: Account) -> list[Fault]:
        return [fault for fault in account.faults if fault not in self._settled]

    def new(self, account: Account) -> list[Fault]:
        return [fault for fault in self.loose(account) if fault not in self.account.faults]

    def refitted(self, sample: Sample, account: Account, rounds: int = 4) -> Account:
        return fitted(sample, account, [node for fault in self.loose(account) for node in fault.unknowns], rounds)

    def pruned(self, sample: Sample, account: Account) -> Account:
        """Without the faults that are not needed, the dearest first."""
        for fault in sorted(self.loose(account), key=lambda fault: -fault.cost):
            if sample.holds(without := self.refitted(sample, account.but(dropped=[fault]))):
                account = without
        return account

    def possible(self, account: Account, name: str, *, last_resorts: bool = False) -> list[Fault]:
        """The faults that could act on this output without harm to another."""
        is_scant, present = self.case.usable[name].sum() < FEWEST_VALUES, set(account.faults)
        faults = (each for each in self.catalogue.faults(account, [name]) if last_resorts or not each.is_last_resort)
        return self.harmless(
            [each for each in faults if each not in present and (each.kind in KINDS or not is_scant)], name
        )

    def harmless(self, faults: list[Fault], but: str) -> list[Fault]:
        """Those that leave the closed values of the other outputs alone."""
        for name, rows in self.closed.items():
            if name == but or not rows.any():
                continue
            known = self._harmless.setdefault((name, int(rows.sum())), set())
            reached = {None, *upstream(self.account.trees, [result(name)])}
            harmful = self._harmful[name]
            if new := [
                fault for fault in faults if fault.term in reached and fault not in known and fault not in harmful
            ]:
                sample = Sample(self.case, {name: spread(rows, _WITNESSES)}, self.allowed)
                changes = abs(effects(sample, self.account, new)).max(axis=1)
                known |= {
                    fault for fault, most in zip(new, changes, strict=True) if most <= (1e-3 if fault.nudge else 1.5)
                }
                harmful |= set(new) - known
            faults = [fault for fault in faults if fault not in harmful]
        return faults


def _distance(off: Array) -> float:
    return float(np.mean(np.log(np.maximum(off, 1))))


def misfit(sample: Sample, account: Account) -> float:
    """Of an account that holds, on the scale of costs: under a loose tolerance, a much better fit outweighs them."""
    return float(0.75 * np.log(np.mean(sample.residuals(account) ** 2) + pursuit.NOISE**2))
