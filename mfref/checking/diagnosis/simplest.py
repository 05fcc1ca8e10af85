"""Of the accounts that reproduce the same values, the one that somebody most likely typed."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mfref.checking.diagnosis.case import Sample
from mfref.checking.diagnosis.effects import effects
from mfref.checking.diagnosis.faults import Account, Fault
from mfref.checking.diagnosis.standing import Move, Standing, misfit

_ROWS = 40
_MOST_TRIED, _MOST_EQUIVALENTS = 16, 12
# Of the faults below a term, so many may be in their own right. Two in one equation are left to `simplify`.
_MOST_SPARED, _FEWEST_HOISTED = 1, 3
# In `misfit`, a fit that is nearly three times worse.
_AS_GOOD = 1.5
# A fault that costs this much more than another is not worth naming as its equivalent.
_FAR_FETCHED = 1.25


def simplify(standing: Standing, fault: Fault, name: str, replaced: Sequence[Fault] = ()) -> None:
    """Puts the likeliest fault that does as well in its place, and notes the others as its equivalents."""
    account = standing.account
    if fault not in account.faults:
        return
    without = account.but(dropped=[fault])
    sample = standing.sample(name, standing.closed[name], without, _ROWS)
    options = [(fault, account), *_replacements(standing, sample, [fault], standing.possible(without, name))]
    for partner in standing.loose(without):  # one fault may also do the work of two in the same equation
        if fault.kind == partner.kind == "axes":
            signs = [each for each in standing.possible(without, name) if each.kind == "axes"]
            options += _replacements(standing, sample, [fault, partner], signs)
        elif hosts := _hosts(account, fault) & _hosts(account, partner):
            terms = {
                *hosts,
                *(used for host in hosts for used in account.graph.trees[host].uses),
            } & account.trees.keys()
            local = [each for term in sorted(terms) for each in standing.catalogue.of_symbol(account.graph, term)]
            options += _replacements(standing, sample, [fault, partner], local)
    misfits = {each: misfit(sample, each) for _, each in options}
    best, standing.account = min(options, key=lambda option: round(standing.unlikeliness(sample, option[1]), 2))
    distinct: dict[object, Move] = {}
    for other, each in sorted(options, key=lambda option: option[0].cost):
        is_like = len(each.faults) == len(standing.account.faults) and set(each.faults) ^ set(
            standing.account.faults
        ) == {other, best}
        if is_like and misfits[each] < misfits[standing.account] + _AS_GOOD:
            distinct.setdefault((other.term, other.switches), Move((other,), (best,), each.numbers))
    standing.equivalents[best] = [
        move._replace(numbers={node: move.numbers[node] for node in move.added[0].unknowns})
        for move in list(distinct.values())[:_MOST_EQUIVALENTS]
    ]
    if best not in (fault, *replaced):  # each is judged at its own points, so two can each seem the better
        simplify(standing, best, name, [fault, *replaced])


def hoist(standing: Standing, name: str) -> None:
    """One fault in a term that many equations use, such as dfz, can do the work of one fault in each of them."""
    account, trees = standing.account, standing.account.graph.trees
    below: dict[str, list[Fault]] = {}
    for fault in standing.loose(account):
        for used in sorted({used for host in _hosts(account, fault) for used in trees[host].uses} & trees.keys()):
            below.setdefault(used, []).append(fault)
    for term, faults in sorted(below.items(), key=lambda item: -len(item[1])):
        counts = range(len(faults), max(len(faults) - _MOST_SPARED - 1, _FEWEST_HOISTED - 1), -1)
        for old in (old for count in counts for old in itertools.combinations(faults, count)):
            sample = standing.sample(name, standing.closed[name], account.but(dropped=old), _ROWS)
            found = _replacements(standing, sample, old, standing.catalogue.of_symbol(account.graph, term))
            if better := [each for _, each in found if each.cost < account.cost]:
                standing.account = min(better, key=lambda each: standing.unlikeliness(sample, each))
                return


def _hosts(account: Account, fault: Fault) -> set[str]:
    """The equation that it changes, and those that use the result."""
    trees = account.graph.trees
    return {name for name, tree in trees.items() if tree.args and (name == fault.term or fault.term in tree.uses)}


def _replacements(
    standing: Standing, sample: Sample, old: Sequence[Fault], faults: Sequence[Fault]
) -> Iterator[tuple[Fault, Account]]:
    start = standing.account.but(dropped=old)
    # Within a user's wide tolerance, a plain fault may hold where a fitted one is the truth.
    is_wide = bool(standing.case.own.evidence.allowed)
    has_number, dearest = is_wide or any(each.unknowns for each in old), sum(each.cost for each in old) + _FAR_FETCHED
    faults = [
        each
        for each in faults
        if (is_wide or each.cost < dearest)
        and (has_number or not each.unknowns)
        and not (each.is_last_resort or each in standing.account.faults)
    ]
    rows, error = effects(sample, start, faults), sample.residuals(start)
    free, fits = (
        np.array([bool(getattr(each, trait)) for each in faults], dtype=bool) for trait in ("nudge", "unknowns")
    )
    amounts = np.where(free, -(rows @ error) / (np.sum(rows**2, axis=1) + 1e-300), 1.0)
    left = np.linalg.norm(error + amounts[:, None] * rows, axis=1)
    room = 0.02 * any(each.unknowns for each in standing.loose(start))
    plain = np.flatnonzero(~fits & (left <= np.sqrt(len(sample)) + room * np.linalg.norm(error)) & np.any(rows, axis=1))
    # Before its number is fitted, a fault only has to come near.
    nearing = np.flatnonzero(fits & (left < (1.0 if len(old) > 1 else 0.6) * np.linalg.norm(error)))
    scores = np.log(left / np.linalg.norm(error) + 0.03) + 2 * np.array([each.cost for each in faults])
    for index in (
        *_varied(faults, plain[np.argsort(scores[plain])]),
        *_varied(faults, nearing[np.argsort(scores[nearing])]),
    ):
        account = start.but([faults[index]], numbers=faults[index].moved(amounts[index]))
        account = standing.refitted(sample, account, 8)
        if sample.holds(account) and standing.keeps(account, closed_only=True):
            yield faults[index], account


def _varied(faults: Sequence[Fault], ranked: Iterable[int]) -> list[int]:
    """The first of these, with no more than two of any term."""
    of_term: dict[str | None, list[int]] = {}
    for index in (ranked := list(ranked)):
        of_term.setdefault(faults[index].term, []).append(index)
    return [index for index in ranked if index in of_term[faults[index].term][:2]][:_MOST_TRIED]


def drop_unneeded(standing: Standing) -> None:
    """A later fault may have made an earlier one idle."""
    standing.turn_to(None)
    for fault in sorted(standing.account.faults, key=lambda fault: -fault.cost):
        if standing.keeps(without := standing.account.but(dropped=[fault])):
            standing.account = without


def gather_variants(standing: Standing) -> None:
    """A variant, undone in an equation or two, can say more briefly what many edits say one by one."""
    for variant in standing.catalogue.variants:
        account = standing.account
        trees, varied = account.graph.trees, account.but([variant]).graph.trees
        hooks = {name for name, tree in trees.items() if not tree.args and varied.get(name, tree) is not tree}
        edits = [fault for fault in account.faults if any(part.value in hooks for part in fault.old_parts)]
        if len(edits) > 1:
            other = account.but([variant], edits)
            undoing = [
                each for each in standing.catalogue.undoing(other, account) if each.term not in {x.term for x in edits}
            ]
            other = other.but(undoing)
            for each in undoing:
                other = without if standing.keeps(without := other.but(dropped=[each])) else other
            if other.cost < account.cost and standing.keeps(other):
                standing.account = other


def round_numbers(standing: Standing) -> None:
    """Each fitted number with as few digits as reproduce the values."""
    for fault in standing.account.faults:
        if (
            len(fault.unknowns) == 1
            and standing.keeps(account := standing.account)
            and not standing.keeps(account.but(dropped=[fault]))
        ):
            (node,), size = fault.unknowns, fault.unit
            worst = 1.2 * _worst(standing, account)
            for digits in range(1, 11):
                rounded = account.but(numbers={node: np.float64(f"{account.numbers[node] / size:.{digits}g}") * size})
                if standing.keeps(rounded) and _worst(standing, rounded) <= max(worst, 0.67):
                    standing.account = rounded
                    break


def _worst(standing: Standing, account: Account) -> float:
    errors, tolerance = standing.case.errors(account), standing.case.tolerance
    return max(float(np.max(abs(errors[name] / tolerance[name]) * rows)) for name, rows in standing.closed.items())
