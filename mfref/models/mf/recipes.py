"""How to fit each force, moment and radius."""

from mfref.models.recipe import FORCE_SHAPES, STIFFNESS_AT_USUAL_LOAD, FirstLook, Recipe, Values, with_decays


def _longitudinal(look: FirstLook) -> list[Values]:
    return [
        {"PCX1": C, "PDX1": look.peak, "PEX1": E, "PKX1": look.slope, "PKX2": look.slope * decay, "PKX3": -decay}
        for C, E, decay in with_decays(FORCE_SHAPES)
    ]


def _lateral(look: FirstLook) -> list[Values]:
    stiffness = {"PKY1": look.slope * look.load / look.known["FNOMIN"] / STIFFNESS_AT_USUAL_LOAD, "PKY2": 2.0}
    return [{"PCY1": C, "PDY1": look.peak, "PEY1": E, **stiffness} for C, E in FORCE_SHAPES]


def _aligning(look: FirstLook) -> list[Values]:
    shapes = ((10.0, 1.2, -1.0, 10.0), (5.0, 1.5, -3.0, 2.0), (20.0, 1.1, 0.3, 30.0))
    return [{"QDZ1": 0.1, "QBZ1": B, "QCZ1": C, "QEZ1": E, "QBZ9": Br} for B, C, E, Br in shapes]


RECIPES = {
    "Fx": Recipe(
        "PDX1 PKX1 PCX1 PEX1 PHX1 PVX1 PDX2 PKX2 PEX2 PHX2 PVX2 PEX4 PDX3 PPX1 PPX3 PKX3 PEX3 PPX2 PPX4",
        _longitudinal,
        "RBX1 RBX2 RCX1 RHX1 REX1 REX2 RBX3",
        ({"RBX1": 12.0, "RBX2": 10.0, "RCX1": 1.0}, {"RBX1": 5.0, "RBX2": 5.0, "RCX1": 1.0}),
        uncoupled={"RBX1": 0.0, "RCX1": 1.0},
        never_neutral="RBX2",
        neutral="LFZO LCX LMUX LEX LKX LHX LVX LXAL",
    ),
    "Fy": Recipe(
        "PDY1 PKY1 PCY1 PEY1 PHY1 PVY1 PDY2 PKY2 PEY2 PHY2 PVY2 PEY3 PKY6 PHY3 PVY3 PDY3 PKY3 PKY7 PVY4 PEY4 "
        "PPY1 PPY3 PPY2 PPY5 PPY4 PKY4 PKY5 PEY5",
        _lateral,
        "RBY1 RBY2 RCY1 RHY1 RBY3 REY1 RVY1 RHY2 REY2 RVY2 RVY3 RBY4 RVY4 RVY6 RVY5",
        tuple({"RBY1": B, "RBY2": B, "RCY1": 1.0, "RVY4": B, "RVY5": 1.9, "RVY6": 10.0} for B in (10.0, 3.0)),
        uncoupled={"RBY1": 0.0, "RCY1": 1.0},
        never_neutral="RBY2 RVY4 RVY5 RVY6",
        neutral="LCY LMUY LEY LKY LKYC LHY LVY LYKA LVYKA",
    ),
    # QBZ6 is left out, since few solvers read it.
    "Mz": Recipe(
        "QDZ1 QBZ1 QCZ1 QEZ1 QDZ6 QHZ1 QDZ2 QBZ2 QEZ2 QDZ7 QHZ2 QDZ8 QHZ3 QBZ9 QEZ4 QDZ9 QHZ4 QDZ3 QBZ5 QEZ5 "
        "PPZ1 PPZ2 QBZ3 QEZ3 QDZ4 QBZ4 QDZ10 QDZ11 QBZ10",
        _aligning,
        "SSZ1 SSZ2 SSZ3 SSZ4",
        never_neutral="QBZ9",
        neutral="LTR LRES LKZC LS LMP",
        builds_on="Fy",
    ),
    "Mx": Recipe(
        "QSX1 QSX3 QSX2 PPMX1 QSX13 QSX10 QSX4 QSX7 QSX14 QSX12 QSX11 QSX6 QSX5 QSX9",
        # QSX8 only repeats the scales of QSX4 and QSX9, so it keeps its start.
        lambda _: [{"QSX1": 0.0, "QSX5": 1.0, "QSX6": 1.0, "QSX8": 1.0, "QSX9": 0.5, "QSX11": 3.0}],
        never_neutral="QSX5 QSX6 QSX8 QSX9 QSX11",
        neutral="LMX LVMX QSX8",
        builds_on="Fy",
    ),
    "My": Recipe(
        "QSY1 QSY2 QSY7 QSY3 QSY8 QSY5 QSY4 QSY6",
        lambda _: [{"QSY1": 0.01}],
        multiplies={"QSY2": "Fx", "QSY3": "Vx", "QSY4": "Vx"},
        neutral="LMY",
    ),
    # Q_RE0 is fitted only if UNLOADED_RADIUS is held.
    "Rl": Recipe(
        "UNLOADED_RADIUS VERTICAL_STIFFNESS Q_RE0 PFZ1",
        lambda look: [{"UNLOADED_RADIUS": look.peak, "VERTICAL_STIFFNESS": look.load / (0.06 * look.peak)}],
        neutral="Q_V1 Q_V2 Q_FZ2 Q_FCX Q_FCY",
    ),
    "Re": Recipe("DREFF FREFF BREFF", lambda _: [{"DREFF": 0.26, "FREFF": 0.04, "BREFF": 7.5}], builds_on="Rl"),
}
