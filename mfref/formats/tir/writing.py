"""From a parameter set to the text of a .tir file."""

from mfref.errors import FileError, quoted
from mfref.formats.tir.conventions import AXES, OWN_SECTION, RANGE_PREFIX, base_units, unit_in_file
from mfref.formats.tir.lines import split
from mfref.parameters import ParameterSet, Section
from mfref.parameters.unread import unread_keys
from mfref.units.text import powers, size_of

_HEADER = Section("MDI_HEADER", (("FILE_TYPE", "'tir'"), ("FILE_VERSION", "3.0"), ("FILE_FORMAT", "'ASCII'")))
_SI = Section(
    "UNITS",
    (("LENGTH", "'meter'"), ("FORCE", "'newton'"), ("ANGLE", "'radians'"), ("MASS", "'kg'"), ("TIME", "'second'")),
)
_MODEL_KEYS = {
    "pac89": ("PROPERTY_FILE_FORMAT", "'PAC89'"),
    "pac94": ("PROPERTY_FILE_FORMAT", "'PAC94'"),
    "mf52": ("FITTYP", "6"),
    "mf61": ("FITTYP", "61"),
    "mf62": ("FITTYP", "62"),
}
_CLASSIC_SECTIONS = {"a": "LATERAL_COEFFICIENTS", "b": "LONGITUDINAL_COEFFICIENTS", "c": "ALIGNING_COEFFICIENTS"}


def render(parameters: ParameterSet) -> str:
    model = parameters.model
    if model not in AXES:
        raise FileError(f"The .tir format has no place for {parameters.version.title}. Save it as .toml.")
    if parameters.axes != AXES[model]:
        raise FileError(
            f"A .tir file of {parameters.version.title} is in {AXES[model]} axes and this set is in {parameters.axes}, "
            "so other programs would misread it. Save it as .toml."
        )
    sections = _with_required(parameters)
    units = {key.upper(): text.strip("'\" ") for s in sections if s.name == "UNITS" for key, text in s.entries}
    coefficients = {key.upper() for key in parameters.version.keys}
    for key in coefficients.intersection(unread_keys(parameters)):
        raise FileError(f"{key} is a coefficient, so it cannot stand among the kept keys.")
    added = _coefficient_lines(parameters, units)
    if parameters.side:
        added.setdefault("MODEL", []).insert(0, _line("TYRESIDE", f"'{parameters.side.upper()}'"))
    own = [(RANGE_PREFIX + name.upper(), f"'{r.low!r} {r.high!r} {r.unit}'") for name, r in parameters.ranges.items()]
    own += [("VARIANTS", f"'{' '.join(parameters.variants)}'")] if parameters.variants else []

    lines = [f"! {line}".rstrip() for line in _history(parameters).splitlines()]
    named = {section.name for section in sections}
    for section in (
        *sections,
        *(Section(name) for name in added if name not in named),
        Section(OWN_SECTION, tuple(own)),
    ):
        if body := [*_kept_lines(section), *added.pop(section.name, ())]:
            lines += [f"[{section.name}]", *body, "$" + "-" * 79] if section.name else body
    return "\n".join(lines) + "\n"


def _history(parameters: ParameterSet) -> str:
    source = "" if parameters.source == parameters.name else parameters.source
    changes = [f"Changed {change}" for change in parameters.changes]
    return "\n".join(filter(None, [parameters.description, source and f"Source: {source}", *changes]))


def _with_required(parameters: ParameterSet) -> list[Section]:
    """The set's own sections, after a header, units and a model where it has none."""
    sections = [section._replace(name=section.name.upper()) for section in parameters.sections]
    if parameters.side:
        sections = [s._replace(entries=tuple(e for e in s.entries if e[0].upper() != "TYRESIDE")) for s in sections]
    named = {section.name for section in sections}
    sections += [section for section in (_HEADER, _SI, Section("MODEL")) if section.name not in named]
    if not parameters.setting("FITTYP") and parameters.setting("PROPERTY_FILE_FORMAT") not in (
        "PAC2002",
        "PAC89",
        "PAC94",
    ):
        at = next(index for index, section in enumerate(sections) if section.name == "MODEL")
        key, text = _MODEL_KEYS[parameters.model]
        entries = tuple(entry for entry in sections[at].entries if entry[0].upper() != key)
        sections[at] = sections[at]._replace(entries=((key, text), *entries))
    first = {"": 0, "MDI_HEADER": 1, "UNITS": 2, "MODEL": 3}
    return sorted(sections, key=lambda section: first.get(section.name, len(first)))


def _coefficient_lines(parameters: ParameterSet, units: dict[str, str]) -> dict[str, list[str]]:
    from mfref.models.mf.keys import SECTIONS

    bases = base_units(units)
    order = {name: index for index, name in enumerate(dict.fromkeys((*SECTIONS, *parameters.version.keys)))}
    lines: dict[str, list[str]] = {}
    for key in sorted(parameters.values, key=lambda key: order[parameters.coefficient(key).name]):
        value, coefficient = parameters.values[key], parameters.coefficient(key)
        unit = unit_in_file(coefficient, parameters.model, bases)
        same = powers(unit) == powers(value.unit)
        number = value.magnitude if same else parameters.in_si(key) / size_of(unit, coefficient.si)
        section = SECTIONS.get(coefficient.name) or _CLASSIC_SECTIONS.get(key[0], "SCALING_COEFFICIENTS")
        lines.setdefault(section, []).append(f"{_line(key.upper(), repr(float(number))):<52} $ {coefficient.meaning}")
    return lines


def _line(key: str, text: str) -> str:
    return f"{key:<24} = {text}".rstrip()


def _kept_lines(section: Section) -> list[str]:
    """The section's unknown keys and rows. Each must read back as itself, so that no text becomes a coefficient."""
    lines = [*(_line(key, text) for key, text in section.entries), *section.rows]
    blocks, _ = split("\n".join([f"[{section.name or 'NONE'}]", *lines]))
    read = tuple((entry.key, entry.text) for entry in blocks[-1].entries), tuple(blocks[-1].rows)
    if len(blocks) != 2 or read != section[1:]:
        raise FileError(f"The kept section {quoted(section.name)} holds text that a .tir file cannot.")
    return lines
