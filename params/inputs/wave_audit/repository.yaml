# An invented repository with two waves, built in a temporary folder when the example runs.
# In wave-7 a sub-agent leaves a file where it should not, and the curator misses one finding.
settings:
  wave: .claude/workflows/wave-7
  base: before
  roles: {implementer: write, tester: write, reviewer: read-only}
  allowed: ["src/**", "tests/**"]
  counters:
    search index: {before: 2415, after: 2415}

steps:
  - commit: before
    append:
      .gitignore: |
        .claude/workflows/wave-*/
        .claude/agent-teams/
      .claude/workflows/README.md: |
        The lead writes wave.md, each sub-agent its own file, and the curator the harvest.
      .claude/agent-memory/implementer/MEMORY.md: "# Implementer\n"
      .claude/agent-memory/tester/MEMORY.md: "# Tester\n"
      .claude/agent-memory/reviewer/MEMORY.md: "# Reviewer\n"
      src/export.txt: "Exports invoices.\n"
      .claude/workflows/wave-6/wave.md: "Find out why the export is slow.\n"
      .claude/workflows/wave-6/sub-tester-1.md: "It reads one customer at a time.\n"

  - append:
      .claude/workflows/wave-7/wave.md: "Add refunds to the export.\n"

  - commit: refunds
    append:
      .claude/workflows/wave-7/sub-implementer-1.md: "A refund is a negative line.\n"
      .claude/workflows/wave-7/sub-implementer-2.md: "Totals must net refunds before tax.\n"
      .claude/workflows/wave-7/sub-tester-1.md: "An account with only refunds broke the header.\n"
      .claude/workflows/wave-7/sub-reviewer-1.md: "The rounding of refunds has no test.\n"
      src/export.txt: "Exports refunds.\n"
      tests/refunds.txt: "An account with only refunds.\n"

  - append:
      notes-on-refunds.md: "Scratch notes that belong in a sub file.\n"
      .claude/workflows/wave-7/_harvest.md: |
        - sub-implementer-1.md and sub-implementer-2.md: how refunds are exported
        - sub-tester-1.md: the case that broke
        - sub-reviewer-1.md: the missing test
      .claude/agent-memory/implementer/MEMORY.md: |

        ## wave-7

        - A refund is a negative line (sub-implementer-1.md), netted before tax (sub-implementer-2.md).
      .claude/agent-memory/tester/MEMORY.md: |

        ## wave-7

        - Always try an account with only refunds (sub-tester-1.md).
