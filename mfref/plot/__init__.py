"""Pictures of tyres and tables, as matplotlib figures. Nothing here needs a display or touches pyplot.

A `scene` holds what was given, and `kinds` lays out the `charts` to make of it. `measured` and `modelled` turn a chart
into a panel of numbers. `sheet` arranges the panels, which `drawing` puts on axes. `history` stands apart:
it draws a table or a simulation against time.
"""

from mfref.plot.figures import combined, curves, ellipse, overview, residuals, run, save, stiffness, surface
from mfref.plot.history import simulation

__all__ = [
    "combined",
    "curves",
    "ellipse",
    "overview",
    "residuals",
    "run",
    "save",
    "simulation",
    "stiffness",
    "surface",
]
