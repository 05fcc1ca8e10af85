"""Symbols, equations, models and derivatives. Nothing here knows of tyres."""

from mfref.symbolic.equations import Again, Edit, Equation, Implicit, as_written
from mfref.symbolic.functions import cap, floor, if_negative, if_zero, nonzero, sgn, sgn_plus
from mfref.symbolic.model import Model
from mfref.symbolic.symbols import Coefficient, Guard, Hook, Input, Named, Term

__all__ = [
    "Again",
    "Coefficient",
    "Edit",
    "Equation",
    "Guard",
    "Hook",
    "Implicit",
    "Input",
    "Model",
    "Named",
    "Term",
    "as_written",
    "cap",
    "floor",
    "if_negative",
    "if_zero",
    "nonzero",
    "sgn",
    "sgn_plus",
]
