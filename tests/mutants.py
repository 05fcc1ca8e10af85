"""Random single mutations of the hand-written code, and how well `check` names them.

Mutations are made in Python's syntax tree, so they owe nothing to the edits that the diagnosis tries on sympy's.
"""

import ast
import itertools
import random
from functools import cache
from types import SimpleNamespace

import handwritten
import numpy as np
from fault_gallery import MODELS, SOURCE, Fault, compiled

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


_loaded = cache(load_si)


def mutant(function, seed):
    """One coefficient, or one place in one equation, changed at random."""
    return mutants(function, [seed])


def mutants(function, seeds, *, shapes=True):
    """The faults of these seeds at once. `terms` has a set for each. `shapes` allows faults that no pen would make."""
    source, signature = MODELS[function][:2]
    terms = _loaded(source).model.symbols
    tree = ast.parse(SOURCE)
    bodies = [node.body for node in tree.body if getattr(node, "name", "") in _FUNCTIONS[function]]
    lines = [line for body in bodies for line in _until_forces(body) if getattr(line.targets[0], "id", "") in terms]
    lines = [line for line in lines if line.targets[0].id != "Kya_safe"]
    own = handwritten.BAKKER if function == "bakker" else handwritten.DENSE61
    factors, names, wanted = {}, [], []
    for seed in seeds:
        rng = random.Random(f"{function} {seed}")
        term = (line := rng.choice(lines)).targets[0].id
        used = sorted({node.attr for node in ast.walk(line) if _is_coefficient(node)})
        if used and rng.random() < 0.35:
            name = rng.choice(used)
            factors[name] = rng.choice([1.001, 1.02, 0.7, -1, 0, 10, 0.1])
            names.append(f"{name} x {factors[name]}")
            wanted.append(frozenset([name, term]))
            continue
        before = ast.unparse(line)
        while ast.unparse(line) == before:
            _mutate(line, rng, shapes and ("Fz / 8" if function == "bakker" else "Fz / 9000"))
        names.append(ast.unparse(line))
        wanted.append(frozenset([term, _INSIDE[function].get(term, term)]))
    code = compiled(ast.unparse(tree), function)

    def candidate(*inputs, k=own):
        return code(*inputs, k=SimpleNamespace(**{key: x * factors.get(key, 1) for key, x in vars(k).items()}))

    return Fault("; ".join(names), source, signature, candidate, "", wanted[0] if len(wanted) == 1 else tuple(wanted))


def several(function, count, seed, path):
    """So many faults in different terms, each of which shows, alone and among the others."""
    seeds = itertools.count(1000 * seed)
    while True:
        chosen, taken = [], set()
        while len(chosen) < count:
            one = mutants(function, [each := next(seeds)], shapes=False)
            if not one.terms & taken and changes_an_output(one, function, path):
                chosen.append(each)
                taken |= one.terms
        fault = mutants(function, chosen, shapes=False)
        values = np.loadtxt(table_of(fault, path), delimiter=",", skiprows=1)
        fewer = (mutants(function, others, shapes=False) for others in itertools.combinations(chosen, count - 1))
        if np.isfinite(values).all() and all(changes_an_output(each, function, path, fault) for each in fewer):
            return fault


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
    elif choice == 6 and parent is line and load:  # a change of shape that no single slip of the pen makes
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


def table_of(fault, path, rows=600, digits=17):
    """The candidate at scattered points, half of them in pure slip and a third without camber."""
    tyre = _loaded(fault.tyre)
    signature, span, rng = parse_signature(fault.signature, tyre), usual_spans(tyre), np.random.default_rng(1)
    inputs = [rng.uniform(*span[name], rows) / signature.si_factors[name] for name in signature.inputs]
    for slip in inputs[1:3]:
        slip *= np.where(np.arange(rows) % 5, 0.3, 1.0)
    sixth = np.arange(rows) % 6
    inputs[1] *= sixth >= 2
    inputs[2] *= sixth != 2
    inputs[3] *= np.arange(rows) // 6 % 3 > 0
    with np.errstate(all="ignore"):
        columns = np.broadcast_arrays(*inputs, *fault.function(*inputs))
    header = ",".join(f"{name} [{unit}]" for name, unit in (signature.inputs | signature.outputs).items())
    np.savetxt(path, np.transpose(columns), fmt=f"%.{digits}g", delimiter=",", header=header, comments="")
    return path


def changes_an_output(fault, function, path, correct=None):
    """Whether the mutant differs from the correct code by more than rounding, judged without mfref's check."""
    correct = correct or fault._replace(function=getattr(handwritten, function))
    try:
        wrong, right = (np.loadtxt(table_of(each, path), delimiter=",", skiprows=1) for each in (fault, correct))
    except ZeroDivisionError:  # of two constants: it does not run at all
        return False
    return not np.all(abs(wrong - right) <= 2e-5 * abs(right).max(axis=0))


def causes(report):
    return [finding for finding in report.findings if finding.kind not in ("unexplained", "law", "not-finite")]


def is_named(fault, report):
    """Whether the first finding, or one that is given as its equivalent, has the right cause or term."""
    first = [*report.findings[:1], *itertools.takewhile(lambda each: each.alternative, report.findings[1:])]
    return any(each.kind == fault.kind or (each in causes(report) and fault.terms & set(each.terms)) for each in first)


def count_named(fault, report):
    """Of several faults: how many are named, and how many causes are stated that name none."""
    named = sum(any(terms & set(each.terms) for each in causes(report)) for terms in fault.terms)
    every = frozenset().union(*fault.terms)
    groups = itertools.accumulate(not each.alternative for each in causes(report))
    right = {}
    for group, finding in zip(groups, causes(report), strict=True):
        right[group] = right.get(group, False) or bool(every & set(finding.terms))
    return named, list(right.values()).count(False)
