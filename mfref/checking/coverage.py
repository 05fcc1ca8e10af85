"""What a comparison covered, and what it could not test."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from mfref.arrays import Array, Points, Rows, Span
from mfref.checking.comparison import Comparison
from mfref.checking.domain import Domain, worded
from mfref.models.common import FORCES, SLIPS
from mfref.symbolic import Coefficient
from mfref.tyre.limits import shown

# A coefficient can show if an error of this share in it would put some value out of tolerance.
_TRIAL_ERROR = 0.1
# Nearly all coefficients show at the first few points, so only the rest are tried at many.
_SAMPLES = (24, 4000)
# The share of a range that may lie past the last point without being worth a word.
_NEAR_THE_END = 1e-3


@dataclass(frozen=True)
class Coverage:
    ranges: Mapping[str, Span] = field(default_factory=dict)
    """The least and greatest value of each input at the points compared, in SI."""
    regions: tuple[str, ...] = ()
    """The inputs, parts of ranges and outputs that were left out, in words."""
    neutral: tuple[str, ...] = ()
    """Coefficients whose value switches them off, so that code can misuse them unseen."""
    hidden: tuple[str, ...] = ()
    """Other coefficients that have too little effect at these points."""
    refused: Mapping[str, str] = field(default_factory=dict)
    """Why the set cannot give an output that the candidate has."""


def coverage(
    comparison: Comparison, tolerance: Array, domain: Domain, refused: Mapping[str, str], varied: Collection[str]
) -> Coverage:
    """`varied` are the coefficients that other sets have tested."""
    tyre, evidence = comparison.tyre, comparison.evidence
    compared = comparison.given & ~comparison.not_finite
    rows = compared.any(axis=0)
    if not rows.any():
        return Coverage(refused=refused)
    points = {name: values[rows] for name, values in evidence.inputs.items()}
    ranges = {name: (float(values.min()), float(values.max())) for name, values in points.items()}
    regions = [*_inputs_left_out(domain, ranges), *_slips_left_out(points)]
    if "Vx" in ranges and ranges["Vx"][0] > 0:
        finite = ", where the results only have to be finite" if comparison.only_finite.any() else ""
        regions.append(f"standstill and reverse{finite}")
    for name, values in evidence.outputs.items():
        if absent := np.count_nonzero(np.isnan(values)):
            regions.append(f"{name} in the {absent} of {len(values)} rows that do not give it")
    if unanswered := np.count_nonzero(~np.isfinite(comparison.expected).all(axis=0)):
        regions.append(f"{unanswered} points at which the reference has no value")
    checked = {name.removesuffix("0") for name in (*evidence.outputs, *refused)}
    regions += [f"the output {term}" for term in FORCES if term.name in tyre.outputs and term.name not in checked]

    reaching, stated = tyre.model.upstream(map(tyre.symbol, evidence.outputs)), tyre.binding.values
    values_of = {key: stated[key] for key in tyre.version.coefficients.values() if key in reaching and key in stated}
    values_of = {key: value for key, value in values_of.items() if key.name not in varied}
    neutral = [key for key, value in values_of.items() if value in (0, key.neutral)]
    active = {key: value for key, value in values_of.items() if value not in (0, key.neutral)}
    hidden = _hidden(comparison, np.where(compared, tolerance, np.inf), np.flatnonzero(rows), active)
    return Coverage(ranges, tuple(regions), tuple(map(str, neutral)), tuple(map(str, hidden)), refused)


def _inputs_left_out(domain: Domain, ranges: Mapping[str, Span]) -> Iterator[str]:
    tyre = domain.tyre
    for name, (least, most) in domain.full.items():
        default = tyre.defaults.get(name)
        if name == "phit" and least == most:  # no input at all without its variant
            continue
        if (span := ranges.get(name, None if default is None else (default, default))) is None:
            yield f"the input {name}"
        elif span[0] == span[1]:
            yield f"{name} other than {worded(name, span)}"
        else:
            fitted = tyre.ranges.get(name, (least, most))
            least, most = 0.0 if name == "Vx" else min(least, fitted[0]), max(most, fitted[1])
            near = _NEAR_THE_END * (most - least)
            if span[0] > least + near or (name in ("Fz", "mu") and span[0] > least == 0):
                yield f"{name} below {shown(name, span[0])}"
            if span[1] < most - near or (name == "Fz" and span[1] < most == 0):
                yield f"{name} above {shown(name, span[1])}"


def _slips_left_out(points: Points) -> Iterator[str]:
    slipping = [points[name] != 0 for name in SLIPS if name in points and points[name].any()]
    if len(slipping) > 1 and not np.all(slipping, axis=0).any():
        yield "combined slip"


def _hidden(
    comparison: Comparison, tolerance: Array, rows: Rows, values: Mapping[Coefficient, float]
) -> list[Coefficient]:
    inputs, hidden = comparison.evidence.inputs, list(values)
    function = comparison.tyre.function(comparison.evidence.outputs, [*inputs, *values])
    shuffled = np.random.default_rng(0).permutation(rows)
    for count in _SAMPLES:
        if hidden:
            sample, left = shuffled[:count], set(hidden)
            # One row of trials for each coefficient that has not shown yet.
            trials = [
                value * np.array([[1 - _TRIAL_ERROR * (key is tried)] for tried in hidden]) if key in left else value
                for key, value in values.items()
            ]
            moved = np.array(function(*(column[sample] for column in inputs.values()), *trials))
            shows = abs(moved - comparison.expected[:, None, sample]) > tolerance[:, None, sample]
            hidden = [key for key, has_shown in zip(hidden, shows.any(axis=(0, 2)), strict=True) if not has_shown]
    return hidden
