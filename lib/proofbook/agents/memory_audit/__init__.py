"""The study `memory-audit`: what each coding agent loads of a project's memory, and what it loses."""

from proofbook.agents.memory_audit import checks, figures
from proofbook.agents.memory_audit.measure import MemoryAudit, memory_audit

__all__ = ["MemoryAudit", "checks", "figures", "memory_audit"]
