"""Reports and fits in a notebook."""

from html import escape

import numpy as np

import mfref
from mfref import Q


def test_a_report_and_a_fit_show_all_that_they_print_and_it_stays_text():
    road = mfref.load("road-dry")
    points = {"Fz": Q(np.full(41, 4.0), "kN"), "kappa": Q(np.linspace(-0.5, 0.5, 41), "")}
    table = points | {"Fx": road.evaluate(**points).Fx}
    for shown in (mfref.check(table, road), mfref.fit(table, "road")):
        assert f">{escape(str(shown))}</pre>" in shown._repr_html_()
