"""The study `claim-audit`."""

from proofbook.evidence.claim_audit import checks, figures
from proofbook.evidence.claim_audit.measure import ClaimAudit, claim_audit

__all__ = ["ClaimAudit", "checks", "claim_audit", "figures"]
