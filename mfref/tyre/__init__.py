"""What `mfref.load` returns."""

from mfref.tyre.loading import TyreLike, basic, load
from mfref.tyre.tyre import Tyre

__all__ = ["Tyre", "TyreLike", "basic", "load"]
