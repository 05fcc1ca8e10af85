"""Holds an FMU at one point after another, each time from its start, and steps until its outputs stay as they are.

A worker process loads this file by its path, so it imports nothing of mfref.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, byref, c_double
from typing import Any

import numpy as np
from fmpy import calloc, fmi2, fmi3, free
from fmpy.fmi1 import FMICallException

Handle = Sequence[Any]
"""A variable's type, its value reference, and whether it is a parameter."""

# Each round is twice as long as the last. Its steps are more than a lag takes, and odd, so that a flicker shows.
_STEPS = 5
# Long steps cost little, so they can wait for a tyre that rolls at 1 cm/s.
_ROUNDS, _ROUNDS_OF_LONG_STEPS = 12, 17
# Shares of the largest output. What is left of a decay after a round is about the square of its change.
_STILL, _FADING = 1e-12, 3e-7
_USUAL_RADIUS, _ITERATIONS = 0.3, 100
_GROWTH = 0.01  # in 1/s; slower growth is the error of a difference
_FATAL = 4


class Stopped(Exception):
    pass


class Stepper:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job, self.facts = job, (facts := job["fmu"])
        self.is_third, self.has_solver = facts["version"] == 3, facts["has_solver"]
        kinds = (fmi3.FMU3Model, fmi3.FMU3Slave) if self.is_third else (fmi2.FMU2Model, fmi2.FMU2Slave)
        names = {"guid": facts["guid"], "modelIdentifier": facts["identifier"], "unzipDirectory": facts["folder"]}
        self.said, self.can_reset, self.status = "", True, 0
        try:
            self.fmu = kinds[self.has_solver](**names)
            self.logging = {"logMessage": self._log} if self.is_third else {"callbacks": self._callbacks()}
            self.fmu.instantiate(**self.logging)
        except Exception as error:  # FMPy has no class for its errors
            raise Stopped(self._told(error).replace(facts["folder"], ".")) from None
        self.is_fresh, self.time, self.next_event = True, 0.0, math.inf

    def _callbacks(self) -> Any:
        from fmpy.logging import addLoggerProxy

        callbacks = fmi2.fmi2CallbackFunctions(
            fmi2.fmi2CallbackLoggerTYPE(self._log),
            fmi2.fmi2CallbackAllocateMemoryTYPE(calloc),
            fmi2.fmi2CallbackFreeMemoryTYPE(free),
        )
        addLoggerProxy(byref(callbacks))  # fills in the message's % fields
        return callbacks

    def _log(self, *fields: Any) -> None:
        self.said = (fields[-1] or b"").decode(errors="replace")

    def _told(self, error: Exception) -> str:
        return " ".join((f"{str(error).rstrip('.')}. It said: {self.said}" if self.said else str(error)).split())[:300]

    def __call__(self, batch: np.ndarray, _: bool, plan: Mapping[str, Any]) -> tuple[np.ndarray, dict[int, str]]:
        """The outputs in SI, then the rounds taken. They are infinite at the first point that does not settle."""
        values, errors = np.full((len(self.job["outputs"]) + 1, batch.shape[1]), np.nan), {}
        for index, point in enumerate(batch.T.tolist()):
            try:
                values[:, index] = self._settled(point, plan)
            except (FMICallException, Stopped) as error:
                errors[index], self.status = f"an error: {self._told(error).rstrip('.')}", getattr(error, "status", 1)
            if values[-1, index] == math.inf:
                errors[index] = f"does not settle: its outputs still move after {self.time:.0f} s with the inputs held."
                break
        return values, errors

    def _settled(self, point: list[float], plan: Mapping[str, Any]) -> list[float]:
        step, spin = self.facts["step"], self.job["spin"]
        if spin is not None:
            rolling, point[spin] = point[spin], point[spin] / _USUAL_RADIUS
        self._start([*plan["settings"], *zip(self.job["inputs"], point, strict=True)])
        advance = self._step if self.has_solver else self._integrate
        before, last_change, size = None, 0.0, 0.0
        is_long = plan["long"] or not self.has_solver
        for done in range(_ROUNDS_OF_LONG_STEPS if is_long else _ROUNDS):
            stride = plan["stride"] << done
            advance(*((_STEPS, stride * step) if is_long else (_STEPS * stride + 1, step)))
            if spin is not None:
                self._roll(rolling, advance)
            now = [self._get(handle) * factor + offset for handle, factor, offset in self.job["outputs"]]
            size = max(size, *(abs(x) if math.isfinite(x) else 0.0 for x in now))
            if before is not None:
                change = max(map(_distance, before, now, strict=True))
                if change <= _STILL * size or change <= min(_FADING * size, last_change):
                    return [*now, done + 1 if self._is_stable() else math.inf]
                last_change = change
            before = now
        return [*now, math.inf]

    def _roll(self, rolling: float, advance: Callable[[int, float], None]) -> None:
        """Find the wheel speed that gives this speed of rolling. The radius grows with the wheel speed."""
        (handle, factor), last = self.job["radius"], math.inf
        for _ in range(_ITERATIONS):
            if not 0 < (radius := self._get(handle) * factor) < math.inf or abs(radius - last) <= 1e-14 * radius:
                return
            self._set([(self.job["inputs"][self.job["spin"]], rolling / radius)])
            advance(1, self.facts["step"])
            last = radius

    def _start(self, values: list[tuple[Handle, Any]]) -> None:
        fmu = self.fmu
        if not self.is_fresh:
            self._renew()
        self.is_fresh, self.time, self.said = False, 0.0, ""
        if not self.is_third:
            fmu.setupExperiment()
        inputs = [pair for pair in values if not pair[0][2]]
        self._set([pair for pair in values if pair[0][2]])
        fmu.enterInitializationMode()
        self._set(inputs)
        fmu.exitInitializationMode()
        self._set(inputs)  # some units put their start values back as they initialise
        if not self.has_solver:
            self._pass_event()

    def _renew(self) -> None:
        """Not every unit can be reset, and none is trusted after an error."""
        if self.can_reset and not self.status:
            try:
                self.fmu.reset()
                return
            except FMICallException:
                self.can_reset = False
        if self.status != _FATAL:
            (self.fmu.fmi3FreeInstance if self.is_third else self.fmu.fmi2FreeInstance)(self.fmu.component)
        self.status = _FATAL
        try:
            self.fmu.instantiate(**self.logging)
        except Exception as error:
            raise Stopped(error) from None
        self.status = 0

    def _set(self, values: list[tuple[Handle, Any]]) -> None:
        for (kind, reference, _), value in values:
            if kind == "Enumeration":
                kind = "Int64" if self.is_third else "Integer"
            getattr(self.fmu, f"set{kind}")([reference], [value])

    def _get(self, handle: Handle) -> float:
        return getattr(self.fmu, f"get{handle[0]}")([handle[1]])[0]

    def _step(self, count: int, length: float) -> None:
        for _ in range(count):
            flags = self.fmu.doStep(self.time, length)
            self.time += length
            if flags and flags[1]:
                raise Stopped("it ends the simulation")

    def _integrate(self, count: int, length: float) -> None:
        """Model exchange, by the linearly implicit Euler method: only the end counts, and it must be stable."""
        fmu, size = self.fmu, self.facts["states"]
        slopes = self._slopes() if size else np.empty(0)
        for _ in range(count):
            end = self.time + length
            while self.time < end:
                stop = self.next_event if self.time < self.next_event < end else end
                if size:
                    states = self._array(fmu.getContinuousStates)
                    states += np.linalg.solve(np.eye(size) / (stop - self.time) - slopes, self._rates(states))
                    fmu.setContinuousStates(_pointer(states), size)
                fmu.setTime(stop)
                self.time = stop
                has_event, ends = fmu.completedIntegratorStep()
                if ends:
                    raise Stopped("it ends the simulation")
                if has_event or stop >= self.next_event or self.facts["indicators"]:
                    fmu.enterEventMode()
                    self._pass_event()

    def _pass_event(self) -> None:
        for _ in range(_ITERATIONS):
            again, ends, _, _, is_due, due = (
                self.fmu.updateDiscreteStates if self.is_third else self.fmu.newDiscreteStates
            )()
            if ends or not again:
                break
        if ends or again:
            raise Stopped("it ends the simulation" if ends else "an event that never ends")
        self.next_event = due if is_due else math.inf
        self.fmu.enterContinuousTimeMode()

    def _array(self, fill: Callable[[Any, int], object]) -> np.ndarray:
        values = np.empty(self.facts["states"])
        fill(_pointer(values), len(values))
        return values

    def _rates(self, states: np.ndarray) -> np.ndarray:
        self.fmu.setContinuousStates(_pointer(states), len(states))
        return self._array(self.fmu.getContinuousStateDerivatives if self.is_third else self.fmu.getDerivatives)

    def _slopes(self) -> np.ndarray:
        states = self._array(self.fmu.getContinuousStates)
        nudges = 1e-7 * np.maximum(abs(states), 1e-3)
        moved = np.array([self._rates(states + row) for row in np.diag(nudges)])
        return np.nan_to_num((moved - self._rates(states)).T / nudges, posinf=0.0, neginf=0.0)

    def _is_stable(self) -> bool:
        """An implicit method also finds a balance that the unit itself would run away from."""
        return self.has_solver or not self.facts["states"] or np.linalg.eigvals(self._slopes()).real.max() < _GROWTH


def _pointer(values: np.ndarray) -> Any:
    return values.ctypes.data_as(POINTER(c_double))


def _distance(first: float, second: float) -> float:
    if math.isfinite(first) and math.isfinite(second):
        return abs(first - second)
    return math.inf if math.isfinite(first) or math.isfinite(second) else 0.0
