"""The 1987 form and MF 6.1 in plain numpy, as an engineer would type them, sharing no code with mfref.

They are correct candidates for `check`, the source into which faults are planted, and the benchmarks' baselines.
Variables carry the names of mfref's terms, so a planted fault knows which term it is in.
"""

import re
from types import SimpleNamespace

import numpy as np
from numpy import arctan, cos, exp, pi, sign, sin, sqrt, tan
from support import DATA

BAKKER = SimpleNamespace(
    **{
        f"a{i}": x
        for i, x in enumerate([1.30, -22.1, 1011, 1078, 1.82, 0.208, 0, -0.354, 0.707, 0.028, 0, 14.8, 0.022, 0])
    },
    **{f"b{i}": x for i, x in enumerate([1.65, -21.3, 1144, 49.6, 226, 0.069, -0.006, 0.056, 0.486])},
    **{
        f"c{i}": x
        for i, x in enumerate(
            [2.40, -2.72, -2.28, -1.86, -2.73, 0.110, -0.070, 0.643, -4.04, 0.015, -0.066, 0.945, 0.030, 0.070]
        )
    },
)
BAKKER_SIGNATURE = "Fz [kN], kappa [%], alpha [deg], gamma [deg], mu [1] -> Fx [N], Fy [N], Mz [N*m]"

DENSE61_PATH = DATA / "mfeval" / "dense61.tir"
DENSE61 = SimpleNamespace(
    **{
        key: float(value)
        for key, value in re.findall(r"^(\w+) *= *([-\d.e]+) *$", DENSE61_PATH.read_text(), re.MULTILINE)
    }
)
MF61_SIGNATURE = (
    "Fz [N], kappa [1], alpha [rad], gamma [rad], Vx [m/s], p [Pa] -> Fx [N], Fy [N], Mx [N*m], My [N*m], Mz [N*m]"
)


def safe(x):
    return np.where(x == 0, 1.0, x)


def secant(C, E, n):
    return np.where(n == 0, 1.0, sin(theta(1 / C, C, E, n)) / safe(n))


def bakker(Fz, kappa, alpha, gamma=0.0, mu=1.0, k=BAKKER):
    Cx = k.b0
    Dx = mu * (k.b1 * Fz**2 + k.b2 * Fz)
    Kxk = (k.b3 * Fz**2 + k.b4 * Fz) * exp(-k.b5 * Fz)
    Ex = k.b6 * Fz**2 + k.b7 * Fz + k.b8
    Bx = Kxk / (Cx * safe(Dx))
    Fx0 = Dx * sin(Cx * arctan(Bx * kappa - Ex * (Bx * kappa - arctan(Bx * kappa))))
    Cy = k.a0
    Dy = mu * (k.a1 * Fz**2 + k.a2 * Fz)
    Kya = k.a3 * sin(k.a4 * arctan(k.a5 * Fz)) * (1 - k.a12 * abs(gamma))
    Ey = (k.a6 * Fz**2 + k.a7 * Fz + k.a8) / (1 - k.a13 * abs(gamma))
    By = Kya / (Cy * safe(Dy))
    SHy = k.a9 * gamma
    SVy = mu * (k.a10 * Fz**2 + k.a11 * Fz) * gamma
    alpha_y = alpha + SHy
    Fy0 = -(Dy * sin(Cy * arctan(By * alpha_y - Ey * (By * alpha_y - arctan(By * alpha_y)))) + SVy)
    Cz = k.c0
    Dz = mu * (k.c1 * Fz**2 + k.c2 * Fz)
    Kza = (k.c3 * Fz**2 + k.c4 * Fz) * exp(-k.c5 * Fz) * (1 - k.c12 * abs(gamma))
    Ez = (k.c6 * Fz**2 + k.c7 * Fz + k.c8) / (1 - k.c13 * abs(gamma))
    Bz = Kza / (Cz * safe(Dz))
    SHz = k.c9 * gamma
    SVz = mu * (k.c10 * Fz**2 + k.c11 * Fz) * gamma
    alpha_z = alpha + SHz
    Mz0 = -(Dz * sin(Cz * arctan(Bz * alpha_z - Ez * (Bz * alpha_z - arctan(Bz * alpha_z)))) + SVz)
    nx = Bx * Cx * kappa
    ny = By * Cy * alpha_y
    n = sqrt(nx**2 + ny**2)
    Gxa = secant(Cx, Ex, n) / secant(Cx, Ex, nx)
    Gyk = secant(Cy, Ey, n) / secant(Cy, Ey, ny)
    Fx = Gxa * Fx0
    Fy = Gyk * (Fy0 + SVy) - SVy
    Mz = Gyk * Mz0
    return Fx, Fy, Mz


def theta(B, C, E, x):
    Bx = B * x
    return C * arctan(Bx - E * (Bx - arctan(Bx)))


def lateral(Fz, Fz0_scaled, dfz, dpi, alpha, gamma, k):
    Cy = k.PCY1 * k.LCY
    muy = (k.PDY1 + k.PDY2 * dfz) * (1 + k.PPY3 * dpi + k.PPY4 * dpi**2) * (1 - k.PDY3 * gamma**2) * k.LMUY
    Dy = muy * Fz
    Kya = (
        k.PKY1
        * Fz0_scaled
        * (1 + k.PPY1 * dpi)
        * (1 - k.PKY3 * abs(gamma))
        * k.LKY
        * sin(k.PKY4 * arctan(Fz / Fz0_scaled / ((k.PKY2 + k.PKY5 * gamma**2) * (1 + k.PPY2 * dpi))))
    )
    Kya_safe = Kya - 1e-6
    By = Kya / (Cy * Dy + 1e-6)
    Kyg0 = Fz * (k.PKY6 + k.PKY7 * dfz) * (1 + k.PPY5 * dpi) * k.LKYC
    SVyg = Fz * (k.PVY3 + k.PVY4 * dfz) * gamma * k.LKYC * k.LMUY
    SVy = Fz * (k.PVY1 + k.PVY2 * dfz) * k.LVY * k.LMUY + SVyg
    SHy = (k.PHY1 + k.PHY2 * dfz) * k.LHY + (Kyg0 * gamma - SVyg) / Kya_safe
    alpha_y = alpha + SHy
    Ey = np.minimum(
        (k.PEY1 + k.PEY2 * dfz) * (1 + k.PEY5 * gamma**2 - (k.PEY3 + k.PEY4 * gamma) * sign(alpha_y)) * k.LEY, 1
    )
    Fy0 = Dy * sin(theta(By, Cy, Ey, alpha_y)) + SVy
    return Fy0, muy, Kya, Kya_safe, Kyg0, By, Cy, SHy, SVy


def mf61(Fz, kappa, alpha, gamma, Vx, p, k=DENSE61, everything=False):
    R0, Fz0 = k.UNLOADED_RADIUS, k.FNOMIN
    Fz0_scaled = k.LFZO * Fz0
    dfz = (Fz - Fz0_scaled) / Fz0_scaled
    dpi = (p - k.NOMPRES) / k.NOMPRES
    Cx = k.PCX1 * k.LCX
    mux = (k.PDX1 + k.PDX2 * dfz) * (1 + k.PPX3 * dpi + k.PPX4 * dpi**2) * (1 - k.PDX3 * gamma**2) * k.LMUX
    Dx = mux * Fz
    Kxk = Fz * (k.PKX1 + k.PKX2 * dfz) * exp(k.PKX3 * dfz) * (1 + k.PPX1 * dpi + k.PPX2 * dpi**2) * k.LKX
    Bx = Kxk / (Cx * Dx + 1e-6)
    SHx = (k.PHX1 + k.PHX2 * dfz) * k.LHX
    SVx = Fz * (k.PVX1 + k.PVX2 * dfz) * k.LVX * k.LMUX
    kappa_x = kappa + SHx
    Ex = np.minimum((k.PEX1 + k.PEX2 * dfz + k.PEX3 * dfz**2) * (1 - k.PEX4 * sign(kappa_x)) * k.LEX, 1)
    Fx0 = Dx * sin(theta(Bx, Cx, Ex, kappa_x)) + SVx
    Fy0, muy, Kya, Kya_safe, Kyg0, By, Cy, SHy, SVy = lateral(Fz, Fz0_scaled, dfz, dpi, alpha, gamma, k)
    Fy0_upright, *_ = lateral(Fz, Fz0_scaled, dfz, dpi, alpha, 0.0, k)
    Bxa = (k.RBX1 + k.RBX3 * gamma**2) * cos(arctan(k.RBX2 * kappa)) * k.LXAL
    Exa = np.minimum(k.REX1 + k.REX2 * dfz, 1)
    Gxa = cos(theta(Bxa, k.RCX1, Exa, alpha + k.RHX1)) / cos(theta(Bxa, k.RCX1, Exa, k.RHX1))
    Fx = Gxa * Fx0
    Byk = (k.RBY1 + k.RBY4 * gamma**2) * cos(arctan(k.RBY2 * (alpha - k.RBY3))) * k.LYKA
    Eyk = np.minimum(k.REY1 + k.REY2 * dfz, 1)
    SHyk = k.RHY1 + k.RHY2 * dfz
    Gyk = cos(theta(Byk, k.RCY1, Eyk, kappa + SHyk)) / cos(theta(Byk, k.RCY1, Eyk, SHyk))
    DVyk = muy * Fz * (k.RVY1 + k.RVY2 * dfz + k.RVY3 * gamma) * cos(arctan(k.RVY4 * alpha))
    SVyk = DVyk * sin(k.RVY5 * arctan(k.RVY6 * kappa)) * k.LVYKA
    Fy = Gyk * Fy0 + SVyk
    tan_alpha = tan(alpha)
    cos_alpha = Vx / (sqrt(Vx**2 + (Vx * tan_alpha) ** 2) + 1e-6)
    SHt = k.QHZ1 + k.QHZ2 * dfz + (k.QHZ3 + k.QHZ4 * dfz) * gamma
    alpha_t = alpha + SHt
    alpha_r = alpha + SHy + SVy / Kya_safe
    Bt = (k.QBZ1 + k.QBZ2 * dfz + k.QBZ3 * dfz**2) * (1 + k.QBZ4 * gamma + k.QBZ5 * abs(gamma)) * k.LKY / k.LMUY
    Ct = k.QCZ1
    Dt = (
        (k.QDZ1 + k.QDZ2 * dfz)
        * (1 - k.PPZ1 * dpi)
        * (1 + k.QDZ3 * gamma + k.QDZ4 * gamma**2)
        * Fz
        * (R0 / Fz0_scaled * k.LTR)
    )
    Et = np.minimum(
        (k.QEZ1 + k.QEZ2 * dfz + k.QEZ3 * dfz**2)
        * (1 + (k.QEZ4 + k.QEZ5 * gamma) * (2 / pi) * arctan(Bt * Ct * alpha_t)),
        1,
    )
    Br = k.QBZ9 * k.LKY / k.LMUY + k.QBZ10 * By * Cy
    Dr = (
        Fz
        * R0
        * k.LMUY
        * cos(alpha)
        * (
            (k.QDZ6 + k.QDZ7 * dfz) * k.LRES
            + ((k.QDZ8 + k.QDZ9 * dfz) * (1 + k.PPZ2 * dpi) + (k.QDZ10 + k.QDZ11 * dfz) * abs(gamma)) * gamma * k.LKZC
        )
    )
    slip_squared = (Kxk / Kya_safe * kappa) ** 2
    alpha_t_eq = arctan(sqrt(tan(alpha_t) ** 2 + slip_squared)) * sign(alpha_t)
    alpha_r_eq = arctan(sqrt(tan(alpha_r) ** 2 + slip_squared)) * sign(alpha_r)
    t = Dt * cos(theta(Bt, Ct, Et, alpha_t_eq)) * cos_alpha * k.LFZO
    Mzr = Dr * cos(arctan(Br * alpha_r_eq))
    s = R0 * (k.SSZ1 + k.SSZ2 * Fy / Fz0 + (k.SSZ3 + k.SSZ4 * dfz) * gamma) * k.LS
    Mz = -t * Gyk * Fy0_upright + Mzr + s * Fx
    load = Fz / Fz0
    Mx_extra = R0 * k.LMX * (Fy * (k.QSX13 + k.QSX14 * abs(gamma)) - Fz * k.QSX12 * gamma * abs(gamma))
    Mx = Mx_extra + R0 * Fz * k.LMX * (
        k.QSX1 * k.LVMX
        - k.QSX2 * gamma * (1 + k.PPMX1 * dpi)
        + k.QSX3 * Fy / Fz0
        + k.QSX4 * cos(k.QSX5 * arctan((k.QSX6 * load) ** 2)) * sin(k.QSX7 * gamma + k.QSX8 * arctan(k.QSX9 * Fy / Fz0))
        + k.QSX10 * arctan(k.QSX11 * load) * gamma
    )
    resistance = k.QSY1 + k.QSY2 * Fx / Fz0 + k.QSY3 * abs(Vx / k.LONGVL) + k.QSY4 * ((Vx / k.LONGVL) ** 2) ** 2
    My_rolling = (
        -R0
        * Fz0
        * k.LMY
        * (resistance + (k.QSY5 + k.QSY6 * load) * gamma**2)
        * load**k.QSY7
        * (p / k.NOMPRES) ** k.QSY8
    )
    lock = sin(pi / 2 * np.clip((1 + kappa) * Vx / k.VXLOW, -1, 1))
    My = lock * My_rolling
    if not everything:
        return Fx, Fy, Mx, My, Mz

    Mz0 = (-Dt * cos(theta(Bt, Ct, Et, alpha_t)) * Fy0_upright + Dr * cos(arctan(Br * alpha_r))) * cos_alpha
    Cz = k.VERTICAL_STIFFNESS * (1 + k.PFZ1 * dpi)
    sinking = Fz0 / Cz * (k.DREFF * arctan(k.BREFF * load) + k.FREFF * load)
    rolling, Re = (1 + kappa) * Vx, 0.965 * R0
    for _ in range(30):
        omega = rolling / Re
        free_radius = R0 * (k.Q_RE0 + k.Q_V1 * (omega * (R0 / k.LONGVL)) ** 2)
        Re, before = free_radius - sinking, Re
        if np.max(abs(Re - before)) <= 1e-9:
            break
    omega = rolling / Re
    qFz1 = sqrt((k.VERTICAL_STIFFNESS * R0 / Fz0) ** 2 - 4 * k.Q_FZ2)
    f = (1 + abs(omega) * (k.Q_V2 * R0 / k.LONGVL) - (k.Q_FCX / Fz0 * Fx) ** 2 - (k.Q_FCY / Fz0 * Fy) ** 2) * (
        1 + k.PFZ1 * dpi
    )
    rho = np.maximum(R0 / (2 * k.Q_FZ2) * (sqrt(qFz1**2 + 4 * k.Q_FZ2 * load / f) - qFz1), 0)
    u = np.minimum(Fz / Cz, R0 - k.RIM_RADIUS - k.BOTTOM_OFFST) / R0
    cx = k.LONGITUDINAL_STIFFNESS * (1 + k.PCFX1 * dfz + k.PCFX2 * dfz**2) * (1 + k.PCFX3 * dpi)
    cy = k.LATERAL_STIFFNESS * (1 + k.PCFY1 * dfz + k.PCFY2 * dfz**2) * (1 + k.PCFY3 * dpi)
    return {
        "Fx": Fx,
        "Fy": Fy,
        "Mx": Mx,
        "My": My,
        "Mz": Mz,
        "Fx0": Fx0,
        "Fy0": Fy0,
        "Mz0": Mz0,
        "t": t,
        "Mzr": Mzr,
        "mux": mux,
        "muy": muy,
        "Kxk": Kxk,
        "Kya": Kya,
        "Kyg0": Kyg0,
        "omega": omega,
        "Re": Re,
        "rho": rho,
        "Rl": free_radius - rho,
        "cx": cx,
        "cy": cy,
        "cz": Fz / rho,
        "sigma_x": abs(Kxk / cx),
        "sigma_y": abs(Kya / cy),
        "patch_length": 2 * R0 * (k.Q_RA2 * u + k.Q_RA1 * sqrt(u)),
        "patch_width": 2 * k.WIDTH * (k.Q_RB2 * u + k.Q_RB1 * np.cbrt(u)),
    }
