# proofbook run sealed-holdout -f params/sealed_holdout.yaml
# Add `cohort` and `scorer` for your own, and give the same file to `proofbook seal COHORT -f` first.
radius: 10
shuffles: 199
