"""A transient tyre, run through a history of speeds or slips."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np

from mfref.arrays import Array, Magnitude
from mfref.errors import RangeError, UnitError, UsageError
from mfref.models import transient
from mfref.models.axes import reversed_in, sign
from mfref.models.common import CONDITIONS
from mfref.models.curves import Y
from mfref.models.transient import STATES
from mfref.symbolic import Model
from mfref.tyre.evaluator import Evaluator
from mfref.tyre.in_si import SiTyre
from mfref.tyre.results import Results
from mfref.tyre.stepping import Stepper
from mfref.units.gate import admit, in_si, require_aligned

TIME = "t"


def simulate(
    tyre: SiTyre, names: Sequence[str], t: object, start: Mapping[str, object], inputs: Mapping[str, object]
) -> Results[str]:
    """`simulate_si` with quantities."""
    units = {TIME: "s", **{f"{name}0": "m" for name in start}}
    numbers = {}
    for name, given in zip(units, (t, *start.values()), strict=True):
        try:
            numbers[name] = in_si(given, units[name])
        except UnitError as error:
            raise UnitError(f"{name}: {error}") from None
    require_aligned({TIME: t, **inputs})
    _require_history(tyre, inputs)
    values = Evaluator(tyre.transient.limits, [], inputs=history_inputs(tyre)).in_si(inputs)
    found = simulate_si(tyre, names, numbers[TIME], values, {name: numbers[f"{name}0"] for name in start})
    layout = {name: (index, unit_of(tyre, name)) for index, name in enumerate(found)}
    return Results(layout, list(found.values()), admit(t, "s")[2])


def simulate_si(
    tyre: SiTyre,
    names: Sequence[str],
    t: Magnitude,
    inputs: Mapping[str, Magnitude],
    start: Mapping[str, Magnitude] = {},
) -> dict[str, Array]:
    """The times, the deflections and the named terms, or with no names the forces and moments."""
    _require_history(tyre, inputs)
    t = checked_times(t)
    states = [name for name in STATES if name in tyre.transient.inputs]
    for name, value in start.items():
        if name not in states or np.ndim(value) or not np.isfinite(value):
            raise UsageError(f"{name}0 needs to be one finite length, and the model needs to have the state {name}.")
    for name, values in inputs.items():
        if np.shape(values) not in ((), (1,), t.shape):
            raise UsageError(f"{name} has the shape {np.shape(values)}. It needs one value, or {len(t)} as t has.")
    inputs = {name: x if np.shape(x) == t.shape else float(np.ravel(x)[0]) for name, x in inputs.items()}
    moving = moving_states([*inputs, *(name for name, value in start.items() if value)])
    wanted = tuple(name for name in names or tyre.steady.default_outputs() if name not in (TIME, *states))
    stepper, evaluator = _prepared(tyre.transient, tuple(inputs), moving, wanted)
    grounded = without_lift_off(tyre, inputs)
    evaluator.require_possible(grounded)
    found = dict(zip(STATES, stepper(t, inputs, [float(start.get(name, 0.0)) for name in STATES]), strict=True))
    at = grounded | {name: found[name] for name in moving} | {"Vx": np.broadcast_to(inputs["Vx"], t.shape)}
    results = dict(zip(wanted, evaluator.from_si(at), strict=True)) if wanted else {}
    return {TIME: t, **{name: found[name] for name in states}, **results}


def unit_of(tyre: SiTyre, name: str) -> str:
    """In SI, of a column of a history. There t is the time, not the pneumatic trail."""
    return "s" if name == TIME else (CONDITIONS.get(name) or tyre.transient.symbol(name)).si


def history_inputs(tyre: SiTyre) -> list[str]:
    """What a history may give."""
    return [name for name in CONDITIONS if name in (*tyre.transient.inputs, *tyre.steady.inputs)]


def moving_states(given: Collection[str]) -> tuple[str, ...]:
    """The deflections that do not stay 0 when these are given."""
    return tuple(state for slip, (state, speed) in transient.OF_SLIP.items() if {slip, state, speed} & set(given))


def history_model(tyre: SiTyre, given: Collection[str]) -> Model:
    """The transient tyre's model, for a history that gives these inputs."""
    return transient.driven_by(tyre.model_with_lift_off, given, sign(Y.K.name, reversed_in(tyre.axes)))


def without_lift_off(tyre: SiTyre, inputs: Mapping[str, Magnitude]) -> dict[str, Magnitude]:
    """A load that changes sign is a wheel that leaves the road. One that is never right is a mistake of axes."""
    load = tyre.sign("Fz") * np.asarray(inputs.get("Fz", 0.0))
    lifts = np.any(load > 0) and np.any(is_lifted := (load < 0) & np.isfinite(load))
    return {**inputs, "Fz": np.where(is_lifted, 0.0, inputs["Fz"])} if lifts else dict(inputs)


def checked_times(t: Magnitude) -> Array:
    if np.ndim(t) != 1 or not np.size(t):
        raise UsageError(f"t has the shape {np.shape(t)}. It needs to be a list of times.")
    times = np.asarray(t)
    if not (is_finite := np.isfinite(times)).all():
        raise RangeError(f"t is {times[~is_finite][0]} at index {np.argmin(is_finite)}; it needs finite numbers.")
    if (backwards := np.diff(times) < 0).any():
        at = int(np.argmax(backwards)) + 1
        raise RangeError(f"Time goes backwards at index {at}, from {times[at - 1]:g} s to {times[at]:g} s.")
    return times


def _require_history(tyre: SiTyre, given: Collection[str]) -> None:
    for slip, (state, speed) in transient.OF_SLIP.items():
        if state in given:
            raise UsageError(f"{state} is a result of a simulation. Give the value that it starts from as {state}0.")
        if slip in given and speed in given:
            raise UsageError(f"A history gives {speed} or {slip}, not both.")
    for name in given:
        if name not in history_inputs(tyre):
            raise UsageError(f"{name}: {tyre.transient.no_such_input(name)}")
    if absent := [name for name in ("Fz", "Vx") if name in tyre.transient.inputs and name not in given]:
        raise UsageError(f"A history needs {' and '.join(absent)}. One value will do if it is constant.")


@lru_cache(maxsize=16)
def _prepared(
    tyre: SiTyre, given: tuple[str, ...], moving: tuple[str, ...], wanted: tuple[str, ...]
) -> tuple[Stepper, Evaluator]:
    model = history_model(tyre, given)
    outputs = [model.symbols.get(name) or tyre.symbol(name) for name in wanted]
    evaluator = Evaluator(tyre.limits, outputs, model, inputs=history_inputs(tyre))
    # What the set lacks is told in terms of the results, not of the steps towards them.
    lengths = [transient.RATES[STATES.index(name)] for name in moving]
    tyre.function([*outputs, *lengths], [CONDITIONS[name] for name in (*given, *moving)], model).equations  # noqa: B018
    return Stepper(tyre, model, [CONDITIONS[name] for name in given], moving), evaluator
