"""The study `headroom`: how much of the context window is left for work, and which way that is going."""

from proofbook.agents.headroom import checks, figures
from proofbook.agents.headroom.measure import headroom
from proofbook.agents.headroom.result import Headroom

__all__ = ["Headroom", "checks", "figures", "headroom"]
