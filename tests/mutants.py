"""Random single mutations of the hand-written code, and how well `check` names them.

Mutations are made in Python's syntax tree, so they owe nothing to the edits that the diagnosis tries on sympy's.
"""

import ast
import copy
import random

import handwritten
import numpy as np
from fault_gallery import MODELS, SOURCE, Fault, compiled

import mfref
from mfref.checking.domain import usual_spans
from mfref.checking.signature import parse_signature
from mfref.tyre import load_si

_FUNCTIONS = {"bakker": ("bakker",), "mf61": ("mf61", "lateral")}
_OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
_CALLS = {
    "sin": "cos",
    "cos": "sin",
    "arctan": "np.tanh",
    "tan": "sin",
    "abs": "",
    "sign": "abs",
    "exp": "np.exp2",
    "sqrt": "",
}
# The hand-written code has no variable for these terms, so their equations lie inside another's.
_INSIDE = {"bakker": {"Dx": "mux", "Dy": "muy", "Fx0": "kappa_x"}, "mf61": {"Mz": "Fy_trail", "lock": "rolling"}}


def mutant(function, seed):
    """One coefficient, or one place in one equation, changed at random."""
    rng = random.Random(f"{function} {seed}")
    source, signature = MODELS[function][:2]
    terms = load_si(mfref.load(source)).model.symbols
    tree = ast.parse(SOURCE)
    bodies = [node.body for node in tree.body if getattr(node, "name", "") in _FUNCTIONS[function]]
    lines = [line for body in bodies for line in _until_forces(body) if getattr(line.targets[0], "id", "") in terms]
    line = rng.choice([line for line in lines if line.targets[0].id != "Kya_safe"])
    term = line.targets[0].id
    used = sorted({node.attr for node in ast.walk(line) if _is_coefficient(node)})
    if used and rng.random() < 0.35:
        name = rng.choice(used)
        factor = rng.choice([1.001, 1.02, 0.7, -1, 0, 10, 0.1])
        values = copy.copy(handwritten.BAKKER if function == "bakker" else handwritten.DENSE61)
        setattr(values, name, getattr(values, name) * factor or (0.0 if getattr(values, name) else 0.01))
        correct = getattr(handwritten, function)
        return Fault(f"{name} x {factor}", source, signature, lambda *x: correct(*x, k=values), "", frozenset([name]))
    before = ast.unparse(line)
    while ast.unparse(line) == before:
        _mutate(line, rng, "Fz / 8" if function == "bakker" else "Fz / 9000")
    names = frozenset([term, _INSIDE[function].get(term, term)])
    return Fault(ast.unparse(line), source, signature, compiled(ast.unparse(tree), function), "", names)


def _until_forces(body):
    for line in body:
        if isinstance(line, ast.If):
            return
        if isinstance(line, ast.Assign):
            yield line


def _is_coefficient(node):
    return isinstance(node, ast.Attribute) and node.value.id == "k"


def _mutate(line, rng, load):
    places = [(parent, field, child) for parent in ast.walk(line) for field, child in _operands(parent)]
    parent, field, node = rng.choice(places)
    text, choice = f"({ast.unparse(node)})", rng.randrange(7)
    if choice == 0 and type(getattr(node, "op", None)) in _OPERATORS:
        node.op = _OPERATORS[type(node.op)]()
        return
    if choice == 1 and isinstance(node, ast.BinOp):
        new = ast.unparse(rng.choice([node.left, node.right]))
    elif choice == 2 and isinstance(node, ast.Call) and getattr(node.func, "id", "") in _CALLS:
        new = f"{_CALLS[node.func.id]}({ast.unparse(node.args[0])})"
    elif choice == 3 and isinstance(node, ast.Name | ast.Attribute):
        new = ast.unparse(rng.choice([child for *_, child in places if type(child) is type(node)]))
    elif choice == 4 and isinstance(node, ast.Constant) and node.value >= 1:
        new = str(node.value + rng.choice([-1, 1]))
    elif choice == 5 and rng.random() < 0.3:
        new = f"{text} * {rng.choice([2, 0.5, -1, 1.05])}"
    elif choice == 6 and parent is line:  # a change of shape that no single slip of the pen makes
        new = f"{text} * (1 + {rng.choice([0.03, 0.2, -0.1])} * sin({rng.choice([1, 2, 3])} * {load}))"
    else:
        return
    replacement = ast.parse(new, mode="eval").body
    if isinstance(field, int):
        parent.args[field] = replacement
    else:
        setattr(parent, field, replacement)


def _operands(node):
    if isinstance(node, ast.Call):
        return list(enumerate(node.args))
    fields = {ast.Assign: ["value"], ast.BinOp: ["left", "right"], ast.UnaryOp: ["operand"]}.get(type(node), [])
    return [(field, getattr(node, field)) for field in fields]


def table_of(fault, path, rows=300, digits=17):
    """The candidate at scattered points, as a user's own table would be."""
    tyre = mfref.load(fault.tyre)
    signature, span, rng = parse_signature(fault.signature, tyre), usual_spans(tyre), np.random.default_rng(1)
    inputs = [rng.uniform(*span[name], rows) / signature.si_factors[name] for name in signature.inputs]
    for slip in inputs[1:3]:
        slip *= np.where(np.arange(rows) % 5, 0.3, 1.0)
    with np.errstate(all="ignore"):
        columns = np.broadcast_arrays(*inputs, *fault.function(*inputs))
    header = ",".join(f"{name} [{unit}]" for name, unit in (signature.inputs | signature.outputs).items())
    np.savetxt(path, np.transpose(columns), fmt=f"%.{digits}g", delimiter=",", header=header, comments="")
    return path


def changes_an_output(fault, function, path):
    """Whether the mutant differs from the correct code by more than rounding, judged without mfref's check."""
    correct = fault._replace(function=getattr(handwritten, function))
    try:
        wrong, right = (np.loadtxt(table_of(each, path), delimiter=",", skiprows=1) for each in (fault, correct))
    except ZeroDivisionError:  # of two constants: it does not run at all
        return False
    return not np.all(abs(wrong - right) <= 2e-5 * abs(right).max(axis=0))


def is_named(fault, report):
    """Whether the right cause or term is in the first three findings."""
    named = [finding for finding in report.findings[:3] if finding.kind not in ("unexplained", "law", "not-finite")]
    kinds = [finding.kind for finding in report.findings[:3]]
    return fault.kind in kinds or any(fault.terms & set(finding.terms) for finding in named)
