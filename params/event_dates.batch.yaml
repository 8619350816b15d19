# How exact must the dates be? proofbook batch params/event_dates.batch.yaml -p cohort people.csv
# Each event is moved by up to so many days. Too vague is where `effect` starts to fall.
runs:
  - study: offset-sweep
    params: {offsets: [0], radii: [15]}
    grid:
      event_error_days: [0, 7, 30, 90, 365, 1095]
