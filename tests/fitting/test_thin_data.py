"""What the data cannot give is not invented in silence."""

import warnings

import numpy as np
import pytest
from fitting.fit_cases import random_rows, rmse_on, table_of

import mfref
from mfref import Q
from mfref.tyre import load_si

MF61 = mfref.load("mf61-example")
CLASSIC = mfref.load("bakker1987")


def rows_of(tyre, count=600, **options):
    return random_rows(tyre, count, np.random.default_rng(0), **options)


def without(table, *names):
    return table_of({name: values for name, values in table.columns.items() if name not in names})


def value(result, name):
    return result.tyre.parameters.in_si(name)


def noted(result, text):
    return any(text in note for note in result.notes)


def test_scatter_about_one_load_camber_and_pressure_is_not_a_sweep():
    rng = np.random.default_rng(1)
    scatter = {"Fz": rng.normal(4000, 60, 999), "gamma": rng.normal(0, 4e-4, 999), "p": rng.normal(2.3e5, 1e3, 999)}
    result = mfref.fit(rows_of(MF61, 1500, noise=0.01, outputs=["Fx", "Fy"], **scatter))
    for name in ("PDX2", "PKX2", "PKX3", "PDY2", "PDY3", "PKY6", "PVY3", "PPY1", "PPX3", "RBX3"):
        assert name in result.undetermined
        assert name not in result.standard_errors
        assert value(result, name) == 0
    assert "PDY1" not in result.undetermined
    assert result.tyre.provenance["PDY2"] == "not determined by the data"
    assert len({score.load for score in result.scores} - {None}) == 1


def test_two_loads_give_a_line_but_not_a_parabola():
    result = mfref.fit(rows_of(CLASSIC, outputs=["Fx"], Fz=[2000, 6000], alpha=[0], gamma=[0]), "bakker1987")
    assert set(result.undetermined) == {"b5", "b6"}
    assert value(result, "b5") == value(result, "b6") == 0
    assert result.rmse["Fx"] < Q(1e-3, "N")


def test_slip_in_one_direction_gives_a_symmetric_tyre():
    result = mfref.fit(rows_of(MF61, outputs=["Fy"], kappa=[0], gamma=[0], alpha=np.linspace(0, 0.2, 30)))
    assert {"PHY1", "PHY2", "PVY1", "PVY2", "PEY3"} <= set(result.undetermined)
    assert load_si(result.tyre).ranges["alpha"] == (0, 0.2)


def test_cornering_alone_gives_a_set_that_works():
    rows = without(rows_of(MF61, kappa=[0]), "kappa", "p")
    result = mfref.fit(rows)
    assert noted(result, "Fx was not fitted")
    assert noted(result, "variant uncoupled")
    assert noted(result, "no NOMPRES")
    assert noted(result, "UNLOADED_RADIUS = 0.3 m: assumed")
    out = result.tyre.evaluate(Fz=Q(4, "kN"), alpha=Q(3, "deg"))
    assert out.Fy.m == pytest.approx(MF61.evaluate(Fz=Q(4, "kN"), alpha=Q(3, "deg")).Fy.m, rel=0.02)
    with pytest.warns(mfref.RangeWarning, match="kappa"):
        result.tyre.evaluate(Fz=Q(4, "kN"), kappa=Q(5, "percent"))


def test_pure_slip_alone_gives_the_ellipse_and_says_so():
    result = mfref.fit([rows_of(MF61, outputs=["Fx"], alpha=[0]), rows_of(MF61, outputs=["Fy"], kappa=[0])])
    assert "ellipse" in result.tyre.variants
    assert "RBX1" not in result.tyre.parameters.values
    assert noted(result, "ellipse method, untested")


def test_combined_slip_of_one_force_leaves_the_other_uncoupled():
    result = mfref.fit([rows_of(MF61, outputs=["Fx"]), rows_of(MF61, outputs=["Fy"], kappa=[0])])
    assert "RBY1" in result.undetermined
    assert "RBX1" in result.standard_errors
    assert noted(result, "no Fy in combined slip")
    assert result.tyre.evaluate("Gyk", Fz=Q(4, "kN"), kappa=Q(10, "percent")).Gyk.m == 1


def test_rows_that_cannot_be_used_are_counted():
    assert noted(mfref.fit(rows_of(mfref.load("pac94-example"), outputs=["Fy"]), "pac94"), "rows of Fy in combined")
    result = mfref.fit(rows_of(CLASSIC), "road")
    assert noted(result, "rows with alpha")
    assert noted(result, "Fy was not fitted")
    assert noted(result, "varies gamma")


def test_references_come_from_the_data_or_the_user():
    rows = rows_of(MF61, outputs=["Fy", "Mz", "Mx", "My"], kappa=[0], Vx=[10, 20, 30])
    result = mfref.fit(rows, fix={"UNLOADED_RADIUS": Q(317, "mm")})
    assert [value(result, name) for name in ("FNOMIN", "NOMPRES", "LONGVL")] == [4250, 2.3e5, 20]
    assert value(result, "UNLOADED_RADIUS") == pytest.approx(0.317)
    assert value(result, "QDZ1") == pytest.approx(0.095, rel=0.05)
    assert not noted(result, "UNLOADED_RADIUS")
    assert value(result, "FZMIN") < 200  # below it the equations fade Mx and My
    assert result.r2["My"] > 0.999


def test_mf52_keeps_to_its_own_keys():
    result = mfref.fit(rows_of(MF61, outputs=["Fy", "Mx"], kappa=[0]), "mf52")
    assert not {"PPY1", "PKY4", "PKY6", "QSX5", "NOMPRES"} & result.tyre.parameters.values.keys()
    assert noted(result, "varies p")


def test_few_rows_get_few_coefficients():
    result = mfref.fit(rows_of(MF61, 30, noise=0.02, outputs=["Fy"], kappa=[0]))
    assert len(result.standard_errors) <= 10
    assert noted(result, "only 30 rows")


def test_a_lifted_wheel_does_no_harm():
    result = mfref.fit(rows_of(CLASSIC, Fz=[0, 2000, 4000, 6000]), "bakker1987")
    assert load_si(result.tyre).ranges["Fz"] == (2000, 6000)
    assert result.rmse["Fy"] < Q(1e-3, "N")


@pytest.mark.parametrize(("model", "suffix"), [("mf61", ".tir"), ("mf52", ".toml"), ("pac94", ".tir")])
@pytest.mark.parametrize("levels", [{}, {"Fz": [4000], "gamma": [0], "p": [2e5], "kappa": [0]}])
def test_the_file_holds_the_fit_and_its_range(model, suffix, levels, tmp_path):
    rows = rows_of(MF61, 300, noise=0.01, outputs=["Fx", "Fy"], **levels)
    result = mfref.fit(rows, model, side="right")
    result.save(path := tmp_path / f"fit{suffix}")
    assert "rows (300 rows)" in path.read_text()
    tyre = mfref.load(path)
    assert tyre.parameters.side == "right"
    assert tyre.variants == result.tyre.variants
    assert rmse_on(tyre, "Fy", rows) == pytest.approx(result.rmse["Fy"].m)
    assert [remark for remark in tyre.audit() if remark.level == "problem"] == []
    inputs = {
        name: rows.columns[name] for name in tyre.inputs if name in rows.columns and (name != "p" or model == "mf61")
    }
    with warnings.catch_warnings(action="error"):
        load_si(tyre).evaluate_si(["Fy"], inputs)
    with pytest.warns(mfref.RangeWarning, match="Fz"):
        tyre.evaluate(Fz=Q(7, "kN"))


@pytest.mark.parametrize(
    ("table", "model", "message"),
    [
        (without(rows_of(CLASSIC), "Fz"), "mf61", "gives no load"),
        (without(rows_of(CLASSIC), "Fx", "Fy", "Mz"), "mf61", "no force or moment"),
        (rows_of(CLASSIC, outputs=["Mz"]), "mf61", "builds it on Fy"),
        (rows_of(CLASSIC, outputs=["Fy"], alpha=np.linspace(0, 0.003)), "pac89", "at least 0.5 deg apart"),
        (rows_of(CLASSIC, outputs=["Fy"], alpha=np.linspace(0, 12)), "pac89", "deg meant, not rad"),
        (table_of({**rows_of(CLASSIC).columns, "Fz": np.full(600, 4e6)}), "pac89", "4000 N meant"),
        (rows_of(MF61, outputs=["Fy"], phit=[0, 1]), "mf61", "turn slip"),
        ([], "mf61", "no data"),
        (rows_of(CLASSIC), "mf6.1", "Did you mean mf61"),
    ],
)
def test_hopeless_data_is_refused_with_the_cause(table, model, message):
    with pytest.raises(mfref.MfrefError, match=message):
        mfref.fit(table, model)
