"""The usual departures from the transient model, and the search for the few that reproduce a history."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from mfref.arrays import Array, Mask
from mfref.checking.history.replay import EULER_STEP, Reading, Replay, Settings
from mfref.checking.report import Finding
from mfref.models.transient import CONSTANT_FOR, LOW_SPEED, LOW_SPEED_DAMPING

_MOST_CAUSES = 4
_NO_LENGTH = 1e-6
# A cause is worth adding if it leaves less than this share of the misfit.
_PROGRESS = 0.9
# Misfits within this ratio, or below this share of the peak, are as good as each other.
_ALIKE, _NOISE = 3.0, 1e-5
_DECISIVE = 10.0
# A fitted number lies within this factor of where it starts.
_REACH = 50.0


class Cause(NamedTuple):
    kind: str
    terms: tuple[str, ...]
    """Causes that share a term exclude each other."""
    words: str
    """With a place for the fitted number, if it has one."""
    settings: Settings
    fitted: str = ""
    nature: str = "fault"


def causes(replay: Replay) -> Iterator[Cause]:
    """Those that could act on this history. Of equals, the first is named."""
    lengths = tuple(each.length.name for each in replay.directions)
    usual = np.median(replay.lengths({}, replay.inputs), axis=1)
    for names in dict.fromkeys([lengths, *((name,) for name in lengths)]):
        words = f"There is no relaxation: the slip acts at once, as if {' and '.join(names)} were 0."
        yield Cause("relaxation", names, words, {f"factor {name}": _NO_LENGTH for name in names})
    if replay.can_swap:
        words = "The relaxation lengths sigma_x and sigma_y are swapped."
        yield Cause("relaxation", ("sigma_x", "sigma_y"), words, {"swapped": 1.0})
    words = (
        "The candidate filters the slips, as in sigma d(kappa')/dt = |Vx| (kappa - kappa'), where the reference "
        "integrates the deflections. Some public MATLAB code does the same. The two differ while a length changes."
    )
    yield Cause(
        "filtered-slips",
        tuple(each.transient_slip.name for each in replay.directions),
        words,
        {"filtered": 1.0},
        "",
        "choice",
    )
    if replay.usual.get("PTX3") and "sigma_x" in lengths:
        words = "sigma_x has exp(+PTX3 dfz), as in Project Chrono. MFeval and the reference have exp(-PTX3 dfz)."
        yield Cause("relaxation", ("PTX3", "sigma_x"), words, {"PTX3": -replay.usual["PTX3"]}, nature="choice")
    for each, length in zip(replay.directions, usual, strict=True):
        name = each.length.name
        factor, constant = f"factor {name}", f"constant {name}"
        words = f"The relaxation length {name} is {{:.3g}} times that of the reference, which is about {length:.3g} m."
        yield Cause("relaxation", (name,), words, {factor: 1.0}, factor)
        words = f"The relaxation length {name} is a constant {{:.3g}} m. That of the reference changes with the load."
        if not replay.tyre.binding.values[CONSTANT_FOR[each.length]]:
            yield Cause("relaxation", (name,), words, {factor: 0.0, constant: length}, constant)
    low_speed, key = replay.tyre.binding.values[LOW_SPEED], LOW_SPEED_DAMPING.name
    if np.any(abs(replay.inputs["Vx"]) < low_speed):
        words = f"There is no damping at low speed, as in the plain linear model. To match that, set {key} to 0."
        yield Cause("low-speed", (key,), words, {key: 0.0}, nature="choice")
        words = f"The damping at a standstill is {{:.3g}} N*s/m. To match that, set {key}."
        yield Cause("low-speed", (key,), words, {key: replay.usual[key] or 100.0}, key, "choice")
        words = "Nothing limits the deflections at low speed, so a sliding tyre winds up without end."
        yield Cause("low-speed", ("du_dt", "dv_dt"), words, {"limit": 1 / _NO_LENGTH})
        words = "|Vx| is kept above {:.3g} m/s in the relaxation, so a parked tyre creeps."
        yield Cause("low-speed", ("Vx",), words, {"least speed": low_speed / 2}, "least speed")


@dataclass(frozen=True)
class Account:
    """The reference with some causes, under one reading of the table. Only the values in `among` count."""

    replay: Replay
    reading: Reading
    among: Mask
    causes: tuple[Cause, ...] = ()
    others: tuple[Account, ...] = ()
    """With another last cause, and as good."""

    @cached_property
    def _fit(self) -> tuple[Settings, float]:
        replay, counted = self.replay, self.among[self.replay.given]
        fixed = {name: value for cause in self.causes for name, value in cause.settings.items()}
        names = [cause.fitted for cause in self.causes if cause.fitted]
        timings = [] if self.reading.is_held else replay.timings

        def settings(x: Array) -> Settings:
            numbers = {name: fixed[name] * _REACH ** (2 * share - 1) for name, share in zip(names, x, strict=False)}
            return fixed | numbers | dict(zip(timings, x[len(names) :], strict=True))

        def errors(x: Array) -> Array:
            return np.asarray(replay.errors(replay.run(settings(x), self.reading))[counted])

        x = np.full(len(names) + len(timings), 0.5)
        if x.size:
            x = least_squares(errors, x, bounds=(0, 1), diff_step=1e-4, xtol=1e-4, ftol=1e-3, gtol=None, max_nfev=15).x
        ran_off = any(abs(x[: len(names)] - 0.5) > 0.49)
        return settings(x), np.inf if ran_off else float(np.sqrt(np.mean(errors(x) ** 2))) + _NOISE

    @property
    def settings(self) -> Settings:
        return self._fit[0]

    @property
    def misfit(self) -> float:
        return self._fit[1]

    @cached_property
    def expected(self) -> Array:
        return self.replay.nearest(self.settings, self.reading, self.replay.observed)

    @cached_property
    def strict(self) -> Array:
        return self.replay.tolerance(self.settings, self.reading)

    @cached_property
    def tolerance(self) -> Array:
        return self.strict + self.replay.slack(self.settings, self.reading)

    @cached_property
    def wrong(self) -> Mask:
        return np.asarray(self.replay.given & ~(abs(self.expected - self.replay.observed) <= self.tolerance))

    @property
    def closes(self) -> bool:
        return not np.any(self.wrong & self.among)

    @cached_property
    def closes_strictly(self) -> bool:
        results = self.replay.run(self.settings, self.reading)
        return bool(np.all((abs(results - self.replay.observed) <= self.strict)[self.among]))

    def having(self, causes: Sequence[Cause], others: Sequence[Account] = ()) -> Account:
        return Account(self.replay, self.reading, self.among, tuple(causes), tuple(others))

    def findings(self) -> Iterator[Finding]:
        for cause in self.causes:
            yield self._finding(cause, alternative=False)
        for other in self.others:
            yield other._finding(other.causes[-1], alternative=True)

    def _finding(self, cause: Cause, *, alternative: bool) -> Finding:
        replay = self.replay
        without = {name: value for name, value in self.settings.items() if name not in cause.settings}
        moved = np.where(
            replay.given, abs(replay.run(self.settings, self.reading) - replay.run(without, self.reading)), 0
        )
        shares = moved.max(axis=1) / replay.peaks
        shown = np.any(moved > self.strict, axis=1) | (shares == shares.max())
        outputs = tuple(name for name, is_shown in zip(replay.outputs, shown, strict=True) if is_shown)
        number = self.settings.get(cause.fitted, 0.0)
        values = (
            {cause.fitted.split()[0] if " " in cause.fitted else cause.fitted: float(number)} if cause.fitted else {}
        )
        message = cause.words.format(number)
        return Finding(
            cause.kind, cause.terms, message, values, alternative, outputs, float(shares.max()), cause.nature
        )


def explained(replay: Replay, among: Mask) -> Account | None:
    """The account with the fewest causes that reproduces these values, unless another is much nearer to them.

    Inputs that are held are late, as with a longer relaxation length. So each reading has to beat the others.
    """
    known, found = list(causes(replay)), list[Account]()
    for reading in replay.readings():
        if best := next((account for account in found if account.closes_strictly), None):
            known = [*best.causes, *(other.causes[-1] for other in best.others)]
        found += _grown(Account(replay, reading, among), known, len(best.causes) if best else _MOST_CAUSES)
        if found and found[0].closes_strictly and not (found[0].causes or found[0].reading.is_held):
            return _sharpened(found[0], known)
    # A cause must not be made out of a solver's own errors, so one that needs the slack does not displace fewer.
    fewest = min((len(account.causes) for account in found), default=0)
    found = [account for account in found if len(account.causes) == fewest or account.closes_strictly]
    nearest = min((account.misfit for account in found), default=0.0)
    alike = [account for account in found if account.misfit <= _ALIKE * nearest]
    simplest = [account for account in alike if len(account.causes) == min(len(each.causes) for each in alike)]
    return next((x for x in simplest if x.misfit <= _ALIKE / 2 * min(each.misfit for each in simplest)), None)


def _sharpened(account: Account, known: Sequence[Cause]) -> Account:
    """An error that a solver could have left still counts, if wrong lengths explain it far better.

    They must be off by more than the way rolled in the time by which a solver may be early or late.
    """
    replay, factors = account.replay, [cause for cause in known if cause.fitted.startswith("factor")]
    if account.misfit < _DECISIVE * _NOISE or (trial := account.having(factors)).misfit * _DECISIVE > account.misfit:
        return account
    moved = abs(replay.lengths(trial.settings, replay.inputs) - replay.lengths({}, replay.inputs)).mean(axis=1)
    way = 1.2 * max(EULER_STEP, replay.step / 2) * np.mean(abs(replay.inputs["Vx"]))
    wrong = account.having([cause for cause, length in zip(factors, moved, strict=True) if length > way])
    if wrong.misfit * _DECISIVE > account.misfit:
        return account
    *first, last = wrong.causes
    rivals = (account.having([*first, cause]) for cause in known if cause.terms == last.terms and cause != last)
    return wrong.having(wrong.causes, [rival for rival in rivals if rival.misfit <= _ALIKE * wrong.misfit])


def _grown(account: Account, known: Sequence[Cause], most: int) -> list[Account]:
    """Those that close, as up to `most` causes are added, the best first."""
    found = [account] * account.closes
    if not most or account.closes_strictly:
        return found
    taken = {term for cause in account.causes for term in cause.terms}
    trials = [account.having([*account.causes, cause]) for cause in known if taken.isdisjoint(cause.terms)]
    best = min((trial.misfit for trial in trials), default=0.0)
    # Of those that are about as good as the best, the likeliest comes first.
    trials.sort(key=lambda trial: max(trial.misfit, best / _PROGRESS))
    trials = [trial for trial in trials if trial.misfit < _PROGRESS * account.misfit]
    if closing := [trial for trial in trials if trial.misfit <= _ALIKE * best and trial.closes]:
        return found + _grown(_pruned(closing), known, most - 1)
    # One cause may mimic two others and then bar them, as a swap does two factors. So a second start is tried.
    for trial in trials[: 1 if account.causes else 2]:
        if further := _grown(trial, known, most - 1):
            return found + further
    return found


def _pruned(closing: Sequence[Account]) -> Account:
    """The first of these, without the causes that later ones made needless."""
    first, *others = closing
    for cause in first.causes[:-1]:
        fewer = first.having([each for each in first.causes if each != cause])
        if fewer.misfit <= _ALIKE * first.misfit and fewer.closes:
            return _pruned([fewer])
    return first.having(first.causes, others) if others else first
