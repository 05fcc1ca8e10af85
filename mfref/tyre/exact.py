"""Quantities and coefficients as exact numbers, for evaluation at any precision."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import cast

from mpmath import mpf
from sympy import Expr, Rational, pi

from mfref.errors import UsageError
from mfref.models.common import CONDITIONS
from mfref.numeric.precise import evaluate_precisely
from mfref.symbolic import Named
from mfref.tyre.setup import Setup
from mfref.units.gate import Quantity, in_si, unit_text
from mfref.units.table import UNITS
from mfref.units.text import powers

_MOST_DIGITS = 10_000
_NOT_DECIMAL = {"deg": pi / 180, "rev": 2 * pi, "psi": Rational(repr(UNITS["lbf"].si_factor)) / Rational("0.0254") ** 2}


def precisely(setup: Setup, outputs: Sequence[Named], inputs: Mapping[str, object], digits: int) -> list[mpf]:
    """A float counts as the decimal that it prints as, so 0.1 is one tenth and 5 deg is exactly pi/36."""
    if not isinstance(digits, int) or not 1 <= digits <= _MOST_DIGITS:
        raise UsageError(f"digits is {digits!r}; it needs a whole number from 1 to {_MOST_DIGITS}.")
    symbols = [CONDITIONS[name] for name in inputs]
    values = {symbol: _exact(value) for symbol, value in setup.constants(symbols).items()}
    for key, (magnitude, unit, _) in setup.parameters.values.items():
        if (coefficient := setup.parameters.coefficient(key)).name not in setup.binding.filled:
            values[coefficient] = _exact(magnitude, unit)
    for symbol, value in zip(symbols, inputs.values(), strict=True):
        if not isinstance(number := in_si(value, symbol.si), float):
            raise UsageError(f"Evaluation at {digits} digits takes one point at a time, and {symbol} is an array.")
        spelled = unit_text(given := cast(Quantity, value))
        values[symbol] = _exact(given.magnitude, spelled) if spelled else _exact(number)
    numbers = {
        symbol: value.evalf(digits + 15) if value.is_finite else float(value) for symbol, value in values.items()
    }
    return evaluate_precisely(setup.model, outputs, numbers, digits)


def _exact(magnitude: float, unit: str = "1") -> Expr:
    if math.isinf(magnitude):
        return magnitude * pi
    factors = (
        _NOT_DECIMAL.get(name, Rational(repr(UNITS[name].si_factor))) ** power for name, power in powers(unit).items()
    )
    return Rational(Fraction(str(magnitude))) * math.prod(factors)
