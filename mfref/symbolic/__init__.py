"""Symbols, equations, models and derivatives. Nothing here knows of tyres."""

from mfref.symbolic.equations import Again, Equation, Implicit
from mfref.symbolic.functions import cap, floor, if_negative, if_zero, nonzero, sgn, sgn_plus
from mfref.symbolic.model import Model
from mfref.symbolic.symbols import Coefficient, Hook, Input, Named, Term

__all__ = [
    "Again",
    "Coefficient",
    "Equation",
    "Hook",
    "Implicit",
    "Input",
    "Model",
    "Named",
    "Term",
    "cap",
    "floor",
    "if_negative",
    "if_zero",
    "nonzero",
    "sgn",
    "sgn_plus",
]
