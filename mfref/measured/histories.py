"""A table as a history: its times, and the columns that only a transient tyre has."""

from collections.abc import Mapping

import numpy as np

from mfref.arrays import Array
from mfref.errors import FileError, UnitError, UsageError
from mfref.formats.tables import Note, Table
from mfref.formats.tables.headings import is_unit
from mfref.models import transient
from mfref.models.common import TRANSIENT_INPUTS
from mfref.models.transient import STATES
from mfref.tyre import SiTyre
from mfref.tyre.simulation import history_inputs
from mfref.units.text import si_factor
from mfref.words import quoted

COLUMNS = {
    symbol.name: symbol.si
    for symbol in (*TRANSIENT_INPUTS.values(), transient.kappa_prime, transient.alpha_prime, *transient.RATES)
}
"""For the reader's `terms`."""


def times_of(table: Table) -> Array:
    """In seconds. They are all there, and never go backwards."""
    if (channel := table.channel("time")) is None:
        raise UsageError(f"{table.name} has no column of time. Head one with t [s] or time [s].")
    if not channel.unit:
        raise UnitError(f"{table.name} gives no unit for the time. Head it with t [s], or add --unit time=s.")
    if (values := channel.read()).dtype.kind != "f":
        raise FileError(f"The times in {table.name} are not all numbers.")
    try:
        times = values.astype(float) * si_factor(channel.unit, "s")
    except UnitError as error:
        raise UnitError(f"{table.name}, {channel.label}: {error}") from None
    if not (is_finite := np.isfinite(times)).all():
        raise FileError(f"{table.place(int(np.argmin(is_finite)))}: the time is missing. Fill it in or remove the row.")
    if (backwards := np.diff(times) < 0).any():
        raise FileError(
            f"{table.place(int(np.argmax(backwards)) + 1)}: time goes backwards. Sort the rows, or choose one run."
        )
    return times


def inputs_of(table: Table, columns: Mapping[str, Array], tyre: SiTyre) -> tuple[dict[str, Array], list[Note]]:
    """What drives the tyre. A speed is taken before its slip, which has no value at a standstill."""
    doubled = {slip: speed for slip, (_, speed) in transient.OF_SLIP.items() if {slip, speed} <= columns.keys()}
    names = [name for name in history_inputs(tyre) if name in columns and name not in (*doubled, *STATES)]
    for name in names:
        if not (is_finite := np.isfinite(columns[name])).all():
            place = table.place(int(np.argmin(is_finite)))
            raise FileError(f"{place}: {name} has no value, and every row needs one. Fill it in or remove the row.")
    for slip, (_, speed) in transient.OF_SLIP.items():
        # Without it that slip would be 0, and every result wrong.
        for label in table.labels if slip in tyre.steady.inputs and columns.keys().isdisjoint((slip, speed)) else ():
            if (channel := table.channel(label)) and is_unit(channel.unit or "", COLUMNS[speed]):
                raise FileError(
                    f"{table.name}: the column {quoted(label)} may give {speed}, but mfref does not know that name. "
                    f"Rename it, remove it, or give --{slip} 0{'deg' * (slip == 'alpha')}."
                )
    notes = [Note(f"{table.name}: took {speed}, and ignored {slip}.") for slip, speed in doubled.items()]
    return {name: columns[name] for name in names}, notes
