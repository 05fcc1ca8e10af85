"""The one reader and writer of tables.

A format's module (`delimited`, `workbook`, `carsim`, `tydex`, `matlab`, `objects`) finds blocks of numbers as they
were written; `assembly` turns blocks into a Table in SI.
Text and workbooks share `layout`, `carpet` and `grid` on the way.
"""

from mfref.formats.tables.carsim import as_unsigned_carpet
from mfref.formats.tables.delimited import write_table
from mfref.formats.tables.names import COLUMNS
from mfref.formats.tables.reading import Source, read_table
from mfref.formats.tables.table import Channel, Note, Table

__all__ = ["COLUMNS", "Channel", "Note", "Source", "Table", "as_unsigned_carpet", "read_table", "write_table"]
