import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support import DATA, SHARED, needs_shared

from mfref.errors import FileError, MfrefError
from mfref.formats.tables import limits, read_table

SAMPLE = (DATA / "cornering.tdx").read_text()


def tydex(channels, constants=()):
    """From {key: (unit, values)} and (key, unit, value)."""
    lines = [
        "**HEADER",
        "**CONSTANTS",
        *(f"{key:10}{'a constant':30}{unit:10}{value}" for key, unit, value in constants),
    ]
    lines += ["**MEASURCHANNELS", *(f"{key:10}{'channel 1':30}{unit:10}1" for key, (unit, _) in channels.items())]
    rows = np.column_stack(np.broadcast_arrays(*(values for _, values in channels.values())))
    return "\n".join([*lines, "**MEASURDATA", *(" ".join(map(repr, row)) for row in rows.tolist()), "**END"]).encode()


def test_factors_offsets_and_constants():
    table = read_table(DATA / "cornering.tdx")
    first = {"Fz": 2000, "alpha": np.radians(-10), "gamma": 0, "Vx": 60 / 3.6, "p": 2.2e5, "Fy": 2176.56, "Mz": 1.3}
    assert {name: values[0] for name, values in table.columns.items()} == pytest.approx(first)
    assert (len(table), table.axes, table.place(1)) == (126, "iso", "cornering.tdx line 17")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "! a comment\n\n" + text.replace("\n", "\r\n").replace("**END", "  **END"),
        lambda text: text.replace("force                kN", "force              kN"),
        lambda text: text.replace("Slip angle ", "Slip angle   "),
        lambda text: "\n".join(" ".join(line.split()) for line in text.splitlines()),
        lambda text: text.replace("          ", "\t"),
        lambda text: text.replace("      2.00     -1000       0.0", "2.00000000-1000.0000       0.0"),
        lambda text: text.replace("**MEASURDATA", "**MODELPARAMETERS\nFZW 7\n**MEASURDATA 5\n! rows"),
    ],
)
def test_files_as_they_are_saved(change):
    clean, changed = read_table(SAMPLE.encode()), read_table(change(SAMPLE).encode())
    assert change(SAMPLE) != SAMPLE
    for name, values in clean.columns.items():
        assert_allclose(changed.columns[name], values)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("   1163.28       130", "   1163.28", "line 16 has 4 numbers for 5 channels"),
        ("1163.28", "1163,28", "line 16.*comma"),
        ("1163.28", "    nan", "line 16: Fy is not a finite"),
        ("kN  ", "deg ", "FZW.*needs a force"),
        ("kN  ", "    ", "no unit for Fz"),
        ("2         -100", "0         -100", "factor of FYW is 0"),
        ("MZW ", "FYW ", "FYW.* again"),
        ("2.2", "DRY", "INFLPRES.*not a finite number"),
        ("**MEASURDATA", "**END", "no rows"),
        ("**MEASURCHANNELS", "**COMMENTS", "no ..MEASURCHANNELS"),
    ],
)
def test_a_fault_is_named(old, new, message):
    with pytest.raises(MfrefError, match=message):
        read_table(SAMPLE.replace(old, new, 1).encode())


def test_limits(monkeypatch):
    monkeypatch.setattr(limits, "BLOCKS", 2)
    with pytest.raises(FileError, match="more than 2 sections"):
        read_table(SAMPLE.replace("**END", "**MEASURDATA\n1 2 3 4 5\n" * 2).encode())
    monkeypatch.setattr(limits, "ROWS", 100)
    with pytest.raises(FileError, match="more than 100 lines"):
        read_table(SAMPLE.encode())


@pytest.mark.parametrize("frame", "HC")
def test_loads_at_the_wheel_centre_come_to_the_contact_point(frame):
    gamma, radius = np.radians([-6.0, 0, 4]), 0.3
    force, moment = np.array([900.0, -2500, 4000]), np.array([35.0, -12, 48])
    lean = Rotation.from_euler("x", gamma[:, None])
    centre = lean.apply([0, 0, radius])
    forces, moments = np.tile(force, (3, 1)), moment - np.cross(centre, force)
    if frame == "C":
        forces, moments = lean.inv().apply(forces), lean.inv().apply(moments)
    channels = {"INCLANGL": ("rad", gamma), "DSTGRWHC": ("mm", 1000 * centre[:, 2])}
    channels |= {f"F{axis}{frame}": ("N", values) for axis, values in zip("XYZ", forces.T, strict=True)}
    channels |= {f"M{axis}{frame}": ("Nm", values) for axis, values in zip("XYZ", moments.T, strict=True)}
    table = read_table(tydex(channels))
    for name, expected in zip(("Fx", "Fy", "Fz", "Mx", "My", "Mz"), (*force, *moment), strict=True):
        assert_allclose(table.columns[name], expected)
    assert_allclose(table.channel("Rl").read(), radius)


def test_a_radius_is_asked_for_only_where_it_matters():
    channels = {"FZH": ("N", 4000), "FYH": ("N", [0, 900]), "INCLANGL": ("deg", 3), "MZH": ("Nm", [1, 2])}
    assert list(read_table(tydex(channels)).columns["Mz"]) == [1, 2]
    for more in ({"MXH": ("Nm", 5)}, {"FXH": ("N", 500)}):
        with pytest.raises(FileError, match="needs the loaded radius"):
            read_table(tydex(channels | more))
    sizes = [("OVALLDIA", "mm", 640), ("TYREDEFW", "mm", 20), ("NOMWIDTH", "mm", 205)]
    table = read_table(tydex(channels | {"MXH": ("Nm", 5), "INCLANGL": ("deg", 0)}, sizes))
    assert_allclose(table.columns["Mx"], [5, 5 - 0.3 * 900])
    assert table.dimensions == pytest.approx({"UNLOADED_RADIUS": 0.32, "WIDTH": 0.205})
    with pytest.raises(FileError, match="FZC to the contact point needs Fy"):
        read_table(tydex({"FZC": ("N", [4000]), "FXC": ("N", 1), "INCLANGL": ("deg", 3)}))


@needs_shared
def test_a_file_of_two_tables():
    table = read_table(SHARED / "tydex" / "generated_205_40R10.tdx")
    assert [np.isfinite(table.columns[name]).sum() for name in ("Fy", "Fx")] == [52, 54]
    assert table.columns["kappa"].min() == -0.8
