"""Everything that mfref raises or warns of."""


class MfrefError(Exception):
    """The base of every error. The message is written for the user."""


class UnitError(MfrefError, ValueError):
    """A value has no unit, or a unit of the wrong kind."""


class RangeError(MfrefError, ValueError):
    """A value can only be a mistake of unit or sign, or the model has no answer there."""


class UsageError(MfrefError, ValueError):
    """A name or option is unknown, missing, or at odds with another."""


class NameLookupError(UsageError, AttributeError, KeyError):
    """A result or a model has nothing of that name."""

    def __str__(self) -> str:  # KeyError would put the message in quotes
        return str(self.args[0])


class ParameterError(MfrefError, ValueError):
    """A parameter set is invalid, or lacks a coefficient that the request needs."""


class FileError(MfrefError):
    """A file cannot be read, understood or written."""


class ModelError(MfrefError):
    """A list of equations does not make a model."""


class MfrefWarning(UserWarning):
    """The base of every warning."""


class RangeWarning(MfrefWarning):
    """An input lies outside the range that the set was fitted to."""


class Need(str):
    """Something that a set lacks, with advice that an error gives once, however many outputs need it."""

    advice: str

    def __new__(cls, text: str, advice: str = "") -> Need:
        need = super().__new__(cls, text)
        need.advice = advice
        return need
