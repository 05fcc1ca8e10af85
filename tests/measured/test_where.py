"""Choosing rows, alike in every command."""

import json

import numpy as np
import pandas as pd
import pytest

import mfref
from mfref import Q
from mfref.measured import Reader
from mfref.tyre import load_si

TYRE = mfref.load("mf61-example")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Six sweeps of 10 s: two loads at three pressures. The first has a cold tyre, with a third less grip."""
    random, count = np.random.default_rng(0), 100
    p, Fz = (np.repeat(each.ravel(), count) for each in np.meshgrid([200.0, 230, 260], [3e3, 5e3], indexing="ij"))
    p, Fz = p + random.normal(0, 1, p.size), Fz + random.normal(0, 30, p.size)
    alpha, time = np.tile(np.linspace(-10, 10, count), 6), np.arange(p.size) / 10
    Fy = load_si(TYRE).evaluate_si(["Fy"], {"Fz": Fz, "p": p * 1e3, "alpha": np.radians(alpha)})["Fy"]
    frame = pd.DataFrame({"ET [s]": time, "Fz [N]": Fz, "p [kPa]": p, "alpha [deg]": alpha})
    frame["Fy [N]"], frame["tread [°C]"] = Fy * np.where(time < 10, 0.67, 1), np.where(time < 10, 20.5, 60.5)
    frame["run"], frame["stage"] = 101 + time // 20, np.where(time < 10, "warm-up", "test")
    frame.to_csv(path := tmp_path_factory.mktemp("run") / "run.csv", index=False)
    frame.to_excel(path.with_suffix(".xlsx"), index=False)
    return path, frame


@pytest.mark.parametrize("form", ["csv", "xlsx", "frame"])
@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("time>=10s", range(100, 600)),
        ("ET < 0.5 min", range(300)),
        ("t=10:19.9s", range(100, 200)),
        ("p=2.3bar", range(200, 400)),
        ("pressure!=230kPa", [*range(200), *range(400, 600)]),
        (["p=200kPa,260kPa", "Fz=5kN"], [*range(100, 200), *range(500, 600)]),
        ("tread>40degC", range(100, 600)),
        ("TREAD<100°F", range(100)),
        ("run=102", range(200, 400)),
        ("stage!=warm-up", range(100, 600)),
        ("gamma=0deg", range(600)),
    ],
)
def test_rows(run, form, where, rows):
    source = run[1] if form == "frame" else run[0].with_suffix(f".{form}")
    (table,) = Reader(where=where).tables([source])
    assert np.rint(table.channel("time").read() * 10).tolist() == list(rows)
    assert table.columns["Fz"] == pytest.approx(run[1]["Fz [N]"][list(rows)].to_numpy())


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("time", "put it in quotes"),
        ("10s<time<20s", "repeat it"),
        ("time>60", "has no unit"),
        ("p=83N", "needs a pressure"),
        ("Fz=4kN", r"No row has Fz=4kN\. Choose from 3 kN, 5 kN"),
        ("Fz=4,5kN", "comma"),
        ("tread>40", "needs its unit"),
        ("tred>40degC", "Did you mean tread"),
        ("run>3s", "bare number"),
        ("stage>a", "holds text"),
        ("time>2h", "from 0 to 59.9 s"),
        (["time<10s", "Fz=5kN"], "together"),
    ],
)
def test_a_criterion_that_cannot_be_met_says_why(run, where, message):
    with pytest.raises(mfref.MfrefError, match=message):
        Reader(where=where).tables([run[0]])


def test_a_column_that_was_turned_is_not_chosen_by_its_old_name():
    data = {"FZ [N]": [-900, -900], "SA [deg]": [2, -3], "IA [deg]": [0, 0], "FY [N]": [-500, 700]}
    assert Reader(where="alpha>0deg").tables([data])[0].columns["Fy"].tolist() == [-700]
    with pytest.raises(mfref.UsageError, match="write alpha"):
        Reader(where="SA>0deg").tables([data])


def test_quantities_and_a_table_with_no_row_left():
    early, late = ({"Fz": Q([1, 2], "kN"), "T": Q([t, t + 9], "degC"), "time": Q([t, t + 1], "min")} for t in (0, 50))
    (table,) = Reader(where=["time>3030s", "T>300K"]).tables([early, late])
    assert table.columns["Fz"].tolist() == [2000]
    assert "the data (1): kept 0 of 2 rows" in table.notes[-1]


@pytest.mark.slow
def test_every_function_leaves_out_the_cold_tyre(run):
    path, where = run[0], "time>=10s"
    assert mfref.fit(path, where=where).rmse["Fy"] < Q(1, "N") < Q(100, "N") < mfref.fit(path).rmse["Fy"]
    assert mfref.check(path, TYRE, where=where).passed
    assert not mfref.check(path, TYRE).passed
    assert "over all 500 rows" in mfref.plot.residuals(TYRE, path, where=where).axes[1].get_title("left")
    with pytest.raises(mfref.UsageError, match="picks rows of a table"):
        mfref.check(TYRE, TYRE, where=where)


def test_every_command_takes_it(run, command, tmp_path):
    path, where = run[0], ("--where", "time>=10s", "--where", "p=200kPa")
    assert json.loads(command("fit", path, *where, "--format", "json")[1])["scores"][0]["rows"] == 100
    assert len(command("eval", "mf61-example", "--points", path, *where, "--format", "csv")[1].splitlines()) == 101
    assert command("check", "mf61-example", "--table", path, *where)[0] == 0
    assert "kept 100 of 600" in command("check", "--table", path, *where)[1]
    assert "kept 100 of 600" in command("plot", path, *where, "--out", tmp_path / "a.png")[2]
    assert "100 rows" in command("show", path, *where)[1]


def test_show_lists_the_conditions_in_order(run, command):
    lines = [line.split() for line in command("show", run[0])[1].partition("Conditions\n")[2].splitlines()[1:]]
    assert [(round(float(Fz)), round(float(p)), float(start)) for Fz, p, start, *_ in lines] == [
        (Fz, p, 20 * i + 10 * j) for i, p in enumerate((200, 230, 260)) for j, Fz in enumerate((3, 5))
    ]


def test_the_picture_of_a_run_greys_what_is_not_chosen(run):
    figure = mfref.plot.run(run[0], where="time>=10s")
    labels = [" ".join(axes.get_ylabel().split()) for axes in figure.axes]
    assert labels == ["Fz [kN]", "α [deg]", "p [kPa]", "Fy [N]", "Temperature [°C]"]
    grey, chosen = figure.axes[0].lines
    assert grey.get_ydata() == pytest.approx(run[1]["Fz [N]"].to_numpy() / 1000)
    assert chosen.get_xdata()[np.isfinite(chosen.get_ydata())].min() == 10
