"""The vector files as they are in the repository."""

import json

import numpy as np
from specs.generate import VECTORS

FILES = {
    path.relative_to(VECTORS).as_posix(): json.loads(path.read_text()) for path in sorted(VECTORS.glob("*/*.json"))
}


def columns(document, side):
    return {name: np.array([row[side][name] for row in document["vectors"]]) for name in document["vectors"][0][side]}
