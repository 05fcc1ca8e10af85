"""An FMU as a candidate. It is held at each point until it has settled, and gets speeds if it takes no slips."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from math import inf
from pathlib import Path

import numpy as np

from mfref.arrays import Array, Points, Span
from mfref.checking.candidates.fmu_archive import Fmu, Variable
from mfref.checking.candidates.fmu_ports import SPEED_OF, Ports, some
from mfref.checking.candidates.python import in_worker
from mfref.checking.candidates.runner import Breakdown, Call, Code, Reply
from mfref.checking.domain import overlap, worded
from mfref.checking.signature import COEFFICIENTS, Constant, Constants, Signature
from mfref.errors import UsageError
from mfref.models.axes import reversed_in, sign
from mfref.models.common import INPUTS, USUAL_LOAD, Re
from mfref.models.transient import ROLLING_RADIUS
from mfref.tyre import SiTyre
from mfref.words import listed, quoted, suggestion

# In m/s. A slower tyre takes long to relax, and its low-speed damping takes it off the steady state.
_SLOWEST, _ROLLING = 5.0, 20.0
_TRIAL_SLIP, _TRIAL_SECONDS = 0.05, 5.0
# In the unit's own steps. The second is far too long for any explicit solver.
_FIRST_STRIDE, _HARD_STRIDE = 8, 1024
# The first round shows the outputs, and the second that they stay.
_FEWEST_ROUNDS = 2


class HeldFmu(Code):
    def __init__(
        self,
        fmu: Fmu,
        tyre: SiTyre | None,
        signature: str | None,
        fixed: Mapping[str, float],
        ranges: Mapping[str, Span],
        axes: str | None,
    ) -> None:
        self.fmu, self.name, self.tyre, self.ranges = fmu, fmu.name, tyre, ranges
        self.flipped = reversed_in(tyre.axes if tyre else axes or "iso")
        found = Ports(fmu, tyre, signature, fixed)
        own, ports = found.signature, found.ports
        self.speeds = {slip: x for slip, x in SPEED_OF.items() if x in own.inputs}
        if both := [slip for slip in self.speeds if slip in own.inputs]:
            raise UsageError(f"The signature has {both[0]} and {SPEED_OF[both[0]]}. Keep one of them.")
        if self.speeds and "Vx" not in ports:
            raise UsageError(f'{self.name} takes speeds, but none is Vx. Name it in a signature: "Vx [m/s] as NAME".')
        slip_of = {speed: slip for slip, speed in self.speeds.items()}
        names = [slip_of.get(name, name) for name in own.arguments]
        inputs = {
            name: own.inputs.get(name, INPUTS[name].si)
            for name in names
            if name in (tyre.inputs if tyre else INPUTS) and not (name in fixed and name not in own.constants)
        }
        arguments = tuple(name for name in names if name in inputs or name not in INPUTS or name in own.constants)
        factors = {name: own.si_factors.get(name, 1.0) for name in (*inputs, *own.outputs)}
        self.signature = replace(own, inputs=inputs, arguments=arguments, si_factors=factors)
        held = {"Vx": _ROLLING, **(tyre.defaults if tyre else {}), **fixed}
        self.held = {name: x for name, x in held.items() if name not in (*inputs, *own.constants)}
        self.fed = {name: port for name, port in ports.items() if name in (*own.inputs, *self.held)}
        self.read = {name: ports[name] for name in own.outputs}
        self.radius = found.radius() if "kappa" in self.speeds and Re.name not in own.constants else None
        self.radius_at = self._radius_known_here() if "kappa" in self.speeds and not self.radius else None
        self.limits = {
            name: (min(ends), max(ends))
            for name, port in self.fed.items()
            for ends in [[end * port.factor + port.offset for end in port.variable.span]]
        }

    def parsed(self, signature: str | None, tyre: SiTyre | None) -> Signature:
        return self.signature

    def _radius_known_here(self) -> Callable[[Points], Array | float]:
        in_set = (self.tyre.binding.values.get(ROLLING_RADIUS) if self.tyre else None) or None
        if isinstance(stated := self.signature.constants.get(Re.name, in_set), int | float) and stated > 0:
            return lambda _: stated
        if stated is None and self.tyre and Re.name in self.tyre.model.symbols and self.tyre.available([Re.name]):
            names = [name for name in (*self.signature.inputs, *self.held) if name in self.tyre.inputs]
            function = self.tyre.function([Re.name], names)
            return lambda at: function(*(at[name] for name in names))[0]
        raise UsageError(
            f"{self.name} takes the wheel speed, and does not show its effective rolling radius. "
            f"Give that in metres among the arguments of a signature: {Re.name}=0.3."
        )

    def prepare(self, signature: Signature, folder: Path, cleanup: ExitStack) -> Call:
        job = {
            "fmu": {**self.fmu.facts, "folder": str(self.fmu.unpacked(folder))},
            "inputs": [port.variable.handle for port in self.fed.values()],
            "outputs": [(port.variable.handle, port.factor, port.offset) for port in self.read.values()],
            "radius": self.radius and (self.radius.variable.handle, self.radius.factor),
            "spin": self.radius and list(self.fed).index("omega"),
        }
        sent = Signature(dict.fromkeys(self.fed, ""), dict.fromkeys([*self.read, "rounds"], ""), {}, ())
        self._worker = in_worker(job, self.name, sent, folder, cleanup)
        self._long_steps, relaxes = self._tried()
        if (relaxes or self.speeds) and "Vx" in signature.inputs:
            self.limits = {**self.limits, "Vx": overlap((_SLOWEST, inf), self.limits["Vx"])}
        self.notes = list(self._notes(relaxes))
        return self._call

    def _tried(self) -> tuple[bool, bool]:
        """Whether long steps give what the unit's own step gives, and whether it takes time to settle."""
        tyre, at = self.tyre, {}
        usual = {"kappa": _TRIAL_SLIP, "alpha": _TRIAL_SLIP, "Vx": _ROLLING}
        usual["Fz"] = sign("Fz", self.flipped) * (tyre.nominal_load if tyre else USUAL_LOAD)
        for name in self.signature.inputs:
            value = usual.get(name, tyre.defaults.get(name) if tyre else INPUTS[name].default)
            span = self.ranges.get(name) or self.limits.get(name, (-inf, inf))
            at[name] = np.clip([np.mean(INPUTS[name].usual) if value is None else value], *span)
        relaxes = False
        with suppress(Breakdown):  # the check will meet it again, and tell of it
            settings = self.signature.constants
            *short, (rounds,) = self._settled(at, _TRIAL_SECONDS, settings, _FIRST_STRIDE, long=False).values
            relaxes = rounds > _FEWEST_ROUNDS
            if self.fmu.takes_any_step and np.any(short):
                *long, (long_rounds,) = self._settled(at, _TRIAL_SECONDS, settings, _HARD_STRIDE, long=True).values
                agrees = np.abs(np.subtract(long, short)).max() <= 1e-6 * np.abs(short).max()
                return bool(agrees or long_rounds < rounds == inf), relaxes  # at a crawl, only long steps arrive
        return False, relaxes

    def _call(self, batch: Array, timeout: float, _: bool, constants: Constants) -> Reply:
        factors = self.signature.si_factors
        at = {name: row * factors[name] for name, row in zip(self.signature.inputs, batch, strict=True)}
        reply = self._settled(at, timeout, constants, _FIRST_STRIDE, long=self._long_steps)
        for index in np.flatnonzero(reply.values[-1] == inf)[:1].tolist():
            raise Breakdown("unsettled", reply.errors[index], index)
        return Reply(reply.values[:-1] / [[factors[name]] for name in self.read], reply.errors)

    def _settled(self, points: Points, timeout: float, constants: Constants, stride: int, *, long: bool) -> Reply:
        """The outputs in SI, and in a last row the rounds that each point took."""
        count = len(next(iter(points.values())))
        at = {name: np.full(count, value) for name, value in self.held.items()} | dict(points)
        if "alpha" in self.speeds:
            side = sign("alpha", self.flipped) * sign("Vy", self.flipped)
            at["Vy"] = side * abs(at["Vx"]) * np.tan(at.get("alpha", 0.0))
        if "kappa" in self.speeds:  # if the unit has the radius, the worker divides by it
            rolling = at["Vx"] + at.get("kappa", 0.0) * abs(at["Vx"])
            at["omega"] = rolling / (self.radius_at(at) if self.radius_at else 1.0)
        own = np.array([(at[name] - port.offset) / port.factor for name, port in self.fed.items()])
        settings: list[Constant] = [[[*x.handle], value] for x, value in self._settings(constants)]
        return self._worker(own, timeout, False, {"settings": settings, "stride": stride, "long": long})

    def _settings(self, constants: Constants) -> Iterator[tuple[Variable, Constant]]:
        settable = {variable.name: variable for variable in self.fmu.variables if variable.is_settable}
        for name, value in constants.items():
            if name == COEFFICIENTS and isinstance(value, dict):
                keys = {key.lower(): number for key, number in value.items()}
                named = ((x, x.name.rpartition(".")[2].lower()) for x in settable.values() if x.is_number)
                yield from ((x, keys[key]) for x, key in named if key in keys and x.causality == "parameter")
            elif name not in settable and name != Re.name:
                raise UsageError(f"{self.name} has no parameter or input {quoted(name)}. {suggestion(name, settable)}")
            elif name in settable:
                kinds = str if settable[name].type == "String" else float | int if settable[name].is_number else int
                if not isinstance(value, kinds):
                    raise UsageError(f"{name} is of the type {settable[name].type}, so it cannot be {quoted(value)}.")
                yield settable[name], value

    def _notes(self, relaxes: bool) -> Iterator[str]:
        used = {port.variable.handle for port in (*self.fed.values(), *self.read.values())}
        others = [x for x in self.fmu.variables if x.handle not in used and x.name not in self.signature.constants]
        if left := [f"{x.name} ({x.start})" for x in others if x.causality == "input"]:
            yield f"Inputs left at their start values: {some(left)}."
        if held := [f"{name} at {worded(name, (x, x))}" for name, x in self.held.items() if name in self.fed]:
            yield f"Inputs held: {listed(held)}."
        if unread := [x.name for x in others if x.causality == "output"]:
            yield f"Outputs not checked: {some(unread)}."
        if self.speeds:
            whose = (
                "its own" if self.radius else "the given" if Re.name in self.signature.constants else "the reference's"
            )
            by = f", by {whose} rolling radius" * ("kappa" in self.speeds)
            yield f"It gets {listed(list(self.speeds))} as {listed(list(self.speeds.values()))}{by}."
        if relaxes:
            yield "Its outputs take time to settle. Only the settled values are checked, and no relaxation length."
