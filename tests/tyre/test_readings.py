"""What is read or given once does not change, or get paired with, anything else."""

import numpy as np
import pandas as pd
import pint
import pytest

import mfref
from mfref import Q

TYRE = mfref.load("bakker1987")


@pytest.mark.parametrize("size", [2, 300_000])
def test_no_reading_changes_another(size):
    out = TYRE.evaluate(Fz=Q(np.full(size, 4.0), "kN"), alpha=Q(5, "deg"))
    first, second = out.Fy, out.Fy
    first.ito("kN")
    second *= 2
    assert (first.m[0], second.m[0], out.Fy.m[0]) == pytest.approx((-3.3896, -6779.2, -3389.6), rel=1e-6)


def test_converting_an_entry_leaves_the_matrix_in_si():
    J = TYRE.jacobian(["Fy"], ["alpha"])(Fz=Q([4.0, 4.0], "kN"))
    J["Fy", "alpha"].ito("N/deg")
    assert J.matrix()[0, 0, 0] == pytest.approx(-1027.33 * 180 / np.pi, rel=1e-5)


def test_the_jacobian_at_no_points_is_an_empty_matrix():
    assert TYRE.jacobian(["Fx", "Fy"], ["Fz", "kappa", "alpha"])(Fz=Q([], "kN")).matrix().shape == (0, 2, 3)


def test_a_unit_has_the_size_that_it_has_now():
    registry, context = pint.UnitRegistry(), pint.Context("heavy")
    context.redefine("kip = 2000 N")
    registry.add_context(context)
    tyre = mfref.load("bakker1987")

    def load_seen():
        stiff = tyre.changed(a3=registry.Quantity(1, "kip/deg")).parameters.in_si("a3") * np.pi / 180
        return tyre.evaluate("Fz", Fz=registry.Quantity(1, "kip")).Fz.m, stiff

    assert load_seen() == pytest.approx([4448.2216] * 2)
    with registry.context("heavy"):
        assert load_seen() == pytest.approx([2000] * 2)
    assert load_seen() == pytest.approx([4448.2216] * 2)


def test_series_are_paired_by_their_labels_or_refused():
    pytest.importorskip("pint_pandas")
    Fz, alpha = pd.Series([2.0, 6.0], ["a", "b"], "pint[kN]"), pd.Series([1.0, 5.0], ["a", "b"], "pint[deg]")
    assert TYRE.evaluate(Fz=Fz, alpha=alpha).Fy.m[1] == pytest.approx(-4408.997)
    speed = pd.Series([10.0, 20.0], ["a", "b"], "pint[m/s]")
    for call in (
        lambda: TYRE.evaluate(Fz=Fz, alpha=alpha[::-1]),
        lambda: TYRE.slip_for("Fy0", Fz[::-1] / 10, Fz=Fz),
        lambda: mfref.slip_angle(Vx=speed, Vy=speed[::-1]),
        lambda: mfref.check({"Fz": Fz, "alpha": alpha[::-1], "Fy": Fz}, TYRE),
        lambda: mfref.check({"Fz [N]": pd.Series([1.0, 2.0]), "Fy [N]": pd.Series([1.0, 2.0])[::-1]}, TYRE),
    ):
        with pytest.raises(mfref.UsageError, match="different labels"):
            call()


def test_labelled_arrays_are_paired_by_their_dimensions_or_refused():
    xr = pytest.importorskip("xarray")
    Fz = xr.DataArray(Q([[2.0, 2.0], [6.0, 6.0]], "kN"), dims=("load", "slip"), coords={"slip": [1, 5]})
    alpha = xr.DataArray(Q([[1.0, 5.0], [1.0, 5.0]], "deg"), dims=("load", "slip"), coords={"slip": [1, 5]})
    for aligned in (alpha, alpha[0]):
        assert TYRE.evaluate(Fz=Fz, alpha=aligned).Fy.m[1, 1] == pytest.approx(-4408.997)
    for other in (alpha.T, alpha[:, 0], alpha[:, ::-1]):
        with pytest.raises(mfref.UsageError, match="different labels"):
            TYRE.evaluate(Fz=Fz, alpha=other)


@pytest.mark.parametrize("kind", [Q, pint.Quantity, pint.UnitRegistry().Quantity])
def test_a_reading_is_what_pint_itself_would_make(kind):
    Fy = TYRE.evaluate(Fz=kind([4.0], "kN"), alpha=kind(5, "deg")).Fy
    made = kind(Fy.m, "N")
    assert (type(Fy), vars(Fy)) == (type(made), vars(made))
