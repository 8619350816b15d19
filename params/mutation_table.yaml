# proofbook run mutation-table -f params/mutation_table.yaml
repo: params/inputs/mutation_table/project
mutations: params/inputs/mutation_table/mutations.yaml
command: pytest -q
timeout_seconds: 60 # for one run of the suite
jobs: 2 # leave at 1 if the tests share a port or a database
