"""Runs the gallery's faulty implementations on a suite, to find which vectors catch which."""

from pathlib import Path

import numpy as np
from fault_gallery import FAULTS, MODELS, SOURCE, compiled
from specs.suites import passing

from mfref.checking.signature import parse_signature
from mfref.tyre import load_si


def caught_by(suite):
    """For each mistake that can be run on the suite, whether each vector catches it."""
    for function, (tyre, signature, *_) in MODELS.items():
        if Path(tyre).stem == suite.set and set(suite.tyre.variants) <= {
            *load_si(suite.tyre).version.default_variants,
            "mfeval",
        }:
            # Where the code is wrong before any fault is planted, as it is when reversing, a failure says nothing.
            sound = _passes(compiled(SOURCE, function), signature, suite)
            faults = [fault for fault in FAULTS if fault.tyre == tyre]
            return {fault.name: sound & ~_passes(fault.function, signature, suite) for fault in faults}
    return {}


def _passes(function, text, suite):
    signature = parse_signature(text, load_si(suite.tyre))
    given = {**load_si(suite.tyre).defaults, **suite.inputs}
    arguments = np.broadcast_arrays(*(given[name] / signature.si_factors[name] for name in signature.inputs))
    with np.errstate(all="ignore"):
        singly = [function(*point[:, None]) for point in np.transpose(arguments)]
        results = zip(signature.outputs, np.hstack(singly), strict=True)
        found = {name: values * signature.si_factors[name] for name, values in results if name in suite.outputs}
        return passing(found, suite.outputs, suite.tolerance)
