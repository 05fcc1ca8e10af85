"""Evaluation at any precision, and the error of float64 against it."""

import mpmath
import pytest
from benchmarks.precision import SETS, errors, quantities, rows
from tyres import edges, tyre_of

import mfref
from mfref import Q

POINT = {"Fz": Q(4, "kN"), "alpha": Q(5, "deg")}


@pytest.mark.parametrize("source", SETS, ids=lambda source: getattr(source, "stem", source))
@pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
def test_float64_is_within_1e_13_of_the_peak(source):
    assert 0 < max(errors(mfref.load(source), 25).values()) < 1e-13


def test_100_digits_against_the_formula_in_its_published_units():
    found = tyre_of("bakker1987").evaluate_precisely("Fy0", digits=100, **POINT).Fy0.m
    with mpmath.workdps(110):
        number, sin, atan = mpmath.mpf, mpmath.sin, mpmath.atan
        C, D, E = number("1.3"), number("-22.1") * 16 + 1011 * 4, number("-0.354") * 4 + number("0.707")
        Bx = 5 * 1078 * sin(number("1.82") * atan(number("0.208") * 4)) / (C * D)
        assert abs(number(found) / (D * sin(C * atan(Bx - E * (Bx - atan(Bx))))) + 1) < number(10) ** -99


def test_a_root_has_all_its_digits():
    coarse, fine = (tyre_of("dense62").evaluate_precisely("Rl", digits=digits, **POINT).Rl.m for digits in (50, 120))
    assert 0 < abs(fine - coarse) < 1e-50


def test_mpmath_keeps_its_own_precision_and_results_show_their_digits():
    before = mpmath.mp.dps
    shown = repr(tyre_of("bakker1987").evaluate_precisely("Dy", "Fy", digits=20, **POINT))
    assert mpmath.mp.dps == before
    assert "Dy=3690.4 N, Fy=-3389.6009850924672278 N" in shown


@pytest.mark.filterwarnings("ignore::mfref.RangeWarning")
@pytest.mark.parametrize("case", ["bakker1987", "pac94-example", "mf52-example limits", "dense62 turn-slip"])
def test_both_evaluations_take_the_same_branch_at_every_edge(case):
    tyre = tyre_of(case)
    for point in map(quantities, rows(edges(tyre))[::17]):
        fast, precise = tyre.evaluate(**point), tyre.evaluate_precisely(digits=20, **point)
        assert [float(x.m) for x in precise.values()] == pytest.approx([x.m for x in fast.values()], abs=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"digits": 0}, "digits is 0"), ({"Fz": Q([1, 2], "kN")}, "one point"), ({"Fz": 4000}, "bare number")],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(mfref.MfrefError, match=message):
        tyre_of("bakker1987").evaluate_precisely(**POINT | options)
