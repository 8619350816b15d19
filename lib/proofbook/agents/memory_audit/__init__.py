"""The study `memory-audit`: what each coding agent loads of a project's memory, and what it loses."""

from proofbook.agents.memory_audit import checks, figures
from proofbook.agents.memory_audit.measure import MemoryAudit, memory_audit
from proofbook.agents.memory_audit.upkeep import drift_sentence
from proofbook.agents.memory_audit.wording import TERMS

__all__ = ["TERMS", "MemoryAudit", "checks", "drift_sentence", "figures", "memory_audit"]
