"""What the Magic Formula does, whatever its coefficients. Each property runs on random tyres of every model.

A curve is  F = D sin(C atan(B x - E (B x - atan(B x)))) + SV,  where x is the slip plus SH.
The axes are ISO: Fx has the sign of kappa, and Fy the opposite sign of alpha.
"""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import brentq

from mfref import Q, strategies

CLASSIC, MF = ["basic", "bakker1987", "pac89", "pac94"], ["mf52", "mf61", "mf62"]
# The road-surface form has no lateral force.
WITH_BOTH_FORCES = [*CLASSIC, *MF]
MODELS = ["road", *WITH_BOTH_FORCES]

# Sweeps go past the fitted ranges on purpose.
pytestmark = [pytest.mark.filterwarnings("ignore::mfref.RangeWarning"), pytest.mark.slow]
some_tyres = settings(max_examples=10)


def curves_of(tyre):
    """Each pure-slip force, with its slip and the letter in the names of its factors."""
    return [each for each in [("Fx0", "kappa", "x"), ("Fy0", "alpha", "y")] if each[0] in tyre.outputs]


def si(quantity):
    return quantity.to_base_units().magnitude


def value(tyre, name, at, **slips):
    """A term in SI, at the point with other slips. Those are in SI too."""
    slips = {key: Q(x, "" if key == "kappa" else "rad") for key, x in slips.items() if key in tyre.inputs}
    return si(tyre.evaluate(name, **at | slips)[name])


@pytest.mark.parametrize("model", MODELS)
@some_tyres
@given(data=st.data())
def test_symmetry(model, data):
    """With no shifts and no camber, reversing a slip reverses its force. A mirror image keeps Fx and reverses Fy."""
    tyre = data.draw(strategies.tyres(model, symmetric=True))
    at = data.draw(strategies.points(tyre))
    for force, slip, _ in curves_of(tyre):
        x = si(at[slip])
        assert value(tyre, force, at, gamma=0, **{slip: -x}) == approx(-value(tyre, force, at, gamma=0, **{slip: x}))

    mirrored = {name: -x if name in ("alpha", "gamma") else x for name, x in at.items()}
    for force, sign in {"Fx": 1, "Fy": -1, "Mz": -1}.items():
        if force in tyre.outputs:
            assert value(tyre, force, mirrored) == approx(sign * value(tyre, force, at), abs=1e-6)


@pytest.mark.parametrize("model", MODELS)
@some_tyres
@given(data=st.data())
def test_peak_value_and_location(model, data):
    """The force is D from its shift where u - E (u - atan u) = tan(pi / 2C), with u = B x, and nowhere further."""
    tyre = data.draw(strategies.tyres(model))
    at = data.draw(strategies.points(tyre))
    for force, slip, axis in curves_of(tyre):
        # E may differ between the two sides, so the factors are taken on the positive one.
        B, C, D, E, SH, SV = (value(tyre, name + axis, at, **{slip: 0.1}) for name in ("B", "C", "D", "E", "SH", "SV"))
        if tyre.parameters.axes != "iso" and axis == "y":
            SV = -SV  # the factors keep the signs of the set's own axes
        u = brentq(lambda u: u - E * (u - np.arctan(u)) - np.tan(np.pi / 2 / C), 0, 1e4)  # noqa: B023
        peak_slip = u / abs(B) - SH
        assume(peak_slip < 1.5)

        sweep = np.linspace(-SH, 1.5, 3001)
        heights = abs(value(tyre, force, at, **{slip: sweep}) - SV)
        assert abs(value(tyre, force, at, **{slip: peak_slip}) - SV) == approx(abs(D), rel=1e-9)
        assert heights.max() <= abs(D) * (1 + 1e-12)
        assert sweep[heights.argmax()] == approx(peak_slip, abs=sweep[1] - sweep[0])


@pytest.mark.parametrize("model", WITH_BOTH_FORCES)
@some_tyres
@given(data=st.data())
def test_small_angle_slope_is_the_cornering_stiffness(model, data):
    """Across x = 0 the lateral force falls by B C D for each radian, which is what cornering_stiffness gives."""
    tyre = data.draw(strategies.tyres(model))
    at = data.draw(strategies.points(tyre))
    B, C, D, SH = (value(tyre, name, at) for name in ("By", "Cy", "Dy", "SHy"))
    step = 1e-6
    slope = (value(tyre, "Fy0", at, alpha=step - SH) - value(tyre, "Fy0", at, alpha=-step - SH)) / (2 * step)

    assert slope == approx(-abs(B * C * D), rel=1e-6)
    assert slope == approx(si(tyre.cornering_stiffness(**at | {"alpha": Q(-SH, "rad")})), rel=1e-6)


@pytest.mark.parametrize(
    ("model", "method"),
    [(model, method) for model in CLASSIC for method in ("slip-weighted", "ellipse", "similarity")]
    + [(model, method) for model in MF for method in ("cosine", "ellipse")],
)
@some_tyres
@given(data=st.data())
def test_invariants_of_combined_slip(model, method, data):
    """With no shifts and no camber: pure slip is kept, the other slip takes force away, and grip is shared."""
    tyre = data.draw(strategies.tyres(model, symmetric=True, variant=method))
    at = data.draw(strategies.points(tyre))
    Fx, Fy, Fx0, Fy0, Dx, Dy = (value(tyre, name, at, gamma=0) for name in ("Fx", "Fy", "Fx0", "Fy0", "Dx", "Dy"))

    assert value(tyre, "Fx", at, gamma=0, alpha=0) == approx(Fx0, abs=1e-6)
    assert value(tyre, "Fy", at, gamma=0, kappa=0) == approx(Fy0, abs=1e-6)
    # The similarity method moves along the curves, and with E below -1 they get steeper before they bend.
    if method != "similarity" or min(value(tyre, name, at, gamma=0) for name in ("Ex", "Ey")) >= -1:
        assert abs(Fx) <= abs(Fx0) + 1e-6
        assert abs(Fy) <= abs(Fy0) + 1e-6
    # The cosine weights are fitted to tests, and nothing in them keeps to the ellipse exactly.
    assert np.hypot(Fx / Dx, Fy / Dy) <= (1.25 if method == "cosine" else 1 + 1e-9)


@pytest.mark.parametrize("model", MODELS)
@some_tyres
@given(data=st.data())
def test_independence_of_units(model, data):
    """A point in assorted units gives what the same point gives in SI."""
    tyre = data.draw(strategies.tyres(model))
    at = data.draw(strategies.points(tyre))
    in_si = {name: x.to_base_units() for name, x in at.items()}
    for name in tyre.outputs:
        assert value(tyre, name, at) == approx(value(tyre, name, in_si), rel=1e-9, abs=1e-9)
