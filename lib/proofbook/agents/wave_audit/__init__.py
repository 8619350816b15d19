"""The study `wave-audit`: did a wave's sub-agents stay in bounds, and did their findings reach memory?"""

from proofbook.agents.wave_audit import checks, figures
from proofbook.agents.wave_audit.adoption import LEVELS
from proofbook.agents.wave_audit.containment import COUNTS_AS
from proofbook.agents.wave_audit.measure import WaveAudit, wave_audit

__all__ = ["COUNTS_AS", "LEVELS", "WaveAudit", "checks", "figures", "wave_audit"]
