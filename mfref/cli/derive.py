"""mfref derive"""

from collections.abc import Sequence

import click

from mfref.cli.options import format_option, model_option, names, pairs, tyre_options
from mfref.cli.printing import say
from mfref.tyre import load, load_si
from mfref.units.gate import Typed
from mfref.units.text import parse_quantity


@click.command("derive")
@click.argument("source", metavar="TYRE")
@click.argument("term")
@click.option("--wrt", multiple=True, metavar="NAME", help="An input or coefficient; repeat for higher orders.")
@click.option("--at", multiple=True, metavar="NAME=VALUE", help="As in alpha=0deg, LKY=1 or p=NOMPRES; repeatable.")
@click.option("--unit-scaling", is_flag=True, help="Hold every scaling factor at 1.")
@click.option("--nominal-pressure", is_flag=True, help="Hold the pressure at its nominal value.")
@click.option("--no-shifts", is_flag=True, help="Hold every horizontal and vertical shift at 0.")
@click.option("--guards", is_flag=True, help="Keep the numerical guards, limits and fading.")
@click.option("--expand/--named", default=None, help="Write out every term, or keep every name.")
@click.option("--numbers", is_flag=True, help="Put in the set's coefficients, in SI units.")
@format_option("text", "latex")
@model_option
@tyre_options
def command(
    source: str,
    term: str,
    wrt: Sequence[str],
    at: Sequence[str],
    expand: bool | None,
    style: str,
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    **switches: bool,
) -> None:
    """Print a term, its derivative or a stiffness as a formula, and its value if --at gives the load.

    The stiffnesses are slip_stiffness, cornering_stiffness, camber_stiffness, aligning_stiffness and pneumatic_trail.

    \b
    mfref derive mf61-example cornering_stiffness --unit-scaling --nominal-pressure
    mfref derive tyre.tir Fy --wrt alpha --wrt Fz --format latex
    """
    tyre = load(source, model=model, variant=variant, axes=axes, side=side)
    values: dict[str, object] = {}
    for name, text in pairs(at, "--at").items():
        si = load_si(tyre).symbol(name).si
        values[name] = text if text[:1].isalpha() else Typed(parse_quantity(text, si), si)
    formula = tyre.formula(term, *names(wrt), at=values, expand=expand, **switches)
    say(formula.latex if style == "latex" else str(formula))
