"""What the set states, leaves out or misspells."""

from collections.abc import Iterator

import numpy as np

from mfref.parameters.unread import SETTINGS, near_misses, unread_keys
from mfref.tyre.audit.remark import Remark
from mfref.tyre.limits import shown
from mfref.tyre.setup import Setup

_RADII = (0.03, 3.0)


def remarks(setup: Setup) -> list[Remark]:
    return [*_conditions(setup), *_switches(setup), *_keys(setup), *_gaps(setup)]


def _conditions(setup: Setup) -> Iterator[Remark]:
    stated = {key.name: value for key, value in setup.binding.values.items() if key.name not in setup.binding.filled}
    if not _RADII[0] <= (radius := stated.get("UNLOADED_RADIUS", 0.3)) <= _RADII[1]:
        yield Remark(
            "problem", "size", ("UNLOADED_RADIUS",), f"UNLOADED_RADIUS is {radius:.4g} m. Check it and [UNITS]."
        )
    for name, (low, high) in setup.version.range_keys.items():
        if stated.get(low.name, -np.inf) > stated.get(high.name, np.inf):
            yield Remark(
                "problem", "range", (low.name, high.name), f"{low} is above {high}, so {name} has no valid range."
            )
    for key, name in (("FNOMIN", "Fz"), ("NOMPRES", "p"), ("INFLPRES", "p")):
        least, most = setup.binding.ranges.get(name, (-np.inf, np.inf))
        if stated.get(key) and not least / 2 <= stated[key] <= 2 * most:
            message = f"{key} is {shown(name, stated[key])}, far outside the set's own range. Is its unit right?"
            yield Remark("problem", "range", (key,), message)


def _switches(setup: Setup) -> Iterator[Remark]:
    for variant in map(setup.version.variant, setup.variants):
        if variant.name.endswith("-only"):
            yield Remark("problem", "use-mode", ("USE_MODE",), f"The use mode is {variant.name}: {variant.meaning}.")
    if setup.binding.mirrored:
        yield Remark("note", "use-mode", ("USE_MODE",), "USE_MODE is negative, which mirrors the tyre.")


def _keys(setup: Setup) -> Iterator[Remark]:
    for key, meant in near_misses(setup.parameters).items():
        yield Remark("problem", "near-miss", (key, meant), f"{key} is not read. Was {meant} meant?")
    for coefficient, need in setup.binding.withheld.items():
        if coefficient in setup.model.coefficients:
            yield Remark("problem", "refused", (coefficient.name,), f"Some results are refused. They need {need}.")
    unused = [
        key for key in setup.parameters.values if setup.parameters.coefficient(key) not in setup.model.coefficients
    ]
    unused = [
        key for key in unused if setup.parameters.values[key].magnitude != setup.parameters.coefficient(key).neutral
    ]
    stating = {
        key.name
        for keys in (*setup.version.range_keys.values(), *setup.version.default_inputs.values())
        for key in keys
    }
    keys = [key for key in (*unused, *unread_keys(setup.parameters)) if key not in (*SETTINGS, *stating)]
    if keys:
        yield Remark("note", "unread", tuple(keys), f"Kept, but not used by these equations: {', '.join(keys)}.")


def _gaps(setup: Setup) -> Iterator[Remark]:
    used = [name for name, coefficient in setup.version.coefficients.items() if coefficient in setup.model.coefficients]
    for why in dict.fromkeys(setup.binding.filled.values()):
        if names := [name for name in used if setup.binding.filled.get(name) == why]:
            listed = ", ".join(f"{name} = {setup.binding.values[setup.version.keys[name]]:g}" for name in names)
            yield Remark("note", "default", tuple(names), f"Absent, and filled in ({why}): {listed}.")
    known = {*setup.binding.values, *setup.binding.withheld}
    if absent := [name for name in used if setup.version.keys[name] not in known]:
        # A curve that works in pure slip alone was cut off, not left out.
        lost = any(f"{name}0" in setup.outputs and name not in setup.outputs for name in ("Fx", "Fy"))
        outputs = (
            f"The outputs that work are {', '.join(setup.outputs)}" if setup.outputs else "No force or moment works"
        )
        message = f"Absent, with no neutral value: {', '.join(absent)}. {outputs}."
        yield Remark("note" if setup.outputs and not lost else "problem", "missing", tuple(absent), message)
