"""Tables that other people's public code computed, and how well `check` names their known deviations."""

import json
from typing import NamedTuple

from support import SHARED

import mfref

FOLDER = SHARED / "implementations"


class Score(NamedTuple):
    report: object
    deviations: int
    missed: list
    wrong: list
    """Causes that are stated, but that match no deviation."""


def names():
    return list(_key()) if FOLDER.is_dir() else []


def _key():
    return json.loads((FOLDER / "key.json").read_text())["tables"]


def score(name):
    """A deviation is named by a cause that acts on its output and has one of its terms."""
    entry = _key()[name]
    words = entry["options"].split()
    options = {option.removeprefix("--"): value for option, value in zip(words[::2], words[1::2], strict=True)}
    report = mfref.check(FOLDER / name, mfref.load(FOLDER / entry["tyre"], **options))
    causes = [each for each in report.findings if each.kind != "unexplained" and not each.alternative]

    def matches(cause, deviation):
        return set(cause.terms) & set(deviation["terms"]) and deviation["output"] in cause.outputs

    deviations = entry["deviations"]
    missed = [each["what"] for each in deviations if not any(matches(cause, each) for cause in causes)]
    wrong = [cause.terms for cause in causes if not any(set(cause.terms) & set(each["terms"]) for each in deviations)]
    return Score(report, len(deviations), missed, wrong)
