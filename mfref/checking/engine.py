"""Every way in leads here: it gathers the evidence and runs the laws."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from mfref.checking.candidates import CandidateError, Runner, running
from mfref.checking.comparison import Comparison
from mfref.checking.domain import Domain, Span, worded
from mfref.checking.evidence import Evidence, parse_tolerance, predictor
from mfref.checking.laws import laws_of_table
from mfref.checking.points import Mask, Points, fixed_points, middle, slip_values
from mfref.checking.precision import of_code, of_table
from mfref.checking.probing import probes
from mfref.checking.reports.writable import WritableReport
from mfref.checking.verdict import Trial, judged
from mfref.errors import ParameterError, UsageError
from mfref.formats.tables import Source, Table, read_table
from mfref.measured import Reader, in_axes
from mfref.models.common import INPUTS, SLIPS
from mfref.models.curves import CURVES
from mfref.symbolic import Term
from mfref.tyre import SiTyre, load_si
from mfref.units.text import si_factor


@dataclass(frozen=True)
class Options:
    """Those of `mfref.check`, in SI."""

    signature: str | None
    tolerance: object
    timeout: float
    fixed: Mapping[str, float]
    ranges: Mapping[str, Span]
    units: Mapping[str, str]
    carpet: str | None
    wheel: str | None
    where: str | Sequence[str] | None = None


def check(candidate: object, tyre: SiTyre, options: Options) -> WritableReport:
    if not 0 < options.timeout < np.inf:
        raise UsageError(f"The timeout is {options.timeout}; it needs a number of seconds above 0.")
    # A wrong candidate gives NaN and infinities, and the report is where they are told.
    with np.errstate(all="ignore"):
        if (runner := running(candidate, tyre, options.signature, options.timeout)) is None:
            return _check_table(cast(Source, candidate), tyre, options)
        if options.where:
            raise UsageError("--where picks rows of a table. To keep the inputs of code in a range, use --range.")
        with runner:
            return replace(_check_code(runner, tyre, options), signature=str(runner.signature))


def _check_table(source: Source, tyre: SiTyre, options: Options) -> WritableReport:
    if options.signature:
        raise UsageError("A table states its units in its header, so it takes no signature.")
    terms = {name: symbol.si for name, symbol in tyre.model.symbols.items() if isinstance(symbol, Term)}
    table = read_table(
        source,
        units=options.units,
        constants=options.fixed,
        terms=terms,
        carpet=options.carpet,
        wheel=options.wheel,
        allow_not_finite=True,
    )
    columns = in_axes(table, tyre.axes)
    inputs = {name: values for name, values in columns.items() if name in INPUTS}
    outputs = {name: values for name, values in columns.items() if name not in INPUTS}
    if not outputs or not inputs:
        raise UsageError(f"{table.name} needs columns of inputs and of results, such as Fz [N], alpha [deg], Fy [N].")
    domain, notes = Domain(tyre, options.ranges), list(table.notes)
    domain.require_allowed({name: value for name, value in tyre.defaults.items() if name not in inputs})
    if not (kept := domain.allows(inputs)).any():
        asked = ", ".join(f"{name} from {worded(name, span)}" for name, span in options.ranges.items())
        raise UsageError(f"No row of {table.name} has {asked}.")
    if not kept.all():
        notes.append(f"Left out {np.count_nonzero(~kept)} of {len(kept)} rows, which are outside your ranges.")
    if (reader := Reader(where=options.where, axes=tyre.axes)).criteria:
        (chosen,) = reader.chosen([table])
        notes.append(reader.note(table, chosen))
        if not (kept := kept & chosen).any():
            raise UsageError(f"No row of {table.name} that --where chooses is inside your ranges.")
    if empty := [name for name, values in outputs.items() if np.isnan(values).all()]:
        raise UsageError(f"The column {empty[0]} of {table.name} is empty. Fill it in or take it out.")
    if (blank := kept & np.all(np.isnan(list(outputs.values())), axis=0)).any():
        raise UsageError(
            f"{table.place(int(np.argmax(blank)))} has no result ({blank.sum()} rows in all). Fill in or remove them."
        )
    tyre.evaluate_si(
        [next(iter(inputs))], {name: values[kept] for name, values in inputs.items()}
    )  # refuses impossible
    outputs = {name: np.where(missing_rows(table, name, outputs), np.inf, values) for name, values in outputs.items()}
    present = [name for name, values in outputs.items() if not np.isnan(values[kept]).all()]
    checked, refused = _computable(tyre, present, inputs)
    si_factors = {name: si_factor(table.units[name], tyre.symbol(name).si) for name in columns}
    allowed = parse_tolerance(options.tolerance, tyre, outputs)
    evidence = Evidence(inputs, outputs, *of_table(table, si_factors), allowed, si_factors).taken(kept, checked)
    comparison, more = _compared(tyre, evidence)
    laws = laws_of_table(comparison)
    return judged(Trial(table.name, comparison, domain, laws, [*notes, *more], refused))


def missing_rows(table: Table, name: str, outputs: Points) -> Mask:
    """The rows that leave an output blank though they should give it. Many programs write NaN as a blank.

    A sheet need not have the output at all. Nor need a row of another sweep: one that gives an output which never
    stands beside this one, except at zero slip, where sweeps meet.
    """
    given = {other: ~np.isnan(values) for other, values in outputs.items()}
    slipping = np.any([np.zeros(len(table)), *(table.columns[slip] for slip in SLIPS if slip in table.columns)], axis=0)
    missing = np.zeros(len(table), dtype=bool)
    for rows, block in table.spans():
        if name in block.columns:
            missing[rows] = ~given[name][rows]
            own = (given[name] & slipping)[rows] if (given[name] & slipping)[rows].any() else given[name][rows]
            for beside in given.values():
                missing[rows] &= ~beside[rows] | np.any(beside[rows] & own)
    return missing


def _check_code(runner: Runner, tyre: SiTyre, options: Options) -> WritableReport:
    from mfref.checking.laws.running import LawRunner  # a table needs no hypothesis

    signature, fixed = runner.signature, options.fixed
    if both := [name for name in fixed if name in signature.inputs]:
        raise UsageError(f"{both[0]} is an argument in the signature, so it cannot be held fixed as well.")
    if "Fz" in tyre.inputs and "Fz" not in (*signature.inputs, *fixed):
        raise UsageError("The signature has no Fz. Add it, or give the load that the code assumes: --Fz 4kN, or at=.")
    if fixed:  # refuses impossible ones
        tyre.evaluate_si(list(fixed), {**dict.fromkeys({"Fz"} & set(tyre.inputs), 0.0), **fixed})
    domain = Domain(tyre, options.ranges, {name: signature.si_factors[name] for name in signature.inputs})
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
