"""The range in which a fitted set is valid."""

from mfref.fit.draft import Draft
from mfref.fit.levels import SLIPS


def valid_ranges(draft: Draft) -> dict[str, tuple[float, float]]:
    """What the fitted rows span, in SI and ISO axes. A curve that came from the start keeps the start's range."""
    ranges = {}
    for name in draft.data.inputs:
        values = draft.column(name)
        if name == "Fz":
            values = values[values > 0]
        low, high = float(values.min()), float(values.max())
        if name in SLIPS:
            low, high = (-high, high) if draft.data.is_unsigned else (min(low, 0.0), max(high, 0.0))
        ranges[name] = (low + 0.0, high + 0.0)
    if "gamma" in draft.version.inputs:
        ranges.setdefault("gamma", (0.0, 0.0))
    if origin := draft.wishes.origin:
        for name, force in (("kappa", "Fx"), ("alpha", "Fy")):
            if name in origin.ranges and not draft.rows_of(force):
                ranges[name] = origin.ranges[name]
    return ranges
