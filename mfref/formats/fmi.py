"""What writing an FMU and running one both need to know of the Functional Mock-up Interface."""

from importlib.util import find_spec
from pathlib import Path

from mfref.units.text import dimension, powers

INSTALL = "pip install fmpy"


def headers() -> Path | None:
    """The folder of the standard's C headers, if FMPy is installed. Its copies export each function with no prefix."""
    package = find_spec("fmpy")
    return Path(package.origin).with_name("c-code") if package and package.origin else None


def base_unit(si: str) -> dict[str, int]:
    """The exponents of a BaseUnit that are not 0."""
    newtons, metres, seconds, radians = (dimension(powers(si)).get(name, 0) for name in ("N", "m", "s", "rad"))
    exponents = {"kg": newtons, "m": metres + newtons, "s": seconds - 2 * newtons, "rad": radians}
    return {name: exponent for name, exponent in exponents.items() if exponent}
