"""The classic forms against values that other implementations computed."""

import handwritten
import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from support import DATA, SHARED, needs_shared, read_columns, si

import mfref
from mfref import Q
from mfref.tyre import load_si

BAKKER = mfref.load("bakker1987")
KN, DEG, PERCENT = (Q(1, unit) for unit in ("kN", "deg", "percent"))


@pytest.mark.parametrize("name", ["basic", "combined", "pure-lateral", "pure-longitudinal"])
def test_the_tutorial_listings_are_matched_to_a_nanonewton(name):
    tyre = mfref.load("basic", axes="adapted-sae") if name == "basic" else mfref.load(BAKKER, variant="slip-weighted")
    columns = read_columns(DATA / "octave" / f"{name}.csv")
    expected = {force: columns.pop(force) for force in ("Fx", "Fy") if force in columns}
    results = tyre.evaluate(**columns)
    for force, values in expected.items():
        np.testing.assert_allclose(si(results[force]), si(values), rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    ("axis", "Fz", "B", "D", "E", "K", "y"),
    [
        ("y", 2, 0.2820, 1933.60, -0.001, 708.78, 1828.900),
        ("y", 4, 0.2141, 3690.40, -0.709, 1027.33, 3389.601),
        ("y", 6, 0.1571, 5270.40, -1.417, 1076.15, 4408.997),
        ("y", 8, 0.1186, 6673.60, -2.125, 1028.83, 4821.907),
        ("z", 2, 0.2794, -15.44, -3.034, -10.35, -3.182),
        ("z", 4, 0.2074, -52.64, -2.588, -26.20, -33.314),
        ("z", 6, 0.1608, -111.60, -2.702, -43.07, -99.085),
        ("z", 8, 0.1266, -192.32, -3.376, -58.43, -190.425),
        ("x", 2, 0.1559, 2202.80, 0.574, 566.56, 1878.125),
        ("x", 4, 0.1843, 4235.20, 0.614, 1288.16, 3823.682),
        ("x", 6, 0.2064, 6097.20, 0.606, 2076.60, 5687.148),
        ("x", 8, 0.2232, 7788.80, 0.550, 2868.85, 7429.810),
    ],
)
def test_the_1987_factors_to_their_printed_digits(axis, Fz, B, D, E, K, y):
    stiffness, output, per = {"x": ("Kxk", "Fx0", PERCENT), "y": ("Kya", "Fy0", DEG), "z": ("Kza", "Mz0", DEG)}[axis]
    names = (f"B{axis}", f"D{axis}", f"E{axis}", stiffness, output)
    found = mfref.load("bakker1987", axes="adapted-sae").evaluate(*names, Fz=Fz * KN, kappa=5 * PERCENT, alpha=5 * DEG)
    values = [si(value * scale) for value, scale in zip(found.values(), (per, 1, 1, per, 1), strict=True)]
    assert [round(value, places) for value, places in zip(values, (4, 2, 3, 2, 3), strict=True)] == [B, D, E, K, y]


def test_the_headline_values():
    at = {"Fz": 4 * KN}
    assert round(BAKKER.evaluate(alpha=5 * DEG, **at).Fy.m_as("N"), 2) == -3389.60
    assert round(BAKKER.evaluate(kappa=10 * PERCENT, **at).Fx.m_as("N"), 2) == 4234.44
    assert round(BAKKER.cornering_stiffness(**at).m_as("N/deg"), 2) == -1027.33
    assert round(BAKKER.evaluate("Kya", **at).Kya.m_as("N/deg"), 2) == -1027.33
    assert round(BAKKER.peak("Fy0", **at).slip.m_as("deg"), 4) == 9.3509


def test_the_faults_of_the_tutorial_listings_are_not_inherited():
    guide = BAKKER.changed(a1=Q(-22.3, "N/kN**2"), a6=Q(0.001, "1/kN**2"))
    assert round(guide.evaluate(Fz=4 * KN, alpha=5 * DEG).Fy.m, 2) == -3384.62
    assert round(BAKKER.evaluate(Fz=8 * KN, alpha=5 * DEG).Fy.m) == -4822
    assert guide.evaluate(Fz=mfref.weight(Q(300, "kg")), alpha=5 * DEG).Fy.m == pytest.approx(-2615, abs=1)
    origin = BAKKER.evaluate(Fz=4 * KN, gamma=3 * DEG)
    assert (origin.Fx, origin.Fy, round(origin.Fy.m, 1)) == (origin.Fx0, origin.Fy0, -258.2)
    assert not any(value.m for value in BAKKER.evaluate(Fz=0 * KN, alpha=5 * DEG, gamma=3 * DEG).values())
    with pytest.raises(mfref.RangeError, match=r"45\.7"):
        BAKKER.evaluate(Fz=300 * KN, alpha=5 * DEG)


def test_camber_and_grip_agree_with_code_written_by_hand():
    Fz, kappa, alpha, gamma, mu = (
        np.random.default_rng(0).uniform([0.1, -100, -20, -6, 0.1], [8, 100, 20, 6, 1.3], (500, 5)).T
    )
    found = BAKKER.evaluate(
        "Fx", "Fy", "Mz", Fz=Fz * KN, kappa=kappa * PERCENT, alpha=alpha * DEG, gamma=gamma * DEG, mu=Q(mu, "")
    )
    np.testing.assert_allclose(
        list(map(si, found.values())), handwritten.bakker(Fz, kappa, alpha, gamma, mu), rtol=0, atol=1e-9
    )


@pytest.mark.parametrize(
    ("surface", "peak", "tenth", "locked"),
    [
        ("dry", 0.1802, 0.955842, 0.914522),
        ("wet", 0.0882, 0.817116, 0.637175),
        ("snow", 0.3115, 0.228968, 0.285508),
        ("ice", 0.3894, 0.066476, 0.096151),
    ],
)
def test_the_road_table(surface, peak, tenth, locked):
    road = mfref.load(f"road-{surface}")
    assert list(road.evaluate(Fz=1 * KN, kappa=Q([0.1, 1], "")).Fx.m_as("kN").round(6)) == [tenth, locked]
    assert round(si(road.peak("Fx", Fz=1 * KN).slip), 4) == peak


@pytest.mark.parametrize(
    ("point", "expected"),
    [
        ((4, 5, 3, 0), (5729.836, 3647.093, -46.989)),
        ((4, 5, 3, 2), (5729.836, 3786.319, -40.079)),
        ((6, -10, -5, -2), (-7946.062, -6135.898, 32.071)),
    ],
)
def test_pac89_with_camber(point, expected):
    inputs = {"Fz": point[0] * KN, "kappa": point[1] * PERCENT, "alpha": point[2] * DEG, "gamma": point[3] * DEG}
    found = mfref.load("pac89-example", axes="adapted-sae").evaluate("Fx0", "Fy0", "Mz0", **inputs)
    assert tuple(round(value.m, 3) for value in found.values()) == expected


@needs_shared
def test_pac89_matches_every_value_of_the_spreadsheet_to_its_rounding():
    book = CalamineWorkbook.from_path(SHARED / "measurements" / "spreadsheet" / "Project2_TireCharacteristics.xls")
    cells = np.array(
        [row[:18] for row in book.get_sheet_by_name("Foglio1", load_merged_cells=False).to_python()[1:202]], dtype=float
    )
    tyre, loads, compared = mfref.load("pac89-example", axes="adapted-sae"), Q([2, 4, 6, 8, 10], "kN"), 0
    for first, slip, unit, output, sign in [
        (0, "kappa", "", "Fx0", 1),
        (6, "alpha", "deg", "Fy0", 1),
        (12, "alpha", "deg", "Mz0", -1),
    ]:
        printed = cells[:, first + 1 : first + 6]
        found = sign * tyre.evaluate(output, Fz=loads, **{slip: Q(cells[:, [first]], unit)})[output].m
        assert np.all(abs(found - printed) <= 0.5 * 10 ** (np.floor(np.log10(abs(printed))) - 4))
        compared += printed.size
    assert compared == 3015


def test_pac94_example():
    found = mfref.load("pac94-example").evaluate(Fz=4 * KN, kappa=5 * PERCENT, alpha=3 * DEG)
    assert (round(found.Fx0.m, 3), round(found.Fy0.m, 3)) == (4288.354, -2237.220)
    assert found.Mz0.m > 0


def test_every_pac94_coefficient_acts_as_the_published_form_says():
    rng = np.random.default_rng(94)
    keys = load_si(mfref.load("pac94-example")).version.coefficients
    k = {name: rng.uniform(0.01, 0.05) for name in keys} | {
        "a0": 1.4,
        "b0": 1.5,
        "c0": 2.3,
        "a2": 1100,
        "b2": 1200,
        "a3": -1000,
        "b4": 300,
    }
    k |= {"a4": 9, "c2": 9, "c4": 3, "DLON": 0.9, "DLAT": 1.1, "BCDLON": 1.2, "BCDLAT": 0.8}
    values = {
        name: Q(value, keys[name].unit.replace("%", "percent").replace("1/", "1 / ") if keys[name].unit != "1" else "")
        for name, value in k.items()
    }
    a, b, c = ([k.get(f"{letter}{index}") for index in range(21)] for letter in "abc")
    Fz, g, x = 4.5, -2.0, np.array([-6.0, 3.0])

    def curve(C, D, K, E, asymmetry, Sh, Sv):
        u = K / (C * D) * (x + Sh)
        return D * np.sin(C * np.arctan(u - E * (1 - asymmetry * np.sign(x + Sh)) * (u - np.arctan(u)))) + Sv

    expected = [
        curve(
            b[0],
            (b[1] * Fz + b[2]) * Fz * 0.9,
            (b[3] * Fz + b[4]) * Fz * np.exp(-b[5] * Fz) * 1.2,
            b[6] * Fz**2 + b[7] * Fz + b[8],
            b[13],
            b[9] * Fz + b[10],
            b[11] * Fz + b[12],
        ),
        curve(
            a[0],
            (a[1] * Fz + a[2]) * Fz * (1 - a[15] * g**2) * 1.1,
            a[3] * np.sin(2 * np.arctan(Fz / a[4])) * (1 - a[5] * abs(g)) * 0.8,
            a[6] * Fz + a[7],
            a[16] * g + a[17],
            a[8] * Fz + a[9] + a[10] * g,
            a[11] * Fz + a[12] + (a[13] * Fz + a[14]) * Fz * g,
        ),
        curve(
            c[0],
            (c[1] * Fz + c[2]) * Fz * (1 - c[18] * g**2),
            (c[3] * Fz + c[4]) * Fz * (1 - c[6] * abs(g)) * np.exp(-c[5] * Fz),
            (c[7] * Fz**2 + c[8] * Fz + c[9]) / (1 - c[10] * abs(g)),
            c[19] * g + c[20],
            c[11] * Fz + c[12] + c[13] * g,
            c[14] * Fz + c[15] + (c[16] * Fz + c[17]) * Fz * g,
        ),
    ]
    tyre = mfref.load("pac94-example", axes="sae").changed(values)
    found = tyre.evaluate("Fx0", "Fy0", "Mz0", Fz=-Fz * KN, kappa=x * PERCENT, alpha=x * DEG, gamma=g * DEG)
    np.testing.assert_allclose(list(map(si, found.values())), expected, rtol=1e-12)


@pytest.mark.parametrize("source", ["pac89-example", "mf61-example"])
def test_the_ellipse_is_the_published_one(source):
    kappa, alpha = np.array([0.05, -0.2, 0.6]), np.array([0.04, 0.1, -0.2])
    tyre = mfref.load(source, variant="ellipse", axes=mfref.load(source).parameters.axes)
    names = ["Fx", "Fy", "Fx0", "Fy0", "Dx", "Dy", "Kxk", "Kya", "SHx", "SHy", "SVx", "SVy"]
    found = tyre.evaluate(*names, Fz=5 * KN, kappa=Q(kappa, ""), alpha=Q(alpha, "rad"), gamma=2 * DEG)
    Fx, Fy, Fx0, Fy0, Dx, Dy, Kx, Ky, SHx, SHy, SVx, SVy = map(si, found.values())
    tan_beta = abs(np.sin(alpha + SHy + SVy / Ky) / (kappa + SHx + SVx / Kx))
    np.testing.assert_allclose(Fx, Fx0 / np.hypot(1, (Fx0 - SVx) * tan_beta / Dy), rtol=1e-12)
    np.testing.assert_allclose(Fy, Fy0 * tan_beta / np.hypot((Fy0 - SVy) / Dx, tan_beta), rtol=1e-12)


def test_similarity_reads_each_pure_curve_at_the_resultant_slip():
    tyre, at = mfref.load("bakker1987", variant="similarity"), {"Fz": 4 * KN}
    Kx, Ky, Dx, Dy = (abs(si(value)) for value in tyre.evaluate("Kxk", "Kya", "Dx", "Dy", **at).values())
    kappa, alpha = np.array([1e-7, 0.08]), np.array([2e-7, 0.06])
    nx, ny = Kx * kappa / Dx, Ky * alpha / Dy
    n = np.hypot(nx, ny)
    pure = tyre.evaluate(kappa=Q(n * Dx / Kx, ""), alpha=Q(n * Dy / Ky, "rad"), **at)
    found = tyre.evaluate(kappa=Q(kappa, ""), alpha=Q(alpha, "rad"), **at)
    np.testing.assert_allclose([si(found.Fx), si(found.Fy)], [nx / n * si(pure.Fx0), ny / n * si(pure.Fy0)], rtol=1e-12)
    assert si(found.Fx)[0] == pytest.approx(Kx * kappa[0])
