"""The generated parts of specs/ are those that today's models give."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from specs.generate import LAWS, PAGES, VECTORS
from specs.law_page import law_page
from specs.pages import page
from specs.published import FILES, columns
from specs.suites import passing

from specs.vectors import documents

STALE = "is stale. In tests/, run: python -m specs.generate"
SIDES = ("inputs", "outputs")


@pytest.mark.parametrize("name", PAGES)
def test_a_model_page_is_fresh(name):
    old = PAGES[name].read_text("utf-8")
    assert "erified" in old.partition("<!--")[0]
    assert old == page(name, old), f"{PAGES[name]} {STALE}"


@pytest.mark.parametrize("name", PAGES)
def test_the_mathematics_has_no_guard_and_no_idle_line(name):
    mathematics = PAGES[name].read_text("utf-8").partition("## The model")[2].partition("With **")[0]
    mathematics = mathematics.partition("## Equations for programs")[0]
    assert r"F_{x0} &= D_{x} \sin(C_{x} \arctan" in mathematics
    assert not re.search(r"zeta|varepsilon|nonzero|raw|used|\\delta", mathematics)


def without_numbers(document):
    vectors = [vector | {side: list(vector[side]) for side in SIDES} for vector in document.get("vectors", ())]
    return document | {"vectors": vectors, "coefficients": None}


def test_the_vectors_are_fresh():
    fresh = documents()
    assert fresh.keys() == FILES.keys(), f"The list of files {STALE}"
    for name, document in fresh.items():
        kept, stale = FILES[name], f"{name} {STALE}"
        assert without_numbers(kept) == without_numbers(document), stale
        if "coefficients" in document:
            assert kept["coefficients"] == pytest.approx(document["coefficients"], rel=1e-14, abs=0), stale
        else:
            assert all(passing(columns(kept, side), columns(document, side), 1e-12).all() for side in SIDES), stale


def test_the_files_follow_the_schema():
    validator = Draft202012Validator(json.loads((VECTORS / "schema.json").read_text()))
    validator.check_schema(validator.schema)
    for document in FILES.values():
        validator.validate(document)
    assert not validator.is_valid({**FILES["reference/basic.json"], "vectors": [{"id": 1}]})


def test_each_mistake_that_was_run_is_described_and_caught():
    described = re.findall(r"^\| `(.+?)`", (VECTORS / "mistakes.md").read_text("utf-8"), re.MULTILINE)
    files = [document for document in FILES.values() if "vectors" in document]
    run = {name for document in files for name in document["mistakes"]}
    assert set(described) == run == {name for file in files for row in file["vectors"] for name in row["catches"]}


def test_the_law_page_is_fresh():
    assert LAWS.read_text("utf-8") == law_page()
