"""Notebook studies that attach a number to a task and have it survive review.

The public names are listed in `__init__.pyi`. Each loads on first use, so that light commands never pay
for pandas or matplotlib.
"""

import sys

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "ipykernel" in sys.modules:  # A stamp must know what ran, so a kernel is followed from here on.
    from proofbook.study import session as _session

    _session.current()
