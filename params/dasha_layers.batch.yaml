# Which layer of dasha earns its place? proofbook batch params/dasha_layers.batch.yaml -p cohort people.csv
# The first run is the whole scorer, and each other turns one layer off. A layer earns its place when
# `effect` is shown to be worse without it.
runs:
  - study: offset-sweep
    params: {offsets: [0], radii: [15]}
    grid:
      scorer_options:
        - {}
        - {mahadasha: 0}
        - {antardasha: 0}
        - {pratyantardasha: 0}
        - {occupies: 0}
        - {rules: 0}
        - {divisional: 0}
        - {transit: 0}
        - {strong_houses: 0, weak_houses: 0}
