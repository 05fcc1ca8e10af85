"""mfref plot"""

from collections.abc import Sequence

import click

from mfref import plot
from mfref.cli.options import input_options, names, pairs, refuse_overwriting, table_options, tyre_options, where_option
from mfref.cli.printing import note
from mfref.cli.sweeps import typed_quantities
from mfref.plot.figures import format_of
from mfref.plot.kinds import KINDS


@click.command("plot")
@click.argument("sources", metavar="TYRE|DATA...", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FILE", help="A .png, .svg or .pdf file.")
@click.option("--kind", type=click.Choice([*KINDS, "run"], case_sensitive=False), default="overview", show_default=True)
@click.option("--outputs", multiple=True, metavar="A,B", help="Any named terms [default: Fx,Fy,Mz].")
@click.option("--against", multiple=True, metavar="INPUT", help="The input to sweep; for a surface, one or two.")
@input_options
@tyre_options
@click.option("--compare", multiple=True, metavar="A,B+C", help="Variants to draw over each tyre.")
@table_options
@where_option
@click.option("--show-in", multiple=True, metavar="UNITS", help="Units for the picture, such as lbf,lbf*ft,psi.")
@click.option("--title", metavar="TEXT", help="The heading.")
@click.option("--label", multiple=True, metavar="TEXT", help="A name for each tyre, then each table; repeatable.")
@click.option("--dpi", type=float, default=150, show_default=True, help="Dots per inch.")
def command(
    sources: Sequence[str],
    out: str,
    kind: str,
    outputs: Sequence[str],
    against: Sequence[str],
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
    compare: Sequence[str],
    unit: Sequence[str],
    carpet: str | None,
    wheel: str | None,
    where: Sequence[str],
    show_in: Sequence[str],
    title: str | None,
    label: Sequence[str],
    dpi: float,
    **typed: Sequence[str],
) -> None:
    """Draw any mix of tyres and tables.

    A list such as 2kN,4kN gives a curve for each value, and a sweep such as -10:10:1deg sets the ends of an axis.
    Both pick rows of a table. A tyre with a table shows the fit and its residuals.

    \b
    mfref plot tyre.tir --out tyre.png
    mfref plot tyre.tir rig.csv --out fit.pdf
    mfref plot rig.mat --kind run --where "time>60s" --out run.png
    mfref plot bakker1987 --kind ellipse --compare slip-weighted --out ellipse.svg
    """
    format_of(out)
    refuse_overwriting([out], sources)
    figure = getattr(plot, kind)(
        *sources,
        **typed_quantities(typed),
        outputs=names(outputs),
        against=names(against),
        title=title,
        variant=variant,
        compare=names(compare),
        axes=axes,
        side=side,
        labels=label,
        units=pairs(unit, "--unit"),
        carpet=carpet,
        wheel=wheel,
        where=where,
        show_in=names(show_in),
    )
    for remark in figure.notes:
        note(remark)
    plot.save(figure, out, dpi=dpi)
