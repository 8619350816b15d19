# proofbook run offset-sweep -f params/offset_sweep.yaml
# Add `cohort: people.csv` and `scorer: path/to/file.py:function` for your own; without them, this is the example.
offsets: [-30, -20, -15, -10, -5, 0, 5, 10, 15, 20, 30]
radii: [15, 30, 60]
production_radius: 15
error_distribution: params/inputs/rectification/reporting_errors.csv
