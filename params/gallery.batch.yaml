# Every study on its example. The index page is a gallery of them: proofbook batch params/gallery.batch.yaml
runs:
  - study: offset-sweep
  - study: sealed-holdout
  - study: cohort-audit
  - study: headroom
  - study: memory-audit
  - study: wave-audit
  - study: repro-layers
  - study: claim-audit
  - study: mutation-table
  - study: grounding
  - study: round-comparison
