"""A candidate that is a table of inputs and results."""

from collections.abc import Mapping

import numpy as np

from mfref.arrays import Mask, Points
from mfref.checking.domain import within, worded
from mfref.checking.evidence import Evidence, parse_tolerance
from mfref.checking.options import Options
from mfref.checking.precision import of_table
from mfref.checking.signature import AnyTyre
from mfref.errors import UsageError
from mfref.formats.tables import Source, Table, read_table
from mfref.measured import Reader, in_axes
from mfref.models.common import INPUTS, SLIPS
from mfref.symbolic import Term
from mfref.tyre import SiTyre
from mfref.units.text import si_factor


def read(source: Source, tyre: SiTyre | None, options: Options, more: Mapping[str, str] = {}) -> Table:
    """Any term of the tyre may be a column, and so may `more`, which holds their units."""
    if options.signature:
        raise UsageError("A table states its units in its header, so it takes no signature.")
    terms = {name: symbol.si for name, symbol in tyre.model.symbols.items() if isinstance(symbol, Term)} if tyre else {}
    return read_table(
        source,
        units=options.units,
        constants=options.fixed,
        terms={**terms, **more},
        carpet=options.carpet,
        wheel=options.wheel,
        allow_not_finite=True,
    )


class Tabulated:
    """Its columns in SI and in these axes, or else its own."""

    def __init__(self, source: Source, options: Options, axes: str | None) -> None:
        self._options = options
        self.table = table = read(source, None, options)
        self.axes, self.notes = axes or table.axes, list(table.notes)
        columns = in_axes(table, self.axes or "iso")
        self.inputs = {name: values for name, values in columns.items() if name in INPUTS}
        self.outputs = {name: values for name, values in columns.items() if name not in INPUTS}
        if not self.outputs or not self.inputs:
            raise UsageError(
                f"{table.name} needs columns of inputs and of results, such as Fz [N], alpha [deg], Fy [N]."
            )
        self.kept = self._chosen()
        """The rows that the options leave."""

    def _chosen(self) -> Mask:
        table, ranges = self.table, self._options.ranges
        if not (kept := within(self.inputs, ranges)).any():
            asked = ", ".join(f"{name} from {worded(name, span)}" for name, span in ranges.items())
            raise UsageError(f"No row of {table.name} has {asked}.")
        if not kept.all():
            self.notes.append(f"Left out {np.count_nonzero(~kept)} of {len(kept)} rows, which are outside your ranges.")
        if (reader := Reader(where=self._options.where, axes=self.axes)).criteria:
            (chosen,) = reader.chosen([table])
            self.notes.append(reader.note(table, chosen))
            if not (kept := kept & chosen).any():
                raise UsageError(f"No row of {table.name} that --where chooses is inside your ranges.")
        return kept

    def evidence(self, tyre: SiTyre | AnyTyre) -> Evidence:
        """Of the rows that are kept, and the outputs that they give."""
        table, given = self.table, self.outputs
        outputs = {name: np.where(_missing(table, name, given), np.inf, values) for name, values in given.items()}
        present = [name for name in outputs if not np.isnan(given[name]).all()]
        present = [name for name in present if not np.isnan(outputs[name][self.kept]).all()]
        if not present:
            raise UsageError(f"{table.name} has no results in the rows that are checked.")
        si_factors = {name: si_factor(table.units[name], tyre.symbol(name).si) for name in (*self.inputs, *outputs)}
        allowed = parse_tolerance(self._options.tolerance, tyre, outputs)
        return Evidence(self.inputs, outputs, *of_table(table, si_factors), allowed, si_factors).taken(
            self.kept, present
        )


def _missing(table: Table, name: str, outputs: Points) -> Mask:
    """The rows that leave an output blank though they should give it. Many programs write NaN as a blank.

    A sheet need not have the output at all. Nor need a row of another sweep: one that gives an output which never
    stands beside this one, except at zero slip, where sweeps meet.
    """
    given = {other: ~np.isnan(values) for other, values in outputs.items()}
    slipping = np.any([np.zeros(len(table)), *(table.columns[slip] for slip in SLIPS if slip in table.columns)], axis=0)
    missing = np.zeros(len(table), dtype=bool)
    for rows, block in table.spans():
        if name in block.columns:
            missing[rows] = ~given[name][rows]
            own = (given[name] & slipping)[rows] if (given[name] & slipping)[rows].any() else given[name][rows]
            for beside in given.values():
                missing[rows] &= ~beside[rows] | np.any(beside[rows] & own)
    return missing
