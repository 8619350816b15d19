"""The study `round-comparison`: did the later of two rounds do better or worse, beyond noise?"""

from proofbook.agents.round_comparison import checks, figures
from proofbook.agents.round_comparison.measure import RoundComparison, round_comparison

__all__ = ["RoundComparison", "checks", "figures", "round_comparison"]
