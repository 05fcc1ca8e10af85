"""The generated part of each model's page: its symbols, equations, variants and ranges."""

from itertools import combinations

import mfref
from mfref.formats.parameter_files import bundled_names
from mfref.models import version_named
from mfref.symbolic import Again, Implicit
from mfref.tyre import load_si

MARK = "<!-- Everything below is generated from the model. -->"


def page(name, old):
    """The page, with the introduction that its old text has above the mark."""
    version = version_named(name)
    parts = [
        old.partition(MARK)[0] + MARK,
        "## Inputs",
        _table(["Input", "Unit", "Meaning"], [(f"`{s}`", s.si, s.meaning) for s in version.input_symbols]),
        "## Valid range",
        *_ranges(version),
        "## Equations",
        "In SI units and the set's own axes; see [the notation](../conventions.md#notation).",
        _equations(stated(version).values()),
        *_variants(version),
        "## Coefficients",
        "Convert each to its SI unit first. One with no value under *If absent* is essential to the terms that use it.",
        _coefficients(version),
    ]
    return "\n\n".join(parts) + "\n"


def stated(version, *variants):
    return {term: version.safeguarded(equation) for term, equation in version.physics(variants).items()}


def _changed(before, after):
    def parts(item):
        return item and (item.expr, getattr(item, "start", None), getattr(item, "at", None))

    return {term: item for term, item in after.items() if parts(item) != parts(before.get(term))}


def _table(head, rows):
    lines = (head, ["---"] * len(head), *rows)
    return "\n".join(f"| {' | '.join(_cell(cell) for cell in line)} |" for line in lines)


def _cell(text):
    return text if text.startswith("`") else text.replace("*", "·").replace("|", r"\|")


def _ranges(version):
    if version.range_keys:
        keys = ", ".join(f"`{name}` from `{low}` to `{high}`" for name, (low, high) in version.range_keys.items())
        yield f"A set states its own: {keys}."
    sets = [tyre for tyre in map(mfref.load, bundled_names()) if load_si(tyre).version is version]
    spans = [
        [f"`{name}` {low:.4g} to {high:.4g}" for name, (low, high) in load_si(t).binding.ranges.items()] for t in sets
    ]
    rows = [(f"`{t.name}`", t.parameters.axes, ", ".join(s) or "not stated") for t, s in zip(sets, spans, strict=True)]
    yield _table(["Bundled set", "Its own axes", "Range, in SI units"], rows)


def _equations(equations):
    # MFeval's secant steps are written out 18 times in the model; the page's introduction describes them instead.
    shown = [item for item in equations if all(s.meaning != "secant step" for s in (item.term, *item.uses))]
    rows = [(f"`{item.term} = {_formula(item)}`", item.term.si, item.term.meaning, item.source) for item in shown]
    return _table(["Equation", "Unit", "Meaning", "Source"], rows)


def _formula(equation):
    if isinstance(equation, Implicit):
        return f"root({equation.expr}, {equation.start})"
    if isinstance(equation, Again):
        return f"again({equation.expr}, {', '.join(f'{symbol}={value}' for symbol, value in equation.at.items())})"
    return str(equation.expr)


def _variants(version):
    if version.variants:
        yield "## Variants"
        yield "Each replaces the equations of the same terms and adds the others. Apply them in the order of this page."
    base = stated(version)
    changes = {variant: _changed(base, stated(version, variant.name)) for variant in version.variants}
    for variant in version.variants:
        rivals = [f"`{v.name}`" for v in version.variants if v is not variant and variant.group == v.group != ""]
        ignored = [f"`{key}`" for key in version.ignored([variant.name])]
        yield f"### `{variant.name}`"
        yield "".join(
            (
                f"Meaning: {variant.meaning}.",
                " **The default.**" * (variant.name in version.default_variants),
                f" Excludes {', '.join(rivals)}." * bool(rivals),
                f"\n\nWhatever the set says, these are neutral: {', '.join(ignored)}." * bool(ignored),
            )
        )
        if changes[variant]:
            yield _equations(changes[variant].values())
    for first, second in combinations(version.variants, 2):
        if not first.group or first.group != second.group:
            both = stated(version, first.name, second.name)
            if further := _changed(base | changes[first] | changes[second], both):
                yield from (f"### `{first.name}` with `{second.name}`", _equations(further.values()))


def _coefficients(version):
    programs = [variant for variant in version.variants if variant.defaults]
    head = ["Coefficient", "Unit in sources", "SI unit", "Meaning", "If absent"]
    rows = [
        (
            f"`{name}`",
            key.unit,
            key.si,
            key.meaning + (f"; also spelt {version.spellings[name]}" if name in version.spellings else ""),
            *(_number(value) for value in (key.neutral, *(v.defaults.get(name, key.neutral) for v in programs))),
        )
        for name, key in version.coefficients.items()
    ]
    return _table([*head, *(f"If absent, with {variant.name}" for variant in programs)], rows)


def _number(value):
    return "" if value is None else f"{value:.15g}"
