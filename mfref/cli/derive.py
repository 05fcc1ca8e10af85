"""mfref derive"""

from collections.abc import Sequence

import click
from sympy import Expr, latex, preorder_traversal

from mfref.cli.options import format_option, names, pairs, tyre_options
from mfref.cli.printing import say
from mfref.errors import UsageError
from mfref.symbolic import Implicit
from mfref.tyre import load_si
from mfref.units.text import parse_quantity

_READABLE = 90
_PRINTABLE = 200_000


@click.command("derive")
@click.argument("source", metavar="TYRE")
@click.argument("term")
@click.option("--wrt", multiple=True, metavar="NAME", help="An input or coefficient; repeat for higher orders.")
@click.option("--at", multiple=True, metavar="NAME=VALUE", help="Fix an input, as in alpha=0deg; repeatable.")
@click.option("--expand/--named", default=None, help="Write out every term, or keep their names [default: if short].")
@click.option("--numbers", is_flag=True, help="Put in the set's coefficients, in SI units.")
@format_option("text", "latex")
@tyre_options
def command(
    source: str,
    term: str,
    wrt: Sequence[str],
    at: Sequence[str],
    expand: bool | None,
    numbers: bool,
    style: str,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
) -> None:
    """Print a term or its derivative as a formula, and its value if --at gives the load.

    \b
    mfref derive bakker1987 Fy0 --wrt alpha --at alpha=0deg --at gamma=0deg
    mfref derive tyre.tir Fy --wrt alpha --wrt Fz --format latex
    """
    tyre = load_si(source, variant=variant, axes=axes, side=side)
    formula = tyre.derivative(term, *names(wrt))
    if unknown := [name for name in pairs(at, "--at") if name not in tyre.inputs]:
        raise UsageError(f"--at takes inputs ({', '.join(tyre.inputs)}), and {unknown[0]} is not one.")
    values = {name: parse_quantity(text, tyre.symbol(name).si) for name, text in pairs(at, "--at").items()}
    result = formula.evaluator.from_si(values)[0] if "Fz" in values or (values and "Fz" not in tyre.inputs) else None

    fixed = {tyre.symbol(name): value for name, value in values.items()}
    expr = formula.written(fixed, expand=expand is not False, symbolic=not numbers)
    if expand and _longer_than(expr, _PRINTABLE):
        raise UsageError(f"Written out, {formula.term} would fill hundreds of pages. Leave out --expand.")
    if expand is None and _longer_than(expr, _READABLE):
        expr = formula.written(fixed, expand=False, symbolic=not numbers)

    write = latex if style == "latex" else str
    where = [
        f"{write(equation.term)} {'solves 0 ' * isinstance(equation, Implicit)}= {write(equation.expr)}"
        for equation in reversed(formula.definitions(expr, fixed, symbolic=not numbers))
    ]
    if style == "latex":
        say(" \\\\\n".join([f"{latex(expr)} \\quad [\\mathrm{{{formula.unit}}}]", *where]))
        return
    say(f"{formula.term} = {expr}   [{formula.unit}]")
    if where:
        say("\n  ".join(["where", *where]))
    used = {symbol.name for symbol in expr.free_symbols}
    # Beside a number that was put in, which is in SI, a coefficient must be in SI too.
    in_si = {key: f"{tyre.parameters.in_si(key):.10g} [{tyre.symbol(key).si}]" for key in tyre.parameters.values}
    shown = in_si if any(values.values()) else tyre.parameters.values
    if stated := [f"{key} = {value}" for key, value in shown.items() if key in used]:
        say(f"with {', '.join(stated)}")
    if result is not None:
        left = [
            name
            for name in tyre.inputs
            if name not in values and tyre.symbol(name) in formula.model.upstream([formula.term])
        ]
        say(f"value: {result + 0.0:.10g} {formula.unit}" + (f" (by default: {', '.join(left)})" if left else ""))


def _longer_than(expr: Expr, nodes: int) -> bool:
    return any(index > nodes for index, _ in enumerate(preorder_traversal(expr)))
