"""The law catalogue's page."""

from mfref.checking.laws import LAWS, PHYSICAL_LAWS

_OPENING = """# Laws

Properties of a correct implementation, stated on its inputs and outputs alone. This page is generated from the laws that
`mfref check` runs. A test's id is the law's id and the output, as in `zero-load-Fy`.

A law is **skipped**, with the reason, where the candidate or the rows of a table cannot support it. It is **inherited**
where the reference breaks it too, which is reported but is no failure: `uncoupled` leaves the friction ellipse.

## Laws of any tyre

They compare the candidate only with itself, so they need no reference. They leave room for what real tyres do, as
[the manual](../docs/any-model.md) lists. With a reference, the comparison takes the place of `finite`, and `neighbours`
that of `repeatable`.

| Id | Outputs | Law | Needs |
|---|---|---|---|
"""
_MIDDLE = """
## Laws of the Magic Formula

They are exact, and need code and a reference. B, C, D, E, SH and SV are the reference's factors at the point, and x is the
slip plus SH. Each law is run on fixed points and on points that hypothesis draws, and a counter-example is shrunk.

| Id | Outputs | Law | Holds when |
|---|---|---|---|
"""


def law_page():
    def row(law, condition):
        return f"| `{law.id}` | {', '.join(law.outputs or ['any'])} | {law.statement} | {condition} |\n"

    physical, exact = (row(law, law.needs) for law in PHYSICAL_LAWS), (row(law, law.holds_when) for law in LAWS)
    return "".join([_OPENING, *physical, _MIDDLE, *exact])
