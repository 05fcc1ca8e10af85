"""Parameter sets, their provenance, and the sets that come with mfref."""

from mfref.parameters.sets import Comment, ParameterSet, Range, Section, Value

__all__ = ["Comment", "ParameterSet", "Range", "Section", "Value"]
