"""The verdict on a candidate that is held to physical laws alone."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby

import numpy as np

from mfref.checking.alone import CodeAlone, TableAlone, opened
from mfref.checking.candidates import CandidateError
from mfref.checking.candidates.runner import Raised
from mfref.checking.comparison import described
from mfref.checking.coverage import Coverage
from mfref.checking.laws import physical_results
from mfref.checking.laws.behaviour import Behaviour, points_for_units
from mfref.checking.laws.magnitudes import explained, implausible, unit_mistakes
from mfref.checking.options import Options
from mfref.checking.report import Finding, LawResult
from mfref.checking.reports.writable import WritableReport
from mfref.errors import UsageError
from mfref.models.curves import CURVE_OF

REFERENCE = "physical laws alone"
_SIGNS = {
    "iso": "a positive slip angle gives a negative Fy and a positive Mz",
    "adapted-sae": "a positive slip angle gives a positive Fy and a negative Mz",
    "sae": "a load is negative",
}
# Below this friction coefficient the road is snow or ice.
_SLIPPERY = 0.2


def check(candidate: object, options: Options, axes: str | None) -> WritableReport:
    with opened(candidate, options, axes) as source:
        signature = str(source.runner.signature) if isinstance(source, CodeAlone) else None
        try:
            return replace(_judged(source), signature=signature)
        except CandidateError as failure:
            return WritableReport(source.name, REFERENCE, (failure.finding,), signature=signature)


def _judged(source: CodeAlone | TableAlone) -> WritableReport:
    tyre = given = source.loaded_behaviour()
    raised = source.runner.raised() if isinstance(source, CodeAlone) else {}
    laws, notes = physical_results(tyre), list(source.notes)
    if not any(law.status == "failed" or (law.status == "passed" and law.law != "finite") for law in laws):
        raise UsageError(f"The rows of {source.name} support no law. They need slip and a forward speed.")
    findings: list[Finding] = []
    sizes = [law for law in laws if law.law == "magnitude" and law.status == "failed"]
    readings = unit_mistakes(tyre, lambda factors: source.behaviour(factors, points_for_units)) if sizes else []
    if readings:
        point, what = implausible(tyre, sizes[0].output) or ({}, "")
        size = f"{sizes[0].output} has a size that no tyre has. At {described(point)}: {what}."
        for mistakes in readings:
            opening = "It is as likely that" if findings else f"{size} In short,"
            names = tuple(each.name for each in mistakes)
            findings.append(
                Finding(
                    mistakes[0].kind,
                    names,
                    f"{opening} {explained(mistakes)}.",
                    sizes[0].example,
                    bool(findings),
                    tuple(law.output for law in sizes),
                )
            )
        tyre = source.behaviour({each.name: each.factor for each in readings[0]})
        raised = source.runner.raised() if isinstance(source, CodeAlone) else {}
        failed = {law.id: law for law in sizes}
        laws = tuple(failed.get(law.id, law) for law in physical_results(tyre))
        notes.append("With that unit put right the sizes are a tyre's, and the other laws are judged on that.")
    for name, alike in groupby((law for law in laws if law.status == "failed"), lambda law: law.law):
        if name == "finite":
            findings.append(_not_finite(list(alike), tyre, raised))
        elif name != "magnitude" or not readings:
            findings.append(_broken(list(alike)))
    return WritableReport(
        source.name,
        REFERENCE,
        tuple(findings),
        laws=laws,
        notes=(*notes, *_noticed(tyre)),
        coverage=_coverage(given, laws),
        axes=tyre.axes,
    )


def _broken(laws: list[LawResult]) -> Finding:
    first, *others = laws
    more = f" So is {', '.join(law.id for law in others)}." if others else ""
    outputs = tuple(law.output for law in laws)
    return Finding(
        "law", outputs[:4], f"The law {first.id} is broken. {first.message}{more}", first.example, outputs=outputs
    )


def _not_finite(laws: list[LawResult], tyre: Behaviour, raised: Mapping[int, Raised]) -> Finding:
    outputs, point = tuple(law.output for law in laws), laws[0].example
    lost = np.any([np.isinf(tyre.outputs[name]) for name in outputs], axis=0)
    error = raised.get(next(row for row in np.flatnonzero(lost).tolist() if tyre.point(row) == point))
    what = f"The candidate raises {error.text}" if error else f"{', '.join(outputs)} is not a finite number"
    message = f"{what} at {lost.sum()} of {len(lost)} points, such as {described(point)}."
    if not tyre.loads[lost].any():
        message += " They all have no load. If the wheel never lifts, say so with a range: --range Fz=1kN:8kN."
    return Finding(
        "crash" if error and not error.is_arithmetic else "not-finite", outputs[:4], message, point, outputs=outputs
    )


def _noticed(tyre: Behaviour) -> Iterator[str]:
    if tyre.axes:
        yield f"Axes: {tyre.axes}, " + ("as stated." if tyre.stated_axes else f"since {_SIGNS[tyre.axes]}.")
    for name in tyre.outputs:
        sweeps = [each for each in tyre.sweeps(name) if each.load > 0 and each.levels_off]
        if sweeps and CURVE_OF[name].output.si == "N" and (grip := max(x.peak / x.load for x in sweeps)) < _SLIPPERY:
            yield f"{name} peaks at {grip:.2g} times the load. That is ice, or else kg is taken as N."
    yield f"Judged at {len(tyre)} point{'s' * (len(tyre) != 1)}. Laws cannot show that the coefficients are right."


def _coverage(tyre: Behaviour, laws: tuple[LawResult, ...]) -> Coverage:
    ranges = {name: (float(values.min()), float(values.max())) for name, values in tyre.inputs.items()}
    judged = {law.law for law in laws if law.status != "skipped"}
    return Coverage(
        ranges, tuple(f"the law {name}" for name in dict.fromkeys(x.law for x in laws) if name not in judged)
    )
