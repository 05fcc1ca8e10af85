"""Parameter sets, their provenance, and the sets that come with mfref."""

from mfref.parameters.sets import ParameterSet, Range, Section, Value

__all__ = ["ParameterSet", "Range", "Section", "Value"]
