"""Calls a Python function in the way it wants: on arrays or point by point, with numbers or with quantities.

A worker process loads this file by its path, so it imports nothing of mfref until a quantity is met.
"""

import contextlib
import copy
import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

lazy from mfref.units.gate import in_si, quantity
lazy from mfref.units.text import si_factor, si_unit

_OTHER_UNITS = {"Fz": "lbf", "kappa": "%", "alpha": "mrad", "gamma": "mrad", "Vx": "km/h", "p": "psi", "phit": "1/ft"}


class WrongShape(Exception):
    pass


class Unusable(Exception):
    pass


class Described(NamedTuple):
    """A signature as plain data."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    arguments: list[str]
    variables: Mapping[str, str]
    """What the code calls each argument and result."""


class Caller:
    def __init__(self, function: Callable[..., Any], signature: Described) -> None:
        self.function = function
        self.inputs, self.outputs, self.arguments, self.variables = signature
        self.constants: Mapping[str, object] = {}
        self.by_name = self._constants_by_name()
        self.quantities = self.keywords = False
        self.vectorised: bool | None = None
        self.arithmetic: list[int] = []
        """The points of the last batch at which Python raised where other languages give NaN."""

    def __call__(
        self, batch: np.ndarray, other_units: bool, constants: Mapping[str, object]
    ) -> tuple[np.ndarray, dict[int, str]]:
        """One row for each output, and what was raised at which points."""
        self.arithmetic, self.constants = [], constants
        with np.errstate(all="ignore"):
            if self.vectorised is None:
                self._learn(batch)
            if self.vectorised:
                try:
                    return self._call(batch, other_units), {}
                except WrongShape:
                    raise
                except Exception, SystemExit:
                    pass  # one point at a time shows which of them it was
            values, errors = np.full((len(self.outputs), batch.shape[1]), np.nan), {}
            for index, point in enumerate(batch.T):
                try:
                    values[:, index] = self._call(point[:, None] if self.vectorised else point, other_units).ravel()
                except WrongShape:
                    raise
                except (Exception, SystemExit) as error:
                    errors[index] = " ".join(f"{type(error).__name__}: {error}".split())[:300]
                    self.arithmetic += [index] * isinstance(error, ArithmeticError)
            if len(errors) == batch.shape[1] > 1:  # these points showed nothing of how it wants to be called
                self.vectorised = None
            return values, errors

    def _learn(self, batch: np.ndarray) -> None:
        """Try each way on a few ordinary points. A function of plain numbers may take quantities and misread them."""
        sample = batch[:, np.argsort(-np.count_nonzero(batch, axis=0), kind="stable")[: len(self.outputs) + 6]]
        misshapen = None
        for self.keywords in (False, True):
            for self.quantities in (False, True):
                for self.vectorised, trial in ((True, sample), *((False, point) for point in sample.T[:3])):
                    try:
                        self._call(trial, False)
                    except WrongShape as error:
                        misshapen = misshapen or error
                    except Exception, SystemExit:
                        pass
                    else:
                        return
        self.vectorised = self.quantities = self.keywords = False
        if misfit := self._misfit():
            raise Unusable(misfit)
        if misshapen:
            self.vectorised = None
            raise misshapen

    def _constants_by_name(self) -> list[str]:
        """A constant that is named like a parameter goes to that one, though optional ones may stand before it."""
        with contextlib.suppress(TypeError, ValueError):
            parameters = _parameters(self.function)
            named = [name for name in self.arguments if name not in self.inputs and name in parameters.parameters]
            parameters.bind(*(name for name in self.arguments if name not in named), **dict.fromkeys(named))
            return named
        return []

    def _arranged(self, values: Mapping[str, object], keywords: bool) -> tuple[list[object], dict[str, object]]:
        named = self.arguments if keywords else self.by_name
        in_order = [values[name] for name in self.arguments if name not in named]
        return in_order, {self.variables[name]: values[name] for name in named}

    def _misfit(self) -> str | None:
        """Why the function cannot take the signature's arguments at all, if so."""
        try:
            parameters = _parameters(self.function)
        except TypeError, ValueError:
            return None
        for keywords in (False, True):
            in_order, named = self._arranged(self.variables, keywords)
            with contextlib.suppress(TypeError):
                parameters.bind(*in_order, **named)
                return None
        return (
            f"The function takes {parameters.format(quote_annotation_strings=False)}, "
            f"but the signature gives it {', '.join(self.arguments)}. "
            "An argument that is no input of a tyre is written name=VALUE."
        )

    def _call(self, values: np.ndarray, other_units: bool) -> np.ndarray:
        # Copies, since a function may write to its arguments.
        arguments = values.tolist() if values.ndim == 1 else list(values.copy())
        if self.quantities:
            arguments = [_quantity(*given, other_units) for given in zip(arguments, self.inputs.items(), strict=True)]
        constants = {name: copy.copy(value) for name, value in self.constants.items()}
        in_order, named = self._arranged(constants | dict(zip(self.inputs, arguments, strict=True)), self.keywords)
        result = self.function(*in_order, **named)
        shape = values.shape[1:]
        parts = [
            _numbers(part, name, unit)
            for part, (name, unit) in zip(self._parts(result, shape), self.outputs.items(), strict=True)
        ]
        count = int(np.prod(shape))
        if any(part.size not in (1, count) for part in parts) or all(part.size != count for part in parts):
            raise WrongShape(
                f"returns shapes {', '.join(str(part.shape) for part in parts)} for inputs of shape {shape}."
            )
        return np.array([np.broadcast_to(part.ravel(), count) for part in parts])

    def _parts(self, result: Any, shape: tuple[int, ...]) -> list[Any]:
        names = list(self.outputs)
        for keys in ([self.variables[name] for name in names], names):
            if hasattr(result, "keys") and all(key in result for key in keys):
                return [result[key] for key in keys]
            if not hasattr(result, "units") and all(hasattr(result, key) for key in keys):
                return [getattr(result, key) for key in keys]
        if len(names) == 1 and not isinstance(result, tuple):
            return [result]
        if getattr(result, "shape", None) == (*shape, len(names)) != (len(names), *shape):
            return list(result.T)
        has_length = isinstance(result, tuple | list) or getattr(result, "ndim", 0) > 0
        if has_length and len(result) == len(names):
            return list(result)
        size = f" of length {len(result)}" if has_length else ""
        raise WrongShape(f"returns a {type(result).__name__}{size}, but the signature names {', '.join(names)}.")


def _quantity(value: Any, stated: tuple[str, str], other_units: bool) -> Any:
    name, unit = stated
    given = quantity(value, unit)
    return given.to(quantity(1, _OTHER_UNITS.get(name, unit)).units) if other_units else given


def _numbers(part: Any, name: str, unit: str) -> np.ndarray:
    if hasattr(part, "unit_items"):
        try:
            part = in_si(part, si_unit(unit)) / si_factor(unit, si_unit(unit))
        except ValueError as error:
            raise WrongShape(f"returns {name} in the wrong kind of unit: {error}") from None
    try:
        numbers = np.asarray(part)
    except ValueError:
        numbers = np.asarray(None)
    if numbers.dtype.kind == "c":
        return np.where(numbers.imag == 0, numbers.real, np.nan)
    if numbers.dtype.kind not in "fiu":
        raise WrongShape(f"returns a {type(part).__name__} for {name}, not numbers.")
    if isinstance(part, np.ndarray) and hasattr(part, "mask"):  # under a mask lies whatever was there before
        return np.where(part.mask, np.nan, numbers)
    return numbers.astype(float)


def _parameters(function: Callable[..., object]) -> inspect.Signature:
    """Annotations stay text, since they may name what only a type checker imports."""
    return inspect.signature(function, annotation_format=Format.STRING)
