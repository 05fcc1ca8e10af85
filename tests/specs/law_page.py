"""The law catalogue's page."""

from mfref.checking.laws import LAWS

_OPENING = """# Laws

Properties of a correct implementation, stated on its inputs and outputs alone. B, C, D, E, SH and SV are the
reference's factors at the point, and x is the slip plus SH. This page is generated from the laws that `mfref check` runs.

A test's id is the law's id and the output, as in `zero-load-Fy`. Each law is run on fixed points and on points that
hypothesis draws, and a counter-example is shrunk. It is **skipped**, with the reason, where its precondition holds at no
point. It is **inherited** where the reference breaks it too, which is reported but is no failure: `uncoupled` leaves the
friction ellipse, and the cosine weights of MF 5.2 and later may.

| Id | Outputs | Law | Holds when |
|---|---|---|---|
"""


def law_page():
    rows = (
        f"| `{law.id}` | {', '.join(law.outputs or ['any'])} | {law.statement} | {law.holds_when} |\n" for law in LAWS
    )
    return _OPENING + "".join(rows)
