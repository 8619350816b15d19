"""Two runs of one study: what differs between them, and whether the new one is worse."""

from proofbook.runs.comparing.comparison import Comparison, compare
from proofbook.runs.comparing.report import write_report

__all__ = ["Comparison", "compare", "write_report"]
