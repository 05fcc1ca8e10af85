"""The closed table of units that text may use.

Pint's parser reads '4kn' as knots and '4,5 kN' as 45 kN, and hangs on '9**9**9 N', so it never sees users' text.
The factors stand here so that a command need not wait for pint's registry; a test holds each to pint's own.
"""

from math import pi
from typing import NamedTuple


class Entry(NamedTuple):
    pint: str
    si_factor: float
    si: str
    spellings: str = ""


_POUND_FORCE = 4.4482216152605

UNITS = {
    "N": Entry("newton", 1, "N", "newtons 牛 牛顿"),
    "daN": Entry("decanewton", 10, "N", "dekanewton"),
    "kN": Entry("kilonewton", 1e3, "N", "kilonewtons knewton 千牛"),
    "lbf": Entry("force_pound", _POUND_FORCE, "N", "pound_force poundforce"),
    "kip": Entry("kip", 1e3 * _POUND_FORCE, "N", "kips kpound_force"),
    "kgf": Entry("force_kilogram", 9.80665, "N", "kg_force kilogram_force"),
    "ozf": Entry("force_ounce", _POUND_FORCE / 16, "N", "ounce_force"),
    "dyn": Entry("dyne", 1e-5, "N"),
    "m": Entry("meter", 1, "m", "meters metre metres"),
    "cm": Entry("centimeter", 1e-2, "m", "centimeters centimetre centimetres"),
    "mm": Entry("millimeter", 1e-3, "m", "millimeters millimetre millimetres"),
    "km": Entry("kilometer", 1e3, "m", "kilometers kilometre kilometres"),
    "in": Entry("inch", 0.0254, "m", "inches"),
    "ft": Entry("foot", 0.3048, "m", "feet"),
    "mi": Entry("mile", 1609.344, "m", "miles"),
    "s": Entry("second", 1, "s", "sec seconds"),
    "ms": Entry("millisecond", 1e-3, "s", "milliseconds milli"),
    "min": Entry("minute", 60, "s", "minutes"),
    "h": Entry("hour", 3600, "s", "hr hours"),
    "rad": Entry("radian", 1, "rad", "radians rads 弧度"),
    "mrad": Entry("milliradian", 1e-3, "rad"),
    "deg": Entry("degree", pi / 180, "rad", "degrees degs ° º ˚ 度"),
    "rev": Entry("turn", 2 * pi, "rad", "revolution"),
    "%": Entry("percent", 1e-2, "1", "pct"),
    "Pa": Entry("pascal", 1, "Pa", "pascals"),
    "kPa": Entry("kilopascal", 1e3, "Pa", "kpascal"),
    "MPa": Entry("megapascal", 1e6, "Pa"),
    "bar": Entry("bar", 1e5, "Pa"),
    "psi": Entry("pound_force_per_square_inch", _POUND_FORCE / 0.0254**2, "Pa"),
    "ksi": Entry("kip_per_square_inch", 1e3 * _POUND_FORCE / 0.0254**2, "Pa"),
    # Masses are here only so that they can be refused by name.
    "kg": Entry("kilogram", 1, "kg", "kgs kilograms"),
    "lb": Entry("pound", 0.45359237, "kg", "lbs lbm pounds pound_mass"),
}

# Whole spellings that the grammar of products and quotients would refuse or misread, in lower case.
PHRASES = {
    **dict.fromkeys(("1", "-", "--", "ratio", "none", "dimensionless", "unitless"), "1"),
    **dict.fromkeys(("ft-lb", "lb-ft", "ft-lbs", "ft*lb", "lb*ft", "ftlb", "lbft"), "lbf*ft"),
    **dict.fromkeys(("in-lb", "lb-in", "in*lb", "lb*in"), "lbf*in"),
    **dict.fromkeys(("kph", "kmh", "kmph"), "km/h"),
    "per cent": "%",
    "mph": "mi/h",
    "rpm": "rev/min",
}

# Products that people write as one word.
WORDS = {"nm": ("N", "m"), "knm": ("kN", "m"), "nmm": ("N", "mm")}

KINDS = {
    "1": ("a ratio", "%"),
    "N": ("a force", "kN"),
    "N*m": ("a moment", "N*m"),
    "m": ("a length", "m"),
    "1/m": ("a curvature", "1/m"),
    "m/s": ("a speed", "m/s"),
    "rad": ("an angle", "deg"),
    "rad/s": ("an angular speed", "rad/s"),
    "Pa": ("a pressure", "kPa"),
    "kg": ("a mass", "kg"),
}
"""For an SI unit: its kind in words, and the unit that examples use."""
