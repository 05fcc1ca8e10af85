"""A candidate with no reference: code is run where a tyre usually works, and a table is taken as it is."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import cast

import numpy as np

from mfref.arrays import Points, Span
from mfref.checking.candidates import Runner, running
from mfref.checking.domain import overlap, require_finite
from mfref.checking.evidence import Evidence, parse_tolerance
from mfref.checking.laws.behaviour import Behaviour, points_for_laws, rest_state, spans_of_a_car
from mfref.checking.options import Options
from mfref.checking.points import Point
from mfref.checking.precision import of_code
from mfref.checking.signature import AnyTyre
from mfref.checking.tabulated import Tabulated
from mfref.errors import UsageError
from mfref.formats.tables import Source
from mfref.models.common import INPUTS, SLIPS, USUAL_LOAD
from mfref.tyre import SiTyre, Tyre, load_si

Plan = Callable[[Mapping[str, Span], Point], Points]


class CodeAlone:
    def __init__(self, runner: Runner, options: Options, axes: str | None, tyre: SiTyre | None) -> None:
        """tyre: the candidate itself, if it is one, for its ranges."""
        self.runner, self.name, self.options = runner, runner.name, options
        self.axes = axes or (tyre.axes if tyre else None)
        self.notes = list(runner.notes)
        inputs = runner.signature.inputs
        options.require_fit_for_code(inputs)
        if not inputs.keys() & set(SLIPS):
            raise UsageError("With no tyre to compare with, the signature needs kappa or alpha.")
        load = (tyre.nominal_load if tyre else USUAL_LOAD) * (-1 if self.axes == "sae" else 1)
        self.spans = spans_of_a_car(inputs, load)
        self.defaults = tyre.defaults if tyre else {}
        if tyre:
            self.spans = {name: _within_own(tyre, name, span) for name, span in self.spans.items()}
        self.spans = {name: overlap(runner.limits.get(name, span), span) for name, span in self.spans.items()}
        for name, span in options.ranges.items():
            if name not in inputs:
                raise UsageError(f"The signature has no {name}, so it has no range.")
            self.spans[name] = span
        self.allowed = parse_tolerance(options.tolerance, AnyTyre(), runner.signature.outputs)

    def behaviour(self, factors: Mapping[str, float] = {}, plan: Plan = points_for_laws) -> Behaviour:
        """As it is when its inputs and outputs are multiplied by these factors.

        An input that is fixed or has a range may not leave it, so its values are renamed instead.
        """
        moved = {name: x for name, x in factors.items() if name in self.spans and name not in self.options.ranges}
        renamed = {name: x for name, x in factors.items() if name in INPUTS and name not in moved}
        spans = {
            name: (low / renamed.get(name, 1), high / renamed.get(name, 1)) for name, (low, high) in self.spans.items()
        }
        rest = rest_state(spans, self.defaults)

        def run(at: Points) -> Points:
            results = self.runner.run({name: at[name] * factors.get(name, 1.0) for name in spans})
            return {name: np.where(np.isfinite(x), x * factors.get(name, 1.0), np.inf) for name, x in results.items()}

        at = plan(spans, rest)
        outputs, count = run(at), len(next(iter(at.values())))
        inputs = {**at, **{name: np.full(count, x / factors.get(name, 1)) for name, x in self.options.fixed.items()}}
        rounding = of_code(outputs, self.runner.signature.si_factors)[0].rounding
        return Behaviour(inputs, outputs, _with_rounding(self.allowed, rounding), self.axes, run, spans, rest)

    def loaded_behaviour(self, plan: Plan = points_for_laws) -> Behaviour:
        """Code that gives no force under a positive load may be in SAE axes, where a load is negative."""
        found = self.behaviour(plan=plan)
        if "Fz" in self.spans and "Fz" not in self.options.ranges and not self.axes and not _has_force(found):
            positive, self.spans["Fz"] = self.spans["Fz"], (-self.spans["Fz"][1], 0.0)
            if not _has_force(self.behaviour(plan=plan)):
                self.spans["Fz"] = positive
            return self.behaviour(plan=plan)
        return found

    def evidence(self, plan: Plan) -> Evidence:
        found, si_factors = self.loaded_behaviour(plan), self.runner.signature.si_factors
        si_factors = {**dict.fromkeys(self.options.fixed, 1.0), **si_factors}
        return Evidence(found.inputs, found.outputs, *of_code(found.outputs, si_factors), self.allowed, si_factors)


class TableAlone:
    def __init__(self, source: Source, options: Options, axes: str | None) -> None:
        given = Tabulated(source, options, axes)
        self.name, self.notes, self.axes = given.table.name, given.notes, given.axes
        if not given.inputs.keys() & set(SLIPS):
            raise UsageError(f"{self.name} needs columns of slips and of results, such as Fz [N], alpha [deg], Fy [N].")
        self._evidence = given.evidence(AnyTyre())

    def behaviour(self, factors: Mapping[str, float] = {}, plan: Plan = points_for_laws) -> Behaviour:
        """As it is if the code behind it needed its inputs and outputs to be multiplied by these factors."""
        evidence = self._evidence
        inputs = {name: values / factors.get(name, 1.0) for name, values in evidence.inputs.items()}
        outputs = {name: values * factors.get(name, 1.0) for name, values in evidence.outputs.items()}
        rounding = {name: evidence.strict.rounding[name] * factors.get(name, 1.0) for name in outputs}
        reach = Behaviour.least_reach / max(1.0, *(factors.get(name, 1.0) for name in SLIPS))
        return Behaviour(
            inputs, outputs, _with_rounding(evidence.allowed, rounding), self.axes, is_measured=True, least_reach=reach
        )

    def loaded_behaviour(self) -> Behaviour:
        return self.behaviour()

    def evidence(self, plan: Plan) -> Evidence:
        return self._evidence


@contextmanager
def opened(candidate: object, options: Options, axes: str | None) -> Iterator[CodeAlone | TableAlone]:
    require_finite(options.ranges)
    # A wrong candidate gives NaN and infinities, and the report is where they are told.
    with np.errstate(all="ignore"):
        if (
            runner := running(candidate, None, options.signature, options.timeout, options.fixed, options.ranges, axes)
        ) is None:
            yield TableAlone(cast(Source, candidate), options, axes)
        else:
            with runner:
                yield CodeAlone(
                    runner, options, axes, load_si(candidate).steady if isinstance(candidate, Tyre | SiTyre) else None
                )


def _within_own(tyre: SiTyre, name: str, span: Span) -> Span:
    if name == "p" and name in tyre.defaults:
        return tyre.defaults[name], tyre.defaults[name]
    low, high = overlap(span, tyre.ranges.get(name) or tyre.limits.possible(name))
    return (min(low, 0.0), max(high, 0.0)) if name == "Fz" else (low, high)


def _with_rounding(allowed: Mapping[str, tuple[float, float]], rounding: Points) -> dict[str, tuple[float, float]]:
    found = {}
    for name, errors in rounding.items():
        share, amount = allowed.get(name, (0.0, 0.0))
        found[name] = (share, amount + 2 * float(np.nan_to_num(np.nanmedian(np.append(errors, 0.0)), posinf=0.0)))
    return found


def _has_force(tyre: Behaviour) -> bool:
    return any(np.any(values[tyre.known(name) & (tyre.loads > 0)]) for name, values in tyre.outputs.items())
