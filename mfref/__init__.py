"""The reference implementation of Pacejka's Magic Formula tyre model."""

import lazy_loader

__version__ = "0.2.0"

# The names are listed in __init__.pyi, and imported when first used: pytest imports this package for its plugin in
# every run, and `mfref --help` needs neither sympy nor pint.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
