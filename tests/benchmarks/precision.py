"""Prints each model's float64 error against 50 digits: python tests/benchmarks/precision.py"""

from pathlib import Path

import numpy as np

import mfref
from mfref.models.common import INPUTS
from mfref.tyre import load_si

DENSE = [Path(__file__).parents[1] / "data" / "mfeval" / f"dense{version}.tir" for version in (52, 61, 62)]
SETS = ["basic", "road-dry", "bakker1987", "pac89-example", "pac94-example", *DENSE]
OUTPUTS = ("Fx", "Fy", "Mx", "My", "Mz")
_UNFITTED = {"Fz": (0, 8e3), "kappa": (-1, 1), "alpha": (-0.5, 0.5), "mu": (0.3, 1.2), "Vx": (5, 40), "phit": (-2, 2)}


def spread(tyre, count):
    """Seeded points in SI over the fitted ranges. Slips crowd towards 0, where the curves are steep."""
    random, points = np.random.default_rng(1987), {}
    for name in tyre.inputs:
        if (ends := load_si(tyre).ranges.get(name, _UNFITTED.get(name))) and (
            name != "phit" or "turn-slip" in tyre.variants
        ):
            shrink = random.uniform(0, 1, count) ** 2 if name in ("kappa", "alpha", "phit") else 1
            points[name] = random.uniform(*ends, count) * shrink
    return points


def rows(points):
    return [dict(zip(points, map(float, row), strict=True)) for row in zip(*points.values(), strict=True)]


def quantities(point):
    return {name: mfref.Q(value, INPUTS[name].si) for name, value in point.items()}


def errors(tyre, count):
    """For each output, the worst error of the array and the scalar code over the largest value."""
    names, points = [name for name in OUTPUTS if name in tyre.outputs], spread(tyre, count)
    precise = [tyre.evaluate_precisely(*names, **quantities(row)) for row in rows(points)]
    together, singly = (
        load_si(tyre).evaluate_si(names, points),
        [load_si(tyre).evaluate_si(names, row) for row in rows(points)],
    )
    found = {}
    for name in names:
        exact = np.array([result[name].magnitude for result in precise])
        fast = np.array([together[name], [result[name] for result in singly]])
        found[name] = float(np.max(np.abs(exact - fast)) / np.max(np.abs(exact)))
    return found


if __name__ == "__main__":
    print(f"| Set | {' | '.join(OUTPUTS)} |\n{'|---' * (len(OUTPUTS) + 1)}|")
    for tyre in map(mfref.load, SETS):
        found = errors(tyre, 1000)
        print(f"| {tyre.name} | {' | '.join(f'{found[name]:.1e}' if name in found else '' for name in OUTPUTS)} |")
