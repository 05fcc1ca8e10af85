"""The 1987 Magic Formula as an engineer would type it, in ISO axes."""

import numpy as np


def magic(C, D, E, K, x):
    B = K / (C * np.where(D == 0, 1.0, D))
    return D * np.sin(C * np.arctan(B * x - E * (B * x - np.arctan(B * x))))


def lateral(Fz, alpha):
    """mfref signature: Fz [kN], alpha [deg] -> Fy [N]"""
    D = -22.1 * Fz**2 + 1011 * Fz
    K = 1078 * np.sin(1.82 * np.arctan(0.208 * Fz))
    return -magic(1.30, D, -0.354 * Fz + 0.707, K, alpha)


def lateral_in_radians(Fz, alpha):
    """A common mistake: the coefficients are per degree, so alpha must not be converted.

    mfref signature: Fz [kN], alpha [deg] -> Fy [N]
    """
    return lateral(Fz, np.radians(alpha))
