"""`Tyre` is what `mfref.load` returns. Inside it is an `SiTyre`, which is what the other layers work with."""

from mfref.tyre.in_si import SiTyre
from mfref.tyre.loading import TyreLike, basic, load, load_si
from mfref.tyre.tyre import Tyre

__all__ = ["SiTyre", "Tyre", "TyreLike", "basic", "load", "load_si"]
