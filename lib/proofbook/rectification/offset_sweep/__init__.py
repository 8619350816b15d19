"""The study `offset-sweep`."""

from proofbook.rectification.offset_sweep.inspection import inspect_case

__all__ = ["inspect_case"]
