"""What mfref is timed against: careful numpy with no units, in SI, with each shared product worked out once."""

import numpy as np
import pint
from handwritten import DENSE61, mf61

__all__ = ["bakker_forces", "bakker_forces_with_units", "mf61_everything"]


def _magic(C, D, K, E, x):
    Bx = K / (C * D) * x
    return D * np.sin(C * np.arctan(Bx - E * (Bx - np.arctan(Bx))))


def bakker_forces(Fz, kappa, alpha):
    """Fx and Fy of the 1987 set without camber, with slip-weighted combined slip. It has no guards for zeros."""
    z = Fz * 1e-3
    Fx0 = _magic(
        1.65,
        (-21.3 * z + 1144) * z,
        (49.6 * z + 226) * z * np.exp(-0.069 * z),
        (-0.006 * z + 0.056) * z + 0.486,
        100 * kappa,
    )
    Fy0 = _magic(
        1.30,
        (-22.1 * z + 1011) * z,
        1078 * np.sin(1.82 * np.arctan(0.208 * z)),
        0.707 - 0.354 * z,
        alpha * (180 / np.pi),
    )
    lateral = np.tan(alpha)
    share = 1 / np.sqrt(kappa * kappa + lateral * lateral)
    return abs(kappa) * share * Fx0, -abs(lateral) * share * Fy0


bakker_forces_with_units = pint.get_application_registry().wraps(("N", "N"), ("N", "", "rad"))(bakker_forces)


def mf61_everything(Fz, kappa, alpha, gamma, Vx, p):
    return mf61(Fz, kappa, alpha, gamma, Vx, p, DENSE61, everything=True)
