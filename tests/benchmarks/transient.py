"""Times `simulate` beside scipy's solver on the exported Python. From tests/: python -m benchmarks.transient"""

import time
from math import sin

import numpy as np
from scipy.integrate import solve_ivp

import mfref
from mfref import Q

STEP, SOLVED, FINER = 1e-3, 10_000, 100
UNITS = {"Fz": "N", "Vx": "m/s", "Vy": "m/s", "omega": "rad/s"}
OUTPUTS = ["Fx", "Fy", "Mz"]


def drive(t, speed, sin=np.sin):
    """Load, speed and both slips all change. At 0.5 m/s the tyre slides, so the limit acts."""
    Vx = speed * (1 + 0.2 * sin(t))
    return 4000 + 1000 * sin(7 * t), Vx, 0.5 * sin(9 * t), Vx / 0.305 + 2 * sin(5 * t)


def simulated(tyre, speed, count, step=STEP):
    t = np.arange(count) * step
    history = {name: Q(values, UNITS[name]) for name, values in zip(UNITS, drive(t, speed), strict=True)}
    start = time.perf_counter()
    out = tyre.simulate(*OUTPUTS, t=Q(t, "s"), **history)
    return time.perf_counter() - start, out.Fy.m


def exported(target, outputs):
    code = {}
    tyre = mfref.load("mf61-example", variant="transient")
    exec(mfref.export(tyre, target, inputs=[*UNITS, "u", "v"], outputs=outputs), code)
    return code["tyre"]


def solved(speed):
    """Only the rates are computed inside the solver, and the forces afterwards in numpy."""
    rates, forces, t = exported("python", ["du_dt", "dv_dt"]), exported("numpy", OUTPUTS), np.arange(SOLVED) * STEP
    start = time.perf_counter()
    states = solve_ivp(lambda t, x: rates(*drive(t, speed, sin), *x.tolist()), t[[0, -1]], [0, 0], t_eval=t).y
    found = forces(*drive(t, speed), *states)[1]
    return time.perf_counter() - start, found


def main():
    print(
        "| Speed | Method | First call | 100,000 steps | 1,000,000 steps | Worst error of Fy |\n|---|---|---|---|---|---|"
    )
    for speed in (20, 0.5):
        # At a tight tolerance scipy's solver all but stops where it slides along the limit.
        exact = simulated(mfref.load("mf61-example"), speed, SOLVED * FINER, STEP / FINER)[1][::FINER]
        for backend in ("numba", "numpy"):
            tyre = mfref.load("mf61-example", backend=backend)
            first, found = simulated(tyre, speed, SOLVED)
            short, long = (min(simulated(tyre, speed, count)[0] for _ in range(3)) for count in (10**5, 10**6))
            print(
                f"| {speed} m/s | {backend} | {first:.2g} s | {short:.2g} s | {long:.2g} s | {abs(found - exact).max():.2g} N |"
            )
        taken, found = solved(speed)
        scaled = " | ".join(f"{taken * count / SOLVED:.2g} s" for count in (10**5, 10**6))
        print(f"| {speed} m/s | `solve_ivp`, scaled from {SOLVED:,} | | {scaled} | {abs(found - exact).max():.2g} N |")


if __name__ == "__main__":
    main()
