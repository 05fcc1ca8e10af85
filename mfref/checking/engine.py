"""Every way in leads here: it gathers the evidence and runs the laws."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from mfref.arrays import Points
from mfref.checking.candidates import CandidateError, Runner, running
from mfref.checking.comparison import Comparison
from mfref.checking.domain import Domain
from mfref.checking.evidence import Evidence, parse_tolerance, predictor
from mfref.checking.laws import laws_of_table
from mfref.checking.options import Options
from mfref.checking.points import fixed_points, middle, slip_values
from mfref.checking.precision import of_code
from mfref.checking.probing import probes
from mfref.checking.reports.writable import WritableReport
from mfref.checking.tabulated import Tabulated, read
from mfref.checking.verdict import Trial, judged
from mfref.errors import MfrefError, ParameterError, UsageError
from mfref.formats.tables import Source, Table
from mfref.formats.tables.names import channel_name
from mfref.models.common import SLIPS
from mfref.models.curves import CURVES
from mfref.tyre import SiTyre, load_si
lazy from mfref.checking import history  # it needs scipy
lazy from mfref.checking.laws.running import LawRunner  # a table needs no hypothesis


def check(candidate: object, tyre: SiTyre, options: Options) -> WritableReport:
    # A wrong candidate gives NaN and infinities, and the report is where they are told.
    with np.errstate(all="ignore"):
        if (
            runner := running(candidate, tyre.steady, options.signature, options.timeout, options.fixed, options.ranges)
        ) is None:
            return _check_table(cast(Source, candidate), tyre, options)
        with runner:
            report = _check_code(runner, tyre.steady, options)
            return replace(report, signature=str(runner.signature), notes=(*runner.notes, *report.notes))


def _check_table(source: Source, tyre: SiTyre, options: Options) -> WritableReport:
    """As a history if the tyre is transient, if only a history has such columns, or if the results lag."""
    table = refusal = None
    try:
        table = None if tyre.is_transient else read(source, tyre, options)
    except MfrefError as error:  # perhaps of a column that only a history has
        refusal = error
    if table and "time" not in map(channel_name, table.labels):
        return judged(_steady_trial(table, tyre, options))
    try:
        timed = history.as_history(source, tyre, options, table)
    except MfrefError:
        if not table:
            raise
        timed = None
    if timed and (tyre.is_transient or history.is_only_a_history(timed)):
        return history.check(timed, tyre, options)
    if refusal:
        raise refusal
    trial = _steady_trial(table or read(source, tyre.steady, options), tyre.steady, options)
    if timed and trial.comparison.differs(trial.comparison.lenient):
        hint = "It is compared with the steady state. If it has transient slip, add --variant transient."
        lagging = history.check_if_it_lags(timed, tyre, options)
        return judged(replace(trial, notes=[*trial.notes, hint])) if lagging is None else lagging
    return judged(trial)


def _steady_trial(table: Table, tyre: SiTyre, options: Options) -> Trial:
    domain, given = Domain(tyre, options.ranges), Tabulated(table, options, tyre.axes)
    domain.require_allowed({name: value for name, value in tyre.defaults.items() if name not in given.inputs})
    if empty := [name for name, values in given.outputs.items() if np.isnan(values).all()]:
        raise UsageError(f"The column {empty[0]} of {table.name} is empty. Fill it in or take it out.")
    if (blank := given.kept & np.isnan(np.stack(list(given.outputs.values()))).all(axis=0)).any():
        raise UsageError(
            f"{table.place(int(np.argmax(blank)))} has no result ({blank.sum()} rows in all). Fill in or remove them."
        )
    at = {name: values[given.kept] for name, values in given.inputs.items()}
    tyre.evaluate_si([next(iter(at))], at)  # refuses impossible inputs
    evidence = given.evidence(tyre)
    checked, refused = _computable(tyre, evidence.outputs, evidence.inputs)
    comparison, more = _compared(tyre, evidence.taken(slice(None), checked))
    return Trial(table.name, comparison, domain, laws_of_table(comparison), [*given.notes, *more], refused)


def _check_code(runner: Runner, tyre: SiTyre, options: Options) -> WritableReport:
    signature, fixed = runner.signature, options.fixed
    options.require_fit_for_code(signature.inputs)
    if "Fz" in tyre.inputs and "Fz" not in (*signature.inputs, *fixed):
        raise UsageError("The signature has no Fz. Add it, or give the load that the code assumes: --Fz 4kN, or at=.")
    if fixed:  # refuses impossible ones
        tyre.evaluate_si(list(fixed), {**dict.fromkeys({"Fz"} & set(tyre.inputs), 0.0), **fixed})
    domain = Domain(
        tyre, options.ranges, {name: signature.si_factors[name] for name in signature.inputs}, runner.limits
    )
    domain.require_allowed({name: x for name, x in {**tyre.defaults, **fixed}.items() if name not in signature.inputs})
    checked, refused = _computable(tyre, signature.outputs, [*signature.inputs, *fixed])
    allowed = parse_tolerance(options.tolerance, tyre, signature.outputs)
    si_factors = {**dict.fromkeys(fixed, 1.0), **signature.si_factors}

    def evidence(points: Points, returned: Points) -> Evidence:
        count = len(returned[checked[0]])
        inputs = {**points, **{name: np.full(count, value) for name, value in fixed.items()}}
        outputs = {name: np.where(np.isfinite(returned[name]), returned[name], np.inf) for name in checked}
        return Evidence(inputs, outputs, *of_code(outputs, si_factors), allowed, si_factors)

    def with_set(other: SiTyre, points: Points) -> Comparison:
        return Comparison(other, evidence(points, runner.run(points, other.parameters)))

    points = fixed_points(domain, fixed)
    try:
        returned, errors = runner.run(points), runner.raised()
        comparison, notes = _compared(tyre, evidence(points, returned))
        law_runner = LawRunner(runner, comparison, domain, fixed)
        laws = law_runner.results()
        # The laws pass over a NaN. If only they met it, its point joins the others, so that it is reported once.
        for name, (point, values, error) in law_runner.not_finite.items():
            if not comparison.not_finite[checked.index(name)].any():
                errors |= {len(comparison.evidence): error} if error else {}
                points = {key: np.append(column, point[key]) for key, column in points.items()}
                returned = {key: np.append(column, values[key]) for key, column in returned.items()}
                comparison, notes = _compared(tyre, evidence(points, returned))
        sweeps = _sweeps(runner, comparison, domain, fixed)
        probed, varied = probes(comparison, points, with_set) if signature.takes_coefficients else ([], [])
    except CandidateError as failure:
        return WritableReport(runner.name, tyre.title, (failure.finding,))
    trial = Trial(runner.name, comparison, domain, laws, notes, refused, returned, errors, probed, varied)
    return replace(judged(trial), sweeps=sweeps)


def _computable(tyre: SiTyre, outputs: Iterable[str], inputs: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The outputs that the set can give, and why it cannot give the others. If it can give none, that is bad input."""
    outputs, inputs = list(outputs), list(inputs)

    def refusal(names: list[str]) -> ParameterError | None:
        try:
            predictor(tyre, names, inputs)({name: np.ones(1) for name in inputs})
        except ParameterError as error:
            return error
        return None

    if (together := refusal(outputs)) is None:
        return outputs, {}
    refused = {name: " ".join(str(error).split()) for name in outputs if (error := refusal([name]))}
    if len(refused) == len(outputs):
        raise together
    return [name for name in outputs if name not in refused], refused


def _compared(tyre: SiTyre, evidence: Evidence) -> tuple[Comparison, list[str]]:
    """Code with no combined slip calls Fy what is Fy0 here, and the two can differ even where the other slip is 0."""
    comparison = Comparison(tyre, evidence)
    given = dict(zip(evidence.outputs, comparison.given, strict=True))
    curves = [(curve.other_slip.name, given[curve.combined.name]) for curve in CURVES if curve.combined.name in given]
    is_pure = curves and not any(evidence.inputs[slip][rows].any() for slip, rows in curves if slip in evidence.inputs)
    is_free = "uncoupled" in tyre.version.methods and not set(tyre.version.methods) & set(tyre.requested_variants)
    if not (is_pure and is_free and comparison.differs(comparison.negligible)):
        return comparison, []
    pure = Comparison(load_si(tyre, variant=[*tyre.requested_variants, "uncoupled"]), evidence)
    coupled_loss, pure_loss = (
        np.log1p(np.nan_to_num(each.error / each.strict, posinf=0.0)).sum() for each in (comparison, pure)
    )
    if (
        np.allclose(pure.expected, comparison.expected, rtol=1e-12, atol=1e-12, equal_nan=True)
        or pure_loss > 1.02 * coupled_loss
    ):
        return comparison, []
    return pure, ["The candidate has no combined slip, so it is held to the pure-slip curves."]


def _sweeps(runner: Runner, comparison: Comparison, domain: Domain, fixed: Mapping[str, float]) -> dict[str, Points]:
    """The candidate and the reference along each slip at three loads, for pictures."""
    inputs, outputs = runner.signature.inputs, comparison.evidence.outputs
    predict = predictor(comparison.tyre, outputs, [*inputs, *fixed])
    sweeps: dict[str, Points] = {}
    loads = np.linspace(*domain.usual("Fz"), 7)[1::2] if "Fz" in inputs else np.zeros(1)
    for slip in (name for name in SLIPS if name in inputs):
        line = np.sort(slip_values(domain.usual(slip), np.linspace(0, 1, 41)))
        at = {name: np.full(line.size * loads.size, value) for name, value in middle(domain).items()}
        at |= {slip: np.tile(line, loads.size)} | ({"Fz": np.repeat(loads, line.size)} if "Fz" in inputs else {})
        expected = predict({**at, **{name: np.array([value]) for name, value in fixed.items()}})
        sweeps[slip] = {
            **at,
            **runner.run(at),
            **{f"expected {name}": row for name, row in zip(outputs, expected, strict=True)},
        }
    return sweeps
