"""mfref derive"""

import pytest
from click.testing import CliRunner

from mfref.cli import main

STIFFNESS = "bakker1987 Fy0 --wrt alpha --at alpha=0deg --at gamma=0deg"


def derive(arguments):
    return CliRunner().invoke(main, ["derive", *arguments.split()])


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (STIFFNESS, "dFy0_dalpha = -a3*sin(a4*atan(a5*Fz))   [N/rad]\nwith a3 = 1078 N/deg"),
        (f"{STIFFNESS} --axes adapted-sae", "= a3*sin(a4*atan(a5*Fz))"),
        (f"{STIFFNESS} --at Fz=4kN", "value: -58861.94"),
        (f"{STIFFNESS} --numbers", "= -61764.85"),
        (f"{STIFFNESS} --format latex", r"- a_{3} \sin"),
        (f"{STIFFNESS} --wrt Fz", "[1/rad]"),
        ("mf61-example Fy0 --wrt alpha", "\n  Kya = "),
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
        ("bakker1987 Fy0 --at a3=1", "--at takes inputs"),
        ("mf62-example Rl --wrt Fz --wrt alpha --expand", "Leave out --expand"),
    ],
)
def test_bad_input_ends_with_2(arguments, message):
    result = derive(arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
