"""How many faults `check` names, in real code and planted. From tests/: python -m benchmarks.diagnosis [CASES]"""

import itertools
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import real_code
from mutants import changes_an_output, count_named, is_named, mutant, several, table_of

import mfref

# Far from the seeds that the tests use, and from those on which the diagnosis was developed.
FIRST_SEED = 17_000
MODELS = {"mf61": "MF 6.1", "bakker": "1987"}


def timed(function, *arguments):
    """Faults, how many are named, wrong causes, and the seconds of processor time."""
    began = time.process_time()
    return *function(*arguments), time.process_time() - began


def real(name):
    def run():
        score = real_code.score(name)
        print(f"  {name}: missed {score.missed}, wrong {score.wrong}", file=sys.stderr)
        return score.deviations, score.deviations - len(score.missed), len(score.wrong)

    return timed(run)


def planted(function, count, as_table, seed):
    def run():
        if as_table:
            report = mfref.check(table_of(fault, scratch, digits=6 if count == 1 else 10), fault.tyre)
        else:
            report = mfref.check(taking, fault.tyre, signature=f"coefficients, {fault.signature}")
        if count > 1:
            return count, *count_named(fault, report)
        return 1, is_named(fault, report), count_named(fault._replace(terms=[fault.terms]), report)[1]

    def taking(coefficients, *inputs):
        return fault.function(*inputs, k=SimpleNamespace(**coefficients))

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "table.csv")
        singles = (mutant(function, each) for each in itertools.count(100 * seed))
        showing = (each for each in singles if changes_an_output(each, function, scratch))
        fault = several(function, count, seed, scratch) if count > 1 else next(showing)
        return timed(run)


def row(title, results):
    faults, named, wrong, seconds = np.transpose(list(results))
    counts = f"{faults.sum():.0f} | {named.sum():.0f} ({100 * named.sum() / faults.sum():.0f} %) | {wrong.sum():.0f}"
    print(f"| {title} | {len(faults)} | {counts} | {np.median(seconds):.1f} s | {seconds.max():.1f} s |", flush=True)


if __name__ == "__main__":
    cases = int(sys.argv[1]) if sys.argv[1:] else 60
    print("| Candidates | Cases | Faults | Named | Wrong causes | Median time | Longest |\n" + "|---" * 7 + "|")
    with ProcessPoolExecutor(2, initializer=warnings.simplefilter, initargs=["ignore"]) as pool:
        if real_code.names():
            row("Real code, as tables", pool.map(real, real_code.names()))
        for function, count, as_table, times in [
            ("mf61", 5, False, 1),
            ("mf61", 5, True, 1),
            ("bakker", 5, True, 1),
            ("mf61", 1, True, 2),
            ("bakker", 1, True, 2),
        ]:
            jobs = [pool.submit(planted, function, count, as_table, FIRST_SEED + each) for each in range(cases * times)]
            way = "a table" if as_table else "code that takes its coefficients"
            row(f"{MODELS[function]}, {count} fault{'s' * (count > 1)}, {way}", (job.result() for job in jobs))
