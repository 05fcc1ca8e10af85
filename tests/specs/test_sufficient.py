"""An implementation that reads only specs/ reproduces every vector. It uses nothing of mfref's evaluation."""

import ast
import re
from functools import cache

import numpy as np
import pytest
from specs.generate import PAGES
from specs.published import FILES, columns
from specs.suites import passing

NOTATION = {
    **{
        name: getattr(np, name)
        for name in ("sin", "cos", "tan", "atan", "atan2", "acos", "tanh", "exp", "log", "sqrt", "pi")
    },
    "oo": np.inf,
    "Abs": np.abs,
    "Min": np.minimum,
    "Max": np.maximum,
    "sgn": np.sign,
    "nonzero": lambda x: np.where(x == 0, 1, x),
    "if_zero": lambda x, a, b: np.where(x == 0, a, b),
    "if_negative": lambda x, a, b: np.where(x < 0, a, b),
}
NEGATED = {"iso": set(), "adapted-sae": {"Fy", "My", "Mz", "phit"}, "sae": {"Fy", "My", "Mz", "phit", "alpha"}}
FOLLOWS = {"Fy0": {"Fy"}, "Mz0": {"Mz"}, "Kya": {"Fy", "alpha"}, "Kyg0": {"Fy"}}
DEFAULTS = {"kappa": 0.0, "alpha": 0.0, "gamma": 0.0, "mu": 1.0, "phit": 0.0}


@cache
def read(model, variants):
    """The equations in force, and the values of absent and of ignored coefficients."""
    text, equations, absent, ignored = PAGES[model].read_text("utf-8"), {}, {}, {}
    for section in re.split(r"^#+ ", text, flags=re.MULTILINE):
        if set(re.findall(r"`(.+?)`", section.partition("\n")[0])) <= set(variants):
            equations |= re.findall(r"^\| `(\w+) = (.*?)` \|", section, re.MULTILINE)
            ignored |= dict.fromkeys(re.findall(r"`(\w+)`", "".join(re.findall(r"these are neutral:.*", section))))
    for row in text.partition("## Coefficients")[2].splitlines():
        if row.startswith("| `"):
            cells = [cell.strip("` ") for cell in row.split(" |")]
            # An essential coefficient that is absent must not matter, so any odd value will do.
            absent[cells[0].strip("|` ")] = float(cells[5 if "mfeval" in variants else 4] or 12345.6)
            if (name := cells[0].strip("|` ")) in ignored:
                ignored[name] = float(cells[4])
    return {name: ast.parse(formula, mode="eval").body for name, formula in equations.items()}, absent, ignored


class Terms(dict):
    """Evaluates a term when it is first asked for."""

    def __init__(self, equations, given):
        super().__init__(given)
        self.equations, self.given = equations, given

    def value(self, node, **held):
        terms = Terms(self.equations, self.given | held) if held else self
        return eval(compile(ast.Expression(node), "specs", "eval"), dict(NOTATION), terms)

    def __missing__(self, name):
        node = self.equations[name]
        special = getattr(getattr(node, "func", None), "id", None)
        if special == "again":
            self[name] = self.value(node.args[0], **{held.arg: self.value(held.value) for held in node.keywords})
        elif special == "root":
            x = self.value(node.args[1])
            for _ in range(12):
                low, here, high = (self.value(node.args[0], **{name: x + step}) for step in (-1e-7, 0, 1e-7))
                x = x - here * 2e-7 / (high - low)
            self[name] = x
        else:
            self[name] = self.value(node)
        return self[name]


@pytest.mark.parametrize("file", [name for name in FILES if not name.startswith("sets/")])
def test_the_pages_reproduce_the_vectors(file):
    document = FILES[file]
    tyre = FILES[f"sets/{document['set']}.json"]
    equations, absent, ignored = read(document["model"], tuple(document["variants"]))
    turned = NEGATED[document["axes"]] ^ NEGATED[tyre["axes"]]

    def signed(values):
        return {name: value * (-1) ** len(FOLLOWS.get(name, {name}) & turned) for name, value in values.items()}

    given = DEFAULTS | absent | tyre["coefficients"] | ignored | signed(columns(document, "inputs"))
    if "NOMPRES" not in tyre["coefficients"]:
        given["dpi"] = 0.0
    terms, expected = (
        Terms(equations, {name: np.float64(value) for name, value in given.items()}),
        columns(document, "outputs"),
    )
    with np.errstate(all="ignore"):
        found = signed({name: terms[name] for name in expected})
    assert passing(found, expected, document["tolerance"]).all()
