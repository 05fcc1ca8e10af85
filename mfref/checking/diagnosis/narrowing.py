"""Where no edit fits: a term that is wrong by some smooth function of the operating point."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mfref.checking.diagnosis.case import Sample
from mfref.checking.diagnosis.edits import NUDGE
from mfref.checking.diagnosis.effects import effects
from mfref.checking.diagnosis.faults import Account, Fault, unknown
from mfref.checking.diagnosis.nearest import nearest
from mfref.checking.diagnosis.standing import Move, Standing
from mfref.checking.diagnosis.trees import Node, call, number, product, symbol, total, upstream
from mfref.symbolic import Term
from mfref.words import listed

KIND = "narrowed"
_DEGREE, _DEGREE_IN_LAWS, _DEGREE_OF_TWO = 9, 5, 6
_COST = 9.0
_MOST_TRIED, _MOST_SEARCHED = 8, 3
_VALUES_PER_UNKNOWN = 4
_LEAST_GAIN, _BETTER_LEAD = 2.0, 5.0


class _Basis(NamedTuple):
    by: tuple[str, ...]
    functions: list[Node]
    only_for: str = ""
    """The term that depends on nothing else, if it is too flexible to say anything of another."""


def narrowed(standing: Standing, sample: Sample, lead: Account, looks: int) -> Account:
    """An account with one such term, if that holds for the sample or comes much nearer than `lead`.

    The term may be only one of several faults, so the search for the others goes on with it.
    """
    hopeful: dict[str | None, Account] = {}
    for start in dict.fromkeys([standing.account, lead]):
        tried = [standing.refitted(sample, start.but([fault]), 8) for fault in _changes(standing, sample, start)]
        misfits = {each: float(np.max(abs(sample.residuals(each)))) for each in tried}
        least = min(misfits.values(), default=0.0)
        by_words: dict[tuple[str | None, str], Account] = {}
        for each in tried:
            if misfits[each] < min(1, 10 * least + 0.01) and standing.keeps(each, *sample.outputs):
                by_words.setdefault((each.faults[-1].term, each.faults[-1].why), each)
        if holding := list(by_words.values()):
            best, *others = (each.faults[-1] for each in holding)
            standing.equivalents[best] = [
                Move((other,), (best,), each.numbers) for other, each in zip(others, holding[1:], strict=True)
            ]
            return standing.pruned(sample, holding[0])
        hopeful = {each.faults[-1].term: each for each in sorted(tried, key=misfits.__getitem__)[2::-1]} | hopeful
    leads = {lead: np.linalg.norm(sample.residuals(lead)) / _BETTER_LEAD}
    for start in sorted(hopeful.values(), key=lambda each: np.linalg.norm(sample.residuals(each)))[:_MOST_SEARCHED]:
        if standing.patience > 0 and sample.holds(found := nearest(standing, sample, [start], looks)):
            return found
        leads[start] = np.linalg.norm(sample.residuals(start))
    return min(leads, key=leads.__getitem__)


def _changes(standing: Standing, sample: Sample, account: Account) -> Iterator[Fault]:
    """The likeliest first, each with a first guess at its numbers."""
    trees, symbols, values = account.graph.trees, account.graph.symbols, sample.values(account)
    residuals, nudges = sample.residuals(values), dict[Fault, tuple[str, Node]]()
    for name in upstream(account.trees, sample.outputs):
        has_a_law = trees[name].args or account.graph.is_coefficient(trees[name])  # and is not just another name
        if isinstance(symbols.get(name), Term) and (has_a_law or not np.any(values[name])):
            size = number(float(np.max(abs(np.nan_to_num(values[name])))) or 1.0)
            nudges |= {_change(name, trees[name], unit, number(NUDGE)): (name, unit) for unit in (trees[name], size)}
    harmless, found = standing.harmless(list(nudges), *sample.outputs), []
    bases = [
        (basis, np.transpose([values.of(each) + 0 * residuals for each in basis.functions]))
        for basis in _bases(standing, sample, account)
    ]
    for nudge, slope in zip(harmless, effects(sample, account, harmless) / NUDGE, strict=True):
        name, unit = nudges[nudge]
        for basis, columns in bases if np.any(slope) else ():
            if basis.only_for == name or (
                not basis.only_for and basis.by[0] in {*standing.case.inputs, *trees[name].uses}
            ):
                matrix = np.nan_to_num(columns * slope[:, None], posinf=0.0, neginf=0.0)
                amounts = np.linalg.lstsq(matrix, -residuals, rcond=1e-9)[0]
                left = np.linalg.norm(residuals + matrix @ amounts) * (1 + 0.02 * len(amounts))
                found.append((left, name, unit, basis, amounts))
    for left, name, unit, basis, amounts in sorted(found, key=lambda each: each[0])[:_MOST_TRIED]:
        if left * _LEAST_GAIN < np.linalg.norm(residuals):
            series = total(*map(product, map(unknown, amounts), basis.functions, strict=True))
            how = "a factor" if unit is trees[name] else "an amount"
            yield _change(
                name, trees[name], unit, series, f"it is off by {how} that depends on {listed(basis.by)} alone"
            )


def _change(name: str, tree: Node, unit: Node, amount: Node, why: str = "") -> Fault:
    return Fault(KIND, _COST, {name: {tree: total(tree, product(unit, amount))}}, why, NUDGE * bool(why))


def _bases(standing: Standing, sample: Sample, account: Account) -> Iterator[_Basis]:
    """Chebyshev polynomials of one input or term, and what coefficient laws are made of."""
    case, values = standing.case, sample.values(account)
    whole, trees = case.everything.values(account), account.trees
    scaled = {}
    for name in (*case.inputs, *(name for name in upstream(trees, sample.outputs) if trees[name].args)):
        if np.ndim(values[name]) and np.ptp(values[name]) > 0 and np.all(np.isfinite(whole[name])):
            middle, half = (whole[name].max() + whole[name].min()) / 2, np.ptp(whole[name]) / 2 * (1 + 1e-9)
            scaled[name] = call("acos", product(total(symbol(name), number(-middle)), number(1 / half)))

    def waves(name: str, degree: int) -> list[Node]:
        return [call("cos", product(number(order), scaled[name])) for order in range(degree + 1)]

    bases = [_Basis((name,), waves(name, _DEGREE)) for name in scaled]
    if "Fz" in scaled:
        lean, size = symbol("gamma"), call("Abs", symbol("gamma"))
        others = {"gamma": [lean, size, product(lean, lean), product(lean, size)]} if "gamma" in scaled else {}
        others |= {"p": waves("p", 2)[1:]} if "p" in scaled else {}
        for by in (*((name,) for name in others), *[tuple(others)] * (len(others) > 1)):
            factors = [number(1), *(each for name in by for each in others[name])]
            bases.append(
                _Basis(("Fz", *by), [product(wave, each) for each in factors for wave in waves("Fz", _DEGREE_IN_LAWS)])
            )
    for name in (name for name in scaled if name not in case.inputs):
        for variables in (case.inputs.keys() & upstream(trees, [name]), trees[name].uses):
            if len(by := tuple(each for each in scaled if each in variables)) == 2:
                first, second = (waves(each, _DEGREE_OF_TWO) for each in by)
                functions = [product(x, y) for order, x in enumerate(first) for y in second[: len(second) - order]]
                bases.append(_Basis(by, functions, name))
    return (basis for basis in bases if len(sample) >= _VALUES_PER_UNKNOWN * len(basis.functions))
