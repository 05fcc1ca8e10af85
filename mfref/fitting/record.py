"""The fitted set, with its valid range and where it came from."""

from dataclasses import replace

from mfref.fitting.draft import Draft
from mfref.fitting.fitter import Outcome
from mfref.models.common import INPUTS
from mfref.parameters import Range, Value
from mfref.symbolic import Coefficient
from mfref.tyre import SiTyre, load_si
from mfref.units.text import si_factor


def stated(coefficient: Coefficient, number: float, source: str = "") -> Value:
    """An SI number in the unit that sources use for this coefficient."""
    return Value(number / si_factor(coefficient.unit, coefficient.si), coefficient.unit, source)


def recorded(draft: Draft, outcome: Outcome, name: str, axes: str | None) -> SiTyre:
    parameters, keys = draft.setup.parameters, draft.version.keys
    values = dict(parameters.values)
    for key, number in outcome.values.items():
        if key in outcome.errors:
            values[key] = stated(keys[key], number)
        else:
            why = "held during the fit" if key in draft.options.fixed else "not determined by the data"
            values[key] = draft.options.given.values.get(key, stated(keys[key], number))._replace(source=why)

    ranges = {}
    for key, ends in draft.valid_ranges().items():
        low, high = sorted(end * draft.setup.sign(key) + 0.0 for end in ends)
        if key in draft.version.range_keys and low < high:
            for coefficient, end in zip(draft.version.range_keys[key], (low, high), strict=True):
                values.setdefault(coefficient.name, stated(coefficient, end))
        elif key not in ("mu", "Vx"):  # to other programs, keys that allow one value would mean clipping to it
            unit = INPUTS[key].si if key in ("Fz", "kappa") else INPUTS[key].unit
            size = si_factor(unit, INPUTS[key].si)
            ranges[key] = Range(low / size, high / size, unit)

    tables = draft.data.tables
    data = " and ".join(table.name for table in tables) if len(tables) <= 2 else f"{len(tables)} tables"
    origin = f", starting from {draft.options.origin.name}" if draft.options.origin else ""
    parameters = replace(
        parameters,
        name=name,
        values={key: values[key] for key in draft.version.coefficients if key in values},
        ranges=ranges,
        source=f"fitted by mfref to {data}{origin}",
        description="\n".join(f"Data: {table.name} ({len(table)} rows)" for table in tables),
    )
    return load_si(parameters, axes=axes, side=draft.options.side)
