"""CarSim's carpets give sizes at positive slip and no signs. This is the rule that takes them to ISO axes."""

from dataclasses import replace

from mfref.formats.tables.table import Block, Table

_ISO_SIGNS = {"Fx": 1, "Fx0": 1, "Fy": -1, "Fy0": -1, "Mz": 1, "Mz0": 1}


def as_unsigned_carpet(table: Table) -> Table | None:
    """The table in ISO axes, if it is made of unsigned carpets. Otherwise None."""
    if table.axes is not None or not table.blocks or not all(map(_is_unsigned, table.blocks)):
        return None
    note = (
        f"{table.name} has only positive slip and carries no signs. In ISO axes, Fx is taken as driving, "
        "Fy as negative at positive alpha, and Mz as written."
    )
    columns = {name: values * _ISO_SIGNS.get(name, 1) for name, values in table.columns.items()}
    return replace(table, columns=columns, axes="iso", notes=(*table.notes, note))


def _is_unsigned(block: Block) -> bool:
    if block.carpet is None or block.carpet.output not in _ISO_SIGNS or block.carpet.slip == "gamma":
        return False
    loads, slips, cells = (block.columns[name].values for name in ("Fz", block.carpet.slip, block.carpet.output))
    if (slips < 0).any() or (loads < 0).any() or not slips.any():
        return False
    # The aligning moment changes sign at large slip.
    telling = cells[slips == slips[slips > 0].min() if block.carpet.output.startswith("Mz") else slips > 0]
    return bool((telling > 0).any() and not (telling < 0).any())
