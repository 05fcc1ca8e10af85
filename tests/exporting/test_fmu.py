"""Exported FMUs, as FMPy finds them."""

import io
import re
import shutil
import subprocess
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from exporting.runners import STRICT
from support import needs_package, needs_program, si

import mfref
from mfref import Q
from mfref.formats import fmi
from mfref.tyre import load_si

pytestmark = [pytest.mark.slow, needs_package("fmpy"), needs_program("cc")]

KINDS = ["CoSimulation", "ModelExchange"]
TYRE = "mf61-example"
FORCES = ["Fx", "Fy", "Mx", "My", "Mz"]


@pytest.fixture(scope="session")
def units(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fmus")

    def built(name):
        if not (path := folder / f"{name}.fmu").exists():
            tyre = mfref.load(TYRE, variant="transient" if name == "transient" else ())
            path.write_bytes(mfref.export(tyre, "fmu", name=name))
            zipfile.ZipFile(path).extractall(folder / name)
        return path

    return built


class Instance:
    """Reads and writes by name."""

    def __init__(self, path, kind):
        import fmpy

        self.description = fmpy.read_model_description(path)
        self.fmu = fmpy.instantiate_fmu(str(path.with_suffix("")), self.description, kind)
        self.fmu.setupExperiment()
        self.fmu.enterInitializationMode()
        self.fmu.exitInitializationMode()

    def references(self, names):
        known = {variable.name: variable.valueReference for variable in self.description.modelVariables}
        return [known[name] for name in names]

    def set(self, **values):
        self.fmu.setReal(self.references(values), list(values.values()))

    def get(self, *names):
        return np.array(self.fmu.getReal(self.references(names)))


@contextmanager
def instance(path, kind="CoSimulation"):
    yield (made := Instance(path, kind))
    made.fmu.terminate()
    made.fmu.freeInstance()


def simulated(path, kind, times, inputs, **options):
    import fmpy

    columns = np.broadcast_arrays(times, *inputs.values())
    signals = np.rec.fromarrays(columns, names=["time", *inputs])
    step = times[1] - times[0]
    return fmpy.simulate_fmu(path, fmi_type=kind, input=signals, stop_time=times[-1], output_interval=step, **options)


@pytest.mark.parametrize("name", ["steady", "transient"])
def test_it_is_valid_and_mfref_passes_it(units, command, name):
    from fmpy.validation import validate_fmu

    assert validate_fmu(str(units(name))) == []
    status, out, _ = command("check", TYRE, "--fmu", units(name))
    assert (status, "to double precision" in out) == (0, True), out
    assert command("check", "--fmu", units(name))[0] == 0


@pytest.mark.parametrize("kind", KINDS)
def test_the_steady_unit_gives_what_evaluate_does(units, kind):
    times = np.linspace(0, 1, 21)
    inputs = {"Fz": 2000 + 4000 * times, "kappa": 0.2 * np.sin(7 * times), "gamma": 0.05 * times}
    out = simulated(units("steady"), kind, times, inputs, start_values={"alpha": (5, "deg")}, output=[*FORCES, *inputs])
    given = {"Fz": Q(out["Fz"], "N"), "kappa": Q(out["kappa"], ""), "gamma": Q(out["gamma"], "rad")}
    expected = mfref.load(TYRE).evaluate(alpha=Q(5, "deg"), **given)
    assert np.ptp(out["Fz"]) > 3700
    for name in FORCES:
        np.testing.assert_allclose(out[name], si(getattr(expected, name)), rtol=1e-11, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_step_of_slip_relaxes_over_the_distance_rolled(units, kind):
    """The length and the forces were worked out apart from mfref's transient equations, for 4 kN and 1 deg."""
    sigma, speed, slip = 0.577210, 10.0, np.tan(np.radians(1))
    at = {"Fz": 4000.0, "Vx": speed, "Vy": speed * slip}
    with instance(units("transient")) as unit:
        at["omega"] = 30.0
        for _ in range(20):  # rolling freely
            unit.set(**at)
            at["omega"] = speed / unit.get("Re")[0]
    times = np.arange(31) * sigma / speed
    out = simulated(units("transient"), kind, times, at, relative_tolerance=1e-9)
    np.testing.assert_allclose(-out["v"] / sigma, slip * (1 - np.exp(-out["time"] * speed / sigma)), rtol=3e-6)
    np.testing.assert_allclose(out["Fy"][[0, 1, 3, 30]], [-44.362, -763.152, -1112.992, -1166.640], atol=2e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_parked_tyre_is_a_spring(units, kind):
    times = np.linspace(0, 1, 11)
    out = simulated(units("transient"), kind, times, {"Fz": 4000.0, "Vy": 1e-5}, relative_tolerance=1e-9)
    assert (out["Fy"][-1] - out["Fy"][1]) / (0.9 * 1e-5) == pytest.approx(-114_028, rel=1e-4)


@pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
@pytest.mark.parametrize(
    ("source", "options"),
    [(TYRE, {}), ("bakker1987", {"variant": ["transient", "uncoupled"], "axes": "sae"}), ("road-dry", {})],
)
def test_co_simulation_agrees_with_simulate_through_standstill_and_lift_off(units, tmp_path, source, options):
    path, tyre = units("transient"), mfref.load(source, **{"variant": "transient"} | options)
    if source != TYRE:
        tyre = tyre.changed({"SIGMA_X": Q(0.2, "m"), "SIGMA_Y": Q(0.5, "m"), "ROLLING_RADIUS": Q(0.3, "m")})
        (path := tmp_path / "tyre.fmu").write_bytes(mfref.export(tyre, "fmu"))
        zipfile.ZipFile(path).extractall(tmp_path / "tyre")
    choose, count, inner = np.random.default_rng(1).choice, 400, load_si(tyre)
    steps, speed = (
        choose([0.0, 1e-4, 0.01, 0.3, 50.0], count),
        choose([0.0, 0.0, 0.4, -1.0, 2.4, 2.6, 30.0, -9.0], count),
    )
    held = {
        "Fz": inner.sign("Fz") * choose([0.0, 1.0, 2500.0, 4000.0, 4000.0, 6000.0], count),
        "Vx": speed,
        "Vy": choose([0.0, 0.02, -0.1, 1.0], count),
        "omega": speed / 0.3 * choose([0.0, 1.0, 1.05], count) + choose([0.0, -0.2, 3.0], count),
    }
    held = {name: values for name, values in held.items() if name in inner.inputs}
    # Each level stands at both ends of its step, since simulate joins its samples by straight lines.
    times = np.repeat(np.append(0, np.cumsum(steps)), 2)[1:-1]
    history = {name: Q(np.repeat(values, 2), inner.symbol(name).si) for name, values in held.items()}
    expected = tyre.simulate(t=Q(times, "s"), **history)
    names = [name for name in ("u", "v", *FORCES) if name in (*inner.inputs, *inner.outputs)]
    found = []
    with instance(path) as unit:
        for row in range(count):
            unit.set(**{name: values[row] for name, values in held.items()})
            unit.fmu.doStep(times[2 * row], times[2 * row + 1] - times[2 * row])
            found.append(unit.get(*names))
    for name, values in zip(names, np.transpose(found), strict=True):
        np.testing.assert_allclose(values, si(getattr(expected, name))[1::2], rtol=1e-8, atol=1e-9, err_msg=name)


def test_a_step_that_fails_leaves_the_state(units):
    from fmpy.fmi1 import FMICallException

    with instance(units("transient")) as unit:
        unit.set(v=0.002, Vy=np.nan)
        with pytest.raises(FMICallException):
            unit.fmu.doStep(0, 0.01)
        assert unit.get("v") == 0.002


_STATE = {"Fz": 3500.0, "gamma": 0.03, "mu": 0.9, "p": 2.3e5}
POINTS = {
    "steady": {**_STATE, "kappa": 0.04, "alpha": -0.06, "Vx": 21.0},
    "transient": {**_STATE, "u": 0.004, "v": -0.01, "Vx": 1.5, "Vy": 0.1, "omega": 5.5},
}


@pytest.mark.parametrize("name", POINTS)
def test_derivatives_and_dependencies_agree_with_differences(units, name):
    with instance(units(name), "ModelExchange") as unit:
        at, unknowns = POINTS[name], [*unit.description.outputs, *unit.description.derivatives]
        of = [unknown.variable.name for unknown in unknowns]

        def difference(direction):
            ends = []
            for side in (1e-6, -1e-6):
                unit.set(**{key: value + side * direction.get(key, 0) for key, value in at.items()})
                ends.append(unit.get(*of))
            unit.set(**at)
            return (ends[0] - ends[1]) / 2e-6

        for direction in [*({key: value} for key, value in at.items()), at]:
            expected = difference(direction)
            found = unit.fmu.getDirectionalDerivative(
                unit.references(of), unit.references(direction), [*direction.values()]
            )
            assert np.all(abs(found - expected) <= 1e-6 * abs(expected) + 1e-8 * abs(unit.get(*of))), direction
            for unknown, change in zip(unknowns, expected, strict=True):
                assert not change or direction.keys() & {variable.name for variable in unknown.dependencies}


def test_instances_are_independent_and_can_be_saved_and_reset(units):
    from fmpy.fmi1 import FMICallException

    with instance(units("steady")) as first, instance(units("steady")) as second:
        at_start = second.get("Fy")
        first.set(alpha=0.1)
        turning, saved = first.get("Fy"), first.fmu.serializeFMUstate(first.fmu.getFMUstate())
        assert second.get("Fy") == at_start != turning
        first.fmu.reset()
        assert first.get("Fy") == at_start
        second.fmu.setFMUstate(second.fmu.deSerializeFMUstate(saved))
        assert second.get("Fy") == turning
        for misuse in (lambda: first.set(Fy=1.0), lambda: first.fmu.getReal([999]), lambda: first.fmu.doStep(0, -1)):
            with pytest.raises(FMICallException):
                misuse()


def test_the_sources_alone_build_as_strict_c_and_two_units_link_together(units, tmp_path):
    """With the standard's own prefix, which FMPy's copy of the header leaves out."""
    shutil.copytree(fmi.headers(), tmp_path, dirs_exist_ok=True)
    header = (tmp_path / "fmi2Functions.h").read_text()
    prefixing = "#define paste(a, b) a##b\n#define joined(a, b) paste(a, b)\n#define fmi2FullName(name) joined(FMI2_FUNCTION_PREFIX, name)"
    (tmp_path / "fmi2Functions.h").write_text(header.replace("#define fmi2FullName(name) name", prefixing))
    sources = [units(name).with_suffix("") / "sources" / f"{name}.c" for name in POINTS]
    subprocess.run(
        ["cc", *STRICT, "-shared", "-fPIC", "-I.", *sources, "-o", "both.so", "-lm"], cwd=tmp_path, check=True
    )
    listed = subprocess.run(
        ["nm", "-D", "--defined-only", tmp_path / "both.so"], capture_output=True, text=True, check=True
    )
    functions = re.findall(r"#define (fmi2\w+) +fmi2FullName", header)
    assert len(functions) == 44
    assert set(re.findall(r" T ([a-z]\w*)", listed.stdout)) == {
        f"{name}_{each}" for name in POINTS for each in functions
    }


@pytest.mark.parametrize("absent", ["mfref.formats.fmi.find_spec", "shutil.which"])
def test_with_no_fmpy_or_no_compiler_it_holds_the_source_from_which_it_can_be_built(absent, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.warns(mfref.MfrefWarning, match="no binary.*(pip install fmpy|gcc)"):
        patch.setattr(absent, lambda _: None)
        (path := tmp_path / "tyre.fmu").write_bytes(mfref.export("road-dry", "fmu"))
    assert zipfile.ZipFile(path).namelist() == ["modelDescription.xml", "sources/tyre.c"]
    assert mfref.check(path, "road-dry").passed


def test_users_text_stays_text_and_the_same_tyre_gives_the_same_bytes():
    def exported(text):
        return mfref.export(replace(load_si("road-dry").parameters, name=text, description=text, source=text), "fmu")

    def described(content):
        return ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("modelDescription.xml")).attrib

    text = '轮胎 "/><a b="&amp; */ {{ 1 // 0 }} ??/\n#error \x00 \\'
    assert exported(text) == (content := exported(text))
    assert described(content)["description"].startswith('轮胎 "/><a b="&amp; */ {{ 1 // 0 }} ??/ #error \\:')
    assert described(content)["guid"] != described(exported("another"))["guid"]


def test_a_failed_export_leaves_the_file_whole(command, tmp_path, monkeypatch):
    (path := tmp_path / "my tyre.fmu").write_text("old")
    assert "needs a file" in command("export", "road-dry", "--to", "fmu")[2]
    assert "by all of its inputs" in command("export", "road-dry", "--out", path, "--wrt", "kappa")[2]
    with monkeypatch.context() as patch:
        patch.setenv("CFLAGS", "--no-such-option")
        assert "Cannot build the FMU" in command("export", "road-dry", "--out", path)[2]
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
    assert command("export", "road-dry", "--out", path)[::2] == (0, "Note: The model in 'my tyre.fmu' is named tyre.\n")
