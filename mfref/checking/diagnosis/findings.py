"""From the end of a search to findings, the largest effect first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mfref.arrays import Mask, Points
from mfref.checking.diagnosis.case import HOPELESS, Case, Sample
from mfref.checking.diagnosis.conventions import KINDS
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.graph import result
from mfref.checking.diagnosis.search import Search
from mfref.checking.diagnosis.standing import FEWEST_VALUES
from mfref.checking.diagnosis.wording import Teller, Told
from mfref.checking.region import region
from mfref.checking.report import Diagnosis, Finding, Step
from mfref.words import listed, per_cent

_MOST_TERMS = 4
_MOST_ALTERNATIVES = 3
_AS_LIKELY = 0.6
_HARMLESS_GUARD = 1e-3
_GOOD_LEAD, _MOST_LEADS = 3.0, 6
_APPROXIMATE = 0.2


class _Cause(NamedTuple):
    findings: list[Finding]
    """The likeliest, and then its equivalents."""
    faults: Sequence[Fault] = ()
    options: str = ""


class Findings:
    def __init__(self, search: Search, case: Case) -> None:
        """`case` may have more points than the search used."""
        self.search, self.case, self.account = search, case, search.account
        for name in search.case.fed:
            case.feed(name, self.account)
        self.teller, self.errors = Teller(case, self.account), case.errors(self.account)
        self.uncut = Sample(self.case, self.case.usable, fed=False)

    def diagnosis(self) -> Diagnosis:
        causes = [self._cause(faults, told) for faults, told in self._groups()]
        moved = self._effects(self.account.faults)
        causes += [_Cause([each]) for name in self.case.outputs for each in self._remainder(name, name in moved)]
        causes.sort(key=lambda cause: (cause.findings[0].nature == "negligible", -cause.findings[0].effect))
        findings = tuple(finding for cause in causes for finding in cause.findings)
        serious = [cause for cause in causes if cause.findings[0].nature != "negligible"]
        options = " ".join(cause.options for cause in serious) if all(cause.options for cause in serious) else ""
        left = {name: self._share(self.errors, name) for name in self.case.outputs}
        return Diagnosis(findings, left, options, tuple(self._steps(causes)), self.search.has_own_numbers())

    def _share(self, errors: Points, name: str) -> float:
        """Where the faults give no number, the whole peak is missed."""
        sizes = abs(errors[name])
        return float(np.max(np.where(sizes < HOPELESS, sizes / self.case.scale[name], 1.0)))

    def _groups(self) -> Iterator[tuple[Sequence[Fault], Told]]:
        """All the signs are one finding, and so are the parts of a variant that is followed in full."""
        left = list(self.account.faults)
        if signs := [fault for fault in left if fault.kind == "axes"]:
            yield signs, self.teller.signs(signs)
        for whole, parts in sorted(
            self.search.catalogue.wholes.items(), key=lambda item: -len(set(item[1]) & set(left))
        ):
            found = [fault for fault in parts if fault in left]
            if len(found) > 1 and not self.search.open and self.search.keeps(self.account.but(parts)):
                left = [fault for fault in left if fault not in found]
                yield found, self.teller.variant(whole, found)
        yield from (([fault], self.teller.told(fault)) for fault in left if fault.kind != "axes")

    def _effects(self, faults: Sequence[Fault]) -> dict[str, float]:
        """The share of each output's peak by which these faults move it, where that is more than its tolerance."""
        case, found = self.case, {}
        # A wrong unit can hide a fault that will matter once the unit is mended.
        is_hidden = all(fault.kind not in KINDS for fault in faults)
        account = self.account.but(dropped=[each for each in self.account.faults if is_hidden and each.kind in KINDS])
        now, without = (self.uncut.values(each) for each in (account, account.but(dropped=faults)))
        for name in case.outputs:
            moved = abs(now[result(name)] - without[result(name)])
            moved = np.where(case.usable[name] & np.isfinite(moved), moved, 0.0)
            if np.any(moved > case.tolerance[name] / 2):
                found[name] = float(np.max(moved / case.scale[name]))
        return found

    def _cause(self, faults: Sequence[Fault], told: Told) -> _Cause:
        effects = self._effects(faults)
        effect, nature = max(effects.values(), default=0.0), told.nature
        if nature == "negligible" and effect > _HARMLESS_GUARD:
            nature = "fault"
        is_stray_sign = told.kind == "axes" and nature == "fault"
        has_equivalents = len(faults) == 1 and (is_stray_sign or told.kind != "axes")
        rivals, unlikely = self._equivalents(faults[0], told) if has_equivalents else ([], [])
        terms = told.terms
        if told.kind in ("equation", "coefficient") or is_stray_sign:
            terms = [
                *terms[:2],
                *(each.terms[0] for each in rivals[:1]),
                *terms[2:3],
                *(each.terms[0] for each in (*rivals, *unlikely)),
                *terms,
            ]
        shown, message = {each.equation for each in (told, *rivals)}, told.message
        others = _first([each.equation for each in unlikely if each.equation not in shown])
        if others and nature == "fault" and (is_stray_sign or told.kind not in KINDS):
            message += f"\nLess likely, but equivalent at these points, is a change of {' or '.join(others)}."
        first = Finding(told.kind, _first(terms), message, told.values, False, tuple(effects), effect, nature)
        alternatives = [
            replace(
                first,
                kind=each.kind,
                terms=_first([*each.terms[:2], *told.terms]),
                message=f"This is equivalent at these points. {each.message}",
                values=each.values,
                alternative=True,
            )
            for each in rivals * (nature != "negligible")
        ]
        return _Cause([first, *alternatives], faults, told.options)

    def _equivalents(self, fault: Fault, told: Told) -> tuple[list[Told], list[Told]]:
        """The faults elsewhere that reproduce the same values: those that are about as likely, and the others."""
        rivals, unlikely = list[Told](), list[Told]()
        for move in self.search.equivalents.get(fault, ()):
            other = Teller(self.case, self.account.but(*move)).told(move.added[0])
            if other.terms[0] != told.terms[0]:
                is_elsewhere = other.kind == told.kind or other.equation != told.equation
                (rivals if is_elsewhere and move.added[0].cost <= fault.cost + _AS_LIKELY else unlikely).append(other)
        # One for each equation comes first, since the reader will look at the whole of it.
        firsts = {each.equation: each for each in [told, *rivals][::-1]}.values()
        rivals.sort(key=lambda each: each not in firsts)
        return rivals[:_MOST_ALTERNATIVES], rivals[_MOST_ALTERNATIVES:] + unlikely

    def _remainder(self, name: str, is_moved: bool) -> Iterator[Finding]:
        case, errors, share = self.case, abs(self.errors[name]), self._share(self.errors, name)
        # Fitting needs some room, but an output that no fault acts on has to meet its tolerance.
        is_changed = is_moved or any(self._follows(name, fed) for fed in case.fed)
        wrong = errors > (case.near[name] if is_changed else np.maximum(case.lenient[name], case.negligible[name]))
        if not wrong.any():
            if not is_changed and np.any(errors > case.lenient[name]):
                message = f"{name} differs by up to {per_cent(share)} of its peak, as approximate functions would."
                yield Finding("unexplained", (), message, outputs=(name,), effect=share, nature="negligible")
            return
        where = region(case.inputs, wrong, case.usable[name])
        sentences = [f"{name} is {'still ' * is_changed}wrong by up to {per_cent(share)} of its peak, {where}."]
        if (stage := self.search.open.get(name)) and stage.words:
            sentences.append(f"It first goes wrong {stage.words}.")
        terms, advice = self._leads(name, wrong, share)
        sentences.append(advice)
        if followers := [other for other in case.outputs if self._follows(other, name)]:
            sentences.append(f"To judge {listed(followers)}, the candidate's own {name} was used.")
        yield Finding("unexplained", _first(terms), " ".join(sentences), outputs=(name, *followers), effect=share)

    def _follows(self, other: str, name: str) -> bool:
        if name not in self.case.fed or other == name:
            return False
        values = self.uncut.values(self.account)
        moved = values.changed(held={name: self.case.fed[name]})[other] - values[other]
        return bool(np.any(self.case.usable[other] & (abs(moved) > self.case.tolerance[other])))

    def _leads(self, name: str, wrong: Mask, share: float) -> tuple[list[str], str]:
        usable, lead = self.case.usable[name], self.search.leads.get(name, self.account)
        if wrong.sum() == 1 < usable.sum():
            return [], "One value alone is wrong."
        if usable.sum() < FEWEST_VALUES:
            return [], "So few points cannot tell a wrong coefficient or equation; `mfref vectors` writes enough."
        advice = "No fault that mfref knows reproduces that."
        if keys := self._switches(name, wrong):
            return keys, f"{advice} It is wrong with every set that switches on {' or '.join(keys)}, and with no other."
        if (
            wrong.sum() > 0.5 * usable.sum()
            and share < _APPROXIMATE
            and not any(rows.any() for rows in self.search.closed.values())
        ):
            advice += " If it is a lookup table or measured, give a tolerance."
        new = [fault for fault in lead.faults if fault not in self.account.faults]
        nearer = self.account.but(new, numbers=lead.numbers)
        new = [fault for fault in new if fault.changes.keys() <= nearer.trees.keys()]  # a variant may replace some
        if (left := self._share(self.case.errors(nearer), name)) * _GOOD_LEAD > share or len(new) > _MOST_LEADS:
            return [], advice
        worth = {fault: self._share(self.case.errors(nearer.but(dropped=[fault])), name) for fault in new}
        teller = Teller(self.case, nearer)
        terms = list(
            _first([teller.told(fault).terms[0] for fault in sorted(new, key=worth.__getitem__, reverse=True)])
        )
        return terms, f"{advice} Changes of {listed(terms)} come nearest, and leave {per_cent(left)}: look there first."

    def _switches(self, name: str, wrong: Mask) -> list[str]:
        """The coefficients with which the match breaks."""
        case = self.case
        sets = np.unique(case.set_of[case.usable[name]])
        broken, firsts = np.isin(sets, case.set_of[wrong]), np.searchsorted(case.set_of, sets)
        keys = (key for key in case.tyre.version.coefficients.values() if key.name in case.given)
        found = [key.name for key in keys if np.array_equal(case.given[key.name][firsts] != key.neutral, broken)]
        return [] if broken.all() else found

    def _steps(self, causes: Sequence[_Cause]) -> Iterator[Step]:
        """The error of the first output that each finding acts on, before and after it is added to those above it."""
        account = Account(self.account.reference, (), self.account.numbers)
        for cause in (cause for cause in causes if cause.faults):
            outputs, before = cause.findings[0].outputs, self.case.errors(account)
            account = account.but(cause.faults, numbers=self.account.numbers)
            if outputs:
                name = outputs[0]
                rows, after = self.case.usable[name], self.case.errors(account)
                at = {key: values[rows] for key, values in self.case.inputs.items()}
                yield Step(
                    cause.findings[0],
                    name,
                    at,
                    abs(before[name][rows]),
                    abs(after[name][rows]),
                    self.case.tolerance[name][rows],
                )


def _first(terms: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(terms))[:_MOST_TERMS]
