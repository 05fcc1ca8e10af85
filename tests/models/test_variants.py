"""What holds for every variant, and MathWorks' block against its own values."""

import numpy as np
import pytest
from support import DATA, read_columns, si

import mfref
from mfref import Q
from mfref.models import NAMES, version_named
from mfref.tyre import load_si

pytestmark = pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")

SETS = ["bakker1987", "pac89-example", "pac94-example", "basic", "mf52-example", "mf61-example", "mf62-example"]
SWITCHED_OFF = ("longitudinal-only", "lateral-only", "load-only")
FX_OFFSETS = ("b9", "b10", "PHX1", "PHX2", "PVX1", "PVX2")
# These differ in whether camber thrust acts on the trail, so for their Mz camber is a cause.
OTHER_TRAIL_FORCE = ("mathworks", "ellipse", "uncoupled")
MATHWORKS = DATA / "mathworks"


def variants_of(name):
    return [variant.name for variant in load_si(mfref.load(name)).version.variants if variant.name not in SWITCHED_OFF]


def forces(tyre, **at):
    given = {name: Q(value, load_si(tyre).symbol(name).si) for name, value in at.items() if name in tyre.inputs}
    return {name: si(value) for name, value in tyre.evaluate(**given).items() if name in ("Fx", "Fy", "Mz")}


def strays(name, variants, speed):
    """The outputs that leave the default where no variant has a cause: small slip or camber alone, in steady rolling."""
    default = mfref.load(name)
    default = default.changed(
        {
            key.name: Q(0, key.si)
            for key in load_si(default).model.coefficients
            if key.one_sided or key.name in FX_OFFSETS
        }
    )
    found = set()
    for moved, size in (("kappa", 0.02), ("alpha", 0.02), ("gamma", 0.04)):
        at = {"Fz": 4000.0, "Vx": speed, moved: np.array([-size, size])}
        expected, got = forces(default, **at), forces(mfref.load(default, variant=variants), **at)
        for output, values in expected.items():
            if np.any(abs(got[output] - values) > 0.2 * np.max(abs(values)) + (1.5 if output == "Mz" else 10)):
                found.add(f"{output} by {moved}")
    return found


@pytest.mark.parametrize("speed", [15.0, -15.0])
@pytest.mark.parametrize(("name", "variant"), [(name, variant) for name in SETS for variant in variants_of(name)])
def test_a_variant_stays_close_to_the_default_where_its_cause_is_absent(name, variant, speed):
    known = {"Mz by gamma"} if variant in OTHER_TRAIL_FORCE and name.startswith("mf") else set()
    if variant == "book" and speed < 0:  # its Mz has the sign of Vx twice, and so does not change sides
        known = {"Mz by alpha", "Mz by gamma"}
    assert strays(name, [variant], speed) <= known


@pytest.mark.parametrize(
    ("variants", "speed"), [(["turn-slip", "reversed-camber-spin"], 15.0), (["star", "reversed-lateral"], -15.0)]
)
def test_that_property_catches_reversed_camber_thrust(variants, speed):
    assert "Fy by gamma" in strays("mf61-example", variants, speed)


@pytest.mark.parametrize("variant", [*variants_of("mf61-example"), "book limits", "star turn-slip", "mfeval star"])
@pytest.mark.parametrize("Vx", [10.0, -10.0])
def test_forces_oppose_sliding_in_either_direction_of_travel(variant, Vx):
    tyre, speed = mfref.load("mf61-example", variant=variant.split()), Q(Vx, "m/s")
    alpha = mfref.slip_angle(Vx=speed, Vy=Q(0.5, "m/s"))
    assert si(tyre.evaluate(Fz=Q(4, "kN"), alpha=alpha, Vx=speed).Fy) < -2000
    # The wheel turns faster than the road, so it pushes the way that it travels.
    assert si(tyre.evaluate(Fz=Q(4, "kN"), kappa=Q(5, "percent"), Vx=speed).Fx) * np.sign(Vx) > 2000


@pytest.mark.parametrize(("name", "variant"), [(name, variant) for name in SETS for variant in variants_of(name)])
def test_no_grip_gives_no_force(name, variant):
    at = {"Fz": 4000.0, "kappa": np.array([0, 0.1, -1]), "alpha": np.array([[0], [0.1]]), "gamma": 0.087, "mu": 0.0}
    for values in forces(mfref.load(name, variant=variant), **at).values():
        assert np.all(abs(values) < 1e-9)


@pytest.mark.parametrize("name", NAMES)
def test_each_departure_changes_the_equations_and_can_be_chosen_alone(name):
    version = version_named(name)
    for variant in version.catalogue.values():
        if variant.name not in version.default_variants:
            beside = [other for other in variant.together if other != "uncapped"]
            beside += {
                "starred-arm": ["star"],
                "starred-cosine": ["star"],
                "no-spin-shift": ["turn-slip"],
                "plain-turn-slip": ["turn-slip"],
            }.get(variant.name, [])
            with_it, without = (version.model(names).equations for names in ([variant.name, *beside], beside))
            assert {term: item.expr for term, item in with_it.items()} != {t: e.expr for t, e in without.items()}, (
                variant.name
            )


def test_the_1987_form_keeps_its_stiffness_and_camber_thrust_in_combined_slip():
    tyre, Fz = mfref.load("bakker1987"), Q(4, "kN")
    small = tyre.evaluate(Fz=Fz, kappa=Q(0.2, "percent"), alpha=Q(0.2, "deg"))
    assert (si(small.Fx), si(small.Fy)) == pytest.approx((si(small.Fx0), si(small.Fy0)), rel=3e-3)
    leaning = tyre.evaluate(Fz=Fz, gamma=Q(3, "deg"), kappa=Q([0, 1e-9], ""))
    assert si(leaning.Fy) == pytest.approx([-258.2, -258.2], abs=0.05)


def test_turn_slip_keeps_camber_thrust():
    tyre = mfref.load("mf61-example", variant="turn-slip")
    assert si(tyre.evaluate(Fz=Q(4, "kN"), gamma=Q(3, "deg")).Fy) == pytest.approx(-218, rel=0.05)


def test_mz_in_the_ellipse_is_the_combined_force_on_the_trail_of_pure_slip():
    at = {"Fz": Q(5, "kN"), "alpha": Q(3, "deg"), "gamma": Q(2, "deg")}
    pure = mfref.load(DATA / "mfeval" / "dense52.tir").evaluate("t0", "Mzr", **at)
    out = mfref.load(DATA / "mfeval" / "dense52.tir", variant="ellipse").evaluate(kappa=Q(8, "percent"), **at)
    assert si(out.Mz) == pytest.approx(-si(pure.t0) * si(out.Fy) + si(pure.Mzr), rel=1e-12)


def errors(path, variants, outputs, model="62"):
    columns = read_columns(path)
    parameters = mfref.load(MATHWORKS / f"{path.name.split('.')[0]}.tir").parameters
    values = {key: value for key, value in parameters.values.items() if key in version_named(f"mf{model}").keys}
    tyre = mfref.load(mfref.ParameterSet("theirs", f"mf{model}", values), variant=variants)
    found = tyre.evaluate(*outputs, **{name: columns[name] for name in tyre.inputs if name in columns})
    return {name: abs(si(found[name] - columns[name])).max() / abs(si(columns[name])).max() for name in outputs}


@pytest.mark.parametrize("model", ["61", "62"])
@pytest.mark.parametrize("table", ["sym.upright", "sym.camber", "sym_plain.upright", "sym_plain.camber"])
def test_mathworks_matches_its_block(table, model):
    outputs = ("Fx", "Fy", "Mx", "My", "Mz", "sigma_x", "sigma_y")
    assert max(errors(MATHWORKS / f"dense62_{table}.csv", "mathworks", outputs, model).values()) < 2e-7


def test_the_default_differs_from_that_block_in_mz_with_camber():
    assert max(errors(path, (), ["Mz"])["Mz"] for path in MATHWORKS.glob("*.camber.csv")) > 0.05


@pytest.mark.parametrize(("table", "allowed"), [("turnslip", 1e-9), ("turnslip_camber", 38.5 / 6200)])  # 38 N is left
def test_turn_slip_against_that_block(table, allowed):
    assert max(errors(MATHWORKS / f"dense62_sym_plain.{table}.csv", "turn-slip", ["Fx", "Fy"]).values()) < allowed
