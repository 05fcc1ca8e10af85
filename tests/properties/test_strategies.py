"""The random tyres are believable and differ, and the random points lie inside their ranges."""

import warnings

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import mfref
from mfref import strategies
from mfref.models import NAMES


@pytest.mark.slow
@pytest.mark.parametrize("model", NAMES)
@settings(max_examples=25)
@given(data=st.data())
def test_a_random_tyre_passes_its_audit_and_the_physical_laws(model, data):
    tyre = data.draw(strategies.tyres(model))
    assert tyre.parameters.model == model
    assert [remark.message for remark in tyre.audit() if remark.level == "problem"] == []
    failed = {law.id for law in mfref.check(tyre).laws if law.status == "failed"}
    assert failed <= ({"friction-ellipse-Fy"} if "uncoupled" in tyre.variants else set())


@pytest.mark.slow
@settings(max_examples=30)
@given(st.sampled_from(["iso", "sae"]), st.data())
def test_a_point_earns_no_warning(axes, data):
    tyre = data.draw(strategies.tyres(data.draw(st.sampled_from(NAMES)), axes=axes))
    with warnings.catch_warnings(action="error"):
        tyre.evaluate(**data.draw(strategies.points(tyre)))


def is_for_a_truck(tyre):
    return tyre.parameters.values.get("FNOMIN", (0,))[0] > 20e3


@pytest.mark.slow
def test_tyres_and_units_are_of_many_kinds():
    heavy = find(strategies.tyres(), is_for_a_truck, settings=settings(phases=[Phase.generate], max_examples=300))
    assert heavy.parameters.model.startswith("mf")
    assert find(strategies.points(heavy, "Fz"), lambda at: at["Fz"].units == mfref.Q(1, "lbf").units).keys() == {"Fz"}


def test_a_wrong_name_is_refused():
    with pytest.raises(mfref.UsageError, match="mf61"):
        strategies.tyres("mf6_1")
    with pytest.raises(mfref.UsageError, match="no input"):
        strategies.points("road-dry", "alpha")
