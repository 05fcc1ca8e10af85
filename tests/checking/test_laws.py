"""The reference keeps every law, for random coefficients too, and every law catches a broken model."""

import handwritten
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA

import mfref
from mfref import Q
from mfref.checking import diagnosis
from mfref.checking.laws import LAWS, running
from mfref.checking.report import Diagnosis
from mfref.formats.parameter_files import bundled_names
from mfref.parameters import Value

pytestmark = pytest.mark.filterwarnings("ignore::mfref.RangeWarning")

METHODS = ["slip-weighted", "ellipse", "similarity"]
SYMMETRIC = "PHX1 PHX2 PVX1 PVX2 PEX4 PHY1 PHY2 PVY1 PVY2 PEY3 RHX1 RHY1 RHY2 RBY3 RVY1 RVY2 QSX1 QBZ4 QDZ3 QDZ6 QDZ7 QEZ4 QHZ1 QHZ2 SSZ1"
# The one is uncoupled, and the other has a curvature factor above 1.
INHERITED = {"basic": {"friction-ellipse"}, "pac89-example": {"one-peak"}}


def statuses(tyre):
    """The reference as its own candidate, through the same door as anyone's code."""
    found = {}
    for law in mfref.check(tyre, tyre).laws:
        found.setdefault(law.status, set()).add(law.law)
    return found


@pytest.mark.parametrize("source", [*bundled_names(), DATA / "mfeval" / "dense61.tir"], ids=str)
def test_each_set_keeps_the_laws_that_apply_to_it(source):
    found = statuses(mfref.load(source))
    assert (found.get("failed"), found.get("inherited")) == (None, INHERITED.get(source))
    assert found["passed"] >= {"bounds", "small-slip-slope", "units", "grip", "continuity"}


@pytest.mark.parametrize(
    "options",
    [
        {"axes": "sae"},
        {"side": "right"},
        {"variant": "ellipse"},
        {"variant": ["star", "limits", "turn-slip"]},
        {"variant": "book"},
    ],
    ids=str,
)
def test_a_symmetric_mf_tyre_keeps_them_however_it_is_loaded(options):
    found = statuses(mfref.load("mf61-example", **options).changed(dict.fromkeys(SYMMETRIC.split(), 0)))
    assert set(found) <= {"passed", "skipped"}
    assert found["passed"] >= {"mirror", "never-exceeds-pure", "opposes-sliding", "zero-load", "continuity"}


@pytest.mark.slow
@settings(max_examples=25)
@given(st.sampled_from(METHODS), *[st.floats(*ends) for ends in [(4, 25), (1.2, 2), (100, 9000), (-1, 0.9)] * 2])
def test_the_basic_form_keeps_them_for_any_valid_factors(method, Bx, Cx, Dx, Ex, By, Cy, Dy, Ey):
    found = statuses(
        mfref.basic(Fx=(Q(Bx, ""), Cx, Q(Dx, "N"), Ex), Fy=(Q(By, "1/rad"), Cy, Q(Dy, "N"), Ey), variant=method)
    )
    assert set(found) <= {"passed", "skipped"}
    assert found["passed"] >= {law.id for law in LAWS} - {"peak-value", "peak-location"}


@pytest.mark.slow
@settings(max_examples=12)
@given(
    st.sampled_from(METHODS), st.sampled_from(["iso", "sae"]), st.lists(st.floats(0.85, 1.15), min_size=37, max_size=37)
)
def test_the_1987_form_keeps_every_law_for_random_coefficients(method, axes, factors):
    tyre = mfref.load("bakker1987", variant=method, axes=axes)
    values = zip(tyre.parameters.values.items(), factors, strict=True)
    found = statuses(
        tyre.changed({name: Value(value.magnitude * factor, value.unit) for (name, value), factor in values})
    )
    assert set(found) <= {"passed", "skipped"}
    assert found["passed"] >= {law.id for law in LAWS}


def broken(change):
    """The hand-written 1987 model with its lateral force changed."""

    def candidate(Fz, kappa, alpha, gamma, mu):
        def Fy(**other):
            return handwritten.bakker(**{"Fz": Fz, "kappa": kappa, "alpha": alpha, "gamma": gamma, "mu": mu} | other)[1]

        Fx, _, Mz = handwritten.bakker(Fz, kappa, alpha, gamma, mu)
        return Fx, change(Fy, kappa=kappa, alpha=alpha, gamma=gamma, mu=mu), Mz

    return candidate


def trusts_the_unit(Fz, kappa, alpha, gamma, mu):
    return handwritten.bakker(Fz.m, kappa.m_as("percent"), alpha.m_as("deg"), gamma.m_as("deg"), mu.m)


BROKEN = {
    "odd-symmetry": broken(lambda Fy, alpha, **_: Fy() * np.where(alpha < 0, 0.99, 1)),
    "peak-value": broken(lambda Fy, **_: 0.999 * Fy()),
    "peak-location": broken(lambda Fy, alpha, **_: Fy(alpha=1.2 * alpha)),
    "small-slip-slope": broken(lambda Fy, alpha, **_: Fy(alpha=1.05 * alpha)),
    "asymptote": broken(lambda Fy, alpha, **_: Fy() / (1 + (alpha / 15) ** 8)),
    "bounds": broken(lambda Fy, **_: 1.05 * Fy()),
    "grip": broken(lambda Fy, mu, **_: mu * Fy(mu=1.0)),
    "never-exceeds-pure": broken(lambda Fy, kappa, **_: Fy(kappa=0 * kappa) * (1 + abs(kappa) / 1000)),
    "mirror": broken(lambda Fy, gamma, **_: Fy(gamma=abs(gamma))),
    "neighbours": broken(lambda Fy, kappa, **_: Fy() * (1.01 if np.all(kappa == 0) else 1)),
    "units": trusts_the_unit,
}


@pytest.mark.parametrize("law", LAWS, ids=lambda law: law.id)
def test_each_law_catches_a_broken_model(law, monkeypatch):
    monkeypatch.setattr(diagnosis, "diagnose", lambda *_: Diagnosis())  # the laws alone must do it
    monkeypatch.setattr(running, "_SHRINKING_SECONDS", -1)
    report = mfref.check(BROKEN[law.id], "bakker1987", signature=handwritten.BAKKER_SIGNATURE)
    assert {result.id: result.status for result in report.laws}[f"{law.id}-Fy"] == "failed"
    assert not report.passed


@pytest.mark.slow
def test_a_counter_example_is_shrunk():
    report = mfref.check(
        lambda Fz, alpha: handwritten.bakker(Fz, 0 * Fz, alpha)[1] + 1.0 * (alpha > 0),
        "bakker1987",
        signature="Fz [kN], alpha [deg] -> Fy [N]",
    )
    (law,) = (law for law in report.laws if law.id == "mirror-Fy")
    assert law.example == {"Fz": 1000, "alpha": pytest.approx(np.radians(1))}


def test_a_law_that_does_not_apply_is_skipped_with_its_reason():
    reasons = {
        law.id: law.message
        for law in mfref.check(mfref.load("mf61-example"), "mf61-example").laws
        if law.status == "skipped"
    }
    assert reasons["mirror-Fy"] == "PEY3 is not zero"
    assert "no shifts" in reasons["odd-symmetry-Fx"]
    assert "not one Magic Formula curve" in reasons["peak-value-Mz"]
