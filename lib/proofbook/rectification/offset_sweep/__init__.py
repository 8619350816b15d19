"""The study `offset-sweep`: what happens to a scorer when the reported time is wrong.

The public names are listed in `__init__.pyi`. They load on first use, so that a worker process, which needs
only `outcomes.py`, starts without pandas and matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
