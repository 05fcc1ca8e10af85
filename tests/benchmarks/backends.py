"""Times the back ends side by side on MF 6.1, for docs/performance.md. From tests/: python -m benchmarks.backends"""

import os
import re
import subprocess
import sys
import time
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numba
import numpy as np
from benchmarks.baselines import mf61_everything
from benchmarks.speed import MF61, best_times, points, read, shown

import mfref

OUTPUTS, INPUTS = ["Fx", "Fy", "Mz"], ["Fz", "kappa", "alpha", "gamma", "p"]
SIGNATURE = "Fz [N], kappa [1], alpha [rad], gamma [rad], p [Pa] -> Fx [N], Fy [N], Mz [N*m]"
AVX2 = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+fma",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}
HELD = sys.argv[1:] == ["avx2"]
CORES = len(os.sched_getaffinity(0))
jax.config.update("jax_enable_x64", True)


def row(work, own, baseline, other, threads):
    instructions = "AVX2" if HELD else "native"
    print(
        f"| {work} | {instructions} | {shown(own)} | {baseline}: {shown(other)} | {threads} | {other / own:.1f}x |",
        flush=True,
    )


def exported(target, **namespace):
    """The exported function. With a namespace, that stands in for what it imports."""
    source = mfref.export(MF61, target, outputs=OUTPUTS, inputs=INPUTS)
    exec(re.sub(r"(?ms)^from numpy import.*?\n\n", "", source) if namespace else source, namespace)
    return namespace


def in_jax():
    """The exported numpy, which has none of the care for gradients that would slow `lambdify`'s function."""
    plain = {"errstate": lambda **_: lambda f: f, "broadcast": lambda *_: SimpleNamespace(shape=())}
    return exported("numpy", **{name: getattr(jnp, name) for name in dir(jnp) if name[0] != "_"} | plain)["tyre"]


def in_plain_numba():
    namespace = exported("python")
    for name in ("sgn", "smaller", "larger", "nonzero", "tyre"):
        if name in namespace:
            namespace[name] = numba.njit(namespace[name], error_model="numpy")
    tyre = namespace["tyre"]

    @numba.njit(parallel=True)
    def loop(Fz, kappa, alpha, gamma, p):
        out = np.empty((3, len(Fz)))
        for i in numba.prange(len(Fz)):
            out[0, i], out[1, i], out[2, i] = tyre(Fz[i], kappa[i], alpha[i], gamma[i], p[i])
        return out

    return loop


def first_call(job):
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def compiled():
    at = {name: values for name, values in points(10**6, 6)[1].items() if name in INPUTS}
    plain, tyre = [at[name].m for name in INPUTS], mfref.load(MF61, backend="numba")
    on_device, jitted, loop = list(map(jnp.asarray, plain)), jax.jit(in_jax()), in_plain_numba()
    found, waited = first_call(lambda: [force.m for force in read(tyre.evaluate(*OUTPUTS, **at))])
    for rival in (jitted(*on_device), loop(*plain)):
        np.testing.assert_allclose(found, rival, rtol=0, atol=1e-8)
    own, *others = best_times(
        lambda: read(tyre.evaluate(*OUTPUTS, **at)),
        lambda: jax.block_until_ready(jitted(*on_device)),
        lambda: loop(*plain),
        rounds=5,
    )
    for name, other in zip(("JAX jit", "plain numba"), others, strict=True):
        row("`evaluate` with numba, 1,000,000 points", own, name, other, f"{CORES}, {CORES}")
    if HELD:
        return None

    ours, theirs = tyre.jacobian(OUTPUTS, INPUTS), jax.jit(jax.vmap(jax.jacfwd(in_jax(), tuple(range(5)))))
    slopes, waited_for_slopes = first_call(lambda: ours(**at))
    np.testing.assert_allclose(slopes["Mz", "alpha"].m, theirs(*on_device)[2][2], rtol=0, atol=1e-6)
    own, other = best_times(lambda: read(ours(**at)), lambda: jax.block_until_ready(theirs(*on_device)), rounds=3)
    row("Its 3 by 5 Jacobian, 1,000,000 points", own, "`jax.jacfwd` under jit", other, f"{CORES}, {CORES}")

    fast, python, point = (
        MF61.lambdify(SIGNATURE, backend="numba"),
        exported("python")["tyre"],
        [x.item(0) for x in plain],
    )
    np.testing.assert_allclose(fast(*point), python(*point), rtol=0, atol=1e-8)
    own, other = best_times(lambda: [fast(*point) for _ in range(100)], lambda: [python(*point) for _ in range(100)])
    row("One point through `lambdify` with numba", own / 100, "exported Python", other / 100, "1, 1")
    return f"\nThe first call took {waited:.1f} s with numba, and that of the Jacobian {waited_for_slopes:.1f} s."


def default(count):
    plain, at = points(count, 6)
    names = list(mf61_everything(*plain))
    own, other = best_times(lambda: read(MF61.evaluate(*names, **at)), lambda: mf61_everything(*plain), rounds=5)
    threads = min(2, CORES) if count > 1000 else 1
    row(f"The default back end, 26 outputs, {count:,} points", own, "hand-written numpy", other, f"{threads}, 1")


if __name__ == "__main__":
    if not HELD:
        print("| Work | Instructions | mfref | Baseline | Threads of each | Ratio |\n|---|---|---|---|---|---|")
    compiling = compiled()
    default(10**6)
    default(1000)
    if not HELD:
        subprocess.run([sys.executable, "-m", "benchmarks.backends", "avx2"], env=os.environ | AVX2, check=True)
        print(compiling)
