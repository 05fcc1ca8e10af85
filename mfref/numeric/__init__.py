"""Numpy functions generated from a model. Everything here is in SI numbers, without units or range checks."""

from mfref.numeric.function import Function

__all__ = ["Function"]
