"""From one model to another: a fit to sweeps of the first, which keeps what the two have in common."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from mfref.arrays import Array, Span
from mfref.errors import RangeError, UnitError, UsageError
from mfref.fitting.fitter import fitted
from mfref.fitting.measurements import Measurements, inputs_of
from mfref.fitting.options import FitOptions
from mfref.fitting.record import recorded
from mfref.fitting.report import scores_of, summary
from mfref.fitting.result import Fit, assessed, lack_of
from mfref.formats.tables import COLUMNS, Note, Table
from mfref.formats.tir.conventions import base_units, unit_in_file
from mfref.formats.tir.writing import ASKED_FOR, missing_keys
from mfref.measured.levels import spaced
from mfref.models import typical, version_named
from mfref.models.common import FORCES, INPUTS, SLIPS
from mfref.models.curves import X, Y, own_slip
from mfref.models.version import Version
from mfref.parameters import Range, Section, Value
from mfref.parameters.unread import SETTINGS, unread_keys
from mfref.tyre import SiTyre, TyreLike, load, load_si
from mfref.tyre.limits import shown
from mfref.units.gate import in_si
from mfref.units.text import parse_number, si_factor
from mfref.words import quoted, suggestion

_LEVELS = {"Fz": 7, "gamma": 5, "p": 3, "Vx": 3}
# As shares of the nominal value: what a vehicle meets, and any model can follow.
_SHARES = {"Fz": (0.25, 2.0), "p": (0.8, 1.2), "Vx": (0.5, 2.0)}
_MOST_LOAD = 3.0
# The methods of combined slip that a file can ask of another solver.
_IN_EVERY_PROGRAM = ("ellipse", "uncoupled")
_SWEEP_POINTS = 41
# The rest of what a fit notes is about measurements.
_KEPT_NOTES = ("left out", "bound", "audit")


def converted(source: TyreLike, model: str, inputs: Mapping[str, object]) -> Fit:
    given = load_si(source).steady
    tyre, version = load_si(given.parameters, variant=given.requested_variants), version_named(model)
    outputs = [name for name in tyre.default_forces() if name.removesuffix("0") in version.recipes]
    if not outputs:
        raise UsageError(f"{tyre.name} has none of the outputs of {version.title}: {', '.join(version.recipes)}.")
    spans = _spans(given, tyre, version, inputs)
    pure = [_sweeps(tyre, outputs, spans, slip) for slip in SLIPS if slip in spans]
    combined = [_sweeps(tyre, outputs, spans, X.slip.name, other=Y.slip.name)] if {*SLIPS} <= spans.keys() else []
    shared, held = _in_common(tyre, version, spans)
    method = [name for name in _IN_EVERY_PROGRAM if name in tyre.variants and name in version.methods]
    options = FitOptions(model, method, None, shared, held)
    options.guided = False  # the tyre is the authority on its own shape
    # A method of combined slip that has no coefficients would only spoil the pure curves. Its error is still told.
    is_weighted = version.weighted_method and not method
    data = Measurements([*pure, *combined] if is_weighted else pure, options.blank, "iso")
    draft, outcome = fitted(options, data, lambda _: None)
    result = assessed(recorded(draft, outcome, tyre.name, "iso"), draft, outcome)

    tables, new = [*pure, *combined], load_si(result.tyre)
    everything = Measurements(tables, options.blank, "iso").samples
    names = [table.name for table in tables]
    scores = [
        score for rows in everything.values() if rows.output in new.outputs for score in scores_of(new, rows, names)
    ]
    scores = [score for score in scores if score.load is None]
    where = ", ".join(
        f"{name} {' to '.join(dict.fromkeys(shown(name, end, 3) for end in ends))}" for name, ends in spans.items()
    )
    lost = [name for name in tyre.default_forces() if name not in outputs]
    missing = tuple(missing_keys(replace(new.parameters, sections=(sections := _kept_sections(tyre, version)))))
    notes = [
        f"Compared over {where}.",
        *([f"{version.title[:1].upper()}{version.title[1:]} has no {', '.join(lost)}."] if lost else ()),
        *(note for note in result.notes if isinstance(note, Note) and note.kind in _KEPT_NOTES),
        *lack_of(missing),
    ]
    errors = [
        f"RMSE in {kind} slip: {summary([score._replace(table=None) for score in own])}"
        for kind, some in (("pure", pure), ("combined", combined))
        if (
            own := [
                score
                for score in scores
                if (score.table or names[0]) in [table.name for table in some] and (score.table or len(names) == 1)
            ]
        )
    ]
    parameters = replace(
        new.parameters,
        side=tyre.parameters.side,
        source=f"converted by mfref from {tyre.name} ({tyre.version.title})",
        description="\n".join([*errors, notes[0]]),
        ranges=_narrowed(new, tyre),
        changes=tyre.parameters.changes,
        sections=sections,
    )
    return replace(
        result,
        tyre=load(parameters, axes=given.axes, side=given.side),
        scores=tuple(scores),
        notes=tuple(notes),
        grips=(),
        missing=missing,
    )


def _narrowed(new: SiTyre, old: SiTyre) -> dict[str, Range]:
    """The new set is valid where it was compared and the old one is valid."""
    ranges = dict(new.parameters.ranges)
    for name, (_, _, unit) in new.parameters.ranges.items():
        size = new.sign(name) * si_factor(unit, INPUTS[name].si)
        low, high = sorted(np.clip(new.ranges[name], *old.ranges.get(name, (-np.inf, np.inf))) / size + 0.0)
        ranges[name] = Range(float(f"{low:.12g}"), float(f"{high:.12g}"), unit)
    return ranges


def _spans(given: SiTyre, tyre: SiTyre, version: Version, inputs: Mapping[str, object]) -> dict[str, Span]:
    """In ISO axes. An input that the new model lacks is held at one value."""
    spans = {}
    for name in (name for name in INPUTS if name in (*_LEVELS, *SLIPS)):
        low, high = INPUTS[name].usual if name in SLIPS else INPUTS[name].tested
        if name in _SHARES:
            nominal = tyre.nominal_load if name == "Fz" else tyre.defaults.get(name)
            if nominal is None or not (name in tyre.inputs or name in version.inputs):
                continue
            is_felt = name in tyre.inputs and name in inputs_of(version) and name not in tyre.idle_inputs
            low, high = (share * nominal for share in (_SHARES[name] if is_felt else (1, 1)))
            if is_felt and name == "Fz" and name in version.range_keys and name in tyre.ranges:
                high = _MOST_LOAD * nominal  # the new file will state the old one's range
        elif name not in tyre.inputs or name not in version.inputs or name in tyre.idle_inputs:
            continue
        least, most = tyre.binding.solver_ranges.get(name, (-np.inf, np.inf))
        least, most = sorted((tyre.sign(name) * least, tyre.sign(name) * most))
        spans[name] = (
            (low, high) if name in SLIPS else (float(np.clip(low, least, most)), float(np.clip(high, least, most)))
        )
    for name, value in inputs.items():
        if name not in spans:
            raise UsageError(f"This conversion has no input {quoted(name)}. {suggestion(name, spans)}")
        try:
            ends = np.ravel(in_si(value, INPUTS[name].si))
        except UnitError as error:
            raise UnitError(f"{name} ({INPUTS[name].meaning}): {error}") from None
        if fault := given.limits.fault(name, ends, 1.0):
            raise RangeError(f"{name} ({INPUTS[name].meaning}): {fault}")
        ends = ends * given.sign(name) * tyre.sign(name)
        if np.ptp(ends) == 0 if name in SLIPS else np.ptp(ends) and name not in inputs_of(version):
            raise UsageError(f"For {version.title}, {name} takes {'two ends' if name in SLIPS else 'one value'}.")
        spans[name] = float(ends.min()), float(ends.max())
    return spans


def _sweeps(tyre: SiTyre, outputs: list[str], spans: Mapping[str, Span], slip: str, other: str = "") -> Table:
    """Sweeps of one slip at every level of the other inputs."""
    lines: dict[str, Array] = {
        name: np.unique(np.linspace(*spans[name], _LEVELS[name])) for name in _LEVELS if name in spans
    }
    lines[slip] = spaced(slip, spans[slip], _SWEEP_POINTS)
    if other:
        levels = np.array(typical.SLIP_LEVELS[other][1:])
        lines[other] = np.unique(np.clip([*-levels, *levels], *spans[other]))
    columns = dict(zip(lines, (axis.ravel() for axis in np.meshgrid(*lines.values(), indexing="ij")), strict=True))
    if other:
        wanted = [name for name in outputs if not name.endswith("0")]
    else:
        wanted = [name for name in outputs if own_slip(name) == slip]
    inputs = {name: values for name, values in columns.items() if name in tyre.inputs}
    columns |= zip(wanted, tyre.function(wanted, inputs)(*inputs.values()), strict=True)
    return Table(
        "combined slip" if other else f"{slip} alone", columns, {name: COLUMNS[name] for name in columns}, "iso"
    )


def _in_common(tyre: SiTyre, version: Version, spans: Mapping[str, Span]) -> tuple[dict[str, Value], dict[str, Value]]:
    """The coefficients that mean the same in both: those to start from, and those to hold as they are."""
    model = version.model()
    in_forces = model.upstream(term for term in FORCES if term in model.equations)
    recipes = [recipe for name, recipe in version.recipes.items() if name in COLUMNS]
    tried = " ".join(f"{recipe.pure} {recipe.combined} {recipe.never_neutral}" for recipe in recipes).split()
    scales = " ".join(recipe.neutral for recipe in recipes).split()
    references = {
        version.nominal_load,
        version.radius,
        *(key for name in inputs_of(version) for key in version.default_inputs.get(name, ())),
    }
    references |= {key for name in inputs_of(version) for key in version.range_keys.get(name, ())}
    references |= {
        version.keys[key] for key, part in (version.tir.sections if version.tir else {}).items() if part == "MODEL"
    }
    shared, held = dict[str, Value](), dict[str, Value]()
    for key, value in tyre.parameters.values.items():
        coefficient = tyre.parameters.coefficient(key)
        if version.keys.get(coefficient.name) != coefficient or coefficient not in tyre.binding.values:
            continue
        if coefficient.name in tried:
            shared |= {coefficient.name: value} if tyre.parameters.axes == version.axes else {}
        elif coefficient.name in scales or coefficient in references or coefficient not in in_forces:
            held[coefficient.name] = value
    if (ends := version.range_keys.get("Fz")) and spans["Fz"][0] < spans["Fz"][1]:
        held.setdefault(ends[1].name, Value(spans["Fz"][1], ends[1].si))
    # In a file of an older form, the sizes are only text.
    for key, text in unread_keys(tyre.parameters).items():
        if key in ASKED_FOR and key in version.keys and version.tir:
            with suppress(UnitError):
                held[key] = Value(parse_number(text), unit_in_file(version.keys[key], version.tir, _bases(tyre)))
    return shared, held


def _bases(tyre: SiTyre) -> dict[str, Mapping[str, int]]:
    sections = (section for section in tyre.parameters.sections if section.name == "UNITS")
    return base_units({key.upper(): text.strip("'\" ") for section in sections for key, text in section.entries})


def _kept_sections(tyre: SiTyre, version: Version) -> tuple[Section, ...]:
    """What a .tir file holds beside the model, such as damping and the shape of the carcass."""
    taken = {*SETTINGS, *(key.upper() for key in version.keys)}
    sections = (
        section for section in tyre.parameters.sections if version.tir and not section.name.endswith("_COEFFICIENTS")
    )
    kept = (
        section._replace(entries=tuple(entry for entry in section.entries if entry[0].upper() not in taken))
        for section in sections
    )
    found = {section.name: section for section in kept if section.entries or section.rows}
    for key in (key for key in ASKED_FOR if version.tir and key not in version.keys and key in tyre.parameters.values):
        if tir := tyre.version.tir:
            coefficient = tyre.parameters.coefficient(key)
            number = tyre.parameters.in_si(key) / si_factor(
                unit_in_file(coefficient, tir, _bases(tyre)), coefficient.si
            )
            section = found.get(tir.sections[key], Section(tir.sections[key]))
            found[section.name] = section._replace(entries=(*section.entries, (key, repr(number))))
    return tuple(found.values())
