# The bundled example: twelve runs that were judged elsewhere, a row each.
runs: params/inputs/round_comparison/runs.csv
before: 1
after: 2

# Or give a log for each round, the earlier first, and leave out before and after:
# runs: [logs/old.eval, logs/new.eval]

# measures: {cost: lower}  # further columns to compare
# tolerance: {wall_seconds: 20%}  # the loss that would not matter

# To have recorded runs judged here, give their folder instead, with a key and the corpus:
# runs: params/inputs/round_comparison/recorded
# answer_key: params/inputs/round_comparison/answer_key.yaml
# corpus: params/inputs/grounding/corpus
