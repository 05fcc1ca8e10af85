"""The coefficients, by their .tir keys. One that has no neutral value is essential to the terms that use it."""

import re
from collections.abc import Callable
from math import inf
from typing import Any

from mfref.models.version import UnmodelledKey
from mfref.symbolic import Coefficient

SECTIONS: dict[str, str] = {}
"""The .tir section of each key, in the order of a file."""


def _notation(key: str) -> str:
    """The book's p_{Ky1} for PKY1, q_{sx1} for QSX1, and p_{Dy\\varphi 1} for PDYP1."""
    if not (found := re.fullmatch(r"([PQRS])_?([A-Z])([A-Z]*?)(P?)(\d+)", key)):
        return ""
    letter, factor, axis, spin, index = found.groups()
    is_capital = (len(axis) == 1 and factor in "BCDEFHKTV") or factor == "F"
    subscript = (factor if is_capital else factor.lower()) + axis.lower() + r"\varphi " * bool(spin)
    return f"{letter.lower()}_{{{subscript}{index}}}"


def _section(name: str) -> Callable[..., Coefficient]:
    def declare(key: str, meaning: str, neutral: float | None = None, unit: str = "1", **facts: Any) -> Coefficient:
        SECTIONS[key] = name
        return Coefficient(key, unit, meaning, neutral, **facts).typeset(_notation(key))

    return declare


_key = _section("MODEL")
LONGVL = _key("LONGVL", "measurement speed", unit="m/s", positive=True).typeset("V_{0}")
VXLOW = _key("VXLOW", "speed below which the low-speed rules act", 0, unit="m/s").typeset(r"V_{\mathrm{low}}")

_key = _section("DIMENSION")
UNLOADED_RADIUS = _key("UNLOADED_RADIUS", "free radius", unit="m", positive=True).typeset("R_{0}")
WIDTH = _key("WIDTH", "section width", unit="m").typeset("w")
ASPECT_RATIO = _key("ASPECT_RATIO", "section height over width").typeset(r"a_{\mathrm{ratio}}")
RIM_RADIUS = _key("RIM_RADIUS", "rim radius", 0, unit="m").typeset(r"R_{\mathrm{rim}}")

_key = _section("OPERATING_CONDITIONS")
INFLPRES = _key("INFLPRES", "inflation pressure", unit="Pa", positive=True)
NOMPRES = _key("NOMPRES", "nominal pressure", unit="Pa", positive=True).typeset("p_{i0}")

_key = _section("VERTICAL")
FNOMIN = _key("FNOMIN", "nominal load", unit="N", positive=True).typeset("F_{z0}")
VERTICAL_STIFFNESS = _key(
    "VERTICAL_STIFFNESS", "vertical stiffness at nominal load", unit="N/m", positive=True
).typeset("c_{z0}")
BREFF = _key("BREFF", "rolling radius: stiffness at low load").typeset(r"B_{\mathrm{reff}}")
DREFF = _key("DREFF", "rolling radius: peak").typeset(r"D_{\mathrm{reff}}")
FREFF = _key("FREFF", "rolling radius: stiffness at high load").typeset(r"F_{\mathrm{reff}}")
Q_RE0 = _key("Q_RE0", "free radius over UNLOADED_RADIUS", 1)
Q_V1 = _key("Q_V1", "growth of the radius with speed", 0).typeset("q_{V1}")
Q_V2 = _key("Q_V2", "vertical stiffness, by speed", 0).typeset("q_{V2}")
Q_FZ1 = _key("Q_FZ1", "load, by deflection; 0 takes it from VERTICAL_STIFFNESS", 0)
Q_FZ2 = _key("Q_FZ2", "load, by deflection squared", 0)
Q_FZ3 = _key("Q_FZ3", "load, by deflection and camber squared", 0)
Q_FCX = _key("Q_FCX", "vertical stiffness, by Fx", 0).typeset("q_{Fcx}")
Q_FCY = _key("Q_FCY", "vertical stiffness, by Fy", 0).typeset("q_{Fcy}")
Q_FCY2 = _key("Q_FCY2", "effect of Fy on vertical stiffness, by deflection", 0).typeset("q_{Fcy2}")
Q_CAM1 = _key("Q_CAM1", "deflection from camber, by radius", 0)
Q_CAM2 = _key("Q_CAM2", "deflection from camber, by radius squared", 0, unit="1/m")
Q_CAM3 = _key("Q_CAM3", "loss of deflection with camber", 0)
Q_FYS1 = _key("Q_FYS1", "Fy of least deflection, by camber", 0, unit="N")
Q_FYS2 = _key("Q_FYS2", "Fy of least deflection, by camber and radius", 0, unit="N")
Q_FYS3 = _key("Q_FYS3", "Fy of least deflection, by camber and radius squared", 0, unit="N")
PFZ1 = _key("PFZ1", "vertical stiffness, by pressure", 0)
BOTTOM_OFFST = _key("BOTTOM_OFFST", "distance from the rim at which the tyre bottoms", 0, unit="m").typeset(
    r"\Delta_{\mathrm{bottom}}"
)

_key = _section("STRUCTURAL")
LONGITUDINAL_STIFFNESS = _key(
    "LONGITUDINAL_STIFFNESS", "longitudinal carcass stiffness", unit="N/m", positive=True
).typeset("c_{x0}")
LATERAL_STIFFNESS = _key("LATERAL_STIFFNESS", "lateral carcass stiffness", unit="N/m", positive=True).typeset("c_{y0}")
PCFX1 = _key("PCFX1", "cx, by load", 0)
PCFX2 = _key("PCFX2", "cx, by load squared", 0)
PCFX3 = _key("PCFX3", "cx, by pressure", 0)
PCFY1 = _key("PCFY1", "cy, by load", 0)
PCFY2 = _key("PCFY2", "cy, by load squared", 0)
PCFY3 = _key("PCFY3", "cy, by pressure", 0)

_key = _section("CONTACT_PATCH")
Q_RA1 = _key("Q_RA1", "patch length, by root of load")
Q_RA2 = _key("Q_RA2", "patch length, by load", 0)
Q_RB1 = _key("Q_RB1", "patch width, by cube root of load")
Q_RB2 = _key("Q_RB2", "patch width, by load", 0)
Q_A1 = _key("Q_A1", "patch length, by root of load")
Q_A2 = _key("Q_A2", "patch length, by load", 0)

_key = _section("INFLATION_PRESSURE_RANGE")
PRESMIN = _key("PRESMIN", "lowest valid pressure", -inf, unit="Pa").typeset(r"p_{\min}")
PRESMAX = _key("PRESMAX", "highest valid pressure", inf, unit="Pa").typeset(r"p_{\max}")

_key = _section("VERTICAL_FORCE_RANGE")
FZMIN = _key("FZMIN", "lowest valid load", 0, unit="N").typeset(r"F_{z,\min}")
FZMAX = _key("FZMAX", "highest valid load", inf, unit="N").typeset(r"F_{z,\max}")

_key = _section("LONG_SLIP_RANGE")
KPUMIN = _key("KPUMIN", "lowest valid slip ratio", -inf).typeset(r"\kappa_{\min}")
KPUMAX = _key("KPUMAX", "highest valid slip ratio", inf).typeset(r"\kappa_{\max}")

_key = _section("SLIP_ANGLE_RANGE")
ALPMIN = _key("ALPMIN", "lowest valid slip angle", -inf, unit="rad").typeset(r"\alpha_{\min}")
ALPMAX = _key("ALPMAX", "highest valid slip angle", inf, unit="rad").typeset(r"\alpha_{\max}")

_key = _section("INCLINATION_ANGLE_RANGE")
CAMMIN = _key("CAMMIN", "lowest valid camber", -inf, unit="rad").typeset(r"\gamma_{\min}")
CAMMAX = _key("CAMMAX", "highest valid camber", inf, unit="rad").typeset(r"\gamma_{\max}")

_key = _section("SCALING_COEFFICIENTS")
LFZO = _key("LFZO", "scales the nominal load", 1, positive=True).typeset(r"\lambda_{Fz0}")
LCX = _key("LCX", "scales Cx", 1).typeset(r"\lambda_{Cx}")
LMUX = _key("LMUX", "scales longitudinal friction", 1).typeset(r"\lambda_{\mu x}")
LEX = _key("LEX", "scales Ex", 1).typeset(r"\lambda_{Ex}")
LKX = _key("LKX", "scales slip stiffness", 1).typeset(r"\lambda_{Kx\kappa}")
LHX = _key("LHX", "scales SHx", 1).typeset(r"\lambda_{Hx}")
LVX = _key("LVX", "scales SVx", 1).typeset(r"\lambda_{Vx}")
LGAX = _key("LGAX", "scales camber for Fx", 1).typeset(r"\lambda_{\gamma x}")
LCY = _key("LCY", "scales Cy", 1).typeset(r"\lambda_{Cy}")
LMUY = _key("LMUY", "scales lateral friction", 1).typeset(r"\lambda_{\mu y}")
LEY = _key("LEY", "scales Ey", 1).typeset(r"\lambda_{Ey}")
LKY = _key("LKY", "scales cornering stiffness", 1).typeset(r"\lambda_{Ky\alpha}")
LKYC = _key("LKYC", "scales camber stiffness", 1).typeset(r"\lambda_{Ky\gamma}")
LKYG = _key("LKYG", "scales camber stiffness, in Adams' name for it", 1).typeset(r"\lambda_{Ky\gamma,\mathrm{Adams}}")
LKZC = _key("LKZC", "scales the camber torque", 1).typeset(r"\lambda_{Kz\gamma}")
LHY = _key("LHY", "scales SHy", 1).typeset(r"\lambda_{Hy}")
LVY = _key("LVY", "scales SVy", 1).typeset(r"\lambda_{Vy}")
LGAY = _key("LGAY", "scales camber for Fy", 1).typeset(r"\lambda_{\gamma y}")
LTR = _key("LTR", "scales the trail", 1).typeset(r"\lambda_{t}")
LRES = _key("LRES", "scales the residual torque", 1).typeset(r"\lambda_{Mr}")
LGAZ = _key("LGAZ", "scales camber for Mz", 1).typeset(r"\lambda_{\gamma z}")
LXAL = _key("LXAL", "scales the effect of alpha on Fx", 1).typeset(r"\lambda_{x\alpha}")
LYKA = _key("LYKA", "scales the effect of kappa on Fy", 1).typeset(r"\lambda_{y\kappa}")
LVYKA = _key("LVYKA", "scales the Fy that kappa induces", 1).typeset(r"\lambda_{Vy\kappa}")
LS = _key("LS", "scales the arm of Fx", 1).typeset(r"\lambda_{s}")
LMX = _key("LMX", "scales Mx", 1).typeset(r"\lambda_{Mx}")
LVMX = _key("LVMX", "scales the offset of Mx", 1).typeset(r"\lambda_{VMx}")
LMY = _key("LMY", "scales My", 1).typeset(r"\lambda_{My}")
LMP = _key("LMP", "scales the parking moment", 1).typeset(r"\lambda_{M\varphi}")
LCZ = _key("LCZ", "scales vertical stiffness", 1).typeset(r"\lambda_{Cz}")
LIP = _key("LIP", "scales the nominal pressure", 1, positive=True).typeset(r"\lambda_{pi}")
LSGKP = _key("LSGKP", "scales sigma_x", 1).typeset(r"\lambda_{\sigma\kappa}")
LSGAL = _key("LSGAL", "scales sigma_y", 1).typeset(r"\lambda_{\sigma\alpha}")
LMUV = _key("LMUV", "loss of friction with slip speed", 0).typeset(r"\lambda_{\mu V}")

_key = _section("LONGITUDINAL_COEFFICIENTS")
PCX1 = _key("PCX1", "shape factor Cx", bounds=(1, 2.5))
PDX1 = _key("PDX1", "friction mux", bounds=(0, inf))
PDX2 = _key("PDX2", "mux, by load", 0)
PDX3 = _key("PDX3", "mux, by camber squared", 0)
PEX1 = _key("PEX1", "curvature Ex", 0)
PEX2 = _key("PEX2", "Ex, by load", 0)
PEX3 = _key("PEX3", "Ex, by load squared", 0)
PEX4 = _key("PEX4", "asymmetry of Ex", 0, bounds=(-5, 5))
PKX1 = _key("PKX1", "slip stiffness over load", bounds=(0, inf))
PKX2 = _key("PKX2", "Kxk, by load", 0)
PKX3 = _key("PKX3", "Kxk, exponent of load", 0, bounds=(-3, 3))
PHX1 = _key("PHX1", "horizontal shift SHx", 0)
PHX2 = _key("PHX2", "SHx, by load", 0)
PVX1 = _key("PVX1", "vertical shift SVx over load", 0)
PVX2 = _key("PVX2", "SVx, by load", 0)
PPX1 = _key("PPX1", "Kxk, by pressure", 0)
PPX2 = _key("PPX2", "Kxk, by pressure squared", 0)
PPX3 = _key("PPX3", "mux, by pressure", 0)
PPX4 = _key("PPX4", "mux, by pressure squared", 0)
RBX1 = _key("RBX1", "stiffness factor of Gxa", bounds=(0, 100))
RBX2 = _key("RBX2", "Bxa, by slip ratio", 0, bounds=(0, 100))
RBX3 = _key("RBX3", "Bxa, by camber squared", 0)
RCX1 = _key("RCX1", "shape factor of Gxa", bounds=(0.5, 2))
REX1 = _key("REX1", "curvature of Gxa", 0)
REX2 = _key("REX2", "Exa, by load", 0)
RHX1 = _key("RHX1", "shift of Gxa", 0, bounds=(-0.2, 0.2), one_sided=True)
PTX1 = _key("PTX1", "relaxation length sigma_x")
PTX2 = _key("PTX2", "sigma_x, by load", 0)
PTX3 = _key("PTX3", "sigma_x, exponent of load", 0)

_key = _section("OVERTURNING_COEFFICIENTS")
QSX1 = _key("QSX1", "offset of Mx", one_sided=True)
QSX2 = _key("QSX2", "Mx, by camber", 0)
QSX3 = _key("QSX3", "Mx, by Fy", 0)
QSX4 = _key("QSX4", "Mx, size of the mixed term", 0, bounds=(-20, 20))
QSX5 = _key("QSX5", "mixed term, shape against load", 0, bounds=(0, 3))
QSX6 = _key("QSX6", "mixed term, load scale", 0, bounds=(0.1, 10))
QSX7 = _key("QSX7", "mixed term, by camber", 0, bounds=(-20, 20))
QSX8 = _key("QSX8", "mixed term, by Fy", 0)
QSX9 = _key("QSX9", "mixed term, scale of Fy", 0, bounds=(0.1, 10))
QSX10 = _key("QSX10", "Mx, by camber and load", 0)
QSX11 = _key("QSX11", "load scale of QSX10", 0, bounds=(0.1, 10))
QSX12 = _key("QSX12", "Mx, by camber squared", 0)
QSX13 = _key("QSX13", "Mx, by Fy alone", 0)
QSX14 = _key("QSX14", "Mx, by Fy and camber", 0)
PPMX1 = _key("PPMX1", "QSX2, by pressure", 0, bounds=(-10, 10)).typeset("p_{pMx1}")

_key = _section("LATERAL_COEFFICIENTS")
PCY1 = _key("PCY1", "shape factor Cy", bounds=(1, 2))
PDY1 = _key("PDY1", "friction muy", bounds=(0, inf))
PDY2 = _key("PDY2", "muy, by load", 0)
PDY3 = _key("PDY3", "muy, by camber squared", 0)
PEY1 = _key("PEY1", "curvature Ey", 0)
PEY2 = _key("PEY2", "Ey, by load", 0)
PEY3 = _key("PEY3", "asymmetry of Ey", 0, bounds=(-5, 5), one_sided=True)
PEY4 = _key("PEY4", "asymmetry of Ey, by camber", 0, bounds=(-100, 100))
PEY5 = _key("PEY5", "Ey, by camber squared", 0, bounds=(-500, 500))
PKY1 = _key("PKY1", "greatest cornering stiffness over nominal load")
PKY2 = _key("PKY2", "load of the greatest cornering stiffness", bounds=(0.2, 20))
PKY3 = _key("PKY3", "Kya, by camber", 0)
PKY4 = _key("PKY4", "shape of Kya against load", 2, bounds=(1, 2.5))
PKY5 = _key("PKY5", "PKY2, by camber squared", 0)
PKY6 = _key("PKY6", "camber stiffness over load", 0)
PKY7 = _key("PKY7", "Kyg0, by load", 0)
PHY1 = _key("PHY1", "horizontal shift SHy", 0, one_sided=True)
PHY2 = _key("PHY2", "SHy, by load", 0, one_sided=True)
PHY3 = _key("PHY3", "SHy, by camber", 0)
PVY1 = _key("PVY1", "vertical shift SVy over load", 0, one_sided=True)
PVY2 = _key("PVY2", "SVy, by load", 0, one_sided=True)
PVY3 = _key("PVY3", "SVy, by camber", 0)
PVY4 = _key("PVY4", "SVy, by camber and load", 0)
PPY1 = _key("PPY1", "Kya, by pressure", 0)
PPY2 = _key("PPY2", "PKY2, by pressure", 0)
PPY3 = _key("PPY3", "muy, by pressure", 0)
PPY4 = _key("PPY4", "muy, by pressure squared", 0)
PPY5 = _key("PPY5", "Kyg0, by pressure", 0, bounds=(-10, 10))
RBY1 = _key("RBY1", "stiffness factor of Gyk", bounds=(0, 100))
RBY2 = _key("RBY2", "Byk, by slip angle", 0, bounds=(0, 100))
RBY3 = _key("RBY3", "shift of that slip angle", 0, bounds=(-0.2, 0.2), one_sided=True)
RBY4 = _key("RBY4", "Byk, by camber squared", 0)
RCY1 = _key("RCY1", "shape factor of Gyk", bounds=(0.5, 2))
REY1 = _key("REY1", "curvature of Gyk", 0)
REY2 = _key("REY2", "Eyk, by load", 0)
RHY1 = _key("RHY1", "shift of Gyk", 0, bounds=(-0.2, 0.2))
RHY2 = _key("RHY2", "SHyk, by load", 0)
RVY1 = _key("RVY1", "Fy that kappa induces", 0, one_sided=True)
RVY2 = _key("RVY2", "DVyk, by load", 0, one_sided=True)
RVY3 = _key("RVY3", "DVyk, by camber", 0)
RVY4 = _key("RVY4", "DVyk, by slip angle", 0, bounds=(0, 100))
RVY5 = _key("RVY5", "shape of SVyk", 0, bounds=(0.5, 4))
RVY6 = _key("RVY6", "slip scale of SVyk", 0, bounds=(0, 100))
PTY1 = _key("PTY1", "greatest relaxation length sigma_y")
PTY2 = _key("PTY2", "load of the greatest sigma_y")

_key = _section("ROLLING_COEFFICIENTS")
QSY1 = _key("QSY1", "rolling resistance")
QSY2 = _key("QSY2", "My, by Fx", 0)
QSY3 = _key("QSY3", "My, by speed", 0)
QSY4 = _key("QSY4", "My, by speed to the fourth", 0)
QSY5 = _key("QSY5", "My, by camber squared", 0)
QSY6 = _key("QSY6", "My, by camber squared and load", 0)
QSY7 = _key("QSY7", "My, exponent of load", 1, bounds=(-3, 3))
QSY8 = _key("QSY8", "My, exponent of pressure", 0, bounds=(-3, 3))

_key = _section("ALIGNING_COEFFICIENTS")
QBZ1 = _key("QBZ1", "stiffness factor of the trail", bounds=(0, 100))
QBZ2 = _key("QBZ2", "Bt, by load", 0)
QBZ3 = _key("QBZ3", "Bt, by load squared", 0)
QBZ4 = _key("QBZ4", "Bt, by camber", 0, one_sided=True)
QBZ5 = _key("QBZ5", "Bt, by size of camber", 0)
QBZ6 = _key("QBZ6", "Bt, by camber squared", 0)
QBZ9 = _key("QBZ9", "stiffness factor of the residual torque", 0, bounds=(0, 100))
QBZ10 = _key("QBZ10", "Br, by By Cy", 0, bounds=(-5, 5))
QCZ1 = _key("QCZ1", "shape factor of the trail", bounds=(1, 3))
QDZ1 = _key("QDZ1", "peak trail", bounds=(0, inf))
QDZ2 = _key("QDZ2", "Dt, by load", 0)
QDZ3 = _key("QDZ3", "Dt, by camber", 0, one_sided=True)
QDZ4 = _key("QDZ4", "Dt, by camber squared", 0)
QDZ6 = _key("QDZ6", "peak residual torque", 0, one_sided=True)
QDZ7 = _key("QDZ7", "Dr, by load", 0, one_sided=True)
QDZ8 = _key("QDZ8", "Dr, by camber", 0)
QDZ9 = _key("QDZ9", "Dr, by camber and load", 0)
QDZ10 = _key("QDZ10", "Dr, by camber squared", 0)
QDZ11 = _key("QDZ11", "Dr, by camber squared and load", 0)
QEZ1 = _key("QEZ1", "curvature of the trail", 0)
QEZ2 = _key("QEZ2", "Et, by load", 0)
QEZ3 = _key("QEZ3", "Et, by load squared", 0)
QEZ4 = _key("QEZ4", "asymmetry of Et", 0, bounds=(-5, 5), one_sided=True)
QEZ5 = _key("QEZ5", "asymmetry of Et, by camber", 0, bounds=(-100, 100))
QHZ1 = _key("QHZ1", "shift of the trail", 0, one_sided=True)
QHZ2 = _key("QHZ2", "SHt, by load", 0, one_sided=True)
QHZ3 = _key("QHZ3", "SHt, by camber", 0)
QHZ4 = _key("QHZ4", "SHt, by camber and load", 0)
PPZ1 = _key("PPZ1", "Dt, by pressure", 0)
PPZ2 = _key("PPZ2", "Dr, by pressure", 0, bounds=(-10, 10))
SSZ1 = _key("SSZ1", "arm of Fx", 0, one_sided=True)
SSZ2 = _key("SSZ2", "s, by Fy", 0)
SSZ3 = _key("SSZ3", "s, by camber", 0)
SSZ4 = _key("SSZ4", "s, by camber and load", 0)

_key = _section("TURNSLIP_COEFFICIENTS")
PDXP1 = _key("PDXP1", "loss of peak Fx with spin", 0)
PDXP2 = _key("PDXP2", "PDXP1, by load", 0)
PDXP3 = _key("PDXP3", "PDXP1, by slip ratio", 0)
PKYP1 = _key("PKYP1", "loss of cornering stiffness with spin", 0)
PDYP1 = _key("PDYP1", "loss of peak Fy with spin", 0)
PDYP2 = _key("PDYP2", "PDYP1, by load", 0)
PDYP3 = _key("PDYP3", "PDYP1, by slip angle", 0)
PDYP4 = _key("PDYP4", "loss of peak Fy with the root of spin", 0)
PHYP1 = _key("PHYP1", "shape factor of the spin shift")
PHYP2 = _key("PHYP2", "peak of the spin shift")
PHYP3 = _key("PHYP3", "DHyp, by load", 0)
PHYP4 = _key("PHYP4", "curvature of the spin shift", 0)
PECP1 = _key("PECP1", "camber reduction factor", 0).typeset(r"p_{\varepsilon\gamma\varphi 1}")
PECP2 = _key("PECP2", "PECP1, by load", 0).typeset(r"p_{\varepsilon\gamma\varphi 2}")
QDTP1 = _key("QDTP1", "loss of trail with spin", 0)
QCRP1 = _key("QCRP1", "turning moment at a standstill")
QCRP2 = _key("QCRP2", "turning moment at 90 degrees of slip", 0)
QBRP1 = _key("QBRP1", "loss of Br with spin", 0)
QDRP1 = _key("QDRP1", "shape factor of the spin torque")
QDRP2 = _key("QDRP2", "curvature of the spin torque", 0)

ADAMS_SPELLINGS = {
    "INFLPRES": "IP",
    "NOMPRES": "IP_NOM",
    "PPZ1": "QPZ1",
    "PPZ2": "QPZ2",
    "Q_V1": "QV1",
    "Q_V2": "QV2",
    "Q_FCX": "QFCX",
    "Q_FCY": "QFCY",
    "Q_FZ1": "QFZ1",
    "Q_FZ2": "QFZ2",
    "Q_FZ3": "QFZ3",
    "Q_RE0": "QRE0",
    "PFZ1": "QPFZ1",
    "PPMX1": "QPX1",
    "LMP": "LMPHI",
}

# The last five are further members of a family, such as PDX4. Their names say where they would act.
_UNKNOWN = f"(?!(?:{'|'.join(SECTIONS)})$)"
UNMODELLED = (
    UnmodelledKey("LKG", 1, beside=LKYC),
    UnmodelledKey("QFCG|Q_CAM", 0, beside=Q_FZ3),
    UnmodelledKey(_UNKNOWN + r"[PR][BCDEHKPV]X\d+", 0, beside=PCX1),
    UnmodelledKey(_UNKNOWN + r"[PR][BCDEHKPV]Y\d+", 0, beside=PCY1),
    UnmodelledKey(_UNKNOWN + r"(Q[BCDEH]|SS|PP)Z\d+", 0, beside=QCZ1),
    UnmodelledKey(_UNKNOWN + r"QSX\d+", 0, beside=LMX),
    UnmodelledKey(_UNKNOWN + r"QSY\d+", 0, beside=LMY),
)
