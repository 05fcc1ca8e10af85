"""The range in which a fitted set is valid."""

from mfref.fitting.draft import Draft
from mfref.fitting.levels import SLIPS
from mfref.fitting.samples import OWN_SLIP


def valid_ranges(draft: Draft) -> dict[str, tuple[float, float]]:
    """What the fitted rows span, in SI and ISO axes. What they do not test keeps the start's range."""
    ranges = {}
    for name in draft.data.inputs:
        values = draft.column(name)
        if name == "Fz":
            values = values[values > 0]
        low, high = float(values.min()), float(values.max())
        if name in SLIPS:
            low, high = (-high, high) if draft.data.is_unsigned else (min(low, 0.0), max(high, 0.0))
        ranges[name] = (low + 0.0, high + 0.0)
    if origin := draft.options.origin:
        untested = [slip for force, slip in OWN_SLIP.items() if force != "Mz" and not draft.rows_of(force)]
        ranges |= {name: ends for name, ends in origin.ranges.items() if name in untested or name not in ranges}
    if "gamma" in draft.version.inputs:
        ranges.setdefault("gamma", (0.0, 0.0))
    return ranges
