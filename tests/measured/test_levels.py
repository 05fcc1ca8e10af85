import numpy as np
import pytest
from numpy.testing import assert_allclose

import mfref
from mfref import Q
from mfref.measured.levels import NO_LEVEL, find_levels


def test_noisy_levels_are_found_although_their_tails_touch():
    random, held = np.random.default_rng(0), np.repeat([500.0, 1600, 2200, 2800], 5000)
    ramp = np.linspace(500, 2800, 500)
    levels = find_levels("Fz", np.concatenate([held + random.normal(0, 100, held.size), ramp]))
    assert_allclose(levels.values, np.unique(held), atol=10)
    assert np.mean(levels.of_row[: held.size] == np.repeat(range(4), 5000)) > 0.99
    assert levels.of_row[held.size + 120] == NO_LEVEL
    assert not levels.swept


@pytest.mark.parametrize("held", [(2, 4, 6), (3.0, 3.5, 4.0, 4.5, 5.0, 8.0)])
def test_fit_and_plot_find_the_same_loads(held):
    Fz = Q(np.repeat(held, 200) + np.random.default_rng(0).normal(0, 0.04, 200 * len(held)), "kN")
    data = {"Fz": Fz, "alpha": Q(np.tile(np.linspace(-10, 10, 200), len(held)), "deg")}
    data["Fy"] = mfref.load("mf61-example").evaluate(**data).Fy
    fitted = [score.load / 1000 for score in mfref.fit(data, "pac89").scores if score.load]
    drawn = [float(text.get_text().split()[0]) for text in mfref.plot.curves(data).legends[0].get_texts()]
    assert_allclose(fitted, held, atol=0.02)
    assert_allclose(drawn, fitted, atol=0.005)
