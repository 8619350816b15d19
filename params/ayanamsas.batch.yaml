# Does the answer depend on the ayanamsa? proofbook batch params/ayanamsas.batch.yaml -p cohort people.csv
runs:
  - study: offset-sweep
    params: {offsets: [0], radii: [15]}
    grid:
      ayanamsa: [lahiri, raman, krishnamurti, fagan_bradley, yukteshwar, true_citra]
