# Parameters of `headroom`. As it stands, this file runs the example.
# Give one source of your own: repo, transcripts, logs or series. The first two also go together.

# repo: ../my-project
# files: ["CLAUDE.md", "docs/agents/**/*.md"]  # instead of what each agent reads at start-up
# transcripts: ~/.codex/sessions
# project: my-project
# logs: ../my-project/runs
# series: headroom.csv

loader: auto
bytes_per_token: 3.0

# window_tokens: 200000
# target_tokens: 150000
# expect: falling
# claimed: {S153: 181228, S159: 172247}
