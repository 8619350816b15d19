# An invented run.
round: 2
set: street
parameters: {max_rounds: 3, max_tokens: 600000}
end_state: finished
wall_seconds: 81.2
trace: street-2.trace.json
proposals:
  - row: lighting
    codes: [CC-760]
    text: Widen the column spacing.
    verdict: validated
    citations:
      - path: requirements/12.15-spacing-of-lighting-columns.md
        snippet: Column spacing may grow to 40 m with LED luminaires.
        citation_scope: narrowed
  - row: omit-guardrail
    text: The guardrail is required without exception.
    verdict: rejected
    citations:
      - path: requirements/14.41-guardrail-beside-a-steep-slope.md
