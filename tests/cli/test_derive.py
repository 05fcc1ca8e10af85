"""mfref derive"""

import pytest
from click.testing import CliRunner

from mfref.cli import main

STIFFNESS = "bakker1987 Fy0 --wrt alpha --at alpha=0deg --at gamma=0deg"
BOOK = "mf61-example cornering_stiffness --at gamma=0deg --expand"
ONE_LINE = "cornering_stiffness = PKY1*FNOMIN*sin(PKY4*atan(Fz/(FNOMIN*PKY2)))   [N/rad]"


def derive(arguments):
    return CliRunner().invoke(main, ["derive", *arguments.split()])


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (STIFFNESS, "dFy0_dalpha = -a3*sin(a4*atan(a5*Fz))   [N/rad]\nwith a3 = 1078 N/deg"),
        (f"{STIFFNESS} --axes adapted-sae", "= a3*sin(a4*atan(a5*Fz))"),
        (f"{STIFFNESS} --at Fz=4kN", "value: -58861.94"),
        (f"{STIFFNESS} --numbers", "= -61764.85"),
        (f"{STIFFNESS} --format latex", r"-a_{3} \sin"),
        (f"{STIFFNESS} --wrt Fz", "[1/rad]"),
        ("mf61-example Fy0 --wrt alpha", "= Dy*cos(Cy*atan(w1))*Cy*dw1_dalpha/(1 + w1**2)   [N/rad]"),
        ("mf61-example Fy0 --wrt alpha", "\nNumerical guards, idle hooks, limits and fading are left out."),
        ("mf61-example Fy0 --wrt alpha --guards", "eps_K*if_negative(Kya, -1, 1)"),
        ("mf61-example muy", "*(1 - PDY3*gamma**2)*"),
        ("mf61-example Bxa", "*cos(atan(RBX2*kappa))*"),
        ("mf61-example cornering_stiffness --format latex", r"K_{y\alpha} &= p_{Ky1} F'_{z0} (1 + p_{py1} dp_{i})"),
        ("mf61-example cornering_stiffness --format latex", r"\lambda_{Ky\alpha}"),
        (f"{BOOK} --at LKY=1 --at LFZO=1 --at p=NOMPRES", ONE_LINE),
        (f"{BOOK} --unit-scaling --nominal-pressure", ONE_LINE),
        (f"{BOOK} --unit-scaling --nominal-pressure --at Fz=FNOMIN", "sin(PKY4*atan(FNOMIN/(FNOMIN*PKY2)))"),
        ("mf61-example Fy0 --no-shifts", "Fy0 = Dy*sin(Cy*atan(By*alpha - Ey*(By*alpha - atan(By*alpha))))   [N]"),
        ("bakker1987 Kya --at a3=1kN/deg --at Fz=4kN", "value: -54602.91"),
        ("bakker1987 cornering_stiffness --wrt Fz", "dcornering_stiffness_dFz = "),
        ("mf62-example Re --wrt Fz", "Re solves 0 = "),
    ],
)
def test_what_is_printed(arguments, shown):
    assert shown in derive(arguments).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("bakker1987 Fy0 --at alpha=5", "no unit"),
        ("bakker1987 Fy0 --at alpha=5rad", "past 90 deg"),
        ("bakker1987 Fy0 --at a3=1", "no unit"),
        ("bakker1987 Fy0 --at Dy=1N", "Dy is a term"),
        ("mf61-example Kya --at p=FNOMIN", "a coefficient in that unit"),
        ("mf62-example Rl --wrt Fz --wrt alpha --expand", "Leave out --expand"),
    ],
)
def test_bad_input_ends_with_2(arguments, message):
    result = derive(arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
