"""Every way in leads here: it gathers the evidence and runs the laws."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mfref.check import TIMEOUT
from mfref.check.candidates import CandidateError, Runner, running
from mfref.check.comparison import Comparison
from mfref.check.evidence import Evidence, parse_tolerance, predictor
from mfref.check.laws import skipped_laws
from mfref.check.points import SLIPS, Points, fixed_points, slip_values, spans
from mfref.check.precision import precisions
from mfref.check.report import Report
from mfref.check.verdict import judged, title_of
from mfref.errors import UsageError
from mfref.formats.tables import read_table
from mfref.models.common import INPUTS
from mfref.symbolic import Term
from mfref.tyre import Tyre, load
from mfref.units.text import size_of


@dataclass(frozen=True)
class Options:
    signature: str | None = None
    tolerance: object = None
    timeout: float = TIMEOUT
    fixed: Mapping[str, float] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    carpet: str | None = None
    wheel: str | None = None


def check(candidate: Any, tyre: Tyre, options: Options) -> Report:
    if not 0 < options.timeout < np.inf:
        raise UsageError(f"The timeout is {options.timeout}; it needs a number of seconds above 0.")
    if (runner := running(candidate, tyre, options.signature, options.timeout)) is None:
        return _check_table(candidate, tyre, options)
    with runner:
        return _check_code(runner, tyre, options)


def _check_table(source: Any, tyre: Tyre, options: Options) -> Report:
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
    columns = tyre.columns_of(table)
    inputs = {name: values for name, values in columns.items() if name in INPUTS}
    outputs = {name: values for name, values in columns.items() if name not in INPUTS}
    if not outputs or not inputs:
        raise UsageError(f"{table.name} needs columns of inputs and of results, such as Fz [N], alpha [deg], Fy [N].")
    if empty := [name for name, values in outputs.items() if np.isnan(values).all()]:
        raise UsageError(f"The column {empty[0]} of {table.name} is empty. Fill it in or take it out.")
    if (blank := np.all(np.isnan(list(outputs.values())), axis=0)).any():
        raise UsageError(
            f"{table.place(int(np.argmax(blank)))} has no result ({blank.sum()} rows in all). Fill in or remove them."
        )
    tyre.evaluate_si([next(iter(inputs))], inputs)  # refuses impossible inputs
    sizes = {name: size_of(table.units[name], tyre.symbol(name).si) for name in columns}
    evidence = _evidence(tyre, inputs, outputs, sizes, options, printed_inputs=True)
    laws = skipped_laws(outputs, "a table cannot be run at new points")
    comparison, notes = _compared(tyre, evidence)
    return judged(table.name, comparison, laws, [*table.notes, *notes], {})


def _check_code(runner: Runner, tyre: Tyre, options: Options) -> Report:
    from mfref.check.laws.running import run_laws  # a table needs no hypothesis

    signature, fixed = runner.signature, options.fixed
    if both := [name for name in fixed if name in signature.inputs]:
        raise UsageError(f"{both[0]} is an argument in the signature, so it cannot be held fixed as well.")
    if "Fz" in tyre.inputs and "Fz" not in (*signature.inputs, *fixed):
        raise UsageError("The signature has no Fz. Add it, or give the load that the code assumes: --Fz 4kN, or at=.")
    if fixed:
        tyre.evaluate_si(
            list(fixed), {**dict.fromkeys({"Fz"} & set(tyre.inputs), 0.0), **fixed}
        )  # refuses impossible ones
    points = fixed_points(tyre, {name: signature.sizes[name] for name in signature.inputs}, fixed)
    inputs = {**points, **{name: np.full(len(next(iter(points.values()))), value) for name, value in fixed.items()}}
    predictor(tyre, signature.outputs, inputs)(inputs)  # what the set cannot compute is bad input, not a finding
    parse_tolerance(options.tolerance, tyre, signature.outputs)
    try:
        outputs = runner.run(points)
        errors = dict(runner.errors)
        sizes = {**dict.fromkeys(fixed, 1.0), **signature.sizes}
        comparison, notes = _compared(tyre, _evidence(tyre, inputs, outputs, sizes, options, printed_inputs=False))
        laws = run_laws(runner, comparison, fixed)
        sweeps = _sweeps(runner, comparison.tyre, fixed)
    except CandidateError as failure:
        return Report(runner.name, title_of(tyre), (failure.finding,))
    return replace(judged(runner.name, comparison, laws, notes, errors), sweeps=sweeps)


def _evidence(
    tyre: Tyre, inputs: Points, outputs: Points, sizes: Mapping[str, float], options: Options, *, printed_inputs: bool
) -> Evidence:
    strict, lenient = precisions(inputs, outputs, sizes, printed_inputs=printed_inputs)
    return Evidence(inputs, outputs, strict, lenient, parse_tolerance(options.tolerance, tyre, outputs), sizes)


def _compared(tyre: Tyre, evidence: Evidence) -> tuple[Comparison, list[str]]:
    """Code with no combined slip calls Fy what is Fy0 here, and the two can differ even where the other slip is 0."""
    comparison = Comparison(tyre, evidence)
    crossing = {"Fx": "alpha", "Fy": "kappa", "Mz": "kappa"}
    rows = {
        crossing[name]: given
        for name, given in zip(evidence.outputs, comparison.given, strict=True)
        if name in crossing
    }
    is_pure = rows and not any(
        np.any(evidence.inputs[slip][given]) for slip, given in rows.items() if slip in evidence.inputs
    )
    methods = {variant.name for variant in tyre.version.variants if variant.group == "combined slip"}
    if (
        not is_pure
        or not methods
        or methods & set(tyre.requested_variants)
        or not comparison.differs(comparison.negligible)
    ):
        return comparison, []
    pure = Comparison(load(tyre, variant=[*tyre.requested_variants, "uncoupled"]), evidence)
    coupled_loss, pure_loss = (
        np.log1p(np.nan_to_num(each.error / each.strict, posinf=0.0)).sum() for each in (comparison, pure)
    )
    if (
        np.allclose(pure.expected, comparison.expected, rtol=1e-12, atol=1e-12, equal_nan=True)
        or pure_loss > 1.02 * coupled_loss
    ):
        return comparison, []
    return pure, ["The candidate has no combined slip, so it is held to the pure-slip curves."]


def _sweeps(runner: Runner, tyre: Tyre, fixed: Mapping[str, float]) -> dict[str, Points]:
    """The candidate and the reference along each slip at three loads, for pictures."""
    span, inputs = spans(tyre), runner.signature.inputs
    sweeps: dict[str, Points] = {}
    loads = np.linspace(*span["Fz"], 7)[1::2] if "Fz" in inputs else np.zeros(1)
    for slip in (name for name in SLIPS if name in inputs):
        line = np.sort(slip_values(span[slip], np.linspace(0, 1, 41)))
        at = {name: np.full(line.size * loads.size, tyre.defaults.get(name, sum(span[name]) / 2)) for name in inputs}
        at |= {slip: np.tile(line, loads.size)} | ({"Fz": np.repeat(loads, line.size)} if "Fz" in inputs else {})
        outputs = runner.run(at)
        expected = predictor(tyre, outputs, [*at, *fixed])({**at, **fixed})  # type: ignore[dict-item]
        sweeps[slip] = {
            **at,
            **outputs,
            **{f"expected {name}": row for name, row in zip(outputs, expected, strict=True)},
        }
    return sweeps
