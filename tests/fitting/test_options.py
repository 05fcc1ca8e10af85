"""Axes, starts, held coefficients and variants, from Python and the command line."""

import json
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from fitting.fit_cases import random_rows, rmse_on, table_of

import mfref
from mfref import Q, models
from mfref.cli import main
from mfref.formats.tables import write_table
from mfref.tyre import load_si

TRUTH = mfref.load("bakker1987")
ROWS = random_rows(TRUTH, 450, np.random.default_rng(0))


def negated(*names):
    return table_of({name: -values if name in names else values for name, values in ROWS.columns.items()})


@pytest.mark.parametrize(("axes", "names"), [("adapted-sae", ("Fy", "Mz")), ("sae", ("Fy", "Mz", "alpha", "Fz"))])
def test_stated_axes_hold_for_the_data_and_the_tyre(axes, names):
    with warnings.catch_warnings(action="error"):
        tyre = mfref.fit(negated(*names), "bakker1987", axes=axes).tyre
    assert rmse_on(tyre, "Mz", negated(*names)) < 1e-6


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (("Fy", "Mz"), "--axes adapted-sae"),
        (("Fy", "Mz", "alpha", "Fz"), "--axes sae"),
        (("Fy",), "negated Fy\\."),
        (("Mz",), "negated Mz\\."),
        (("kappa",), "negated kappa\\."),
    ],
)
def test_wrong_axes_are_noticed_and_said(names, message):
    with pytest.warns(mfref.MfrefWarning, match=message):
        result = mfref.fit(negated(*names), "bakker1987")
    assert any("not in iso axes" in note for note in result.notes)
    assert max(rmse_on(result.tyre, name, ROWS) for name in ("Fx", "Fy", "Mz")) < 1e-6


def test_tables_in_different_axes_are_refused():
    with pytest.raises(mfref.UsageError, match=r"rows \(2\) and rows \(1\) give Fy opposite signs"):
        mfref.fit([ROWS, negated("Fy", "Mz")], "bakker1987")


def test_drag_in_a_cornering_test_is_not_taken_for_wrong_axes():
    columns = dict(random_rows(TRUTH, 300, np.random.default_rng(1), kappa=np.linspace(0, 0.02)).columns)
    drag = table_of({name: columns[name] for name in ("Fz", "kappa", "alpha")} | {"Fx": np.full(300, -40.0)})
    assert not any("axes" in note for note in mfref.fit([ROWS, drag], "bakker1987").notes)


def test_data_of_the_other_side_mirrors_the_start():
    right = mfref.load("mf61-example", side="right")
    rows = random_rows(right, 300, np.random.default_rng(0), outputs=["Fy"], kappa=[0])
    tyre = mfref.fit(rows, start="mf61-example", side="right").tyre
    assert tyre.parameters.side == "left"
    assert tyre.parameters.in_si("PVY1") == pytest.approx(right.parameters.in_si("PVY1"))
    assert rmse_on(tyre, "Fy", rows) < 1e-6


def test_notes_that_are_alike_are_counted(tmp_path):
    for load in (2000, 3500, 5000, 6500):
        columns = {name: values[ROWS.columns["Fz"] == load] for name, values in ROWS.columns.items() if name != "Fz"}
        with (tmp_path / f"Fz{load}N.csv").open("wb") as file:
            write_table(file, columns, ROWS.units)
    result = mfref.fit(sorted(tmp_path.iterdir()), "bakker1987")
    assert sum("file's name" in note for note in result.notes) == 4
    assert "(3 more notes like this.)" in str(result)


def test_quantities_and_constants():
    alpha = Q(np.linspace(-12, 12, 49), "deg")
    data = {"alpha": alpha, "Fy": TRUTH.evaluate(Fz=Q(4, "kN"), alpha=alpha).Fy.to("lbf")}
    assert mfref.fit(data, "bakker1987", constants={"Fz": Q(4, "kN")}).rmse["Fy"] < Q(1e-6, "N")
    with pytest.raises(mfref.UnitError, match="Fz"):
        mfref.fit(data, "bakker1987", constants={"Fz": 4000})


def test_fixed_coefficients_stay():
    result = mfref.fit(ROWS, "bakker1987", fix={"a0": 1.4, "a3": Q(60, "kN/rad"), "b5": None, "b8": None})
    values = result.tyre.parameters.values
    assert [values[name].magnitude for name in ("a0", "a3", "b5", "b8")] == [1.4, 60, 0, 0]
    assert not {"a0", "a3", "b5"} & {*result.standard_errors, *result.undetermined}
    assert result.r2["Fy"] > 0.999


def test_a_weight_held_by_name_is_written_as_it_was_held():
    rows = random_rows(mfref.load("mf61-example"), 300, np.random.default_rng(0), outputs=["Fx"])
    result = mfref.fit(rows, fix=["RBX1"])
    assert result.tyre.provenance["RBX1"] == "held during the fit"
    assert result.r2["Fx"] > 0.9999


def test_a_start_keeps_what_the_data_does_not_show():
    start = mfref.load("mf61-example")
    truth = start.changed(PDY1=0.8, QDZ1=0.07)
    rows = random_rows(truth, 300, np.random.default_rng(0), outputs=["Fy", "Mz"], kappa=[0], gamma=[0])
    result = mfref.fit(rows, start=start)
    after, before = result.tyre.parameters, start.parameters
    assert [after.in_si("PDY1"), after.in_si("QDZ1")] == pytest.approx([0.8, 0.07], rel=1e-3)
    assert all(after.in_si(name) == before.in_si(name) for name in ("PKY6", "PDX1", "RBY1", "SSZ3", "FNOMIN"))
    assert load_si(result.tyre).ranges["kappa"] == load_si(start).ranges["kappa"]
    assert "starting from mf61-example" in after.source


@pytest.mark.parametrize(
    ("source", "variant"),
    [("bakker1987", "slip-weighted"), *(("mf61-example", name) for name in ("book", "mfeval", "ellipse", "limits"))],
)
def test_a_variant_is_fitted_and_kept(source, variant):
    truth = mfref.load(source, variant=variant)
    rows = random_rows(truth, 450, np.random.default_rng(0), outputs=["Fx", "Fy"], Vx=[20])
    result = mfref.fit(rows, load_si(truth).version.name, variant=variant)
    assert result.tyre.parameters.variants == (variant,)
    assert result.rmse["Fy"] < Q(0.5, "N")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fix": ["PCY1"]}, "not a coefficient"),
        ({"fix": {"a3": 1000}}, "unit matters"),
        ({"fix": {"b5": Q(-1, "1/N")}}, "not finite where the fit starts"),
        ({"start": "mf61-example"}, "not for bakker1987"),
        ({"loss": "l2"}, "no loss"),
        ({"axes": "din"}, "no axes"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mfref.MfrefError, match=message):
        mfref.fit(ROWS, "bakker1987", **options)


def test_a_model_with_no_recipe_is_refused(monkeypatch):
    monkeypatch.setattr(models, "NAMES", [*models.NAMES])
    monkeypatch.setattr(models, "_registered", {})
    models.register(replace(models.version_named("road"), name="bare", recipes={}))
    with pytest.raises(mfref.UsageError, match="no recipes"):
        mfref.fit(ROWS, "bare")


def test_importing_mfref_does_not_import_the_solver():
    code = "import mfref, sys; assert callable(mfref.fit); assert not {'numpy', 'sympy', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "rows.csv").open("wb") as file:
        write_table(file, ROWS.columns, ROWS.units)
    return lambda line: CliRunner().invoke(main, ["fit", *line.split()])


def test_the_command_writes_a_set_and_reports(run):
    done = run("rows.csv --model bakker1987 --out tyre.toml")
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "Wrote tyre.toml.")
    assert "Fz = 3500 N" in done.stdout
    assert rmse_on(mfref.load("tyre.toml"), "Fy", ROWS) < 1e-6


def test_json_stays_clean_while_progress_shows(run, monkeypatch):
    monkeypatch.setattr("mfref.cli.printing._QUIET_SECONDS", -1)
    done = run("rows.csv --start bakker1987 --start a2=900N/kN --fix A0=1.35 --fix b0,c0 --format json")
    report = json.loads(done.stdout)
    assert "fitting Fy in pure slip" in done.stderr
    assert report["coefficients"]["a0"] == {"value": 1.35, "unit": "1", "standard_error": None}
    assert report["coefficients"]["b0"]["value"] == 1.65
    assert report["coefficients"]["a2"]["value"] == pytest.approx(1011, rel=0.02)
    assert report["scores"][0].keys() == {"output", "load", "table", "rows", "rmse", "unit", "r2"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rows.csv --out rows.csv", "is an input"),
        ("rows.csv --model bakker1987 --out tyre.tir", "saved as .toml"),
        ("rows.csv --out nowhere/tyre.tir", "no folder"),
        ("rows.csv --fix FNOMIN=4000", "has no unit"),
        ("rows.csv --fix FNOMIN=4m", "needs a force"),
        ("rows.csv --fix FNOMIN=0N", "FNOMIN is 0 N"),
        ("rows.csv --start basic --start road-dry", "one set"),
        ("absent.csv", "Cannot read"),
    ],
)
def test_the_command_refuses_bad_input(run, line, message):
    done = run(line)
    assert done.exit_code == 2
    assert message in done.stderr


def test_values_whose_variance_underflows_have_no_r2():
    alpha = np.linspace(-10, 10, 41)
    data = {"Fz": Q(4 + 0 * alpha, "kN"), "alpha": Q(alpha, "deg"), "Fy": Q(-1e3 * np.tanh(alpha / 4), "N")}
    faint = {"Fz": Q(2 + 0 * alpha, "kN"), "alpha": Q(alpha, "deg"), "Fy": Q(-1e-170 * alpha, "N")}
    assert [score.r2 is None for score in mfref.fit([data, faint], "bakker1987").scores if score.load] == [True, False]
