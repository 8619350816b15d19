# How many events are needed? proofbook batch params/event_counts.batch.yaml -p cohort people.csv
# Each run keeps the events of the one before it, and more. Enough is where `effect` stops rising.
runs:
  - study: offset-sweep
    params: {offsets: [0], radii: [15]}
    grid:
      events_per_case: [1, 2, 3, 5, 8, 12, 20]
