# An invented repository for Claude Code, four of its sub-agents, and Codex, built in a temporary folder when the example runs.
settings:
  required:
    implementer: [never edit a merged migration, amounts are integer cents]
    reviewer: [ask for the failing test first]
  baseline: {implementer: 9000, reviewer: 21000, tester: 0, designer: 4000}
  cadence:
    - {duty: archive old entries, period: 15 checkpoints, last: S166}
    - {duty: reread the shared rules, period: 20 checkpoints, last: S180}
  as_of: [S185]

steps:
  - commit: S180
    append:
      CLAUDE.md: |
        # Billing service

        Build and test as in @docs/building.md

        Releases follow @docs/releasing.md: read it before you tag.
      AGENTS.md: |
        # Billing service

        Run `make test` before every commit, and tag from main only.
      docs/building.md: |
        Run `make test` before every commit.
      docs/releasing.md: |
        Tag from main only.
      .claude/agent-memory/implementer/MEMORY.md:
        - |
          # Implementer

          Never edit a merged migration. Older entries are in [the archive](archive/_INDEX.md).

          ## S156 Gotcha #1: retries charge twice

          - Send an idempotency key with every charge.

        - first: 157
          last: 180
          text: |
            ## S{n} Invoice export

            - Moved one more report to the streaming exporter, and compared its totals with the old one.
            - The fixtures for this report are in tests/fixtures/S{n}; rebuild them with `make fixtures`.
            - Left the old code path behind a flag until the next release has been out for a week.
            - Timed the export on the large account, and noted the result in the pull request.
            - Nothing was changed in the schema.
            - Told support which of the columns have moved.

      .claude/agent-memory/implementer/archive/_INDEX.md: |
        - S120, substring:"tax is rounded per line"
        - S131, substring:"the ledger is append-only"
      .claude/agent-memory/implementer/archive/2025.md: |
        ## S120 Rounding

        On an invoice, tax is rounded per line and then summed.
      .claude/agent-memory/reviewer/MEMORY.md:
        - |
          # Reviewer

          Ask for the failing test first.

        - first: 156
          last: 180
          text: |
            ## S{n} Recurring findings

            Each of these came up again. A handler caught every exception and logged it without the invoice number, so the failure could not be traced. A query inside a loop fetched one customer at a time, which is quick on the fixtures and slow on a real account. A test compared an amount with a float. A date was built from the server's clock in place of the account's time zone, which moves invoices across the end of the month.

            The description of the change said what was done but not why, and named no way to undo it. Two helpers that format money were added beside the one that exists. A migration added a column with a default and no plan for the rows that were already there. A flag was introduced with no date for its removal, and the documentation still described the behaviour before it.

            Asked for each to be put right before merging, and for a test that fails without the change. The author agreed on all but the flag, which stays until the export has moved. Look at the same places first next time, starting with the error handling and the queries.

      .claude/agent-memory/tester/MEMORY.md:
        - |
          # Tester

        - first: 141
          last: 180
          text: |
            ## S{n} Test run

            - The suite passed on a clean checkout.

      .claude/agent-memory/planner/MEMORY.md: |
        # Planner

        - [Scope of the export](export.md): what was promised, and to whom
      .claude/agent-memory/planner/export.md: |
        CSV first; other formats only on request.

  - commit: S185
    append:
      .claude/agent-memory/implementer/MEMORY.md: |
        ## S183 Currencies

        - Amounts are integer cents, in every currency.
        - Corrected in S185: the yen has no minor unit.

        ## S185 Refunds

        - A refund is a new ledger entry, never an edit.
      .claude/agent-memory/reviewer/MEMORY.md:
        - first: 181
          last: 185
          text: |
            ## S{n} Review

            Checked the exporter's totals against the ledger for three accounts, and read the new tests before the code. The totals agreed to the cent. Asked for the empty account and the account with only refunds to be added as cases, since both have broken the export before, and for the flag's removal to be given a date. Approved once those were in.

      web/.claude/agent-memory/tester/MEMORY.md: |
        # Tester

        - The browser tests need the mock payment page running.
