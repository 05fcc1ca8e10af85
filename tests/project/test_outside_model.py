"""A model and a variant that are defined outside the package work in every part of it."""

from math import inf

import numpy as np
import pytest
from sympy import exp, tanh

import mfref
import mfref.models
from mfref import Q
from mfref.models.common import Fy, Fy0, Fz, mu
from mfref.models.curves import Y
from mfref.models.recipe import FORCE_SHAPES, Recipe
from mfref.models.version import Variant, Version
from mfref.symbolic import Coefficient, Equation

SOURCE = "a kart tyre, made up for this test"
rated = Coefficient("rated", "N", "rated load", positive=True)
grip = Coefficient("grip", "1", "friction coefficient", bounds=(0, inf))
shape = Coefficient("shape", "1", "shape factor", bounds=(1, 2))
stiff = Coefficient("stiff", "N/deg", "cornering stiffness at a very great load")
bend = Coefficient("bend", "1", "curvature factor", 0, bounds=(-5, 1))
pull = Coefficient("pull", "deg", "ply steer", 0, one_sided=True)


def starts(look):
    return [
        {"grip": look.peak, "stiff": 1.5 * look.slope * look.load, "shape": C, "bend": E, "rated": look.load}
        for C, E in FORCE_SHAPES
    ]


KART = Version(
    "kart",
    "the kart form",
    (
        *Y.equations(SOURCE, C=shape, D=mu * grip * Fz, K=stiff * (1 - exp(-Fz / rated)), E=bend, SH=pull),
        Equation(Fy, Fy0, SOURCE),
    ),
    (Variant("sooner", "stiffness levels off sooner", (Equation(Y.K, stiff * tanh(Fz / rated), SOURCE),)),),
    inputs=("Fz", "alpha", "mu"),
    axes="adapted-sae",
    recipes={"Fy": Recipe("grip stiff shape bend rated pull", starts)},
    nominal_load=rated,
)
TOML = """
format = 2
name = "my-kart"
model = "kart"
axes = "adapted-sae"

[coefficients]
rated = { value = 700, unit = "N" }
grip = 1.6
shape = 1.4
stiff = { value = 450, unit = "N/deg" }
bend = -0.5
pull = { value = 0.1, unit = "deg" }
"""
SIGNATURE = "Fz [N], alpha [deg] -> Fy [N]"
LOADS, ANGLES = (grid.ravel() for grid in np.meshgrid([300.0, 600.0, 900.0, 1200.0], np.linspace(-12, 12, 49)))


def by_hand(Fz, alpha, sooner=False):
    """In ISO axes."""
    stiffness = 450 * (np.tanh(Fz / 700) if sooner else 1 - np.exp(-Fz / 700))
    u = stiffness / (1.4 * 1.6 * np.maximum(Fz, 1e-30)) * (alpha + 0.1)
    return -1.6 * Fz * np.sin(1.4 * np.arctan(u + 0.5 * (u - np.arctan(u))))


@pytest.fixture
def kart(tmp_path):
    mfref.models.register(KART)
    (tmp_path / "kart.toml").write_text(TOML)
    yield tmp_path / "kart.toml"
    mfref.models.NAMES.remove("kart")


@pytest.mark.parametrize("variant", [None, "sooner"])
def test_it_loads_evaluates_and_is_saved(kart, variant):
    mfref.load(kart, variant=variant).save(kart.with_name("copy.toml"))
    force = mfref.load(kart.with_name("copy.toml")).evaluate(Fz=Q(LOADS, "N"), alpha=Q(ANGLES, "deg")).Fy
    assert force.m_as("N") == pytest.approx(by_hand(LOADS, ANGLES, bool(variant)), rel=1e-12)


def test_it_is_checked_at_its_own_loads_and_by_its_own_symmetry(kart):
    report = mfref.check(by_hand, kart, signature=SIGNATURE)
    assert report.passed, report
    assert report.coverage.ranges["Fz"] == (0, 1400)
    laws = {law.id: law for law in report.laws}
    assert (laws["peak-value-Fy"].status, laws["mirror-Fy"].message) == ("passed", "pull is not zero")


@pytest.mark.slow
def test_its_variant_is_recognised_in_code(kart):
    report = mfref.check(lambda Fz, alpha: by_hand(Fz, alpha, sooner=True), kart, signature=SIGNATURE)
    assert "sooner" in report.findings[0].message


def test_it_is_fitted(kart):
    data = {"Fz": Q(LOADS, "N"), "alpha": Q(ANGLES, "deg"), "Fy": Q(by_hand(LOADS, ANGLES), "N")}
    fitted = mfref.fit(data, "kart").tyre
    assert fitted.parameters.in_si("grip") == pytest.approx(1.6, rel=1e-4)
    force = fitted.evaluate(Fz=Q(750, "N"), alpha=Q(3.3, "deg")).Fy
    assert force.m_as("N") == pytest.approx(by_hand(750, 3.3), rel=1e-4)


@pytest.mark.slow
def test_it_is_plotted(kart):
    figure = mfref.plot.curves(kart, Fz=Q(600, "N"))
    angles, forces = max((line.get_xydata() for line in figure.axes[0].lines), key=len).T
    assert forces == pytest.approx(by_hand(600, angles), abs=1e-6)
    assert mfref.plot.overview(kart).axes


def test_it_is_exported(kart):
    exported = {}
    exec(mfref.export(mfref.load(kart, variant="sooner"), "numpy", inputs=["Fz", "alpha"]), exported)
    assert np.ravel(exported["tyre"](LOADS, np.radians(ANGLES))) == pytest.approx(by_hand(LOADS, ANGLES, True))
