"""Tyre property files (.tir). docs/parameter-files.md says what is read and how."""

from mfref.formats.tir.reading import parse
from mfref.formats.tir.writing import render

__all__ = ["parse", "render"]
