"""The study `cohort-audit`: is a cohort fit to be sealed, and who else could be in one?"""

from proofbook.rectification.cohort_audit import checks, figures
from proofbook.rectification.cohort_audit.measure import CohortAudit, cohort_audit
from proofbook.rectification.cohort_audit.protocols import PROTOCOLS, Protocol

__all__ = ["PROTOCOLS", "CohortAudit", "Protocol", "checks", "cohort_audit", "figures"]
