"""Making inputs: from numbers, masses and speeds."""

import numpy as np
import pint

from mfref.arrays import Array
from mfref.errors import RangeError, UnitError
from mfref.units.gate import Quantity, Registry, admit, quantity, require_aligned
from mfref.units.table import UNITS

Q: type[Quantity] = pint.get_application_registry().Quantity  # type: ignore[no-untyped-call]
"""Makes quantities in pint's application registry."""


def weight(mass: Quantity) -> Quantity:
    """The load that a mass puts on a tyre under standard gravity."""
    (kilograms,), kind = _admitted("weight", mass=(mass, "kg"))
    return quantity(kilograms * UNITS["kgf"].si_factor, "N", kind)


def slip_ratio(*, omega: Quantity, Re: Quantity, Vx: Quantity) -> Quantity:
    """kappa = (omega Re - Vx) / Vx, from wheel speed, effective rolling radius and a forward speed above 0."""
    (spin, radius, forward), kind = _admitted("slip_ratio", omega=(omega, "rad/s"), Re=(Re, "m"), Vx=(Vx, "m/s"))
    if np.any(forward == 0):
        raise RangeError(
            "slip_ratio: Vx is 0, and a wheel at a standstill has no slip ratio. A tyre that stops takes speeds: "
            'use tyre.simulate, or load it with variant="transient".'
        )
    if np.any(forward < 0):
        raise RangeError(
            "slip_ratio: Vx is negative, and models differ there. MF 5.2 and later take (omega Re - Vx) / Vx together "
            "with that Vx. The older forms have no Vx, and take (omega Re - Vx) / |Vx|."
        )
    return quantity((spin * radius - forward) / forward, "1", kind)


def slip_angle(*, Vx: Quantity, Vy: Quantity) -> Quantity:
    """alpha = atan(Vy / |Vx|), from the contact centre's speeds in ISO wheel axes: x forward, y left."""
    (forward, left), kind = _admitted("slip_angle", Vx=(Vx, "m/s"), Vy=(Vy, "m/s"))
    return quantity(np.arctan2(left, abs(forward)), "rad", kind)


def _admitted(function: str, **arguments: tuple[Quantity, str]) -> tuple[list[Array], Registry]:
    values, faults = [], []
    for name, (value, si) in arguments.items():
        try:
            magnitude, factor, kind = admit(value, si)
            values.append(np.multiply(magnitude, factor, dtype=float))
        except UnitError as error:
            faults.append(f"\n  {name}: {error}")
    if faults:
        raise UnitError(f"{function} cannot use {len(faults)} of its inputs.{''.join(faults)}")
    require_aligned({name: value for name, (value, _) in arguments.items()})
    return values, kind
