"""The generated part of each model's page: its symbols, equations, variants and ranges."""

import re
from functools import cache
from itertools import combinations

import mfref
from mfref.formats.parameter_files import bundled_names
from mfref.models import transient, version_named
from mfref.models.common import CONDITIONS, OUTPUTS
from mfref.models.mf import book
from mfref.symbolic import Again, Equation, Guard, Hook, Implicit, as_written
from mfref.symbolic.printing import aligned, as_text
from mfref.symbolic.substitution import substitute_as_written
from mfref.tyre import load_si
from mfref.tyre.derivation import stated_as_written, typeset
from mfref.tyre.tidying import is_idle, tidied, unguarded

MARK = "<!-- Everything below is generated from the model. -->"
_LIMIT = (transient.coupling, transient.Fx_limit, transient.room_x, transient.room_y)


def page(name, old):
    """The page, with the introduction that its old text has above the mark."""
    version = version_named(name)
    parts = [
        old.partition(MARK)[0] + MARK,
        "## Inputs",
        _table(
            ["Input", "Symbol", "Unit", "Meaning"],
            [(f"`{s}`", _symbol(s), s.si, s.meaning) for s in version.input_symbols],
        ),
        "## Valid range",
        *_ranges(version),
        *_mathematics(version),
        "## Equations for programs",
        "These are complete: with every guard, and with the terms that only a variant gives work. They are in SI units "
        "and the set's own axes; see [the notation](../conventions.md#notation).",
        _equations(stated(version).values()),
        *_variants(version),
        *_transient(version),
        "## Coefficients",
        "Convert each to its SI unit first. One with no value under *If absent* is essential to the terms that use it.",
        _coefficients(version),
    ]
    return "\n\n".join(parts) + "\n"


@cache
def stated(version, *variants):
    equations = stated_as_written(version, variants, safeguards=True)
    return {equation.term: equation for equation in equations}


def readable(version, *variants):
    """The physics alone, in the order of the sources. A hook that does nothing is gone, and so is its line."""
    equations = [unguarded(equation) for equation in stated_as_written(version, variants, safeguards=False)]
    idle, before = {}, None
    while idle != before:
        before = idle
        equations = [item.with_expr(tidied(substitute_as_written(item.written, before))) for item in equations]
        idle = {item.term: item.written for item in equations if _says_nothing(item)}
    kept = [item for item in equations if item.term not in idle and not _is_secant_step(item)]
    results = [item.term for item in kept if not (isinstance(item.term, Hook) or item.written.is_Number)]
    used = {*results, *OUTPUTS}
    for _ in kept:
        used = used.union(*(item.uses for item in kept if item.term in used))
    return {item.term: item for item in _in_the_order_of_the_book(kept) if item.term in used}


def _in_the_order_of_the_book(equations):
    """What a version adds comes last in the model, and goes before the first equation with a higher number."""
    ordered, numbers = [], {}
    for equation in equations:
        found = re.search(r"\(4\.E(\d+)", equation.source)
        numbers[equation.term] = number = int(found[1]) if found else 0
        later = [index for index, other in enumerate(ordered) if numbers[other.term] > number > 0]
        ordered.insert(later[0] if later else len(ordered), equation)
    return ordered


def _says_nothing(equation):
    """An output keeps its line, and so does a factor that is 0 or 1 in this model."""
    term, expr = equation.term, equation.written
    is_mere_name = isinstance(term, Hook | Guard) or not (term in OUTPUTS or expr.is_Number)
    return type(equation) is Equation and is_mere_name and is_idle(term, expr)


def row(equation):
    left, lines = typeset(equation)
    if isinstance(equation, Again):
        lines[-1] += rf"\ \text{{at }}{equation.subscript}"
    if numbered := equation.source.startswith(book("")[:-2]) and re.search(r"\((.*?)\)", equation.source):
        lines[-1] += rf" \qquad \text{{({numbered[1]})}}"
    return left, lines


def _typeset(equations):
    """In blocks short enough for a browser, each of which starts at an output if it can."""
    blocks = [[]]
    for equation in equations:
        if len(blocks[-1]) >= (6 if equation.term in OUTPUTS else 16):
            blocks.append([])
        blocks[-1].append(row(equation))
    return [f"```math\n{aligned(block)}\n```" for block in blocks if block]


def _mathematics(version):
    yield "## The model"
    yield (
        "As the sources write it, in SI units and the set's own axes. Numerical guards, limits and fading are left "
        "out; the [equations for programs](#equations-for-programs) have them, and give each symbol's name and source."
    )
    base = readable(version, *version.default_variants)
    yield from _typeset(base.values())
    for variant in version.variants:
        chosen = readable(version, *version.choose([variant.name]))
        changed = [item for term, item in chosen.items() if term not in base or row(item) != row(base[term])]
        if changed and variant.name not in ("limits", "mfeval", "symmetric"):
            yield from (f"With **{variant.name}** ({variant.meaning}):", *_typeset(changed))


def _changed(before, after):
    def parts(item):
        return item and (item.expr, getattr(item, "start", None), getattr(item, "at", None))

    return {term: item for term, item in after.items() if parts(item) != parts(before.get(term))}


def _table(head, rows):
    lines = (head, ["---"] * len(head), *rows)
    return "\n".join(f"| {' | '.join(_cell(cell) for cell in line)} |" for line in lines)


def _cell(text):
    return text if text.startswith(("`", "$")) else text.replace("*", "·").replace("|", r"\|")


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
    shown = [item for item in equations if not _is_secant_step(item)]
    rows = [
        (f"`{item.term} = {_formula(item)}`", _symbol(item.term), item.term.si, item.term.meaning, item.source)
        for item in shown
    ]
    return _table(["Equation", "Symbol", "Unit", "Meaning", "Source"], rows)


def _is_secant_step(equation):
    """MFeval's secant steps are written out 18 times in the model; the page's introduction describes them instead."""
    return any(symbol.meaning == "secant step" for symbol in (equation.term, *equation.uses))


def _symbol(symbol):
    return f"$`{symbol.notation}`$"


def _formula(equation):
    text = as_text(equation.written)
    if isinstance(equation, Implicit):
        return f"root({text}, {as_text(equation.start)})"
    if isinstance(equation, Again):
        return f"again({text}, {', '.join(f'{symbol}={value}' for symbol, value in equation.at.items())})"
    return text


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


def _transient(version):
    chosen = version.choose([transient.NAME])
    given = [CONDITIONS[name] for name in transient.inputs(version.inputs) if name not in version.inputs]
    slips = [(old, new) for old, new in version.replaced(chosen).items() if old.name in version.inputs]
    yield "## Variant `transient`"
    yield (
        f"See [transient slip](../conventions.md#transient-slip). In every equation above, "
        f"{' and '.join(f'`{old}` becomes `{new}`' for old, new in slips)}. These are inputs:"
    )
    yield _table(["Input", "Symbol", "Unit", "Meaning"], [(f"`{s}`", _symbol(s), s.si, s.meaning) for s in given])
    base = stated(version, *version.default_variants)
    with as_written():
        base = {term: item.substituted(version.replaced(chosen)) for term, item in base.items()}
    yield "These equations replace those of the same terms, after all other variants, and add the rest."
    yield _equations((changed := _changed(base, stated(version, *chosen))).values())
    for method in version.methods:
        other = stated(version, method, transient.NAME)
        if further := {term: item for term, item in _changed(changed, other).items() if term in _LIMIT}:
            yield from (f"### `transient` with `{method}`", _equations(further.values()))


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
            _symbol(key),
        )
        for name, key in {**version.coefficients, **transient.KEYS}.items()
    ]
    return _table([*head, *(f"If absent, with {variant.name}" for variant in programs), "Symbol"], rows)


def _number(value):
    return "" if value is None else f"{value:.15g}"
