"""seadrift: where will it drift, and how sure are we?

The public names are listed in `__init__.pyi`. They load on first use, so importing the package costs almost nothing.
"""

import lazy_loader

from seadrift._version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
