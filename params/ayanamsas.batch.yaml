# Does the answer depend on the conventions? proofbook batch params/ayanamsas.batch.yaml -p cohort people.csv
runs:
  - study: offset-sweep
    params: {radii: [15, 30]}
    grid:
      ayanamsa: [lahiri, raman, krishnamurti]
      node: [mean, "true"]
