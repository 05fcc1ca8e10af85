"""What people call the quantities in a table."""

import re

from mfref.models import common
from mfref.units.text import plain

COLUMNS = {symbol.name: symbol.si for symbol in (*common.INPUTS.values(), *common.OUTPUTS)}
OUTPUTS = [term.name for term in common.OUTPUTS]
SLIPS = (*common.SLIPS, "gamma")
"""The inputs that may run down a carpet, and that are 0 where a block does not give them."""

_OTHER_NAMES = {
    "Fz": "load, vertical load, normal load, wheel load, tyre load, tire load, vertical force, normal force, radlast, "
    "载荷, 垂直载荷, 垂向载荷, 法向载荷, 负荷, 垂直力, 垂向力, 法向力",
    "kappa": "κ, λ, lambda, sl, sr, lsr, slip, slip ratio, slip rate, long slip, longitudinal slip, "
    "longitudinal slip ratio, schlupf, 滑移率, 纵向滑移率, 滑转率, 滑动率",
    "alpha": "α, alfa, sa, slip angle, side slip, side slip angle, lateral slip angle, schräglaufwinkel, 侧偏角",
    "gamma": "γ, ia, camber, camber angle, inclination, inclination angle, sturz, sturzwinkel, 外倾角, 侧倾角",
    "mu": "μ, road friction, 附着系数, 路面附着系数",
    "Vx": "v, speed, velocity, forward speed, road speed, longitudinal speed, 速度, 车速, 纵向速度",
    "p": "pressure, inflation pressure, tyre pressure, tire pressure, 胎压, 气压, 充气压力",
    "phit": "φt, turn slip",
    "Fx": "longitudinal force, längskraft, 纵向力",
    "Fy": "lateral force, side force, cornering force, seitenkraft, 侧向力, 横向力, 侧偏力",
    "Mx": "overturning moment, overturning couple, 翻转力矩, 侧倾力矩",
    "My": "rolling resistance moment, 滚动阻力矩",
    "Mz": "aligning moment, aligning torque, self aligning moment, self aligning torque, rückstellmoment, 回正力矩",
}
_ALIASES = {
    alias: name for name in COLUMNS for alias in (name.casefold(), *_OTHER_NAMES.get(name, "").split(", ")) if alias
}
_KEYS = {alias.replace(" ", ""): name for alias, name in _ALIASES.items()}
_LONGEST_LABEL = 100
# Columns that are neither inputs nor forces, and are read only when they are asked for.
_CHANNELS = {
    "time": "t, et, elapsed time, run time, zeit, 时间",
    "Rl": "loaded radius",
    "Re": "effective radius, rolling radius, effective rolling radius",
}
_SPEEDS = {
    "Vy": "vsy, lateral speed, lateral velocity, side speed, 侧向速度, 横向速度",
    "omega": "ω, wheel speed, spin, spin speed, angular speed, angular velocity, raddrehzahl, 轮速, 角速度",
}

ALIAS = "|".join(alias.replace(" ", "[ _-]?") for alias in sorted(_ALIASES, key=len, reverse=True))
"""A pattern for any name, to be matched in any letter case."""

BRACKETED = r"[\[({【](?P<unit>(?:[^\[\](){}【】]|\([^()]{0,20}\)){0,48})[\])}】]"


def key(label: str) -> str:
    """'Slip_Angle' as 'slipangle'. A leading minus stays, since -Fy is not Fy."""
    return re.sub(r"[\s_.,:(){}$\\]|(?<=\w)-", "", plain(label).casefold())


def canonical(label: str) -> str | None:
    """'alpha' for 'SA', 'Slip angle' or 'slip angle α'."""
    text = key(label) if len(label) <= _LONGEST_LABEL else ""
    halves = ((_KEYS.get(text[:cut]), _KEYS.get(text[cut:])) for cut in range(1, len(text)))
    return _KEYS.get(text) or next((first for first, second in halves if first and first == second), None)


def speed_name(label: str) -> str | None:
    """'omega' for 'Wheel speed'."""
    return _among(_SPEEDS, label)


def channel_name(label: str) -> str | None:
    """'time' for 'ET'."""
    return _among(_CHANNELS, label)


def _among(names: dict[str, str], label: str) -> str | None:
    named = (name for name, others in names.items() if key(label) in map(key, (name, *others.split(", "))))
    return next(named, None)


def split_unit(text: str) -> tuple[str, str | None]:
    """'Fz [kN]' as ('Fz', 'kN'). The unit is None if there are no brackets, or they only repeat the name."""
    text = plain(text)
    found = re.search(BRACKETED + "$", text) if len(text) <= _LONGEST_LABEL else None
    if found is None:
        return text, None
    label, unit = text[: found.start()].strip(" _/,"), found["unit"].strip()
    return label, unit if unit and not (canonical(unit) and canonical(unit) == canonical(label)) else None
