"""A table that is a history, against the tyre with transient slip.

`replay` runs it and bounds what a correct solver may give. `causes` names what is wrong with the lag. What is wrong
with the forces themselves goes to the diagnosis of the steady state.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from mfref.arrays import Array
from mfref.checking.comparison import Comparison
from mfref.checking.coverage import Coverage
from mfref.checking.domain import Domain
from mfref.checking.evidence import Evidence, Precision, parse_tolerance
from mfref.checking.history.causes import Account, explained
from mfref.checking.history.replay import EULER_STEP, STATE_ERROR, Replay
from mfref.checking.options import Options
from mfref.checking.region import region
from mfref.checking.report import Finding
from mfref.checking.reports.writable import WritableReport
from mfref.checking.tabulated import Tabulated, read
from mfref.checking.verdict import Trial, agreement, judged, not_finite
from mfref.errors import MfrefError, UsageError
from mfref.formats.tables import Note, Source, Table
from mfref.formats.tables.names import channel_name, speed_name
from mfref.formats.tables.rounding import printing_error
from mfref.measured import histories, in_axes
from mfref.models import transient
from mfref.models.common import FORCES, INPUTS
from mfref.models.transient import STATES
from mfref.tyre import SiTyre
from mfref.tyre.simulation import simulate_si, unit_of
from mfref.units.text import si_factor
from mfref.words import listed, per_cent

_FACTORS = (1.02, 1.05, 1.1, 1.2, 1.5, 2.0, 4.0)
# Up to so many values, an input is held at levels that someone chose. Of two digits or fewer, they are exact.
_LEVELS = 6
# The share of the peak to which the steady state is diagnosed, beside what the doubt in the slips does.
_STEADY_SHARE = 2e-4


def as_history(source: Source, tyre: SiTyre, options: Options, table: Table | None = None) -> Table | None:
    """The table with its speeds and deflections, if it has times. `table` is the same without them, if it was read."""
    if table and not any(speed_name(label) or label in histories.COLUMNS for label in table.labels):
        return table
    table = read(source, tyre.steady, options, histories.COLUMNS)
    return table if "time" in map(channel_name, table.labels) else None


def is_only_a_history(table: Table) -> bool:
    """Whether the steady state has no use for it. A rig's log of slip angles may well have a wheel speed too."""
    has = table.columns.keys()
    speeds = ("Vy" in has and "alpha" not in has) or ("omega" in has and has.isdisjoint(transient.OF_SLIP))
    return speeds or not has.isdisjoint(histories.COLUMNS.keys() - {"Vy", "omega"})


def check_if_it_lags(table: Table, tyre: SiTyre, options: Options) -> WritableReport | None:
    """For a table of slips that is not the steady state: None unless some lag accounts for most of the difference."""
    try:
        replay, notes = _replay(table, tyre.transient, options)
    except MfrefError:
        return None
    reading = next(replay.readings())
    steady, *lagging = (
        replay.run({f"factor {each.length}": factor for each in replay.directions}, reading)
        for factor in (1e-6, 0.2, 1.0, 4.0)
    )
    left = np.zeros(2)
    for row in np.flatnonzero(replay.given.any(axis=1)):
        # A gain and an offset stand for faults of the steady state.
        basis = np.array([np.ones(len(replay.t)), *(x[row] for x in (steady, *lagging))]).T
        basis, wanted = (np.nan_to_num(x[replay.given[row]] / replay.peaks[row]) for x in (basis, replay.observed[row]))
        left += [np.sum((part @ np.linalg.lstsq(part, wanted)[0] - wanted) ** 2) for part in (basis[:, :2], basis)]
    is_lag = left[1] < left[0] / 4 and replay.given.any(axis=0).sum() > 4 * len(_FACTORS)
    return _judged(table.name, replay, notes) if is_lag or Account(replay, reading, replay.given).closes else None


def check(table: Table, tyre: SiTyre, options: Options) -> WritableReport:
    return _judged(table.name, *_replay(table, tyre.transient, options))


def _replay(table: Table, tyre: SiTyre, options: Options) -> tuple[Replay, list[str]]:
    given = Tabulated(table, options, tyre.axes)
    # The rows between those that are chosen still drive the tyre.
    span = np.maximum.accumulate(given.kept) & np.maximum.accumulate(given.kept[::-1])[::-1]
    table, kept = table.cut(span), given.kept[span]
    columns, t = in_axes(table, tyre.axes), histories.times_of(table)
    inputs, notes = histories.inputs_of(table, columns, tyre)
    comparable = {*tyre.model.symbols} - {*inputs, *INPUTS, "t", *(rate.name for rate in transient.RATES)}
    outputs = {name: np.where(kept, values, np.nan) for name, values in columns.items() if name in comparable}
    outputs = {name: values for name, values in outputs.items() if not np.isnan(values).all()}
    if not outputs or len(t) < 2 or inputs.keys().isdisjoint({*transient.OF_SLIP, "Vy", "omega"}):
        raise UsageError(f"As a history, {table.name} needs two rows or more, with speeds or slips, and results.")
    expected = simulate_si(tyre, list(outputs), t, inputs)  # refuses impossible inputs, and says what the set lacks
    if "v" in outputs and np.nansum(outputs["v"] * expected["v"]) < -np.sum(expected["v"] ** 2) / 4:
        outputs["v"] = -outputs["v"]
        notes.append(Note("The table counts v against its force. That is the same model, so its sign is turned."))
    rounding = {name: table.rounding(name) * values.any() for name, values in outputs.items()}
    rounding |= {name: _rounding(table, name) for name in inputs}
    is_even = np.ptp(np.diff(t)) < 1e-6 * np.mean(np.diff(t))
    rounding["time"] = np.minimum(printing_error(t), 0.0 if is_even else EULER_STEP / 2)
    precision = Precision(0.0, rounding, "what a solver may leave")
    allowed = parse_tolerance(options.tolerance, tyre, outputs)
    si_factors = {name: si_factor(table.units[name], unit_of(tyre, name)) for name in (*inputs, *outputs)}
    evidence = Evidence({"time": t, **inputs}, outputs, precision, precision, allowed, si_factors)
    return Replay(tyre, evidence), [*given.notes, *notes]


def _rounding(table: Table, name: str) -> Array:
    written = table.columns[name] / si_factor(table.units[name], histories.COLUMNS.get(name) or INPUTS[name].si)
    levels = np.unique(written)
    if len(levels) <= _LEVELS and all(np.isclose(float(f"{level:.2g}"), level, 1e-12, 0) for level in levels):
        return np.zeros(len(table))
    return table.rounding(name)


class _Compared(Comparison):
    """With the reference as the account reads it, which depends on every row before."""

    def __init__(self, account: Account) -> None:
        replay, rows = account.replay, slice(len(account.replay.evidence.outputs))
        self.tyre, self.evidence, self.peaks = replay.tyre, replay.evidence, replay.peaks[rows]
        self.expected, self.observed = (
            (account.having([]) if account.causes else account).expected[rows],
            replay.observed[rows],
        )
        self.given, self.not_finite = ~np.isnan(self.observed), np.isinf(self.observed)
        self.error = np.where(self.given, abs(self.observed - self.expected), 0.0)
        self.scale = np.maximum(self.peaks[:, None], abs(self.expected))
        tolerance = account.tolerance
        if account.causes:  # what they leave shows how good the candidate's solver is
            left = np.where(replay.given, abs(account.expected - replay.observed), 0.0).max(axis=1)
            tolerance = np.minimum(tolerance, (2 * left + _STEADY_SHARE * replay.peaks)[:, None])
        self.strict = self.negligible = self.lenient = tolerance[rows]


def _judged(name: str, replay: Replay, notes: list[str]) -> WritableReport:
    # If the moments or the forces are wrong in themselves, what comes before them still tells the lag.
    inner = {*STATES, *(each.transient_slip.name for each in replay.directions)}
    stages = (np.isin(replay.outputs, [*names])[:, None] for names in (replay.outputs, {*inner, "Fx", "Fy"}, inner))
    masks = {mask.tobytes(): mask for stage in stages if (mask := stage & replay.given).any()}
    found = next(filter(None, (explained(replay, mask) for mask in masks.values())), None)
    account = found or Account(replay, next(replay.readings()), replay.given)
    comparison = _Compared(account)
    trial = Trial(name, comparison, Domain(replay.tyre.steady), (), (), {})
    findings = [*account.findings(), *_of_the_rest(name, account, notes), *not_finite(trial)]
    left = np.where(replay.given, abs(account.expected - replay.observed), 0.0).max(axis=1) / replay.peaks
    meaning = f"its rounding and to what a solver may leave: {per_cent(STATE_ERROR)} of a deflection"
    notes.append(
        f"Compared as a history of {len(replay.t)} rows, to {'your tolerance' if replay.evidence.allowed else meaning}."
    )
    notes.append(f"It is read as a run that {account.reading.words}.")
    if account.others and np.all(np.ptp(replay.lengths({}, replay.inputs), axis=1) < 1e-3):
        notes.append("The relaxation lengths do not change in this history. Vary the load to tell these causes apart.")
    untested = [] if findings else list(_untested(account, notes))
    blamed = {output for finding in findings for output in finding.outputs}
    outputs = [
        agreement(trial, row, float(left[row]), is_lenient=False, is_pardoned=output not in blamed)
        for row, output in enumerate(replay.evidence.outputs)
    ]
    ranges = {name: (float(values.min()), float(values.max())) for name, values in replay.evidence.inputs.items()}
    return WritableReport(
        name,
        replay.tyre.title,
        tuple(findings),
        tuple(outputs),
        notes=tuple(notes),
        coverage=Coverage(ranges, tuple(untested)),
        comparison=comparison,
    )


def _of_the_rest(name: str, account: Account, notes: list[str]) -> Iterator[Finding]:
    """What the lag leaves wrong: faults of the steady state if they reproduce it, and otherwise where it lies."""
    replay, wrong = account.replay, account.wrong.copy()
    if wrong.any() and (report := _at_transient_slips(name, account)) is not None:
        named = [finding for finding in report.findings if finding.nature != "negligible"]
        if named and all(finding.kind != "unexplained" for finding in named):
            yield from named
            notes.append("The causes in the steady state were found at the transient slips, while rolling forwards.")
            wrong[np.isin(replay.outputs, [output for finding in named for output in finding.outputs])] = False
    if wrong.any():
        outputs = tuple(np.array(replay.outputs)[wrong.any(axis=1)].tolist())
        rows = wrong.any(axis=0)
        where = f"{region(replay.inputs, rows, replay.given.any(axis=0))}, first at {replay.t[rows][0]:g} s"
        effect = np.where(wrong, abs(account.expected - replay.observed), 0.0).max(axis=1) / replay.peaks
        message = (
            f"No usual cause reproduces {listed(outputs)}, wrong {where}. Check the steady state with the points of "
            "`mfref vectors`. If that is right, add the deflections u and v, or log the run more often."
        )
        yield Finding("unexplained", outputs[:4], message, outputs=outputs, effect=float(effect.max()))


def _at_transient_slips(name: str, account: Account) -> WritableReport | None:
    """The check of a steady tyre whose slips are the account's transient ones."""
    replay, tyre = account.replay, account.replay.tyre.steady
    expected, doubt = (dict(zip(replay.outputs, rows, strict=True)) for rows in (account.expected, account.tolerance))
    inputs = {name: values for name, values in replay.inputs.items() if name in tyre.inputs}
    rounding = dict(replay.evidence.strict.rounding)
    for each in replay.directions:
        slip, lagging = each.slip.name, each.transient_slip.name
        inputs[slip], rounding[slip] = expected[lagging], doubt[lagging]
    outputs = {term.name: replay.evidence.outputs[term.name] for term in FORCES if term.name in replay.evidence.outputs}
    rows = (replay.inputs["Vx"] >= max(replay.tyre.binding.values[transient.LOW_SPEED], 1.0)) & (
        tyre.sign("Fz") * inputs.get("Fz", tyre.sign("Fz")) > 0
    )
    if not outputs or not rows.any():
        return None
    precision = Precision(_STEADY_SHARE, rounding, "")
    si_factors: Mapping[str, float] = {**dict.fromkeys(inputs, 1.0), **replay.evidence.si_factors}
    evidence = replace(replay.evidence, inputs=inputs, outputs=outputs, strict=precision, lenient=precision)
    comparison = Comparison(tyre, replace(evidence, si_factors=si_factors).taken(rows))
    return judged(Trial(name, comparison, Domain(tyre), (), (), {}))


def _untested(account: Account, notes: list[str]) -> Iterator[str]:
    """What a history that passes could not have shown. The notes get how wrong a length would have to be."""
    replay = account.replay

    def shows(settings: Mapping[str, float]) -> bool:
        wrong = replay.run({**account.settings, **settings}, account.reading)
        moved = abs(replay.nearest(account.settings, account.reading, wrong) - wrong)
        return bool(np.any(replay.given & (moved > (account.strict if account.closes_strictly else account.tolerance))))

    for state, length in ((each.state.name, each.length.name) for each in transient.DIRECTIONS):
        least = next((x for x in _FACTORS if all(shows({f"factor {length}": y}) for y in (x, 1 / x))), None)
        if least:
            notes.append(f"An error of about {per_cent(least - 1)} in {length} would have shown.")
        elif state in replay.tyre.inputs:
            yield length
    if not shows({"filtered": 1.0}):
        yield "how the lengths follow the load, and whether the slips are filtered instead"
    if not np.any(replay.inputs["Vx"] == 0):
        yield "standstill"
    if not np.any(replay.inputs["Vx"] < 0):
        yield "reverse"
    yield "small faults of the steady state"
