"""Elementary functions as arithmetic that a processor does on several points at once.

The C library takes one point at a time, and that would be most of a tyre's cost. These forms have no branches. They
are good to a few units in the last place (of 1, for the cosine), and pass NaN and infinity on as the library does.
Beyond a million radians an angle's own rounding sets the error.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from mpmath import mp, mpf
from numpy.lib.introspect import opt_func_info

from mfref.arrays import Magnitude
from mfref.numeric.graph import Graph, Node, Operand, Value

Rewrites = Mapping[str, Callable[[Graph, Value], Value]]

# Each constant is split in two, so that a whole multiple of the first part is exact.
_PI = (3.1415926534682512, 1.2154201013012384e-10)
_LN2 = (0.6931471803691238, 1.9082149292705877e-10)
# Below this many points, the extra calls of numpy cost more than the series save.
_SERIES_FROM = 4096


class _X(NamedTuple):
    """A node with arithmetic that goes into the graph exactly as it is written."""

    graph: Graph
    node: Node

    def then(self, operation: str, *others: _X | float) -> _X:
        operands: list[Operand] = [other.node if isinstance(other, _X) else other for other in others]
        return _X(self.graph, self.graph.node(operation, self.node, *operands))

    def __add__(self, other: _X | float) -> _X:  # type: ignore[override]
        return self.then("add", other)

    def __sub__(self, other: _X | float) -> _X:
        return self.then("subtract", other)

    def __rsub__(self, other: float) -> _X:
        return _X(self.graph, self.graph.node("subtract", other, self.node))

    def __mul__(self, other: _X | float) -> _X:  # type: ignore[override]
        return self.then("multiply", other)

    def __truediv__(self, other: _X) -> _X:
        return self.then("divide", other)

    def within(self, end: float) -> _X:
        return self.then("Min", end).then("Max", -end)

    def rounded(self) -> _X:
        return self.then("rint")


@cache
def _coefficients(name: str) -> list[float]:
    """A Chebyshev fit to what a function has beyond its leading terms, highest power first."""
    c = mp.clone()
    c.dps = 40
    quarter = (0, c.pi**2 / 4)
    remainders: dict[str, tuple[Callable[[mpf], mpf], tuple[mpf, mpf], int]] = {
        "atan": (lambda s: (c.atan(c.sqrt(s)) / c.sqrt(s) - 1) / s, (0, c.tan(c.pi / 8) ** 2), 11),
        "sin": (lambda s: (c.sinc(c.sqrt(s)) - 1) / s, quarter, 8),
        "cos": (lambda s: (c.cos(c.sqrt(s)) - 1) / s, quarter, 8),
        "exp": (lambda r: c.expm1(r) / r, (-c.ln2 / 2, c.ln2 / 2), 12),
    }
    return [float(coefficient) for coefficient in c.chebyfit(*remainders[name])]


def _remainder(name: str, x: _X) -> _X:
    highest, *others = _coefficients(name)
    total = x * highest
    for coefficient in others:
        total = (total + coefficient) * x
    return total


def _odd(name: str, x: _X) -> _X:
    return _remainder(name, x * x) * x + x


def _atan(x: _X) -> _X:
    """The point (1, x) is turned by a multiple of 45 degrees, to within 22.5 of the axis."""
    x = x.within(1e300)
    near = x.within(3.0)
    steep = (near * (math.tan(math.pi / 8) / 2)).rounded()
    sine, cosine = (near.within(1.0) * (0.5 / math.tan(math.pi / 8))).rounded(), 1.0 - steep * steep
    return _odd("atan", (x * cosine - sine) / (x * sine + cosine)) + (sine + steep) * (math.pi / 4)


def _half_turns(x: _X) -> tuple[_X, _X]:
    """What is left of the angle within 90 degrees of 0, and the sign that the half turns give its sine and cosine."""
    turns = (x * (1 / math.pi)).rounded()
    odd = (half := turns * 0.5) - half.rounded()
    return x - turns * _PI[0] - turns * _PI[1], 1.0 - odd * odd * 8.0


def _sin(x: _X) -> _X:
    rest, sign = _half_turns(x)
    return _odd("sin", rest) * sign


def _cos(x: _X) -> _X:
    rest, sign = _half_turns(x)
    return (_remainder("cos", rest * rest) + 1.0) * sign


def _tan(x: _X) -> _X:
    rest, _ = _half_turns(x)
    # Near 90 degrees the cosine must be right to its own last place, so it is the sine of what is missing.
    turns = (x * (1 / math.pi) - 0.5).rounded() + 0.5
    return _odd("sin", rest) / _odd("sin", (x - turns * _PI[0] - turns * _PI[1]).then("Abs"))


def _exp(x: _X) -> _X:
    x = x.within(750.0)  # which is 0 or infinite already
    doublings = (x * (1 / math.log(2))).rounded()
    half = (doublings * 0.5).rounded()
    rest = x - doublings * _LN2[0] - doublings * _LN2[1]
    return (_remainder("exp", rest) + 1.0) * half.then("doubled") * (doublings - half).then("doubled")


def _series(function: Callable[[_X], _X]) -> Callable[[Graph, Value], Value]:
    def rewrite(graph: Graph, x: Value) -> Value:
        node = graph.operand(x)
        assert isinstance(node, Node)
        return Value(1.0, function(_X(graph, node)).node)

    return rewrite


def _by_half_angle(*, sine: bool) -> Callable[[Graph, Value], Value]:
    def rewrite(graph: Graph, x: Value) -> Value:
        half = graph.apply("tan", Value(x.scale / 2, x.node))
        square = graph.multiply([half, half], [])
        above = Value(2.0, half.node) if sine else graph.apply("subtract", Value(1.0), square)
        return graph.multiply([above], [graph.add([Value(1.0), square])])

    return rewrite


_ANGLES = {"atan": _series(_atan), "sin": _series(_sin), "cos": _series(_cos), "tan": _series(_tan)}
REWRITES: Mapping[str, Rewrites] = {
    "none": {},
    "half angles": {"sin": _by_half_angle(sine=True), "cos": _by_half_angle(sine=False)},
    "series": _ANGLES,
    "compiled": {**_ANGLES, "exp": _series(_exp)},
}


@cache
def _numpy_vectorises_tangents() -> bool:
    """It does with AVX-512, and then still not the sine and cosine."""
    return "baseline" not in opt_func_info("^arctan$").get("arctan", {}).get("dd", {}).get("current", "baseline")


def best_for_numpy(values: Sequence[Magnitude]) -> str:
    if _numpy_vectorises_tangents():
        return "half angles"
    return "series" if any(getattr(value, "size", 1) >= _SERIES_FROM for value in values) else "none"
