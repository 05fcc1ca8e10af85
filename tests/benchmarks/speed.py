"""Times evaluation beside hand-written numpy. From tests/: python -m benchmarks.speed"""

import subprocess
import sys
import timeit
import tracemalloc

import numpy as np
from benchmarks.baselines import bakker_forces, bakker_forces_with_units, mf61_everything
from handwritten import DENSE61_PATH

import mfref
from mfref import Q

BAKKER, MF61 = mfref.load("bakker1987", variant="slip-weighted"), mfref.load(DENSE61_PATH)
SPANS = {
    "Fz": (1000, 8000, "N"),
    "kappa": (-0.5, 0.5, ""),
    "alpha": (-0.3, 0.3, "rad"),
    "gamma": (-0.1, 0.1, "rad"),
    "Vx": (5, 40, "m/s"),
    "p": (1.6e5, 3e5, "Pa"),
}
FORCES = ("Fx", "Fy", "Mx", "My", "Mz")


def points(count, inputs):
    """Plain numbers for a baseline, and the same as quantities."""
    random = np.random.default_rng(7)
    plain = {name: random.uniform(low, high, count) for name, (low, high, _) in list(SPANS.items())[:inputs]}
    return list(plain.values()), {name: Q(values, SPANS[name][2]) for name, values in plain.items()}


def best_times(*jobs, rounds=9):
    """Each job's best time. They take turns, so that a busy moment slows them alike."""
    timers = [timeit.Timer(job) for job in jobs]
    counts = [max(1, round(0.1 / min(timer.repeat(2, 1)))) for timer in timers]
    return np.min(
        [[timer.timeit(count) / count for timer, count in zip(timers, counts, strict=True)] for _ in range(rounds)],
        axis=0,
    )


def shown(seconds):
    return (
        f"{seconds * 1e6:.3g} µs"
        if seconds < 1e-3
        else f"{seconds * 1e3:.3g} ms"
        if seconds < 1
        else f"{seconds:.3g} s"
    )


def compare(work, ours, theirs):
    own, other = best_times(ours, theirs)
    print(f"| {work} | {shown(own)} | {shown(other)} | {other / own:.1f}x |", flush=True)


def read(results):
    """Every result as a quantity, which a user would want and mfref makes only when asked."""
    return [results[name] for name in results]


def arrays(count):
    plain, quantities = points(count, 3)
    np.testing.assert_allclose(
        [force.m for force in read(BAKKER.evaluate("Fx", "Fy", **quantities))], bakker_forces(*plain), atol=1e-8
    )
    compare(
        f"1987 Fx and Fy, {count:,} points",
        lambda: read(BAKKER.evaluate("Fx", "Fy", **quantities)),
        lambda: bakker_forces(*plain),
    )
    six, all_six = points(count, 6)
    names = list(mf61_everything(*six))
    compare(
        f"MF 6.1, 26 outputs, {count:,} points",
        lambda: read(MF61.evaluate(*names, **all_six)),
        lambda: mf61_everything(*six),
    )


def scalars():
    _, three = points(None, 3)
    compare(
        "1987 Fx and Fy, one point, against `pint.wraps`",
        lambda: read(BAKKER.evaluate("Fx", "Fy", **three)),
        lambda: bakker_forces_with_units(*three.values()),
    )
    _, six = points(None, 6)
    print(
        f"| MF 6.1 forces and moments, one point | {shown(*best_times(lambda: read(MF61.evaluate(*FORCES, **six))))} | | |"
    )


def jacobian(count):
    _, at = points(count, 6)
    outputs, by = ["Fx", "Fy", "Mz"], ["Fz", "kappa", "alpha", "gamma", "p"]
    exact = MF61.jacobian(outputs, by)
    # The differences get their shifted inputs for nothing, and are left undivided.
    shifted = [at | {name: at[name] * factor} for name in by for factor in (1 + 1e-6, 1 - 1e-6)]

    def differences():
        values = [[force.m for force in read(MF61.evaluate(*outputs, **inputs))] for inputs in shifted]
        return [
            up - down for pair in zip(values[::2], values[1::2], strict=True) for up, down in zip(*pair, strict=True)
        ]

    size = f"{count:,} points" if count else "one point"
    compare(f"MF 6.1 Jacobian, 3 by 5, {size}, against central differences", lambda: read(exact(**at)), differences)


def whole_command():
    def run(*words):
        return lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True)

    ours = run("-m", "mfref", "eval", DENSE61_PATH, "--Fz", "4kN", "--kappa", "5%", "--alpha", "3deg")
    compare(
        "`mfref eval`, one MF 6.1 point, against importing sympy and pint",
        ours,
        run("-c", "import sympy, pint; pint.UnitRegistry()"),
    )


def memory():
    _, at = points(10**7, 6)
    names = list(mf61_everything(*points(1, 6)[0]))
    tracemalloc.start()
    outputs = sum(value.m.nbytes for value in read(MF61.evaluate(*names, **at)))
    print(
        f"| Extra memory, MF 6.1, 26 outputs, 10,000,000 points | {(tracemalloc.get_traced_memory()[1] - outputs) / 1e6:.0f} MB | | |"
    )
    tracemalloc.stop()


if __name__ == "__main__":
    print("| Work | mfref | Baseline | Ratio |\n|---|---|---|---|")
    arrays(10**6)
    arrays(1000)
    scalars()
    for count in (None, 1000, 10**6):
        jacobian(count)
    whole_command()
    memory()
