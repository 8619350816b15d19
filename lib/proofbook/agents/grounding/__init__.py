"""The study `grounding`: are the codes that an agent cited in its corpus, and what did it cost to look?"""

from proofbook.agents.grounding import checks, figures
from proofbook.agents.grounding.measure import Grounding, grounding
from proofbook.agents.traces.unknowns import with_unknowns

__all__ = ["Grounding", "checks", "figures", "grounding", "with_unknowns"]
