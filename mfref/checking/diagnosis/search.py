"""Adds faults to the reference, stage by stage, until it gives what the candidate gave."""

import logging
from functools import cached_property

import numpy as np

from mfref.arrays import Mask
from mfref.checking.diagnosis import narrowing, simplest
from mfref.checking.diagnosis.case import Case, Sample, spread
from mfref.checking.diagnosis.conventions import KINDS
from mfref.checking.diagnosis.effects import effects
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.nearest import FEW_LOOKS, nearest
from mfref.checking.diagnosis.readings import best_reading
from mfref.checking.diagnosis.stages import Stage, stages
from mfref.checking.diagnosis.standing import ROWS, Standing
from mfref.checking.diagnosis.trees import upstream
from mfref.checking.report import MANY_COEFFICIENTS
from mfref.models.curves import CURVE_OF, X, Y

progress = logging.getLogger("mfref.progress")
# The scans that a stage may take: as a rule, and if it is nearly right.
_LOOKS, _LOOKS_WHEN_NEAR = 9, 2
_WORTH_A_SECOND_LOOK = 8
_HOPEFUL = 10.0
_MOST_AT_ONCE = 10
_RESAMPLINGS = 3
_GROSS = 0.02
# Faults that cost more than this together can mimic almost any curve.
_MIMICKING = 11.5
_TWO_COMMON_MISTAKES = 2.0
# A value that is wrong by so many tolerances is not matched by chance, even if it is the only one.
_NO_CHANCE = 1e5
# Values within so many tolerances of zero must also be matched to this share of their own size.
_VANISHED, _MATCHED = 3.0, 1e-3
# How many times more than all that is left a fault must account for, without and with a fitted number:
# where its stage is reproduced but the fault is tiny, and where the stage is not reproduced.
_ABOVE_NOISE, _CONVINCING = (3.0, 8.0), (25.0, 200.0)


class Search(Standing):
    def __init__(self, case: Case) -> None:
        super().__init__(case)
        self.open: dict[str, Stage] = {}
        """For each output that is not understood, the first stage that is not."""
        self.leads: dict[str, Account] = {}
        """For those, the account that came nearest, though it proves nothing."""
        self._found_at: dict[Fault, tuple[str, Mask]] = {}
        """The output and the rows that showed each fault."""
        self._failed_from: dict[str, Account] = {}
        self._doubted: dict[Fault, Stage] = {}
        """Those of far-fetched accounts, each with the stage that suggested it."""

    def run(self) -> None:
        self._follow_a_source()
        every = stages(self.case)
        for count, stage in enumerate(every, 1):
            progress.info("diagnosing %s (stage %d of %d)", f"{stage.output} {stage.words}".strip(), count, len(every))
            self._explain(stage)
            if stage.output in self.open and all(later.output != stage.output for later in every[count:]):
                self._retry(stage.output, every)
        for name in list(self.open):  # a moment may have shown a fault that a force has too
            self._retry(name, every)
        self._drop_borrowed()
        simplest.drop_unneeded(self)
        simplest.gather_variants(self)
        for name in self.case.outputs if len(self.account.faults) <= _WORTH_A_SECOND_LOOK else ():
            self._reconsider(name)
        simplest.round_numbers(self)
        self.turn_to(None)  # which leaves the equivalents that hold for every output

    def has_own_numbers(self) -> bool:
        """Whether it reproduces a force in some stage, and changes few of the coefficients to do so."""
        return any(
            self.closed[name].any() and self._changed_numbers(name) < MANY_COEFFICIENTS
            for name in self.case.outputs
            if CURVE_OF.get(name) in (X, Y)
        )

    def _changed_numbers(self, name: str) -> int:
        reached = upstream(self.account.trees, [name])
        return sum(len(x.unknowns) or x.kind == "coefficient" for x in self.account.faults if x.term in reached)

    def _follow_a_source(self) -> None:
        """Code that follows the book throughout is told so, and not of each line."""
        for parts in self.catalogue.wholes.values():
            account = self.account.but(parts)
            if not any(self.wrong(account, name, rows).any() for name, rows in self.case.usable.items()):
                if all(rows.sum() >= ROWS / 4 for rows in self.case.usable.values()):
                    self.account = account
                return

    def _drop_borrowed(self) -> None:
        """A fault is no cause if all it did was to let an output use the candidate's own force."""
        for fault, (name, rows) in self._found_at.items() if self.case.fed else ():
            uncut = Sample(self.case, {name: rows | self.closed[name]}, fed=False)
            without = self.account.but(dropped=[fault])
            if (
                fault in self.account.faults
                and name in self.open
                and np.all(abs(uncut.residuals(self.account) - uncut.residuals(without)) < 1)
            ):
                self.account, self.closed[name] = without, np.zeros_like(rows)

    def _reconsider(self, name: str) -> None:
        """A fault's equivalents were chosen when few values were closed, and the true ones may have been left out."""
        if name not in self.open:
            self.turn_to(name)
            for fault in self.loose(self.account):
                output, rows = self._found_at.get(fault, (name, self.case.usable[name]))
                if np.any(self.case.usable[output] & ~rows) and fault.kind != narrowing.KIND:
                    simplest.simplify(self, fault, name)

    def _retry(self, name: str, every: list[Stage]) -> None:
        """What was learnt since may open the way. If not, later outputs go on from the candidate's own values."""
        if np.any(self.case.errors(self._failed_from[name])[name] != self.case.errors(self.account)[name]):
            del self.open[name]
            for stage in every:
                if stage.output == name and name not in self.open:
                    self._explain(stage)
        if name in self.open:
            self.case.feed(name, self.account)
            self._failed_from[name] = self.account

    def _explain(self, stage: Stage) -> None:
        name, case = stage.output, self.case
        rows = stage.rows | self.closed[name]
        if not self.wrong(self.account, name, rows).any():
            self.close(name, rows)
            return
        self.turn_to(name, rows)
        if name in self.open and self._is_hopeless(name):
            return
        before, found = self.account, self._nearest(stage, rows)
        whole = Sample(
            case, {name: spread(rows, 4 * ROWS) | spread(self.wrong(before, name, rows), ROWS)}, self.allowed
        )
        found = self.refitted(whole, found)
        is_exact = not self.wrong(found, name, rows).any()
        proven = self._beyond_doubt(whole, self.pruned(whole, found) if is_exact else found, is_exact=is_exact)
        if self.keeps(proven, closed_only=is_exact) and self._is_supported(proven, name, rows):
            self._adopt(proven, stage, is_exact=is_exact)
        if self.wrong(self.account, name, rows, case.near).any():
            if self.open.setdefault(name, stage) is stage:
                self._failed_from[name] = before
            self.leads[name] = found
        else:
            self._accept(name, rows, before)
        self._found_at |= {fault: (name, rows) for fault in self.account.faults if fault not in before.faults}

    def _adopt(self, account: Account, stage: Stage, *, is_exact: bool) -> None:
        """A far-fetched account stays a lead until it also reproduces values that it was not made for."""
        unconfirmed = [fault for fault in self.new(account) if self._doubted.get(fault, stage) is stage or not is_exact]
        is_whole = is_exact and not self.wrong(account, stage.output, self.case.usable[stage.output]).any()
        if is_whole or sum(fault.cost for fault in unconfirmed) < _MIMICKING:
            self.account = account
        elif is_exact:
            self._doubted = dict.fromkeys(unconfirmed, stage) | self._doubted

    def _accept(self, name: str, rows: Mask, before: Account) -> None:
        if self.wrong(self.account, name, rows).any():  # by a negligible amount, which is now the measure
            left = np.max(abs(self.case.errors(self.account)[name] / self.case.scale[name])[rows])
            self.allowed[name] = np.maximum(self.allowed[name], 2 * left * self.case.scale[name])
        self.close(name, rows)
        simplest.hoist(self, name)
        for fault in self.account.faults:
            if fault not in before.faults and fault.kind != narrowing.KIND:
                simplest.simplify(self, fault, name)
        self.hand_on_equivalents(before)

    def _is_hopeless(self, name: str) -> bool:
        """Whether nothing came near in the stage that failed. Later stages hold the same faults, and more."""
        rows, lead = self.open[name].rows, self.leads[name]
        now, nearer = (np.linalg.norm(self.case.errors(each)[name][rows]) for each in (self.account, lead))
        return bool(nearer * _HOPEFUL > now or self.patience < 0)

    def _nearest(self, stage: Stage, rows: Mask) -> Account:
        name, case = stage.output, self.case
        is_near = not self.wrong(self.account, name, rows, case.near).any()
        if is_near:
            looks = _LOOKS_WHEN_NEAR
        else:
            is_unpromising = name in self.open or sum(map(self._is_hopeless, self.open)) > 1 or self.patience < 0
            looks = FEW_LOOKS if is_unpromising else _LOOKS
        lead = self.leads.get(name, self.account)
        starts = [self.account, self.account.but(lead.faults, numbers={**lead.numbers, **self.account.numbers})]
        if not is_near:
            starts.append(self.account.but(self._reading))
        is_on_trial = any(self._doubted.get(fault, stage) is not stage for fault in self.new(lead))
        found = starts[1] if is_on_trial and name in self.open else self.account
        for _ in range(_RESAMPLINGS):
            sample = self.sample(name, stage.rows, found)
            found = nearest(self, sample, [found, *starts], looks)
            if not sample.holds(found) or not self.wrong(found, name, rows).any():
                break
        if not sample.holds(found) and sample.holds(refit := self._all_coefficients(sample)):
            return refit
        if self.wrong(found, name, rows, case.near).any():
            rough = self.sample(name, stage.rows, found, 2 * ROWS, case.near)
            return narrowing.narrowed(self, rough, found, _LOOKS_WHEN_NEAR * (looks == _LOOKS))
        return found

    def _all_coefficients(self, sample: Sample) -> Account:
        """Where a curve has few, the code may simply have another set."""
        free = [
            each for each in self.possible(self.account, *sample.outputs) if each.kind == "coefficient" and each.nudge
        ]
        acting = [each for each, row in zip(free, effects(sample, self.account, free), strict=True) if np.any(row)]
        return self.refitted(sample, self.account.but(acting), 40) if len(acting) <= _MOST_AT_ONCE else self.account

    @cached_property
    def _reading(self) -> list[Fault]:
        return best_reading(self.case, self.catalogue)

    def _beyond_doubt(self, sample: Sample, account: Account, *, is_exact: bool) -> Account:
        """Without the faults that do not stand out of what is left."""
        near, scale, own = (sample.taken(each) for each in (self.case.near, self.case.scale, self.case.observed))
        near, scale = near / sample.tolerance, np.minimum(scale, np.max(abs(own))) / sample.tolerance
        while new := self.new(account):
            residuals = abs(sample.residuals(account))
            others = {fault: self.refitted(sample, account.but(dropped=[fault])) for fault in new}
            proofs = {}
            for fault, other in others.items():
                without = abs(sample.residuals(other))
                needed = (_ABOVE_NOISE if is_exact else _CONVINCING)[
                    bool(fault.unknowns) and fault.kind != narrowing.KIND
                ]
                is_plain = is_exact and np.any(without > near)
                proofs[fault] = np.inf if is_plain else np.linalg.norm(without) / np.linalg.norm(residuals) / needed
            if proofs[weakest := min(new, key=proofs.__getitem__)] >= 1 and (
                is_exact or np.all(residuals < _GROSS * scale)
            ):
                return account
            account = others[weakest]
        return account if is_exact else self.account

    def _is_supported(self, account: Account, name: str, rows: Mask) -> bool:
        """Among so many faults, a far-fetched one will match a few points by chance."""
        new = self.new(account)
        if all(fault.kind in KINDS for fault in new) and sum(fault.cost for fault in new) <= _TWO_COMMON_MISTAKES:
            return True
        if self._only_vanishes(account, name, rows):
            return False
        unknowns = sum(max(1, len(fault.unknowns)) for fault in new)
        off = abs(self.case.errors(self.account)[name] / self.allowed[name])[rows]
        is_sharp = off.max() > _NO_CHANCE and len(new) == 1 and not new[0].unknowns
        return bool(rows.sum() >= 2 + 4 * unknowns and (is_sharp or np.sum(off > 1) >= 2))

    def _only_vanishes(self, account: Account, name: str, rows: Mask) -> bool:
        """Where the candidate's values have shrunk to the tolerance, any fault that shrinks them seems to fit."""
        own, left, allowed = (
            np.median(abs(each[name][rows])) for each in (self.case.observed, self.case.errors(account), self.allowed)
        )
        return bool(own < _VANISHED * allowed and left > _MATCHED * own)
