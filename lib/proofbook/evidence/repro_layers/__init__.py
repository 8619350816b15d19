"""The study `repro-layers`. Its names load on first use, so that `proofbook gate` never pays for pandas."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
