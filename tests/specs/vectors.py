"""The vector files, as JSON."""

import json

from benchmarks.precision import rows
from specs.mistakes import caught_by
from specs.suites import suites

from mfref.tyre import load_si

VERSION = 2


def documents():
    """The content of each file, by its path below specs/vectors."""
    found = {}
    for suite in suites():
        found[f"sets/{suite.set}.json"] = _set(suite.tyre.parameters)
        found[suite.path] = _vectors(suite)
    return found


def _set(parameters):
    coefficients = {parameters.coefficient(key).name: parameters.in_si(key) for key in parameters.values}
    return {"version": VERSION, "model": parameters.model, "axes": parameters.axes, "coefficients": coefficients}


def _vectors(suite):
    tyre, mistakes = suite.tyre, caught_by(suite)
    return {
        "version": VERSION,
        "origin": suite.origin,
        "model": load_si(tyre).version.name,
        "variants": list(tyre.variants),
        "set": suite.set,
        "axes": tyre.axes,
        "units": {name: load_si(tyre).symbol(name).si for name in (*suite.inputs, *suite.outputs)},
        "tolerance": suite.tolerance,
        "mistakes": list(mistakes),
        "vectors": [
            {
                "id": index + 1,
                "inputs": inputs,
                "outputs": outputs,
                "catches": [name for name, caught in mistakes.items() if caught[index]],
            }
            for index, (inputs, outputs) in enumerate(zip(rows(suite.inputs), rows(suite.outputs), strict=True))
        ],
    }


def rendered(document):
    """JSON with each vector on one line, so that a change shows as the vectors that it touches."""
    text = json.dumps({**document, **({"vectors": []} if "vectors" in document else {})}, indent=1, allow_nan=False)
    lines = ",\n".join(f"  {json.dumps(vector, allow_nan=False)}" for vector in document.get("vectors", ()))
    return text.replace('"vectors": []', f'"vectors": [\n{lines}\n ]') + "\n"
