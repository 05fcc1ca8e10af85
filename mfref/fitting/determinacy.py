"""Which coefficients the data determines, and how well."""

import numpy as np

from mfref.fitting.levels import Array, as_planned, at_rest
from mfref.fitting.objective import Objective
from mfref.fitting.samples import OWN_SLIP
from mfref.fitting.solver import Mask, products

# Below this share, what a coefficient adds to the others is rounding.
_LEAST_NOVELTY = 1e-6
# With fewer rows a fit follows the noise, and looks the more certain for it. B, C, D and E are always tried.
_ROWS_PER_COEFFICIENT = 3
_FACTORS = 4


def determined(objective: Objective, x: Array, candidates: Mask, bounds: Array) -> Mask:
    """In order of priority, each candidate that does something measurable which those before it cannot do.

    It fails if its standard error alone would move the curve by the curve's own size, or would span its bounds.
    """
    slopes = np.nan_to_num(objective.slopes_at(x, [as_planned(rows.inputs) for rows in objective.parts]))
    least = max(1 / objective.signal, _LEAST_NOVELTY)
    most = max(_FACTORS, objective.rows // _ROWS_PER_COEFFICIENT)
    found, basis = np.zeros(len(x), bool), np.zeros((0, slopes.shape[1]))
    for index in np.flatnonzero(candidates):
        if found.sum() >= most:
            break
        novel = slopes[index]
        for _ in range(2):  # once is not enough where rows are nearly parallel
            novel = novel - (basis @ novel) @ basis
        length = np.linalg.norm(novel)
        is_needed = not found.any() and length > 0
        if is_needed or length > max(least * np.linalg.norm(slopes[index]), 1 / np.ptp(bounds[:, index])):
            found[index] = True
            basis = np.vstack([basis, novel / length])
    return found


def lopsided(objective: Objective, x: Array) -> Mask:
    """If slip was measured in one direction only, the coefficients that make the other direction differ."""
    slip = OWN_SLIP[objective.parts[0].force]
    slips = np.concatenate([rows.slip[~at_rest(slip, rows.slip)] for rows in objective.parts])
    if slips.min() < 0 < slips.max():
        return np.zeros(len(x), bool)
    upright = [{**rows.inputs, "gamma": np.zeros(len(rows))} for rows in objective.parts]
    there, back = (objective.slopes_at(x, [{**at, slip: way * at[slip]} for at in upright]) for way in (1, -1))
    return np.linalg.norm(there + back, axis=1) > np.linalg.norm(there - back, axis=1)


def standard_errors(objective: Objective, x: Array, free: Mask) -> Array:
    """For the free coefficients, if the residuals are independent and the model is linear near the fit."""
    gram = products(objective.blocks(x))
    spare = objective.rows - free.sum()
    inner = gram[1:, 1:][np.ix_(free, free)]
    lengths = np.sqrt(np.diag(inner)) + 1e-150
    squares, directions = np.linalg.eigh(inner / lengths / lengths[:, None])
    variances = directions**2 @ (1 / np.maximum(squares, 1e-15))
    return np.sqrt(variances * (gram[0, 0] / spare if spare > 0 else np.inf)) / lengths
