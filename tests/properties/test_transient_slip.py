"""Properties of transient slip over random tyres. Each is also shown to catch a model that is broken."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import mfref
from mfref import Q, strategies
from mfref.models import transient
from mfref.symbolic import Equation, sgn_plus
from mfref.tyre import load_si, simulation

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::mfref.RangeWarning")]
MODELS = ["bakker1987", "pac89", "mf52", "mf61"]
SHIFTS = {
    "a9",
    "a10",
    "a12",
    "a13",
    "b9",
    "b10",
    *(f"P{kind}{axis}{n}" for kind in "HV" for axis in "XY" for n in "12"),
}
FEW = settings(max_examples=20, phases=[Phase.generate])


def with_lengths(tyre):
    return tyre if tyre.parameters.model.startswith("mf") else tyre.changed(SIGMA_X=Q(0.2, "m"), SIGMA_Y=Q(0.5, "m"))


def settles(model):
    @FEW
    @given(strategies.tyres(model), st.data(), st.floats(2.5, 60), st.floats(-0.05, 0.05), st.floats(-0.05, 0.05))
    def check(tyre, data, speed, u0, v0):
        at = data.draw(strategies.points(tyre)) | ({"Vx": Q(speed, "m/s")} if "Vx" in tyre.inputs else {})
        history = at | {"Vx": Q(speed, "m/s"), "u0": Q(u0, "m"), "v0": Q(v0, "m")}
        out = with_lengths(tyre).simulate(t=Q([0, 1, 100], "s"), **history)
        for name, value in tyre.evaluate(**at).items():
            assert out[name].m[-1] == pytest.approx(value.m, rel=1e-7, abs=1e-6), name

    check()


def gives_back_no_more_than_it_stored(model):
    corners = st.lists(st.floats(-1, 1), min_size=3, max_size=8)

    @FEW
    @given(strategies.tyres(model), st.sampled_from([-20, -1, 0, 1, 20]), corners, corners, st.booleans())
    def check(tyre, pace, speeds, slips, is_lateral):
        tyre = with_lengths(tyre).changed(ROLLING_RADIUS=Q(0.3, "m"))
        tyre = tyre.changed(
            dict.fromkeys(SHIFTS & {*tyre.parameters.values}, 0)
            if model.startswith("mf")
            else {
                key: value._replace(magnitude=0.0)
                for key, value in tyre.parameters.values.items()
                if key in SHIFTS and model == "pac89"
            }
        )
        t = np.linspace(0, 1, 4001)
        Vx, sliding = (np.interp(t, np.linspace(0, 1, len(x)), x) for x in (speeds, slips))
        Vx = pace * (0.5 + Vx)  # mostly one way, but it may stop and turn round
        motion = {"Vy": Q(sliding, "m/s")} if is_lateral else {"omega": Q((Vx - sliding) / 0.3, "rad/s")}
        load, force = Q(load_si(tyre).nominal_load, "N"), "Fy" if is_lateral else "Fx"
        power = -tyre.simulate(force, t=Q(t, "s"), Fz=load, Vx=Q(Vx, "m/s"), **motion)[force].m * sliding
        work = np.cumsum(power[1:] + power[:-1]) / 2 * t[1]
        assert work.min() >= -1e-6 * abs(work).max() - 1e-9

    check()


@FEW
@given(st.data())
def test_points_are_drawn_for_a_transient_tyre_too(data):
    tyre = mfref.load("mf61-example", variant="transient")
    assert np.isfinite(tyre.evaluate(**data.draw(strategies.points(tyre))).dv_dt.m)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("holds", [settles, gives_back_no_more_than_it_stored])
def test_it_holds(holds, model):
    holds(model)


@pytest.mark.parametrize(
    ("holds", "term", "broken"),
    [
        (settles, transient.alpha_prime, lambda model: transient.tan_alpha_prime),
        (
            gives_back_no_more_than_it_stored,
            mfref.models.common.Fx,
            lambda model: sgn_plus(transient.Vx) * model[mfref.models.common.Fx],
        ),
    ],
    ids=["a tangent for the angle", "a force that turns round in reverse"],
)
def test_it_catches_a_broken_model(holds, term, broken, monkeypatch):
    whole = simulation.history_model

    def history_model(*arguments):
        model = whole(*arguments)
        return model.with_equations([Equation(term, broken(model), "")])

    monkeypatch.setattr(simulation, "history_model", history_model)
    with pytest.raises((AssertionError, ExceptionGroup)):
        holds("mf61")
