"""mfref vectors"""

import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click
import numpy as np

from mfref.arrays import Points
from mfref.checking.domain import EXACT_DIGITS, Domain, usual_spans, within
from mfref.checking.points import STATES, fixed_points
from mfref.checking.probing import FULL_SETS, Sets
from mfref.cli.options import model_option, pairs, refuse_overwriting, tyre_options
from mfref.cli.sweeps import range_option, typed_ranges
from mfref.formats.files import replacing
from mfref.formats.parameter_files import write_parameters
from mfref.formats.tables import write_table
from mfref.tyre import SiTyre, load_si
from mfref.tyre.signature import parse_items
from mfref.units.text import si_factor


@click.command("vectors")
@click.argument("source", metavar="TYRE")
@click.option("--out", metavar="FILE", help="The CSV file to write [default: standard output].")
@click.option(
    "--signature", metavar="TEXT", help='The columns and their units: "Fz [kN], alpha [deg]" [default: all, in SI].'
)
@click.option("--unit", multiple=True, metavar="NAME=UNIT", help="The unit of one column; repeatable.")
@click.option(
    "--states",
    type=click.IntRange(1, 10_000),
    default=STATES,
    show_default=True,
    help="States of load, camber and so on; each meets up to 16 pairs of slips.",
)
@click.option(
    "--sets",
    metavar="FOLDER",
    help="Also write three sets in which no coefficient is neutral, for a tool that reads .tir files.",
)
@range_option
@model_option
@tyre_options
def command(
    source: str,
    out: str | None,
    signature: str | None,
    unit: Sequence[str],
    states: int,
    sets: str | None,
    ranges: Sequence[str],
    model: str | None,
    variant: Sequence[str],
    axes: str | None,
    side: str | None,
) -> None:
    """Write test points in your own units, to run through Simulink, CarSim or a rig.

    Add a column for each result, headed like "Fy [N]", and give the file to `mfref check --table`.
    """
    refuse_overwriting([out], [source])
    tyre = load_si(source, model=model, variant=variant, axes=axes, side=side).steady
    known = list(tyre.inputs)
    if signature:
        units = parse_items(signature.split("->")[0], tyre, known)
    else:
        units = {name: tyre.symbol(name).si for name in known if name != "phit" or "turn-slip" in tyre.variants}
    for name, text in pairs(unit, "--unit").items():
        units |= parse_items(f"{name} [{text}]", tyre, list(units))
    si_factors = {name: si_factor(text, tyre.symbol(name).si) for name, text in units.items()}
    domain = Domain(tyre, typed_ranges(ranges), si_factors)
    domain.require_allowed({name: value for name, value in tyre.defaults.items() if name not in si_factors})
    points = fixed_points(domain, {}, states)
    # Dividing by the unit's size can leave 4.999999999999999 where 5 was meant.
    columns = {
        name: np.array([float(f"{x:.{EXACT_DIGITS}g}") for x in points[name] / factor])
        for name, factor in si_factors.items()
    }
    if sets:
        _write_sets(tyre, points, Path(sets), source)
    with replacing(out) if out else nullcontext(sys.stdout.buffer) as file:
        write_table(file, columns, units)


def _write_sets(tyre: SiTyre, points: Points, folder: Path, source: str) -> None:
    suffix = ".tir" if tyre.version.tir else ".toml"
    paths = [folder / f"set{number}{suffix}" for number in range(1, FULL_SETS + 1)]
    refuse_overwriting(list(map(str, paths)), [source])
    usual = np.random.default_rng(0).permutation(np.flatnonzero(within(points, usual_spans(tyre))))
    at = {name: values[usual] if len(usual) else values for name, values in points.items()}
    sets = Sets(tyre, tyre.default_forces(), at)
    folder.mkdir(exist_ok=True)
    for seed, path in enumerate(paths, 1):
        write_parameters(sets.drawn(seed).parameters, path)
