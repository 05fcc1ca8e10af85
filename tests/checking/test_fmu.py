"""`check --fmu` on units that are built here from unit.c, around the manual's hand-written tyre."""

import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import EXAMPLES, needs_package, needs_program

import mfref
from mfref.checking.candidates import running
from mfref.formats import fmi
from mfref.tyre import load_si

pytestmark = [pytest.mark.slow, needs_package("fmpy"), needs_program("cc")]

TYRE = "bakker1987"
PLACES = ["Fz", "kappa", "alpha", "Fx", "Fy", "Vx", "Vy", "omega", "Re", "grip", "spare", "x", "y", "dx", "dy"]
UNITS = {
    "N": 'kg="1" m="1" s="-2"',
    "rad": 'rad="1"',
    "1": "",
    "m/s": 'm="1" s="-1"',
    "Grad": 'rad="1" factor="0.017453292519943295"',
    "deg": 'rad="1" factor="0.0174533"',
    "bags": 'kg="1" m="1" s="-2" factor="250" offset="1000"',
}
FORCES = {"Fx": "output N", "Fy": "output N"}
SLIPS = {"Fz": "input N", "kappa": "input 1", "alpha": "input rad", **FORCES}
ROLLING = {**SLIPS, "Vx": "input m/s"}
SPEEDS = {"Fz": "input N", "Vx": "input m/s", "Vy": "input m/s", "omega": "input rad/s", **FORCES}


def sources(version):
    """Every other function of the standard does nothing."""
    names = re.findall(r"#define (fmi\d\w+) +fmi\dFullName", (fmi.headers() / f"fmi{version}Functions.h").read_text())
    rest = (f'__attribute__((weak)) int no_{x}(void) __asm__("{x}"); int no_{x}(void) {{ return 0; }}\n' for x in names)
    own = {path.name: path.read_text() for path in (Path(__file__).with_name("unit.c"), EXAMPLES / "tyre.c")}
    return own | {"rest.c": "".join(rest)}


@pytest.fixture(scope="session")
def binaries(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("units"), {}
    for key, version, files in [(2, 2, ["rest.c"]), (3, 3, ["rest.c"]), ("partial", 2, [])]:
        for name, text in sources(version).items():
            (folder / name).write_text(text)
        flags = ["-shared", "-fPIC", "-O1", f"-DVERSION={version}", f"-I{fmi.headers()}"]
        subprocess.run(["cc", *flags, "unit.c", *files, "-o", "unit.so", "-lm"], cwd=folder, check=True)
        found[key] = (folder / "unit.so").read_bytes()
    return found


def description(variables, words="", version=2, kind="CoSimulation", flags=""):
    """`variables` gives the causality, then perhaps the unit, the name and more attributes, for places in unit.c."""
    lines, has_states = [], kind == "ModelExchange" and "relaxes" in words
    states = {"x": "local", "y": "local", "dx": "local", "dy": "local"} if has_states else {}
    for place, text in (states | variables).items():
        causality, unit, name, more = [*text.split(" ", 3), "", "", ""][:4]
        head = f'name="{name or place}" valueReference="{PLACES.index(place)}" causality="{causality}"'
        head += ' variability="fixed"' * (causality == "parameter")
        tail = f' unit="{unit}"' * bool(unit) + f' start="{int(place == "grip")}"' * (
            causality in ("input", "parameter")
        )
        lines.append(
            f"<ScalarVariable {head}><Real{tail} {more}/></ScalarVariable>"
            if version == 2
            else f"<Float64 {head}{tail} {more}/>"
        )
    rates = {
        2: '<Derivatives><Unknown index="3"/><Unknown index="4"/></Derivatives>',
        3: '<ContinuousStateDerivative valueReference="13"/><ContinuousStateDerivative valueReference="14"/>',
    }
    return f"""<fmiModelDescription fmiVersion="{version}.0" modelName="unit" {"guid" if version == 2 else "instantiationToken"}="{words}">
        <{kind} modelIdentifier="unit" {flags}/>
        <UnitDefinitions>{"".join(f'<Unit name="{name}"><BaseUnit {base}/></Unit>' for name, base in UNITS.items())}</UnitDefinitions>
        <TypeDefinitions>{'<SimpleType name="Angle"><Real unit="Grad"/></SimpleType>' * (version == 2)}</TypeDefinitions>
        <ModelVariables>{"".join(lines)}</ModelVariables><ModelStructure>{rates[version] * has_states}</ModelStructure>
        </fmiModelDescription>"""


@pytest.fixture
def packed(tmp_path, monkeypatch):
    """Writes an archive, and afterwards requires that nothing is left where temporary folders go."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def write(files, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(path := tmp_path / "unit.fmu", "w", method) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path

    yield write
    assert not list(scratch.glob("mfref-*"))


@pytest.fixture
def unit(packed, binaries):
    import fmpy

    def write(variables=SLIPS, words="", version=2, kind="CoSimulation", binary=None, any_step=True):
        flags = 'canHandleVariableCommunicationStepSize="true"' * (any_step and kind == "CoSimulation")
        library = f"binaries/{fmpy.platform if version == 2 else fmpy.platform_tuple}/unit{fmpy.sharedLibraryExtension}"
        text = description(variables, words, version, kind, flags)
        return packed({"modelDescription.xml": text, library: binaries.get(binary or version, binary)})

    return write


def passes(path, **options):
    report = mfref.check(mfref.Fmu(path), TYRE, **options)
    assert report.passed and not report.findings, report
    assert [found.output for found in report.outputs] == ["Fx", "Fy"]
    assert all(found.error < 1e-5 for found in report.outputs), report
    return report


@pytest.mark.parametrize("kind", ["CoSimulation", "ModelExchange"])
@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("words", ["", "relaxes"])
def test_a_right_unit_passes(unit, version, kind, words):
    report = passes(unit(ROLLING, words, version, kind))
    assert any("take time to settle" in note for note in report.notes) == bool(words)


@pytest.mark.parametrize(
    ("words", "any_step"), [("lags", True), ("lags", False), ("relaxes explicit", True), ("unresettable", True)]
)
def test_it_is_stepped_in_the_way_that_it_can_bear(unit, words, any_step):
    passes(unit(ROLLING, words, any_step=any_step))


def test_a_slow_tyre_is_waited_for(unit):
    report = passes(unit(ROLLING, "relaxes"), signature="Fz [N], kappa [1], alpha [rad], Vx=0.01 -> Fx [N], Fy [N]")
    assert not any("Vx" in note for note in report.notes)


@pytest.mark.parametrize("version", [2, 3])
def test_degrees_that_are_taken_for_radians_are_named(unit, command, version):
    status, out, _ = command("check", TYRE, "--fmu", unit({**SLIPS, "alpha": "input deg"}, version=version))
    assert status == 1
    assert "1. [angle-unit] alpha is multiplied by 57.3" in out


@pytest.mark.parametrize(
    ("changes", "words", "signature"),
    [
        ({"alpha": "input deg SA"}, "degrees", "alpha [deg] as SA"),
        ({"alpha": "input Grad tyre.slip_angle"}, "degrees", "alpha [rad] as tyre.slip_angle"),
        ({"alpha": 'input  alpha_in declaredType="Angle"'}, "degrees", "alpha [rad] as alpha_in"),
        ({"alpha": "input  alpha_deg"}, "degrees", "alpha [deg] as alpha_deg"),
        (
            {"Fz": "input bags 载荷", "Fy": "output newton out.lateralForce"},
            "offset",
            "Fy [newton] as out.lateralForce",
        ),
        ({name: SLIPS[name].replace("input", "parameter") for name in PLACES[:3]}, "parameters", "kappa [1]"),
    ],
)
def test_names_and_units_are_read_from_the_description(unit, changes, words, signature):
    report = passes(path := unit(SLIPS | changes, words))
    assert signature in report.signature
    with running(path, load_si(TYRE), report.signature, 20) as runner:  # it can be given back
        at = {name: values[:50] for name, values in report.comparison.evidence.inputs.items()}
        assert list(runner.run(at)["Fy"]) == list(report.comparison.evidence.outputs["Fy"][:50])


@pytest.mark.parametrize(
    ("changes", "said", "offered"),
    [
        ({"alpha": "input"}, "does not say the unit of alpha.", "Fz [N], kappa [1], alpha [?] -> Fx [N], Fy [N]"),
        ({"kappa": "input"}, "the unit of kappa.", "kappa [?],"),
        ({"Fy": "output kg"}, "the unit of Fy ('kg' is none for Fy)", "Fy [?]"),
        ({"Fz": "input N u1"}, "which input is the load (it has u1)", "Fz [?] as ?"),
        ({"Fx": "output N y1", "Fy": "output N y2"}, "a force or moment (it has y1 and y2)", "-> Fy [?] as ?"),
        ({"Fz": "input N left.Fz", "spare": "input N right.Fz"}, "which of left.Fz and right.Fz is Fz", "Fz [N] as ?"),
    ],
)
def test_what_is_missing_is_asked_for(unit, command, changes, said, offered):
    status, _, errors = command("check", TYRE, "--fmu", unit(SLIPS | changes))
    assert status == 2
    assert said in errors
    assert offered in errors.partition("--signature")[2]


def test_a_signature_maps_the_units_own_names(unit):
    own = {"Fz": "input  u[1]", "kappa": "input  u[2]", "alpha": "input  bus.angle", "Fx": "output  y1", "Fy": "output"}
    path = unit({**own, "grip": "parameter  road.mu", "spare": "input K heat"}, "degrees")
    signature = "Fz [N] as u[1], kappa [1] as u[2], alpha [deg] as bus.angle, road.mu={} -> Fx [N] as y1, Fy [N]"
    assert "Inputs left at their start values: heat (0)." in passes(path, signature=signature.format(1)).notes
    assert not mfref.check(path, TYRE, signature=signature.format(0.9)).passed
    with pytest.raises(mfref.UsageError, match=r"no input or parameter 'bus.angel'.*Did you mean bus.angle"):
        mfref.check(path, TYRE, signature=signature.format(1).replace("angle", "angel"))
    with pytest.raises(mfref.UsageError, match="of the type Real, so it cannot be 'dry'"):
        mfref.check(path, TYRE, signature=signature.format("'dry'"))


def test_a_unit_can_take_the_set(unit, packed):
    """In unit.c the parameter scales the forces, and so does a path that can be read."""
    with zipfile.ZipFile(unit({**SLIPS, "grip": "parameter  tyre.PCX1"})) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    text = b'<ScalarVariable name="tir" valueReference="0" causality="parameter" variability="fixed"><String start=""/></ScalarVariable>'
    files["modelDescription.xml"] = files["modelDescription.xml"].replace(b"</ModelV", text + b"</ModelV")
    tyre, found = load_si("mf61-example"), []
    for more in ("", "coefficients,", "tir,"):
        with running(packed(files), tyre, f"{more} Fz [N], alpha [rad] -> Fy [N]", 20) as runner:
            found += [*runner.run({"Fz": np.array([4e3]), "alpha": np.array([0.1])})["Fy"]]
    assert np.divide(found, found[0]) == pytest.approx([1, tyre.parameters.in_si("PCX1"), 2])


def test_an_input_can_be_held_and_its_min_and_max_are_kept(unit):
    path = unit({**SLIPS, "Fz": 'input N Fz min="500" max="7000"'}, "crashes")
    assert passes(path).coverage.ranges["Fz"] == (500, 7000)
    assert "Inputs held: Fz at 3 kN." in passes(path, at={"Fz": mfref.Q(3, "kN")}).notes


@pytest.mark.parametrize("kind", ["CoSimulation", "ModelExchange"])
def test_a_unit_that_takes_speeds_gets_them_by_its_own_radius(unit, kind):
    report = passes(
        unit({**SPEEDS, "omega": "input rad/s wheel.wheel_speed", "Re": "output m"}, "speeds relaxes grows", kind=kind)
    )
    assert "It gets kappa and alpha as omega and Vy, by its own rolling radius." in report.notes


def test_a_radius_that_nobody_knows_is_asked_for(unit):
    with pytest.raises(mfref.UsageError, match=r"Re=0\.3"):
        mfref.check(path := unit(SPEEDS, "speeds rigid"), TYRE)
    passes(path, signature="Fz [N], Vx [m/s], Vy [m/s], omega [rad/s], Re=0.29 -> Fx [N], Fy [N]")


def test_it_is_checked_with_no_tyre_and_identified(unit, command):
    path = unit(ROLLING, "relaxes", version=3)
    status, out, _ = command("check", "--fmu", path)
    assert (status, "Vx 5 m/s to" in out or "Vx 6 m/s to" in out) == (0, True), out
    assert "1987" in command("identify", "--fmu", path)[1].partition("\n")[0]


def test_it_makes_a_suite(unit, pytester):
    """Apart from the others, since pytester unloads what its test imports, and scipy cannot be loaded twice."""
    path = unit()
    pytester.makepyfile(f"import mfref\ntest_unit = mfref.suite(mfref.Fmu({str(path)!r}), {TYRE!r})")
    outcomes = pytester.runpytest_subprocess("-p", "no:cacheprovider").parseoutcomes()
    assert outcomes["passed"] > 10 and "failed" not in outcomes


@pytest.mark.parametrize(
    ("words", "options", "kind", "said"),
    [
        ("crashes", {}, "crash", "is killed by Abort"),
        ("hangs", {}, "timeout", "does not answer within 1 s"),
        ("refuses", {}, "crash", "fmi2DoStep failed with status 3 (error). It said: over 7 kN"),
        ("refuses", {"version": 3}, "crash", "fmi3DoStep failed with status 3 (error). It said: over 7 kN"),
        ("noisy", {}, "unsettled", "does not settle"),
        ("noisy", {"any_step": False}, "unsettled", "does not settle"),
        ("relaxes unstable", {"kind": "ModelExchange"}, "unsettled", "does not settle"),
    ],
)
def test_a_unit_that_breaks_down_gives_a_finding(unit, words, options, kind, said):
    (finding,) = mfref.check(unit(ROLLING, words, **options), TYRE, timeout=1 if kind == "timeout" else 20).findings
    assert (finding.kind, said in finding.message) == (kind, True), finding.message
    assert kind == "unsettled" or finding.values["Fz"] > 7000


def test_a_unit_with_no_binary_is_built_from_its_sources(packed):
    build = """<fmiBuildDescription fmiVersion="3.0"><BuildConfiguration modelIdentifier="unit"><SourceFileSet>
        <SourceFile name="unit.c"/><SourceFile name="rest.c"/><PreprocessorDefinition name="VERSION" value="3"/>
        </SourceFileSet></BuildConfiguration></fmiBuildDescription>"""
    files = {f"sources/{name}": text for name, text in (sources(3) | {"buildDescription.xml": build}).items()}
    files["modelDescription.xml"] = description(SLIPS, version=3)
    passes(packed(files))
    with pytest.raises(mfref.FileError, match=r"do not compile:\nsources/rest\.c"):
        mfref.check(packed(files | {"sources/rest.c": "not C"}), TYRE)
    with pytest.raises(mfref.FileError, match="outside its own folder"):
        mfref.check(packed(files | {"sources/buildDescription.xml": build.replace("rest.c", "../../rest.c")}), TYRE)


GOOD = description(SLIPS)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"unit/modelDescription.xml": GOOD}, "has no modelDescription.xml at its top level"),
        ({"modelDescription.xml": GOOD[:200]}, "Cannot read the modelDescription.xml"),
        ({"modelDescription.xml": "<other/>"}, "Cannot read the modelDescription.xml"),
        ({"modelDescription.xml": '<fmiModelDescription fmiVersion="1.0" numberOfContinuousStates="0"><ModelVariables/></fmiModelDescription>'}, "is of FMI 1"),
        ({"modelDescription.xml": description(SLIPS, version=3, kind="ScheduledExecution")}, "offers neither"),
        ({"modelDescription.xml": GOOD.replace('Identifier="unit"', 'Identifier="../../unit"')}, "not a name"),
        ({"modelDescription.xml": GOOD, "binaries/win32/unit.dll": ""}, "only binaries for win32, and lists no sources"),
        ({"modelDescription.xml": GOOD, "../outside": ""}, "outside its own folder"),
        ({"modelDescription.xml": GOOD, "a\\..\\..\\outside": ""}, "outside its own folder"),
        ({"modelDescription.xml": GOOD, "resources/large": "0" * 10**7}, "unpacks to more than"),
    ],
)  # fmt: skip
def test_an_archive_that_cannot_be_used_gives_a_message(packed, command, monkeypatch, files, said):
    monkeypatch.setattr("mfref.checking.candidates.fmu_archive._MOST_BYTES", 10**7)
    status, _, errors = command("check", TYRE, "--fmu", packed(files))
    assert (status, said in errors) == (2, True), errors


def test_a_damaged_file_or_binary_gives_a_message(unit, command, tmp_path):
    def said(path):
        status, _, errors = command("check", TYRE, "--fmu", path)
        assert status == 2 and "scratch" not in errors
        return errors

    assert "undefined symbol: fmi2" in said(unit(binary="partial"))
    assert "Failed to load shared library" in said(unit(binary=b"text"))
    assert "Failed to instantiate" in said(unit(words="unlicensed"))
    assert "No such file" in said(tmp_path / "absent.fmu")
    whole = (path := unit()).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    assert "is damaged" in said(path)
    path.write_bytes(whole[:2000] + bytes(100) + whole[2100:])
    assert "Cannot unpack" in said(path)


def test_what_is_not_installed_is_named(unit, packed, command, monkeypatch):
    listed = GOOD.replace('"unit" />', '"unit"><SourceFiles><File name="unit.c"/></SourceFiles></CoSimulation>')
    monkeypatch.delenv("CC", raising=False)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    assert "install a C compiler" in command("check", TYRE, "--fmu", packed({"modelDescription.xml": listed}))[2]
    monkeypatch.setattr(fmi, "find_spec", lambda _: None)
    assert "pip install fmpy" in command("check", TYRE, "--fmu", unit())[2]
