"""How many planted faults `check` catches and names. From tests/: python -m benchmarks.diagnosis [MUTANTS]"""

import itertools
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from fault_gallery import FAULTS
from mutants import changes_an_output, is_named, mutant, table_of

import mfref

# Far from the seeds that the tests use, and from those on which the diagnosis was developed.
FIRST_SEED = 8000


def score(faults, scratch=None):
    rows = []
    for fault in faults:
        began = time.perf_counter()
        if scratch:
            report = mfref.check(table_of(fault, scratch, digits=6), fault.tyre)
        else:
            report = mfref.check(fault.function, fault.tyre, signature=fault.signature)
        named = is_named(fault, report)
        misled = not named and any(
            finding.kind in ("coefficient", "equation", "variant") for finding in report.findings
        )
        rows.append((not report.passed, named, misled, time.perf_counter() - began))
        if not named:
            print(
                f"  {fault.name}: {[(finding.kind, *finding.terms) for finding in report.findings[:3]]}",
                file=sys.stderr,
            )
    caught, named, misled, seconds = np.transpose(rows)
    counts = f"{len(rows)} | {caught.sum():.0f} | {named.sum():.0f} ({named.mean():.0%}) | {misled.sum():.0f}"
    return f"{counts} | {np.median(seconds):.1f} s | {seconds.max():.1f} s |"


def mutants(function, as_table, count):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, "table.csv")
        drawn = (mutant(function, seed) for seed in itertools.count(FIRST_SEED))
        faults = list(itertools.islice((each for each in drawn if changes_an_output(each, function, scratch)), count))
        name = {"bakker": "1987", "mf61": "MF 6.1"}[function]
        return (
            f"| {name} mutants, as {'a 300-row table' if as_table else 'code'} | {score(faults, as_table and scratch)}"
        )


if __name__ == "__main__":
    print(
        "| Faults | Planted | Caught | Named | Other cause named | Median time | Longest |\n|---|---|---|---|---|---|---|"
    )
    with ProcessPoolExecutor(2) as pool:
        count = int(sys.argv[1]) if sys.argv[1:] else 100
        jobs = [
            pool.submit(mutants, function, as_table, count)
            for function in ("mf61", "bakker")
            for as_table in (False, True)
        ]
        print(*(job.result() for job in jobs), sep="\n")
    print(f"| Kinds seen in real code | {score(FAULTS)}")
