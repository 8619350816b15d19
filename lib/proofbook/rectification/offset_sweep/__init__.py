"""The study `offset-sweep`: what happens to a scorer when the reported time is wrong."""

from proofbook.rectification.offset_sweep import checks, figures
from proofbook.rectification.offset_sweep.inspection import Inspection, inspect_case
from proofbook.rectification.offset_sweep.measure import OffsetSweep, offset_sweep
from proofbook.rectification.offset_sweep.wording import LABELS, TERMS

__all__ = [
    "LABELS",
    "TERMS",
    "Inspection",
    "OffsetSweep",
    "checks",
    "figures",
    "inspect_case",
    "offset_sweep",
]
