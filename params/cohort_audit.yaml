# proofbook run cohort-audit -f params/cohort_audit.yaml
# Add `cohort: people.csv`, `exclude: [seen.csv]` and `pool: births.csv` for your own.
protocol: v5
minutes_per_event: [10, 30]
