"""MF 5.2 to 6.2 against MFeval and OpenTire, and each place where the default or the book departs from MFeval."""

import handwritten
import numpy as np
import pytest
from support import DATA, SHARED, needs_shared, read_columns, si

import mfref
from mfref import Q

pytestmark = pytest.mark.filterwarnings("ignore::mfref.MfrefWarning")

INPUTS = ("Fz", "kappa", "alpha", "gamma", "phit", "Vx", "p")
SWITCHES = {
    "capped": ["limits"],
    "limits": ["limits"],
    "star": ["star"],
    "reverse_star": ["star"],
    "turnslip": ["turn-slip"],
}
RADII = ("Rl", "rho", "cz")
OTHERS = [path for path in sorted((SHARED / "golden" / "mfeval").glob("*.csv")) if not path.name.startswith("dense")]
POINT = {"Fz": Q(5, "kN"), "kappa": Q(0.08, ""), "alpha": Q(0.1, "rad"), "gamma": Q(0.1, "rad"), "Vx": Q(20, "m/s")}


def dense(version, *variants):
    return mfref.load(DATA / "mfeval" / f"dense{version}.tir", variant=variants)


def value(tyre, name, **changes):
    return si(tyre.evaluate(name, **POINT | changes)[name])


def assert_golden(path, folder):
    name, kind, _ = path.name.split(".")
    tyre = mfref.load(folder / f"{name}.tir", variant=["mfeval", *SWITCHES.get(kind, [])])
    columns = read_columns(path)
    outputs = list(columns)[7:33]
    assert len(outputs) == 26
    if (name, kind) == ("dense52", "turnslip"):  # MFeval goes through complex numbers in every row
        outputs = [output for output in outputs if output not in ("Mz", "Mz0", "Mzr")]
    solved = si(columns["Rl_ok"]) == 1
    for names, rows in [([output for output in outputs if output not in RADII], slice(None)), (RADII, solved)]:
        results = tyre.evaluate(*names, **{each: columns[each][rows] for each in INPUTS})
        for output in names:
            golden = columns[output][rows]
            allowed = 1e-4 if output in RADII else 1e-6 if kind == "turnslip" else 1e-8 if output == "omega" else 1e-9
            scale = np.maximum(abs(golden.m), 1e-3 * abs(golden.m).max(initial=0))
            assert np.all(abs(results[output].m_as(golden.u) - golden.m) <= allowed * scale), output


@pytest.mark.parametrize("path", sorted((DATA / "mfeval").glob("*.csv")), ids=lambda path: path.stem)
def test_mfeval_on_the_dense_tyres(path):
    assert_golden(path, path.parent)


@needs_shared
@pytest.mark.parametrize("path", OTHERS or [None], ids=lambda path: path and path.stem)
def test_mfeval_on_public_files(path):
    assert_golden(path, SHARED / "tir")


def test_the_default_matches_opentire():
    columns = read_columns(DATA.parent / "specs" / "opentire.csv")
    expected = {name: columns.pop(name) for name in ("Fx", "Fy", "Mx", "My", "Mz")}
    found = dense(52).changed(LFZO=1).evaluate(**columns)
    for name, values in expected.items():
        np.testing.assert_allclose(si(found[name]), si(values), rtol=0, atol=2e-6)


def test_the_default_agrees_with_code_written_by_hand():
    low, high = [600, -1, -0.6, -0.19, 5, 1.6e5], [9000, 0.8, 0.6, 0.2, 45, 3e5]
    columns = np.random.default_rng(0).uniform(low, high, (400, 6)).T
    expected = handwritten.mf61(*columns, everything=True)
    units = {"Fz": "N", "kappa": "", "alpha": "rad", "gamma": "rad", "Vx": "m/s", "p": "Pa"}
    found = dense(61).evaluate(
        *expected, **{name: Q(column, unit) for (name, unit), column in zip(units.items(), columns, strict=True)}
    )
    assert len(found) == 26
    for name, values in expected.items():
        np.testing.assert_allclose(si(found[name]), values, rtol=0, atol=1e-9 * abs(values).max(), err_msg=name)


class TestTheDefaultMendsMfeval:
    def test_every_curvature_factor_is_capped(self):
        steep = {"PEX1": 2, "PEY1": 2, "QEZ1": 2, "REX1": 2, "REY1": 2}
        for name in ("Ex", "Ey", "Et", "Exa", "Eyk"):
            assert value(dense(61).changed(steep), name) == 1 < value(dense(61, "mfeval").changed(steep), name)

    @pytest.mark.parametrize(("key", "term"), [("LGAX", "mux"), ("LGAY", "Fy0"), ("LGAZ", "Dt")])
    def test_camber_scaling_is_honoured(self, key, term):
        plain = {"LGAX": 1, "LGAY": 1, "LGAZ": 1}
        scaled = plain | {key: 1.5}
        assert value(dense(52).changed(scaled), term) == pytest.approx(
            value(dense(52).changed(plain), term, gamma=Q(0.15, "rad"))
        )
        assert value(dense(52, "mfeval").changed(scaled), term) == pytest.approx(value(dense(52).changed(plain), term))

    def test_the_residual_torque_keeps_its_sign_at_large_slip_with_star(self):
        small, large = ({"alpha": Q(angle, "rad")} for angle in (0.1, 1.1))
        assert value(dense(61, "star"), "Dr", **large) / value(dense(61, "star"), "Dr", **small) == pytest.approx(
            np.cos(1.1) / np.cos(0.1)
        )
        assert value(dense(61, "star", "mfeval"), "Dr", **large) * value(dense(61, "star"), "Dr", **large) < 0

    def test_the_taper_of_my_is_symmetric_about_lock(self):
        either_side = {"kappa": Q([-1.05, -0.95, -1.2], "")}
        mended, faulty = (value(dense(61, *variant), "lock", **either_side) for variant in ((), ("mfeval",)))
        assert (mended[0], mended[2]) == (pytest.approx(-mended[1]), -1)
        assert faulty[2] > 0.9

    def test_the_camber_stiffness_of_52_is_the_slope_of_its_curve(self):
        tyre = dense(52).changed(PHY1=0, PHY2=0, PVY1=0, PVY2=0, LGAY=1)
        slope = si(tyre.camber_stiffness(Fz=POINT["Fz"]))
        assert value(tyre, "Kyg0") == pytest.approx(slope, rel=1e-8)
        assert value(mfref.load(tyre, variant="mfeval"), "Kyg0") != pytest.approx(slope, rel=1e-2)

    def test_the_camber_torque_of_turn_slip_is_that_of_plain_camber(self):
        tyre = dense(61).changed(QDZ6=0, QDZ7=0, PPZ2=0)
        plain = value(tyre, "Dr") / (0.1 * np.cos(0.1) * handwritten.DENSE61.LMUY)
        assert value(mfref.load(tyre, variant="turn-slip"), "Kzgr0") == pytest.approx(plain)
        assert value(mfref.load(tyre, variant=["turn-slip", "mfeval"]), "Kzgr0") != pytest.approx(plain, rel=0.1)

    def test_the_force_on_the_trail_has_no_spin(self):
        spin = {"phit": Q(0.5, "1/m")}
        assert value(dense(61, "turn-slip"), "Fy_trail", **spin) == pytest.approx(value(dense(61), "Fy_trail"))
        assert value(dense(61, "turn-slip", "mfeval"), "Fy_trail", **spin) != pytest.approx(
            value(dense(61), "Fy_trail"), rel=0.01
        )

    def test_turn_slip_is_finite_without_path_curvature(self):
        assert np.isfinite(value(dense(61, "turn-slip"), "Mz", phit=Q([0, 1e-9, 5], "1/m"))).all()

    def test_spin_gives_a_side_force_in_52(self):
        at = {"alpha": Q(0, "rad"), "gamma": Q(0, "rad"), "phit": Q([-0.3, 0.3], "1/m")}
        assert (
            np.ptp(value(dense(52, "turn-slip"), "Fy0", **at))
            > 1000
            > 1
            > np.ptp(value(dense(52, "turn-slip", "mfeval"), "Fy0", **at))
        )

    @pytest.mark.parametrize("variant", [(), ("mfeval",)])
    def test_a_linear_spring_deflects(self, variant):
        tyre = dense(61, *variant).changed(Q_FZ2=0, Q_V2=0, Q_FCX=0, Q_FCY=0, PFZ1=0)
        assert value(tyre, "rho") == pytest.approx(5000 / 210200)

    def test_the_loaded_radius_of_62_carries_the_load_and_lies_below_the_free_radius(self):
        columns = read_columns(DATA / "mfeval" / "dense62.steady.csv")
        rows = {name: columns[name][si(columns["Rl_ok"]) == 1] for name in INPUTS}
        tyre = dense(62)
        Rl, free, rho, stiffening, qFz1 = map(
            si, tyre.evaluate("Rl", "R_omega", "rho", "stiffening", "qFz1", **rows).values()
        )
        squash = rho / 0.32799
        np.testing.assert_allclose(stiffening * 3850 * (qFz1 * squash + 10.927 * squash**2), si(rows["Fz"]), rtol=1e-11)
        assert np.all(Rl < free)
        assert np.any(si(dense(62, "mfeval").evaluate("Rl", **rows).Rl) > free)

    def test_a_radius_with_no_root_is_an_error_and_the_forces_still_work(self):
        light = {"Fz": Q([5000, 500], "N"), "kappa": Q(0, ""), "alpha": Q(0, "rad"), "gamma": Q(0.2, "rad")}
        with pytest.raises(
            mfref.RangeError, match=r"Rl \(loaded radius\) has no solution at Fz = 0.5 kN.*1 of 2 points"
        ):
            value(dense(62), "Rl", **light)
        assert np.isfinite(value(dense(62), "Fy", **light)).all()


class TestTheBook:
    """Each row where the book differs, worked out from the default's terms."""

    K = handwritten.DENSE61

    def terms(self, names, tyre=None):
        return [value(tyre or dense(61, "book"), name) for name in names.split()]

    def test_slips_and_friction(self):
        assert self.terms("alpha_star gamma_star") == pytest.approx([np.tan(0.1), np.sin(0.1)])
        scale = self.K.LMUX / (1 + 0.3 * 20 * np.hypot(0.08, np.tan(0.1)) / self.K.LONGVL)
        assert self.terms("lmux lmux_shift", dense(61, "book").changed(LMUV=0.3)) == pytest.approx(
            [scale, 10 * scale / (1 + 9 * scale)]
        )

    def test_aligning_moment(self):
        Kx, Ky, at, ar, Bt, Ct, Dt, Et, Br, Dr, Fx, Fy, dfz = self.terms(
            "Kxk Kya alpha_t alpha_r Bt Ct Dt Et Br Dr Fx Fy dfz"
        )
        k, cosine = self.K, 20 / (20 / np.cos(0.1) + 0.1)
        at, ar = (np.hypot(angle, Kx / Ky * 0.08) * np.sign(angle) for angle in (at, ar))
        arm = (
            k.UNLOADED_RADIUS
            * k.LS
            * (k.SSZ1 + k.SSZ2 * Fy / (k.FNOMIN * k.LFZO) + (k.SSZ3 + k.SSZ4 * dfz) * np.sin(0.1))
        )
        upright = value(dense(61, "book"), "Gyk", gamma=Q(0, "rad")) * value(
            dense(61, "book"), "Fy0", gamma=Q(0, "rad")
        )
        Mz = (
            -Dt * np.cos(handwritten.theta(Bt, Ct, Et, at)) * upright + Dr * np.cos(np.arctan(Br * ar))
        ) * cosine + arm * Fx
        assert self.terms("Mz") == pytest.approx([Mz], rel=1e-9)

    def test_camber_acts_on_the_trail_by_its_size(self):
        both = {"gamma": Q([-0.1, 0.1], "rad")}
        for name in ("Bt", "Dt"):
            assert np.ptp(value(dense(61, "book"), name, **both)) == 0 < np.ptp(value(dense(61), name, **both))

    def test_moments(self):
        book = dense(61, "book")
        assert value(book, "Mx") == value(book.changed(QSX12=1, QSX13=1, QSX14=1), "Mx")
        book, star = (tyre.changed(QSY2=0) for tyre in (book, dense(61, "star")))
        assert value(book, "My") == pytest.approx(-value(star, "My") * 5000 / self.K.FNOMIN)


def test_grip_scales_the_peaks_and_keeps_the_slopes():
    names = ("Dx", "Dy", "Kxk", "Kya")
    ratios = [value(dense(61), name, mu=Q(0.4, "")) / value(dense(61), name) for name in names]
    assert ratios == pytest.approx([0.4, 0.4, 1, 1])


def test_the_other_side_is_the_mirror_image():
    left, right = (mfref.load(dense(61, "turn-slip"), side=side) for side in ("left", "right"))
    at = {"phit": Q(0.2, "1/m")}
    mirrored = {"alpha": -POINT["alpha"], "gamma": -POINT["gamma"], "phit": -at["phit"]}
    for name in ("Fx", "Fy", "Mx", "My", "Mz", "Fy0", "Mz0", "Mzr", "t", "Kya", "Kyg0", "Rl"):
        sign = -1 if name in ("Fy", "Mx", "Mz", "Fy0", "Mz0", "Mzr") else 1
        assert value(right, name, **at) == pytest.approx(sign * value(left, name, **mirrored), rel=1e-12), name
