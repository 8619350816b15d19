"""The study `mutation-table`."""

from proofbook.evidence.mutation_table import checks, figures
from proofbook.evidence.mutation_table.measure import MutationTable, mutation_table

__all__ = ["MutationTable", "checks", "figures", "mutation_table"]
