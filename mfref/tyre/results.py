"""Named results with units."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

import numpy as np

from mfref.arrays import Array, Magnitude
from mfref.errors import NameLookupError, UsageError
from mfref.notebook import html_table
from mfref.units.gate import Quantity, Registry, quantity
from mfref.words import quoted


class Results[Key](Mapping[Key, Quantity]):
    """Quantities by name, as `out.Fy` or `out["Fy"]`. Each is wrapped when it is read, since pint is slow at that."""

    __slots__ = ("_kind", "_layout", "_values")

    def __init__(self, layout: Mapping[Key, tuple[int, str]], values: Sequence[Magnitude], kind: Registry) -> None:
        self._layout, self._values, self._kind = layout, values, kind

    def __getitem__(self, key: Key) -> Quantity:
        if (found := self._layout.get(key)) is None:
            raise NameLookupError(
                f"{quoted(key)} is not among these results: {', '.join(map(str, self._layout))}. "
                "Ask for it by name, which also tells you if the set lacks its coefficients."
            )
        value = self._values[found[0]]
        # Pint converts an array in place, which must reach no other reading.
        return quantity(value.copy() if type(value) is np.ndarray else value, found[1], self._kind)

    def __getattr__(self, name: str) -> Quantity:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]  # type: ignore[index]

    def __contains__(self, key: object) -> bool:
        return key in self._layout

    def __iter__(self) -> Iterator[Key]:
        return iter(self._layout)

    def __len__(self) -> int:
        return len(self._layout)

    def __dir__(self) -> list[str]:
        return [key for key in self._layout if isinstance(key, str)]

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise UsageError(
            "Results hold several units, so they are no array. Take one by name, or a Jacobian's .matrix()."
        )

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._layout, self._values, None)

    def _shown(self, key: Key) -> str:
        # Mpmath's numbers take no format, and their digits are what was asked for.
        return f"{self[key]:{'~' if hasattr(self._values[0], '_mpf_') else '~.6g'}}"

    def __repr__(self) -> str:
        return f"Results({', '.join(f'{key}={self._shown(key)}' for key in self)})"

    def _repr_html_(self) -> str:
        return html_table((key, self._shown(key)) for key in self)


class Slopes(Results[tuple[str, str]]):
    """The values of a Jacobian, as `J["Fy", "alpha"]`."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        outputs, columns = (dict.fromkeys(names) for names in zip(*self._layout, strict=True))
        rows = ([output, *(self._shown((output, by)) for by in columns)] for output in outputs)
        return html_table(rows, head=["", *(f"by {by}" for by in columns)])

    def matrix(self) -> Array:
        """Plain numbers in SI units, of the shape (..., outputs, inputs)."""
        entries = np.stack(self._values, axis=-1)
        outputs = len({output for output, _ in self._layout})
        return entries.reshape(*entries.shape[:-1], outputs, len(self._layout) // outputs)
