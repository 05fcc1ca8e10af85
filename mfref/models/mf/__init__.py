"""What MF 5.2, 6.1 and 6.2 share.

`state`, `forces`, `aligning`, `moments`, `radii` and `turn_slip` hold the physics, in the book's order. `limits` adds
clipping and fading to it, `departures` says where other sources differ, and `family` puts a version together.
The book, the paper and the manual are all cited second hand, as open implementations quote them.
"""

BOOK = "Pacejka 2012"
CHRONO = "Project Chrono"
MANUAL = "TNO MF-Tyre/MF-Swift 6.2 equation manual"
MATHWORKS = "MathWorks Vehicle Dynamics Blockset R2022b"
MFEVAL = "MFeval 4.3.1"
OPENTIRE = "OpenTire and Project Chrono"
OURS = "mfref"


def book(number: str) -> str:
    return f"{BOOK} ({number})"


def paper(number: str) -> str:
    return f"Besselink et al. 2010 ({number})"
