"""From a parameter set to the text of a .tir file."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

from mfref.errors import FileError, MfrefWarning
from mfref.formats.tir.conventions import (
    GENERAL_FORMATS,
    OWN_SECTION,
    RANGE_PREFIX,
    base_units,
    names_format,
    place_of,
    unit_in_file,
)
from mfref.formats.tir.lines import split
from mfref.models import transient
from mfref.models.common import FORCES, RADII
from mfref.models.version import TirFormat
from mfref.parameters import Comment, ParameterSet, Section
from mfref.parameters.binding import bind, use_mode
from mfref.parameters.unread import unread_keys
from mfref.units.text import powers, si_factor
from mfref.words import printable, quoted

_HEADER = Section("MDI_HEADER", (("FILE_TYPE", "'tir'"), ("FILE_VERSION", "3.0"), ("FILE_FORMAT", "'ASCII'")))
_SI = Section(
    "UNITS",
    (("LENGTH", "'meter'"), ("FORCE", "'newton'"), ("ANGLE", "'radians'"), ("MASS", "'kg'"), ("TIME", "'second'")),
)
_RULE = "$" + "-" * 79
# To TNO this is a motorcycle model, whatever the file's author meant.
_AMBIGUOUS_FITTYP = "52"

# Adams asks for these, although the forces do not need them all.
ASKED_FOR = ("UNLOADED_RADIUS", "WIDTH", "ASPECT_RATIO", "VERTICAL_STIFFNESS", "VERTICAL_DAMPING")

Line = tuple[str, str, str]
"""A key, its text, and the remark that it gets if it has no comment of its own."""


def missing_keys(parameters: ParameterSet) -> list[str]:
    """What a solver needs in a .tir file and the set lacks. None of it has a neutral value."""
    version = parameters.version
    if version.tir is None:
        return []
    model = version.model(name for name in bind(parameters, ()).variants if name != transient.NAME)
    used = model.upstream(
        model.symbols[name] for name in (*(term.name for term in FORCES), *RADII) if name in model.symbols
    )
    idle = {key for name in version.unfitted_inputs for key in version.default_inputs.get(name, ())}
    essential = [name for name, key in version.coefficients.items() if key.neutral is None and key in used - idle]
    given = {*(parameters.coefficient(key).name for key in parameters.values), *unread_keys(parameters)}
    return [key for key in dict.fromkeys((*ASKED_FOR, *essential)) if key not in given]


def render(parameters: ParameterSet) -> str:
    version = parameters.version
    if (tir := version.tir) is None:
        raise FileError(f"The .tir format has no place for {version.title}. Save it as .toml.")
    if parameters.axes != version.axes:
        raise FileError(
            f"A .tir file of {version.title} is in {version.axes} axes and this set is in {parameters.axes}, "
            "so other programs would misread it. Save it as .toml."
        )
    for key in {key.upper() for key in version.keys}.intersection(unread_keys(parameters)):
        raise FileError(f"{key} is a coefficient, so it cannot stand among the kept keys.")
    sections = _with_settings(parameters, _settings(parameters, tir))
    units = {key.upper(): text.strip("'\" ") for s in sections if s.name == "UNITS" for key, text in s.entries}
    added = _coefficient_lines(parameters, tir, units)
    own = [(RANGE_PREFIX + name.upper(), f"'{r.low!r} {r.high!r} {r.unit}'") for name, r in parameters.ranges.items()]
    if untold := _untold(parameters, sections):
        own.append(("VARIANTS", f"'{' '.join(untold)}'"))
    sections += [
        *(Section(name) for name in added if name not in {s.name for s in sections}),
        Section(OWN_SECTION, tuple(own)),
    ]
    comments = dict(parameters.comments)
    lines = [f"! {line}".rstrip() for line in _history(parameters).splitlines()]
    for section in sections:
        _check_kept(section)
        if (entries := [*((*entry, "") for entry in section.entries), *added.pop(section.name, ())]) or section.rows:
            if section.name:
                heading = comments.pop(f"[{section.name}]", Comment())
                lines += [_RULE] * (not heading.above) + _commented(f"[{section.name}]", heading)
            for key, text, remark in entries:
                comment = comments.pop(place_of(key, section.name), Comment())
                lines += _commented(_line(key, text), comment._replace(beside=comment.beside or remark))
            lines += section.rows
    for place, (above, beside) in comments.items():  # their lines are gone
        lines += _commented("", Comment((*above, *([f"{place}: {beside}"] if beside else ()))))
    return "\n".join(filter(None, lines)) + "\n"


def _commented(line: str, comment: Comment) -> list[str]:
    *above, beside = (printable(text).replace("\n", " ") for text in (*comment.above, comment.beside))
    return [*(f"$ {text}" for text in above), f"{line:<52} $ {beside}" if beside else line]


def _history(parameters: ParameterSet) -> str:
    source = "" if parameters.source == parameters.name else parameters.source
    changes = [f"Changed {change}" for change in parameters.changes]
    return "\n".join(filter(None, [parameters.description, source and f"Source: {source}", *changes]))


def _settings(parameters: ParameterSet, tir: TirFormat) -> dict[str, str]:
    """The keys that tell another solver what mfref computes, where the set's own do not already."""
    binding, wanted = bind(parameters, ()), {}
    variants, stated = set(binding.variants), parameters.setting("PROPERTY_FILE_FORMAT") or ""
    if not names_format(stated, tir) and not (tir.fittyps and stated in GENERAL_FORMATS):
        wanted["PROPERTY_FILE_FORMAT"] = f"'{tir.formats[0]}'"
    if tir.fittyps and (parameters.setting("FITTYP") or _AMBIGUOUS_FITTYP).startswith(_AMBIGUOUS_FITTYP):
        wanted["FITTYP"] = str(tir.fittyps[0])
    # The mode that says most wins, and of those the file's own. A method of combined slip matters more than turn slip.
    mode, methods = use_mode(parameters), parameters.version.methods
    tens, own = divmod(abs(mode), 10) if mode is not None else (0, None)
    digit = max(
        (digit for digit, implied in tir.use_modes.items() if variants.issuperset(implied)),
        key=lambda digit: (bool({*tir.use_modes[digit]} & {*methods}), len(tir.use_modes[digit]), digit == own),
        default=next(iter(tir.use_modes)),
    )
    if (needed := (10 * tens + digit) * (-1 if binding.mirrored else 1)) != mode:
        wanted["USE_MODE"] = str(needed)
    if parameters.version.weights:
        wanted["FE_METHOD"] = "'YES'" if "ellipse" in variants else "'NO'"
    for key, is_on in (("TURNSLIP", "turn-slip" in variants), ("PLYSTEER", "symmetric" not in variants)):
        if parameters.setting(key):
            wanted[key] = f"'{str(is_on).lower()}'"
    side = "symmetric" if "symmetric" in variants else parameters.side or "unknown"
    wanted["TYRESIDE"] = f"'{side.upper()}'"
    return {key: text for key, text in wanted.items() if parameters.setting(key) != text.strip("'").upper()}


def _with_settings(parameters: ParameterSet, settings: Mapping[str, str]) -> list[Section]:
    """The set's own sections with these keys in [MODEL], after a header and units where it has none."""
    sections = [
        Section(name.upper(), tuple(entry for entry in entries if entry[0].upper() not in settings), rows)
        for name, entries, rows in parameters.sections
    ]
    sections += [
        section for section in (_HEADER, _SI, Section("MODEL")) if section.name not in {s.name for s in sections}
    ]
    at = next(index for index, section in enumerate(sections) if section.name == "MODEL")
    sections[at] = sections[at]._replace(entries=(*settings.items(), *sections[at].entries))
    first = {"": 0, "MDI_HEADER": 1, "UNITS": 2, "MODEL": 3}
    return sorted(sections, key=lambda section: first.get(section.name, len(first)))


def _untold(parameters: ParameterSet, sections: list[Section]) -> tuple[str, ...]:
    """The variants that only mfref's own section can hold. Warns of those that another solver would miss."""
    in_force = bind(parameters, ()).variants
    told = bind(replace(parameters, variants=(), sections=tuple(sections)), ()).variants
    if untold := tuple(name for name in in_force if name not in told):
        warnings.warn(
            f"A .tir file cannot tell another solver of the variant {' or '.join(untold)}, so it will compute other "
            "values. mfref reads the file as it was meant.",
            MfrefWarning,
            stacklevel=5,
        )
    # Under a variant that ignores the file's switches, the others have to be named too.
    return (
        untold
        if bind(replace(parameters, variants=untold, sections=tuple(sections)), ()).variants == in_force
        else in_force
    )


def _coefficient_lines(parameters: ParameterSet, tir: TirFormat, units: Mapping[str, str]) -> dict[str, list[Line]]:
    sections = {**tir.sections, **dict.fromkeys(transient.KEYS, f"{OWN_SECTION}_TRANSIENT")}
    bases, lines = base_units(units), {section: list[Line]() for section in sections.values()}
    order = {name: index for index, name in enumerate(sections)}
    for key in sorted(parameters.values, key=lambda key: order[parameters.coefficient(key).name]):
        value, coefficient = parameters.values[key], parameters.coefficient(key)
        unit = unit_in_file(coefficient, tir, bases)
        same = powers(unit) == powers(value.unit)
        number = value.magnitude if same else parameters.in_si(key) / si_factor(unit, coefficient.si)
        lines[sections[coefficient.name]].append((key.upper(), repr(float(number)), coefficient.meaning))
    return lines


def _line(key: str, text: str) -> str:
    return f"{key:<24} = {text}".rstrip()


def _check_kept(section: Section) -> None:
    """Unknown keys and rows must each read back as itself, so that no text becomes a coefficient."""
    lines = [*(_line(key, text) for key, text in section.entries), *section.rows]
    blocks = split("\n".join([f"[{section.name or 'NONE'}]", *lines])).blocks
    read = tuple((entry.key, entry.text) for entry in blocks[-1].entries), tuple(blocks[-1].rows)
    if len(blocks) != 2 or read != section[1:]:
        raise FileError(f"The kept section {quoted(section.name)} holds text that a .tir file cannot.")
