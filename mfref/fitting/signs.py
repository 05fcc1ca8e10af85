"""Noticing data that is not in the axes it is said to be in."""

from collections.abc import Mapping, Sequence

import numpy as np

from mfref.errors import UsageError
from mfref.fitting.samples import OWN_SLIP, Samples
from mfref.models.axes import AXES, reversed_in

_ISO_SLOPES = {"Fx": 1, "Fy": -1, "Mz": 1}
# A table with less of the greatest force than this may show only drag or an offset.
_CLEAR_SHARE = 0.3
_SYMPTOMS = {
    "Fz": "the load has the other sign",
    "Fx": "Fx falls as kappa grows",
    "Fy": "Fy has the other sign against alpha",
    "Mz": "Mz has the other sign against small alpha",
}


def backwards(samples: Mapping[str, Samples], names: Sequence[str]) -> dict[str, bool]:
    """For each force or Mz that shows a curve, whether it runs against ISO axes. `names` are the tables'."""
    found = {}
    for rows in samples.values():
        if OWN_SLIP.get(rows.force) in rows.inputs and rows.sweeps:
            peak, slope = rows.shape()
            found[rows.force] = slope * _ISO_SLOPES[rows.force] < 0
            # Single sweeps of Mz can be mostly offset, so only the forces are judged table by table.
            parts = {} if rows.force == "Mz" else {i: rows[rows.tables == i] for i in np.unique(rows.tables)}
            shapes = {names[index]: part.shape() for index, part in parts.items() if part.sweeps}
            clear = {name: shape for name, shape in shapes.items() if shape.peak > _CLEAR_SHARE * peak}
            ways = {shape.slope * _ISO_SLOPES[rows.force] < 0: name for name, shape in clear.items()}
            if len(ways) > 1:
                raise UsageError(
                    f"{ways[True]} and {ways[False]} give {rows.force} opposite signs at the same slip, "
                    "so they are in different axes. Convert one of them."
                )
    return found


def mended(axes: str, wrong: Mapping[str, bool]) -> tuple[frozenset[str], str]:
    """What else to negate in data that was taken from these axes to ISO, and what to tell the user."""
    symptoms = " and ".join(_SYMPTOMS[name] for name, is_wrong in wrong.items() if is_wrong)
    opening = f"The data is not in {axes} axes: {symptoms}."
    for other in AXES:
        turn = reversed_in(axes) ^ reversed_in(other)
        if all(((name in turn) != (OWN_SLIP.get(name) in turn)) == is_wrong for name, is_wrong in wrong.items()):
            return turn, f"{opening} It was read in {other} axes, which it agrees with; say so with --axes {other}."
    negated = ["kappa" if name == "Fx" else name for name, is_wrong in wrong.items() if is_wrong]
    advice = "Check that, since the signs of shifts and camber effects depend on it."
    return frozenset(negated), f"{opening} No known axes explain that, so mfref negated {', '.join(negated)}. {advice}"
