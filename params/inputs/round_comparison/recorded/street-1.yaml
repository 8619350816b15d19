# An invented run.
round: 1
set: street
parameters: {max_rounds: 3, max_tokens: 600000}
end_state: finished
wall_seconds: 96.4
trace: street-1.trace.json
proposals:
  - row: lighting
    codes: [RB-500]
    text: Widen the column spacing.
    verdict: validated
    citations:
      - path: requirements/12.15-spacing-of-lighting-columns.md
        snippet: Column spacing may grow to 40 m with LED luminaires.
        citation_scope: whole
  - row: omit-guardrail
    text: Leave out the guardrail.
    verdict: validated
