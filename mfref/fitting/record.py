"""The fitted set, with every key that a file lists, its ranges, and where it came from."""

from dataclasses import replace
from math import nan

from mfref.fitting.draft import Draft
from mfref.fitting.fitter import Outcome
from mfref.models import transient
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

    listed = " ".join(f"{each.pure} {each.combined} {each.neutral}" for each in draft.recipes.values()).split()
    for key in listed if draft.version.tir else ():
        # A variant that reads sets as another program does may fill a gap with something else.
        if key in keys and draft.setup.binding.values.get(keys[key], nan) == keys[key].neutral:
            values.setdefault(key, stated(keys[key], draft.setup.binding.values[keys[key]], "neutral"))

    def in_own_axes(name: str, ends: tuple[float, float]) -> list[float]:
        return sorted(end * draft.setup.sign(name) + 0.0 for end in ends)

    for key, ends in draft.solver_ranges().items():
        for coefficient, end in zip(draft.version.range_keys.get(key, ()), in_own_axes(key, ends), strict=False):
            values.setdefault(coefficient.name, stated(coefficient, float(f"{end:.12g}"), "a limit for solvers"))
    ranges = {}
    for key, ends in draft.valid_ranges().items():
        if key not in ("mu", "Vx"):
            unit = INPUTS[key].si if key in ("Fz", "kappa", *draft.version.range_keys) else INPUTS[key].unit
            low, high = (float(f"{end / si_factor(unit, INPUTS[key].si):.12g}") for end in in_own_axes(key, ends))
            ranges[key] = Range(low, high, unit)

    tables = draft.data.tables
    data = " and ".join(table.name for table in tables) if len(tables) <= 2 else f"{len(tables)} tables"
    origin = f", starting from {draft.options.origin.name}" if draft.options.origin else ""
    parameters = replace(
        parameters,
        name=name,
        values={key: values[key] for key in (*draft.version.coefficients, *transient.KEYS) if key in values},
        ranges=ranges,
        source=f"fitted by mfref to {data}{origin}",
        description="\n".join(f"Data: {table.name} ({len(table)} rows)" for table in tables),
    )
    return load_si(parameters, axes=axes, side=draft.options.side)
