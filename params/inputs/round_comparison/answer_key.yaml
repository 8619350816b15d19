# An invented key for the runs in recorded/, on the corpus of the grounding example.
street:
  documents:
    - requirements/12.15-spacing-of-lighting-columns.md
    - requirements/14.41-guardrail-beside-a-steep-slope.md
  concepts: [column spacing, LED luminaires, without exception]
  rows: [lighting]
  falsification: omit-guardrail
