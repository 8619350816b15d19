"""The study `sealed-holdout`: does this exact scorer pass its release gates, on people it was not tuned on?"""

from proofbook.rectification.sealed_holdout import checks, figures
from proofbook.rectification.sealed_holdout.measure import SealedHoldout, sealed_holdout
from proofbook.rectification.sealed_holdout.words import BETTER, LABELS, TERMS, UNITS

__all__ = ["BETTER", "LABELS", "TERMS", "UNITS", "SealedHoldout", "checks", "figures", "sealed_holdout"]
