"""Faults seen in real implementations, each planted in the hand-written code by editing its source."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import handwritten

SOURCE = Path(handwritten.__file__).read_text()
MODELS = {
    "bakker": ("bakker1987", handwritten.BAKKER_SIGNATURE, "    Cx = k.b0\n", "    return Fx, Fy, Mz\n"),
    "mf61": (str(handwritten.DENSE61_PATH), handwritten.MF61_SIGNATURE, "    R0, Fz0 = k", "    if not everything:\n"),
}


class Fault(NamedTuple):
    name: str
    tyre: str
    """What `mfref.load` takes."""
    signature: str
    function: Callable
    """Vectorised, in the signature's order and units."""
    kind: str
    terms: frozenset
    """A right diagnosis is of this kind or names one of these."""


def compiled(source, function):
    namespace = dict(vars(handwritten))
    exec(source, namespace)
    return namespace[function]


def planted(name, function, kind, terms, *edits, before="", after=""):
    """`edits` are pairs of old and new text. `before` and `after` are lines at the function's start and end."""
    tyre, signature, first, last = MODELS[function]
    source = SOURCE.replace(first, f"    {before}\n{first}").replace(last, f"    {after}\n{last}")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in source, f"{name}: {old!r} is not in the hand-written code"
        source = source.replace(old, new)
    return Fault(name, tyre, signature, compiled(source, function), kind, frozenset(terms.split()))


_FY0 = "Dy * sin(Cy * arctan(By * alpha_y - Ey * (By * alpha_y - arctan(By * alpha_y))))"
_BENT = "arctan(By * alpha_y - Ey * (By * alpha_y - arctan(By * alpha_y)))"

# fmt: off
FAULTS = [
    planted("radians-into-per-degree", "bakker", "angle-unit", "", before="alpha = np.radians(alpha)"),
    planted("degrees-into-per-radian", "mf61", "angle-unit", "", before="alpha = np.degrees(alpha)"),
    planted("camber-in-radians", "bakker", "angle-unit", "", before="gamma = np.radians(gamma)"),
    planted("normalised-angle", "mf61", "angle-unit", "", before="alpha = np.degrees(alpha) / 90"),
    planted("unit-guessed-from-size", "bakker", "law", "",
            before="alpha = alpha if np.any(abs(alpha) > pi / 2) else np.degrees(alpha)"),
    planted("newtons-into-per-kN", "bakker", "load-unit", "", before="Fz = Fz * 1000"),
    planted("kN-into-SI", "mf61", "load-unit", "", before="Fz = Fz / 1000"),
    planted("load-converted-in-some-terms", "bakker", "", "Kya a5", "k.a5 * Fz", "k.a5 * Fz * 1000"),
    planted("ratio-for-per-cent", "bakker", "slip-unit", "", before="kappa = kappa / 100"),
    planted("per-cent-for-ratio", "mf61", "slip-unit", "", before="kappa = kappa * 100"),
    planted("speed-in-km/h", "mf61", "speed-unit", "", before="Vx = Vx * 3.6"),
    planted("pressure-in-kPa", "mf61", "pressure-unit", "", before="p = p / 1000"),
    planted("output-in-kN", "bakker", "output-unit", "", after="Fy = Fy / 1000"),
    planted("adapted-sae-axes", "bakker", "axes", "", after="Fy, Mz = -Fy, -Mz"),
    planted("sae-axes", "mf61", "axes", "", before="alpha = -alpha", after="Fy, Mz = -Fy, -Mz"),
    planted("other-side", "mf61", "axes", "", before="alpha, gamma = -alpha, -gamma", after="Fy, Mx, Mz = -Fy, -Mx, -Mz"),
    planted("positive-half-only", "bakker", "", "Fy0 alpha_y SHy SVy",
            "alpha_y = alpha + SHy", "alpha_y = abs(alpha) + SHy", "Fy0 = -(Dy", "Fy0 = -np.where(alpha < 0, -1, 1) * (Dy"),
    planted("camber-thrust-not-negated", "bakker", "", "SVy a11", f"{_FY0} + SVy", f"{_FY0} - SVy"),
    planted("one-term-flipped", "mf61", "", "PDY3 muy", "1 - k.PDY3", "1 + k.PDY3"),
    planted("sign-of-unshifted-slip", "mf61", "", "Ey", "sign(alpha_y)", "sign(alpha)"),
    planted("sv-inside-the-sine", "bakker", "", "Fy0", f"{_FY0} + SVy", f"Dy * sin(Cy * {_BENT} + SVy)"),
    planted("shifts-confused", "mf61", "", "kappa_x SHx", "kappa + SHx", "kappa + SVx"),
    planted("misplaced-parenthesis", "mf61", "", "SVy", "k.LVY * k.LMUY + SVyg", "k.LVY * k.LMUY * gamma + SVyg"),
    planted("division-not-grouped", "bakker", "", "By", "Kya / (Cy * safe(Dy))", "Kya / Cy * Dy"),
    planted("arctangent-closed-early", "bakker", "", "Fy0",
            _FY0, "Dy * sin(Cy * arctan(By * alpha_y) - Ey * (By * alpha_y - arctan(By * alpha_y)))"),
    planted("sine-missing", "bakker", "", "Fy0", _FY0, f"Dy * Cy * {_BENT}"),
    planted("step-repeated", "bakker", "", "Fy0", _FY0, f"Dy * sin(Cy * arctan(Cy * {_BENT}))"),
    planted("load-factor-dropped", "mf61", "", "Kxk", "k.PKX2 * dfz", "k.PKX2"),
    planted("wrong-power", "bakker", "", "muy Dy", "k.a2 * Fz)", "k.a2 * Fz**2)"),
    planted("wrong-channel", "mf61", "", "My", after="My = Mx"),
    planted("wrong-index", "bakker", "", "a9 SHy", "k.a9 * gamma", "k.a7 * gamma"),
    planted("versions-mixed", "bakker", "", "Kya", "sin(k.a4 * arctan(k.a5 * Fz)) * (1 - k.a12", "sin(2 * arctan(Fz / k.a4)) * (1 - k.a5"),
    planted("decimal-point-lost", "bakker", "", "a7", "k.a7 * Fz", "-354 * Fz"),
    planted("mistyped-number", "bakker", "", "a1", "k.a1 * Fz", "-22.3 * Fz"),
    planted("swapped-coefficients", "mf61", "", "PEX1 PEX2", "k.PEX1 + k.PEX2", "k.PEX2 + k.PEX1"),
    planted("wrong-scale-factor", "mf61", "", "Kya LKY", "* k.LKY\n", "* k.LMUY\n"),
    planted("ignored-scale-factor", "mf61", "", "LMY", "* k.LMY", ""),
    planted("friction-applied-twice", "bakker", "", "Mz Mz0 Dz", after="Mz = mu * Mz"),
    planted("friction-applied-elsewhere", "bakker", "", "Kxk Bx", "Dx = mu * (", "Dx = (", after="Fx = mu * Fx"),
    planted("camber-ignored", "mf61", "input-ignored", "", before="gamma = 0 * gamma"),
    planted("nan-at-zero-load", "bakker", "not-finite", "", "safe(Dy)", "Dy"),
    planted("nan-at-zero-slip", "bakker", "not-finite", "", "Fx = Gxa * Fx0", "Fx = Gxa * Fx0 * n / n"),
    planted("jump-at-zero-camber", "mf61", "", "SVy", "k.LVY * k.LMUY + SVyg", "k.LVY * k.LMUY * sign(gamma) + SVyg"),
    planted("stray-cosine", "mf61", "", "Mzr Dr cos_Dr", "cos(arctan(Br * alpha_r_eq))", "cos(arctan(Br * alpha_r_eq)) * cos(alpha)"),
    planted("no-coupling", "bakker", "variant", "", after="Fx, Fy, Mz = Fx0, Fy0, Mz0"),
    planted("branch-for-whole-array", "mf61", "law", "",
            after="Fx = Fx0 if np.all(kappa == 0) else Fx"),
    planted("slope-from-neighbouring-rows", "bakker", "law", "",
            after="Fy = Fy + 1e-3 * np.gradient(np.append(Fy, 0))[:-1].reshape(np.shape(Fy))"),
]
# fmt: on
